"""The user's files and values that an entrant is made of, and what a run is seen to open.

A file goes by the path that the user's code or command gave: absolute, or from its working folder.
"""

import json
import math
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from satcurl.errors import UsageError
from satcurl.lab.entrants.commands import (
    absolute,
    is_installed,
    is_source,
    named_files,
    sources_beside,
)
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.functions import Walk
from satcurl.lab.entrants.hashes import file_hash
from satcurl.lab.results.roster_file import Hashes
from satcurl.plugins.libraries import is_library
from satcurl.plugins.observing import Access, observing, version_of


@dataclass
class Opened:
    """The user's files that a run has read, and those that it has written."""

    read: Hashes = field(default_factory=dict)
    written: set[str] = field(default_factory=set)

    def add(
        self, heard: Iterable[tuple[str, Access]], start: Path, began: float = math.inf
    ) -> None:
        """A file that was opened for either use was written if it has changed since `began`."""
        for name, access in heard:
            path = absolute(start / name)
            if is_library(str(path)) or not _may_be_input(path):
                continue
            changed = access == "either" and path.exists() and path.stat().st_ctime >= began
            if access == "write" or changed:
                self.written.add(str(path))
            else:
                self.read[os.path.normpath(name)] = file_hash(path)
        self.read = {
            name: hashed
            for name, hashed in self.read.items()
            if str(absolute(start / name)) not in self.written
        }
        self.written = set(filter(os.path.exists, self.written))


class Inputs:
    """What is known of an entrant before it runs."""

    def __init__(self, entrant: Entrant) -> None:
        start = entrant.start()
        imported = Opened()
        imported.add(entrant.opened_at_import, start)
        named = [name for words in (entrant.words, entrant.build) for name in _named(words, start)]
        installed = [name for name in named if is_installed(start / name)]
        named = [name for name in named if name not in installed]
        program = [name for name in named[:1] if Path(name).name == Path(entrant.words[0]).name]
        scripts = [name for name in named if name in program or is_source(start / name)]
        beside = [] if entrant.files else [sources_beside(absolute(start / s)) for s in scripts]

        self.scripts = [absolute(start / name) for name in scripts]
        self.kept = [*map(Path, [*entrant.plugin_files.values(), *entrant.files]), *self.scripts]
        self.home = self.kept[0].parent if self.kept else start  # the files may move along with it
        self.needed = {*map(str, self.kept), *named, *imported.read}
        self.beside = {str(file) for files in beside for file in files}
        self.of_program = {*named, *self.beside, *(entrant.files if entrant.words else ())}
        self.written = imported.written
        try:
            self.walks = {key: Walk(function) for key, function in entrant.functions.items()}
        except RecursionError:
            raise UsageError("a function names a value that is nested too deeply") from None
        self.values: Hashes = {Path(name).name: file_hash(start / name) for name in installed}
        for option, walk in self.walks.items():
            self.values |= walk.values | {f"{entrant.options[option]}()": walk.hash}


def _may_be_input(path: Path) -> bool:
    """A missing file may appear later, unless it was a temporary one."""
    if os.path.exists(path):  # noqa: PTH110
        return path.is_file()
    return path.parent.is_dir() and path.parent != Path(tempfile.gettempdir())


def _named(words: list[str], start: Path) -> list[str]:
    return list(map(os.path.normpath, named_files(words, start)))


@contextmanager
def watching_plugins(opened: Opened) -> Iterator[Callable[[], AbstractContextManager[None]]]:
    """Gives what a forked run enters. Its notes go through a file, so they outlive a killed run."""
    start, heard = Path.cwd(), set()

    def note(name: str, access: Access) -> None:
        if not Path(name).is_absolute() and (here := Path.cwd()) != start:
            name = str(here / name)
        if (name, access) not in heard:
            heard.add((name, access))
            notes.write(json.dumps([name, access]).encode() + b"\n")

    with tempfile.TemporaryFile(buffering=0) as notes:
        began = os.fstat(notes.fileno()).st_ctime  # by the clock that dates files
        yield lambda: observing(note)
        notes.seek(0)
        opened.add(map(json.loads, notes.read().splitlines()), start, began)


@contextmanager
def watching_words(opened: Opened, words: list[str], fixed: Iterable[str]) -> Iterator[None]:
    """A file that the words name is the program's output if it appears or changes in a run."""
    start = Path.cwd()
    before = {name: version_of(name) for name in _named(words, start)}
    yield
    sources = {name for name in before if is_source(Path(name))}
    for name in _named(words, start):
        if name not in sources and version_of(name) != before.get(name):
            opened.written.add(str(absolute(name)))
    opened.read |= {name: file_hash(name) for name in fixed}
