"""A board, stored as one flat grid inside a border so that a move is an addition."""

from collections.abc import Iterable, Iterator
from typing import Any

from satcurl.errors import InputError

ICE, BRICK, START, GOAL, OUTSIDE = range(5)
UP, RIGHT, DOWN, LEFT = DIRECTIONS = range(4)
LETTERS = "URDL"
DRAWING = ".#SG"
MAX_SIDE = 2000

_TO_DRAWING = bytes.maketrans(bytes(range(4)), DRAWING.encode())


class Board:
    """A Curling 2.0 board, made from rows of 0 (ice), 1 (brick), 2 (start) and 3 (goal).

    `rows` may be nested lists, an array, a list of strings, or the text of a one-board file.

    A *cell* is an index into `grid`. `cell + board.offsets[direction]` is its neighbour, and the
    cells around the board hold OUTSIDE. The start cell holds ICE.
    """

    __slots__ = ("goal", "grid", "height", "name", "offsets", "start", "width")

    def __init__(self, rows: str | Iterable[Any], name: str | None = None) -> None:
        table = [rows] if isinstance(rows, str) else _as_list(rows)
        if table and all(map(_is_text, table)):
            from satcurl.puzzle.reading import parse_one

            parsed = parse_one("\n".join(map("".join, table)))
            table, name = list(parsed.rows()), name or parsed.name
        cells = [_row_bytes(row, number) for number, row in enumerate(table, 1)]
        _check_shape(cells)
        self.name: str | None = name
        self.width, self.height = len(cells[0]), len(cells)
        stride = self.width + 2
        self.offsets = (-stride, 1, stride, -1)
        edge = bytes([OUTSIDE])
        grid = edge * (stride + 1) + (edge * 2).join(cells) + edge * (stride + 1)
        self.start = _only(grid, START, "start")
        self.goal = _only(grid, GOAL, "goal")
        self.grid = grid.replace(bytes([START]), bytes([ICE]))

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

    def throw_limit(self, max_throws: int | None) -> int:
        """The longest plan to consider: every throw but the last removes a brick."""
        longest = self.grid.count(BRICK) + 1
        return longest if max_throws is None else min(max_throws, longest)

    def rows(self) -> Iterator[bytes]:
        """Each row as values from 0 to 3."""
        grid = self.grid[: self.start] + bytes([START]) + self.grid[self.start + 1 :]
        for row in range(self.height):
            first = self.cell(row, 0)
            yield grid[first : first + self.width]

    def digest(self) -> str:
        """A hash of the cells, the same whatever the name or the form of the file."""
        import hashlib

        return hashlib.sha256(str(self).encode()).hexdigest()[:16]

    def __str__(self) -> str:
        return "\n".join(row.translate(_TO_DRAWING).decode() for row in self.rows())

    def __repr__(self) -> str:
        name = f" {self.name!r}" if self.name else ""
        return f"<Board{name} {self.width} x {self.height}>"

    def _repr_svg_(self) -> str:
        from satcurl.pictures.drawing import plan_svg

        return plan_svg(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and (self.start, self.grid) == (other.start, other.grid)

    def __hash__(self) -> int:
        return hash((self.start, self.grid))


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InputError(
            f"a board of {width} x {height} is too large; the limit is {MAX_SIDE} x {MAX_SIDE}"
        )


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


def _check_shape(rows: list[bytes]) -> None:
    if not rows:
        raise InputError("the board is empty")
    check_size(len(rows[0]), len(rows))
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(f"row {number} has {len(row)} cells, but row 1 has {len(rows[0])}")


def _only(grid: bytes, kind: int, name: str) -> int:
    if (count := grid.count(kind)) != 1:
        found = f"{count} {name}s" if count else f"no {name}"
        raise InputError(f"the board has {found}; it needs one ({kind} or {DRAWING[kind]})")
    return grid.index(kind)
