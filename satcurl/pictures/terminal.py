"""A board and its plan as plain ASCII. Colour only repeats what the characters say."""

import os
import shutil
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TextIO

from satcurl.pictures.figure import DrawnBoard, DrawnMove, Figure

ARROWS = "^>v<"
LEGEND = "S start, G goal, # brick, - | + path, 3> brick broken by throw 3, heading right"
STOP_LEGEND = "o, or @ on a brick that it has broken:"
# A board that does not fit is cut down to the plan and this many cells around it.
MARGIN = 2
_COLOURS = {"#": "0", ".": "2", "S": "1;32", "G": "1;32", "-": "36", "|": "36", "+": "36"}
_COLOURS |= {"o": "1;34", "@": "1;34"}
_BROKEN = "1;31"


def for_terminal(figure: Figure, stream: TextIO) -> str:
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return as_text(figure, shutil.get_terminal_size((100, 24)).columns, colour)


def as_text(figure: Figure, columns: int = 100, colour: bool = False) -> str:
    """Each throw is numbered on the brick that it breaks: no brick breaks twice, so paths that
    go over the same cells again cannot hide a number."""
    board, moves = figure.board, figure.moves
    marks = _marks(board, moves, figure.stops)
    cell_width = max(2, *map(len, marks.values())) + (1 if len(moves) > 1 else 0)
    per_line = max(1, columns // cell_width)
    shown = range(board.width) if board.width <= per_line else window(board, marks)[1]

    @cache
    def cell_text(mark: str) -> str:
        text = (
            mark * cell_width
            if mark == "-"
            else mark.center(cell_width, "-" if mark == "+" else " ")
        )
        return f"\x1b[{_COLOURS.get(mark[0], _BROKEN)}m{text}\x1b[0m" if colour else text

    def wrapped(text: str) -> list[str]:
        return textwrap.wrap(text, max(columns, 8))

    lines = wrapped(printable(board.name or ""))
    strips: dict[int, list[int]] = {}
    for cell in marks:
        strips.setdefault((board.position(cell)[1] - shown.start) // per_line, []).append(cell)
    for number, marked in sorted(strips.items()):
        rows, strip = range(board.height), shown[number * per_line : (number + 1) * per_line]
        if len(strip) < board.width:
            rows = window(board, marked)[0]
            lines += wrapped(describe_window(rows, strip) + ":")
        for row in rows:
            cells = enumerate(board.brick_row(row, strip), board.cell(row, strip.start))
            drawn = (marks.get(cell, "#" if is_brick else ".") for cell, is_brick in cells)
            lines.append("".join(map(cell_text, drawn)).rstrip())
    if figure.stops:
        lines += wrapped(figure.headline) + wrapped(f"{STOP_LEGEND} {figure.stops_meaning}")
    if moves:
        lines += wrapped(" ".join(f"{n}{ARROWS[m.direction]}" for n, m in enumerate(moves, 1)))
        lines += wrapped(LEGEND)
    return "\n".join(lines)


def _marks(board: DrawnBoard, moves: Sequence[DrawnMove], stops: Iterable[int]) -> dict[int, str]:
    marks = {cell: "@" if board.is_brick(cell) else "o" for cell in stops}
    for move in moves:
        stroke = "-" if move.horizontal else "|"
        offset = board.offsets[move.direction]
        for cell in range(move.origin, move.stop + offset, offset):
            marks[cell] = stroke if marks.get(cell, stroke) == stroke else "+"
    marks |= {board.start: "S", board.goal: "G"}
    for number, move in enumerate(moves, 1):
        if move.brick is not None:
            marks[move.brick] = f"{number}{ARROWS[move.direction]}"
    return marks


def window(board: DrawnBoard, cells: Iterable[int]) -> tuple[range, range]:
    """The rows and columns that hold the cells, with a margin."""
    rows, columns = zip(*map(board.position, cells))
    return (
        range(max(0, min(rows) - MARGIN), min(board.height, max(rows) + MARGIN + 1)),
        range(max(0, min(columns) - MARGIN), min(board.width, max(columns) + MARGIN + 1)),
    )


def describe_window(rows: range, columns: range) -> str:
    return f"rows {rows[0] + 1}-{rows[-1] + 1}, columns {columns[0] + 1}-{columns[-1] + 1}"


def printable(text: str) -> str:
    """A title must not steer the terminal or break an SVG."""
    return "".join(character if character.isprintable() else " " for character in text)
