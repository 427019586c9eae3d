"""What is sent to the process that does a run, and what comes back."""

import pickle
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from satcurl.lab.bench.worker_files import FilesForWorker
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.file_use import FileUse
from satcurl.puzzle.board import Board

Fields = dict[str, Any]


class Job(NamedTuple):
    """All that a run needs, so that a worker shares no files with the bench."""

    fields: Fields  # of the record, as far as they are known
    entrant: Entrant
    board: bytes  # from `pack_board`
    folder: Path  # what `{out}` stands for
    watched: list[str]  # the files to hash after the run, besides those that a plug-in reads
    own_code: str = ""  # the hash that satcurl's code must have where the run is done
    for_worker: FilesForWorker | None = None
    is_trial: bool = False


class Measured(NamedTuple):
    fields: Fields
    printed: str
    files: FileUse


# Does the jobs, and passes each result to a function, which returns False to have it done again.
Runner = Callable[[Iterable[Job], Callable[[Measured], bool]], None]


def pack_board(board: Board) -> bytes:
    return zlib.compress(pickle.dumps(board), 1)


def unpack_board(packed: bytes) -> Board:
    board: Board = pickle.loads(zlib.decompress(packed))
    return board
