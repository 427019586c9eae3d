"""A user's source files, and how to tell them from libraries."""

import inspect
import os
import re
import sys
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

NEVER_PACKED = ("satcurl", "__main__", "__mp_main__")
_libraries: dict[str, object] = {}  # the imported modules that are known to be no user's


class Source(NamedTuple):
    path: str  # of the file, or of the folder of a namespace package
    content: bytes
    package: bool = False

    @classmethod
    def read(cls, path: str, package: bool = False) -> "Source":
        return cls(
            path, b"" if package and Path(path).is_dir() else Path(path).read_bytes(), package
        )

    def unchanged(self) -> bool:
        try:
            return self.read(self.path, self.package) == self
        except OSError:
            return False

    def compiled(self) -> CodeType:
        """Never from a .pyc, which could hide an edit made within the same second."""
        return compile(self.content, self.path, "exec", dont_inherit=True)

    def is_binary(self) -> bool:
        return self.path.endswith((".so", ".pyc"))

    def folder(self) -> str:
        namespace = self.package and Path(self.path).stem != "__init__" and not self.is_binary()
        return self.path if namespace else str(Path(self.path).parent)


@cache
def is_library(file: str) -> bool:
    """Whether a file belongs to Python, to satcurl or to an installed package."""
    path = Path(file).resolve()
    return (
        file.startswith("<frozen")
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or path.is_relative_to(Path(os.__file__).resolve().parent)
        or path.is_relative_to(Path(__file__).resolve().parents[1])
        or any(part.name in _installed_in(part.parent) for part in (path, *path.parents))
    )


@cache
def _installed_in(folder: Path) -> set[str]:
    """The files and folders that `pip install --target` put here."""
    records = (record.read_text("utf-8") for record in folder.glob("*.dist-info/RECORD"))
    return {re.split("[/,]", line)[0] for record in records for line in record.splitlines()}


def is_user_module(name: str, spec: ModuleSpec | None) -> bool:
    if spec is None or name.partition(".")[0] in NEVER_PACKED:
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
