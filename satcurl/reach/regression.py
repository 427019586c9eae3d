"""The backward pass over a sweep: which of its facts can still lead to a win in time.

Each pair of a step and a cell gets three sets of bricks, from the ways on to the goal:

    needs   every such way crosses these bricks without hitting them, so they are gone already
    stands  every such way hits these bricks, so they still stand
    some    at least one of these bricks is gone already

    . a . c . .     A third throw wins from x if b is gone, so x needs {b}. Coming from p meets that
    . p . x b G     need by hitting b. Coming from q hits c, so q needs {b} too; but the sweep has
    . S . q d .     may = {d} there, and that throw is dropped.

Soundness. Take a real winning plan after t throws, with the set G of bricks gone. Then
needs <= G <= may, `stands` is disjoint from G >= must, and G has exactly t bricks. Only throws that
fail this are dropped. Where ways merge, `needs` and `stands` are intersected, so the claim holds.

Soundness of `some`. Where ways need different bricks, `needs` forgets them all, but `some` does
not. For t > 0 all bricks will do as `some`, and so will any one brick of `needs`. The claim also
holds before a hit on a brick outside the set, and merging takes the union.

Soundness of counting. A throw breaks one brick, and none before the sweep first hits it. So of the
bricks that the sweep leaves untouched for s throws, G has at most t - s. This rules out long slides
over recent bricks, which a single spare throw would otherwise allow all over an open board.

Soundness of `due`. A brick in the `must` of every win is hit by every plan, and a plan makes only
listed hits. So the brick is gone after the last step that lists a hit on it.
"""

from collections.abc import Iterator

from satcurl.puzzle.board import BRICK
from satcurl.reach.facts import Ahead, Approach, Step
from satcurl.reach.sweep import Masks, Sweep

Demand = tuple[int, int, int]  # needs, stands and some
End = tuple[Approach, Demand]  # how a throw ends, and what that demands before it
ALL_BRICKS = -1
NO_DEMAND = 0, 0, ALL_BRICKS
# A detour leaves a shortest plan some steps behind the sweep's frontier, seldom more than this.
DETOUR = 6
# Only a few such cells are kept per step, as the weak masks there would let them spread everywhere.
MOST_STRAGGLERS = 30


class BackwardPass:
    """The facts of plans that win with `shortest` to `horizon` throws, last throw first.

    If `narrow`, only those of plans that stay near the sweep's frontier. Afterwards, `complete`
    tells whether that made no difference.
    """

    def __init__(self, sweep: Sweep, shortest: int, horizon: int, narrow: bool = False) -> None:
        self._sweep, self._shortest, self._horizon, self.narrow = sweep, shortest, horizon, narrow
        self.complete = True

    def __iter__(self) -> Iterator[Step]:
        sweep, shortest, horizon = self._sweep, self._shortest, self._horizon
        swept = sweep.extend(horizon)
        yield from (Step(t, [], [], [], [], []) for t in reversed(range(swept, horizon)))
        unavoidable, stations = sweep.unavoidable(shortest, horizon), _Stations(sweep)
        later: dict[int, Demand] = {}
        for t in reversed(range(swept)):
            sweep.limits.check_time()
            throw = _Throw(sweep, t, stations, self.narrow)
            wins = throw.possible([(win, NO_DEMAND) for win in sweep.wins[t] if t + 1 >= shortest])
            hits = throw.possible(_hits_that_stop_on(later, sweep))
            if self.narrow:
                throw.drop_stragglers()
            self.complete &= throw.complete
            due = unavoidable.intersection([brick for brick, _ in hits])
            unavoidable -= due
            origins = throw.origins.keys() if t else [sweep.board.start]
            yield Step(t, origins, hits, throw.crossings, wins, later.keys(), due)
            later = throw.origins


