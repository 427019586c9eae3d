"""Mutexes between the stone's position and single bricks.

The relaxed game lets the stone slide through a brick that only some other route has broken. Here
each pair of a step and a cell carries two sets of bricks, as bit masks: those that *may* be gone
when the stone rests there, and those that *must* be. Routes that meet on a cell are merged, so
this is no search: its size is steps x cells, however many game states there are.

Soundness, forward. For every real position with the stone on a cell and the set G of bricks gone,
must <= G <= may. That holds at the start. A real throw crosses only bricks of G, so of `may`, and
hits a brick outside G, so outside `must`; the sweep therefore follows it and adds that brick to
both sets. Merging takes the union of `may` and the intersection of `must`, which keeps the claim.

Soundness, landmarks. A brick's landmarks are itself and the bricks that were in `must` at every
hit on it so far. A real throw that crosses the brick follows one of those hits, and bricks never
come back, so its landmarks are in G too.

Soundness, backward. Each pair also gets the bricks that every winning continuation `needs` gone,
and those that every one `keeps` standing until it hits them. A throw of a real winning plan has
needs <= G <= may, keeps disjoint from G >= must, and exactly t bricks in G after t throws. Only
throws that fail this are dropped.

Soundness, choices. Where continuations need different bricks, `needs` forgets them all. So a third
set holds `some` bricks of which at least one is in G, and so in `may`, for t > 0. All bricks will
do, and so will any one brick of `needs`. The claim also holds before a hit on a brick outside the
set, and merging takes the union.
"""

from collections.abc import Mapping

from satcurl.puzzle.board import BRICK, GOAL, Board
from satcurl.reach.facts import Ahead, Approach, Step
from satcurl.runtime.limits import Limits

Masks = tuple[int, int]
Layer = dict[int, Masks]
Demands = dict[int, tuple[int, int, int]]  # needs, keeps and some
ALL_BRICKS = -1
BYTES_PER_ENTRY = 200


class _Bits(dict[int, int]):
    """Bricks get their bits as the stone meets them, so masks follow the reach, not the board."""

    def __missing__(self, brick: int) -> int:
        bit = self[brick] = 1 << len(self)
        return bit


