"""Enumerating the plans that a model admits, with one blocking clause per plan."""

import math
from bisect import insort
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from satcurl.backends.base import Problem
from satcurl.errors import CheckFailed, Stopped
from satcurl.formula.formula import FALSE, TRUE
from satcurl.puzzle.board import LETTERS, Board
from satcurl.puzzle.exploring import plans_in_order
from satcurl.puzzle.replay import replay
from satcurl.reach.facts import Reach
from satcurl.runtime.guard import Tell, guarded
from satcurl.runtime.limits import Limits
from satcurl.solving.model import Model
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver

# The work that plain search may spend on checking a list, by the `check` option.
CHECK_BUDGETS = {"off": 0, "budget": 500_000, "full": math.inf}


class Enumeration:
    """A solver session that gives each plan of a model once. Plans are not replayed."""

    def __init__(self, solver: Solver, reach: Reach, limits: Limits) -> None:
        self._model = model = Model(solver.config.loaded_encoding, reach, limits)
        # For each throw, the literal of each letter that it may be, in alphabetical order.
        self.choices = [
            {letter: way for letter, way in sorted(zip(LETTERS, throw)) if way != FALSE}
            for throw in model.direction
        ]
        order = [way for throw in self.choices for way in throw.values() if way != TRUE]
        self._session = solver.backend(Problem(model.body, order), limits)

    def next_plan(self, assumption: int = TRUE) -> str | None:
        """A plan that has not been given yet, or None if there is none. Raises Stopped."""
        answer = self._session.solve(assumption)
        if answer.stopped:
            raise answer.stopped
        if answer.solution is None:
            return None
        plan = self._model.decode(answer.solution)
        self._session.add_clause(self._model.other_than(plan))
        return plan

    def insist_on(self, plan: str) -> None:
        """Rule out every other plan."""
        for literal in self._model.other_than(plan):
            self._session.add_clause([-literal])

    def rule_out_after(self, plan: str) -> None:
        """Rule out the plans of the same length that come later in the alphabet."""
        differs: list[int] = []
        for letter, throw in zip(plan, self.choices):
            for other, way in throw.items():
                if other > letter:
                    self._session.add_clause([*differs, -way])
            if len(throw) > 1:
                differs.append(-throw[letter])

    def close(self) -> None:
        self._session.close()


class Listing(NamedTuple):
    """Shortest plans in alphabetical order. If `stopped`, they need not be the first ones."""

    plans: list[str]
    whole: bool
    stopped: Stopped | None = None


def shortest_plans(solver: Solver, result: Result, most: int, limits: Limits) -> Listing:
    """The first `most` plans that are as short as the result's. Raises CheckFailed."""
    if not result.decided or not result.plan:
        return Listing([], result.decided)
    board, throws, config = result.board, len(result.plan), solver.config
    seen = {result.plan}

    def search(tell: Tell) -> list[str]:
        reach = config.pruning(board, limits).unroll(throws, throws)
        with closing(Enumeration(solver, reach, limits)) as enumeration:
            # One plan too many tells a list that is cut short from one that just fits.
            return _first_plans(enumeration, board, most + 1, tell)

    try:
        trusted = all(plugin.builtin for plugin in config.plugins.values())
        found = search(seen.add) if trusted else guarded(search, limits, seen.add)
    except (Stopped, MemoryError) as error:
        stopped = error if isinstance(error, Stopped) else limits.out_of_memory()
        return Listing(sorted(seen)[:most], False, stopped.with_traceback(None))
    except CheckFailed as failure:
        raise CheckFailed(failure.cause, board) from None
    _check_for_gaps(result, found, most, CHECK_BUDGETS[config.check], limits)
    return Listing(found[:most], len(found) <= most)


def _first_plans(enumeration: Enumeration, board: Board, count: int, tell: Tell) -> list[str]:
    """Keep the alphabetically first `count` plans seen, until no earlier one is left."""
    found: list[str] = []

    def take(assumption: int = TRUE) -> bool:
        if (plan := enumeration.next_plan(assumption)) is None:
            return False
        _check_plan(board, plan, len(enumeration.choices))
        tell(plan)
        insort(found, plan)
        del found[count:]
        if len(found) == count:
            enumeration.rule_out_after(found[-1])
        return True

    while len(found) < count:
        if not take():
            return found
    # A solver that follows the branching order is done by now. Any other could crawl backwards
    # through all plans, so it is steered a throw at a time. Invariant: the plans that are left
    # agree with the last one in `found` on the throws before t.
    for t, throw in enumerate(enumeration.choices):
        if min(throw) < found[-1][t] and not take():
            break
        for letter, way in throw.items():
            while letter < found[-1][t] and take(way):
                pass
    return found


def _check_plan(board: Board, plan: str, throws: int) -> None:
    if fault := replay(board, plan).fault:
        raise CheckFailed(f"the solver lists the plan {plan!r}, but in the replay {fault}")
    if len(plan) < throws:
        raise CheckFailed(f"the solver found the plan {plan!r} after claiming {throws} throws")


def _check_for_gaps(
    result: Result, found: list[str], most: int, budget: float, limits: Limits
) -> None:
    """A model that keeps the optimum but drops plans must not make a solution look unique."""
    assert result.plan
    search = plans_in_order(result.board, len(result.plan), budget, limits.seconds_left)
    for plan in sorted({result.plan, *islice(search, most + 1)}.difference(found)):
        if len(found) <= most or plan < found[-1]:
            raise CheckFailed(f"the solver's list of plans lacks {plan!r}", result.board)
