"""A board's shortest plans, in an alphabetical order that does not depend on the solver.

A long game is split into legs. By reach/checkpoints.py the shortest plans of legs combine freely.
"""

import math
from bisect import insort
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from satcurl.answers.enumeration import Enumeration
from satcurl.errors import CheckFailed, Stopped
from satcurl.formula.formula import TRUE
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay
from satcurl.puzzle.state_graph import plans_in_order
from satcurl.reach.checkpoints import Leg
from satcurl.reach.facts import Reach
from satcurl.runtime.guard import guarded
from satcurl.runtime.limits import Limits
from satcurl.solving import main_loop
from satcurl.solving.last_room_game import facts_by_entry
from satcurl.solving.legs import shortest_chains
from satcurl.solving.result import Result
from satcurl.solving.search import Search
from satcurl.solving.solver import Solver
from satcurl.solving.structure import CHEAP_WIDTH, StructureFinder

OnPlan = Callable[[str], object]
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

    def search(on_plan: OnPlan) -> list[str]:
        whole = solver.new_search(board, len(known), limits)
        # One plan too many tells a list that is cut short from one that just fits.
        return _plans_of(solver, whole, len(known), most + 1, on_plan)

    try:
        found = guarded(search, limits, seen.add) if config.runs_user_code else search(seen.add)
        _check_for_gaps(board, known, found, most, CHECK_BUDGETS[config.check], limits)
    except (Stopped, MemoryError) as error:
        stopped = error if isinstance(error, Stopped) else limits.out_of_memory()
        return Listing(sorted(seen)[:most], False, stopped.with_traceback(None))
    except CheckFailed as failure:
        raise CheckFailed(failure.cause, board) from None
    return Listing(found[:most], len(found) <= most)


def _plans_of(
    solver: Solver, search: Search, optimum: int, count: int, on_plan: OnPlan = lambda plan: None
) -> list[str]:
    """The first `count` plans of the optimum's length. `on_plan` is told some on the way."""

    def plans_in(reach: Reach, padded: bool = False) -> list[str]:
        def check(plan: str) -> None:
            _check_wins(search.board, plans.played[plan], optimum)
            on_plan(plans.played[plan])

        with closing(Enumeration(solver, reach, search.limits, optimum, padded)) as plans:
            return [plans.played[plan] for plan in _first_plans(plans, count, check)]

    def plans_of_leg(leg: Search) -> list[str]:
        return _plans_of(solver, leg, leg.lower, count)

    def plans_by(structure: list[Leg] | Reach) -> list[str]:
        if isinstance(structure, Reach):
            return plans_in(structure, padded=True)
        chains = shortest_chains(search, structure, main_loop.solve, count, plans_of_leg)
        for chain in chains:
            _check_wins(search.board, chain, optimum)
        return chains

    # The same means as in the main loop, in the same order, as far as the gap calls for them.
    finder = StructureFinder(search)
    search.relax(up_to=main_loop.LONG_GAME)
    search.raise_bound(optimum)
    if search.relaxed_bound != optimum and (structure := finder.find(CHEAP_WIDTH)):
        return plans_by(structure)
    search.relax()
    bound = search.relaxed_bound or 1
    if bound < optimum and search.method.last_room:
        entries = facts_by_entry(search, most_spare=(optimum - bound) // 2)
        if entries is not None:
            return sorted({plan for reach in entries for plan in plans_in(reach)})[:count]
    if optimum > bound + main_loop.LATE_RISE and (structure := finder.find(math.inf)):
        return plans_by(structure)
    # A pruning may grow stronger on the horizons that it refutes, as `mutex` widens its band.
    while bound < optimum and not search.pruning.unroll(bound, bound).can_win():
        bound += 1
    return plans_in(search.pruning.unroll(optimum, optimum))


def _first_plans(enumeration: Enumeration, count: int, check: OnPlan) -> list[str]:
    """Keep the alphabetically first `count` plans seen, until no earlier one is left."""
    found: list[str] = []

    def take(assumption: int = TRUE) -> bool:
        is_new = False
        for plan in enumeration.next_plans(count, assumption):
            check(plan)
            insort(found, plan)
            is_new = True
        del found[count:]
        if is_new and len(found) == count:
            enumeration.rule_out_after(found[-1])
        return is_new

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


def _check_wins(board: Board, plan: str, throws: int) -> None:
    if fault := replay(board, plan).fault:
        raise CheckFailed(f"the solver lists the throws {plan!r}, but in the replay {fault}")
    if len(plan) != throws:
        raise CheckFailed(f"the solver found {plan!r} after claiming {throws} throws")


def _check_for_gaps(
    board: Board, known: str, found: list[str], most: int, budget: float, limits: Limits
) -> None:
    """A model that keeps the optimum but drops plans must not make a solution look unique."""
    search = plans_in_order(board, len(known), budget, limits.seconds_left)
    for plan in sorted({known, *islice(search, most + 1)}.difference(found)):
        if len(found) <= most or plan < found[-1]:
            raise CheckFailed(f"the solver's list of plans lacks {plan!r}")