class Sweep:
    """Layers of (may, must) for plans of up to `horizon` throws, grown on demand.

    `last_useful` gives the latest step at which resting on a cell can win within the horizon.
    """

    def __init__(
        self,
        board: Board,
        ahead: list[Ahead],
        horizon: int,
        last_useful: Mapping[int, int],
        limits: Limits,
        bytes_held: int,
    ) -> None:
        self.horizon = horizon
        self._board, self._ahead = board, ahead
        self._last_useful, self._limits = last_useful, limits
        self._bits = _Bits()
        self._landmarks: dict[int, int] = {}
        self._layers: list[Layer] = [{board.start: (0, 0)}]
        self._wins: list[list[Approach]] = []
        self._bytes = bytes_held

    def can_win_with(self, throws: int) -> bool:
        self._extend(throws)
        return bool(self._wins[throws - 1])

    def _extend(self, throws: int) -> None:
        while len(self._wins) < throws:
            self._advance()

    def _advance(self) -> None:
        """Slide every cell's masks along its row and column, merged where they share the way."""
        grid, bits, last_useful = self._board.grid, self._bits, self._last_useful.get
        t, landmarks = len(self._wins), self._landmarks
        layer = self._layers[t]
        following: Layer = {}
        wins = []
        for d, offset in enumerate(self._board.offsets):
            ahead = self._ahead[d]
            arriving: Layer = {}
            for cell, masks in layer.items():
                obstacle = ahead[cell]
                if obstacle - offset == cell and grid[obstacle] == BRICK:
                    bit = bits[obstacle]
                    if not masks[0] & bit:
                        continue
                    obstacle, masks = ahead[obstacle], (masks[0], masks[1] | landmarks[obstacle])
                if other := arriving.get(obstacle):
                    masks = masks[0] | other[0], masks[1] & other[1]
                arriving[obstacle] = masks
            for obstacle in sorted(arriving, reverse=offset < 0):
                may, must = arriving[obstacle]
                while grid[obstacle] == BRICK:
                    bit = bits[obstacle]
                    stop = obstacle - offset
                    passed = must | bit
                    if passed != must and last_useful(stop, -1) > t:
                        if other := following.get(stop):
                            following[stop] = may | bit | other[0], passed & other[1]
                        else:
                            following[stop] = may | bit, passed
                        landmarks[obstacle] = landmarks.get(obstacle, passed) & passed
                    if not may & bit:
                        break
                    obstacle, must = ahead[obstacle], must | landmarks[obstacle]
                    if other := arriving.get(obstacle):
                        arriving[obstacle] = may | other[0], must & other[1]
                        break
                else:
                    if grid[obstacle] == GOAL and (obstacle, d) not in wins:
                        wins.append((obstacle, d))
        self._layers.append(following)
        self._wins.append(wins)
        self._bytes += len(following) * (BYTES_PER_ENTRY + len(bits) // 4)
        self._limits.check_room(self._bytes + len(bits) ** 2 // 15, "pruning")

    def steps(self, shortest: int, horizon: int) -> list[Step]:
        """The facts of plans that win with `shortest` to `horizon` throws."""
        self._extend(horizon)
        steps: list[Step] = []
        later: Demands = {}
        for t in reversed(range(horizon)):
            self._limits.check_time()
            step, later = self._regress(t, later, self._wins[t] if t + 1 >= shortest else [])
            steps.append(step)
        return steps[::-1]

    def _regress(self, t: int, later: Demands, wins: list[Approach]) -> tuple[Step, Demands]:
        """Walk back from each way to end throw t + 1, to the cells that it may have come from."""
        board, bits, layer = self._board, self._bits, self._layers[t]
        grid, offsets = board.grid, board.offsets
        ends = [(goal, d, 0, 0, ALL_BRICKS) for goal, d in wins]
        for stop, (needs, keeps, some) in later.items():
            for d, offset in enumerate(offsets):
                # Cells without a bit are no bricks, or bricks that no throw has met.
                if (bit := bits.get(stop + offset)) and not keeps & bit:
                    before = ALL_BRICKS if some & bit else some
                    ends.append((stop + offset, d, needs & ~bit, keeps | bit, before))
        passable = 0
        for may, _ in layer.values():
            passable |= may
        origins: Demands = {}
        used: list[Approach] = []
        crossings: set[Approach] = set()
        for target, d, needs, keeps, some in ends:
            offset = offsets[d]
            cell = target - offset
            touching = cell if keeps else None
            crossed: list[Approach] = []
            possible = False
            # High bits were met late and few routes have broken them, so they make a better `some`.
            weakest = some & -some
            better = 1 << needs.bit_length() - 1 if needs >= weakest else 0
            while grid[cell] <= BRICK:
                if (masks := layer.get(cell)) and cell != touching:
                    may, must = masks
                    if (
                        may | needs == may
                        and not keeps & must
                        and ((choice := some & may) or not t)
                        and (must | needs).bit_count() <= t
                    ):
                        choice = better or choice
                        if other := origins.get(cell):
                            origins[cell] = needs & other[0], keeps & other[1], choice | other[2]
                        else:
                            origins[cell] = needs, keeps, choice
                        possible = True
                        if crossed:
                            crossings.update(crossed)
                            crossed = []
                if grid[cell] == BRICK:
                    bit = bits.get(cell, 0)
                    if not passable & bit or keeps & bit:
                        break
                    needs |= bit
                    if bit > better and bit >= weakest:
                        better = bit
                    crossed.append((cell, d))
                cell -= offset
            if possible:
                used.append((target, d))
        hits = [end for end in used if end[0] != board.goal]
        won = [end for end in used if end[0] == board.goal]
        cells = origins.keys() if t else [board.start]
        return Step(t, cells, hits, crossings, won, later.keys()), origins
