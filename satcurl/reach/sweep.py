"""The forward sweep: for each step and cell, the bricks that may be gone and those that must be.

The relaxed game lets the stone slide through a brick that only some other route has broken. Here
each pair of a step and a cell carries two sets of bricks, as bit masks. Routes that meet on a cell
are merged, so this is no search: its size is steps x cells, however many game states there are.

    . a . c . .     After one throw, p has may = must = {a} and q has may = must = {d}.
    . p . x b G     The second throw reaches x from p by hitting b, and from q by hitting c.
    . S . q d .     Merged, x has may = {a, b, c, d}, and no brick in its must.

Soundness. For every real position with the stone on a cell and the set G of bricks gone,
must <= G <= may. That holds at the start. A real throw crosses only bricks of G, so of `may`, and
hits a brick outside G, so outside `must`; the sweep therefore follows it and adds that brick to
both sets. Merging takes the union of `may` and the intersection of `must`, which keeps the claim.

Soundness of landmarks. A brick's landmarks are itself and the bricks that were in `must` at every
hit on it so far. A real throw that crosses the brick follows one of those hits, and bricks never
come back, so its landmarks are in G too.

Soundness of forgetting. To keep masks short, bricks that were first hit long ago lose their bit,
and count as in every `may` and in no `must`. That only weakens the claim.

Soundness of confining. A sweep that is confined to the stops of some plans still follows those.
"""

from collections.abc import Callable, Collection, Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

from satcurl.puzzle.board import BRICK, GOAL, OUTSIDE, Board
from satcurl.reach.facts import Ahead, Approach
from satcurl.reach.interior import Interior
from satcurl.runtime.limits import Limits

Masks = tuple[int, int]  # may and must
Layer = dict[int, Masks]
# Below these sizes it is cheap to keep every cell of a layer, and the bit of every brick.
SMALL_LAYER, SHORT_MASK = 256, 2000


class Moment(NamedTuple):
    """The sweep before a throw. Bit 0 of its masks is brick number `forgotten`."""

    layer: Layer
    interior_may: int
    forgotten: int
    bricks_hit: int


