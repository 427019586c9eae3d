"""Holding a claimed answer against the oracle."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import OutOfBudget, fewest_throws

CONTEST_SIDE, CONTEST_THROWS = 20, 10
# Beyond contest boards the oracle may visit this many positions, and more for the solver's work.
LEAST_BUDGET = 1000
POSITIONS_PER_CONSTRAINT, POSITIONS_PER_CONFLICT = 8, 80


class Judgement(NamedTuple):
    verdict: Literal["agrees", "disagrees", "out of budget"]
    objection: str = ""


def budget_for(calls: Iterable[Mapping[str, Any]]) -> int:
    """About as many positions as take the time of these solver calls. It depends on no clock."""
    work: int = sum(
        POSITIONS_PER_CONSTRAINT * call["constraints"]
        + POSITIONS_PER_CONFLICT * call.get("conflicts", 0)
        for call in calls
    )
    return LEAST_BUDGET + work


def judge(
    board: Board,
    lower_bound: int | None,
    unreplayed: int | None = None,
    budget: float = LEAST_BUDGET,
    heartbeat: Callable[[], None] = lambda: None,
) -> Judgement:
    """Test the claim that no plan is shorter than `lower_bound`, or with None that there is none.

    `unreplayed` is a claimed number of throws that came without a plan, so it is tested too.
    The budget, in positions, does not apply to contest boards.
    """
    depth = unreplayed or (lower_bound and lower_bound - 1)
    small = max(board.width, board.height) <= CONTEST_SIDE
    if small and board.throw_limit(depth) <= CONTEST_THROWS:
        budget = math.inf
    try:
        best, finished = fewest_throws(board, depth, budget, heartbeat), True
    except OutOfBudget as cut_short:
        best, finished = cut_short.best, False
    if best is not None and best < (lower_bound or math.inf):
        return Judgement("disagrees", f"the oracle wins in {best}")
    if finished and best != unreplayed:
        return Judgement("disagrees", "the oracle finds no such plan")
    return Judgement("agrees" if finished else "out of budget")
