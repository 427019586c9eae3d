"""Solving many boards."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from satcurl.errors import UsageError
from satcurl.puzzle.board import Board
from satcurl.runtime.limits import default_allowance_mib
from satcurl.runtime.parallel import ordered_map
from satcurl.solving.config import Config
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver


def solve_all(boards: Sequence[Board], config: Config, jobs: int) -> Generator[Result, None, None]:
    return ordered_map(solver_for_jobs(config, min(jobs, len(boards) or 1)).solve, boards, jobs)


def solver_for_jobs(config: Config, jobs: int) -> Solver:
    """Boards that are solved at the same time share the memory."""
    if jobs < 1:
        raise UsageError(f"jobs must be 1 or more, not {jobs}")
    if jobs > 1 and config.memory_limit is None:
        config = replace(config, memory_limit=default_allowance_mib() // jobs)
    return Solver(config)
