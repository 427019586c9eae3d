"""The families that fill a grid of a given size. An attempt that fails gives None."""

from collections.abc import Callable, Iterator
from itertools import permutations, product
from random import Random

from satcurl.lab.families.grids import below, from_cells
from satcurl.lab.families.lookahead import looks_winnable
from satcurl.lab.families.searches import shortest_win
from satcurl.puzzle.board import BRICK, GOAL, ICE, START, Board
from satcurl.puzzle.oracle import OutOfBudget

CLIMB_STEPS = 1000
STATE_BUDGET = 3000


def _scattered(rng: Random, area: int, density: float, start: int, goal: int) -> bytearray:
    cells = bytearray(BRICK if rng.random() < density else ICE for _ in range(area))
    cells[start], cells[goal] = START, GOAL
    return cells


def _random_cells(rng: Random, area: int, density: float) -> bytearray:
    start = below(rng, area)
    return _scattered(rng, area, density, start, (start + 1 + below(rng, area - 1)) % area)


def _climb(
    rng: Random, cells: bytearray, width: int, score: Callable[[Board], int]
) -> Iterator[tuple[Board, int]]:
    """Flip a brick or move the start or goal, and keep each change that scores no worse."""
    best = -1
    for _ in range(CLIMB_STEPS):
        changed, cell = cells.copy(), below(rng, len(cells))
        if cells[cell] in (START, GOAL):
            other = below(rng, len(cells))
            changed[cell], changed[other] = cells[other], cells[cell]
        else:
            changed[cell] = BRICK if cells[cell] == ICE else ICE
        board = from_cells(changed, width)
        try:
            points = score(board)
        except OutOfBudget:
            continue
        if points >= best:
            cells, best = changed, points
            yield board, points


def random_board(rng: Random, width: int, height: int, density: float) -> Board:
    """Bricks, start and goal anywhere, as in the contest."""
    return from_cells(_random_cells(rng, width * height, density), width)


def deep(rng: Random, width: int, height: int, density: float) -> Board:
    """Dense, with the start and the goal near opposite corners."""

    def inset(side: int) -> int:
        # A stone that has left the edge never stops on it again, so a corner is out of reach.
        return below(rng, max(side / 8, min(3, side // 2)))

    area = width * height
    start, goal = (inset(height) * width + inset(width) for _ in range(2))
    return from_cells(_scattered(rng, area, density, start, area - 1 - goal), width)


def knotty(rng: Random, width: int, height: int, density: float) -> Board | None:
    """Hill-climbed for a long game on a small grid."""
    cells = _random_cells(rng, width * height, density)
    climb = list(_climb(rng, cells, width, lambda board: shortest_win(board, STATE_BUDGET) or 0))
    return climb[-1][0] if climb and climb[-1][1] else None


def unsolvable(rng: Random, width: int, height: int, density: float) -> Board | None:
    """No number of throws wins, though a relaxed game can be won."""
    found = []

    def score(board: Board) -> int:
        # Random boards are almost never of this kind, but boards near a long game often are.
        throws = shortest_win(board, STATE_BUDGET)
        if throws is None and looks_winnable(board):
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
            yield from_cells(cells, width)
