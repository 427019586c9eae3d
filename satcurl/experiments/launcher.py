"""A process that has imported what a run needs, and forks once per run.

Forking here, not in the bench or in a Dask worker, keeps threads, the folder's lock and unrelated
libraries out of the runs. Jobs and records travel as JSON lines. When the sender goes away, even
by `kill -9`, the launcher kills its run and ends.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
from typing import Any

from satcurl.errors import SatcurlError, UsageError
from satcurl.experiments.records import failure
from satcurl.experiments.store import Record

_of_this_thread = threading.local()
_all: list["subprocess.Popen[bytes]"] = []


def run_job(job: dict[str, Any]) -> Record:
    """Run a job in one of this thread's launchers."""
    record: Record = job["record"]
    payload = job["payload"]
    # Entrants share a launcher only if they import the same, or memory figures would mix.
    own_imports = payload.get("source") or payload.get("native")
    flavour = record["kind"], record["source_hash"] if own_imports else None
    launchers = vars(_of_this_thread).setdefault("launchers", {})
    if flavour not in launchers or launchers[flavour].poll() is not None:
        launchers[flavour] = _start()
    launcher = launchers[flavour]
    with (
        contextlib.suppress(BrokenPipeError),
        open(launcher.stdin.fileno(), "wb", closefd=False) as pipe,
    ):
        pipe.write(json.dumps(job).encode() + b"\n")
    line = launcher.stdout.readline()
    if not line.endswith(b"\n"):
        return record | failure("crash", f"its launcher ended with code {launcher.wait()}")
    reply: Record = json.loads(line)
    if "refusal" in reply:
        raise UsageError(reply["refusal"])
    return reply


def stop_launchers() -> None:
    while _all:
        launcher = _all.pop()
        assert launcher.stdin is not None
        launcher.stdin.close()
        launcher.wait()


def _start() -> "subprocess.Popen[bytes]":
    # -P: a stray module in the working folder must not replace a library.
    command = [sys.executable, "-P", "-m", __name__]
    pipe = subprocess.PIPE
    _all.append(
        launcher := subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
    )
    return launcher


def _serve() -> None:
    from satcurl.experiments.measure import measure
    from satcurl.runtime.processes import adopt_orphans

    adopt_orphans()
    # What an encoding reads or prints must not touch the conversation.
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.register_at_fork(
        after_in_child=lambda: os.dup2(nowhere, replies.fileno(), inheritable=False)
    )
    with contextlib.suppress(EOFError, BrokenPipeError):
        for line in jobs:
            try:
                reply = measure(json.loads(line), lifeline=jobs.fileno())
            except (SatcurlError, OSError) as error:
                # This machine is at fault, not the entrant, so nothing is recorded.
                reply = {"refusal": f"a run could not be started: {error}"}
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()
    os._exit(0)


if __name__ == "__main__":
    _serve()
