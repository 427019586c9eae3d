"""The user's modules that a plug-in imports, kept apart from those of everyone else.

Each plug-in has its own table of user modules and its own `sys.path`, which replace the host
program's while it runs. So two files may each import a `helper` of their own. Modules run from the
source as first read, never from a .pyc, which could hide an edit made within the same second.
"""

import importlib
import inspect
import os
import pkgutil
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

_OWN = Path(__file__).resolve().parent.parent
_LIBRARY_FOLDERS = (Path(os.__file__).resolve().parent, _OWN)
_NEVER_PACKED = ("satcurl", "__main__", "__mp_main__")


class Source(NamedTuple):
    path: str  # of the file, or of the folder of a namespace package
    content: bytes
    package: bool = False

    def compiled(self) -> CodeType:
        return compile(self.content, self.path, "exec", dont_inherit=True)

    def unchanged(self) -> bool:
        try:
            return _content(self.path) == self.content
        except OSError:
            return False

    def is_extension(self) -> bool:
        return not self.package and not self.path.endswith(".py")


@cache
def is_library(file: str) -> bool:
    """Whether a file belongs to Python, to satcurl or to an installed package."""
    path = Path(file).resolve()
    return (
        file.startswith("<frozen")
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or any(map(path.is_relative_to, _LIBRARY_FOLDERS))
    )


def is_user_module(name: str, spec: ModuleSpec | None) -> bool:
    if spec is None or name.partition(".")[0] in _NEVER_PACKED:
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
            spec = inspect.getattr_static(module, "__spec__", None)
            if is_user_module(name, spec):
                found[name] = module
            else:
                _libraries[name] = module
    return found


class Modules:
    """An import finder and loader, with the sources that it has read and the modules it made."""

    def __init__(self, folder: str | None, sources: dict[str, Source], sealed: bool) -> None:
        self.sources = sources
        self.sealed = sealed  # no further source may be read
        self._folder = [folder] if folder else []
        self._host_path = list(sys.path)
        self.path = list(sys.path)
        self.table: dict[str, ModuleType] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: object = None
    ) -> ModuleSpec | None:
        if name not in self.sources and self._read(name) and self.sealed:
            file = self.sources.pop(name).path
            raise ImportError(
                f"{file} was not packed with the plug-in, as its import shows only at run time; "
                f"import {name} at the top of the file"
            )
        if (source := self.sources.get(name)) is None or source.is_extension():
            return PathFinder.find_spec(name, [str(Path(source.path).parent)]) if source else None
        spec = ModuleSpec(name, self, origin=source.path)  # type: ignore[arg-type]
        spec.has_location = True
        if source.package:
            spec.submodule_search_locations = [_package_folder(source)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self.sources[module.__name__].compiled(), vars(module))

    def follow_imports(self, codes: Sequence[tuple[CodeType, str]] = ()) -> None:
        """Read all that these (code, package) pairs and the sources import, without running it."""
        waiting, scanned = list(codes), set[str]()
        while not self.sealed and (waiting or len(scanned) < len(self.sources)):
            for name in self.sources.keys() - scanned:
                scanned.add(name)
                source = self.sources[name]
                with suppress(SyntaxError, ValueError):  # reported if it is ever imported
                    package = name if source.package else name.rpartition(".")[0]
                    waiting.append((source.compiled(), package))
            for code, package in waiting:
                for name in _imports(code, package):
                    self._read(name)
            waiting = []

    def _read(self, name: str) -> bool:
        """Whether this is a user's module. If so it is among the sources now, with its parents."""
        if name in self.sources:
            return True
        spec = None
        if not (parent := name.rpartition(".")[0]):
            spec = self._find_top_level(name)
        elif self._read(parent) and self.sources[parent].package:
            finder = pkgutil.get_importer(_package_folder(self.sources[parent]))
            spec = finder.find_spec(name) if finder else None
        if spec:
            folders = spec.submodule_search_locations
            file = spec.origin or next(iter(folders or ()))
            self.sources[name] = Source(file, _content(file), package=folders is not None)
        return spec is not None

    def _find_top_level(self, name: str) -> ModuleSpec | None:
        """A file beside the plug-in never hides a library, which satcurl may need as well."""
        others = (finder for finder in sys.meta_path if not isinstance(finder, Modules))
        usual = next(filter(None, (finder.find_spec(name, None) for finder in others)), None)
        if name in _NEVER_PACKED or (usual and not is_user_module(name, usual)):
            return None
        added = [entry for entry in sys.path if entry not in self._host_path]
        return PathFinder.find_spec(name, [*added, *self._folder, *sys.path]) or usual


def imported_by(script: Path) -> list[Path]:
    """The user's files that a Python script imports, at any depth. Nothing is run."""
    script = script.resolve()
    sources = {"__main__": Source(str(script), script.read_bytes())}
    importlib.invalidate_caches()
    Modules(str(script.parent), sources, sealed=False).follow_imports()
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
    _active = modules


def _imports(code: CodeType, package: str) -> Iterator[str]:
    """The names that may be modules which the code imports, at any depth."""
    import dis
    from importlib.util import resolve_name

    recent: list[object] = [0, None]
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME":
            level, members = recent[-2:]
            with suppress(ImportError):
                name = resolve_name("." * level + instruction.argval, package)  # type: ignore[operator]
                yield name
                yield from (f"{name}.{member}" for member in members or ())  # type: ignore[attr-defined]
        elif instruction.opname != "EXTENDED_ARG":
            recent.append(instruction.argval)
    by_name = not {"import_module", "__import__"}.isdisjoint(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imports(constant, package)
        elif by_name and isinstance(constant, str) and constant.replace(".", "_").isidentifier():
            yield constant.strip(".")


def _package_folder(source: Source) -> str:
    return str(Path(source.path).parent) if source.path.endswith(".py") else source.path


def _content(path: str) -> bytes:
    return b"" if Path(path).is_dir() else Path(path).read_bytes()


def _new_lock() -> None:
    global _lock
    _lock = threading.RLock()


_libraries: dict[str, object] = {}
_host = Modules(None, {}, sealed=True)
_active: Modules | None = None
_lock = threading.RLock()
os.register_at_fork(after_in_child=_new_lock)  # another thread may hold it
