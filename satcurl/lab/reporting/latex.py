"""A table as LaTeX that needs only booktabs, and is never scaled.

What is too wide or too long continues in further tabulars. Widths are counted in digits.
"""

import re
import textwrap
from collections.abc import Iterator, Mapping
from itertools import chain, groupby, zip_longest

from satcurl.lab.reporting.latex_text import escape, settable
from satcurl.lab.reporting.short_names import key_table
from satcurl.lab.reporting.table import Column, ReportTable

# The digits that fit in \scriptsize, by the least \linewidth in points: in one column of two, on
# an article's page, and across two columns.
ROOM = {0: 54, 340: 83, 465: 109}
GAP, DIGIT_EMS, WIDEST_NAME = 1.2, 0.54, 20
# The lines that fit on a page beside a caption, in \scriptsize and in \footnotesize.
LINES, LARGER_LINES = 52, 38

_WIDE = re.compile("[A-Zmw@&#%+=<>≤≥≈…\N{MULTIPLICATION SIGN}]")
_NARROW = re.compile("[ .,()fijlrt-]")
_HEADER = "% Needs \\usepackage{booktabs}. Of several layouts, LaTeX takes the widest that fits.\n"
_NEXT_FLOAT = r"""% Inside a float, the table continues in another.
\csname str_case_e:nn\endcsname{\csname @currenvir\endcsname}{%
  {table}{\end{table}\begin{table}\centering{\footnotesize(continued)\par}}%
  {table*}{\end{table*}\begin{table*}\centering{\footnotesize(continued)\par}}}%
"""


def to_latex(table: ReportTable, short: Mapping[str, str], stems: Mapping[str, str] = {}) -> str:
    """`short` replaces long names of entrants and families, and gives the key below the table."""
    names = {name: short.get(name, name) for name in table.names()}
    # Code points can make even a short name too wide.
    for number, name in enumerate(names, 1):
        added = name.removeprefix(stems.get(name, name))
        if _digits(names[name].removesuffix(added)) > WIDEST_NAME:
            names[name] = f"<{number}>{added}"
    key = {name: brief for name, brief in names.items() if brief != name}
    tables = [(table.columns(key), table.headings(key))]
    if key:
        tables.append((key_table(key).columns(), [""] * len(key)))
    text = previous = ""
    note = table.note if table.prints_note else ""
    for name, brief in key.items():
        note = note.replace(f'"{name}"', f'"{brief}"')
    for points, room in ROOM.items():
        layout = _layout(tables, note, room)
        if previous and layout != previous:
            text = f"\\ifdim\\linewidth<{points}pt\n{text}\\else\n{layout}\\fi\n"
        text, previous = text or layout, layout
    return _HEADER + text


def _layout(tables: list[tuple[list[Column], list[str]]], note: str, room: int) -> str:
    parts = [(part, heads) for columns, heads in tables for part in _side_by_side(columns, room)]
    tabulars = [lines for part in parts for lines in _tabulars(*part, room)]
    if note:  # these lines only count its room, as LaTeX breaks the paragraph anew
        lines = textwrap.wrap(
            settable(re.sub('"(.*?)"', r"“\1”", note)), room, break_on_hyphens=False
        )
        tabulars += [[r"\raggedright", *map(escape, page), r"\par"] for page in _cut(lines, LINES)]
    ems = DIGIT_EMS * max(_width(columns, room) for columns, _ in parts)
    style = r"\scriptsize"
    if sum(map(len, tabulars)) <= LARGER_LINES:
        style = rf"\footnotesize\ifdim\linewidth<{ems:.1f}em\scriptsize\fi"
    # Columns stand further apart where there is room.
    ems += 0.6 * max(len(columns) for columns, _ in parts)
    style += rf"\tabcolsep=\ifdim\linewidth<{ems:.1f}em 0.3em\else 0.6em\fi\relax"
    begin, end = rf"\par\smallskip\noindent{{{style}", r"}\par\smallskip"
    return _NEXT_FLOAT.join(
        "".join("\n".join([begin, *lines]) + end + "\n" for lines in page)
        for page in _pages(tabulars, LINES)
    )


