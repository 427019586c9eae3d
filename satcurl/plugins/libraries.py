"""Telling a user's files and modules from those of Python, satcurl and installed packages."""

import inspect
import os
import re
import sys
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
SYSTEM = [Path("/", name) for name in ("dev", "etc", "proc", "sys", "usr/lib", "usr/share")]
_libraries: dict[str, object] = {}  # the imported modules that are known to be no user's


@cache
def is_library(file: str) -> bool:
    """Whether a file belongs to the system, to Python, to satcurl or to an installed package."""
    path = Path(os.path.realpath(file))
    python, satcurl = Path(os.__file__).resolve().parent, Path(__file__).resolve().parents[1]
    return (
        file.startswith("<frozen")
        or not PACKAGE_FOLDERS.isdisjoint(path.parts)
        or any(map(path.is_relative_to, [python, satcurl, satcurl.parent / "encodings", *SYSTEM]))
        or any(part.name in _installed_in(part.parent) for part in (path, *path.parents))
    )


@cache
def _installed_in(folder: Path) -> set[str]:
    """The files and folders that `pip install --target` put here."""
    records = (record.read_text("utf-8") for record in folder.glob("*.dist-info/RECORD"))
    return {re.split("[/,]", line)[0] for record in records for line in record.splitlines()}


def is_user_module(name: str, spec: ModuleSpec | None) -> bool:
    """The main program does not count, as it cannot be imported again."""
    if spec is None or name.partition(".")[0] in ("satcurl", "__main__", "__mp_main__"):
        return False
    if spec.has_location:
        return not is_library(str(spec.origin))
    try:
        folders = list(spec.submodule_search_locations or ()) if spec.origin is None else []
    except KeyError:  # a namespace package whose parent is not imported
        return True
    return bool(folders) and not any(map(is_library, folders))


def imported_user_modules() -> dict[str, ModuleType]:
    found = {}
    for name, module in sys.modules.copy().items():
        if _libraries.get(name) is not module:
            # Asking a lazy module for its spec in the usual way would import it.
            if is_user_module(name, inspect.getattr_static(module, "__spec__", None)):
                found[name] = module
            else:
                _libraries[name] = module
    return found
