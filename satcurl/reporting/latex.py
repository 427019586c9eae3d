"""A table as LaTeX that fits a page and needs only booktabs.

Text is wrapped. Columns and rows that still do not fit continue in further tabulars.
Widths are estimated in ems of Computer Modern, which is wider than most journals' fonts.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from string import ascii_letters

from satcurl.reporting.formats import Column, Table

# A page of the article class in \footnotesize, with room for a caption.
PAGE_EMS, PAGE_LINES = 38.0, 42
GAP_EMS, TYPED_EMS, NARROWEST_TEXT = 0.9, 0.53, 8.0

_HEADER = r"% Needs \usepackage{booktabs}. With graphicx it also shrinks to fit a narrower column."
_OPEN = r"""\begingroup\footnotesize\setlength{\tabcolsep}{0.45em}\providecommand{\resizebox}[3]{#3}%
\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"""
_CLOSE = r"\end{tabular}}\endgroup"
_CONTINUE = r"""\par\medskip
% Inside a float, the table continues in another.
\csname str_case_e:nn\endcsname{\csname @currenvir\endcsname}{%
  {table}{\end{table}\begin{table}\centering}{table*}{\end{table*}\begin{table*}\centering}}%"""

# Every TeX has this font in outlines, and it holds all of ASCII, with straight quotes at 13 and 18.
_TYPEWRITER = r"\usefont{OT1}{cmtt}{m}{n}"
_TYPED = {c: rf"\symbol{{{ord(c)}}}" for c in '\\{}$&#^_%~"'} | {
    "'": r"\symbol{13}",
    "`": r"\symbol{18}",
}
_ROMAN = {
    **{c: f"{{{_TYPEWRITER}{symbol}}}" for c, symbol in _TYPED.items()},
    **{c: "\\" + c for c in "&%#_"},
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "≤": r"$\le$",
    "≥": r"$\ge$",
    "≈": r"$\approx$",
    # After a row's closing \\, these two would be read as its arguments.
    "[": "{[}",
    "*": "{*}",
}
# The accents that pdfLaTeX can set without further packages, as combining characters.
_ACCENTS = set("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327")


def to_latex(table: Table) -> str:
    headings = table.headings()
    parts = [
        _tabular(columns, widths, headings, rows)
        for columns, widths in _side_by_side(list(table.columns()))
        for rows in _pages(columns, widths, headings)
    ]
    return _HEADER + "\n" + f"\n{_CONTINUE}\n".join(parts) + "\n"


def _printable(text: str) -> str:
    """A character that would stop pdfLaTeX is given by its code point."""

    def known(character: str) -> bool:
        letter, *accents = unicodedata.normalize("NFD", character)
        accented = letter in ascii_letters and character < "\u0180" and set(accents) <= _ACCENTS
        return accented or character in "ßæÆøØœŒłŁ≤≥≈"

    if text.isascii():
        return text
    composed = unicodedata.normalize("NFC", text)
    return "".join(c if c.isascii() or known(c) else f"<U+{ord(c):04X}>" for c in composed)


def _ems(text: str, typed: bool = False) -> float:
    text = _printable(text)
    if typed:
        return TYPED_EMS * len(text)
    narrow, broad = (
        len(re.findall(r"[ ,.:;()fijlrt]", text)),
        len(re.findall(r"[^ -;a-z]|[mw#%&+]", text)),
    )
    return 0.53 * len(text) - 0.17 * narrow + 0.33 * broad + 0.2 * len(re.findall("[MW]", text))


def _escape(text: str, typed: bool = False, width: float = math.inf) -> str:
    """A word wider than `width` may break after its punctuation, or else anywhere."""
    symbols, words = _TYPED if typed else _ROMAN, []
    for word in _printable(text).split(" "):
        pieces = [word] if _ems(word, typed) <= width else re.split(r"(?<=[/=,_])", word)
        pieces = [p for each in pieces for p in ([each] if _ems(each, typed) <= width else each)]
        words.append(r"\allowbreak{}".join("".join(symbols.get(c, c) for c in p) for p in pieces))
    if typed:
        return f"{{{_TYPEWRITER}" + re.sub("(?<= ) ", r"\\ ", " ".join(words)) + "}" if text else ""
    return re.sub(r"-(?=-)", r"-\\kern0pt", " ".join(words))


def _head_lines(column: Column) -> list[str]:
    """A heading is broken where that makes a column of numbers narrower."""
    longest = max(map(len, [*column.cells, *column.head.split()]))
    return textwrap.wrap(column.head, longest) if column.numeric else [column.head]


def _natural_width(column: Column) -> float:
    cells = set(zip(column.cells, column.bold))
    widths = [_ems(cell, column.typed) * (1.15 if bold else 1) for cell, bold in cells]
    return max(widths + [_ems(line) for line in _head_lines(column)])


def _side_by_side(columns: list[Column]) -> Iterator[tuple[list[Column], list[float]]]:
    """As few sets of columns as fit the page's width, each led by the first, with their widths."""
    natural = list(map(_natural_width, columns))
    wraps = [not column.numeric for column in columns]
    least = [min(width, NARROWEST_TEXT) if text else width for width, text in zip(natural, wraps)]
    others = groupby(range(1, len(columns)), lambda n: columns[n].span or n)
    blocks = [list(block) for _, block in others]
    for count in range(1, len(blocks) + 1):
        size = math.ceil(len(blocks) / count)
        sets = [
            [0, *(n for block in blocks[start : start + size] for n in block)]
            for start in range(0, len(blocks), size)
        ]
        if all(sum(least[n] + GAP_EMS for n in each) <= PAGE_EMS + GAP_EMS for each in sets):
            break
    for each in sets:
        room = PAGE_EMS + GAP_EMS - sum(GAP_EMS + (0 if wraps[n] else natural[n]) for n in each)
        widths = {n: natural[n] for n in each}
        # From the narrowest up, each column of text takes what it needs of an equal share.
        texts = sorted((n for n in each if wraps[n]), key=natural.__getitem__)
        for done, n in enumerate(texts):
            widths[n] = min(natural[n], room / (len(texts) - done))
            room -= widths[n]
        yield [columns[n] for n in each], list(widths.values())


def _pages(columns: list[Column], widths: list[float], headings: list[str]) -> Iterator[range]:
    """Runs of rows that fit the page's height. A section that fits on one page is kept whole."""

    def lines(column: Column, width: float, row: int) -> int:
        share = _ems(column.cells[row], column.typed) / width
        return 1 if share <= 1 else math.ceil(1.3 * share)  # ragged lines are not full

    texts = [(column, width) for column, width in zip(columns, widths) if not column.numeric]
    start, used = 0, 0
    for heading, section in groupby(range(len(headings)), headings.__getitem__):
        heights = {row: max((lines(*text, row) for text in texts), default=1) for row in section}
        above = 1 + math.ceil(_ems(heading) / sum(widths)) if heading else 0
        whole = above + sum(heights.values())
        for number, (row, height) in enumerate(heights.items()):
            needs = whole if number == 0 and whole <= PAGE_LINES else height
            if used + needs > PAGE_LINES and row > start:
                yield range(start, row)
                start, used = row, 0
            used += height + (above if number == 0 or row == start else 0)
    yield range(start, len(headings))


def _wrapped(text: str, width: float, typed: bool = False, align: str = r"\raggedright") -> str:
    escaped = _escape(text, typed, width)
    if _ems(text, typed) <= width:
        return escaped
    return rf"\parbox[t]{{{width:.1f}em}}{{{align}\strut {escaped}\strut}}"


def _tabular(columns: list[Column], widths: list[float], headings: list[str], rows: range) -> str:
    def cell(column: Column, width: float, row: int) -> str:
        text = _wrapped(column.cells[row], width, column.typed)
        return rf"\textbf{{{text}}}" if column.bold[row] else text

    def head(column: Column) -> str:
        text = r"\\".join(map(_escape, _head_lines(column)))
        return (
            rf"\begin{{tabular}}[b]{{@{{}}r@{{}}}}{text}\end{{tabular}}" if r"\\" in text else text
        )

    alignment = "".join("r" if column.numeric else "l" for column in columns)
    lines = [_OPEN, rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule"]
    lines += [*_spans(columns, widths), " & ".join(map(head, columns)) + r" \\"]
    for heading, section in groupby(rows, headings.__getitem__):
        lines.append(r"\midrule")
        if heading:
            text = _wrapped(heading, sum(widths))
            lines.append(rf"\multicolumn{{{len(columns)}}}{{@{{}}l@{{}}}}{{\itshape {text}}} \\")
        for row in section:
            lines.append(" & ".join(cell(*each, row) for each in zip(columns, widths)) + r" \\")
    return "\n".join([*lines, r"\bottomrule", _CLOSE])


def _spans(columns: list[Column], widths: list[float]) -> list[str]:
    """The row of headings that neighbouring columns share, and the rules under them."""
    cells, rules = [], []
    for span, block in groupby(range(len(columns)), lambda n: columns[n].span):
        numbers = list(block)
        text = _wrapped(span, sum(widths[n] for n in numbers), align=r"\centering")
        cells.append(rf"\multicolumn{{{len(numbers)}}}{{c}}{{{text}}}")
        if span:
            rules.append(rf"\cmidrule(l){{{numbers[0] + 1}-{numbers[-1] + 1}}}")
    return [" & ".join(cells) + r" \\", " ".join(rules)] if rules else []
