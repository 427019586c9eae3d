"""The names of cells and variables in exported files."""

from collections.abc import Iterator
from functools import cache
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
    names = {TRUE: ["true"]}
    for literal, name, values in named_literals(formula):
        if name and literal != TRUE and literal != FALSE:
            text = filled_name(board, str(name), values)
            names.setdefault(abs(literal), []).append(text if literal > 0 else f"not {text}")
    return {variable: names[variable] for variable in sorted(names)}


def named_literals(formula: Formula) -> Iterator[tuple[int, str, tuple[Any, ...]]]:
    """Each literal, with its name and the values for the name's fields."""
    for name, values, named in formula.names:
        if isinstance(named, int):
            yield named, name, values
        else:
            for key, literal in named.items():
                yield literal, name, values + (key if isinstance(key, tuple) else (key,))


def filled_name(board: Board, name: str, values: tuple[Any, ...]) -> str:
    """Fills a name's fields in order: {cell} as r1c1, and {direction} as a letter.

    Values beyond the fields follow in brackets, and fields beyond the values show as "?".
    """
    text, unused = "", iter(values)
    for words, field in name_fields(name):
        value: Any = "" if field is None else next(unused, "?")
        if field == "cell" and isinstance(value, int):
            value = cell_name(board, value)
        elif field == "direction" and value in DIRECTIONS:
            value = LETTERS[value]
        text += f"{words}{value}"
    for value in unused:
        text += f"[{value}]"
    return text


@cache
def name_fields(name: str) -> list[tuple[str, str | None]]:
    """Each field with the text before it. The text after the last one has the field None."""
    try:
        return [part[:2] for part in Formatter().parse(name)]
    except ValueError:  # not a format string
        return [(name, None)]
