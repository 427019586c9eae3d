"""What every back end takes and gives."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from satcurl.errors import Stopped, UsageError
from satcurl.formula.formula import Formula
from satcurl.runtime.limits import Limits

MOST_CONFLICTS = 2**31 - 1  # CaDiCaL takes a C int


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
    needs_presolve: bool = False  # the literals to minimise are no chain that each implies the next


class Answer(NamedTuple):
    """The outcome of one call. With no `solution`, `stopped` or `gave_up` it is "unsatisfiable"."""

    solution: Callable[[int], bool] | None
    statistics: Mapping[str, float | str]
    stopped: Stopped | None = None
    bound: int = 0  # on the objective, when minimising
    gave_up: bool = False  # the conflicts were spent; the session may be asked again
    values: Sequence[int] = ()  # of CP-SAT's variables, which may be integers


class Session(Protocol):
    """One problem, loaded into a solver."""

    variables: int
    constraints: int

    def add_clause(self, literals: Sequence[int]) -> None: ...

    def update(self) -> None:
        """Load the variables and constraints that the problem's Formula has gained."""

    def at_most(self, literals: Sequence[int], k: int) -> int:
        """A literal that, if assumed, allows at most k of the literals to be true."""

    def solve(self, assumption: int, conflicts: int | None = None) -> Answer:
        """Look for a solution in which the literal holds.

        Give up after about `conflicts`. Glucose goes on until its next restart, which may be far.
        """

    def close(self) -> None: ...


class Minimizer(Session, Protocol):
    def minimize(self, literals: Sequence[int], least: int, conflicts: int | None = None) -> Answer:
        """Minimise `least` plus the number of the literals that are false.

        The count of `conflicts` starts again with each better solution or bound.
        """


class Enumerator(Session, Protocol):
    """A solver that starts anew at each call, but can find many solutions in one."""

    def solutions(
        self, assumption: int, shown: Collection[int], most: int
    ) -> tuple[list[Callable[[int], bool]], Stopped | None]:
        """Up to `most` solutions, which tell only the literals `shown`, and what cut them short."""


class Backend(Protocol):
    def __call__(self, problem: Problem, limits: Limits) -> Session: ...


def checked_budget(conflicts: int | None) -> int | None:
    """A number of conflicts that every solver can take."""
    if conflicts is None:
        return None
    if not conflicts >= 1:
        raise UsageError(f"a budget must be at least 1 conflict, not {conflicts!r}")
    return int(min(conflicts, MOST_CONFLICTS))