def _pages(pieces: list[list[str]], most_lines: int) -> list[list[list[str]]]:
    """As many whole pieces on each page as fit."""
    pages: list[list[list[str]]] = []
    for piece in pieces:
        if not pages or sum(map(len, pages[-1])) + len(piece) > most_lines:
            pages.append([])
        pages[-1].append(piece)
    return pages


def _cut(lines: list[str], most: int) -> list[list[str]]:
    return [lines[start : start + most] for start in range(0, len(lines), most)]


def _digits(text: str, typed: bool = False) -> float:
    """Roughly how many digits are as wide as the text."""
    text = settable(text)
    wide, narrow = len(_WIDE.findall(text)) + text.count("W"), len(_NARROW.findall(text))
    return len(text) if typed else len(text) + 0.6 * wide - 0.3 * narrow


def _blocks(columns: list[Column]) -> list[list[Column]]:
    """Each column alone, or those under one span together."""
    return [list(block) for _, block in groupby(columns, lambda column: column.span or id(column))]


def _width(columns: list[Column], prose: float) -> float:
    """Of the columns side by side, if the one that can be wrapped is no wider than `prose`."""

    def own(column: Column) -> float:
        width = max(_digits(text, column.typed) for text in {column.head, *column.cells})
        return GAP + (min(width, prose) if column.wraps else width)

    blocks = _blocks(columns)
    return sum(max(sum(map(own, each)), GAP + _digits(each[0].span)) for each in blocks) - GAP


def _side_by_side(columns: list[Column], room: int) -> list[list[Column]]:
    """Sets of columns that fit, each led by the first column."""
    first, *others = columns
    parts = [[first]]
    for block in _blocks(others):
        if len(parts[-1]) > 1 and _width(parts[-1] + block, WIDEST_NAME) > room:
            parts.append([first])
        parts[-1] += block
    return parts


def _tabulars(columns: list[Column], headings: list[str], room: int) -> Iterator[list[str]]:
    """The lines of each tabular, one per printed line or rule. A section that fits stays whole."""
    head, prose = _head(columns), room - _width(columns, 0)
    most_lines, sections = LINES - len(head) - 1, []
    for heading, rows in groupby(range(len(headings)), headings.__getitem__):
        above = [r"\midrule"]
        if heading:
            across = rf"\multicolumn{{{len(columns)}}}{{@{{}}l@{{}}}}"
            above.append(_line([rf"{across}{{\itshape {escape(heading)}}}"]))
        lines = [line for row in rows for line in _row_lines(columns, row, prose)]
        sections += [above + part for part in _cut(lines, most_lines - len(above))]
    for page in _pages(sections, most_lines):
        yield [*head, *chain(*page), r"\bottomrule\end{tabular}"]


def _head(columns: list[Column]) -> list[str]:
    spans, rules, last = [], "", 0
    for block in _blocks(columns):
        first, last = last + 1, last + len(block)
        edge = "@{}" if last == len(columns) else ""
        spans.append(rf"\multicolumn{{{len(block)}}}{{c{edge}}}{{{escape(block[0].span)}}}")
        rules += rf"\cmidrule(l){{{first}-{last}}}" if block[0].span else ""
    alignment = "".join("r" if column.numeric else "l" for column in columns)
    return [
        rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}\toprule",
        *([_line(spans) + rules] if rules else []),
        _line([escape(column.head) for column in columns]),
    ]


def _row_lines(columns: list[Column], row: int, prose: float) -> list[str]:
    def cell(column: Column) -> list[str]:
        text = column.cells[row]
        lines = _wrapped(text, prose, column.typed) if column.wraps else [text]
        form = r"\textbf{%s}" if column.bold[row] else "%s"
        return [form % escape(line, column.typed) for line in lines]

    return [_line(list(cells)) for cells in zip_longest(*map(cell, columns), fillvalue="")]


def _wrapped(text: str, width: float, typed: bool) -> list[str]:
    lines, characters = [settable(text)], int(width)
    # textwrap also breaks at tabs, which are easy to take out again.
    marked = re.sub(r"(?<=/)|(?=\()", "\t", lines[0])
    while max(_digits(line, typed) for line in lines) > width and characters > 0:
        broken = textwrap.wrap(marked, characters, expand_tabs=False, replace_whitespace=False)
        lines, characters = [line.replace("\t", "") for line in broken] or [""], characters - 1
    return lines


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
