"""Shrinking a counterexample until no row, column or brick can be taken away."""

from collections.abc import Callable, Iterator

from satcurl.checking.checker import Mismatch
from satcurl.puzzle.board import BRICK, GOAL, ICE, START, Board


def shrink(mismatch: Mismatch, check: Callable[[Board], Mismatch | None]) -> Mismatch:
    while smaller := next(filter(None, map(check, simpler_boards(mismatch.board))), None):
        mismatch = smaller
    return mismatch


def simpler_boards(board: Board) -> Iterator[Board]:
    rows = list(board.rows())
    for index, row in enumerate(rows):
        if START not in row and GOAL not in row:
            yield Board(rows[:index] + rows[index + 1 :])
    for index, cells in enumerate(zip(*rows)):
        if START not in cells and GOAL not in cells:
            yield Board([row[:index] + row[index + 1 :] for row in rows])
    for index, row in enumerate(rows):
        for column, cell in enumerate(row):
            if cell == BRICK:
                cleared = row[:column] + bytes([ICE]) + row[column + 1 :]
                yield Board([*rows[:index], cleared, *rows[index + 1 :]])
