"""The backward pass over a sweep: which of its facts can still lead to a win in time.

Each pair of a step and a cell gets three sets of bricks, from the ways on to the goal:

    needs   every such way crosses these bricks without hitting them, so they are gone already
    keeps   every such way hits these bricks, so they still stand
    some    at least one of these bricks is gone already

Soundness. Take a real winning plan after t throws, with the set G of bricks gone. Then
needs <= G <= may, `keeps` is disjoint from G >= must, and G has exactly t bricks. Only throws that
fail this are dropped. Where ways merge, `needs` and `keeps` are intersected, which keeps the claim.

Soundness of `some`. Where ways need different bricks, `needs` forgets them all, but `some` does
not. For t > 0 all bricks will do as `some`, and so will any one brick of `needs`. The claim also
holds before a hit on a brick outside the set, and merging takes the union.
"""

from collections.abc import Iterator

from satcurl.puzzle.board import BRICK
from satcurl.reach.facts import Ahead, Approach, Step
from satcurl.reach.sweep import Sweep

Demand = tuple[int, int, int]  # needs, keeps and some
End = tuple[int, int, int, int, int]  # a throw's target and direction, and the demand before it
ALL_BRICKS = -1
# Shortest plans often fall a few steps behind the band, on a detour, and seldom more.
DETOUR = 4


def steps_from_the_end(sweep: Sweep, shortest: int, horizon: int, interior: bool) -> Iterator[Step]:
    """The facts of plans that win with `shortest` to `horizon` throws, last throw first.

    Without `interior`, only those of plans that stay near the frontier.
    """
    swept = sweep.extend(horizon)
    later: dict[int, Demand] = {}
    stations = _stations(sweep)
    behind = [Ahead(stations, -offset) for offset in sweep.board.offsets]
    unavoidable = sweep.unavoidable(shortest, horizon)
    for t in reversed(range(horizon)):
        if t >= swept:
            yield Step(t, [], [], [], [], [])
            continue
        throw = _Throw(sweep, t, interior, stations, behind)
        ways_in = sweep.wins[t] if t + 1 >= shortest else {}
        wins = throw.trace([(goal, d, 0, 0, ALL_BRICKS) for goal, d in ways_in])
        hits = throw.trace(_hits_that_stop_on(later, sweep))
        origins = throw.origins.keys() if t else [sweep.board.start]
        # Going backwards, the first hit seen on a brick is the last chance to break it.
        due = unavoidable.intersection([brick for brick, _ in hits])
        unavoidable -= due
        yield Step(t, origins, hits, throw.crossings, wins, later.keys(), due)
        later = throw.origins


def _stations(sweep: Sweep) -> bytes:
    """The grid with ice left only where the stone never rests, which a walk back can skip."""
    stations = bytearray(sweep.board.grid)
    stations[sweep.board.start] = BRICK
    for offset in sweep.board.offsets:
        for brick in sweep.numbers:
            stations[brick + offset] = BRICK
    return bytes(stations)


def _hits_that_stop_on(cells: dict[int, Demand], sweep: Sweep) -> list[End]:
    """A hit meets the need for its brick, and asks that the brick stands until then."""
    ends = []
    for stop, (needs, keeps, some) in cells.items():
        for d, offset in enumerate(sweep.board.offsets):
            number = sweep.numbers.get(stop + offset)
            if number is not None and not keeps & (bit := 1 << number):
                before = ALL_BRICKS if some & bit else some
                ends.append((stop + offset, d, needs & ~bit, keeps | bit, before))
    return ends


class _Throw:
    """Collects the cells that throw t + 1 may start from, and the bricks that it may cross."""

    def __init__(self, sweep: Sweep, t: int, interior: bool, stations: bytes, behind: list[Ahead]) -> None:
        self._sweep, self._t, self._stations, self._behind = sweep, t, stations, behind
        self._barred = {} if interior else sweep.interior.joined
        self.origins: dict[int, Demand] = {}
        self.crossings: set[Approach] = set()

    def trace(self, ends: list[End]) -> list[Approach]:
        """Walk back along the line from each end. Returns the ends that have an origin."""
        sweep, t, origins = self._sweep, self._t, self.origins
        grid, offsets, masks_of = sweep.board.grid, sweep.board.offsets, sweep.masks_at(t)
        number_of, known = sweep.numbers.get, sweep.moments[t].bricks_hit
        barred, stations, used = self._barred, self._stations, []
        for target, d, needs, keeps, some in ends:
            offset = offsets[d]
            cell = target - offset
            touching = cell if keeps else None
            crossed: list[Approach] = []
            possible = False
            # High bits were hit late and by few routes, so they make a stricter `some`.
            weakest = some & -some
            stricter = 1 << needs.bit_length() - 1 if needs >= weakest else 0
            while grid[cell] <= BRICK and not (cell in barred and barred[cell] <= t - DETOUR):
                if (masks := masks_of(cell)) and cell != touching:
                    may, must = masks
                    if (
                        may | needs == may
                        and not keeps & must
                        and ((choice := some & may) or not t)
                        and (must | needs).bit_count() <= t
                    ):
                        choice = stricter or choice
                        if other := origins.get(cell):
                            origins[cell] = needs & other[0], keeps & other[1], choice | other[2]
                        else:
                            origins[cell] = needs, keeps, choice
                        possible = True
                        if crossed:
                            self.crossings.update(crossed)
                            crossed = []
                if grid[cell] == BRICK:
                    number = number_of(cell, known)
                    if number >= known or keeps & (bit := 1 << number):
                        break
                    needs |= bit
                    if bit > stricter and bit >= weakest:
                        stricter = bit
                    crossed.append((cell, d))
                cell = cell - offset if stations[cell - offset] else self._behind[d][cell]
            if possible:
                used.append((target, d))
        return used
