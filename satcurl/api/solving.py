"""Solving boards from Python."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

from satcurl.api.common import (
    BoardLike,
    Boards,
    Options,
    PathLike,
    api_function,
    as_board,
    as_boards,
    make_config,
    system_errors,
    whole_number,
)
from satcurl.solving.batch import solve_all
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver

if TYPE_CHECKING:
    import pandas


@api_function
def solve(
    board: BoardLike | PathLike, max_throws: int | None = 10, **options: Unpack[Options]
) -> Result:
    """The fewest throws that win, with the plan. `max_throws=None` means no limit.

    The options are those of `satcurl solve`: encoding, prune and strategy (each a name, a FILE.py
    or a function), encoding_params, prune_params, strategy_params, backend, branching, amo, params,
    solver_command, time_limit (seconds), memory_limit (MiB), seed, check and log.

    A limit gives the status "feasible" or "unknown". A failed check raises CheckFailed.
    """
    return Solver(make_config(max_throws, options)).solve(as_board(board))


@api_function
def solve_many(
    boards: Boards, max_throws: int | None = 10, *, jobs: int = 1, **options: Unpack[Options]
) -> Iterator[Result]:
    """Like `solve` for each board, in order, with `jobs` boards at a time."""
    config = make_config(max_throws, options)
    return _relayed(solve_all(as_boards(boards), config, whole_number(jobs, "jobs", 1)))


@api_function
def load_results(folder: PathLike) -> "pandas.DataFrame":
    """The runs in a folder that `satcurl bench` wrote, one row each."""
    from satcurl.reporting.data import Results

    return Results(folder).runs


def _relayed(results: Iterator[Result]) -> Iterator[Result]:
    with system_errors():
        yield from results
