"""What every back end takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from satcurl.errors import Stopped
from satcurl.formula.formula import Formula
from satcurl.runtime.limits import Limits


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
    branching: list[int]  # literals to try in order; if empty, the solver chooses


class Answer(NamedTuple):
    """The outcome of one call. No `solution` and no `stopped` means unsatisfiable."""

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


class Minimizer(Session, Protocol):
    def minimize(self, literals: Sequence[int], least: int) -> Answer:
        """Minimise `least` plus the number of the literals that are false."""


class Backend(Protocol):
    def __call__(self, problem: Problem, limits: Limits) -> Session: ...
