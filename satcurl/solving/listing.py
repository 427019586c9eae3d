"""A board's shortest plans, in an alphabetical order that does not depend on the solver.

A long game is split at its checkpoints. By reach/checkpoints.py every shortest plan passes each of
them on the same throw, and the ways between them combine freely, so the list is a product.
"""

import math
from bisect import insort
from collections.abc import Callable
from contextlib import closing
from itertools import islice, product
from typing import NamedTuple

from satcurl.errors import CheckFailed, Stopped
from satcurl.formula.formula import TRUE
from satcurl.puzzle.board import Board
from satcurl.puzzle.exploring import plans_in_order
from satcurl.puzzle.replay import replay
from satcurl.reach.checkpoints import checkpoints
from satcurl.runtime.guard import Tell, guarded
from satcurl.runtime.limits import Limits
from satcurl.solving.plans import Enumeration
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver
from satcurl.solving.strategies import LONG_GAME

# The work that plain search may spend on checking a list, by the `check` option.
CHECK_BUDGETS = {"off": 0, "budget": 500_000, "full": math.inf}


class Listing(NamedTuple):
    """Shortest plans in alphabetical order. If `stopped`, they need not be the first ones."""

    plans: list[str]
    whole: bool
    stopped: Stopped | None = None


def shortest_plans(solver: Solver, result: Result, most: int, limits: Limits) -> Listing:
    """The first `most` plans that are as short as the result's. Raises CheckFailed."""
    if not result.decided or not result.plan:
        return Listing([], result.decided)
    board, known, config = result.board, result.plan, solver.config
    seen = {known}

    def search(tell: Tell) -> list[str]:
        # One plan too many tells a list that is cut short from one that just fits.
        return _Lister(solver, board, known, most + 1, limits, tell).plans()

    try:
        found = guarded(search, limits, seen.add) if config.runs_user_code else search(seen.add)
        _check_for_gaps(board, known, found, most, CHECK_BUDGETS[config.check], limits)
    except (Stopped, MemoryError) as error:
        stopped = error if isinstance(error, Stopped) else limits.out_of_memory()
        return Listing(sorted(seen)[:most], False, stopped.with_traceback(None))
    except CheckFailed as failure:
        raise CheckFailed(failure.cause, board) from None
    return Listing(found[:most], len(found) <= most)


class _Stray(Exception):
    """A way onto a leg's goal that does not stop on the checkpoint in the real game."""


class _Lister:
    """Finds the first `count` variants of a `known` shortest plan, and tells each that it meets."""

    def __init__(
        self, solver: Solver, board: Board, known: str, count: int, limits: Limits, tell: Tell
    ) -> None:
        self._solver, self._board, self._known = solver, board, known
        self._count, self._limits, self._tell = count, limits, tell
        self._moves = replay(board, known).moves

    def plans(self) -> list[str]:
        legs, first = [], 0
        for end in self._ends_of_legs():
            try:
                legs.append(self._ways(first, end))
            except _Stray:
                continue  # this leg joins the next
            first = end
        plans = []
        for ways in islice(product(*legs), self._count):
            self._limits.check_time()
            _check_wins(self._board, plan := "".join(ways))
            plans.append(plan)
        return plans

    def _ends_of_legs(self) -> list[int]:
        throws, found = len(self._known), []
        if throws >= LONG_GAME:
            found = checkpoints(self._board, self._limits)
        hits = ((move.brick, move.stop) for move in self._moves)
        return [*(end for end, hit in enumerate(hits, 1) if hit in found), throws]

    def _ways(self, first: int, end: int) -> list[str]:
        """What may stand in place of `known[first:end]`."""
        board, known, moves = self._board, self._known, self._moves
        broken = [move.brick for move in moves[:first] if move.brick]
        leg = board.changed(moves[first].origin, moves[end - 1].brick or board.goal, broken)
        is_last = end == len(known)

        def check(way: str) -> None:
            _check_wins(leg, way)
            plan = known[:first] + way + known[end:]
            if len(plan) < len(known) and is_last:
                raise CheckFailed(f"the solver found {plan!r} after claiming {len(known)} throws")
            if len(plan) < len(known) or replay(board, plan).fault:
                raise _Stray
            self._tell(plan)

        # Only towards the real goal is it known that no way is shorter.
        pruning = self._solver.config.pruning(leg, self._limits)
        reach = pruning.unroll(end - first if is_last else 1, end - first)
        with closing(Enumeration(self._solver, reach, self._limits)) as enumeration:
            return _first_plans(enumeration, self._count, check)


def _first_plans(enumeration: Enumeration, count: int, check: Callable[[str], None]) -> list[str]:
    """Keep the alphabetically first `count` plans seen, until no earlier one is left."""
    found: list[str] = []

    def take(assumption: int = TRUE) -> bool:
        if (plan := enumeration.next_plan(assumption)) is None:
            return False
        check(plan)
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


def _check_wins(board: Board, plan: str) -> None:
    if fault := replay(board, plan).fault:
        raise CheckFailed(f"the solver lists the throws {plan!r}, but in the replay {fault}")


def _check_for_gaps(
    board: Board, known: str, found: list[str], most: int, budget: float, limits: Limits
) -> None:
    """A model that keeps the optimum but drops plans must not make a solution look unique."""
    search = plans_in_order(board, len(known), budget, limits.seconds_left)
    for plan in sorted({known, *islice(search, most + 1)}.difference(found)):
        if len(found) <= most or plan < found[-1]:
            raise CheckFailed(f"the solver's list of plans lacks {plan!r}")
