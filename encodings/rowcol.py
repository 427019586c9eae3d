"""Position factored into row and column, each order-encoded. No variable belongs to a cell.

A throw keeps one coordinate and advances the other. Every brick between the old and the new
position is gone, and the brick after the new position is struck.

Variables, per step t:
    row >= r, column >= c   the position before the throw; the goal once the game is won
    strike[brick]           the throw breaks this brick
    gone[brick]             the brick has been broken before the throw

Size: O(T (W + H + B)) variables and clauses for B bricks, 2 and about 22 per brick and step.
"""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise

from satcurl.kit import (
    BRICK,
    DIRECTIONS,
    DOWN,
    FALSE,
    GOAL,
    RIGHT,
    TRUE,
    UP,
    Board,
    Formula,
    Literals,
    Reach,
    Step,
    Timeline,
    break_bricks,
    grouped,
    timeline,
)

IDLE_STEPS = True


class Coordinate:
    """An integer among `values`, as a chain of literals for "at least this value"."""

    def __init__(self, f: Formula, name: str, t: int, values: Iterable[int]) -> None:
        self.values = sorted(set(values))
        # Names count rows and columns from 1.
        chain = f.variables(name + "({step})>={}", [v + 1 for v in self.values[1:]], t).values()
        self._chain = [TRUE, *chain, FALSE]
        for lower, higher in pairwise(chain):
            f.clause([-higher, lower])

    def at_least(self, value: int) -> int:
        return self._chain[bisect_left(self.values, value)]

    def has_reached(self, value: int, d: int) -> int:
        """At the value or beyond it, as seen when heading in direction d."""
        return self.at_least(value) if d in (RIGHT, DOWN) else -self.at_least(value + 1)

    def equals(self, value: int) -> list[int]:
        return [self.at_least(value), -self.at_least(value + 1)]

    def equals_if(self, f: Formula, other: "Coordinate", condition: int) -> None:
        for value in {*other.values, *self.values}:
            was, now = other.at_least(value), self.at_least(value)
            f.clause([-condition, -was, now])
            f.clause([-condition, was, -now])


class Position:
    def __init__(self, f: Formula, board: Board, t: int, cells: Iterable[int]) -> None:
        self._board = board
        rows, columns = zip(*map(board.position, cells))
        self.axes = Coordinate(f, "row", t, rows), Coordinate(f, "column", t, columns)

    def equals(self, cell: int) -> list[int]:
        row, column = self._board.position(cell)
        return self.axes[0].equals(row) + self.axes[1].equals(column)


def moving_axis(d: int) -> int:
    return 0 if d in (UP, DOWN) else 1


def advance(d: int) -> int:
    return 1 if d in (RIGHT, DOWN) else -1


def encode(f: Formula, reach: Reach) -> Timeline:
    board = reach.board
    turns = timeline(f, reach)
    before = Position(f, board, 0, [board.start])
    gone: Literals[int] = Literals()
    for step in reach:
        direction, won = turns.direction[step.t], turns.won[step.t + 1]
        after = Position(f, board, step.t + 1, [*step.stops, board.goal])
        strike = f.variables("strike({step},{cell})", {brick for brick, _ in step.hits}, step.t)

        f.exactly_one([won, turns.idle[step.t], *strike.values()])
        if step.waits:
            it_waits_only_where_it_may(f, step, turns.idle[step.t], before, after)
        f.implies(won, after.equals(board.goal))
        the_stone_moves_in_a_line(f, direction, before, after)
        it_passes_only_broken_bricks(f, reach, step, direction, before, after, gone)
        it_stops_before_the_struck_brick(f, board, step, direction, after, strike)
        a_strike_breaks_its_brick(f, step, turns, gone, strike)
        before = after
    return turns._replace(at=None)


def it_waits_only_where_it_may(
    f: Formula, step: Step, idle: int, before: Position, after: Position
) -> None:
    """Later steps would not list the obstacles around any other cell."""
    for old, new in zip(before.axes, after.axes):
        new.equals_if(f, old, idle)
    for cell in sorted({*step.origins} - {*step.waits}):
        f.clause([-idle, *(-bound for bound in before.equals(cell))])


def the_stone_moves_in_a_line(
    f: Formula, direction: list[int], before: Position, after: Position
) -> None:
    """It advances by at least one cell, so it cannot be thrown at a brick that touches it."""
    for d in DIRECTIONS:
        along, across = moving_axis(d), 1 - moving_axis(d)
        for value in before.axes[along].values:
            was = before.axes[along].has_reached(value, d)
            f.clause([-direction[d], -was, after.axes[along].has_reached(value + advance(d), d)])
        after.axes[across].equals_if(f, before.axes[across], direction[d])


def it_passes_only_broken_bricks(
    f: Formula,
    reach: Reach,
    step: Step,
    direction: list[int],
    before: Position,
    after: Position,
    gone: Literals[int],
) -> None:
    """Nor does it pass the goal, though it may enter it."""
    board, crossings = reach.board, set(step.crossings)
    for obstacle, d in reach.obstacles(step):
        if board.grid[obstacle] not in (BRICK, GOAL):
            continue
        along, across = moving_axis(d), 1 - moving_axis(d)
        place = board.position(obstacle)
        barred = place[along] + (advance(d) if obstacle == board.goal else 0)
        above, below = before.axes[across].equals(place[across])
        was_past = before.axes[along].has_reached(place[along], d)
        is_past = after.axes[along].has_reached(barred, d)
        clear = gone[obstacle] if (obstacle, d) in crossings else FALSE
        f.clause([-direction[d], -above, -below, was_past, -is_past, clear])


def it_stops_before_the_struck_brick(
    f: Formula,
    board: Board,
    step: Step,
    direction: list[int],
    after: Position,
    strike: Literals[int],
) -> None:
    for brick, sides in grouped(step.hits).items():
        f.clause([-strike[brick], *(direction[d] for d in sides)])
        for d in sides:
            for bound in after.equals(brick - board.offsets[d]):
                f.clause([-strike[brick], -direction[d], bound])


def a_strike_breaks_its_brick(
    f: Formula, step: Step, turns: Timeline, gone: Literals[int], strike: Literals[int]
) -> None:
    turns.gone.add_step(break_bricks(f, step, gone, strike.items()))
