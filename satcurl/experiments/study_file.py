"""Reading a TOML study. Every mistake is reported with its key, before anything runs."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import webencodings

from satcurl.errors import InputError, SatcurlError, UsageError
from satcurl.experiments.entrants import (
    AXES,
    Entrant,
    command_entrant,
    oracle_entrant,
    solver_entrants,
)
from satcurl.experiments.study import DEFAULT_MEMORY_LIMIT, DEFAULT_TIME_LIMIT, BoardSet, Study
from satcurl.families.sweep import Sweep
from satcurl.puzzle.reading import read
from satcurl.solving.config import Config

_NUMBER, _THROWS = (int, float), (int, str)
_KINDS = {str: "text", int: "a whole number", float: "a decimal", dict: "a table", bool: "true"}
# A type in a list means that the key takes one such value or a list of them.
_STUDY = {
    "time_limit": _NUMBER,
    "memory_limit": _NUMBER,
    "max_throws": [_THROWS],
    "seeds": [(int,)],
    "horizon_offsets": [(int,)],
    "boards": [(dict,)],
    "entrants": [(dict,)],
}
_FILE = {"file": (str,), "name": (str,), "max_throws": [_THROWS]}
_SWEEP = {
    "family": (str,),
    "sizes": [(int, str)],
    "densities": [_NUMBER],
    **dict.fromkeys(["count", "seed", "min_optimum", "max_optimum"], (int,)),
}
_ENTRANT = {"name": (str,), "families": [(str,)]}
_SOLVER = {**{axis: [(str,)] for axis in AXES}, "params": [(dict,)], "solver_command": (str,)}
_COMMAND = {"command": (str, list), "build": (str, list)}


def read_study(path: Path, output: Path) -> Study:
    try:
        text = webencodings.decode(path.read_bytes(), "utf-8")[0]
        return _study(tomllib.loads(text), path.parent, output)
    except (tomllib.TOMLDecodeError, SatcurlError) as error:
        raise InputError(f"{path}: {error}") from None


@contextmanager
def _at(key: str) -> Iterator[None]:
    try:
        yield
    except SatcurlError as error:
        raise UsageError(f"{key}: {error}") from None


def _checked(table: Mapping[str, Any], schema: Mapping[str, Any], where: str) -> dict[str, Any]:
    """The table, with a list for every key that takes one."""
    checked = {}
    for key, value in table.items():
        if key not in schema:
            close = difflib.get_close_matches(key, schema, 1)
            hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(schema)}"
            raise UsageError(f"{where}{key}: unknown key; {hint}")
        many = isinstance(schema[key], list)
        types = schema[key][0] if many else schema[key]
        values = value if many and isinstance(value, list) else [value]
        if not values or any(type(each) not in types for each in values):
            wanted = " or ".join(_KINDS.get(kind, "a list") for kind in types)
            raise UsageError(f"{where}{key}: expected {wanted}, not {value!r}")
        checked[key] = values if many else value
    return checked


def _study(document: dict[str, Any], base: Path, output: Path) -> Study:
    top = _checked(document, _STUDY, "")
    if "boards" not in top:
        raise UsageError("boards: a study needs at least one [[boards]] table")
    for key in top.keys() & {"time_limit", "memory_limit"}:
        with _at(key):
            Config(**{key: top[key]})
    with _at("seeds"):
        for seed in top.get("seeds", ()):
            Config(seed=seed)
    limits = _throw_limits(top, "", [Config.max_throws])
    entrants, remarks = [], []
    for number, table in enumerate(top.get("entrants", [{}]), 1):
        found, left_out = _entrants(table, f"entrants[{number}]", base, output)
        entrants += [(number, entrant) for entrant in found]
        remarks += left_out
    # Generating boards can take a while, so it comes after the checks that need none.
    sources = [_boards(t, f"boards[{n}]", base, limits) for n, t in enumerate(top["boards"], 1)]
    board_sets = []
    for number, source in enumerate(sources, 1):
        with _at(f"boards[{number}]"):
            board_sets.append(source._replace(boards=list(source.boards)))
    study = Study(
        board_sets,
        [entrant for _, entrant in entrants],
        top.get("seeds", Study.seeds),
        top.get("horizon_offsets", ()),
        top.get("time_limit", DEFAULT_TIME_LIMIT),
        top.get("memory_limit", DEFAULT_MEMORY_LIMIT),
        remarks,
    )
    families = dict.fromkeys(instance.family for instance in study.instances)
    for number, entrant in entrants:
        if unknown := [family for family in entrant.families if family not in families]:
            known = ", ".join(families)
            raise UsageError(f"entrants[{number}].families: {unknown[0]!r} is not one of {known}")
    return study


def _throw_limits(table: Mapping[str, Any], where: str, default: list[Any]) -> list[int | None]:
    limits = [None if limit == "none" else limit for limit in table.get("max_throws", default)]
    with _at(f"{where}max_throws"):
        return [Config(limit).max_throws for limit in limits]


def _boards(table: dict[str, Any], where: str, base: Path, limits: list[int | None]) -> BoardSet:
    if ("file" in table) == ("family" in table):
        _checked(table, _FILE | _SWEEP, f"{where}.")
        raise UsageError(f"{where}: give either file or family")
    table = _checked(table, _FILE if "file" in table else _FILE | _SWEEP, f"{where}.")
    limits, name = _throw_limits(table, f"{where}.", limits), table.get("name")
    if "file" in table:
        with _at(f"{where}.file"):
            boards = read(base / table["file"])
        return BoardSet(boards, table["file"], name or Path(table["file"]).stem, limits, bool(name))
    settings = {key: value for key, value in table.items() if key in _SWEEP}
    for key, value in settings.items():
        with _at(f"{where}.{key}"):
            Sweep(**{"family": table["family"], key: value})
    with _at(where):
        return BoardSet(Sweep(**settings), where, name or table["family"], limits, True)


def _entrants(
    table: dict[str, Any], where: str, base: Path, output: Path
) -> tuple[list[Entrant], list[str]]:
    remarks: list[str] = []
    if "command" in table:
        table = _checked(table, _ENTRANT | _COMMAND, f"{where}.")
        for key in _COMMAND.keys() & table.keys():
            _checked({key: table[key]}, {key: [(str,)]}, f"{where}.")
        with _at(f"{where}.command"):
            entrants = [command_entrant(table["command"], table.get("build", []), base, output)]
    elif table.get("oracle") is True:
        table = _checked(table, _ENTRANT | {"oracle": (bool,)}, f"{where}.")
        entrants = [oracle_entrant()]
    else:
        table = _checked(table, _ENTRANT | _SOLVER, f"{where}.")
        axes = {axis: table[axis] for axis in AXES if axis in table}
        for axis, values in axes.items():
            _check_axis(axis, values, table, f"{where}.{axis}", base)
        with _at(where):
            entrants, remarks = solver_entrants(axes, table.get("solver_command"), base)
    families = table.get("families", ())
    named = [replace(e, name=table.get("name", e.name), families=families) for e in entrants]
    return named, remarks


def _check_axis(axis: str, values: list[Any], table: dict[str, Any], key: str, base: Path) -> None:
    """Alone, so that the message can name the key at fault."""
    with _at(key):
        if axis == "amo":
            for value in values:
                Config(backend="cadical", amo=value)
        else:
            command = table.get("solver_command") if "external" in values else None
            solver_entrants({axis: values}, command, base)
