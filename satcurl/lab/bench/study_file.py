"""From a study's tables to a Study. Every mistake is reported with its key."""

import sys
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import webencodings
from msgspec.structs import asdict, replace

from satcurl.errors import InputError, SatcurlError, UsageError
from satcurl.lab.bench import schema
from satcurl.lab.bench.schema import checked_keys, validated
from satcurl.lab.bench.study import BoardSet, Study
from satcurl.lab.comparing.defaults import for_one_question
from satcurl.lab.entrants.axes import solver_entrants
from satcurl.lab.entrants.entrant import Entrant, command_entrant
from satcurl.lab.entrants.inputs import listed_files
from satcurl.lab.families.batch import Batch
from satcurl.lab.families.suites import suite
from satcurl.puzzle.reader import read
from satcurl.runtime.files import note_input
from satcurl.solving.config import Config

Made = TypeVar("Made")
Table = Mapping[str, Any]


def read_study(path: Path) -> Study:
    note_input(path)
    content = path.read_bytes()
    try:
        document = tomllib.loads(webencodings.decode(content, "utf-8")[0])
        top = validated(document, schema.StudyTable, "")
        if not top.boards:
            raise UsageError("boards: a study needs at least one [[boards]] table")
        board_sets = [
            each
            for number, table in enumerate(top.boards, 1)
            for each in _board_sets(table, f"boards[{number}]", path.parent, top.max_throws)
        ]
        study = _study(top, board_sets, _numbered(top.entrants or [{}]), path.parent)
    except (tomllib.TOMLDecodeError, SatcurlError) as error:
        raise InputError(f"{path}: {error}") from None
    study.file = content
    return study


def study_of_options(board_sets: Sequence[BoardSet], options: Table) -> Study:
    """The study that the keywords of `satcurl.bench` stand for."""
    given = checked_keys(options, [schema.StudyTable, schema.SolverTable, schema.Extras], "")
    top = schema.StudyTable(**_only(given, schema.StudyTable))
    if top.boards:
        raise UsageError("boards: give the boards as the first argument, or in a study file")
    given.pop("files", None)  # it is for the commands and the tables too
    solver = _only(given, schema.SolverTable)
    tables: list[tuple[str, Table]] = [("", solver)] if solver or not top.entrants else []
    tables += _numbered(top.entrants)
    tables += [("", {"oracle": True})] if given.get("oracle") else []
    tables += [("", {"command": command}) for command in given.get("commands", ())]
    limits = _throw_limits(top.max_throws or [Config.max_throws])
    study = _study(top, [each._replace(max_throws=limits) for each in board_sets], tables, Path())
    return with_files([study], options)[0]


def with_files(studies: list[Study], options: Table) -> list[Study]:
    """The studies, with the option `files` added to each entrant that has a user's code."""
    common = validated(_only(options, schema.EntrantTable), schema.EntrantTable, "")
    if files := listed_files(common.files, Path()):
        if not (takers := [e for study in studies for e in study.entrants if e.has_users_code]):
            raise UsageError("--file adds inputs to plug-ins and commands, and there are none")
        for entrant in takers:
            entrant.files = list(dict.fromkeys(entrant.files + files))
    return studies


