"""The model of one board, written for other solvers."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from string import Formatter
from typing import Any

from satcurl.errors import UsageError, check_name
from satcurl.formula.cnf import Cnf
from satcurl.formula.formula import FALSE, TRUE, Formula
from satcurl.puzzle.board import DIRECTIONS, LETTERS, Board
from satcurl.reach.levels import LEVELS
from satcurl.runtime.files import write_atomically
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.model import Model

FORMATS = ("dimacs", "wcnf", "cpsat")
MAP_VERSION = 1


def export(board: Board, config: Config, form: str, amo: str, path: Path) -> Path:
    """Write the model to `path` and the meaning of its variables beside it; return the latter."""
    check_name("format", form, FORMATS)
    encoding, limits = config.loaded_encoding, config.limits()
    if encoding.native and form != "cpsat":
        raise UsageError(
            f"the encoding {encoding.name} is written on CP-SAT's own constraints; "
            "export it with --format cpsat, or choose a Boolean encoding"
        )
    pruning = LEVELS[config.prune](board, limits)
    horizon = pruning.longest(board.throw_limit(config.max_throws))
    model = Model(encoding, pruning.unroll(1, horizon), limits)
    meanings = _meanings(board, model)
    if form == "cpsat":
        write_atomically(path, _cpsat_text(model, meanings, limits))
    else:
        cnf = Cnf(model.body, amo, limits)
        write_atomically(path, _dimacs(cnf) if form == "dimacs" else _wcnf(cnf, model))
    legend = {
        "format": MAP_VERSION,
        "board": str(board).split(),
        "encoding": encoding.name,
        "prune": config.prune,
        "horizon": horizon,
        "direction": [dict(zip(LETTERS, throw)) for throw in model.direction],
        "won": model.won,
        "variables": meanings,
    }
    map_path = path.with_name(path.name + ".map.json")
    write_atomically(map_path, json.dumps(legend) + "\n")
    return map_path


def _dimacs(cnf: Cnf) -> Iterator[str]:
    return chain([f"p cnf {cnf.variable_count} {cnf.clause_count}\n"], cnf.lines())


def _wcnf(cnf: Cnf, model: Model) -> Iterator[str]:
    """Each step that starts with the game not yet won costs 1."""
    costs, hard = Counter(model.won[:-1]), model.horizon + 1
    yield f"p wcnf {cnf.variable_count} {cnf.clause_count + len(costs)} {hard}\n"
    yield from cnf.lines(f"{hard} ")
    yield from (f"{weight} {literal} 0\n" for literal, weight in costs.items())


def _cpsat_text(model: Model, meanings: dict[int, list[str]], limits: Limits) -> str:
    from satcurl.backends import cpsat

    proto = cpsat.load(model.problem(), limits)
    cpsat.set_objective(proto, model.won[:-1], 0)
    for variable, names in meanings.items():
        proto.variables[variable - 1].name = names[0]
    return str(proto)


def _meanings(board: Board, model: Model) -> dict[int, list[str]]:
    """By variable, counted from 1 as in DIMACS. One variable may stand for several facts."""
    if not isinstance(model.body, Formula):
        return {n: [v.name] for n, v in enumerate(model.body.variables, 1) if v.name}
    spell = _Spelling(board)
    meanings = {TRUE: ["true"]}
    for literal, name, values in model.body.names():
        if name and literal not in (TRUE, FALSE):
            text = spell(name, values)
            meanings.setdefault(abs(literal), []).append(text if literal > 0 else f"not {text}")
    return dict(sorted(meanings.items()))


class _Spelling:
    """Fills a name's fields in order: {cell} as r1c1 from the top left, {direction} as a letter."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._parsed: dict[str, list[tuple[str, str | None]]] = {}

    def __call__(self, name: str, values: tuple[Any, ...]) -> str:
        if name not in self._parsed:
            try:
                self._parsed[name] = [part[:2] for part in Formatter().parse(name)]
            except ValueError:
                self._parsed[name] = [(name, None)]
        text, rest = "", iter(values)
        for words, field in self._parsed[name]:
            text += words if field is None else words + self._value(field, next(rest, "?"))
        return text + "".join(f"[{value}]" for value in rest)

    def _value(self, field: str, value: Any) -> str:
        if field == "cell" and isinstance(value, int):
            row, column = self._board.position(value)
            return f"r{row + 1}c{column + 1}"
        return LETTERS[value] if field == "direction" and value in DIRECTIONS else str(value)
