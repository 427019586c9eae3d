"""The facts that pruning leaves at each step, as encodings see them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from satcurl.puzzle.board import BRICK, ICE, Board
from satcurl.runtime.limits import Limits

# An obstacle (a brick, the goal or the outside) and the direction in which the stone meets it.
Approach = tuple[int, int]
# Every encoding spends at least this many literals on a fact.
LITERALS_PER_FACT = 7
CELLS_PER_SLICE = 128  # in the search for the end of a long slide
_ICE = bytes([ICE])


class Ahead(dict[int, int]):
    """For one direction, the first cell after a cell that is not ice on the untouched board."""

    def __init__(self, grid: bytes, offset: int) -> None:
        self._grid, self._offset = grid, offset

    def __missing__(self, cell: int) -> int:
        grid, offset = self._grid, self._offset
        obstacle = cell + offset
        if grid[obstacle] == ICE:
            obstacle += offset
        # Most slides have ended by now. A longer one is measured a slice at a time.
        while grid[obstacle] == ICE:
            cells = grid[obstacle : max(0, obstacle + CELLS_PER_SLICE * offset) : offset]
            obstacle += offset * (len(cells) - len(cells.lstrip(_ICE)))
        self[cell] = obstacle
        return obstacle


def lines_of_sight(board: Board) -> list[Ahead]:
    return [Ahead(board.grid, offset) for offset in board.offsets]


def check_facts(count: int, limits: Limits) -> None:
    """Refuse at once so many facts that their model cannot fit."""
    limits.check_size(count * LITERALS_PER_FACT, "the model")


class Step(NamedTuple):
    """What throw number `t + 1` may do. What is not listed, no winning plan does."""

    t: int
    origins: Collection[int]  # cells the stone may rest on before the throw
    hits: Collection[Approach]  # bricks it may break
    crossings: Collection[Approach]  # broken bricks it may slide onto
    wins: Collection[Approach]  # ways it may enter the goal
    stops: Collection[int]  # cells it may rest on afterwards, unless it has won
    due: Collection[int] = ()  # bricks that every plan has broken afterwards
    # In a model with idle steps, `t` counts steps and no longer throws.
    waits: Collection[int] = ()  # cells on which the stone may stay in place of a throw
    resumes: bool = True  # whether it may be thrown in this step if it stayed in the last

    def size(self) -> int:
        return len(self.origins) + len(self.hits) + len(self.crossings)


class Throw(NamedTuple):
    """A whole throw. It ends at `target`, a standing brick or the goal."""

    origin: int
    direction: int
    crossed: tuple[int, ...]  # bricks that must be gone
    target: int


class Reach:
    """A board unrolled for `horizon` throws. Iterate over it for the steps.

    `ahead[direction][cell]` is the next brick, goal or outside cell in that direction.
    """

    def __init__(
        self, board: Board, steps: list[Step], limits: Limits, ahead: list[Ahead] | None = None
    ) -> None:
        self.board = board
        self.ahead = ahead or lines_of_sight(board)
        self.horizon = len(steps)
        self.steps = steps
        self._limits = limits

    def __iter__(self) -> Iterator[Step]:
        for step in self.steps:
            self._limits.check_time()
            yield step

    def size(self) -> int:
        return sum(step.size() for step in self.steps)

    def can_win(self) -> bool:
        return any(step.wins for step in self.steps)

    def with_steps(self, steps: list[Step]) -> "Reach":
        return Reach(self.board, steps, self._limits, self.ahead)

    def obstacles(self, step: Step) -> set[Approach]:
        """Everything that the stone may run into during a step, the outside included."""
        met = {(ahead[cell], d) for d, ahead in enumerate(self.ahead) for cell in step.origins}
        met.update((self.ahead[d][brick], d) for brick, d in step.crossings)
        return met

    def throws(self, step: Step) -> list[Throw]:
        """Every whole throw that the facts of a step allow."""
        board = self.board
        ends, crossings = {*step.hits, *step.wins}, set(step.crossings)
        throws: list[Throw] = []
        for origin in step.origins:
            self._limits.check_time()
            for direction, ahead in enumerate(self.ahead):
                crossed: tuple[int, ...] = ()
                target = ahead[origin]
                touching = board.grid[target] == BRICK and (
                    target == origin + board.offsets[direction]
                )
                # The stone has broken at most one brick per earlier throw.
                while len(crossed) <= step.t:
                    if (target, direction) in ends and not touching:
                        throws.append(Throw(origin, direction, crossed, target))
                    if (target, direction) not in crossings:
                        break
                    crossed += (target,)
                    target, touching = ahead[target], False
        return throws
