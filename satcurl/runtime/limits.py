"""The time and memory that one board may use."""

import math
import sys
import time
from pathlib import Path

from satcurl.errors import Stopped

MIB = 1 << 20
# Work below this size runs without asking the system how much memory is free.
ALWAYS_FITS = 64 * MIB
SMALLER_MODEL = (
    "lower --max-throws, keep the default --prune, --strategy and --encoding, "
    "or allow more with --memory-limit"
)


class Limits:
    """A deadline that starts now, and a memory allowance. Checks raise `Stopped`."""

    def __init__(self, seconds: float | None = None, mib: float | None = None) -> None:
        self.seconds = seconds
        self._deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        self._bytes = None if mib is None else mib * MIB

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def check_time(self) -> None:
        if time.monotonic() >= self._deadline:
            raise self.out_of_time()

    def out_of_time(self) -> Stopped:
        return Stopped("time", f"the time limit of {self.seconds:g} s ran out")

    def check_room(self, estimate: float, what: str) -> None:
        """Refuse work that is estimated to take more bytes than are allowed."""
        self.check_time()
        if self._bytes is None and estimate < ALWAYS_FITS:
            return
        if estimate > (allowed := self._allowance()):
            raise Stopped(
                "memory",
                f"{what} needs about {estimate / MIB:,.0f} MiB of memory or more, "
                f"and {allowed / MIB:,.0f} MiB are allowed; {SMALLER_MODEL}",
            )

    def check_memory_in_use(self) -> None:
        """Stop a solver that has outgrown the allowance, as no solver here enforces one."""
        from satcurl.runtime.processes import own_bytes

        if own_bytes() > (allowed := self._allowance()):
            raise Stopped(
                "memory", f"the solver outgrew {allowed / MIB:,.0f} MiB of memory; {SMALLER_MODEL}"
            )

    def _allowance(self) -> float:
        if self._bytes is None:
            self._bytes = default_allowance_mib() * MIB
        return self._bytes


def default_allowance_mib() -> int:
    """80% of what this process can grow to: free memory, capped by `ulimit -v` and its cgroup."""
    import psutil

    process = psutil.Process()
    used = process.memory_info()
    caps = [psutil.virtual_memory().available + used.rss]
    if sys.platform == "linux":
        address_space = process.rlimit(psutil.RLIMIT_AS)[0]
        if address_space != psutil.RLIM_INFINITY:
            caps.append(address_space - used.vms + used.rss)
        cgroup = Path("/sys/fs/cgroup/memory.max")
        if cgroup.exists() and (cap := cgroup.read_text().strip()).isdigit():
            caps.append(int(cap))
    return int(0.8 * min(caps) / MIB)
