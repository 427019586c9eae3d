"""Writing to a results folder: its lock and its boards."""

import contextlib
import dataclasses
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from satcurl.errors import InputError, UsageError
from satcurl.lab.entrants import hashes
from satcurl.lab.families.batch import Batch
from satcurl.lab.results.folder import board_path, stored_board
from satcurl.lab.results.log import write_file
from satcurl.lab.results.record import Hash
from satcurl.puzzle.board import Board
from satcurl.puzzle.writer import contest_text

# A stored board's hash, and the name that it has in one study.
BoardRef = tuple[Hash, str | None]


@contextlib.contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """The system drops the lock with this process and its forks, which end with it."""
    import fcntl

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another satcurl bench is writing to {folder}") from None
        yield


def store_boards(folder: Path, boards: Iterable[Board]) -> list[BoardRef]:
    refs = []
    for board in boards:
        refs.append((board.digest(), board.name))
        try:
            stored_board(folder, board.digest())
        except InputError:  # not yet there, or damaged
            write_file(board_path(folder, board.digest()), contest_text([board], names=True))
    return refs


def stored_boards(folder: Path, refs: Iterable[BoardRef]) -> list[Board]:
    boards = []
    for board_hash, name in refs:
        boards.append(stored_board(folder, board_hash))
        boards[-1].name = name
    return boards


def generated_boards(folder: Path, batch: Batch) -> list[Board]:
    """The batch's boards. They are made once for a folder, as hard ones take a while."""
    formula = batch.formula and hashes.file_hash(batch.formula)
    recipe = [dataclasses.asdict(batch), formula, hashes.own_code(hashes.GENERATING)]
    index = folder / "boards" / f"sweep-{hashes.digest(recipe)}.json"
    with contextlib.suppress(FileNotFoundError, InputError, ValueError):
        return stored_boards(
            folder, msgspec.convert(json.loads(index.read_bytes()), list[BoardRef])
        )
    boards = list(batch)
    write_file(index, json.dumps(store_boards(folder, boards)))
    return boards
