"""The files that an entrant names or builds, which are known without running it."""

import glob
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from satcurl.errors import UsageError
from satcurl.lab.entrants import commands
from satcurl.lab.entrants.commands import absolute
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.hashes import file_hash
from satcurl.lab.results.roster import ROSTER
from satcurl.runtime.files import StrPath, as_path


class NamedFiles:
    """`folder` is what `{out}` stands for."""

    def __init__(self, entrant: Entrant, folder: Path) -> None:
        start = entrant.start()
        spelled = [*commands.possible_files(entrant.words), *commands.possible_files(entrant.build)]
        names = commands.fill(spelled, out=folder)
        paths = [absolute(start / name) for name in names]
        found = list(filter(os.path.isfile, paths))
        program = paths[:1] if names and names[0].endswith(Path(entrant.words[0]).name) else []

        self.built = {path for path, name in zip(paths, spelled) if "{out}" in name}
        self.installed = set(filter(commands.is_installed, found))
        sources = (path for path in found if path in program or commands.is_source(path))
        self.scripts = [path for path in sources if path not in self.installed]
        self.beside = set(commands.with_neighbours(self.scripts))
        for script in filter(commands.is_source, self.scripts):  # a wrapper of a compiled program
            text, nearby = commands.text_of(script), [*script.parent.iterdir(), *folder.glob("*")]
            self.beside |= {file for file in nearby if file.name in text and shutil.which(file)}
        self.listed = set(map(Path, [*entrant.plugin_files.values(), *entrant.files]))
        # A piece of a word, such as a file that `sh -c` sources, may be private.
        whole = {*program, *(absolute(start / word) for word in (*entrant.words, *entrant.build))}
        self.to_store = self.listed | (whole.intersection(self.scripts) - self.built)
        # Also the words that name no file yet, as one may appear.
        self.watched = sorted({*names, *map(str, self.beside | self.listed), *entrant.unlisted})


def build_all(entrants: Iterable[Entrant], folder: Path) -> None:
    """Raises UsageError if a build fails, or replaces the program that another has made."""
    done, programs = set(), dict[Path, str | None]()
    for entrant in entrants:
        if entrant.build and (task := (entrant.start(), *entrant.build)) not in done:
            done.add(task)
            commands.build(entrant.build, folder, entrant.start())
            for path, hashed in programs.items():
                if file_hash(path) != hashed:
                    raise UsageError(f"two builds write {path}; give each its own file")
            programs |= {path: file_hash(path) for path in NamedFiles(entrant, folder).scripts}


def listed_files(patterns: Iterable[StrPath], base: Path) -> list[str]:
    """The files that `files` stands for. A pattern never matches within a results folder."""
    base, files = base.resolve(), list[Path]()
    for pattern in (str(as_path(each, "each of `files`")) for each in patterns):
        found = [base / pattern]
        if not found[0].exists():
            names = sorted(glob.glob(pattern, root_dir=base, recursive=True))  # noqa: PTH207
            found = [base / name for name in names if not _is_generated(Path(name), base)]
        if not (found := list(filter(Path.is_file, found))):
            advice = (
                f"; for all files in it, write {pattern}/**" if (base / pattern).is_dir() else ""
            )
            raise UsageError(f"{base / pattern} is not a file, and matches none{advice}")
        files += map(absolute, found)
    return list(dict.fromkeys(map(str, files)))


def _is_generated(name: Path, base: Path) -> bool:
    in_results = any((base / folder / ROSTER).exists() for folder in name.parents[:-1])
    return in_results or "__pycache__" in name.parts
