"""One forked process under a time and a memory limit. Needs no cgroups and no privileges."""

import contextlib
import math
import os
import resource
import select
import signal
import sys
import time
import traceback
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from satcurl.runtime.limits import MIB
from satcurl.runtime.processes import descendants, kill_descendants, resident_bytes

MEMORY_POLL_SECONDS = 0.1
MOST_OUTPUT, MOST_ERRORS = 16 * MIB, 1000
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Ended(NamedTuple):
    limit: str | None  # time or memory, if one was passed
    code: int
    output: bytes
    errors: str
    seconds: float
    cpu_seconds: float
    peak_mib: float


def supervise(work: Callable[[int], None], seconds: float, mib: float, lifeline: int) -> Ended:
    """Run `work(output_fd)` in a child, then kill all that it started.

    Raises EOFError if `lifeline` closes first: whoever wanted the result is gone.
    """
    output, errors = os.pipe(), os.pipe()
    began = time.perf_counter()
    pid = os.fork()
    if pid == 0:
        _child(work, output[1], errors[1], seconds)
    os.close(output[1])
    os.close(errors[1])
    received = {output[0]: bytearray(), errors[0]: bytearray()}
    watched, limit, peak = [*received], None, 0
    next_poll, pause = began + MEMORY_POLL_SECONDS, 0.0001
    try:
        while True:
            ended, status, usage = os.wait4(pid, os.WNOHANG)
            now = time.perf_counter()
            if ended:
                break
            if now >= next_poll:
                next_poll, peak = (
                    now + MEMORY_POLL_SECONDS,
                    max(peak, resident_bytes(descendants())),
                )
            limit = limit or (
                "memory" if peak > mib * MIB else "time" if now - began > seconds else None
            )
            if limit:
                kill_descendants()
            # Closed pipes mean that the exit is moments away.
            wait = min(next_poll, began + seconds) - now if watched and not limit else pause
            pause = pause if watched else min(2 * pause, MEMORY_POLL_SECONDS)
            _receive(watched, received, max(wait, 0), lifeline)
        while _receive(watched, received, 0, lifeline) and time.perf_counter() < now + 1:
            pass
    finally:
        _end_all(pid)
        for pipe in received:
            os.close(pipe)
    peak = max(peak, usage.ru_maxrss * RSS_UNIT)
    return Ended(
        "memory" if peak > mib * MIB else limit,
        os.waitstatus_to_exitcode(status),
        bytes(received[output[0]]),
        received[errors[0]][-MOST_ERRORS:].decode(errors="replace").strip(),
        now - began,
        usage.ru_utime + usage.ru_stime,
        peak / MIB,
    )


def _child(work: Callable[[int], None], output: int, errors: int, seconds: float) -> NoReturn:
    code = 1
    try:
        os.setsid()
        os.dup2(errors, 2)
        # A backstop that holds even if the supervisor is killed.
        with contextlib.suppress(ValueError, OverflowError):
            cpu = math.ceil(seconds * (os.cpu_count() or 1)) + 5
            resource.setrlimit(resource.RLIMIT_CPU, (cpu, cpu))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        work(output)
        code = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def _receive(
    watched: list[int], received: dict[int, bytearray], wait: float, lifeline: int
) -> bool:
    ready = select.select([*watched, lifeline], [], [], wait)[0]
    for pipe in ready:
        if pipe == lifeline:
            raise EOFError
        if data := os.read(pipe, 1 << 16):
            received[pipe] += data
            del received[pipe][:-MOST_OUTPUT]
        else:
            watched.remove(pipe)
    return bool(ready)


def _end_all(pid: int) -> None:
    """Listing processes is slow, so it is done only while some child is left."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                kill_descendants()