class Sweep:
    """Layers of masks, grown on demand. Cells more than `band` steps old join the interior.

    With `stops`, it is confined to those cells after each of its first throws.
    """

    def __init__(
        self,
        board: Board,
        ahead: list[Ahead],
        band: float,
        limits: Limits,
        stops: Sequence[Collection[int]] = (),
    ) -> None:
        self.board, self.band, self._stops = board, band, stops
        self._ahead, self.limits = ahead, limits
        self.moments = [Moment({board.start: (0, 0)}, 0, 0, 0)]
        self.wins: list[dict[Approach, int]] = []  # each throw's wins, with their `must`
        self.numbers: dict[int, int] = {}  # bricks are numbered in the order of their first hits
        self.earliest: list[int] = []  # for each number, the throws before that first hit
        self.widest = 0  # the most cells that a step has reached
        self._bricks: list[int] = []
        self._bits: dict[int, int] = {}  # 0 for a forgotten brick
        self._forgotten = 0
        self._landmarks: dict[int, int] = {}
        self.interior = Interior(board, ahead, self._bits, self._landmarks)
        self._lines_to_goal = [_line_to(board.goal, offset, board) for offset in board.offsets]

    def extend(self, throws: int) -> int:
        """Sweep that many throws, or fewer if no later one can win. Returns how many."""
        while len(self.wins) < throws and not self._is_over():
            if self.wins:
                self._advance()
            # Only the goal's row and column matter to the last throw, which has the largest layer.
            self.wins.append(self._wins_from(self.moments[-1].layer))
        return min(throws, len(self.wins))

    def first_win(self, limit: int) -> int:
        """The fewest throws with which the sweep reaches the goal, or `limit + 1`."""
        for throws in range(1, limit + 1):
            if self.extend(throws) < throws:
                break
            if self.wins[throws - 1]:
                return throws
        return limit + 1

    def unavoidable(self, shortest: int, horizon: int) -> set[int]:
        """Bricks that every plan of `shortest` to `horizon` throws breaks."""
        musts = [must for wins in self.wins[shortest - 1 : horizon] for must in wins.values()]
        digits = f"{reduce(and_, musts):b}" if musts else ""
        return {brick for brick, digit in zip(self._bricks, reversed(digits)) if digit == "1"}

    def masks_at(self, t: int) -> Callable[[int], Masks | None]:
        """The masks of a cell before throw t + 1, with bit n for brick number n."""
        layer, interior_may, forgotten, _ = self.moments[t]
        if self.interior.since > t:
            return layer.get
        joined, all_forgotten = self.interior.joined.get, (1 << forgotten) - 1
        inside = interior_may << forgotten | all_forgotten, 0

        def masks(cell: int) -> Masks | None:
            if own := layer.get(cell):
                return own[0] << forgotten | all_forgotten, own[1] << forgotten
            return inside if joined(cell, t + 1) <= t else None

        return masks

    def _is_over(self) -> bool:
        # Every throw but the last breaks a brick of its own.
        layer, _, _, bricks_hit = self.moments[-1]
        stuck = not layer and not any(self.interior.rim)
        return stuck or bricks_hit < len(self.moments) - 1

    def _wins_from(self, layer: Layer) -> dict[Approach, int]:
        wins = {}
        for d, line in enumerate(self._lines_to_goal):
            cells = {cell: layer[cell] for cell in layer.keys() & line}
            rim = self.interior.rim[d] & line
            if (cells or rim) and (must := self._slide(cells, rim, d, {})) is not None:
                wins[self.board.goal, d] = must << self._forgotten
        return wins

    def _advance(self) -> None:
        self.limits.check_time()
        following: Layer = {}
        for d, rim in enumerate(self.interior.rim):
            self._slide(self.moments[-1].layer, rim, d, following)
        t = len(self.moments)
        if t <= len(self._stops):
            following = {cell: following[cell] for cell in following.keys() & self._stops[t - 1]}
        self.widest = max(self.widest, len(following))
        if self.band < t and (self.interior or len(following) > SMALL_LAYER):
            old = t - int(self.band)
            self.interior.grow([moment.layer for moment in self._newly_old(old)], following, t)
            following = self._forget(self.moments[old].bricks_hit, following)
        self.moments.append(Moment(following, self.interior.may, self._forgotten, len(self._bits)))

    def _newly_old(self, old: int) -> list[Moment]:
        return self.moments[old if self.interior else 0 : old + 1]

    def _first_obstacles(self, cells: Layer, rim: set[int], d: int) -> Layer:
        """The masks that reach each obstacle in motion, merged where cells share the way."""
        grid, offset, ahead = self.board.grid, self.board.offsets[d], self._ahead[d]
        bit_of, landmarks = self._bits.get, self._landmarks
        arriving = dict.fromkeys(rim, (self.interior.may, 0))
        for cell, masks in cells.items():
            obstacle = cell + offset
            if grid[obstacle] == BRICK:
                bit = bit_of(obstacle)
                if bit is None:
                    continue
                if bit:
                    if not masks[0] & bit:
                        continue
                    masks = masks[0], masks[1] | landmarks[obstacle]
                obstacle = ahead[obstacle]
            else:
                obstacle = ahead[cell]
            if other := arriving.get(obstacle):
                masks = masks[0] | other[0], masks[1] & other[1]
            arriving[obstacle] = masks
        return arriving

    def _slide(self, cells: Layer, rim: set[int], d: int, following: Layer) -> int | None:
        """Hit or cross each brick in turn, and note the stops. Returns any `must` at the goal."""
        arriving = self._first_obstacles(cells, rim, d)
        grid, offset, ahead = self.board.grid, self.board.offsets[d], self._ahead[d]
        bits, landmarks, at_goal = self._bits, self._landmarks, None
        for obstacle in sorted(arriving, reverse=offset < 0):
            may, must = arriving[obstacle]
            while grid[obstacle] == BRICK:
                bit = bits.get(obstacle)
                if bit is None:
                    bit = self._new_bit(obstacle)
                if not must & bit:
                    stop, broken = obstacle - offset, must | bit
                    if other := following.get(stop):
                        following[stop] = may | bit | other[0], broken & other[1]
                    else:
                        following[stop] = may | bit, broken
                    if bit:
                        landmarks[obstacle] = landmarks.get(obstacle, broken) & broken
                if not bit:
                    obstacle = self.interior.beyond(obstacle, d)
                elif may & bit:
                    obstacle, must = ahead[obstacle], must | landmarks[obstacle]
                else:
                    break
                if other := arriving.get(obstacle):
                    arriving[obstacle] = may | other[0], must & other[1]
                    break
            else:
                if grid[obstacle] == GOAL:
                    at_goal = must if at_goal is None else at_goal & must
        return at_goal

    def _new_bit(self, brick: int) -> int:
        self.numbers[brick] = number = len(self._bricks)
        self._bricks.append(brick)
        self.earliest.append(len(self.moments) - 1)
        self._bits[brick] = bit = 1 << number - self._forgotten
        self.interior.first_hit(brick)
        return bit

    def _forget(self, old_bricks: int, layer: Layer) -> Layer:
        """Drop the bits of the first `old_bricks` bricks, once they are half of a long mask."""
        shift = old_bricks - self._forgotten
        if shift < max(SHORT_MASK / 2, len(self._bricks) - old_bricks):
            return layer
        for brick in self._bricks[self._forgotten :]:
            self._bits[brick] >>= shift
            self._landmarks[brick] >>= shift
        self._forgotten = old_bricks
        self.interior.may >>= shift
        return {cell: (may >> shift, must >> shift) for cell, (may, must) in layer.items()}


def _line_to(cell: int, offset: int, board: Board) -> set[int]:
    """The cell, and those from which that offset leads to it."""
    edge = cell
    while board.grid[edge] != OUTSIDE:
        edge -= offset
    return set(range(cell, edge, -offset))