def _hits_that_stop_on(cells: dict[int, Demand], sweep: Sweep) -> list[End]:
    """A hit meets the need for its brick, and asks that the brick stands until then."""
    ends = []
    for stop, (needs, stands, some) in cells.items():
        for d, offset in enumerate(sweep.board.offsets):
            number = sweep.numbers.get(stop + offset)
            if number is not None and not stands & (bit := 1 << number):
                before = ALL_BRICKS if some & bit else some
                ends.append(((stop + offset, d), (needs & ~bit, stands | bit, before)))
    return ends


class _Stations:
    """The cells that a walk back must look at: all but the ice on which the stone never rests."""

    def __init__(self, sweep: Sweep) -> None:
        marks = bytearray(sweep.board.grid)
        marks[sweep.board.start] = BRICK
        for offset in sweep.board.offsets:
            for brick in sweep.numbers:
                marks[brick + offset] = BRICK
        self.marks = bytes(marks)
        self.behind = [Ahead(self.marks, -offset) for offset in sweep.board.offsets]


class _Throw:
    """Collects the cells that throw t + 1 may start from, and the bricks that it may cross."""

    def __init__(self, sweep: Sweep, t: int, stations: _Stations, narrow: bool) -> None:
        self._sweep, self._t, self._stations = sweep, t, stations
        self._masks_of = sweep.masks_at(t)
        self._barred = sweep.interior.joined if narrow else {}
        # Cells that had joined the interior by this step are too far behind the frontier.
        self._far_behind = t + sweep.band - DETOUR
        self.complete = True
        self.origins: dict[int, Demand] = {}
        self.crossings: set[Approach] = set()

    def possible(self, ends: list[End]) -> list[Approach]:
        return [end for end, demand in ends if self._walk_back(*end, *demand)]

    def drop_stragglers(self) -> None:
        """Of the origins in the interior, keep those that joined it last."""
        joined = self._barred
        inside = [cell for cell in self.origins if joined.get(cell, self._t + 1) <= self._t]
        for cell in sorted(inside, key=joined.__getitem__)[:-MOST_STRAGGLERS]:
            del self.origins[cell]
            self.complete = False

    def _walk_back(self, target: int, d: int, needs: int, stands: int, some: int) -> bool:
        """Try each cell of the line as the origin. Invariant: `needs` has the bricks passed."""
        sweep, t, barred, masks_of = self._sweep, self._t, self._barred, self._masks_of
        grid, offset, marks = sweep.board.grid, sweep.board.offsets[d], self._stations.marks
        known = sweep.moments[t].bricks_hit
        cell = target - offset
        touching = cell if grid[target] == BRICK else None
        crossed: list[Approach] = []
        found = False
        while grid[cell] <= BRICK:
            if cell in barred and barred[cell] <= self._far_behind:
                self.complete = False
                break
            masks = masks_of(cell)
            if masks and cell != touching and self._start_from(cell, masks, needs, stands, some):
                found = True
                if crossed:
                    self.crossings.update(crossed)
                    crossed = []
            if grid[cell] == BRICK:
                number = sweep.numbers.get(cell, known)
                if number >= known or stands & (bit := 1 << number):
                    break
                needs |= bit
                if (needs >> number).bit_count() > t - sweep.earliest[number]:
                    break
                crossed.append((cell, d))
            cell = cell - offset if marks[cell - offset] else self._stations.behind[d][cell]
        return found

    def _start_from(self, cell: int, masks: Masks, needs: int, stands: int, some: int) -> bool:
        """If the sweep's masks can meet the demand, merge it into the cell's."""
        may, must = masks
        if may | needs != may or stands & must or (must | needs).bit_count() > self._t:
            return False
        if self._t and not some & may:
            return False
        # Any one brick of `needs` will do as `some`. High bits were hit late and by few routes, so
        # the set whose lowest bit is higher is the stricter one.
        lowest_bit = some & -some
        if needs >= lowest_bit:
            some = 1 << (needs.bit_length() - 1)  # the highest bit of `needs`
        else:
            some &= may
        if other := self.origins.get(cell):
            self.origins[cell] = needs & other[0], stands & other[1], some | other[2]
        else:
            self.origins[cell] = needs, stands, some
        return True
