"""Launchers: processes that have imported what a run needs, and fork once per run.

A launcher is a fresh interpreter, which keeps the threads and the libraries of the bench or of a
Dask worker out of the runs. But a user's function exists only in the bench's memory, so its
launcher is a fork of the bench. Its keeper process ends it along with its run.
"""

import os
import signal
import sys
import threading
from collections.abc import Hashable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from msgspec.structs import replace

from satcurl.errors import SatcurlError, UsageError
from satcurl.lab.bench.job import Job, Measured
from satcurl.lab.bench.measure import measure
from satcurl.lab.bench.trial import passes_on_worker
from satcurl.lab.entrants.functions import Walk
from satcurl.lab.results.log import disk_failure
from satcurl.runtime.keeper import SIGNALS, end_with_parent
from satcurl.runtime.process import Process, fork
from satcurl.runtime.scratch import NO_ROOM


class Launcher(Process):
    def __init__(self, functions: dict[str, Any]) -> None:
        self.pipe, far_end = Pipe()

        def become_launcher() -> None:
            self.pipe.close()
            os.setsid()  # Ctrl-C is for the bench
            end_with_parent(signal.SIGKILL)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, SIGNALS)
            for stream in (0, 1):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            if functions:
                for cache in Walk(functions).caches:  # or earlier calls would speed up the runs
                    cache.cache_clear()
                return _serve(far_end, functions)
            os.set_inheritable(far_end.fileno(), True)
            os.environ["PYTHONHASHSEED"] = "0"  # a plug-in then walks its sets in the same order
            # -P: a stray module in the working folder must not replace a library.
            os.execv(sys.executable, [sys.executable, "-P", "-m", __name__, str(far_end.fileno())])

        with far_end:
            super().__init__(lambda: fork(become_launcher), [], forked=False)


class Launchers:
    """One for each thread and sort of job, as a job's imports would stay for the next."""

    def __init__(self) -> None:
        self._running: dict[Hashable, Launcher] = {}
        self._lock, self._closed = threading.Lock(), False

    def run(self, job: Job) -> Measured | None:
        """None if the launcher was lost, which says nothing about the entrant."""
        functions = job.entrant.functions
        # A native encoding needs large imports, which would slow every other run's fork.
        sort = job.entrant.native, *functions, *map(id, functions.values())
        key = threading.current_thread(), sort
        with self._lock:
            if self._closed:
                return None
            launcher = self._running[key] = self._running.get(key) or Launcher(functions)
        try:
            launcher.pipe.send(with_functions(job, {}))
            reply: Measured | SatcurlError = launcher.pipe.recv()
        except (EOFError, OSError):
            self._stop(key)
            return None
        if isinstance(reply, SatcurlError):
            raise reply
        return reply

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for key in list(self._running):
            self._stop(key)

    def _stop(self, key: Hashable) -> None:
        if launcher := self._running.pop(key, None):
            launcher.close()


_of_this_worker = Launchers()
_passed_trials: set[bytes] = set()


def run_on_worker(job: Job) -> Measured | None:
    if job.for_worker and job.for_worker.token not in _passed_trials:
        if not passes_on_worker(job, _of_this_worker.run):
            return None
        _passed_trials.add(job.for_worker.token)
    return _of_this_worker.run(job)


def with_functions(job: Job, functions: dict[str, Any]) -> Job:
    return job._replace(entrant=replace(job.entrant, functions=functions))


def _serve(pipe: Connection, functions: dict[str, Any]) -> None:
    os.set_inheritable(pipe.fileno(), False)  # no command may write to it
    with suppress(EOFError, ConnectionError):  # the bench has gone
        while job := pipe.recv():
            reply: Measured | SatcurlError
            try:
                reply = measure(with_functions(job, functions))
            except (SatcurlError, OSError) as error:
                # This machine is at fault, not the entrant, so nothing is recorded.
                reply = UsageError(f"a run could not be started: {error}")
                if isinstance(error, OSError) and error.errno in NO_ROOM:
                    reply = disk_failure(error.filename or "a run's files, such as TMPDIR", error)
            pipe.send(reply)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])), {})
