"""What every back end takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from satcurl.errors import Stopped
from satcurl.formula.formula import Formula
from satcurl.runtime.limits import Limits

# How often a waiting parent looks at the limits, and how long before it first looks at memory.
POLL_SECONDS = 0.1
MEMORY_POLL_SECONDS = 0.5


class Settings(NamedTuple):
    name: str
    seed: int
    params: Mapping[str, Any]
    at_most_one: str
    command: str | None
    log: bool


class Problem(NamedTuple):
    """A Formula, or a CP-SAT proto whose variable i is literal i + 1 and whose first is TRUE."""

    model: Formula | Any
    branching: list[int]  # literals to try in order, for back ends that take an order
    wide: bool = False  # so many positions per step that the order is a poor guide


class Answer(NamedTuple):
    """Without a `solution` and without `stopped`, the problem is proved unsatisfiable."""

    solution: Callable[[int], bool] | None
    statistics: Mapping[str, float | str]
    stopped: Stopped | None = None
    bound: int = 0  # on the objective, when minimising


class Session(Protocol):
    """One problem, loaded into a solver."""

    variables: int
    constraints: int

    def add_clause(self, literals: Sequence[int]) -> None: ...

    def solve(self, assumption: int) -> Answer: ...

    def close(self) -> None: ...


class Backend(Protocol):
    def __call__(self, problem: Problem, limits: Limits) -> Session: ...


def wait_within(limits: Limits, finished: Callable[[float], bool]) -> None:
    """Wait until `finished(seconds)` is true. Raises Stopped at a limit."""
    limits.wait(finished)
