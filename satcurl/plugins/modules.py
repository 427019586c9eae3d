"""The user's modules that a plug-in imports, kept apart from those of everyone else.

Each plug-in has its own table of user modules and its own `sys.path`, which replace the host
program's while it runs. So two files may each import a `helper` of their own. Modules run from the
source as first read, so what runs is what the plug-in's identity covers.
"""

import importlib
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from satcurl.plugins.sources import (
    NEVER_PACKED,
    Source,
    imported_user_modules,
    is_library,
    is_user_module,
)


class Modules:
    """An import finder and loader, with the sources that it has read and the modules it made."""

    def __init__(self, folders: Sequence[str], sources: dict[str, Source], sealed: bool) -> None:
        self.sources = sources  # by the module's name
        self._sealed = sealed  # no further source may be read
        self._first, self._last = list(folders), list[str]()  # around sys.path
        self._complete = True  # every module that was sought was found
        self._host_path = list(sys.path)
        self.path = list(sys.path)
        self.table: dict[str, ModuleType] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if not self._read(name):
            return None
        source = self.sources[name]
        if source.is_binary():
            folder = Path(source.folder())
            return PathFinder.find_spec(name, [str(folder.parent if source.package else folder)])
        spec = ModuleSpec(name, self, origin=source.path)  # type: ignore[arg-type]
        spec.has_location = True
        if source.package:
            spec.submodule_search_locations = [source.folder()]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self.sources[module.__name__].compiled(), vars(module))

    def file(self, path: str) -> Source:
        """The source of a module that is loaded by its path, and so has no name to go by."""
        path = os.path.realpath(path)
        for source in self.sources.values():
            if os.path.realpath(source.path) == path:
                return source
        return self._add(f"#{sum(name[0] == '#' for name in self.sources)}", Source.read(path))

    def follow_imports(self, codes: Sequence[tuple[CodeType, str]] = ()) -> None:
        """Read all that these (code, package) pairs and the sources import, without running it."""
        from satcurl.plugins.scanning import imported_names, named_places

        def follow(code: CodeType, package: str) -> None:
            for name in imported_names(code, package):
                if all(map(str.isidentifier, name.split("."))):
                    self._read(name)

        for code, package in codes:
            follow(code, package)
        scanned: set[str] = set()
        while not self._sealed and (waiting := sorted(self.sources.keys() - scanned)):
            scanned.update(waiting)
            for name in waiting:
                source = self.sources[name]
                with suppress(SyntaxError, ValueError):  # reported if it is ever imported
                    inserted, appended, loaded = named_places(source)
                    self._first, self._last = inserted[::-1] + self._first, self._last + appended
                    for path in filter(os.path.isfile, loaded):
                        self.file(path)
                    follow(source.compiled(), name if source.package else name.rpartition(".")[0])

    def up_to_date(self) -> bool:
        return self._complete and all(map(Source.unchanged, self.sources.values()))

    def _read(self, name: str) -> bool:
        """Whether this is a user's module. If so it is among the sources now, with its parents."""
        if name in self.sources:
            return True
        spec = None
        if not (parent := name.rpartition(".")[0]):
            spec = self._find_top_level(name)
        elif self._read(parent) and self.sources[parent].package:
            from pkgutil import get_importer

            finder = get_importer(self.sources[parent].folder())
            spec = finder.find_spec(name) if finder else None
        if spec:
            folders = spec.submodule_search_locations
            path = spec.origin or next(iter(folders or ()))
            self._add(name, Source.read(path, package=folders is not None))
        return spec is not None

    def _find_top_level(self, name: str) -> ModuleSpec | None:
        """A file beside the plug-in never hides a library, which satcurl may need as well."""
        others = (finder for finder in sys.meta_path if not isinstance(finder, Modules))
        usual = next(filter(None, (finder.find_spec(name, None) for finder in others)), None)
        if name in NEVER_PACKED or (usual and not is_user_module(name, usual)):
            return None
        added = [entry for entry in sys.path if entry not in self._host_path]
        spec = PathFinder.find_spec(name, [*added, *self._first, *sys.path, *self._last]) or usual
        self._complete &= spec is not None
        return spec

    def _add(self, name: str, source: Source) -> Source:
        if self._sealed:
            raise ImportError(
                f"{source.path} was not packed with the plug-in, as its import shows only at run "
                "time; import it at the top of the file"
            )
        return self.sources.setdefault(name, source)


def imported_by(script: Path, folders: Sequence[Path] = ()) -> list[Path]:
    """The user's files that a Python script imports, at any depth. Nothing is run.

    They are sought in the folders that it adds to `sys.path`, beside it, and in `folders`.
    """
    script = script.resolve()
    sources = {"__main__": Source.read(str(script))}
    importlib.invalidate_caches()
    Modules([str(script.parent), *map(str, folders)], sources, sealed=False).follow_imports()
    paths = {Path(source.path) for source in sources.values()}
    return sorted(path for path in paths - {script} if path.is_file())


@contextmanager
def importing_from(modules: Modules | None) -> Iterator[None]:
    """Import from a plug-in's modules for a while, or with None from the host program's."""
    if modules is None and _active is None:
        yield
        return
    with _lock:
        before = _active
        _activate(modules)
        try:
            yield
        finally:
            _activate(before)


def _activate(modules: Modules | None) -> None:
    global _active
    if modules is _active:
        return
    leaving, entering = _active or _host, modules or _host
    leaving.table = imported_user_modules()
    leaving.table |= {name: sys.modules[name] for name in leaving.sources if name in sys.modules}
    for name in leaving.table:
        del sys.modules[name]
    sys.modules.update(entering.table)
    leaving.path, sys.path = sys.path, entering.path
    others = [finder for finder in sys.meta_path if finder is not _active]
    sys.meta_path = [modules, *others] if modules else others
    SourceFileLoader.get_code = _get_code if modules else _usual_get_code  # type: ignore[assignment]
    _active = modules


def _get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
    """A module that is loaded by its path passes no finder, so it is caught here."""
    if _active is None or is_library(loader.path) or name.startswith("satcurl."):
        return _usual_get_code(loader, name)
    return _active.file(loader.path).compiled()


def _new_lock() -> None:
    global _lock
    _lock = threading.RLock()


_host = Modules([], {}, sealed=True)
_active: Modules | None = None
_usual_get_code = SourceFileLoader.get_code
_lock = threading.RLock()
if hasattr(os, "fork"):
    os.register_at_fork(after_in_child=_new_lock)  # another thread may hold it
