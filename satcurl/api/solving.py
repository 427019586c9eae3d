"""Solving boards from Python."""

from collections.abc import Iterator
from typing import Any

from satcurl.answers.questions import Questions
from satcurl.api.common import (
    BoardLike,
    Boards,
    PathLike,
    api_function,
    as_board,
    as_boards,
    system_errors,
    whole_number,
)
from satcurl.solving.config import Config
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver


@api_function
def solve(
    board: BoardLike | PathLike,
    max_throws: int | None = 10,
    *,
    jobs: int = 1,
    all_plans: bool = False,
    max_plans: int | None = None,
    **options: Any,
) -> Result:
    """The fewest throws that win, with the plan. `max_throws=None` means no limit.

    The options are those of `satcurl solve`. An encoding, a pruning rule or a strategy may be a
    name, a FILE.py or a function, and parameters are dictionaries.

    `all_plans` lists the shortest plans, up to `max_plans` (100). A long game that splits into legs
    is solved by up to `jobs` processes.

    A limit gives the status "feasible" or "unknown". A failed check raises CheckFailed.
    """
    solver = Solver(Config.from_keywords(max_throws=max_throws, **options))
    solver = solver.with_jobs(whole_number(jobs, "jobs", 1))
    return Questions(all_plans, max_plans).answer(solver, as_board(board))


@api_function
def solve_many(
    boards: Boards,
    max_throws: int | None = 10,
    *,
    jobs: int = 1,
    all_plans: bool = False,
    max_plans: int | None = None,
    **options: Any,
) -> Iterator[Result]:
    """Like `solve` for each board, in order, with up to `jobs` boards at a time."""
    questions = Questions(all_plans, max_plans)
    solver = Solver(Config.from_keywords(max_throws=max_throws, **options))
    jobs = whole_number(jobs, "jobs", 1)
    return _relayed(questions.answer_all(solver, as_boards(boards), jobs))


def _relayed(results: Iterator[Result]) -> Iterator[Result]:
    with system_errors():
        yield from results
