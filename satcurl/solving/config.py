"""The options of a run, each declared once as a field of `Config`.

The command line, the API's keywords, a study's keys, its records and its labels are all made from
these fields, so a new option is one new field.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple, get_args

from satcurl.backends import BACKENDS
from satcurl.backends.base import Settings
from satcurl.errors import UsageError, check_name
from satcurl.formula.cnf import AT_MOST_ONE, DEFAULT_AT_MOST_ONE
from satcurl.plugins import ENCODING, PRUNING, Choice, Plugin, PluginKind, load
from satcurl.plugins.users_pruning import UsersPruning
from satcurl.puzzle.board import Board
from satcurl.reach import DEFAULT_LEVEL, Pruning
from satcurl.runtime.limits import SMALLER_MODEL, Limits
from satcurl.solving.model import BRANCHINGS, DEFAULT_BRANCHING
from satcurl.solving.strategies import DEFAULT_STRATEGY, STRATEGIES

Parameters = Mapping[str, Any]
MAX_SEED = 2**31 - 1
STRATEGY = PluginKind(
    "strategy",
    "strategy",
    {"strategy": ("search",)},
    STRATEGIES.keys,
    STRATEGIES.__getitem__,
    "docs/writing-a-strategy.md",
)
KINDS = (ENCODING, PRUNING, STRATEGY)


class NeedsCpsat(UsageError):
    """A native encoding was given another back end."""


def backends_for(encoding: Plugin) -> list[str]:
    return [name for name, kind in BACKENDS.items() if kind.native or not encoding.native]


class Option(NamedTuple):
    """What the interfaces know about a field of `Config`."""

    help: str
    metavar: str = "NAME"
    # Entrants differ in their method. A study sets the run's options for all of its entrants.
    scope: Literal["method", "run", "output"] = "method"
    choices: Collection[str] = ()
    needs: str = ""  # the capability without which a back end has no use for it
    owner: str = ""  # for parameters, the option that chooses who gets them
    when_off: str = ""  # for a switch, what a label says of an entrant without it
    type: Any = None  # the field's annotation


def _option(default: object, *about: Any, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(*about, **more)})


def _plugin(default: str) -> Any:
    return _option(default, f"a name from `satcurl list`, or your own FILE.py ({default})")


def _parameters(owner: str, noun: str) -> Any:
    option = Option(f"set a parameter of the {noun}; may be repeated", "NAME=VALUE", owner=owner)
    return field(default_factory=dict, metadata={"option": option})


def _one_of(choices: Collection[str], what: str, usual: str, needs: str = "") -> Any:
    """One that only some back ends take is None unless it was given."""
    help = f"{what}: {', '.join(choices)} ({usual})"
    return _option(None if needs else usual, help, choices=choices, needs=needs)


@dataclass(frozen=True)
class Config:
    """The options of `satcurl solve`. An impossible combination raises UsageError."""

    max_throws: int | None = _option(10, "the throw limit, or none for no limit (10)", "N", "run")
    encoding: Choice = _plugin("hits")
    encoding_params: Parameters = _parameters("encoding", "encoding")
    backend: str = _one_of(BACKENDS, "the solver", "cpsat")
    params: Parameters = _parameters("backend", "back end's solver")
    strategy: Choice = _plugin(DEFAULT_STRATEGY)
    strategy_params: Parameters = _parameters("strategy", "strategy")
    prune: Choice = _plugin(DEFAULT_LEVEL)
    prune_params: Parameters = _parameters("prune", "pruning level")
    branching: str | None = _one_of(
        BRANCHINGS, "CP-SAT's branching order", DEFAULT_BRANCHING, needs="branching"
    )
    amo: str | None = _one_of(
        AT_MOST_ONE, "at-most-one for SAT solvers", DEFAULT_AT_MOST_ONE, needs="cnf"
    )
    solver_command: str | None = _option(
        None, "the DIMACS solver of --backend external (cadical)", "COMMAND", needs="command"
    )
    split: bool | None = _option(
        None,
        f"split a long game into parts that are solved alone (with {DEFAULT_STRATEGY}, and with "
        "your own strategy)",
        when_off="no splitting",
    )
    idle: bool | None = _option(
        None,
        f"use models with idle steps (with {DEFAULT_STRATEGY}, if the encoding supports them)",
        when_off="no idle steps",
    )
    time_limit: float | None = _option(
        None, "per board, building and checking included", "SECONDS", "run"
    )
    memory_limit: float | None = _option(None, "per board", "MIB", "run")
    seed: int = _option(0, "the random seed (0)", "N", "run")
    check: Literal["budget", "full", "off"] = _option(
        "budget", "how far the oracle searches", scope="output", choices=("budget", "full", "off")
    )
    log: bool = _option(False, "the solver's log, on standard error", scope="output")

    def __post_init__(self) -> None:
        for name, option in OPTIONS.items():
            object.__setattr__(self, name, _checked(name, option, getattr(self, name)))
        for name, plugin in self.plugins.items():
            # Fixed now, so that an edit to a file cannot change a run halfway.
            object.__setattr__(self, name, plugin.choice)
            object.__setattr__(self, f"{name}_params", plugin.params)
        self._check_combination()

    @classmethod
    def from_keywords(cls, **options: Any) -> "Config":
        for name in options:
            check_name("option", name, OPTIONS)
        return cls(**options)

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

    @property
    def splits(self) -> bool:
        """Whether a long game may be split into parts that are solved alone."""
        if self.split is None:
            return self.strategy == DEFAULT_STRATEGY or not self.plugins["strategy"].builtin
        return self.split

    @property
    def idles(self) -> bool:
        """Whether models with idle steps may be used."""
        if self.idle is None:
            return self.strategy == DEFAULT_STRATEGY and self.loaded_encoding.idle_steps
        return self.idle

    def pruning(self, board: Board, limits: Limits) -> Pruning:
        plugin = self.plugins["prune"]
        pruning = plugin.function if plugin.builtin else partial(UsersPruning, plugin)
        return pruning(board, limits)

    def limits(self) -> Limits:
        return Limits(self.time_limit, self.memory_limit, SMALLER_MODEL)

    def settings(self) -> Settings:
        amo = self.amo or DEFAULT_AT_MOST_ONE
        return Settings(self.backend, self.seed, self.params, amo, self.solver_command, self.log)

    def describe(self) -> dict[str, Any]:
        """The options that shape a result, with those left unset resolved, ready for JSON."""
        resolved: dict[str, Any] = {
            **{name: plugin.name for name, plugin in self.plugins.items()},
            "branching": self.branching_order,
            "amo": self.settings().at_most_one,
            "split": self.splits,
            "idle": self.idles,
        }
        values: dict[str, Any] = {
            name: resolved.get(name, getattr(self, name)) if takes(self.backend, name) else None
            for name in options_of("method", "run")
        }
        return {name: dict(each) if OPTIONS[name].owner else each for name, each in values.items()}

    def _check_combination(self) -> None:
        """An option that would do nothing is refused."""
        encoding = self.loaded_encoding
        if self.backend not in (backends := backends_for(encoding)):
            raise NeedsCpsat(
                f"the {encoding} is written on CP-SAT's own constraints, so it runs on "
                f"{', '.join(backends)} only, not on {self.backend}; "
                "`satcurl list` shows what goes together"
            )
        if self.idle and not encoding.idle_steps:
            raise UsageError(
                f"--idle needs an encoding that declares IDLE_STEPS = True; the {encoding} does not"
            )
        for name in OPTIONS:
            if getattr(self, name) is not None and not takes(self.backend, name):
                able = ", ".join(backend for backend in BACKENDS if takes(backend, name))
                raise UsageError(
                    f"{flag(name)} has no effect on {self.backend}; it works with --backend {able}"
                )


OPTIONS: dict[str, Option] = {
    each.name: each.metadata["option"]._replace(type=each.type) for each in fields(Config)
}


def options_of(*scopes: str) -> dict[str, Option]:
    return {name: option for name, option in OPTIONS.items() if option.scope in scopes}


def flag(name: str) -> str:
    """An option as it is spelled on the command line, which takes parameters one at a time."""
    return "--" + name.replace("params", "param").replace("_", "-")


def takes(backend: str, option: str) -> bool:
    needs = OPTIONS[option].needs
    return not needs or getattr(BACKENDS.get(backend), needs, False)


def _checked(name: str, option: Option, value: Any) -> Any:
    """The value to keep for a field. Raises UsageError unless it suits the field's type."""
    if option.type is Choice or (value is None and type(None) in get_args(option.type)):
        return value
    if option.choices:
        check_name({"backend": "back end"}.get(name, name), value, option.choices)
        return value
    if option.type in (int, int | None):
        highest = MAX_SEED if name == "seed" else math.inf
        if hasattr(value, "__index__") and 0 <= value <= highest:
            return int(value)
        wanted = "a whole number from 0 " + ("up" if highest == math.inf else f"to {highest}")
    elif option.type == float | None:
        if isinstance(value, int | float) and 0 < value < math.inf:
            return value
        wanted = "a number above 0"
    elif option.type in (bool, bool | None):
        if value in (True, False, None):
            return bool(value)
        wanted = "True or False"
    elif option.type is Parameters:
        if value is None or (isinstance(value, Mapping) and all(type(k) is str for k in value)):
            return dict(value or {})
        wanted = "a dictionary of names and values"
    elif isinstance(value, str):
        return value
    else:
        wanted = "a text"
    raise UsageError(f"{name} must be {wanted}, not {value!r}")
