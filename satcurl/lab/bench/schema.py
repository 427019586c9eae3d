"""The tables of a study, and their validation. docs/experiments.md describes each key."""

import difflib
import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, TypeVar, get_origin, get_type_hints
from unicodedata import category

import msgspec
from msgspec import Meta, Struct

from satcurl.errors import UsageError
from satcurl.lab.comparing.defaults import OFFSETS
from satcurl.lab.results.record import Count
from satcurl.plugins import Choice
from satcurl.runtime.arguments import as_list
from satcurl.solving.config import MAX_SEED, options_of

Table = TypeVar("Table")
ThrowLimits = list[Count | Literal["none"] | None]
_TYPES = {
    "int": "a whole number",
    "float": "a whole number or a decimal",
    "str": "text",
    "bool": "true or false",
    "object": "a table",
    "array": "a list",
}


class StudyTable(Struct):
    time_limit: float = 60.0
    memory_limit: float = 4096.0
    max_throws: ThrowLimits = []
    seeds: list[Annotated[int, Meta(ge=0, le=MAX_SEED)]] = msgspec.field(
        default_factory=lambda: [0]
    )
    horizon_offsets: list[int] = []
    compare: bool = False
    boards: list[dict[str, Any]] = []
    entrants: list[dict[str, Any]] = []

    def __post_init__(self) -> None:
        if self.compare:
            if set(self.horizon_offsets or OFFSETS) != set(OFFSETS):
                raise UsageError("compare asks its own two questions, so leave out horizon_offsets")
            self.horizon_offsets, self.max_throws = list(OFFSETS), self.max_throws or [None]


class BoardsTable(Struct, kw_only=True):
    """With `family`, the other keys are those of a Batch."""

    name: str | None = None
    max_throws: ThrowLimits = []


class FileTable(BoardsTable):
    file: str


class SuiteTable(BoardsTable):
    suite: str
    families: list[str] = []
    min_optimum: Count | None = None
    max_optimum: Count | None = None


class EntrantTable(Struct, kw_only=True):
    name: str | None = None
    families: list[str] = []
    files: list[Any] = []  # texts or paths


class OracleTable(EntrantTable):
    oracle: bool


class CommandTable(EntrantTable):
    command: str | list[str]
    build: str | list[str] = ""


# Each option of the method takes a list of values. A plug-in may be a function, in Python.
SolverTable: Any = msgspec.defstruct(
    "SolverTable",
    [
        (name, list[Any if option.type is Choice else option.type], [])  # type: ignore[misc]
        for name, option in options_of("method").items()
    ],
    bases=(EntrantTable,),
)


class Extras(Struct):
    """The entrants that the command line and `satcurl.bench` add without a table."""

    oracle: bool = False
    commands: list[str | list[str]] = []


def validated(table: Mapping[str, Any], schema: type[Table], where: str) -> Table:
    return schema(**checked_keys(table, [schema], where))


def checked_keys(table: Mapping[str, Any], schemas: Sequence[type], where: str) -> dict[str, Any]:
    """Each value in the type of its key. A key that takes a list also takes one value."""
    types = {
        key: hint
        for schema in schemas
        for key, hint in get_type_hints(schema, include_extras=True).items()
    }
    checked = {}
    for key, value in table.items():
        if key not in types:
            close = difflib.get_close_matches(key, types, 1)
            hint = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(types)}"
            raise UsageError(f"{where}{key}: unknown key; {hint}")
        many = get_origin(types[key]) in (list, Sequence)
        if many and not as_list(value):
            raise UsageError(f"{where}{key}: the list is empty")
        try:
            checked[key] = msgspec.convert(as_list(value) if many else value, types[key])
        except msgspec.ValidationError as error:
            raise UsageError(f"{where}{key}: {_in_words(error, value)}") from None
        if key == "name" and value is not None and not _is_a_name(value):
            raise UsageError(f"{where}name: expected one line of visible text, not {value!r}")
    return checked


def _is_a_name(text: str) -> bool:
    return bool(text.strip()) and {"Cc", "Cs", "Zl", "Zp"}.isdisjoint(map(category, text))


def _in_words(error: msgspec.ValidationError, value: object) -> str:
    if not (expected := re.match(r"Expected `(.+?)`([^,-]*)", str(error))):
        return f'expected a whole number or "none", not {value!r}'
    kinds = [_TYPES[kind] for kind in expected[1].split(" | ") if kind in _TYPES]
    return f"expected {' or '.join(kinds)}{expected[2].rstrip()}, not {value!r}"
