"""Putting back what a user's code changes in the process that satcurl is a guest in."""

import ctypes
import os
import random
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager, suppress
from typing import Any

from satcurl.runtime.children import is_measured


@contextmanager
def host_state_restored() -> Iterator[None]:
    """Restores `random`, the folder, the environment, signal handlers and Matplotlib's settings."""
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        if not is_measured():  # a timed run has a process of its own, and should not pay for this
            with suppress(OSError):  # the working folder may be gone, or closed to this user
                undo.enter_context(chdir("."))
            undo.callback(_restore_environment, dict(os.environ))
            undo.callback(_restore_handlers, {n: _handler(n) for n in signal.Signals})
            if matplotlib := sys.modules.get("matplotlib"):
                undo.enter_context(matplotlib.rc_context())
        yield


def _restore_environment(before: Mapping[str, str]) -> None:
    for name in os.environ.keys() - before.keys():
        del os.environ[name]
    os.environ.update(before.items() - os.environ.items())


def _handler(number: int) -> tuple[Any, int]:
    """Python's handler and the system's. A `CpSolver` replaces only the second."""
    return signal.getsignal(number), ctypes.pythonapi.PyOS_getsig(number)


def _restore_handlers(before: Mapping[int, tuple[Any, int]]) -> None:
    for number, handler in before.items():
        if _handler(number) != handler and handler[0] is not None:
            with suppress(ValueError):  # only the main thread may set one
                signal.signal(number, handler[0])
