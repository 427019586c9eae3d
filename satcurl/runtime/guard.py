"""Limits for code that may never check them, such as a user's plug-in."""

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from satcurl.runtime.limits import Limits

Value = TypeVar("Value")
SendProgress = Callable[[Any], object]
# Work that notices the deadline by itself has this long to return what it found.
GRACE_SECONDS = 0.5


def guarded(
    work: Callable[[SendProgress], Value],
    limits: Limits,
    on_progress: SendProgress = lambda progress: None,
) -> Value:
    """Return `work(send_progress)`, or raise Stopped at a limit. Its prints go to standard error.

    With a limit set, the work runs in a child, the only thing that can be stopped whatever it
    does. Its side effects are then lost, except that `send_progress(x)` calls `on_progress(x)` in
    this process. With no limit it runs in this process, where a debugger can reach it.
    """
    from satcurl.runtime.children import Child, is_measured, send_to_parent

    if is_measured():
        return work(on_progress)
    # Without `fork`, only work that checks the limits is stopped.
    if (limits.seconds, limits.mib) == (None, None) or not hasattr(os, "fork"):
        with prints_to_stderr():
            return work(on_progress)
    import random

    def in_child(state: Any) -> Value:
        random.setstate(state)  # a fork seeds it anew
        return work(send_to_parent)

    with Child(in_child, on_progress=on_progress) as child:
        return child.call(limits, random.getstate(), grace=GRACE_SECONDS)


class _Diversion:
    """Standard output belongs to the whole process, so threads share one diversion of it."""

    def __init__(self) -> None:
        self.lock, self.users, self.undo = threading.RLock(), 0, contextlib.ExitStack()

    def begin(self) -> None:
        sys.stdout.flush()
        with contextlib.suppress(OSError):  # for compiled code and subprocesses
            saved = os.dup(1)
            self.undo.callback(os.close, saved)
            self.undo.callback(os.dup2, saved, 1)
            os.dup2(2, 1)
        self.undo.callback(sys.stdout.flush)
        self.undo.enter_context(contextlib.redirect_stdout(sys.stderr))


_diversion = _Diversion()
if hasattr(os, "fork"):
    os.register_at_fork(after_in_child=_diversion.__init__)  # type: ignore[misc]


@contextlib.contextmanager
def prints_to_stderr() -> Iterator[None]:
    with _diversion.lock:
        if not _diversion.users:
            _diversion.begin()
        _diversion.users += 1
    try:
        yield
    finally:
        with _diversion.lock:
            _diversion.users -= 1
            if not _diversion.users:
                _diversion.undo.close()
