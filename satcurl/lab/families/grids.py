"""Helpers that all families build their boards with."""

from collections.abc import Iterable, Mapping
from random import Random
from typing import NamedTuple, TypeVar

from satcurl.puzzle.board import Board, check_size

Item = TypeVar("Item")
ORIENTATIONS = 8
UNSOLVABLE = -1
Layout = dict[tuple[int, int], int]  # all but the ice, by row and column


class Built(NamedTuple):
    """A board, with the optimum that follows from its construction."""

    board: Board
    optimum: int


def below(rng: Random, count: float) -> int:
    """Families draw only `random()`, as Python keeps no other sequence stable across versions."""
    return int(rng.random() * count)


def sample(rng: Random, items: Iterable[Item], count: int) -> list[Item]:
    unused = list(items)
    return [unused.pop(below(rng, len(unused))) for _ in range(count)]


def from_cells(cells: bytes | bytearray, width: int) -> Board:
    return Board([bytes(cells[first : first + width]) for first in range(0, len(cells), width)])


def from_layout(layout: Mapping[tuple[int, int], int]) -> Board:
    """The smallest board that holds the layout, whose coordinates may be negative."""
    rows, columns = zip(*layout, strict=True)
    top, left = min(rows), min(columns)
    height, width = max(rows) - top + 1, max(columns) - left + 1
    check_size(width, height)
    cells = bytearray(width * height)
    for (row, column), kind in layout.items():
        cells[(row - top) * width + column - left] = kind
    return from_cells(cells, width)


def oriented(board: Board, orientation: int) -> Board:
    """One of the board's eight rotations and reflections, numbered from 0, the board itself."""
    rows = list(board.rows())
    if orientation & 1:
        rows.reverse()
    if orientation & 2:
        rows = [row[::-1] for row in rows]
    if orientation & 4:
        cells = b"".join(rows)
        rows = [cells[column :: board.width] for column in range(board.width)]
    return Board(rows)
