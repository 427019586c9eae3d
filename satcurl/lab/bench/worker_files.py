"""Taking a job's plug-ins to a worker that shares no files with the bench."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from satcurl.lab.entrants.commands import absolute
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.function_copies import pickled
from satcurl.lab.entrants.identity import Enrolled
from satcurl.lab.entrants.inputs import Opened
from satcurl.runtime.limits import MIB
from satcurl.runtime.scratch import scratch_folder

# Every job carries its own copy, so a larger file travels only if `files` lists it.
LARGEST_FILE = 4 * MIB


class Luggage(NamedTuple):
    files: dict[Path, bytes]
    functions: bytes  # a pickle, which is never stored


def pack(enrolled: Enrolled) -> Luggage | None:
    entrant, inputs = enrolled.entrant, enrolled.inputs
    if not entrant.has_plugins:
        return None
    read = {absolute(entrant.start() / name) for name, hashed in enrolled.files().items() if hashed}
    own = read - {*inputs.scripts, *map(Path, inputs.beside)}  # an external solver does not travel
    small = (file for file in own if file in inputs.kept or file.stat().st_size <= LARGEST_FILE)
    return Luggage({file: file.read_bytes() for file in small}, pickled(entrant.functions))


@contextmanager
def unpacked(entrant: Entrant, luggage: Luggage | None, opened: Opened) -> Iterator[Entrant]:
    """The entrant as it runs on this machine. `opened` ends up with the bench's own paths."""
    files = luggage.files if luggage else {}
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
    opened.read = {name.removeprefix(root): hashed for name, hashed in opened.read.items()}
    opened.written = {name.removeprefix(root) for name in opened.written}
