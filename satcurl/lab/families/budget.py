"""Judging a drawn board within a fixed amount of work.

Work is counted, never timed, so that a seed gives its board or its error on every machine. Each
judgement is exact, so the choice of boards does not depend on how it was reached.
"""

import math
from contextlib import suppress
from functools import cache
from typing import Any

from satcurl.errors import Stopped
from satcurl.lab.families.searches import LONGEST_CALL, can_be_won, usual_states
from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import OutOfBudget
from satcurl.runtime.limits import Limits
from satcurl.solving import main_loop
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver

# A unit of work takes roughly a microsecond.
WORK_PER_BOARD, QUICK_SOLVE = 35e6, 0.5e6
PER_CELL, PER_STATE, PER_DETERMINISTIC_SECOND = 0.1, 4, 2.5e6
REWARDS = (2, 3, 5, 1, 0.5, 0)  # each finds plans on dense boards that the others miss
LONG_SEARCH = 10e6  # its states, times the board's width plus height
OUT_OF_WORK = "no board was found within the budget of work; try another seed or other parameters"


class Budget:
    """The work that is left for all the attempts at one board."""

    def __init__(self) -> None:
        self.left = WORK_PER_BOARD

    def spend(self, work: float) -> None:
        self.left -= work
        if self.left < 0:
            raise Stopped("time", OUT_OF_WORK)


def is_solvable(board: Board, budget: Budget) -> bool:
    """Any plan will do. A greedy search is quicker to find one, and the solver to rule all out."""

    def greedily(reward: float, states: float) -> bool | None:
        with suppress(OutOfBudget):
            return can_be_won(board, reward, min(states, budget.left / PER_STATE))
        budget.spend(PER_STATE * states)
        return None

    states: float = usual_states(board)
    if (won := greedily(0, states)) is not None:
        return won
    with suppress(Stopped):
        return optimum(board, None, budget, QUICK_SOLVE) > 0
    # The states of a larger board take more memory, so it gets fewer.
    states = max(states, LONG_SEARCH / (board.width + board.height))
    for reward in REWARDS:
        if (won := greedily(reward, states)) is not None:
            return won
    return optimum(board, None, budget) > 0


def optimum(board: Board, max_throws: int | None, budget: Budget, most: float = math.inf) -> int:
    """The fewest throws, or -1. Raises Stopped once the budget, or `most` of it, is spent."""
    meter = _Meter(board, budget, most)
    search = _solver().new_search(board, max_throws, meter)
    meter.calls = search.calls
    try:
        main_loop.solve(search)
    except Stopped as stopped:
        raise Stopped("time", OUT_OF_WORK) if stopped.cause == "time" else stopped from None
    meter.charge_calls()
    return len(search.plan) if search.plan else -1


class _Meter(Limits):
    """Charges for the solver's calls, and for each step of a loop that checks the limits."""

    def __init__(self, board: Board, budget: Budget, most: float) -> None:
        super().__init__(advice="choose a smaller size")
        self._budget, self._floor = budget, budget.left - most
        self._per_step, self._charged = board.width + board.height, 0
        self.calls: list[dict[str, Any]] = []

    def check_time(self) -> None:
        super().check_time()
        self.charge_calls()
        self._budget.spend(self._per_step)
        if self._budget.left < self._floor:
            raise Stopped("time", OUT_OF_WORK)

    def charge_calls(self) -> None:
        for call in self.calls[self._charged :]:
            self._budget.left -= PER_DETERMINISTIC_SECOND * call.get("deterministic_time", 0)
        self._charged = len(self.calls)


@cache
def _solver() -> Solver:
    return Solver(Config(params={"max_deterministic_time": LONGEST_CALL}))
