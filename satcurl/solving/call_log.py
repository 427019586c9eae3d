"""What solving one board has cost: the calls of the solver, and the seconds of each phase."""

import copy
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

PHASES = ("prune", "build", "load", "solve", "check")
Value = TypeVar("Value")


class CallLog:
    def __init__(self, verbose: bool = False) -> None:
        self.calls: list[dict[str, Any]] = []
        self.seconds = dict.fromkeys(PHASES, 0.0)
        self._verbose, self._is_piece, self._throws_before = verbose, False, 0

    def for_piece(self, throws_before: int) -> "CallLog":
        """The same log, for a piece of the game that begins after so many throws."""
        log = copy.copy(self)
        log._is_piece, log._throws_before = True, self._throws_before + throws_before
        return log

    def take_over(self, other: "CallLog") -> None:
        """Add the calls and the seconds of a log that a worker has kept."""
        for call in other.calls:
            self.record(**{**call, "part": True})
        for phase in set(PHASES) - {"solve"}:
            self.seconds[phase] += other.seconds[phase]

    def timed(self, phase: str, work: Callable[..., Value], *arguments: Any) -> Value:
        began = time.perf_counter()
        try:
            return work(*arguments)
        finally:
            self.seconds[phase] += time.perf_counter() - began

    def record(self, shortest: int, horizon: int, **details: Any) -> None:
        """Note a call that asked for a plan of `shortest` to `horizon` throws."""
        call = {
            "shortest": self._throws_before + shortest,
            "horizon": self._throws_before + horizon,
            "part": self._is_piece,
            **details,
        }
        self.calls.append(call)
        self.seconds["solve"] += call["seconds"]
        if self._verbose:
            print("satcurl:", *(f"{key}={value}" for key, value in call.items()), file=sys.stderr)
