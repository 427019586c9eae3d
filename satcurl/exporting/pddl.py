"""A board as a STRIPS task, with one action per throw.

A throw needs every brick on its way gone, and STRIPS has no "for all". So each board has a domain
of its own, with an action for each origin and target. Nothing is pruned: that is the planner's job.
"""

from collections.abc import Iterator
from functools import cache, partial
from itertools import compress, islice
from random import Random

from satcurl.exporting.names import cell_name
from satcurl.puzzle.board import BRICK, DIRECTIONS, LETTERS, Board

# The size of a domain is estimated from this many of its origins.
SAMPLE = 50


class Task:
    """The plans of the task are those of the board that win within `max_throws`."""

    def __init__(self, board: Board, max_throws: int | None) -> None:
        self._board, self._bricks = board, board.bricks()
        self._limit = board.throw_limit(max_throws)
        # Counting multiplies the ground actions, so it is left out where the bricks run out first.
        self._counted = self._limit < board.throw_limit(None)
        self._name = cache(partial(cell_name, board))
        grid = board.grid
        # A hit needs a square to stop on, and one to come from.
        stops = {
            brick + offset
            for offset in board.offsets
            for brick in self._bricks
            if grid[brick + offset] <= BRICK and grid[brick + 2 * offset] <= BRICK
        }
        self._origins = sorted({board.start, *stops})

    def domain(self) -> Iterator[str]:
        yield "(define (domain curling)\n(:requirements :strips :typing)\n(:types cell count)\n"
        cells = sorted({*self._origins, *self._bricks, self._board.goal})
        yield f"(:constants {' '.join(map(self._name, cells))} - cell)\n"
        yield "(:predicates (at ?c - cell) (brick ?c - cell) (gone ?c - cell)"
        yield " (thrown ?n - count) (next ?n ?m - count))\n" if self._counted else ")\n"
        yield from map(self._actions, self._origins)
        yield ")\n"

    def problem(self) -> Iterator[str]:
        name, board = self._name, self._board
        yield "(define (problem board)\n(:domain curling)\n"
        facts = [f"(at {name(board.start)})", *(f"(brick {name(b)})" for b in self._bricks)]
        if self._counted:
            yield f"(:objects {' '.join(f'n{n}' for n in range(self._limit + 1))} - count)\n"
            facts += ["(thrown n0)", *(f"(next n{n} n{n + 1})" for n in range(self._limit))]
        yield "(:init\n  " + "\n  ".join(facts) + ")\n"
        yield f"(:goal (at {name(board.goal)})))\n"

    def estimated_bytes(self) -> int:
        sample = Random(0).sample(self._origins, min(SAMPLE, len(self._origins)))
        return sum(map(len, map(self._actions, sample))) * len(self._origins) // len(sample)

    def _actions(self, origin: int) -> str:
        return "".join(action for d in DIRECTIONS for action in self._throws(origin, d))

    def _throws(self, origin: int, direction: int) -> Iterator[str]:
        name, board, offset = self._name, self._board, self._board.offsets[direction]
        parameters, needs, effects = "", f"(at {name(origin)})", f"(not (at {name(origin)}))"
        if self._counted:
            parameters = "?n ?m - count"
            needs += " (thrown ?n) (next ?n ?m)"
            effects += " (not (thrown ?n)) (thrown ?m)"
        # Each brick on the way took an earlier throw.
        for cell in islice(self._obstacles(origin, direction), self._limit):
            target = name(cell)
            head = f"(:action {LETTERS[direction].lower()}-{name(origin)}-{target}"
            head += f" :parameters ({parameters})\n  :precondition (and {needs}"
            if cell == board.goal:
                yield f"{head})\n  :effect (and {effects} (at {target})))\n"
                return
            if cell != origin + offset:
                yield (
                    f"{head} (brick {target}))\n  :effect (and {effects} "
                    f"(at {name(cell - offset)}) (not (brick {target})) (gone {target})))\n"
                )
            needs += f" (gone {target})"

    def _obstacles(self, origin: int, direction: int) -> Iterator[int]:
        """The bricks and the goal in line with the origin, nearest first."""
        board, offset = self._board, self._board.offsets[direction]
        row, column = board.position(origin)
        to_border = (row + 1, board.width - column, board.height - row, column + 1)[direction]
        line = origin + offset, origin + to_border * offset, offset
        return compress(range(*line), board.grid[slice(*line)])  # ice is 0
