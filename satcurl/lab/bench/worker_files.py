"""Taking a job's plug-ins to a worker that shares no files with the bench."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from satcurl.lab.entrants.commands import is_system
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.file_use import FileUse
from satcurl.lab.entrants.identity import Identity
from satcurl.runtime.limits import MIB
from satcurl.runtime.scratch import scratch_folder

# Every job carries its own copy, so a larger file travels only if `files` lists it.
LARGEST_FILE = 4 * MIB


class FilesForWorker(NamedTuple):
    files: dict[Path, bytes]
    functions: bytes  # a pickle, which is never stored
    # What the worker's own trial must show, once for each token.
    shown: str | None
    read_in_trial: dict[Path, str]
    token: bytes


def pack(identity: Identity) -> tuple[list[str], FilesForWorker | None]:
    """The files that a worker must have in place, and what travels to it."""
    from satcurl.lab.entrants.function_pickle import pickled

    named, packed = identity.named, None
    if identity.entrant.has_users_code:
        external = {*named.scripts, *named.beside, *named.installed} - identity.read_in_trial
        travelling = identity.files.keys() - external if identity.entrant.has_plugins else ()
        files = {
            path: identity.content(path)
            for path in travelling
            if path in named.listed or path.stat().st_size <= LARGEST_FILE
        }
        read = {path: identity.files[path] for path in identity.read_in_trial}
        functions = pickled(identity.entrant.functions)
        packed = FilesForWorker(files, functions, identity.entry.shown, read, os.urandom(8))
    # Machines may differ in their shells and interpreters.
    exempt = {*filter(is_system, named.installed), *(packed.files if packed else ())}
    return [name for name in identity.watched if not identity.paths([name]) & exempt], packed


@contextmanager
def unpacked(entrant: Entrant, packed: FilesForWorker | None, use: FileUse) -> Iterator[Entrant]:
    """The entrant as it runs on this machine. `use` ends up with the bench's own paths."""
    files = packed.files if packed else {}
    if all(file.is_file() and file.read_bytes() == content for file, content in files.items()):
        yield entrant
        return
    with scratch_folder() as folder:
        root = str(folder.resolve())
        copies = {file: Path(root + str(file)) for file in files}
        for file, copy in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(files[file])
        yield entrant.moved(copies)
    use.hashes = {name.removeprefix(root): hashed for name, hashed in use.hashes.items()}
