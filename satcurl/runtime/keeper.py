"""The keeper: a process between satcurl and each worker, which leaves nothing running.

A parent that dies by `kill -9` cannot clean up, so the keeper does. It waits until the worker
ends, the parent ends, or the parent sends SIGTERM. Then it ends every process below it, and
reports what the worker used. On Linux it adopts orphans, so none escapes by detaching itself.
"""

import contextlib
import ctypes
import os
import signal
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

from satcurl.runtime.deadlock import stuck_threads
from satcurl.runtime.machine import heap_bytes
from satcurl.runtime.scratch import remove_files_of

PR_SET_PDEATHSIG, PR_SET_NAME, PR_SET_CHILD_SUBREAPER = 1, 15, 36
# Blocked from before the fork, so that the keeper misses none and runs no handler of the parent's.
SIGNALS = {
    number
    for number in signal.Signals  # by name, as Windows lacks some
    if number.name in ("SIGCHLD", "SIGALRM", "SIGTERM", "SIGHUP", "SIGINT")
}
PARENT_POLL_SECONDS = 0.1
SECONDS_TO_CLEAN_UP = 0.2  # between SIGTERM and SIGKILL
MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Usage(NamedTuple):
    code: int  # the exit code, or minus the signal
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    deadlocked: bool = False


class Keeper:
    """Lives in the keeper's process. `start` starts the worker and returns its id."""

    def __init__(self, parent: int, start: Callable[[], int]) -> None:
        signal.signal(signal.SIGCHLD, lambda *_: None)  # an ignored signal may be dropped
        _prctl(PR_SET_CHILD_SUBREAPER, 1)
        _prctl(PR_SET_PDEATHSIG, signal.SIGALRM)
        self._began = time.perf_counter()
        self._parent, self._worker = parent, start()
        self._code: int | None = None
        self._cpu_seconds, self._peak = 0.0, 0
        # With its own group and name, it outlives a `kill -9` of the parent's group or name.
        os.setpgid(0, 0)
        _prctl(PR_SET_NAME, b"keeper")

    def supervise(self, forked: bool) -> Usage:
        """Wait for the end, and clean up. A worker `forked` from Python is ended if deadlocked."""
        stuck, deadlocked = None, False
        signal.setitimer(signal.ITIMER_REAL, PARENT_POLL_SECONDS, PARENT_POLL_SECONDS)
        while self._reap() and self._code is None and os.getppid() == self._parent:
            if (heard := signal.sigwait(SIGNALS)) == signal.SIGTERM:
                break
            if forked and heard == signal.SIGALRM:
                before, stuck = stuck, stuck_threads(self._worker)
                if deadlocked := bool(stuck) and stuck == before:
                    break
        seconds = time.perf_counter() - self._began
        self._end_all()
        if os.getppid() != self._parent:
            remove_files_of(self._parent)
        return Usage(self._code or 0, seconds, self._cpu_seconds, self._peak, deadlocked)

    def _end_all(self) -> None:
        """Listing processes is slow, so it is done only if some outlast the worker."""
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        patience = time.monotonic() + SECONDS_TO_CLEAN_UP
        with contextlib.suppress(OSError):
            os.killpg(self._worker, signal.SIGTERM)  # outside Linux, orphans are not adopted
        if self._code is None:
            os.kill(self._worker, signal.SIGTERM)
        while self._reap():
            late = time.monotonic() > patience
            if late or self._code is not None:
                for pid in descendants(os.getpid()):
                    with contextlib.suppress(OSError):
                        os.kill(pid, signal.SIGKILL if late else signal.SIGTERM)
            signal.sigwait(SIGNALS)

    def _reap(self) -> bool:
        """Collect the children that have ended, and say whether any is left."""
        try:
            while (ended := os.wait4(-1, os.WNOHANG))[0]:
                pid, status, used = ended
                self._cpu_seconds += used.ru_utime + used.ru_stime
                self._peak = max(self._peak, used.ru_maxrss * MAXRSS_UNIT)
                if pid == self._worker:
                    self._code = os.waitstatus_to_exitcode(status)
        except ChildProcessError:
            return False
        return True


def end_with_parent(number: signal.Signals) -> None:
    """On Linux, get this signal when the thread that started this process ends."""
    _prctl(PR_SET_PDEATHSIG, number)


def descendants(pid: int) -> list[int]:
    """Parents come before their children."""
    try:
        return [process.pid for process in psutil.Process(pid).children(recursive=True)]
    except psutil.Error:
        return []


def bytes_below(keeper: int, forked: bool) -> int:
    """The memory of a keeper's processes, with each page counted once.

    A forked worker starts with the same pages as its keeper, which are not its own. So it counts
    by its growth, and those below it by their private pages (USS). A command's processes count
    by their shares of each page (PSS).
    """
    total, pids = 0, descendants(keeper)
    for pid in pids:
        with contextlib.suppress(psutil.Error, OSError):
            held = max(0, heap_bytes(pid) - (heap_bytes(keeper) if forked else 0))
            if len(pids) > 1 and not (forked and pid == pids[0]):
                with contextlib.suppress(psutil.AccessDenied):  # as on macOS
                    memory = psutil.Process(pid).memory_full_info()
                    held = memory.uss if forked else getattr(memory, "pss", memory.uss)
            total += held
    return total


def _prctl(option: int, value: int | bytes) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)
