"""The identity of an entrant: a hash that is fixed before its first run, and that runs must fit."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path, PurePath

from msgspec.structs import replace

from satcurl.backends import BACKENDS
from satcurl.errors import UsageError
from satcurl.lab.entrants import hashes, independence
from satcurl.lab.entrants.commands import absolute, is_code
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.file_use import FileUse
from satcurl.lab.entrants.functions import Walk
from satcurl.lab.entrants.hashes import digest, file_hash
from satcurl.lab.entrants.host import versions
from satcurl.lab.entrants.inputs import NamedFiles
from satcurl.lab.results.record import ANY_OF_SATCURL
from satcurl.lab.results.roster import Hashes, RosterEntry, read_roster, write_roster


def own_code(entrant: Entrant, uses: Sequence[str], at_offset: bool) -> str:
    """A hash of the code of satcurl and of its solver libraries that does or measures a run."""
    parts, libraries = list(hashes.TIMING), []
    if entrant.kind == "oracle":
        parts += hashes.ORACLE
    elif entrant.kind == "solver":
        parts += [*hashes.SOLVING, *independence.encoding_files(uses)]
        libraries += ["ortools" if BACKENDS[entrant.options["backend"]].native else "python-sat"]
        if at_offset:
            parts += hashes.MEASURING_MODELS
            libraries += ["python-sat"]  # which measures propagation
    elif ANY_OF_SATCURL in uses:
        parts += hashes.EXPORTING
        libraries += ["ortools"]
    return digest([hashes.own_code(tuple(parts)), *map(versions().get, libraries)])


class Identity:
    """`key` is the hash, and `files` has the hash of each input.

    An entrant with a user's code has `trials`, and `shown` is the hash of their formulas or answer.
    """

    def __init__(
        self,
        entrant: Entrant,
        folder: Path,
        limits: Mapping[str, float],
        trials: Sequence[FileUse] = (),
        shown: str | None = None,
        at_offset: bool = False,
    ) -> None:
        self.start, self.named = entrant.start(), NamedFiles(entrant, folder)
        self._fix_files(*trials or (FileUse(), FileUse()))
        relative = (name for name in self.watched if not PurePath(name).is_absolute())
        # A plug-in may open a listed file by a relative path on boards that are unlike the trial's.
        may_open_later = entrant.has_plugins and entrant.files
        needs_cwd = may_open_later or not self.paths(relative).isdisjoint(self.files)
        self.entrant = replace(entrant, cwd=str(self.start)) if needs_cwd else entrant

        try:
            walks = {option: Walk(function) for option, function in entrant.functions.items()}
        except RecursionError:
            raise UsageError("a function names a value that is nested too deeply") from None
        uses = independence.dependencies(entrant, self.named, self.files, walks)
        self.own_code = own_code(entrant, uses, at_offset)
        values: Hashes = {}
        for option, walk in walks.items():
            values |= walk.values | {f"{entrant.options[option]}()": walk.hash}
        # Files count by their names and not by their places, so that a project may move.
        options = entrant.described()
        options |= {option: PurePath(options[option]).name for option in entrant.plugin_files}
        recipe = digest([entrant.kind, options, limits, self.own_code])
        self.entry = RosterEntry(recipe, entrant.name, values, _by_name(self.files), shown)
        source_hash = digest([self.own_code, values, self.entry.files, shown])
        self.key = digest([recipe, source_hash])
        self.record_fields = {"kind": entrant.kind, "source_hash": source_hash, "uses": uses}

    def _fix_files(self, first: FileUse, last: FileUse) -> None:
        # A file that only the first trial wrote is a cache, and so an input from then on.
        only_read_at_first = self.paths(first.hashes) - self.paths(first.written)
        self._outputs = self.paths(last.written) - only_read_at_first
        self.watched = sorted({*self.named.watched, *last.read})
        paths = self.paths(self.watched)
        inputs = (paths - self._outputs) | self.named.listed | set(filter(is_code, paths))
        self.files = {path: hashed for path in sorted(inputs) if (hashed := file_hash(path))}
        for name, hashed in (*first.hashes.items(), *last.hashes.items()):
            path = absolute(self.start / name)
            was_edited = name in first.edited and path not in self._outputs
            if path in self.files and (was_edited or hashed != self.files[path]):
                raise _edited(path)
        self.read_in_trial = self.paths(last.read).intersection(self.files)
        # A run may reach a file through another link.
        self._expected = dict.fromkeys(map(os.path.realpath, self._outputs), "output")
        self._expected |= {os.path.realpath(path): each for path, each in self.files.items()}

    def paths(self, names: Iterable[str]) -> set[Path]:
        return {absolute(self.start / name) for name in names}

    def fits(self, use: FileUse) -> bool:
        """Raises UsageError if the run had other inputs. False if one was edited and restored."""
        for name, hashed in use.hashes.items():
            path = absolute(self.start / name)
            expected = self.files.get(path) or self._expected.get(os.path.realpath(path))
            # On a worker, the run may have missed a file that is here.
            if expected is None and (hashed or file_hash(path)):
                raise UsageError(
                    f"a run of {self.entrant} used {path}, which its trial on a small board did "
                    "not. List it in `files` or with --file. If it is new, run the same command "
                    "again, and if it is output, write it on every board"
                )
            if expected not in (hashed, "output"):
                raise _edited(path)
        return self.paths(use.edited).intersection(self.files) <= self._outputs

    def content(self, path: Path) -> bytes:
        """One of its files, exactly as it was hashed."""
        content = path.read_bytes()
        if file_hash(path) != self.files[path]:
            raise _edited(path)
        return content


def _edited(path: Path) -> UsageError:
    return UsageError(
        f"{path} was edited during the study, or differs on a worker. Run the same command "
        "again. If a worker lacks the file, list it in `files` or with --file"
    )


def _by_name(files: Mapping[Path, str]) -> Hashes:
    in_order = sorted(files, key=lambda path: (path.name, path))
    namesakes = groupby(in_order, key=lambda path: path.name)
    return {name: " ".join(files[path] for path in paths) for name, paths in namesakes}


def enrol(folder: Path, identities: Sequence[Identity], remark: Callable[[str], None]) -> None:
    """Add them to the folder's roster, and say why each that was there before is now new."""
    roster = read_roster(folder)
    latest = {entry.recipe: entry for entry in roster.values()}
    places: dict[str, dict[Hashable, int]] = {}
    for identity in identities:
        # Equal files in two folders stay apart, as they may differ in what no trial shows.
        # So does an entrant that is given under two names.
        twins, new = places.setdefault(identity.key, {}), identity.entry
        if number := twins.setdefault((new.name, *identity.files), len(twins)):
            identity.key = digest([identity.key, number])
        elif identity.key not in roster and (old := latest.get(new.recipe)):
            values = [n for n, value in new.values.items() if old.values.get(n, value) != value]
            new.changed = [name for name in values if not name.endswith("()")]
            changes = (new.changed or values) + _differing(old.files, new.files)
            shown = "formulas" if identity.entrant.has_plugins else "answer"
            causes = ", ".join(changes) or f"the {shown} of its trial"
            remark(f"{identity.entrant} is a new entrant; changed since the last bench: {causes}")
        roster.setdefault(identity.key, new).name = new.name
    write_roster(folder, roster)


def _differing(old: Hashes, new: Hashes) -> list[str]:
    return [name for name in new | old if old.get(name) != new.get(name)]
