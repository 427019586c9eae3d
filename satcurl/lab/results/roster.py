"""`entrants.json`: each entrant's name, and the hashes that its identity is made of."""

import json
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from satcurl.errors import InputError
from satcurl.lab.results.log import write_file

ROSTER = "entrants.json"
Hashes = dict[str, str | None]  # None for a file that was looked for, and not there


class RosterEntry(Struct):
    recipe: str  # a hash of the options, the limits and satcurl's own code
    name: str | None
    values: Hashes  # those that its functions name
    files: Hashes = {}  # by their names; format 1 has their paths
    # What its trial showed: a plug-in's formulas, or a program's answer.
    shown: str | None = msgspec.field(default=None, name="formulas")
    changed: list[str] = []  # the values that set it apart from the last entry with its recipe


class _Roster(Struct):
    format: Literal[1, 2] = 2
    entrants: dict[str, RosterEntry] = {}  # by identity


def read_roster(folder: Path) -> dict[str, RosterEntry]:
    path = folder / ROSTER
    try:
        return msgspec.convert(json.loads(path.read_bytes()), _Roster).entrants
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise InputError(f"{path} is damaged, or from a newer satcurl: {error}") from None


def write_roster(folder: Path, entries: dict[str, RosterEntry]) -> None:
    stored = msgspec.to_builtins(_Roster(entrants=entries))
    write_file(folder / ROSTER, json.dumps(stored, indent=1))
