"""The oracle: plain depth-first search. It shares no logic with the encodings or the pruning.

It never searches a position twice. That is exact: each throw so far has broken one brick, so all
ways to a position are equally long, and a second visit could only find what the first one did.
"""

import math
import sys
from collections.abc import Callable

from satcurl.puzzle.board import BRICK, GOAL, ICE, Board

# The search stops to look at its budget and at the clock after this many positions.
POSITIONS_PER_CHECK = 100
# A slide over this many cells takes as long as a position, and counts as one.
CELLS_PER_POSITION = 8
# Beyond this many, positions are no longer remembered, which costs only time.
MOST_REMEMBERED = 2_000_000


class OutOfBudget(Exception):
    def __init__(self, best: int | None) -> None:
        self.best = best  # the shortest win seen so far


def fewest_throws(
    board: Board,
    max_throws: int | None,
    budget: float = math.inf,
    check: Callable[[], None] = lambda: None,
    free_throws: int = 0,
) -> int | None:
    """The fewest throws that win, or None if `max_throws` are not enough.

    Raises OutOfBudget after visiting about `budget` positions, and whatever `check` raises.
    The budget does not apply for as long as every game has ended by itself within `free_throws`.
    """
    grid = bytearray(board.grid)
    offsets = board.offsets
    goal_row, goal_column = board.position(board.goal)
    in_line_with_goal = {board.cell(goal_row, column) for column in range(board.width)}
    in_line_with_goal |= {board.cell(row, goal_column) for row in range(board.height)}
    # With no limit the search still ends, when the stone has nothing left to hit.
    best = too_many = math.inf if max_throws is None else max_throws + 1
    # A position is one number: the stone's cell, and above it a bit for each broken brick.
    first_bit = 1 << len(grid).bit_length()
    bit_of: dict[int, int] = {}
    seen: set[int] = set()
    visited = next_check = 0
    all_ended_early = True

    def search(stone: int, broken: int, throw: int) -> None:
        nonlocal best, visited, next_check, all_ended_early
        visited += 1
        if throw > free_throws:
            all_ended_early = False
        if visited > next_check:
            next_check = visited + POSITIONS_PER_CHECK
            check()
            if visited >= budget and not all_ended_early:
                raise OutOfBudget(int(best) if best < too_many else None)
        for offset in offsets:
            ahead = stone + offset
            if grid[ahead] == BRICK:
                continue
            while grid[ahead] == ICE:
                ahead += offset
            visited += (ahead - stone) // offset // CELLS_PER_POSITION
            if grid[ahead] == GOAL:
                best = throw
            elif grid[ahead] == BRICK:
                # From outside the goal's row and column, a win takes at least two more throws.
                stop = ahead - offset
                if throw + (1 if stop in in_line_with_goal else 2) >= best:
                    all_ended_early = False
                    continue
                if ahead not in bit_of:
                    bit_of[ahead] = first_bit << len(bit_of)
                after = broken | bit_of[ahead]
                if (position := after | stop) not in seen:
                    if visited < MOST_REMEMBERED:
                        seen.add(position)
                    grid[ahead] = ICE
                    search(stop, after, throw + 1)
                    grid[ahead] = BRICK

    if too_many > 1:
        # Since 3.11 a Python call takes no C stack, so a high limit is safe.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), int(min(too_many, len(grid))) + 500))
        search(board.start, 0, 1)
    return int(best) if best < too_many else None
