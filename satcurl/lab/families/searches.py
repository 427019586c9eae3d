"""The searches over game states that families pick their boards with."""

from collections import Counter
from heapq import heappop, heappush

from satcurl.puzzle.board import BRICK, GOAL, ICE, Board
from satcurl.puzzle.oracle import OutOfBudget

_BROKEN = bytes([ICE])
STATES_PER_SIDE = 40
LONGEST_CALL = 10  # of CP-SAT, in its deterministic seconds, which count work and not time


def shortest_win(board: Board, budget: int) -> int | None:
    """The fewest throws, or None if no number wins. Raises OutOfBudget after `budget` states.

    Hill climbing spends its time here. On small boards a copy of the grid per state makes this
    breadth-first search twice as fast as a mask of broken bricks does.
    """
    offsets = board.offsets
    layer, throws = {(board.start, board.grid)}, 0
    while layer:
        budget -= len(layer)
        if budget < 0:
            raise OutOfBudget(None)
        throws += 1
        following = set()
        for stone, grid in layer:
            for offset in offsets:
                ahead = stone + offset
                if grid[ahead] == BRICK:
                    continue
                while grid[ahead] == ICE:
                    ahead += offset
                if grid[ahead] == BRICK:
                    following.add((ahead - offset, grid[:ahead] + _BROKEN + grid[ahead + 1 :]))
                elif grid[ahead] == GOAL:
                    return throws
        layer = following
    return None


def usual_states(board: Board) -> int:
    return STATES_PER_SIDE * (board.width + board.height + 100)


def can_be_won(board: Board, reward: float, budget: float) -> bool:
    """Whether any plan wins, by a greedy best-first search. Raises OutOfBudget past the budget.

    It heads for the goal and takes the first win, so it visits a thin strip of a large board.
    A `reward` for each broken brick makes it dig the room that it needs on a dense board.
    """
    goal_row, goal_column = board.position(board.goal)
    start_row, start_column = board.position(board.start)
    in_corner = goal_row in (0, board.height - 1) and goal_column in (0, board.width - 1)
    if in_corner and start_row != goal_row and start_column != goal_column:
        return False  # no throw stops on an edge that it did not start on
    grid = board.grid
    bits: dict[int, int] = {}  # numbered as they are hit, which keeps the masks short
    arrivals: Counter[int] = Counter()
    seen: set[tuple[int, int]] = set()
    pending = [(0.0, board.start, 0)]
    while pending:
        if len(seen) > budget:
            raise OutOfBudget(None)
        _, stone, gone = heappop(pending)
        for offset in board.offsets:
            ahead = stone + offset
            while grid[ahead] == ICE or gone & bits.get(ahead, 0):
                ahead += offset
            if grid[ahead] == GOAL:
                return True
            if grid[ahead] == BRICK and (stop := ahead - offset) != stone:
                state = stop, gone | bits.setdefault(ahead, 1 << len(bits))
                if state not in seen:
                    seen.add(state)
                    # Each arrival makes a cell less attractive, so the search leaves a dead end.
                    arrivals[stop] += 1
                    row, column = board.position(stop)
                    distance = abs(row - goal_row) + abs(column - goal_column)
                    dug = reward and reward * gone.bit_count()
                    heappush(pending, (distance + arrivals[stop] - dug, *state))
    return False
