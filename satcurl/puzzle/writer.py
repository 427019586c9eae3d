"""Boards as a contest file."""

from collections.abc import Sequence
from pathlib import Path

from satcurl.errors import UsageError
from satcurl.puzzle import reader
from satcurl.puzzle.board import Board
from satcurl.puzzle.lines import name_line
from satcurl.runtime.files import write_atomically
from satcurl.runtime.limits import MIB

BYTES_PER_CELL = 2  # its digit, and a space or the end of the line
_TO_DIGITS = bytes.maketrans(bytes(range(4)), b"0123")


def write_boards(boards: Sequence[Board], path: Path) -> None:
    if not boards:
        raise UsageError("there is no board to write")
    check_cells_fit(sum(board.width * board.height for board in boards))
    data = contest_text(boards, names=True).encode()
    _check_bytes_fit(len(data))
    write_atomically(path, data)


def check_cells_fit(cells: int) -> None:
    """Refuse at once so many cells that their file would be too large to read."""
    _check_bytes_fit(BYTES_PER_CELL * cells)


def _check_bytes_fit(size: int) -> None:
    if size > reader.MAX_FILE_MIB * MIB:
        raise UsageError(
            f"these boards take more than {reader.MAX_FILE_MIB} MiB as text, the most that "
            "satcurl reads from one file; write fewer boards to each file"
        )


def contest_text(boards: Sequence[Board], names: bool = False) -> str:
    """Names go after the closing `0 0`, where contest programs have stopped reading."""
    lines = []
    for board in boards:
        lines.append(f"{board.width} {board.height}")
        lines += [" ".join(row.translate(_TO_DIGITS).decode()) for row in board.rows()]
    lines.append("0 0")
    if names:
        lines += [name_line(n, b.name) for n, b in enumerate(boards, 1) if b.name is not None]
    return "\n".join(lines) + "\n"
