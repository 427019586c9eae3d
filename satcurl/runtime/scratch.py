"""Temporary files that go when their process does, also by SIGTERM or SIGHUP."""

import contextlib
import errno
import os
import signal
from collections.abc import Iterator
from pathlib import Path

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# Each path, with the process that made it: a fork inherits this table, but not the files.
_owners: dict[Path, int] = {}


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    import tempfile

    with temporary(Path(tempfile.gettempdir(), f"satcurl-{os.urandom(8).hex()}")) as folder:
        folder.mkdir(mode=0o700)
        yield folder


def is_temporary(path: Path) -> bool:
    return path in _owners


def check_room(failure: str) -> None:
    """Raise OSError if the text of a failure blames a full disk, or if TMPDIR is full now."""
    for number in NO_ROOM:
        if os.strerror(number) in failure:
            raise OSError(number, os.strerror(number))
    with scratch_folder() as folder:
        (folder / "probe").write_bytes(bytes(1 << 16))


@contextlib.contextmanager
def temporary(path: Path) -> Iterator[Path]:
    """Whatever is at this path is removed at the end."""
    with _handling(signal.SIGTERM), _handling(getattr(signal, "SIGHUP", signal.SIGTERM)):
        _owners[path] = os.getpid()
        try:
            yield path
        except OSError as error:
            if error.errno in NO_ROOM:
                error.filename = error.filename or str(path.parent)  # a failed write names none
            raise
        finally:
            _remove(path)
            del _owners[path]


@contextlib.contextmanager
def _handling(number: signal.Signals) -> Iterator[None]:
    """Clean up on this signal, unless the host program handles it or this is another thread."""
    with contextlib.ExitStack() as undo:
        if signal.getsignal(number) == signal.SIG_DFL:
            with contextlib.suppress(ValueError):
                undo.callback(signal.signal, number, signal.signal(number, _clean_and_die))
        yield


def remove_files_of(pid: int) -> None:
    for path, owner in list(_owners.items()):
        if owner == pid:
            _remove(path)


def _clean_and_die(number: int, _: object) -> None:
    remove_files_of(os.getpid())
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # a container's first process is immune to the signal


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        if path.is_dir():
            import shutil

            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()
