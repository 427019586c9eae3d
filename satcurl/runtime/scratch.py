"""Temporary files that go when their process does, also by SIGTERM or SIGHUP."""

import contextlib
import os
import signal
from collections.abc import Iterator
from pathlib import Path

# Each path, with the process that made it: a fork inherits this table, but not the files.
_owners: dict[Path, int] = {}


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    import tempfile

    with temporary(Path(tempfile.gettempdir(), f"satcurl-{os.urandom(8).hex()}")) as folder:
        folder.mkdir(mode=0o700)
        yield folder


@contextlib.contextmanager
def temporary(path: Path) -> Iterator[Path]:
    """Whatever is at this path is removed at the end."""
    hang_up = getattr(signal, "SIGHUP", signal.SIGTERM)  # Windows has none
    with handling(signal.SIGTERM, _clean_and_die), handling(hang_up, _clean_and_die):
        _owners[path] = os.getpid()
        try:
            yield path
        finally:
            _remove(path)
            del _owners[path]


@contextlib.contextmanager
def handling(number: signal.Signals, handler: "signal._HANDLER") -> Iterator[bool]:
    """Handle a signal for now, unless the host program does, or this is not the main thread."""
    installed = False
    if signal.getsignal(number) == signal.SIG_DFL:
        with contextlib.suppress(ValueError):
            signal.signal(number, handler)
            installed = True
    try:
        yield installed
    finally:
        if installed:
            signal.signal(number, signal.SIG_DFL)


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
