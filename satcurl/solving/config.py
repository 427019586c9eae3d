"""Everything that says how a board is solved."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from satcurl.backends import BACKENDS
from satcurl.backends.base import Settings
from satcurl.errors import UsageError, check_name
from satcurl.formula.cnf import AT_MOST_ONE, DEFAULT_AT_MOST_ONE
from satcurl.plugins import Encoding, load_encoding
from satcurl.reach.levels import LEVELS
from satcurl.runtime.limits import Limits
from satcurl.solving.strategies import STRATEGIES

Check = Literal["budget", "full", "off"]
MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class Config:
    """The options of `satcurl solve`. An impossible combination raises UsageError."""

    max_throws: int | None = 10
    encoding: str | os.PathLike[str] | Encoding = "hits"
    backend: str = "cpsat"
    strategy: str = "windows"
    prune: str = "mutex"
    amo: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    solver_command: str | None = None
    time_limit: float | None = None
    memory_limit: float | None = None
    seed: int = 0
    check: Check = "budget"
    log: bool = False

    def __post_init__(self) -> None:
        check_name("back end", self.backend, BACKENDS)
        check_name("strategy", self.strategy, STRATEGIES)
        check_name("pruning level", self.prune, LEVELS)
        check_name("check", self.check, ["budget", "full", "off"])
        check_name("at-most-one lowering", self.amo or DEFAULT_AT_MOST_ONE, AT_MOST_ONE)
        self._check_numbers()
        # Loaded once, so that an edit to the file cannot change a run halfway.
        object.__setattr__(self, "encoding", load_encoding(self.encoding))
        self._check_combination()

    @property
    def loaded_encoding(self) -> Encoding:
        return load_encoding(self.encoding)

    def limits(self) -> Limits:
        return Limits(self.time_limit, self.memory_limit)

    def settings(self) -> Settings:
        amo = self.amo or DEFAULT_AT_MOST_ONE
        return Settings(self.backend, self.seed, self.params, amo, self.solver_command, self.log)

    def describe(self) -> dict[str, Any]:
        """The options that shape a result, ready for JSON."""
        return {
            "max_throws": self.max_throws,
            "encoding": self.loaded_encoding.name,
            "backend": self.backend,
            "strategy": self.strategy,
            "prune": self.prune,
            "amo": None if self.backend == "cpsat" else self.settings().at_most_one,
            "params": dict(self.params),
            "solver_command": self.solver_command,
            "seed": self.seed,
            "time_limit": self.time_limit,
            "memory_limit": self.memory_limit,
        }

    def _check_numbers(self) -> None:
        for name, highest in (("max_throws", math.inf), ("seed", MAX_SEED)):
            value = getattr(self, name)
            if value is None and name == "max_throws":
                continue
            if not hasattr(value, "__index__") or not 0 <= value <= highest:
                most = "up" if highest == math.inf else f"to {highest}"
                raise UsageError(f"{name} must be a whole number from 0 {most}, not {value!r}")
            object.__setattr__(self, name, int(value))
        for name in ("time_limit", "memory_limit"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and 0 < value < math.inf):
                raise UsageError(f"{name} must be a number above 0, not {value!r}")

    def _check_combination(self) -> None:
        encoding = self.loaded_encoding
        if self.backend not in encoding.backends():
            raise UsageError(
                f"the encoding {encoding.name} is written on CP-SAT's own constraints, so it runs "
                f"on cpsat only, not on {self.backend}; `satcurl list` shows what goes together"
            )
        if self.params and self.backend != "cpsat":
            raise UsageError(f"--param sets CP-SAT's parameters; use cpsat, not {self.backend}")
        if self.amo and self.backend == "cpsat":
            raise UsageError(
                "CP-SAT has its own at-most-one; --amo works with cadical, glucose, kissat "
                "and external"
            )
        if self.solver_command and self.backend != "external":
            raise UsageError("--solver-command needs --backend external")
