"""A board, stored as one flat grid inside a border so that a move is an addition."""

from collections.abc import Iterable, Iterator
from typing import Any

from satcurl.errors import InputError
from satcurl.pictures.display import Drawable
from satcurl.pictures.figure import Figure
from satcurl.puzzle.cells import (
    BRICK,
    DRAWING,
    GOAL,
    ICE,
    MAX_SIDE,
    OUTSIDE,
    START,
    check_rows,
    check_size,
)
from satcurl.puzzle.parser import ParsedBoard, parse_tables

__all__ = [
    "BRICK", "DIRECTIONS", "DOWN", "DRAWING", "GOAL", "ICE", "LEFT", "LETTERS", "MAX_SIDE",
    "OUTSIDE", "RIGHT", "START", "UP", "Board", "check_size",
]  # fmt: skip

UP, RIGHT, DOWN, LEFT = DIRECTIONS = range(4)
LETTERS = "URDL"

_TO_DRAWING = bytes.maketrans(bytes(range(4)), DRAWING.encode())
_ONLY_BRICKS = bytes(kind == BRICK for kind in range(256))


class Board(Drawable):
    """A Curling 2.0 board, made from rows of 0 (ice), 1 (brick), 2 (start) and 3 (goal).

    `rows` may be nested lists, an array, a list of strings, or the text of a one-board file.

    A *cell* is an index into `grid`. `cell + board.offsets[direction]` is its neighbour, and the
    cells around the board hold OUTSIDE. The start cell holds ICE.
    """

    __slots__ = ("brick_count", "goal", "grid", "height", "name", "offsets", "start", "width")

    def __init__(self, rows: str | Iterable[Any], name: str | None = None) -> None:
        if not isinstance(name, str | None):
            raise InputError(f"a board's name is text, not {name!r}")
        table = [rows] if isinstance(rows, str) else _as_list(rows)
        if table and all(map(_is_text, table)):
            table, title = _parse_one("\n".join(map("".join, table)), isinstance(rows, str))
            name = name or title
        cells = [_row_bytes(row, number) for number, row in enumerate(table, 1)]
        check_rows(cells)
        self.name: str | None = name
        self.width, self.height = len(cells[0]), len(cells)
        stride = self.width + 2
        self.offsets = (-stride, 1, stride, -1)
        edge = bytes([OUTSIDE])
        grid = edge * (stride + 1) + (edge * 2).join(cells) + edge * (stride + 1)
        self.start, self.goal = grid.index(START), grid.index(GOAL)
        self.grid = grid.replace(bytes([START]), bytes([ICE]))
        self.brick_count = grid.count(BRICK)

    def cell(self, row: int, column: int) -> int:
        return (row + 1) * (self.width + 2) + column + 1

    def position(self, cell: int) -> tuple[int, int]:
        """The row and column of a cell, counted from 0 at the top left."""
        row, column = divmod(cell, self.width + 2)
        return row - 1, column - 1

    def cells(self) -> list[int]:
        return [cell for cell, kind in enumerate(self.grid) if kind != OUTSIDE]

    def bricks(self) -> list[int]:
        return [cell for cell, kind in enumerate(self.grid) if kind == BRICK]

    def is_brick(self, cell: int) -> bool:
        return self.grid[cell] == BRICK

    def brick_row(self, row: int, columns: range) -> bytes:
        """A 1 for each of these cells that is a brick, and a 0 for each other."""
        first = self.cell(row, columns.start)
        return self.grid[first : first + len(columns)].translate(_ONLY_BRICKS)

    def throw_limit(self, max_throws: int | None) -> int:
        """The longest plan to consider: every throw but the last removes a brick."""
        longest = self.brick_count + 1
        return longest if max_throws is None else min(max_throws, longest)

    def rows(self) -> Iterator[bytes]:
        """Each row as values from 0 to 3."""
        grid = self.grid[: self.start] + bytes([START]) + self.grid[self.start + 1 :]
        for row in range(self.height):
            first = self.cell(row, 0)
            yield grid[first : first + self.width]

    def changed(self, start: int, goal: int, broken: Iterable[int] = ()) -> "Board":
        """This board with its start and goal on other cells, and without some bricks."""
        grid = bytearray(self.grid)
        for cell in (self.goal, *broken):
            grid[cell] = ICE
        grid[start], grid[goal] = START, GOAL
        firsts = (self.cell(row, 0) for row in range(self.height))
        return Board([bytes(grid[first : first + self.width]) for first in firsts])

    def figure(self) -> Figure:
        return Figure(self)

    def digest(self) -> str:
        """A hash of the cells, the same whatever the name or the form of the file."""
        import hashlib

        return hashlib.sha256(str(self).encode()).hexdigest()[:16]

    def __str__(self) -> str:
        return "\n".join(row.translate(_TO_DRAWING).decode() for row in self.rows())

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Board{name} {self.width} x {self.height}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and (self.start, self.grid) == (other.start, other.grid)

    def __hash__(self) -> int:
        return hash((self.start, self.grid))


def _parse_one(text: str, titles: bool) -> ParsedBoard:
    first, *others = parse_tables(text, "<text>", titles)
    if others:
        raise InputError(f"the text holds {1 + len(others)} boards; satcurl.parse returns them all")
    return first


def _as_list(values: Any) -> list[Any]:
    try:
        # An array's own bytes are not its values, and a data frame iterates over its labels.
        return list(values.__array__().tolist() if hasattr(values, "__array__") else values)
    except TypeError:
        raise InputError(f"a board is text or rows of cells, not {values!r}") from None


def _is_text(row: Any) -> bool:
    return isinstance(row, str) or (
        isinstance(row, list | tuple) and all(isinstance(cell, str) and cell for cell in row)
    )


def _row_bytes(row: Any, number: int) -> bytes:
    if isinstance(row, bytes) and not row.translate(None, b"\0\1\2\3"):
        return row
    values = _as_list(row)
    for value in values:
        if value not in (ICE, BRICK, START, GOAL):
            raise InputError(f"row {number}: unknown cell {value!r}; cells are 0, 1, 2 and 3")
    return bytes(map(int, values))
