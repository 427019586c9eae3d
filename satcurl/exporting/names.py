"""The names of cells and variables in exported files."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from operator import call
from string import Formatter
from typing import Any

from satcurl.formula.formula import FALSE, TRUE, Formula
from satcurl.puzzle.board import DIRECTIONS, LETTERS, Board

Spelling = Callable[[Any], object]


def cell_name(board: Board, cell: int) -> str:
    """Such as r2c5, for row 2 and column 5, counted from 1 at the top left."""
    row, column = board.position(cell)
    return f"r{row + 1}c{column + 1}"


def meanings(board: Board, formula: Formula) -> dict[int, list[str]]:
    """The names of each variable, in order. One variable may stand for several facts."""
    names = {TRUE: ["true"]}
    for literal, text in _Speller(board).spell_all(formula):
        if literal != TRUE and literal != FALSE:
            names.setdefault(abs(literal), []).append(text if literal > 0 else f"not {text}")
    return {variable: names[variable] for variable in sorted(names)}


class _Speller:
    """Fills a name's fields in order: {cell} as r1c1, and {direction} as a letter.

    Values beyond the fields follow in brackets, and fields beyond the values show as "?".
    """

    def __init__(self, board: Board) -> None:
        spelled_cell = cache(partial(cell_name, board))
        self._spellings: dict[str, Spelling] = {
            "cell": lambda value: spelled_cell(value) if isinstance(value, int) else value,
            "direction": lambda value: LETTERS[value] if value in DIRECTIONS else value,
        }
        self._template = cache(self._new_template)
        # The same keys recur at every step, so each is spelled once.
        self._endings = cache(lambda name, start: cache(partial(self._ending, name, start)))

    def spell_all(self, formula: Formula) -> Iterator[tuple[int, str]]:
        for name, values, named in formula.names:
            if not name:
                continue
            if isinstance(named, int):
                yield named, self._part(str(name), 0, values, last=True)
            else:
                beginning = self._part(str(name), 0, values, last=False)
                endings = map(self._endings(str(name), len(values)), named)
                yield from zip(named.values(), map(beginning.__add__, endings))

    def _ending(self, name: str, start: int, key: Any) -> str:
        return self._part(name, start, key if isinstance(key, tuple) else (key,), last=True)

    def _part(self, name: str, start: int, values: tuple[Any, ...], last: bool) -> str:
        """The name from field number `start`, as far as the values go, or to its end if `last`."""
        template, spellings = self._template(name, start, start + len(values), last)
        return template % tuple(map(call, spellings, values))

    def _new_template(
        self, name: str, start: int, stop: int, last: bool
    ) -> tuple[str, list[Spelling]]:
        try:
            parts = [part[:2] for part in Formatter().parse(name)]
        except ValueError:
            parts = [(name, None)]
        # The text before each field, and after the last one.
        texts, fields = [""], []
        for words, field in parts:
            texts[-1] += words.replace("%", "%%")
            if field is not None:
                fields.append(field)
                texts.append("")
        for _ in range(len(fields), stop):
            texts[-1] += "["
            fields.append("")
            texts.append("]")
        template = "".join(text + "%s" for text in texts[start:stop])
        spellings = [self._spellings.get(field, str) for field in fields[start:stop]]
        return template + ("?".join(texts[stop:]) if last else ""), spellings
