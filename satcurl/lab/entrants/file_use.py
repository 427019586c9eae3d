"""What a run does with the user's files. A file goes by the path that the run's code gave."""

import json
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from satcurl.lab.entrants.commands import absolute
from satcurl.lab.entrants.hashes import file_hash
from satcurl.lab.results.roster import Hashes
from satcurl.plugins.libraries import is_library
from satcurl.plugins.opened_files import Access, Observer, version_of


@dataclass
class FileUse:
    hashes: Hashes = field(default_factory=dict)  # after the run, of the watched and the read files
    read: set[str] = field(default_factory=set)  # by a plug-in
    written: set[str] = field(default_factory=set)  # by anyone, since the run began
    edited: set[str] = field(default_factory=set)  # once opened, and not by the plug-in itself


@contextmanager
def watching(use: FileUse, watched: Iterable[str]) -> Iterator[Observer]:
    """Yields an observer for a forked run, and fills in `use` at the end.

    The observer logs to a file, so that what it has seen outlives a run that is killed.
    """
    start, logged = Path.cwd(), set()
    before = {name: version_of(name) for name in watched}

    def observe(name: str, access: Access) -> None:
        if not Path(name).is_absolute() and (here := Path.cwd()) != start:
            name = str(here / name)
        if (name, access) not in logged:
            logged.add((name, access))
            try:
                print(json.dumps([name, access, version_of(name)]), file=log, flush=True)
            except OSError as error:  # the plug-in must not take it for a failure of its `open`
                print(error, file=sys.stderr, flush=True)
                os._exit(1)

    with tempfile.TemporaryFile("w+") as log:
        began = os.fstat(log.fileno()).st_ctime_ns  # by the clock that dates files
        yield observe
        log.seek(0)
        events = [json.loads(line) for line in log if line.endswith("\n")]
    watched, its_own = list(before), set()  # the files that the plug-in itself has written
    for name, access, version in events:
        if is_library(str(absolute(name))):
            continue
        use.read.add(name)
        first, now = before.setdefault(name, tuple(version) if version else None), version_of(name)
        if access == "write" or (access == "either" and now != first):
            its_own.add(absolute(name))
        elif now and now[-1] >= began:  # a subprocess has just made it
            use.written.add(name)
    files = filter(os.path.isfile, before)
    changed = {name for name in files if version_of(name) != before[name]}
    use.read = {name for name in use.read if absolute(name) not in its_own}
    use.written |= changed
    use.edited = {name for name in changed if before[name] and absolute(name) not in its_own}
    use.hashes = {name: file_hash(name) for name in (*watched, *use.read)}
