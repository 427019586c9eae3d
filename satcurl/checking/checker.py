"""Comparing one configuration with search, on one board at a time."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from satcurl.checking.suites import Suite
from satcurl.errors import CheckFailed, Stopped
from satcurl.formula.formula import TRUE
from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import OutOfBudget, fewest_throws
from satcurl.puzzle.replay import replay
from satcurl.puzzle.states import all_plans, optimum
from satcurl.reach.levels import LEVELS
from satcurl.solving.config import Config
from satcurl.solving.model import Model
from satcurl.solving.solver import Solver

PLAIN_SEARCH_BUDGET = 20_000


class Mismatch(NamedTuple):
    board: Board
    prune: str
    max_throws: int
    encoding_says: str
    oracle_says: str


class Checker:
    def __init__(self, config: Config, levels: Sequence[str]) -> None:
        self._solvers = [Solver(replace(config, prune=level, check="off")) for level in levels]

    def mismatch(self, board: Board, suite: Suite) -> Mismatch | None:
        limit = board.throw_limit(suite.max_throws)
        best = _true_optimum(board, limit)
        horizon = min(suite.plans_up_to, limit)
        plans = all_plans(board, horizon)
        # A limit of exactly the optimum, and of one less, shows a horizon that is off by one.
        limits = {limit, best, best - 1} - {0} if best else {limit}
        for solver in self._solvers:
            for max_throws in sorted(limits):
                expected = best if best and best <= max_throws else -1
                if found := _compare_optimum(solver, board, max_throws, expected):
                    return found
            if horizon and (found := _compare_plans(solver, board, horizon, plans)):
                return found
        return None


def _true_optimum(board: Board, limit: int) -> int | None:
    try:
        return fewest_throws(board, limit, PLAIN_SEARCH_BUDGET)
    except OutOfBudget:
        best = optimum(board)
        return best if best and best <= limit else None


def _compare_optimum(solver: Solver, board: Board, limit: int, expected: int) -> Mismatch | None:
    try:
        result = Solver(replace(solver.config, max_throws=limit)).solve(board)
    except CheckFailed as failure:
        return Mismatch(board, solver.config.prune, limit, failure.cause, str(expected))
    if not result.decided:
        raise Stopped(str(result.stopped_by), f"{result.reason}, on this board:\n{board}")
    if result.answer == str(expected):
        return None
    claim = f"{result.answer} ({result.plan})" if result.plan else result.answer
    return Mismatch(board, solver.config.prune, limit, claim, str(expected))


def _compare_plans(solver: Solver, board: Board, horizon: int, plans: set[str]) -> Mismatch | None:
    try:
        found = _solver_plans(solver, board, horizon, plans)
    except CheckFailed as failure:
        claim = failure.cause
    else:
        if found == plans:
            return None
        claim = _listed(found)
        for plan in found - plans:
            claim += f"; in the replay of {plan!r}, {replay(board, plan).fault}"
    return Mismatch(board, solver.config.prune, horizon, claim, _listed(plans))


def _solver_plans(solver: Solver, board: Board, horizon: int, legal: set[str]) -> set[str]:
    """The plans that the model admits, up to the first that is not legal."""
    config, limits = solver.config, solver.config.limits()
    reach = LEVELS[config.prune](board, limits).unroll(1, horizon)
    model = Model(config.loaded_encoding, reach, limits)
    session = solver.backend(model.problem(), limits)
    found: set[str] = set()
    try:
        while found <= legal:
            answer = session.solve(TRUE)
            if answer.stopped:
                raise answer.stopped
            if answer.solution is None:
                break
            found.add(plan := model.decode(answer.solution))
            session.add_clause(model.other_than(plan))
    finally:
        session.close()
    return found


def _listed(plans: set[str]) -> str:
    if not plans:
        return "there is no plan"
    return "the plans are " + ", ".join(sorted(plans, key=lambda plan: (len(plan), plan)))
