"""The names of cells and variables in exported files."""

from collections.abc import Callable
from functools import cache, partial
from operator import call
from string import Formatter
from typing import Any

from satcurl.formula.formula import FALSE, TRUE, Formula
from satcurl.puzzle.board import DIRECTIONS, LETTERS, Board


def cell_name(board: Board, cell: int) -> str:
    """Such as r2c5, for row 2 and column 5, counted from 1 at the top left."""
    row, column = board.position(cell)
    return f"r{row + 1}c{column + 1}"


def meanings(board: Board, formula: Formula) -> dict[int, list[str]]:
    """The names of each variable, in order. One variable may stand for several facts."""
    spelled_cell = cache(partial(cell_name, board))
    spellings: dict[str, Callable[[Any], object]] = {
        "cell": lambda value: spelled_cell(value) if isinstance(value, int) else value,
        "direction": lambda value: LETTERS[value] if value in DIRECTIONS else value,
    }

    @cache
    def compiled(name: str, count: int) -> tuple[str, list[Callable[[Any], object]]]:
        template, fields = _template(name, count)
        return template, [spellings.get(field, str) for field in fields]

    names = {TRUE: ["true"]}
    for literal, name, values in formula.names():
        if name and literal != TRUE and literal != FALSE:
            template, spellers = compiled(str(name), len(values))
            text = template % tuple(map(call, spellers, values))
            names.setdefault(abs(literal), []).append(text if literal > 0 else f"not {text}")
    return {variable: names[variable] for variable in sorted(names)}


def _template(name: str, count: int) -> tuple[str, list[str]]:
    """A %-template for `count` values, and the field that each fills.

    Values beyond the name's fields follow in brackets, and fields beyond the values show as "?".
    """
    try:
        parts = [part[:2] for part in Formatter().parse(name)]
    except ValueError:
        parts = [(name, None)]
    template = ""
    fields: list[str] = []
    for words, field in parts:
        template += words.replace("%", "%%")
        if field is not None and len(fields) < count:
            template += "%s"
            fields.append(field)
        elif field is not None:
            template += "?"
    spare = count - len(fields)
    return template + "[%s]" * spare, fields + [""] * spare
