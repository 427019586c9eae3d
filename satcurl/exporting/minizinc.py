"""A board as a MiniZinc model: curling.mzn, followed by its data."""

from collections.abc import Iterator
from pathlib import Path

from satcurl.puzzle.board import Board


def minizinc_text(board: Board, max_throws: int | None) -> Iterator[str]:
    yield Path(__file__).with_name("curling.mzn").read_text(encoding="utf-8")
    yield f"\n%%% Data\n\nhorizon = {board.throw_limit(max_throws)};\nboard = [|\n"
    yield " |\n".join("    " + ",".join(map(str, row)) for row in board.rows())
    yield "\n|];\n"
