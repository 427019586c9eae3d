"""The identity of entrants: which of a folder's entrants a study goes on with, and which are new.

A run may read files that nothing foretold, so an identity cannot be a hash of all its inputs. It
starts as a hash of those known beforehand, and the roster adds what the runs are seen to read. A
later study goes on with an entrant only while all of that is unchanged.
"""

import json
import os
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path, PurePath
from typing import Any

import msgspec

from satcurl.backends import BACKENDS
from satcurl.errors import UsageError
from satcurl.lab.entrants import hashes, independence
from satcurl.lab.entrants.commands import absolute
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.hashes import digest, file_hash
from satcurl.lab.entrants.host import versions
from satcurl.lab.entrants.inputs import Inputs, Opened
from satcurl.lab.results.log import write_file
from satcurl.lab.results.roster_file import ROSTER, Hashes, StoredRoster, Version, read_roster

HOME = "{dir}/"  # before a path from the folder of the entrant's first file


def own_code(entrant: Entrant, uses_satcurl: bool) -> str:
    """A hash of the code of satcurl, and of its solver library, that a run executes."""
    if entrant.kind == "solver":
        library = "ortools" if BACKENDS[entrant.options["backend"]].native else "python-sat"
        return digest([hashes.own_code(hashes.SOLVING), versions().get(library)])
    if entrant.kind == "oracle":
        return hashes.own_code(hashes.ORACLE)
    return hashes.own_code(hashes.EXPORTING) if uses_satcurl else ""


class Enrolled:
    """An entrant with its identity, and with all that is known to be its input."""

    def __init__(self, entrant: Entrant, limits: Mapping[str, float]) -> None:
        self.entrant, self.inputs = entrant, Inputs(entrant)
        self.own_code = own_code(entrant, independence.on_satcurl(entrant, self.inputs))
        # A plug-in file's place does not matter.
        options = entrant.described()
        options.update({key: PurePath(options[key]).name for key in entrant.plugin_files})
        recipe = digest([entrant.kind, options, self.own_code, limits])
        self.version = Version(recipe, entrant.name, self.inputs.values)
        self.identity, self._uses = "", list[str]()

    def files(self) -> Hashes:
        """Its known files, by the paths under which a run opens them."""
        return {self._path(name): hashed for name, hashed in self.version.files.items()}

    def sources(self) -> list[Path]:
        """What a results folder keeps: scripts, listed files, and plug-in files with modules."""
        read = [name for name, hashed in self.files().items() if hashed and name.endswith(".py")]
        modules = {name for name in read if self.entrant.plugin_files} - self.inputs.beside
        return sorted({*self.inputs.kept, *(absolute(self.entrant.start() / n) for n in modules)})

    def cwd(self) -> str | None:
        """Where its runs must start, if that matters."""
        relative = not all(PurePath(name).is_absolute() for name in self.files())
        return str(self.entrant.start()) if relative else self.entrant.cwd

    def program_files(self) -> list[str]:
        """Those of its known files that no observer would see an outside program read."""
        return [name for name in self.files() if name in self.inputs.of_program]

    def head(self) -> dict[str, Any]:
        """The keys of a record that describe the entrant's code."""
        return {
            "entrant": self.identity,
            "entrant_name": self.version.name,
            "kind": self.entrant.kind,
            "source_hash": self.version.source_hash,
            "uses": self._uses,
        }

    def changes(self, earlier: Version) -> list[str]:
        """The names of the values and files that differ from those of an earlier version."""
        values = self.inputs.values
        changed = [n for n in values | earlier.values if values.get(n) != earlier.values.get(n)]
        changed = [name for name in changed if not name.endswith("()")] or changed
        needed = self._stored(self.inputs.needed, earlier)
        return changed + [
            name.removeprefix(HOME)
            for name, hashed in (needed | earlier.files).items()
            if name not in earlier.files or hashed != self._hash(self._path(name))
        ]

    def take(self, version: Version) -> None:
        """Go on with this version, and add the files that are known before any run."""
        self.version = version
        self.learn(Opened(written=self.inputs.written))
        version.files |= self._stored(self.inputs.needed | self.inputs.beside, version)
        self._uses = independence.parts(self.entrant, self.inputs, self.sources())

    def learn(self, opened: Opened) -> bool:
        """Whether this is news. Raises UsageError if a run saw another version of a known file."""
        version = self.version
        before = version.written, version.files
        version.written = sorted({*version.written, *map(self._name, opened.written)})
        version.files = {n: h for n, h in version.files.items() if not self._writes(n, version)}
        for path, hashed in opened.read.items():
            if self._writes(name := self._name(path), version):
                continue
            if version.files.get(name, self._hash(path)) != hashed:
                raise UsageError(
                    f"{path} was edited during the study, or differs on a worker. Run the same "
                    "command again. If that does not help, list the entrant's inputs as `files`"
                )
            version.files[name] = hashed
        if news := before != (version.written, version.files):
            self._uses = independence.parts(self.entrant, self.inputs, self.sources())
        return news

    def _stored(self, paths: set[str], version: Version) -> Hashes:
        names = {self._name(path): self._hash(path) for path in sorted(paths)}
        return {name: hashed for name, hashed in names.items() if not self._writes(name, version)}

    def _writes(self, name: str, version: Version) -> bool:
        path = absolute(self.entrant.start() / self._path(name))
        return self._name(str(path)) in version.written and path not in self.inputs.kept

    def _hash(self, path: str) -> str | None:
        return file_hash(self.entrant.start() / path)

    def _name(self, path: str) -> str:
        inside = PurePath(path).is_absolute()
        return HOME + os.path.relpath(path, self.inputs.home) if inside else path

    def _path(self, name: str) -> str:
        inside = name.startswith(HOME)
        return str(absolute(self.inputs.home / name.removeprefix(HOME))) if inside else name


class Roster:
    """Only the holder of the folder's lock may use it."""

    def __init__(self, folder: Path, remark: Callable[[str], None]) -> None:
        self._folder, self._remark = folder, remark
        self.versions = read_roster(folder)
        self._earlier = list(self.versions.values())
        self._homes: dict[str, Path] = {}  # of the entrants that this bench has enrolled

    def enrol(self, entrant: Entrant, limits: Mapping[str, float]) -> Enrolled:
        enrolled = Enrolled(entrant, limits)
        new, home = enrolled.version, enrolled.inputs.home
        for identity, version in self.versions.items():
            # Equal files in two folders may yet read different data.
            free = self._homes.get(identity, home) == home
            if version.recipe == new.recipe and free and not enrolled.changes(version):
                enrolled.take(version)
                break
        else:
            for last in [each for each in self._earlier if each.recipe == new.recipe][-1:]:
                label, changes = entrant.name or entrant.options["encoding"], enrolled.changes(last)
                changed = ", ".join(changes) or "its folder"
                self._remark(f"{label} is a new entrant; changed since the last bench: {changed}")
                new.changed = [n for n in changes if n in new.values and not n.endswith("()")]
                new.written = last.written if entrant.kind == "command" else []
            enrolled.take(new)
            known = [enrolled.own_code, new.values, sorted(set(filter(None, new.files.values())))]
            for attempt in count():  # versions may differ only in what their runs read
                new.source_hash = digest([known, attempt])
                if (identity := digest([new.recipe, new.source_hash])) not in self.versions:
                    break
            self.versions[identity] = new
        self._homes[identity], enrolled.identity = home, identity
        return enrolled

    def save(self) -> None:
        stored = msgspec.to_builtins(StoredRoster(entrants=self.versions))
        write_file(self._folder / ROSTER, json.dumps(stored, indent=1))
