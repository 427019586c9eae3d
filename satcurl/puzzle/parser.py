"""From text to rows of cells, in every form that docs/formats.md lists."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from satcurl.errors import InputError
from satcurl.puzzle.cells import GOAL, START, check_rows, check_size
from satcurl.puzzle.lines import (
    Line,
    classify,
    could_be_row,
    is_integer,
    is_spreadsheet_value,
    named_board,
)

TERMINATOR = (0, 0)

_DIGITS, _DRAWN = b"0123", b".#SGsg"
_CELL_KINDS = "cells are 0 or . (ice), 1 or # (brick), 2 or S (start), 3 or G (goal)"
_VALUES = bytes.maketrans(_DIGITS + _DRAWN, bytes([0, 1, 2, 3, 0, 1, 2, 3, 2, 3]))


class ParsedBoard(NamedTuple):
    """One board's checked rows, and its title."""

    rows: list[bytes]
    name: str | None


def parse_tables(text: str, source: str, titles: bool = True) -> list[ParsedBoard]:
    """The boards in a text. Without `titles`, every line must be cells. Raises InputError."""
    return _Reader(classify(text, titles), source).boards()


class _Reader:
    def __init__(self, lines: Iterator[Line], source: str) -> None:
        self._lines = lines
        self._unread: list[Line] = []
        self._source = source
        self._titles: list[Line] = []  # since the last board
        self._last_grid: _Grid | None = None

    def boards(self) -> list[ParsedBoard]:
        count = self._board_count()
        boards: list[ParsedBoard] = []
        while (line := self._next_cells()) is not None:
            if line.size() == TERMINATOR:
                self._read_past_the_end(line, boards)
            elif size := line.size():
                boards.append(self._sized_board(line, *size))
            elif reflowed := self._reflow(line):
                self._unread += reversed(reflowed)
            else:
                boards.append(self._bare_grid(line))
        if count and int(count.tokens[0]) != len(boards):
            raise self._error(
                count, f"the board count is {count.tokens[0]}, but {len(boards)} boards follow"
            )
        if not boards:
            raise InputError(
                f"{self._source}: no board found; a board is rows of 0, 1, 2 and 3, or of .#SG"
            )
        return boards

    def _next(self) -> Line | None:
        return self._unread.pop() if self._unread else next(self._lines, None)

    def _next_cells(self) -> Line | None:
        """Skip to the next line of cells, collecting the titles on the way."""
        while (line := self._next()) is not None and not line.tokens:
            if line.title:
                self._titles.append(line)
        return line

    def _board_count(self) -> Line | None:
        """A lone integer is a count only before a size line; otherwise it is a packed row."""
        first = self._next_cells()
        if first is None:
            return None
        if reflowed := self._reflow(first):
            first, *rest = reflowed
            self._unread += reversed(rest)
        ahead = [first]
        if len(first.tokens) == 1 and is_integer(first.tokens[0]):
            while (line := self._next()) is not None:
                ahead.append(line)
                if line.tokens:
                    break
        is_count = len(ahead) > 1 and bool(ahead[-1].size() or self._reflow(ahead[-1]))
        self._unread += reversed(ahead[1:] if is_count else ahead)
        return first if is_count else None

    def _sized_board(self, header: Line, width: int, height: int) -> ParsedBoard:
        said = f"the size line (line {header.number}) says width {width} and height {height}"
        if not width or not height:
            raise self._error(
                header,
                f"a first line of two integers is a size line, and {width} x {height} is empty; "
                "a grid two cells wide needs its size line",
            )
        self._check_size(header, width, height)
        grid = _Grid(self)
        while len(grid.rows) < height:
            line = self._next()
            if line and line.title:
                grid.refuse_if_row(line, width)
            if line is None or line.title or (width != 2 and line.size() == TERMINATOR):
                raise self._error(
                    line or grid.last or header,
                    f"the board is cut off after {len(grid.rows)} of its {height} rows; {said}",
                )
            if line.tokens and (cells := grid.add(line)) != width:
                swapped = "; are they swapped?" if cells == height and len(grid.rows) == 1 else ""
                raise self._error(line, f"this row has {cells} cells, but {said}{swapped}")
        if (line := self._next()) is not None:
            if line.tokens and not line.size() and not self._reflow(line):
                raise self._error(line, f"expected a size line, found one more row; {said}")
            self._unread.append(line)
        return self._finish(grid, header)

    def _bare_grid(self, first: Line) -> ParsedBoard:
        grid = _Grid(self)
        width = grid.add(first)
        # With no size line, nothing else would show that a first or last row went missing.
        for title in self._titles:
            grid.refuse_if_row(title, width)
        ended = False
        while (line := self._next()) is not None:
            if line.title:
                grid.refuse_if_row(line, width)
            elif not line.tokens:
                ended = grid.has_start_and_goal()
                continue
            if line.title or ended:
                self._unread.append(line)
                break
            if (cells := grid.add(line)) != width:
                raise self._error(
                    line, f"this row has {cells} cells, but line {first.number} has {width}"
                )
        if not grid.has_start_and_goal():
            self._refuse_title_inside(grid)
        return self._finish(grid, first)

    def _refuse_title_inside(self, grid: "_Grid") -> None:
        """Blame a title for what this grid lacks, if it seems to have cut one board in two."""
        if not (self._titles and self._last_grid and self._last_grid.continues_in(grid)):
            self._titles = []
            if not grid.continues_in(self._next_rows()):
                return
        if self._titles:
            title = self._titles[0]
            cause = f"{title.title[:20]!r} stands inside a board, but is not a row"
            raise self._error(title, f"{cause}; {_CELL_KINDS}")

    def _next_rows(self) -> "_Grid":
        """The next run of rows, as far as they are sound."""
        grid, line = _Grid(self), self._next_cells()
        with suppress(InputError):
            while line and line.tokens:
                grid.add(line)
                line = self._next()
        return grid

    def _finish(self, grid: "_Grid", first: Line) -> ParsedBoard:
        try:
            check_rows(grid.rows)
        except InputError as error:
            raise self._error(grid.repeat or first, str(error)) from None
        names = [line.title for line in self._titles if any(map(str.isalnum, line.title))]
        self._titles, self._last_grid = [], grid
        return ParsedBoard(grid.rows, names[-1] if names else None)

    def _reflow(self, line: Line) -> list[Line]:
        """Split a line that holds whole contest boards into size lines and rows."""
        tokens = line.tokens
        distinct = set(tokens)
        if len(tokens) < 4 or not all(map(is_integer, distinct)):
            return []
        if distinct <= set("0123") and tokens.count("2") <= 1 and tokens.count("3") <= 1:
            return []
        for counted in (0, 1):
            lines, whole = _split_contest_line(line, counted)
            if whole:
                return lines
        # No row starts with such numbers, so explain the fault as one of the contest format.
        starts_with_size = max(int(tokens[0]), int(tokens[1])) > GOAL and "0" not in tokens[:2]
        return _split_contest_line(line, 0)[0] if starts_with_size else []

    def _read_past_the_end(self, terminator: Line, boards: list[ParsedBoard]) -> None:
        while (line := self._next()) is not None:
            if line.tokens and line.size() != TERMINATOR:
                raise self._error(
                    line,
                    f"there is more after the closing 0 0 of line {terminator.number}; "
                    "remove one or the other",
                )
            number, name = named_board(line.title) or (0, "")
            if 1 <= number <= len(boards):
                boards[number - 1] = ParsedBoard(boards[number - 1].rows, name)

    def _check_size(self, line: Line, width: int, height: int) -> None:
        try:
            check_size(width, height)
        except InputError as error:
            raise self._error(line, str(error)) from None

    def _error(self, line: Line, cause: str) -> InputError:
        return InputError(f"{self._source}, line {line.number}: {cause}")


