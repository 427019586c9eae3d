"""One attempt at a board of each family. An attempt that fails gives None.

Only `random()` is drawn from the generator: Python keeps its sequence stable across versions.
"""

from collections.abc import Callable, Iterator
from itertools import permutations, product
from random import Random
from typing import NamedTuple

from satcurl.puzzle.board import BRICK, GOAL, ICE, START, Board
from satcurl.puzzle.oracle import OutOfBudget
from satcurl.puzzle.states import optimum
from satcurl.reach.levels import Mutexes
from satcurl.runtime.limits import Limits

CLIMB_STEPS = 1000
STATE_BUDGET = 3000


def _below(rng: Random, count: float) -> int:
    return int(rng.random() * count)


def _board(cells: bytes | bytearray, width: int) -> Board:
    return Board([bytes(cells[first : first + width]) for first in range(0, len(cells), width)])


def _scattered(rng: Random, area: int, density: float, start: int, goal: int) -> bytearray:
    cells = bytearray(BRICK if rng.random() < density else ICE for _ in range(area))
    cells[start], cells[goal] = START, GOAL
    return cells


def _random_cells(rng: Random, area: int, density: float) -> bytearray:
    start = _below(rng, area)
    return _scattered(rng, area, density, start, (start + 1 + _below(rng, area - 1)) % area)


def _climb(
    rng: Random, cells: bytearray, width: int, score: Callable[[Board], int]
) -> Iterator[tuple[Board, int]]:
    """Flip a brick or move the start or goal, and keep each change that scores no worse."""
    best = -1
    for _ in range(CLIMB_STEPS):
        changed, cell = cells.copy(), _below(rng, len(cells))
        if cells[cell] in (START, GOAL):
            other = _below(rng, len(cells))
            changed[cell], changed[other] = cells[other], cells[cell]
        else:
            changed[cell] = BRICK if cells[cell] == ICE else ICE
        board = _board(changed, width)
        try:
            points = score(board)
        except OutOfBudget:
            continue
        if points >= best:
            cells, best = changed, points
            yield board, points


def random_board(rng: Random, width: int, height: int, density: float) -> Board:
    """Bricks, start and goal anywhere, as in the contest."""
    return _board(_random_cells(rng, width * height, density), width)


def deep(rng: Random, width: int, height: int, density: float) -> Board:
    """Dense and solvable, with the start and the goal near opposite corners."""

    def inset(side: int) -> int:
        # A stone that has left the edge never stops on it again, so a corner is out of reach.
        return _below(rng, max(side / 8, min(3, side // 2)))

    area = width * height
    start, goal = (inset(height) * width + inset(width) for _ in range(2))
    return _board(_scattered(rng, area, density, start, area - 1 - goal), width)


def knotty(rng: Random, width: int, height: int, density: float) -> Board | None:
    """Hill-climbed for a long game on a small grid."""
    cells = _random_cells(rng, width * height, density)
    climb = list(_climb(rng, cells, width, lambda board: optimum(board, STATE_BUDGET) or 0))
    return climb[-1][0] if climb and climb[-1][1] else None


def unsolvable(rng: Random, width: int, height: int, density: float) -> Board | None:
    """No number of throws wins, yet no pruning level can tell."""

    def hides_its_secret(board: Board) -> bool:
        limit = board.throw_limit(None)
        return Mutexes(board, Limits()).bound(limit) <= limit

    found = []

    def score(board: Board) -> int:
        # Long games lie next to such boards, which random ones almost never are.
        throws = optimum(board, STATE_BUDGET)
        if throws is None and hides_its_secret(board):
            found.append(board)
        return throws or 0

    for _ in _climb(rng, _random_cells(rng, width * height, density), width, score):
        if found:
            break
    return found[0] if found else None


def every_board(width: int, height: int) -> Iterator[Board]:
    area = width * height
    for start, goal in permutations(range(area), 2):
        for filling in product((ICE, BRICK), repeat=area - 2):
            cells = bytearray(filling)
            for cell, kind in sorted([(start, START), (goal, GOAL)]):
                cells.insert(cell, kind)
            yield _board(cells, width)


class Family(NamedTuple):
    make: Callable[[Random, int, int, float], Board | None]
    size: str
    density: float
    attempts: int
    largest_side: int | None = None


FAMILIES = {
    "random": Family(random_board, "20", 0.3, attempts=5000),
    "deep": Family(deep, "30", 0.6, attempts=500),
    "knotty": Family(knotty, "7", 0.6, attempts=30, largest_side=24),
    "unsolvable": Family(unsolvable, "7", 0.6, attempts=30, largest_side=24),
}
