"""The oracle: plain depth-first search. It shares no logic with the encodings or the pruning."""

import math
import sys
from collections.abc import Callable

from satcurl.puzzle.board import BRICK, GOAL, ICE, Board

# The search stops to look at its budget and at the clock after this many positions.
POSITIONS_PER_CHECK = 2000


class OutOfBudget(Exception):
    def __init__(self, best: int | None) -> None:
        self.best = best  # the shortest win seen so far


def fewest_throws(
    board: Board,
    max_throws: int | None,
    budget: float = math.inf,
    check: Callable[[], None] = lambda: None,
) -> int | None:
    """The fewest throws that win, or None if `max_throws` are not enough.

    Raises OutOfBudget after visiting about `budget` positions, and whatever `check` raises.
    """
    grid = list(board.grid)
    offsets = board.offsets
    goal_row, goal_column = board.position(board.goal)
    in_line_with_goal = {board.cell(goal_row, column) for column in range(board.width)}
    in_line_with_goal |= {board.cell(row, goal_column) for row in range(board.height)}
    limit = board.throw_limit(max_throws)
    best = limit + 1
    visited = 0

    def search(stone: int, throw: int) -> None:
        nonlocal best, visited
        visited += 1
        if visited % POSITIONS_PER_CHECK == 0:
            check()
            if visited >= budget:
                raise OutOfBudget(best if best <= limit else None)
        for offset in offsets:
            ahead = stone + offset
            if grid[ahead] == BRICK:
                continue
            while grid[ahead] == ICE:
                ahead += offset
            if grid[ahead] == GOAL:
                best = throw
            elif grid[ahead] == BRICK:
                # From outside the goal's row and column, a win takes at least two more throws.
                stop = ahead - offset
                if throw + (1 if stop in in_line_with_goal else 2) < best:
                    grid[ahead] = ICE
                    search(stop, throw + 1)
                    grid[ahead] = BRICK

    if limit > 0:
        allow_depth(limit)
        search(board.start, 1)
    return best if best <= limit else None


def allow_depth(throws: int) -> None:
    # Since 3.11 a Python call takes no C stack, so a high limit is safe.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), throws + 500))
