"""Measuring and ending child processes."""

import contextlib
import ctypes
import signal
import sys

import psutil

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36


def descendants(pid: int | None = None) -> list[psutil.Process]:
    try:
        return list(psutil.Process(pid).children(recursive=True))
    except psutil.NoSuchProcess:
        return []


def resident_bytes(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def own_bytes() -> int:
    """The memory of this process and of all that it started."""
    return resident_bytes([psutil.Process(), *descendants()])


def kill_descendants(pid: int | None = None) -> None:
    for process in descendants(pid):
        with contextlib.suppress(psutil.Error):
            process.kill()


def become_worker() -> None:
    """Leave Ctrl-C to the parent and, on Linux, end with it even after `kill -9`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def adopt_orphans() -> None:
    """On Linux, keep processes that detach themselves among this one's descendants."""
    _prctl(PR_SET_CHILD_SUBREAPER, 1)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, int(value), 0, 0, 0)
