"""What a picture shows, and what it needs to know of a board and a move."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol


class DrawnBoard(Protocol):
    """The part of the puzzle's `Board` that pictures read."""

    name: str | None
    width: int
    height: int
    start: int
    goal: int
    offsets: tuple[int, int, int, int]

    def cell(self, row: int, column: int) -> int: ...
    def position(self, cell: int) -> tuple[int, int]: ...
    def is_brick(self, cell: int) -> bool: ...
    def brick_row(self, row: int, columns: range) -> bytes: ...


class DrawnMove(Protocol):
    """The puzzle's `Move`."""

    @property
    def origin(self) -> int: ...
    @property
    def direction(self) -> int: ...
    @property
    def stop(self) -> int: ...
    @property
    def brick(self) -> int | None: ...
    @property
    def horizontal(self) -> bool: ...


class Figure(NamedTuple):
    """A board with the moves of a plan, or with the cells on which the stone can stop."""

    board: DrawnBoard
    moves: Sequence[DrawnMove] = ()
    headline: str = ""
    stops: Collection[int] = ()
    stops_meaning: str = ""
