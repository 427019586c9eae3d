"""The interior: the cells far behind the sweep's frontier, merged into one.

On an open board the stone can be nearly anywhere that it has ever been, so a full layer grows with
the area, although only its rim leads anywhere new. A cell that was first reached more than a band
of steps ago therefore leaves the layers for good. All such cells share one `may`, which only grows,
and an empty `must`. The sweep then visits each cell a fixed number of times.

Soundness. Masks that reach an interior cell are merged into the shared ones, which only weakens
must <= G <= may, and so does assuming that the stone can be on any interior cell at every later
step. A throw from the interior that ends in the interior, at a brick of the shared `may`, changes
nothing but that brick's landmarks, which are cleared once. So a slide need only be followed from
the first obstacle at which that is not so.
"""

import math
from collections.abc import Iterable, Mapping

from satcurl.puzzle.board import BRICK, GOAL, Board
from satcurl.reach.facts import Ahead


class Interior:
    """False while it has no cells. `bits` and `landmarks` are the sweep's own tables."""

    def __init__(
        self, board: Board, ahead: list[Ahead], bits: Mapping[int, int], landmarks: dict[int, int]
    ) -> None:
        self._board, self._ahead, self._bits, self._landmarks = board, ahead, bits, landmarks
        self.may = 0
        self.since = math.inf
        self.joined: dict[int, int] = {}  # the step at which each cell joined the interior
        # Per direction: where a slide may lead to something new, and the bricks before that.
        self.rim: list[set[int]] = [set() for _ in ahead]
        self._passed: list[dict[int, int]] = [{} for _ in ahead]
        # Bricks that touch an interior cell and bar its throws: never hit, or not yet in `may`.
        self._walls: dict[int, list[int]] = {}
        self._cracked: list[set[int]] = [set() for _ in ahead]

    def __bool__(self) -> bool:
        return bool(self.joined)

    def grow(self, old: Iterable[Iterable[int]], layer: dict[int, tuple[int, int]], t: int) -> None:
        """Take in the cells of old layers, and move their masks out of the layer of step t."""
        joined, may = self.joined, self.may
        self.since = min(self.since, t)
        fresh = {cell for cells in old for cell in cells if cell not in joined}
        joined.update(dict.fromkeys(fresh, t))
        for cell in layer.keys() & joined.keys():
            may |= layer.pop(cell)[0]
        self.may = may
        for d in range(4):
            self._push_rim(self.rim[d] | self._ways_out(fresh, d), d)

    def beyond(self, brick: int, d: int) -> int:
        """The next obstacle after a brick, skipping those with nothing new at them."""
        passed = self._passed[d]
        if brick not in passed:
            return self._ahead[d][brick]
        obstacle = passed[brick]
        while obstacle in passed:
            obstacle = passed[obstacle]
        passed[brick] = obstacle
        return obstacle

    def first_hit(self, brick: int) -> None:
        for d in self._walls.pop(brick, ()):
            self._cracked[d].add(brick)

    def _ways_out(self, fresh: set[int], d: int) -> set[int]:
        """The obstacles that the stone can newly set out for."""
        grid, offset, ahead = self._board.grid, self._board.offsets[d], self._ahead[d]
        bits, may, cracked = self._bits, self.may, self._cracked[d]
        obstacles = set()
        for cell in fresh:
            neighbour = cell + offset
            if grid[neighbour] != BRICK:
                obstacles.add(ahead[cell])
            elif neighbour in bits:
                cracked.add(neighbour)
            else:
                self._walls.setdefault(neighbour, []).append(d)
        opened = [brick for brick in cracked if may & (bit := bits[brick]) or not bit]
        cracked.difference_update(opened)
        obstacles.update(map(ahead.__getitem__, opened))
        return obstacles

    def _push_rim(self, obstacles: set[int], d: int) -> None:
        grid, offset, ahead = self._board.grid, self._board.offsets[d], self._ahead[d]
        bit_of, may, joined, passed = self._bits.get, self.may, self.joined, self._passed[d]
        rim = self.rim[d] = set()
        for obstacle in obstacles:
            while obstacle not in passed:
                bit = bit_of(obstacle)
                if bit is None or obstacle - offset not in joined or (bit and not may & bit):
                    if grid[obstacle] in (BRICK, GOAL):
                        rim.add(obstacle)
                    break
                passed[obstacle], self._landmarks[obstacle] = ahead[obstacle], bit
                obstacle = ahead[obstacle]
