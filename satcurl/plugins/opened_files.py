"""Noting the files that running code opens, as a compiler notes the dependencies of a build."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from types import FrameType
from typing import Any, Literal

from satcurl.plugins.libraries import PACKAGE_FOLDERS

Access = Literal["read", "write", "either"]
# Is called with a path as the code spelled it. It must open no file itself.
Observer = Callable[[str, Access], None]
# Python's audit events that take a file, each with the place of its path among the arguments.
_PATH_IN = {"open": 0, "sqlite3.connect": 0, "import": 1, "ctypes.dlopen": 0, "os.rename": 1}
_observers: list[Observer] = []


@contextmanager
def observing(observer: Observer) -> Iterator[None]:
    _install()
    _observers.append(observer)
    try:
        yield
    finally:
        _observers.remove(observer)


def version_of(path: str) -> tuple[int, int, int] | None:
    """A file's inode, size and time of change, which every edit alters. None if it is missing."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns


@cache
def _install() -> None:
    sys.addaudithook(_audit)  # Python offers no way to remove it


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if not _observers or event not in _PATH_IN:
        return
    if not isinstance(path := arguments[_PATH_IN[event]], str | bytes | os.PathLike):
        return
    if sys._getframe(1).f_globals.get("__name__") == "tokenize":  # for a traceback or a warning
        return
    if _is_importing_a_library(sys._getframe(1)):  # which reads its own caches and settings
        return
    name, access = os.fsdecode(path), _access(event, arguments)
    if event == "sqlite3.connect" and name.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        name = unquote(urlsplit(name).path)
    if "__pycache__" in name:  # a module's compiled form stands for its source
        if access != "read" or not name.endswith(".pyc"):
            return
        with suppress(ValueError):
            name = source_from_cache(name)
    for observer in _observers:
        observer(name, access)


def _is_importing_a_library(frame: FrameType) -> bool:
    """Whether the innermost module that is being run is an installed one, run by an import."""
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    imported = frame.f_back and frame.f_back.f_code.co_filename.startswith("<frozen importlib")
    return bool(imported) and not PACKAGE_FOLDERS.isdisjoint(frame.f_code.co_filename.split(os.sep))  # noqa: PTH206


def _access(event: str, arguments: tuple[Any, ...]) -> Access:
    flags = arguments[2] if event == "open" else 0
    if event == "os.rename" or flags & (os.O_WRONLY | os.O_CREAT):
        return "write"
    return "either" if event == "sqlite3.connect" or flags & os.O_RDWR else "read"
