"""Who takes part: solver configurations, the oracle and outside commands."""

import json
import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from satcurl.backends import BACKENDS, open_backend
from satcurl.backends.external import DEFAULT_COMMAND
from satcurl.lab.entrants.commands import check_runnable, fill, is_python, moved_words, words_of
from satcurl.lab.entrants.function_source import Source, source_of
from satcurl.lab.results.record import EntrantKind
from satcurl.plugins.libraries import is_library
from satcurl.solving.config import Config, options_of

# A plug-in's import is no part of a run's time, and may take this much longer than a run.
IMPORT_SECONDS = 20.0


class Entrant(Struct, kw_only=True):
    """It can be sent to a run, as it holds no loaded plug-in."""

    kind: EntrantKind
    options: dict[str, Any] = {}  # as typed, and as the records show them
    name: str | None = None
    families: list[str] = []  # all, if empty
    plugin_files: dict[str, str] = {}  # by their option
    words: list[str] = []  # of the command or the external solver, with `{dir}` filled in
    build: list[str] = []
    files: list[str] = []  # that the user has listed
    cwd: str | None = None  # where its relative paths start, if not in the working folder

    # A stored study has none of the fields below.
    functions: dict[str, Any] = {}  # by their option
    function_sources: dict[str, Source] = {}
    native: bool = False
    python_path: list[str] = []  # the user's folders to import from
    unlisted: list[str] = []  # in a rerun, the other files that it read the first time

    def __str__(self) -> str:
        plugins = [self.options[option] for option in self.plugin_files | self.function_sources]
        return self.name or "/".join(plugins) or str(self.options["encoding"])

    @property
    def has_plugins(self) -> bool:
        return bool(self.plugin_files or self.function_sources)

    @property
    def has_users_code(self) -> bool:
        return self.has_plugins or bool(self.words)

    def start(self) -> Path:
        return Path(self.cwd or Path.cwd())

    def described(self) -> dict[str, Any]:
        """A solver's parameter reads the same from the command line as from a study file."""
        params = {key: str(value).lower() for key, value in self.options.get("params", {}).items()}
        return self.options | {"params": params}

    def config(self, **more: Any) -> Config:
        """Loads the plug-ins."""
        chosen: dict[str, Any] = self.plugin_files | self.functions | _solver_command(self.words)
        return Config(**{**self.options, **chosen, **more})

    @contextmanager
    def in_its_folders(self) -> Iterator[None]:
        """Work in the entrant's folder, and import from its folders."""
        usual, sys.path = sys.path, [*self.python_path, *sys.path]
        try:
            with chdir(self.start()):
                yield
        finally:
            sys.path = usual

    def environment(self) -> dict[str, str]:
        """What its outside program needs in order to import from the same folders."""
        folders = [*self.python_path, *filter(None, [os.environ.get("PYTHONPATH")])]
        found = {"PYTHONPATH": os.pathsep.join(folders)} if self.python_path and self.words else {}
        # A .pyc among a results folder's copies would hold that folder's full path.
        return found | {"PYTHONDONTWRITEBYTECODE": "1"} if found else {}

    def moved(self, copies: Mapping[Path, Path]) -> Self:
        """The entrant that runs from these copies of its files, which lie as the originals do."""
        folders = _folders(copies)
        places, start = {**copies, **folders}, self.start()
        # Data is found by a relative path only from the copy of the working folder.
        has_data = not all(map(is_python, copies)) and start in folders
        return replace(
            self,
            plugin_files={key: str(places[Path(file)]) for key, file in self.plugin_files.items()},
            words=moved_words(self.words, start, places),
            build=moved_words(self.build, start, places),
            files=[str(places.get(Path(file), file)) for file in self.files],
            unlisted=[str(copies[file]) for file in map(Path, self.unlisted) if file in copies],
            cwd=str(folders[start]) if self.cwd and has_data else None,
            python_path=import_folders(folders.values()),
        )


def import_folders(folders: Iterable[Path]) -> list[str]:
    """Each folder, or for a Python package the one from which it is imported."""
    outside = (
        next(each for each in (folder, *folder.parents) if not (each / "__init__.py").exists())
        for folder in folders
    )
    return sorted(set(map(str, outside)), reverse=True)


def _folders(copies: Mapping[Path, Path]) -> dict[Path, Path]:
    """Where the folders above the files went, up to the one that was copied under a new name."""
    folders = {}
    for original, copy in copies.items():
        for old, new in zip(original.parents, copy.parents):
            folders[old] = new
            if old.name != new.name:
                break
    return folders


def import_limits(limits: Mapping[str, float]) -> dict[str, float]:
    return {**limits, "time_limit": limits["time_limit"] + IMPORT_SECONDS}


def solver_entrant(options: Mapping[str, Any], names: Mapping[str, str]) -> Entrant:
    """`options` are Config's, and `names` the texts that its records show in place of some."""
    words = words_of(options.get("solver_command") or (), ["max_throws", "out"])
    if options.get("solver_command"):
        check_runnable(words)
    config = Config(**{**options, **_solver_command(words)})
    open_backend(config.settings())
    described = {
        name: each for name, each in config.describe().items() if name in options_of("method")
    }
    files = {key: plugin.file for key, plugin in config.plugins.items() if plugin.file}
    functions = {key: plugin for key, plugin in config.plugins.items() if callable(plugin.choice)}
    folders = map(os.path.abspath, sys.path if files or functions else ())
    return Entrant(
        kind="solver",
        options=json.loads(json.dumps(described | dict(names), default=str)),
        plugin_files={key: file.path for key, file in files.items()},
        words=words or ([DEFAULT_COMMAND] if BACKENDS[config.backend].command else []),
        functions={key: plugin.choice for key, plugin in functions.items()},
        python_path=[folder for folder in folders if not is_library(folder)],
        native=config.loaded_encoding.native,
        function_sources={key: source_of(plugin) for key, plugin in functions.items()},
    )


def command_entrant(command: str | list[str], build: str | list[str], base: Path) -> Entrant:
    """No shell is involved. Raises UsageError if the command cannot be started."""
    options = {"command": words_of(command), "build": words_of(build, ["max_throws", "seed"])}
    words, build_words = (fill(each, dir=base.resolve()) for each in options.values())
    check_runnable(words, build_words)
    name = command if isinstance(command, str) else shlex.join(command)
    return Entrant(kind="command", options=options, name=name, words=words, build=build_words)


def _solver_command(words: list[str]) -> dict[str, Any]:
    return {"solver_command": shlex.join(fill(words, python=sys.executable))} if words else {}
