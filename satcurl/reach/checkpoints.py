"""Checkpoints: hits that every plan makes, after which the past no longer matters.

The masks of the sweep are computed once more, without steps, until nothing changes. That gives a
graph of cells and throws which holds every real game. A checkpoint is a cell of it such that

1. every way from the start to the goal rests on it,
2. every throw that ends on it hits the same brick, and
3. no throw on a way from it to the goal meets a brick that may or may not be gone there.

Soundness. By 1 and 2 every plan hits that brick and then rests on the cell. By 3, a way on that
wins after one real arrival meets only bricks that are in the same state after every other, so it
wins after them all. Hence a shortest plan is any shortest way to the checkpoint, followed by any
shortest way on.
"""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from satcurl.puzzle.board import BRICK, GOAL, Board
from satcurl.reach.facts import lines_of_sight
from satcurl.runtime.limits import Limits

# On a board with checkpoints each round takes about the same work. On an open one it keeps growing.
EDGES_PER_ROUND = 3000


class Checkpoint(NamedTuple):
    brick: int
    stop: int


class Edge(NamedTuple):
    stop: int
    target: int
    met: int  # the mask of the bricks that the throw crosses or hits


def checkpoints(board: Board, limits: Limits) -> list[Checkpoint]:
    """In the order of the game, with a choice of ways before, between and after them.

    On an open board it gives up, and finds none.
    """
    graph = _Graph(board)
    if not graph.explore(limits):
        return []
    future = graph.futures()
    if board.start not in future:
        return []
    path = graph.some_path()
    found, undecided = [], 0
    for cell in graph.unavoidable(path):
        bricks = {edge.target for _, edge in graph.into[cell]}
        open_here = graph.undecided(cell)
        if len(bricks) == 1 and not open_here & future[cell]:
            if undecided != open_here != graph.undecided(board.goal):
                found.append(Checkpoint(bricks.pop(), cell))
            undecided = open_here
    return found


class _Graph:
    def __init__(self, board: Board) -> None:
        self._board, self._ahead = board, lines_of_sight(board)
        self._bits: dict[int, int] = {}
        self._masks = {board.start: (0, 0)}
        self._edges: dict[int, list[Edge]] = {}
        self.into: dict[int, list[tuple[int, Edge]]] = {}

    def explore(self, limits: Limits) -> bool:
        """Spread the masks until they settle. False if they spread too widely."""
        masks, changed, budget = self._masks, {self._board.start: None}, 0
        while changed:
            cells, changed, budget = changed, {}, budget + EDGES_PER_ROUND
            for cell in cells:
                self._edges[cell] = edges = list(self._throws(cell))
                limits.check_time()
                if (budget := budget - len(edges)) < 0:
                    return False
                may, must = masks[cell]
                for stop, _, met in edges:
                    old_may, old_must = old = masks.get(stop, (0, -1))
                    masks[stop] = new = old_may | may | met, old_must & (must | met)
                    if new != old:
                        changed[stop] = None
        for cell, edges in self._edges.items():
            for edge in edges:
                self.into.setdefault(edge.stop, []).append((cell, edge))
        return True

    def undecided(self, cell: int) -> int:
        may, must = self._masks[cell]
        return may & ~must

    def futures(self) -> dict[int, int]:
        """For each cell with a way to the goal, the bricks that such ways meet."""
        future, changed = {self._board.goal: 0}, {self._board.goal: None}
        while changed:
            cells, changed = changed, {}
            for stop in cells:
                for cell, edge in self.into.get(stop, ()):
                    met = future.get(cell, 0) | future[stop] | edge.met
                    if met != future.get(cell):
                        future[cell], changed[cell] = met, None
        return future

    def some_path(self) -> list[int]:
        """Cells from the start to the goal."""
        onward, queue = {self._board.goal: self._board.goal}, deque([self._board.goal])
        while queue:
            for cell, _ in self.into.get(stop := queue.popleft(), ()):
                if cell not in onward:
                    onward[cell] = stop
                    queue.append(cell)
        path = [self._board.start]
        while path[-1] != self._board.goal:
            path.append(onward[path[-1]])
        return path

    def unavoidable(self, path: list[int]) -> Iterator[int]:
        """The inner cells of a path that no detour from an earlier one gets past."""
        place = {cell: index for index, cell in enumerate(path)}
        seen, furthest = set(path), 0
        for cell, following in pairwise(path[:-1]):
            pending = [cell]
            while pending:
                for stop, _, _ in self._edges[pending.pop()]:
                    furthest = max(furthest, place.get(stop, 0))
                    if stop not in seen:
                        seen.add(stop)
                        pending.append(stop)
            if furthest == place[following]:
                yield following

    def _throws(self, cell: int) -> Iterator[Edge]:
        board, bits = self._board, self._bits
        if cell == board.goal:
            return
        may, must = self._masks[cell]
        for ahead, offset in zip(self._ahead, board.offsets):
            target, met = ahead[cell], 0
            while board.grid[target] == BRICK:
                bit = bits.get(target) or bits.setdefault(target, 1 << len(bits))
                met |= bit
                if not must & bit and target - offset != cell:
                    yield Edge(target - offset, target, met)
                if not may & bit:
                    break
                target = ahead[target]
            if board.grid[target] == GOAL:
                yield Edge(target, target, met)
