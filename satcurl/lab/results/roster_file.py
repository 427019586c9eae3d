"""`entrants.json`: each entrant's name, and the hashes of the files and values that it used."""

import json
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from satcurl.errors import InputError

ROSTER = "entrants.json"
Hashes = dict[str, str | None]  # None for a file that was looked for, and not there


class Version(Struct):
    recipe: str  # a hash of the options, the limits and satcurl's own code
    name: str | None
    values: Hashes
    files: Hashes = {}
    source_hash: str = ""  # tells this version of the code and its data from the others
    changed: list[str] = []  # the values that set it apart from the version before it
    written: list[str] = []  # its outputs, which are no inputs even if it reads them


class StoredRoster(Struct):
    format: Literal[1] = 1
    entrants: dict[str, Version] = {}  # by identity


def read_roster(folder: Path) -> dict[str, Version]:
    path = folder / ROSTER
    try:
        return msgspec.convert(json.loads(path.read_bytes()), StoredRoster).entrants
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise InputError(f"{path} is damaged, or from a newer satcurl: {error}") from None
