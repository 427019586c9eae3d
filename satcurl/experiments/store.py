"""The results folder: append-only JSON lines that survive any interruption."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from satcurl.errors import InputError, Stopped, UsageError

FORMAT = 1
RUNS, OPTIMA = "runs.jsonl", "optima.jsonl"
SYNC_SECONDS = 1.0
Record = dict[str, Any]


def read_records(path: Path) -> dict[str, Record]:
    """The latest record of each run, by key. A torn last line is a run that never finished."""
    records: dict[str, Record] = {}
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            record = _parse(line)
            if record is not None and record["format"] != FORMAT:
                raise InputError(
                    f"{path}, line {number}: results format {record['format']!r} is unknown; "
                    "upgrade satcurl"
                )
            if record is not None and "key" in record:
                records[record["key"]] = record
            elif line.endswith(b"\n") and line.strip():
                raise InputError(
                    f"{path}, line {number}: this is not a record; remove the line, and bench "
                    "will do that run again"
                )
    return records


def _parse(line: bytes) -> Record | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) and "format" in record else None


@contextlib.contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """The system drops the lock with this process, and no run inherits it."""
    import fcntl

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another satcurl bench is writing to {folder}") from None
        yield


class Log:
    """One file of records, open for appending. Use it inside `sole_writer`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.records = read_records(path) if path.exists() else {}
        self._synced = time.monotonic()

    def __enter__(self) -> Self:
        self._file = self._path.open("a+b", buffering=0)
        with self._path.open("rb") as lines:
            unfinished = b"".join(line for line in lines if not line.endswith(b"\n"))
        if _parse(unfinished):
            self._write(b"\n")
        elif unfinished:
            self._file.truncate(self._path.stat().st_size - len(unfinished))
        return self

    def __exit__(self, *_: object) -> None:
        with self._file, contextlib.suppress(OSError):
            os.fsync(self._file.fileno())

    def append(self, record: Record) -> None:
        record = {"format": FORMAT, **record}
        self._write(json.dumps(record).encode() + b"\n")
        self.records[record["key"]] = record

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
            # Only a power cut needs this, and one per record would cost more than a short run.
            if time.monotonic() - self._synced > SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise Stopped(
                "disk",
                f"cannot write to {self._path}: {error.strerror}. The results so far are safe; "
                "make room and run the same command again",
            ) from None
