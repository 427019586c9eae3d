"""A worker under a keeper, as its parent sees it: the pipes, the waiting and the end."""

import contextlib
import gc
import os
import pickle
import select
import signal
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Self

from satcurl.errors import Stopped, UsageError
from satcurl.runtime.files import fill_standard_descriptors
from satcurl.runtime.keeper import SIGNALS, Keeper, Usage, bytes_below
from satcurl.runtime.limits import MIB, POLL_SECONDS, Limits

Sink = Callable[[bytes], None]
MOST_OUTPUT, MOST_ERRORS = 16 * MIB, 64 * 1024
# Measuring a child's memory may take this share of the time.
SHARE_FOR_WATCHING = 0.05


class Ended(NamedTuple):
    """How a measured run went."""

    stopped: Stopped | None  # at a limit; for a function, also if it died
    code: int  # the exit code, or minus the signal
    output: bytes  # the start of standard output
    truncated: bool  # whether there was more of it
    errors: str  # the end of standard error
    seconds: float
    cpu_seconds: float
    peak_mib: float
    value: Any = None  # what a function returned


class Capture:
    """A child's standard output and error, capped in size."""

    def __init__(self, most_output: int = MOST_OUTPUT) -> None:
        self._most, self._output, self._errors = most_output, bytearray(), bytearray()

    def output(self, data: bytes) -> None:
        self._output += data[: self._most + 1 - len(self._output)]

    def errors(self, data: bytes) -> None:
        self._errors += data
        del self._errors[:-MOST_ERRORS]

    def ended(self, usage: Usage, stopped: Stopped | None, limits: Limits) -> Ended:
        peak = usage.peak_bytes / MIB
        if limits.mib is not None and peak > limits.mib:  # missed by the periodic checks
            stopped = limits.out_of_memory(f"the work outgrew {limits.mib:,.0f} MiB of memory")
        output, truncated = bytes(self._output[: self._most]), len(self._output) > self._most
        errors = self._errors.decode(errors="replace").strip()
        return Ended(
            stopped, usage.code, output, truncated, errors, usage.seconds, usage.cpu_seconds, peak
        )


class Process:
    """`start(*pipes)` runs in the keeper, starts the worker and returns its id.

    It gets the writing end of one pipe for each of the `sinks`, which receive what is written.
    A `forked` worker is a copy of this process, and not another program.
    """

    def __init__(self, start: Callable[..., int], sinks: Iterable[Sink], forked: bool) -> None:
        self._report, self._forked, self._peak = bytearray(), forked, 0
        self._next_look = time.monotonic() + 2 * POLL_SECONDS
        self.sinks: dict[int, Sink] = {}
        self.usage: Usage | None = None
        parent = os.getpid()
        pipes: list[int] = []

        def run_keeper() -> None:
            for pipe in self.sinks:
                os.close(pipe)
            report: Usage | Exception
            try:
                report = Keeper(parent, lambda: start(*pipes[1:])).supervise(forked)
            except Exception as error:  # the worker could not be started
                report = error
            os.write(pipes[0], pickle.dumps(report))

        mask = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)
        try:
            for sink in (self._report.extend, *sinks):
                reading, writing = os.pipe()
                self.sinks[reading] = sink
                pipes.append(writing)
            self._keeper = fork(run_keeper)
        finally:
            for pipe in pipes:
                os.close(pipe)
            try:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            except KeyboardInterrupt:  # it was blocked until now, and no `with` has begun yet
                self.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self, limits: Limits, done: Callable[[], object], grace: float = 0) -> None:
        """Take in what the worker writes, until `done()` or its end. Raises Stopped at a limit."""

        def finished(timeout: float) -> bool:
            receive([self], timeout)
            if done() or self.usage:
                return True
            if (now := time.monotonic()) >= self._next_look:
                cpu = time.thread_time()
                held = bytes_below(self._keeper, self._forked)
                self._next_look = now + min(1, (time.thread_time() - cpu) / SHARE_FOR_WATCHING)
                self._peak = max(self._peak, held)
                limits.check_memory(held)
            return False

        limits.wait(finished, grace)

    def close(self) -> Usage:
        """End the worker and all that it started."""
        if not self.usage:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._keeper, signal.SIGTERM)
        while not self.usage:
            receive([self], POLL_SECONDS)
        return self.usage

    def _notice_end(self) -> None:
        """If the keeper has ended, read what is left in the pipes and set `usage`.

        Waiting for the pipes to close would not do, as another thread's fork may hold them open.
        """
        with contextlib.suppress(ChildProcessError):  # the host program may reap all children
            if not os.waitpid(self._keeper, 0 if self._report else os.WNOHANG)[0]:
                return
        sinks, self.sinks = self.sinks, {}
        try:
            for pipe, sink in sinks.items():
                os.set_blocking(pipe, False)
                with contextlib.suppress(BlockingIOError):
                    sink(os.read(pipe, MIB))
        finally:
            for pipe in sinks:
                os.close(pipe)
            report = pickle.loads(self._report) if self._report else None
            usage = report if isinstance(report, Usage) else Usage(-signal.SIGKILL, 0, 0, 0)
            # The kernel's peak for a fork includes its libraries, so `children.run` measures it.
            peak = max(self._peak, 0 if self._forked else usage.peak_bytes)
            self.usage = usage._replace(peak_bytes=peak)
        if isinstance(report, Exception):
            raise report


def prepare_to_fork() -> None:
    """Call this before opening anything for a `Process`."""
    if not hasattr(os, "fork"):
        raise UsageError("this needs child processes, and so a system with fork, such as Linux")
    fill_standard_descriptors()


def receive(processes: Iterable[Process], timeout: float) -> None:
    """Wait until any of the processes writes or ends, and pass on what was written."""
    running = [process for process in processes if not process.usage]
    owners: Mapping[int, Process] = {pipe: each for each in running for pipe in each.sinks}
    poll = select.poll()
    for pipe in owners:
        poll.register(pipe, select.POLLIN)
    for pipe, _ in poll.poll(1000 * timeout if owners else 1):
        if data := os.read(pipe, MIB):
            owners[pipe].sinks[pipe](data)
        else:
            del owners[pipe].sinks[pipe]
            os.close(pipe)
    for process in running:
        process._notice_end()


def fork(work: Callable[[], object]) -> int:
    """Run `work` in a new process, which never returns into its parent's code."""
    with warnings.catch_warnings():
        # Python 3.12 warns if there are threads. The work takes none of their locks.
        warnings.simplefilter("ignore", DeprecationWarning)
        pid = os.fork()
    if pid == 0:
        try:
            signal.set_wakeup_fd(-1)  # or an event loop in the parent would hear these signals
            gc.freeze()  # a collection would copy the parent's pages, and finalise its garbage
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return pid


def how_it_ended(code: int) -> str:
    return f"signal {-code}" if code < 0 else f"exit code {code}"
