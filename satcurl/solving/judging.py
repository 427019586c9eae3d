"""Holding a claimed answer against the oracle."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import OutOfBudget, fewest_throws

CONTEST_SIDE, CONTEST_THROWS = 20, 10
LEAST_BUDGET = 4000  # positions, beyond contest boards


class Judgement(NamedTuple):
    verdict: Literal["agrees", "disagrees", "out of budget"]
    objection: str = ""


def judge(
    board: Board,
    lower_bound: int,
    unreplayed: int | None = None,
    budget: float = LEAST_BUDGET,
    heartbeat: Callable[[], None] = lambda: None,
) -> Judgement:
    """Test the claim that no plan is shorter than `lower_bound`.

    `unreplayed` is a claimed number of throws that came without a plan, so it is tested too.
    The budget, in positions, does not apply to contest boards.
    """
    depth = unreplayed or lower_bound - 1
    if max(board.width, board.height) <= CONTEST_SIDE and depth <= CONTEST_THROWS:
        budget = math.inf
    try:
        best, finished = fewest_throws(board, depth, budget, heartbeat), True
    except OutOfBudget as cut_short:
        best, finished = cut_short.best, False
    if best is not None and best < lower_bound:
        return Judgement("disagrees", f"the oracle wins in {best}")
    if finished and best != unreplayed:
        return Judgement("disagrees", "the oracle finds no such plan")
    return Judgement("agrees" if finished else "out of budget")
