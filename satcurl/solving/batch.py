"""Solving many boards."""

from collections.abc import Generator, Sequence

from satcurl.puzzle.board import Board
from satcurl.runtime.parallel import ordered_map
from satcurl.solving.config import Config
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver


def solve_all(boards: Sequence[Board], config: Config, jobs: int) -> Generator[Result, None, None]:
    return ordered_map(Solver(config).solve, boards, jobs)


def solver_for_jobs(config: Config, jobs: int) -> Solver:
    return Solver(config)
