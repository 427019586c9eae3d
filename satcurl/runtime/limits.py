"""Limits on the time and the memory of one piece of work."""

import math
import time
from collections.abc import Callable

from satcurl.errors import Stopped
from satcurl.runtime.machine import free_bytes, heap_bytes

MIB = 1 << 20
# Work below this size runs without asking the system how much memory is free.
ALWAYS_FITS = 32 * MIB
SHARE_OF_FREE_MEMORY = 0.8
POLL_SECONDS = 0.01
# The least that one literal takes, in a formula and in the solver that loads it together.
BYTES_PER_LITERAL = 100
SMALLER_MODEL = (
    "lower --max-throws, keep the default --prune, --strategy and --encoding, "
    "or allow more with --memory-limit"
)
_share = math.inf


class Limits:
    """A deadline and a memory allowance, both counted from now. Checks raise `Stopped`.

    Memory that the process already holds is not the work's own, and does not count. Without `mib`
    the work may take 80% of what is free. `advice` ends each message about memory.
    """

    def __init__(
        self, seconds: float | None = None, mib: float | None = None, advice: str = ""
    ) -> None:
        self.seconds, self.mib, self._advice = seconds, mib, advice
        now = time.monotonic()
        self._deadline = now + (math.inf if seconds is None else seconds)
        self._next_look = min(now + POLL_SECONDS, self._deadline)
        self._allowed = None if mib is None else mib * MIB
        self._held_before = heap_bytes()

    def share(self, jobs: int) -> "Limits":
        """For one of so many children: the same deadline, and its part of the memory left."""
        mib = self.mib and (self.mib - self._grown() / MIB) / jobs
        part = Limits(self.seconds, mib, self._advice)
        part._deadline, part._next_look = self._deadline, 0
        return part

    def restart(self, seconds: float) -> None:
        """Set the deadline anew, so many seconds from now."""
        self.seconds, self._deadline = seconds, time.monotonic() + seconds

    def seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def check_time(self) -> None:
        """Call this often in long loops. It is cheap, and every 10 ms it checks the memory too."""
        if (now := time.monotonic()) >= self._next_look:
            if now >= self._deadline:
                raise self.out_of_time()
            self._next_look = min(now + POLL_SECONDS, self._deadline)
            self.check_memory()

    def check_memory(self, in_children: float = 0) -> None:
        held = self._grown() + in_children
        if held > (allowed := self._allowance(held, held)):
            raise self.out_of_memory(f"the work outgrew {allowed / MIB:,.0f} MiB of memory")

    def check_size(self, literals: float, what: str) -> None:
        """Refuse at once a formula of so many literals that it cannot fit."""
        self.check_time()
        size = literals * BYTES_PER_LITERAL
        if size > (allowed := self._allowance(size)):
            raise self.out_of_memory(
                f"{what} needs about {size / MIB:,.0f} MiB of memory or more, "
                f"and {allowed / MIB:,.0f} MiB are allowed"
            )

    def wait(self, finished: Callable[[float], bool], grace: float = 0) -> None:
        """Call `finished(timeout)` until it is true, or until `grace` seconds past the deadline."""
        while not finished(max(0, min(POLL_SECONDS, self.seconds_left() + grace))):
            if self.seconds_left() + grace <= 0:
                raise self.out_of_time()
            self.check_memory()

    def out_of_time(self) -> Stopped:
        return Stopped("time", f"the time limit of {self.seconds:g} s ran out")

    def out_of_memory(self, cause: str = "the system ran out of memory") -> Stopped:
        return Stopped("memory", f"{cause}; {self._advice}" if self._advice else cause)

    def _grown(self) -> int:
        return max(0, heap_bytes() - self._held_before)

    def _allowance(self, wanted: float, held: float | None = None) -> float:
        """The bytes that the work may take.

        The default is set when the work first wants more than ALWAYS_FITS. It is a share of the
        free memory plus what the work already holds.
        """
        if self._allowed is None:
            if wanted <= ALWAYS_FITS:
                return ALWAYS_FITS
            room = free_bytes() + (self._grown() if held is None else held)
            self._allowed = min(_share, SHARE_OF_FREE_MEMORY * room)
        return self._allowed


def default_allowance_mib(jobs: int) -> int:
    """The memory for each of so many jobs that run at the same time."""
    return max(1, int(min(_share, SHARE_OF_FREE_MEMORY * free_bytes()) / MIB / jobs))


def cap_default_allowance(mib: float) -> None:
    """Cap the default allowance in this process, which is one job of several."""
    global _share
    _share = mib * MIB