def _split_contest_line(line: Line, counted: int) -> tuple[list[Line], bool]:
    """The lines that `line` stands for, and whether they are whole boards to the last token."""
    tokens = line.tokens
    lines = [Line(line.number, tokens[:1])] if counted else []
    at, whole = counted, True
    while at < len(tokens):
        header = Line(line.number, tokens[at : at + 2])
        lines.append(header)
        width, height = header.size() or TERMINATOR
        cells = tokens[at + 2 : at + 2 + width * height]
        lines += [Line(line.number, cells[i : i + width]) for i in range(0, len(cells), width or 1)]
        at += 2 + width * height
        if header.size() != TERMINATOR or at < len(tokens):
            whole = whole and at <= len(tokens) and cells.count("2") == cells.count("3") == 1
    return lines, whole


class _Grid:
    """The rows of one board as they are read."""

    def __init__(self, reader: _Reader) -> None:
        self._reader = reader
        self._first: Line | None = None
        self._alphabet = _DIGITS
        self._starts = self._goals = 0
        self.rows: list[bytes] = []
        self.last: Line | None = None
        self.repeat: Line | None = None  # the first line with a second start or goal

    def has_start_and_goal(self) -> bool:
        return self._starts > 0 and self._goals > 0

    def continues_in(self, other: "_Grid") -> bool:
        """Whether the other grid's rows could be further rows of this board."""
        same_width = bool(other.rows) and len(other.rows[0]) == len(self.rows[0])
        starts, goals = self._starts + other._starts, self._goals + other._goals
        return same_width and starts <= 1 and goals <= 1

    def add(self, line: Line) -> int:
        text = "".join(line.tokens).encode(errors="replace")
        if self._first is None:
            self._first = line
            drawn = len(text.translate(None, _DRAWN)) < len(text.translate(None, _DIGITS))
            self._alphabet = _DRAWN if drawn else _DIGITS
        one_per_token = len(line.tokens) in (1, len(text)) and "" not in line.tokens
        if text.translate(None, self._alphabet) or not one_per_token:
            raise self._reader._error(line, self._bad_cell(line))
        if line.indent != self._first.indent:
            emptier = max(line, self._first, key=lambda row: row.indent)
            raise self._reader._error(emptier, "this row starts with an empty cell; ice is 0")
        row = text.translate(_VALUES)
        self.rows.append(row)
        self._reader._check_size(line, len(row), len(self.rows))
        self.last = line
        self._starts += row.count(START)
        self._goals += row.count(GOAL)
        if self.repeat is None and (self._starts > 1 or self._goals > 1):
            self.repeat = line
        return len(row)

    def refuse_if_row(self, title: Line, width: int) -> None:
        row = title.as_row()
        if could_be_row(row, self._first or row, width, self._alphabet.decode()):
            hint = 'If this line is a title, end it with ":"'
            raise self._reader._error(row, f"{self._bad_cell(row)}. {hint}")

    def _bad_cell(self, line: Line) -> str:
        packed = len(line.tokens) == 1 and not is_spreadsheet_value(line.tokens[0])
        cells = line.tokens[0] if packed else line.tokens
        allowed = list(self._alphabet.decode())
        column, cell = next((n, cell) for n, cell in enumerate(cells, 1) if cell not in allowed)
        if not cell:
            return f"cell {column} of this row is empty; ice is {allowed[0]}"
        if cell in list((_DIGITS + _DRAWN).decode()):
            return f"cell {column} is {cell!r}, which mixes digits with a drawing; use 0123 or .#SG"
        return f"unknown cell {cell[:20]!r} in column {column}; {_CELL_KINDS}"
