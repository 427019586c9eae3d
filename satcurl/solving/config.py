"""Everything that says how a board is solved."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

from satcurl.backends import BACKENDS
from satcurl.backends.base import Settings
from satcurl.errors import Stopped, UsageError, check_name
from satcurl.formula.cnf import AT_MOST_ONE, DEFAULT_AT_MOST_ONE
from satcurl.plugins import ENCODING, PRUNING, Choice, Kind, Plugin, load
from satcurl.plugins.pruning import UsersPruning
from satcurl.puzzle.board import Board
from satcurl.reach import DEFAULT_LEVEL, Pruning
from satcurl.runtime.limits import SMALLER_MODEL, Limits
from satcurl.solving.model import BRANCHINGS, DEFAULT_BRANCHING
from satcurl.solving.strategies import DEFAULT_STRATEGY, STRATEGIES

if TYPE_CHECKING:
    from satcurl.solving.search import Search

Check = Literal["budget", "full", "off"]
MAX_SEED = 2**31 - 1
STRATEGY = Kind(
    "strategy",
    "strategy",
    {"strategy": ("search",)},
    STRATEGIES.keys,
    STRATEGIES.__getitem__,
    "docs/writing-a-strategy.md",
)
KINDS = (ENCODING, PRUNING, STRATEGY)


def backends_for(encoding: Plugin) -> list[str]:
    return [name for name, kind in BACKENDS.items() if kind.native or not encoding.native]


@dataclass(frozen=True)
class Config:
    """The options of `satcurl solve`. An impossible combination raises UsageError."""

    max_throws: int | None = 10
    encoding: Choice = "hits"
    backend: str = "cpsat"
    strategy: Choice = DEFAULT_STRATEGY
    prune: Choice = DEFAULT_LEVEL
    amo: str | None = None
    params: Mapping[str, Any] = field(default_factory=dict)
    solver_command: str | None = None
    time_limit: float | None = None
    memory_limit: float | None = None
    seed: int = 0
    check: Check = "budget"
    log: bool = False
    branching: str | None = None
    encoding_params: Mapping[str, Any] = field(default_factory=dict)
    prune_params: Mapping[str, Any] = field(default_factory=dict)
    strategy_params: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_name("back end", self.backend, BACKENDS)
        check_name("branching", self.branching_order, BRANCHINGS)
        check_name("check", self.check, ["budget", "full", "off"])
        check_name("at-most-one lowering", self.amo or DEFAULT_AT_MOST_ONE, AT_MOST_ONE)
        self._check_numbers()
        self._check_types()
        for option, plugin in self.plugins.items():
            # Fixed now, so that an edit to a file cannot change a run halfway.
            object.__setattr__(self, option, plugin.choice)
            object.__setattr__(self, f"{option}_params", plugin.params)
        self._check_combination()

    def __reduce__(self) -> tuple[Any, ...]:
        return Config, tuple(getattr(self, each.name) for each in fields(self))

    @cached_property
    def plugins(self) -> dict[str, Plugin]:
        """The loaded `encoding`, `prune` and `strategy`."""
        return {
            kind.option: load(
                kind,
                getattr(self, kind.option),
                getattr(self, f"{kind.option}_params"),
                self.limits(),
            )
            for kind in KINDS
        }

    @property
    def loaded_encoding(self) -> Plugin:
        return self.plugins["encoding"]

    @property
    def runs_user_code(self) -> bool:
        return not all(plugin.builtin for plugin in self.plugins.values())

    @property
    def branching_order(self) -> str:
        return DEFAULT_BRANCHING if self.branching is None else self.branching

    def pruning(self, board: Board, limits: Limits) -> Pruning:
        plugin = self.plugins["prune"]
        pruning = plugin.function if plugin.builtin else partial(UsersPruning, plugin)
        return pruning(board, limits)

    def run_strategy(self, search: "Search") -> None:
        strategy = self.plugins["strategy"]
        # The bound of a whole long game costs more than its legs do, so `legs` asks for it itself.
        if not (strategy.builtin and strategy.name == "legs"):
            search.relax()
        if not search.done():
            with strategy.running():
                strategy.function(search)
        if not search.done():
            raise Stopped("crash", f"the {strategy} returned before the board was decided")

    def limits(self) -> Limits:
        return Limits(self.time_limit, self.memory_limit, SMALLER_MODEL)

    def settings(self) -> Settings:
        amo = self.amo or DEFAULT_AT_MOST_ONE
        return Settings(self.backend, self.seed, self.params, amo, self.solver_command, self.log)

    def describe(self) -> dict[str, Any]:
        """The options that shape a result, ready for JSON."""
        backend = BACKENDS[self.backend]
        return {
            "max_throws": self.max_throws,
            "encoding": self.loaded_encoding.name,
            "backend": self.backend,
            "strategy": self.plugins["strategy"].name,
            "prune": self.plugins["prune"].name,
            "branching": self.branching_order if backend.branching else None,
            "amo": self.settings().at_most_one if backend.cnf else None,
            "params": dict(self.params),
            **{f"{option}_params": dict(each.params) for option, each in self.plugins.items()},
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

    def _check_types(self) -> None:
        for name in ("params", *(f"{kind.option}_params" for kind in KINDS)):
            value = getattr(self, name)
            if value is None:
                object.__setattr__(self, name, {})
            elif not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
                raise UsageError(f"{name} must be a dictionary of names and values, not {value!r}")
        if not isinstance(self.solver_command, str | None):
            raise UsageError(f"solver_command must be a text, not {self.solver_command!r}")

    def _check_combination(self) -> None:
        """An option that would do nothing is refused."""
        encoding = self.loaded_encoding
        if self.backend not in (backends := backends_for(encoding)):
            raise UsageError(
                f"the {encoding} is written on CP-SAT's own constraints, so it runs on "
                f"{', '.join(backends)} only, not on {self.backend}; "
                "`satcurl list` shows what goes together"
            )
        backend = BACKENDS[self.backend]
        if self.amo is not None and not backend.cnf:
            raise UsageError(f"CP-SAT has its own at-most-one; --amo works with {_able('cnf')}")
        if self.branching is not None and not backend.branching:
            raise UsageError(
                f"{self.backend} takes no branching order; "
                f"--branching works with {_able('branching')}"
            )
        if self.solver_command is not None and not backend.command:
            raise UsageError(f"--solver-command needs --backend {_able('command')}")


def _able(capability: str) -> str:
    return ", ".join(name for name, kind in BACKENDS.items() if getattr(kind, capability))
