"""Solving one board and checking the answer."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from satcurl.backends import BACKENDS, open_backend
from satcurl.backends.base import Problem, Session
from satcurl.errors import CheckFailed, Stopped
from satcurl.puzzle.board import Board
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.oracle_check import budget_for, judge
from satcurl.solving.result import OracleCheck, Result, Status
from satcurl.solving.search import Method, Search
from satcurl.solving.splitting import solve_with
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
            config.loaded_encoding,
            config.pruning,
            self.backend,
            BACKENDS[config.backend],
            config.branching_order,
            config.seed,
            config.log,
            config.splits,
            config.idles,
        )

    def solve(
        self,
        board: Board,
        strategy: Strategy | None = None,
        watch: Callable[[int], None] = lambda bound: None,
    ) -> Result:
        """Raises CheckFailed, naming the board, if the replay or the oracle disagrees.

        `watch` is told the lower bound as it rises.
        """
        config, began, limits = self.config, time.perf_counter(), self.config.limits()

        def new_search(on_news: Callable[[Search], object]) -> Search:
            return Search(board, config.max_throws, self._method, limits, on_news)

        def run(tell: Callable[[Any], object]) -> Result:
            search = new_search(lambda search: tell((search.lower, search.plan)))
            try:
                stopped = _run(search, strategy or partial(solve_with, self._run_strategy))
                verdict = search.timed("check", self._cross_check, search)
            except CheckFailed as failure:
                raise CheckFailed(failure.cause, board) from None
            return self._result(search, stopped, verdict, began)

        if not config.runs_user_code:
            return run(lambda news: watch(news[0]))
        from satcurl.runtime.guard import guarded

        # A user's code may hang. What it had found by then is all that is left of it.
        last_heard = new_search(lambda search: None)

        def listen(news: tuple[int, str | None]) -> None:
            last_heard.lower, last_heard.plan = news
            watch(last_heard.lower)

        try:
            return guarded(run, limits, listen)
        except Stopped as stopped:
            verdict: OracleCheck = "off" if config.check == "off" else "out of budget"
            return self._result(last_heard, stopped, verdict, began)

    def new_search(self, board: Board, max_throws: int | None, limits: Limits) -> Search:
        return Search(board, max_throws, self._method, limits, lambda search: None)

    def shortest_plan(self, board: Board, max_throws: int, limits: Limits) -> str | None:
        """Without the oracle, and within limits that are already running. Raises Stopped."""
        search = self.new_search(board, max_throws, limits)
        solve_with(self._run_strategy, search)
        return search.plan

    def _run_strategy(self, search: Search) -> None:
        strategy = self.config.plugins["strategy"]
        with strategy.running():
            strategy.function(search)
        if not search.done():
            raise Stopped("crash", f"the {strategy} returned before the board was decided")

    def _result(
        self, search: Search, stopped: Stopped | None, verdict: OracleCheck, began: float
    ) -> Result:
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
            lower_bound=self._in_terms_of_the_limit(search, search.lower),
            oracle=verdict,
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
            verdict, objection = judge(search.board, bound, None, budget, search.limits.check_time)
        except (Stopped, MemoryError):
            return "out of budget"
        if verdict == "disagrees":
            claim = "-1" if unreachable else f"{search.lower} throws"
            claim = claim if search.done() else f"at least {claim}"
            raise CheckFailed(f"the solver claims {claim}, but {objection}")
        return verdict


def _run(search: Search, strategy: Strategy) -> Stopped | None:
    try:
        strategy(search)
    except Stopped as stopped:
        return stopped.with_traceback(None)
    except MemoryError:
        return search.limits.out_of_memory()
    return None
