"""Solving a board, and finding out what else a user asks about it."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from satcurl.errors import UsageError
from satcurl.puzzle.board import Board
from satcurl.runtime.parallel import jobs_at_once, ordered_map
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver

if TYPE_CHECKING:
    from satcurl.answers.explanation import Explanation

DEFAULT_MAX_PLANS = 100


@dataclass(frozen=True)
class Questions:
    """What to find out about each board besides its answer. `max_plans` implies `all_plans`."""

    all_plans: bool = False
    max_plans: int | None = None
    why: bool = False  # at once, rather than on first use

    def __post_init__(self) -> None:
        most = self.max_plans
        if most is not None and not (hasattr(most, "__index__") and most >= 1):
            raise UsageError(f"max_plans must be a whole number from 1 up, not {most!r}")

    def answer(
        self,
        solver: Solver,
        board: Board,
        watch: Callable[[int], object] = lambda bound: None,
        before_listing: Callable[[Result], object] = lambda result: None,
    ) -> Result:
        """`watch` is told the rising lower bound, and `before_listing` the result without plans."""
        listing = self.all_plans or self.max_plans
        limits = solver.config.limits() if listing else None  # for the solve and the list together
        result = replace(solver.solve(board, watch=watch), _explain=_explain)
        if limits:
            from satcurl.answers.plan_list import shortest_plans

            before_listing(result)
            most = self.max_plans or DEFAULT_MAX_PLANS
            plans, whole, stopped = shortest_plans(solver, result, most, limits)
            result = replace(result, plans=plans, all_plans_listed=whole)
            if stopped:
                result = replace(result, stopped_by=stopped.cause, reason=str(stopped))
        if self.why:
            _ = result.why
        return result

    def answer_all(
        self,
        solver: Solver,
        boards: Sequence[Board],
        jobs: int,
        **callbacks: Any,
    ) -> Generator[Result, None, None]:
        """In order. Jobs that the boards leave over go to their legs.

        With several boards at once, the callbacks of `answer` are called in their processes.
        """
        solver = solver.with_jobs(jobs_at_once(jobs, jobs) // jobs_at_once(jobs, len(boards)))
        return ordered_map(partial(self.answer, solver, **callbacks), boards, jobs)


def _explain(result: Result) -> "Explanation":
    from satcurl.answers.beyond_limit import explain

    return explain(result)
