"""Solving one board and checking the answer."""

import copy
import math
import time
from collections.abc import Callable
from typing import Any

from satcurl.backends import BACKENDS, open_backend
from satcurl.backends.base import Problem, Session
from satcurl.errors import CheckFailed, Stopped
from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle_check import budget_for, judge_if_hopeful
from satcurl.runtime.limits import Limits
from satcurl.solving import main_loop
from satcurl.solving.call_log import CallLog
from satcurl.solving.config import Config
from satcurl.solving.result import OracleCheck, Result, Status
from satcurl.solving.search import Method, Search
from satcurl.solving.strategies import Strategy


class Solver:
    """A configuration with its back end imported and checked, ready for any number of boards."""

    def __init__(
        self, config: Config, on_problem: Callable[[Problem], object] | None = None
    ) -> None:
        """`on_problem` is shown each problem before the back end loads it."""
        self.config = config
        self.backend = backend = open_backend(config.settings())
        if on_problem:

            def show_and_load(problem: Problem, limits: Limits) -> Session:
                on_problem(problem)
                return backend(problem, limits)

            self.backend = show_and_load
        self._method = Method(
            encoding=config.loaded_encoding,
            pruning=config.pruning,
            strategy=config.plugins["strategy"],
            backend=self.backend,
            incremental=BACKENDS[config.backend].incremental,
            branching=config.branching_order,
            seed=config.seed,
            legs=config.splits,
            last_room=config.splits,
            idles=config.idles,
        )

    def with_jobs(self, jobs: int) -> "Solver":
        """The same solver, but it may spread the legs of a board over so many processes."""
        solver = copy.copy(self)
        solver._method = self._method._replace(jobs=jobs)
        return solver

    def new_search(self, board: Board, max_throws: int | None, limits: Limits) -> Search:
        return Search(board, max_throws, self._method, limits, CallLog(self.config.log))

    def solve(
        self,
        board: Board,
        strategy: Strategy | None = None,
        watch: Callable[[int], object] = lambda bound: None,
    ) -> Result:
        """Raises CheckFailed, naming the board, if the replay or the oracle disagrees.

        `watch` is told the lower bound as it rises.
        """
        config, began, limits = self.config, time.perf_counter(), self.config.limits()

        def run(send_progress: Callable[[Any], object]) -> Result:
            search = self.new_search(board, config.max_throws, limits)
            search.watch = lambda bounds: send_progress((bounds.lower, bounds.plan))
            try:
                stopped = _run(search, strategy or main_loop.solve)
                oracle = search.log.timed("check", self._cross_check, search)
            except CheckFailed as failure:
                raise CheckFailed(failure.cause, board, failure.plan) from None
            return self._result(search, stopped, oracle, began)

        if not config.runs_user_code:
            return run(lambda progress: watch(progress[0]))
        from satcurl.runtime.guard import guarded

        # A user's code may hang. What it had found by then is all that is left of it.
        last_heard = self.new_search(board, config.max_throws, limits)

        def listen(progress: tuple[int, str | None]) -> None:
            last_heard.lower, last_heard.plan = progress
            watch(last_heard.lower)

        try:
            return guarded(run, limits, listen)
        except Stopped as stopped:
            oracle: OracleCheck = "off" if config.check == "off" else "out of budget"
            return self._result(last_heard, stopped, oracle, began)

    def _result(
        self, search: Search, stopped: Stopped | None, oracle: OracleCheck, began: float
    ) -> Result:
        status: Status
        if search.done():
            status, stopped = "optimal" if search.plan else "unreachable", None
        else:
            status = "feasible" if search.plan else "unknown"
        largest = max(search.calls, key=lambda call: call["variables"], default={})
        seconds = {**search.log.seconds, "total": time.perf_counter() - began}
        relaxed = search.relaxed_bound
        return Result(
            status=status,
            throws=len(search.plan) if search.plan else None,
            plan=search.plan,
            lower_bound=self._in_terms_of_the_limit(search, search.lower),
            oracle=oracle,
            board=search.board,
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

    def _cross_check(self, search: Search) -> OracleCheck:
        """The replay vouches for the plan, so the oracle looks for one below the lower bound."""
        config = self.config
        if config.check == "off":
            return "off"
        unreachable = search.done() and not search.plan
        bound: int | None = search.lower
        if unreachable:
            bound = None if config.max_throws is None else config.max_throws + 1
        budget = math.inf if config.check == "full" else budget_for(search.calls)
        try:
            search.limits.check_time()
            oracle, objection = judge_if_hopeful(
                search.board, bound, budget, search.limits.check_time
            )
        except (Stopped, MemoryError):
            return "out of budget"
        if oracle == "disagrees":
            claim = "-1" if unreachable else f"{search.lower} throws"
            claim = claim if search.done() else f"at least {claim}"
            raise CheckFailed(f"the solver claims {claim}, but {objection}")
        return oracle


def _run(search: Search, strategy: Strategy) -> Stopped | None:
    try:
        strategy(search)
    except Stopped as stopped:
        return stopped.with_traceback(None)
    except MemoryError:
        return search.limits.out_of_memory()
    return None
