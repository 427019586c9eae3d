"""Solving the legs that a chain asks for: one by one, or in rounds on several cores."""

from collections.abc import Callable
from typing import NamedTuple

from satcurl.errors import Stopped
from satcurl.reach.checkpoints import Leg
from satcurl.runtime.parallel import Pool
from satcurl.solving.call_log import CallLog
from satcurl.solving.search import Search
from satcurl.solving.strategies import Strategy

# On a leg with more bricks than this, a wrong guess at spare throws could flood the model.
SMALL_LEG = 300
# A round has at most this many times the legs before it, from which it guesses spare throws.
ROUND_GROWTH = 3


class Solved(NamedTuple):
    plans: list[str]  # the shortest, or none if the leg cannot be won within its limit
    relaxed_bound: int


class _Earlier(NamedTuple):
    """Among the small legs so far, the longest plan and the widest gap to the pruning's bound."""

    longest: int = 0
    widest_gap: int = 0

    def merged(self, other: "_Earlier") -> "_Earlier":
        return _Earlier(*map(max, self, other))


class OneByOne:
    """Solves each leg when it is asked for."""

    guessing = False

    def __init__(
        self, search: Search, solve: Strategy, plans_of: Callable[[Search], list[str]]
    ) -> None:
        self._search, self._solve, self._plans_of = search, solve, plans_of
        self._earlier = _Earlier()

    def has_plan(self, leg: Leg) -> bool:
        return False

    def solved(self, leg: Leg, before: int, limit: int) -> Solved:
        """The leg begins after `before` throws, and must end within `limit` in all."""
        return self._solve_piece(self._search.piece(leg.board, before, limit, legs=False))

    def _solve_piece(self, leg: Search) -> Solved:
        """Guess the leg's optimum from the earlier legs, on the high side.

        Too wide a window costs a few steps, and too narrow a one costs a whole further model.
        """
        if is_small := leg.board.brick_count <= SMALL_LEG:
            leg.relax()
            leg.likely_optimum = min(leg.lower + self._earlier.widest_gap, self._earlier.longest)
        bound = leg.lower
        self._solve(leg)
        if leg.plan and is_small:
            self._earlier = self._earlier.merged(_Earlier(len(leg.plan), len(leg.plan) - bound))
        return Solved(self._plans_of(leg) if leg.plan else [], leg.relaxed_bound or 0)


class InRounds(OneByOne):
    """Guesses at each leg that is not solved yet, and then solves many of those at once.

    The chain is made again after each round, until it needs no guess. A leg gets only what earlier
    rounds have found, so its plan does not depend on which worker is quicker.
    """

    def __init__(
        self, search: Search, solve: Strategy, plans_of: Callable[[Search], list[str]], jobs: int
    ) -> None:
        super().__init__(search, solve, plans_of)
        self._jobs, self._stopped = jobs, list[Stopped]()
        self._known: dict[Leg, tuple[int, Solved]] = {}  # with the throws that it was allowed
        self._wanted: dict[int, tuple[Leg, int]] = {}  # by the leg's end
        self._befores: dict[Leg, int] = {}
        self._logs: list[tuple[Leg, CallLog]] = []
        self._pool = Pool(self._in_worker, jobs)

    def has_plan(self, leg: Leg) -> bool:
        return leg in self._known and bool(self._known[leg][1].plans)

    def solved(self, leg: Leg, before: int, limit: int) -> Solved:
        self._befores[leg], throws = before, limit - before
        allowed, known = self._known.get(leg, (0, Solved([], 0)))
        if known.plans or throws <= allowed:
            return known._replace(plans=[plan for plan in known.plans if len(plan) <= throws])
        # Of the legs to one end, a round takes one, as its plan will limit the others.
        self._wanted.setdefault(leg.last, (leg, throws))
        self.guessing = True
        # One that no plan limits yet is taken to be won, so that the chain goes on.
        return Solved(["?"] if limit == self._search.limit else [], 0)

    def solve_a_round(self) -> None:
        """If a limit stops it, the next call raises that, so the chain first gets its bound."""
        if self._stopped:
            raise self._stopped[0]
        size = max(2 * self._jobs, ROUND_GROWTH * len(self._known))
        wanted = list(self._wanted.values())[:size]
        results = self._pool.map([(leg, throws, self._earlier) for leg, throws in wanted])
        for (leg, throws), (result, earlier, log) in zip(wanted, results):
            self._logs.append((leg, log))
            self._earlier = self._earlier.merged(earlier)
            if isinstance(result, Stopped):
                self._stopped.append(result)
            else:
                self._known[leg] = throws, result
        self._wanted, self.guessing = {}, False

    def close(self) -> None:
        """Only now is it known after how many throws each leg begins."""
        self._pool.close()
        for leg, log in self._logs:
            self._search.log.for_piece(self._befores[leg]).take_over(log)

    def _in_worker(
        self, task: tuple[Leg, int, _Earlier]
    ) -> tuple[Solved | Stopped, _Earlier, CallLog]:
        leg, throws, self._earlier = task
        method, log = self._search.method._replace(legs=False), CallLog()
        limits = self._search.limits.share(self._jobs)
        try:
            result: Solved | Stopped = self._solve_piece(
                Search(leg.board, throws, method, limits, log)
            )
        except Stopped as stopped:
            result = stopped
        except MemoryError:
            result = limits.out_of_memory()
        return result, self._earlier, log
