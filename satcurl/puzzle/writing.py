"""Boards as a contest file."""

from collections.abc import Sequence

from satcurl.puzzle.board import Board

_TO_DIGITS = bytes.maketrans(bytes(range(4)), b"0123")


def contest_text(boards: Sequence[Board], names: bool = False) -> str:
    """Names go after the closing `0 0`, where contest programs have stopped reading."""
    lines = []
    for board in boards:
        lines.append(f"{board.width} {board.height}")
        lines += [" ".join(row.translate(_TO_DIGITS).decode()) for row in board.rows()]
    lines.append("0 0")
    if names:
        lines += [f"Name of board {n}: {b.name}" for n, b in enumerate(boards, 1) if b.name]
    return "\n".join(lines) + "\n"
