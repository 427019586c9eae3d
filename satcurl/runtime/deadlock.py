"""Noticing on Linux that a process can never go on.

A fork copies a pool of threads without its threads, and whoever gives it work then waits for ever.
No library says which pools a user's code holds, so the wait itself is observed.
"""

import os
from pathlib import Path

FUTEX_CALL = {"x86_64": "202", "aarch64": "98"}
FUTEX_PRIVATE = 128  # only a thread of the same process can end such a wait
DEADLOCKED = (
    "the code is deadlocked, as when it uses a pool of threads (such as OpenMP's) that was "
    "started before satcurl forked; start no threads at import, set OMP_NUM_THREADS=1, "
    "or solve without limits and with one job"
)


def stuck_threads(pid: int) -> list[bytes] | None:
    """Each thread's count of context switches if all wait for each other untimed, or else None.

    The same answer twice means that none ran in between, and so that none ever will.
    """
    counters = []
    try:
        for thread in Path(f"/proc/{pid}/task").iterdir():
            call, _, operation, _, timeout, *_ = (thread / "syscall").read_text().split()
            untimed = int(operation, 16) & FUTEX_PRIVATE and timeout == "0x0"
            if call != FUTEX_CALL.get(os.uname().machine) or not untimed:
                return None
            status = (thread / "status").read_bytes().splitlines()
            if b"State:\tS (sleeping)" not in status:  # stopped, as by Ctrl-Z
                return None
            counters += [line for line in status if b"ctxt_switches" in line]
    except (OSError, ValueError):  # it has ended, or it is running
        return None
    return counters
