"""The functions of the Python API."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from satcurl.puzzle.board import Board
from satcurl.solving.batch import solve_all
from satcurl.solving.config import Check, Config
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver

if TYPE_CHECKING:
    import pandas

BoardLike = Board | str | Iterable[Any]


class Options(TypedDict, total=False):
    encoding: str | os.PathLike[str]
    backend: str
    strategy: str
    prune: str
    amo: str | None
    params: Mapping[str, Any]
    solver_command: str | None
    time_limit: float | None
    memory_limit: float | None
    seed: int
    check: Check
    log: bool


def solve(board: BoardLike, max_throws: int | None = 10, **options: Unpack[Options]) -> Result:
    """The fewest throws that win, with the plan. `max_throws=None` means no limit.

    The options are those of `satcurl solve`: encoding, backend, strategy, prune, amo, params,
    solver_command, time_limit (seconds), memory_limit (MiB), seed, check and log.

    A limit gives the status "feasible" or "unknown". A failed check raises CheckFailed.
    """
    return Solver(Config(max_throws, **options)).solve(as_board(board))


def solve_many(
    boards: Iterable[BoardLike],
    max_throws: int | None = 10,
    *,
    jobs: int = 1,
    **options: Unpack[Options],
) -> Iterator[Result]:
    """Like `solve` for each board, in order, with `jobs` boards at a time."""
    return solve_all(list(map(as_board, boards)), Config(max_throws, **options), jobs)


def load_results(folder: str | os.PathLike[str]) -> "pandas.DataFrame":
    """The runs in a folder that `satcurl bench` wrote, one row each."""
    from satcurl.reporting.data import Results

    return Results(folder).runs


def as_board(board: BoardLike) -> Board:
    return board if isinstance(board, Board) else Board(board)
