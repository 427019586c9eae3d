"""A file of records: append-only JSON lines that survive any interruption."""

import contextlib
import json
import os
import sys
import time
from pathlib import Path
from typing import Any, Self

from satcurl.errors import InputError, Stopped
from satcurl.lab.results.record import NewerFormat, Record, decode, encode
from satcurl.runtime.files import write_atomically

SYNC_SECONDS = 1.0
_REPEATED = (
    "instance", "board_hash", "name", "source", "family", "parameters", "entrant", "entrant_name",
    "source_hash", "uses", "config", "decided_by", "versions", "machine", "rules",
)  # fmt: skip


def read_records(path: Path) -> dict[str, Record]:
    """The latest record of each run, by key."""
    records: dict[str, Record] = {}
    seen: dict[object, Any] = {}
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip() or _is_torn(line):
                continue
            try:
                record = decode(line)
            except NewerFormat as error:
                raise InputError(f"{path}, line {number}: {error}") from None
            except ValueError as error:
                cause = "it is not JSON" if isinstance(error, json.JSONDecodeError) else error
                raise InputError(
                    f"{path}, line {number}: this is not a record ({cause}); remove the line, "
                    "and bench will do that run again"
                ) from None
            _share_values(record, seen)
            records[record.key] = record
    return records


def _share_values(record: Record, seen: dict[object, Any]) -> None:
    """Most of a record repeats earlier ones, and one copy of each value takes far less memory."""
    for name in _REPEATED:
        value = getattr(record, name)
        key = value if isinstance(value, str) else repr(value)
        setattr(record, name, seen.setdefault((name, key), value))
    record.seconds, *record.calls = (
        dict(zip(map(sys.intern, each), each.values())) for each in (record.seconds, *record.calls)
    )


def _is_torn(line: bytes) -> bool:
    """Whether this is a last line whose writing was cut short."""
    if line.endswith(b"\n"):
        return False
    try:
        json.loads(line)
    except ValueError:
        return True
    return False


def disk_failure(path: Path | str, error: OSError) -> Stopped:
    return Stopped(
        "disk",
        f"cannot write to {path}: {error.strerror}. The results so far are safe; "
        "make room and run the same command again",
    )


def write_file(path: Path, content: str | bytes) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise disk_failure(path, error) from None


class Log:
    """One file of records, open for appending. Only the holder of the folder's lock may use it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.records = read_records(path) if path.exists() else {}
        self._synced = time.monotonic()

    def __enter__(self) -> Self:
        self._file = self._path.open("a+b", buffering=0)
        with self._path.open("rb") as lines:
            unfinished = b"".join(line for line in lines if not line.endswith(b"\n"))
        if unfinished and _is_torn(unfinished):
            self._file.truncate(self._path.stat().st_size - len(unfinished))
        elif unfinished:
            self._write(b"\n")
        return self

    def __exit__(self, *_: object) -> None:
        with self._file, contextlib.suppress(OSError):
            os.fsync(self._file.fileno())

    def append(self, fields: dict[str, Any]) -> None:
        line = encode(fields)
        record = decode(line)
        self._write(line)
        self.records[record.key] = record

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
            # Only a power cut needs this, and one per record would cost more than a short run.
            if time.monotonic() - self._synced > SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()
        except OSError as error:
            raise disk_failure(self._path, error) from None
