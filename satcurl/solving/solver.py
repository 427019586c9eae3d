"""Solving one board and checking the answer."""

import math
import time
from collections.abc import Callable

from satcurl.backends import open_backend
from satcurl.errors import CheckFailed, Stopped
from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import OutOfBudget, fewest_throws
from satcurl.runtime.limits import SMALLER_MODEL
from satcurl.solving.config import Check, Config
from satcurl.solving.result import Result, Status, Verdict
from satcurl.solving.search import Search
from satcurl.solving.strategies import STRATEGIES, Strategy

CONTEST_SIDE, CONTEST_THROWS = 20, 10
ORACLE_BUDGET = 4000  # positions, beyond contest boards


class Solver:
    """A configuration with its back end imported and checked, ready for any number of boards."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.backend = open_backend(config.settings())

    def __reduce__(self) -> tuple[type["Solver"], tuple[Config]]:
        return Solver, (self.config,)

    def solve(
        self,
        board: Board,
        strategy: Strategy | None = None,
        watch: Callable[[int], None] = lambda bound: None,
    ) -> Result:
        """Raises CheckFailed, naming the board, if the replay or the oracle disagrees.

        `watch` is told the lower bound as it rises.
        """
        began = time.perf_counter()
        search = Search(board, self.config, self.backend, watch)
        try:
            stopped = _run(search, strategy or STRATEGIES[self.config.strategy])
            lower = self._in_terms_of_the_limit(search, search.lower)
            verdict = search.timed("check", self._cross_check, search)
        except CheckFailed as failure:
            raise CheckFailed(failure.cause, board) from None
        status: Status
        if search.done():
            status, stopped = "optimal" if search.plan else "unreachable", None
        else:
            status = "feasible" if search.plan else "unknown"
        largest = max(search.calls, key=lambda call: call["variables"], default={})
        seconds = {**search.seconds, "total": time.perf_counter() - began}
        relaxed = search.relaxed_bound
        return Result(
            status=status,
            throws=len(search.plan) if search.plan else None,
            plan=search.plan,
            lower_bound=lower,
            oracle=verdict,
            board=board,
            decided_by=("solver" if search.calls else "bound") if search.done() else None,
            relaxed_bound=relaxed and self._in_terms_of_the_limit(search, relaxed),
            variables=largest.get("variables", 0),
            constraints=largest.get("constraints", 0),
            stopped_by=stopped.cause if stopped else None,
            reason=str(stopped) if stopped else None,
            config=self.config.describe(),
            calls=search.calls,
            seconds={phase: round(spent, 6) for phase, spent in seconds.items()},
        )

    def _in_terms_of_the_limit(self, search: Search, bound: int) -> int:
        """A bound above the longest possible plan rules out the user's whole limit."""
        if bound <= search.limit:
            return bound
        limit = self.config.max_throws
        return (search.board.throw_limit(None) if limit is None else limit) + 1

    def _cross_check(self, search: Search) -> Verdict:
        """The replay vouches for the plan, so the oracle looks for one below the lower bound."""
        board, config = search.board, self.config
        unreachable = search.done() and not search.plan
        depth = board.throw_limit(config.max_throws) if unreachable else search.lower - 1
        try:
            search.limits.check_time()
            verdict, found = ask_oracle(board, depth, config.check, search.limits.check_time)
        except Stopped:
            return "off" if config.check == "off" else "out of budget"
        if found is not None:
            claim = "-1" if unreachable else f"{search.lower} throws"
            claim = claim if search.done() else f"at least {claim}"
            raise CheckFailed(f"the solver claims {claim}, but the oracle wins in {found}")
        return verdict


def ask_oracle(
    board: Board, depth: int, check: Check, heartbeat: Callable[[], None] = lambda: None
) -> tuple[Verdict, int | None]:
    """Whether the oracle finished, and the fewest throws that it found within `depth`."""
    if check == "off":
        return "off", None
    contest = max(board.width, board.height) <= CONTEST_SIDE and depth <= CONTEST_THROWS
    budget = math.inf if contest or check == "full" else ORACLE_BUDGET
    try:
        return "agrees", fewest_throws(board, depth, budget, heartbeat)
    except OutOfBudget as cut_short:
        return "out of budget", cut_short.best


def _run(search: Search, strategy: Strategy) -> Stopped | None:
    try:
        search.relax()
        if not search.done():
            strategy(search)
    except Stopped as stopped:
        return stopped.with_traceback(None)
    except MemoryError:
        return Stopped("memory", f"the system ran out of memory; {SMALLER_MODEL}")
    return None
