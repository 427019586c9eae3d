"""A plug-in file, with the user's modules that it imports kept apart from everyone else's.

Each file has its own table of user modules and its own `sys.path`, which replace the host
program's while it runs. So two files may each import a `helper` of their own.
"""

import importlib
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from satcurl.errors import Stopped
from satcurl.plugins.libraries import imported_user_modules, is_library, is_user_module
from satcurl.plugins.opened_files import Access, observing, version_of
from satcurl.runtime.files import note_input

MAIN = "satcurl_plugin"  # the module name of a plug-in's own file


class _Imports(NamedTuple):
    modules: dict[str, ModuleType]  # the user's
    path: list[str]


class UsersFile:
    """The file's text is fixed when this is made. It is also the finder of the file's imports."""

    def __init__(self, name: str) -> None:
        self.name, self.path = name, os.path.realpath(name)
        self.versions = {self.path: version_of(self.path)}  # of the files that it has read
        self._text = Path(self.path).read_bytes()
        self.module: ModuleType | None = None
        # How its import ended under each time and memory limit that was tried.
        self.stopped: dict[tuple[float | None, float | None], Stopped | None] = {}
        self._random: tuple[Any, ...] | None = None
        self._host_path = list(sys.path)
        self.imports = _Imports({}, list(sys.path))

    def __repr__(self) -> str:
        return self.name

    def load(self) -> None:
        """Run the file. Call this within `importing_for`."""
        import random

        importlib.invalidate_caches()
        module = sys.modules[MAIN] = ModuleType(MAIN)
        module.__file__, before = self.path, random.getstate()
        exec(compile(self._text, self.path, "exec", dont_inherit=True), vars(module))
        self.module = module
        self._random = None if random.getstate() == before else random.getstate()

    def rewind(self) -> None:
        """If the file has seeded `random`, go back to there, so that it holds in every call."""
        import random

        if self._random:
            random.setstate(self._random)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        """A file beside the plug-in never hides a library, which satcurl may need as well."""
        specs = (finder.find_spec(name, path) for finder in _usual_finders())
        spec: ModuleSpec | None = next(filter(None, specs), None)
        if spec and not is_user_module(name, spec):
            return spec
        if path is None:
            added = [entry for entry in sys.path if entry not in self._host_path]
            spec = PathFinder.find_spec(name, [*added, str(Path(self.path).parent)]) or spec
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = _FromSource(name, str(spec.origin))
        return spec

    def up_to_date(self) -> bool:
        changed = (path for path, known in self.versions.items() if version_of(path) != known)
        return all(path != self.path and is_library(path) for path in changed)

    def note_opened(self, path: str, access: Access) -> None:
        if access != "write":
            self.versions.setdefault(str(Path(path).absolute()), version_of(path))
            note_input(path)


class _FromSource(SourceFileLoader):
    def get_code(self, name: str | None) -> CodeType:
        """Never from a .pyc, which could hide an edit made within the same second."""
        return self.source_to_code(self.get_data(self.path), self.path)


def read_file(name: str) -> UsersFile:
    """The file as it is now. One that has run is reused, until something that it read changes."""
    key = (name, os.path.realpath(name), *sys.path)
    if key not in _files or not _files[key].up_to_date():
        _files[key] = UsersFile(name)
    return _files[key]


@contextmanager
def importing_for(file: UsersFile | None) -> Iterator[None]:
    """Import as this file does for a while, or with None as the host program does."""
    if file is _active is None:
        yield
        return
    with _lock, observing(file.note_opened) if file else nullcontext():
        before = _active
        _activate(file)
        try:
            yield
        finally:
            _activate(before)


def forget_user_modules() -> None:
    """From now on, every plug-in file and every module of the user's is read anew."""
    _files.clear()
    _remove_user_modules()


def _activate(file: UsersFile | None) -> None:
    global _active, _host
    if file is _active:
        return
    leaving = _Imports(_remove_user_modules(), sys.path)
    if _active:
        _active.imports = leaving
    else:
        _host = leaving
    modules, sys.path = file.imports if file else _host
    sys.modules.update(modules)
    sys.meta_path = [*filter(None, [file]), *_usual_finders()]
    _active = file


def _remove_user_modules() -> dict[str, ModuleType]:
    names = [*imported_user_modules(), *sys.modules.keys() & {MAIN}]
    return {name: sys.modules.pop(name) for name in names}


def _usual_finders() -> list[Any]:
    return [finder for finder in sys.meta_path if not isinstance(finder, UsersFile)]


def _new_lock() -> None:
    global _lock
    _lock = threading.RLock()


_host = _Imports({}, [])
_active: UsersFile | None = None
_files: dict[tuple[str, ...], UsersFile] = {}
_lock = threading.RLock()
if hasattr(os, "fork"):
    os.register_at_fork(after_in_child=_new_lock)  # another thread may hold it
