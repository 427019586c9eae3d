"""Running a function in a forked child, which a limit can stop wherever it is.

The child inherits the function with all its state. Arguments, results and exceptions are pickled.
What it prints goes to the parent's standard error.
"""

import codecs
import contextlib
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO, Generic, TypeVar

from satcurl.errors import SatcurlError, Stopped
from satcurl.runtime.deadlock import DEADLOCKED
from satcurl.runtime.keeper import SIGNALS, Usage, end_with_parent
from satcurl.runtime.limits import Limits
from satcurl.runtime.machine import heap_bytes, peak_heap_bytes
from satcurl.runtime.process import Capture, Ended, Process, fork, how_it_ended, prepare_to_fork

Value = TypeVar("Value")
HEADER = 8  # bytes that give a message's length
# In a child: its pipe to the parent, and whether `run` measures it.
_to_parent: BinaryIO
_measured = False


def call(work: Callable[[], Value], limits: Limits, grace: float = 0) -> Value:
    """Return or raise what `work()` does. Raises Stopped at a limit, or if the child dies.

    Work that heeds the deadline by itself gets `grace` more seconds to say what it found.
    """
    with Child(work) as child:
        return child.call(limits, grace=grace)


def run(
    work: Callable[[], object],
    limits: Limits,
    on_progress: Callable[[Any], object] = lambda progress: None,
) -> Ended:
    """Like `call`, but it measures the child, captures what it prints, and returns any Stopped."""

    def measured() -> tuple[object, int]:
        global _measured
        _measured, before = True, heap_bytes()
        return work(), peak_heap_bytes() - before

    capture, value, peak, stopped = Capture(), None, 0, None
    with Child(measured, capture, on_progress) as child:
        try:
            value, peak = child.call(limits)
        except Stopped as error:
            stopped = error
    usage = child.close()
    ended = capture.ended(usage._replace(peak_bytes=max(peak, usage.peak_bytes)), stopped, limits)
    return ended if stopped else ended._replace(code=0, value=value)


def is_measured() -> bool:
    """Whether this process runs under `run`, which enforces the limits from outside."""
    return _measured


def send_to_parent(progress: object) -> None:
    """In a child, pass a value to the `on_progress` of its `Child`."""
    _send("progress", progress)


class Child(Process, Generic[Value]):
    """A child that calls `work` on each request, and whose state lasts between requests."""

    def __init__(
        self,
        work: Callable[..., Value],
        capture: Capture | None = None,
        on_progress: Callable[[Any], object] = lambda progress: None,
    ) -> None:
        prepare_to_fork()
        self._on_progress, self._unread = on_progress, bytearray()
        self._decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        self.replies: deque[tuple[str, Any]] = deque()
        requests, self._requests = os.pipe()
        printed = [capture.output, capture.errors] if capture else [self._relay]

        def start(*pipes: int) -> int:
            os.close(self._requests)
            return fork(partial(_serve, work, requests, *pipes))

        try:
            super().__init__(start, [self._read, *printed], forked=True)
        finally:
            os.close(requests)

    def call(self, limits: Limits, *arguments: Any, grace: float = 0) -> Value:
        self.request(*arguments)
        try:
            self.wait(limits, lambda: self.replies, grace)
            return self.reply()
        except MemoryError:
            raise limits.out_of_memory() from None

    def request(self, *arguments: Any) -> None:
        with (
            contextlib.suppress(BrokenPipeError),
            open(self._requests, "wb", closefd=False) as pipe,
        ):
            pickle.dump(arguments, pipe)

    def reply(self) -> Value:
        """The oldest reply, once there is one or the child has ended."""
        if not self.replies:
            if self.close().deadlocked:
                raise Stopped("crash", DEADLOCKED)
            code = self.close().code
            guess = ", perhaps for lack of memory" if code == -signal.SIGKILL else ""
            raise Stopped("crash", f"a child process ended with {how_it_ended(code)}{guess}")
        kind, content = self.replies.popleft()
        if kind == "error":
            raise content
        value: Value = content
        return value

    def close(self) -> Usage:
        usage = super().close()
        if self._requests >= 0:
            os.close(self._requests)
            self._requests = -1
        return usage

    def _read(self, data: bytes) -> None:
        unread = self._unread
        unread += data
        while len(unread) >= (end := HEADER + int.from_bytes(unread[:HEADER])):
            message = unread[HEADER:end]
            del unread[:end]
            kind, content = pickle.loads(message)
            if kind == "progress":
                self._on_progress(content)
            else:
                self.replies.append((kind, content))

    def _relay(self, data: bytes) -> None:
        print(self._decode(data), end="", file=sys.stderr, flush=True)


def _serve(work: Callable[..., object], requests: int, replies: int, *printed: int) -> None:
    global _to_parent
    end_with_parent(signal.SIGKILL)
    # Undo what the keeper and the host program set. Ctrl-C is for the parent.
    for each in SIGNALS:
        signal.signal(each, signal.SIG_IGN if each == signal.SIGINT else signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
    _to_parent = os.fdopen(replies, "wb")
    for number, file in enumerate([os.open(os.devnull, os.O_RDONLY), printed[0], printed[-1]]):
        os.dup2(file, number)
    # New streams, as the old ones may hold the parent's unwritten text, or belong to a notebook.
    stdout, stderr = (
        os.fdopen(number, "w", 1, "utf-8", "backslashreplace", closefd=False) for number in (1, 2)
    )
    with (
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(stderr),
        os.fdopen(requests, "rb") as pipe,
    ):
        while pipe.peek(1):
            try:
                _send("value", work(*pickle.load(pipe)))
            except BaseException as error:
                _send("error", _portable(error))


def _send(kind: str, content: object) -> None:
    message = pickle.dumps((kind, content))
    sys.stdout.flush()
    sys.stderr.flush()
    _to_parent.writelines([len(message).to_bytes(HEADER), message])
    _to_parent.flush()


def _portable(error: BaseException) -> BaseException:
    """The error in a form that survives pickling. A bug keeps its traceback."""
    if isinstance(error, MemoryError):
        return MemoryError()
    if not isinstance(error, SatcurlError):
        import traceback

        error.add_note("In a child process:\n" + "".join(traceback.format_exception(error)))
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return Stopped("crash", f"{type(error).__name__}: {error}")
    return error
