"""Hashes of values, of files and of satcurl's own code."""

import hashlib
import json
import os
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import satcurl.encodings
from satcurl.errors import SatcurlError
from satcurl.plugins.opened_files import version_of

PACKAGE = Path(__file__).parents[2]
# The files and folders of the package whose code runs, for each kind of work.
ORACLE = ("puzzle/board.py", "puzzle/oracle.py")
SOLVING = ("runtime", "puzzle", "formula", "backends", "reach", "kit.py", "plugins", "solving")
EXPORTING = (*SOLVING, "encodings", "answers", "exporting", "api/solving.py", "api/export.py")
GENERATING = ("lab/families", "puzzle")
TIMING = ("lab/bench/measure.py", "runtime/keeper.py", "runtime/process.py")
MEASURING_MODELS = ("lab/comparing/measures.py", "lab/comparing/propagation.py")


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def file_hash(path: str | Path) -> str | None:
    """None if there is no such file, or it may not be read."""
    readable = os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113
    return _hash_of_version(path, version_of(str(path))) if readable else None


@lru_cache(10_000)
def _hash_of_version(path: str | Path, _: object) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@cache
def own_code(parts: tuple[str, ...]) -> str:
    """A hash of these parts of satcurl, the same in a checkout and in an installed copy."""
    hashes = {}
    for part in parts:
        top, _, rest = part.partition("/")
        folders = satcurl.encodings.__path__ if top == "encodings" else [PACKAGE / top]
        roots = [Path(folder, rest) for folder in folders]
        if not any(map(os.path.exists, roots)):
            raise SatcurlError(f"satcurl cannot identify its own code: {PACKAGE / part} is missing")
        for root in roots:
            for file in (root, *root.rglob("[!.]*")):
                if file.suffix in (".py", ".mzn") and file.is_file():
                    hashes[f"{part}/{file.relative_to(root)}"] = file_hash(file)
    return digest(hashes)