def _only(table: Table, keys_of: type[Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key in keys_of.__struct_fields__}


def _numbered(tables: Sequence[Table]) -> list[tuple[str, Table]]:
    return [(f"entrants[{number}]", table) for number, table in enumerate(tables, 1)]


def _study(
    top: schema.StudyTable, board_sets: list[BoardSet], tables: list[tuple[str, Table]], base: Path
) -> Study:
    limits = {"time_limit": top.time_limit, "memory_limit": top.memory_limit}
    Config.from_keywords(**limits)  # refuses a wrong limit, before an entrant is blamed for it
    families = dict.fromkeys(family for each in board_sets for family in each.families())
    entrants, remarks = [], []
    for where, table in tables:
        found, left_out = _entrants(table, where, base, limits, top)
        entrants += found
        remarks += left_out
        with _error_at(where):
            if top.compare and found[0].kind != "solver":
                raise UsageError("compare takes only encodings; use bench for other entrants")
        with _error_at(where, "families"):
            if unknown := [family for family in found[0].families if family not in families]:
                raise UsageError(f"{unknown[0]!r} is not one of {', '.join(families)}")
        with _error_at(where, "strategy"):
            if top.horizon_offsets and any(map(_chooses_strategy, found)):
                raise UsageError(
                    "a horizon offset asks one question at one horizon, so no strategy runs; "
                    "compare strategies in a study without offsets"
                )
    offsets = top.horizon_offsets
    return Study(board_sets, entrants, top.seeds, offsets, limits, remarks, compare=top.compare)


def _chooses_strategy(entrant: Entrant) -> bool:
    strategy = entrant.options.get("strategy", Config.strategy)
    return bool(strategy != Config.strategy or entrant.options.get("strategy_params"))


@contextmanager
def _error_at(table: str, key: str = "") -> Iterator[None]:
    """Errors name their place in a study's tables. An option has none."""
    try:
        yield
    except SatcurlError as error:
        if not table:
            raise
        raise UsageError(f"{table}{'.' if key else ''}{key}: {error}") from None


def _with_key_in_error(make: Callable[[Table], Made], keys: Table, where: str) -> Made:
    """`make(keys)`. If that fails just as it does for one key alone, the error names the key."""
    try:
        return make(keys)
    except SatcurlError as error:
        culprit = ""
        for key in keys if where else ():
            try:
                make({key: keys[key]})
            except SatcurlError as alone:
                culprit = culprit or (key if str(alone) == str(error) and key != "amo" else "")
        with _error_at(where, culprit):
            raise


def _throw_limits(limits: Sequence[int | str | None]) -> list[int | None]:
    return [None if isinstance(limit, str) else limit for limit in limits]


def _board_sets(table: Table, where: str, base: Path, throws: schema.ThrowLimits) -> list[BoardSet]:
    if len(table.keys() & {"file", "family", "suite"}) != 1:
        checked_keys(table, [schema.FileTable, Batch, schema.SuiteTable], f"{where}.")
        raise UsageError(f"{where}: give either file or family or suite")
    common = validated(_only(table, schema.BoardsTable), schema.BoardsTable, f"{where}.")
    default = None if "suite" in table else Config.max_throws
    limits = _throw_limits(common.max_throws or throws or [default])
    if "file" in table:
        file = validated(table, schema.FileTable, f"{where}.").file
        with _error_at(where, "file"):
            return [BoardSet(read(base / file), file, common.name, limits)]
    if "suite" in table:
        chosen = validated(table, schema.SuiteTable, f"{where}.")
        with _error_at(where, "suite"):
            batches = suite(chosen.suite, chosen.families)
        least, most = chosen.min_optimum, chosen.max_optimum
        optima = range(least or 1, sys.maxsize if most is None else most + 1)
        wanted = limits, None if least is most is None else optima
        return [
            BoardSet(batch, f"{chosen.suite} {family} {number}", common.name or family, *wanted)
            for family, of_family in groupby(batches, key=lambda batch: batch.family)
            for number, batch in enumerate(of_family, 1)
        ]
    keys = checked_keys(table, [schema.BoardsTable, Batch], f"{where}.")
    keys = {key: value for key, value in keys.items() if key not in asdict(common)}
    if "formula" in keys:
        keys["formula"] = str(base / keys["formula"])
    batch = _with_key_in_error(
        lambda some: Batch(**{"family": keys["family"], **some}), keys, where
    )
    return [BoardSet(batch, where, common.name or batch.family, limits)]


def _entrants(
    table: Table, where: str, base: Path, limits: Mapping[str, float], top: schema.StudyTable
) -> tuple[list[Entrant], list[str]]:
    prefix, remarks = where and f"{where}.", list[str]()
    common = validated(_only(table, schema.EntrantTable), schema.EntrantTable, prefix)
    if "command" in table:
        given = validated(table, schema.CommandTable, prefix)
        with _error_at(where, "command"):
            entrants = [command_entrant(given.command, given.build, base)]
    elif table.get("oracle") is True:
        validated(table, schema.OracleTable, prefix)
        entrants = [Entrant(kind="oracle", name="oracle")]
    else:
        keys = asdict(validated(table, schema.SolverTable, prefix))
        axes = {key: values for key, values in keys.items() if values and key not in asdict(common)}
        if top.horizon_offsets:
            with _error_at(where):
                axes = for_one_question(axes, top.compare)
        entrants, remarks = _with_key_in_error(
            lambda some: solver_entrants(some, base, limits), axes, where
        )
    with _error_at(where, "files"):
        files = listed_files(common.files, base)
    shared = {"families": common.families, "files": files}
    return [replace(each, name=common.name or each.name, **shared) for each in entrants], remarks
