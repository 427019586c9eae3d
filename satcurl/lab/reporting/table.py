"""A table of the report, its cells as text, and its CSV."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd

MOST_DECIMALS = 3
_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


class Column(NamedTuple):
    """A column as the page and LaTeX print it."""

    span: str  # a heading shared with its neighbours, or ""
    head: str
    cells: list[str]
    bold: list[bool]
    numeric: bool
    wraps: bool
    typed: bool  # set in typewriter type, character for character


@dataclass(frozen=True)
class ReportTable:
    name: str
    title: str
    note: str
    frame: pd.DataFrame
    # What is printed in place of `frame`. A column may be named (span, head).
    shown: pd.DataFrame | None = None
    sections: Sequence[str] = ()  # columns that become a heading above their rows
    bold: Mapping[Any, Sequence[bool]] = field(default_factory=dict)
    prose: str | None = None  # the one column whose text may be wrapped
    typed: bool = False  # whether that text is set character for character
    prints_note: bool = False  # whether the LaTeX has the note too
    dull: bool = False  # it says nothing about this study, so the page leaves it out

    @property
    def printed(self) -> pd.DataFrame:
        return self.frame if self.shown is None else self.shown

    def names(self) -> list[str]:
        """The entrants and the families that the table prints."""
        printed = self.printed
        spans = [name[0] for name in printed if isinstance(name, tuple)]
        cells = (printed[name] for name in ("entrant", "against", "family") if name in printed)
        return list(dict.fromkeys(chain(*cells, spans)))

    def headings(self, short: Mapping[str, str] = {}) -> list[str]:
        """The section of each row."""
        parts = [
            [prefix + short.get(value, value) for value in self.printed[name]]
            for name in self.sections
            for prefix in ["" if name in ("family", "entrant") else f"{name} "]
        ]
        return [", ".join(row) for row in zip(*parts)] or [""] * len(self.printed)

    def columns(self, short: Mapping[str, str] = {}) -> list[Column]:
        def column(name: Any, values: pd.Series) -> Column:
            span, head = name if isinstance(name, tuple) else ("", name)
            cells = column_text(values)
            return Column(
                short.get(span, span),
                head,
                [short.get(cell, cell) for cell in cells] if name == "entrant" else cells,
                list(self.bold.get(name, [False] * len(values))),
                numeric=name not in ("entrant", "short name", self.prose),
                wraps=name == self.prose,
                typed=name == self.prose and self.typed,
            )

        return [column(*each) for each in self.printed.items() if each[0] not in self.sections]


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return ""
    return f"{value:,.0f}" if value == int(value) or abs(value) >= 100 else f"{value:.3g}"


def decimals(values: pd.Series | pd.DataFrame) -> int:
    """Enough for three digits of the median and one of the least, but no place that is always 0."""
    numbers = pd.Series(values.to_numpy(float).ravel())
    positive = numbers[numbers > 0]
    if positive.empty:
        return 0
    wanted = math.ceil(-math.log10(min(positive.median() / 100, positive.min())))
    places = max(0, min(wanted, MOST_DECIMALS))
    while places and (positive.round(places - 1) == positive).all():
        places -= 1
    return places


def fixed(values: pd.Series, places: int) -> list[str]:
    """Each number with that many decimals. None that is above 0 prints as 0."""

    def text(value: float) -> str:
        if value > 0 and not round(value, places):
            return f"<{10**-places:.{places}f}"
        return "" if pd.isna(value) else f"{value:,.{places}f}"

    return list(map(text, values))


def column_text(values: pd.Series) -> list[str]:
    if pd.api.types.is_float_dtype(values):
        return fixed(values, decimals(values))
    return list(map(cell_text, values))


def to_csv(frame: pd.DataFrame) -> str:
    """A name that a spreadsheet would take for a formula gets an apostrophe before it."""

    def as_text(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_STARTS_A_FORMULA)
        return "'" + value if is_formula else value

    names = frame.select_dtypes(exclude="number")
    safe = frame.assign(**{name: names[name].map(as_text) for name in names})
    return str(safe.rename(columns=as_text).to_csv(index=False))
