"""Holding a claimed answer against the oracle."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import OutOfBudget, fewest_throws

CONTEST_SIDE, CONTEST_THROWS = 20, 10
# In a longer game the oracle may visit this many positions, and more for the solver's work.
LEAST_BUDGET = 1000
POSITIONS_PER_CONSTRAINT, POSITIONS_PER_CONFLICT = 10, 100
# A probe searches this share of the throws, with this many positions and this share of the budget.
PROBE_THROWS, LEAST_PROBE, PROBE_BUDGET = 0.6, 300, 0.025


class Judgement(NamedTuple):
    oracle: Literal["agrees", "disagrees", "out of budget"]
    objection: str = ""


def budget_for(calls: Iterable[Mapping[str, Any]]) -> int:
    """About as many positions as take the time of these solver calls. It depends on no clock."""
    work: int = sum(
        POSITIONS_PER_CONSTRAINT * call["constraints"]
        + POSITIONS_PER_CONFLICT * call.get("conflicts", 0)
        for call in calls
    )
    return LEAST_BUDGET + work


def judge_if_hopeful(
    board: Board, lower_bound: int | None, budget: float, heartbeat: Callable[[], None]
) -> Judgement:
    """As `judge`, but it spends little on a game that is far beyond the budget.

    Positions multiply with each throw, so there is no hope if a far shorter search is costly.
    """
    depth = board.throw_limit(lower_bound and lower_bound - 1)
    if depth > CONTEST_THROWS and budget < math.inf:
        shorter, probe_budget = round(PROBE_THROWS * depth), LEAST_PROBE + PROBE_BUDGET * budget
        try:
            win = fewest_throws(board, shorter, probe_budget, heartbeat, CONTEST_THROWS)
        except OutOfBudget as cut_short:
            if (win := cut_short.best) is None:
                return Judgement("out of budget")
        if win is not None:
            return Judgement("disagrees", f"the oracle wins in {win}")
    return judge(board, lower_bound, None, budget, heartbeat)


def judge(
    board: Board,
    lower_bound: int | None,
    unreplayed: int | None = None,
    budget: float = LEAST_BUDGET,
    heartbeat: Callable[[], None] = lambda: None,
) -> Judgement:
    """Test the claim that no plan is shorter than `lower_bound`, or with None that there is none.

    `unreplayed` is a claimed number of throws that came without a plan, so it is tested too.
    The budget, in positions, does not apply to a search of at most CONTEST_THROWS.
    """
    depth = unreplayed or (lower_bound and lower_bound - 1)
    if board.throw_limit(depth) <= CONTEST_THROWS:
        budget = math.inf
    try:
        best, finished = fewest_throws(board, depth, budget, heartbeat, CONTEST_THROWS), True
    except OutOfBudget as cut_short:
        best, finished = cut_short.best, False
    if best is not None and best < (lower_bound or math.inf):
        return Judgement("disagrees", f"the oracle wins in {best}")
    if finished and best != unreplayed:
        return Judgement("disagrees", "the oracle finds no such plan")
    return Judgement("agrees" if finished else "out of budget")
