"""Solving the legs that a chain asks for: one by one, or beforehand on several cores."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from satcurl.errors import Stopped
from satcurl.reach.checkpoints import Leg
from satcurl.runtime.parallel import Pool
from satcurl.solving.call_log import CallLog
from satcurl.solving.search import Search
from satcurl.solving.strategies import Strategy

# On a leg with more bricks than this, a wrong guess at spare throws could flood the model.
SMALL_LEG = 300
# A round has this many times the stretches of the one before, from which it guesses spare throws.
ROUND_GROWTH = 3
# More stretches share the work more evenly, but each wastes some at its start.
STRETCHES_PER_JOB = 2


class Solved(NamedTuple):
    plans: list[str]  # the shortest, or none if the leg cannot be won within its limit
    relaxed_bound: int


class _Attempt(NamedTuple):
    """A worker's result for a leg. With no plan, it holds only up to the throws it was allowed."""

    allowed: int = 0
    solved: Solved = Solved([], 0)


class _Earlier(NamedTuple):
    """Among the small legs so far, the longest plan and the widest gap to the pruning's bound."""

    longest: int = 0
    widest_gap: int = 0

    def merged(self, other: "_Earlier") -> "_Earlier":
        return _Earlier(*map(max, self, other))


@dataclass
class OneByOne:
    """Solves each leg when it is asked for."""

    search: Search
    solve: Strategy
    plans_of: Callable[[Search], list[str]]
    earlier: _Earlier = field(default_factory=_Earlier)

    def in_order(self, throws_before: dict[Leg, int]) -> list[Leg]:
        """The first leg to an end limits the others, so begin where the stone arrives soonest."""
        return sorted(throws_before, key=throws_before.__getitem__)

    def solved(self, leg: Leg, before: int, limit: int) -> Solved:
        """The leg begins after `before` throws, and must end within `limit` in all."""
        return self._solve_piece(self.search.piece(leg.board, before, limit, legs=False))

    def _solve_piece(self, leg: Search) -> Solved:
        """Guess the leg's optimum from the earlier legs, on the high side.

        Too wide a window costs a few steps, and too narrow a one costs a whole further model.
        """
        if is_small := leg.board.brick_count <= SMALL_LEG:
            leg.relax()
            leg.likely_optimum = min(leg.lower + self.earlier.widest_gap, self.earlier.longest)
        bound = leg.lower
        self.solve(leg)
        if leg.plan and is_small:
            self.earlier = self.earlier.merged(_Earlier(len(leg.plan), len(leg.plan) - bound))
        return Solved(self.plans_of(leg) if leg.plan else [], leg.relaxed_bound or 0)


Chain = Callable[[list[Leg], OneByOne], object]


class WithWorkers(OneByOne):
    """Has workers solve stretches, or runs of consecutive legs, before the chain asks for them.

    A worker chains its stretch as if all ways into it were equally long. That is soon put right, as
    the shortest ways merge, and the few legs that it limited too tightly are solved again here. A
    stretch gets only what earlier rounds have found, so no plan depends on which worker is quicker.
    """

    def __init__(self, alone: OneByOne, legs: list[Leg], chain: Chain, jobs: int) -> None:
        super().__init__(alone.search, alone.solve, alone.plans_of)
        self._chain, self._jobs = chain, jobs
        self._waiting, self._round_size = _stretches(legs, jobs), jobs
        self._handed_out: set[Leg] = set()
        self._attempts: dict[Leg, _Attempt] = {}
        self._logs: dict[Leg, CallLog] = {}
        self._pool = Pool(self._in_worker, jobs)

    def in_order(self, throws_before: dict[Leg, int]) -> list[Leg]:
        """Wait for the workers' attempts at these legs, and put those with a plan first."""
        for leg, before in throws_before.items():
            while leg not in self._handed_out:
                self._solve_a_round()
            if log := self._logs.pop(leg, None):
                self.search.log.for_piece(before).take_over(log)
        won = {leg for leg in throws_before if self._attempts.get(leg, _Attempt()).solved.plans}
        return sorted(throws_before, key=lambda leg: (leg not in won, throws_before[leg]))

    def solved(self, leg: Leg, before: int, limit: int) -> Solved:
        throws = limit - before
        allowed, known = self._attempts.get(leg, _Attempt())
        if known.plans or throws <= allowed:
            return known._replace(plans=[plan for plan in known.plans if len(plan) <= throws])
        return super().solved(leg, before, limit)

    def close(self) -> None:
        """Legs that the chain has not reached are logged at the bound that it has."""
        self._pool.close()
        for log in self._logs.values():
            self.search.log.for_piece(self.search.lower).take_over(log)

    def _solve_a_round(self) -> None:
        size = self._round_size
        stretches, self._waiting = self._waiting[:size], self._waiting[size:]
        self._round_size *= ROUND_GROWTH
        self._handed_out.update(*stretches)
        for attempts, logs, earlier in self._pool.map([(each, self.earlier) for each in stretches]):
            self._attempts |= attempts
            self._logs |= logs
            self.earlier = self.earlier.merged(earlier)

    def _in_worker(
        self, task: tuple[list[Leg], _Earlier]
    ) -> tuple[dict[Leg, _Attempt], dict[Leg, CallLog], _Earlier]:
        whole = self.search
        limits = whole.limits.share(self._jobs)
        search = Search(whole.board, whole.limit, whole.method, limits, CallLog())
        solver = _InWorker(search, self.solve, self.plans_of)
        stretch, solver.earlier = task
        # What a limit leaves open is tried again when the chain asks for it, with all the memory.
        with suppress(Stopped, MemoryError):
            self._chain(stretch, solver)
        return solver.attempts, solver.logs, solver.earlier


@dataclass
class _InWorker(OneByOne):
    """Gives each leg its own log, as a worker does not know after how many throws it begins."""

    attempts: dict[Leg, _Attempt] = field(default_factory=dict)
    logs: dict[Leg, CallLog] = field(default_factory=dict)

    def solved(self, leg: Leg, before: int, limit: int) -> Solved:
        self.search.log = self.logs[leg] = CallLog()
        solved = super().solved(leg, 0, limit - before)
        self.attempts[leg] = _Attempt(limit - before, solved)
        return solved


def _stretches(legs: list[Leg], jobs: int) -> list[list[Leg]]:
    """Cut the legs into the workers' tasks. The legs to one end always stay together.

    If these begin at several checkpoints, a worker that starts with them must guess which is
    reached first. So a series of such ends is cut only when a stretch is full, and never between
    two ends with the same starts.
    """
    stretches: list[list[Leg]] = []
    previous_starts: set[int] = set()
    for _, group in groupby(legs, lambda leg: leg.last):
        arriving = list(group)
        starts = {leg.first for leg in arriving}
        in_series = len(starts) > 1 and len(previous_starts) > 1
        is_full = in_series and len(stretches[-1]) * STRETCHES_PER_JOB * jobs >= len(legs)
        if not in_series or (is_full and starts != previous_starts):
            stretches.append([])
        stretches[-1] += arriving
        previous_starts = starts
    return stretches
