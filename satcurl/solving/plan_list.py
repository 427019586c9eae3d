"""A board's shortest plans, in an alphabetical order that does not depend on the solver.

A long game is split into legs. By reach/checkpoints.py the shortest plans of legs combine freely.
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
from satcurl.puzzle.replay import replay
from satcurl.puzzle.state_graph import plans_in_order
from satcurl.reach.checkpoints import Leg, legs_of
from satcurl.reach.facts import Reach
from satcurl.reach.graph import HitGraph
from satcurl.reach.spans import longest_span, unroll_in_spans
from satcurl.runtime.guard import Tell, guarded
from satcurl.runtime.limits import Limits
from satcurl.solving.enumeration import Enumeration
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver
from satcurl.solving.splitting import LONGEST_SPAN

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
        return _Lister(solver, result, most + 1, limits, tell).plans()

    try:
        found = guarded(search, limits, seen.add) if config.runs_user_code else search(seen.add)
        _check_for_gaps(board, known, found, most, CHECK_BUDGETS[config.check], limits)
    except (Stopped, MemoryError) as error:
        stopped = error if isinstance(error, Stopped) else limits.out_of_memory()
        return Listing(sorted(seen)[:most], False, stopped.with_traceback(None))
    except CheckFailed as failure:
        raise CheckFailed(failure.cause, board) from None
    return Listing(found[:most], len(found) <= most)


class _Lister:
    """Finds the first `count` plans as short as a result's, and tells each that it meets."""

    def __init__(
        self, solver: Solver, result: Result, count: int, limits: Limits, tell: Tell
    ) -> None:
        self._solver, self._board, self._throws = solver, result.board, result.lower_bound
        self._calls, self._count, self._limits, self._tell = result.calls, count, limits, tell

    def plans(self) -> list[str]:
        """They are listed in the way that the board was solved."""
        board, spans = self._board, None
        in_parts = any(call["part"] for call in self._calls)
        in_spans = self._solver.config.idles and any(call["idle"] for call in self._calls)
        if in_parts or in_spans:
            graph = HitGraph(board, self._limits)
            parts = graph.parts() if graph.explore(math.inf) else []
            if in_parts and (legs := legs_of(graph, parts)):
                return self._chains(legs)
            if in_spans and parts and longest_span(graph, parts) <= LONGEST_SPAN:
                spans = unroll_in_spans(graph, parts)
        return self._ways(board, self._throws, self._tell, spans)

    def _chains(self, legs: list[Leg]) -> list[str]:
        """For each checkpoint in turn, keep the first of the shortest plans that lead to it."""
        first_plans = {self._board.start: [""]}
        for leg in legs:
            if not (befores := first_plans.get(leg.first)):
                continue
            rivals = first_plans.get(leg.last, [])
            most = (len(rivals[0]) if rivals else self._throws) - len(befores[0])
            if most > 0 and (way := self._solver.shortest_plan(leg.board, most, self._limits)):
                ways = self._ways(leg.board, len(way), lambda way: None)
                chains = map("".join, islice(product(befores, ways), self._count))
                ties = rivals if len(way) == most else []
                first_plans[leg.last] = sorted({*ties, *chains})[: self._count]
        plans = first_plans.get(self._board.goal, [])
        for plan in plans:
            _check_wins(self._board, plan, self._throws)
        return plans

    def _ways(self, board: Board, throws: int, tell: Tell, spans: Reach | None = None) -> list[str]:
        def check(way: str) -> None:
            _check_wins(board, plans.played[way], throws)
            tell(plans.played[way])

        solver, limits = self._solver, self._limits
        reach = spans or solver.config.pruning(board, limits).unroll(throws, throws)
        with closing(Enumeration(solver, reach, limits, throws, padded=bool(spans))) as plans:
            return [plans.played[way] for way in _first_plans(plans, self._count, check)]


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
