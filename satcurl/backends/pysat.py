"""CaDiCaL, Glucose and Kissat, through PySAT.

PySAT cannot interrupt CaDiCaL or Kissat. A small formula gets a short first try in this process,
so that millisecond runs pay for no fork. All other work is done in a child that can be killed.

A killed child reports nothing, so an incremental solver searches in stretches of doubling length,
and reports after each. The stretches are the same wherever the first one runs.
"""

import _thread
import math
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any, NamedTuple

from satcurl.backends import BACKENDS
from satcurl.backends.base import MOST_CONFLICTS, Answer, Backend, Problem, Settings, checked_budget
from satcurl.backends.pysat_options import cadical_options, glucose_options, kissat_options
from satcurl.backends.sat import SatSession, solution_from
from satcurl.errors import Stopped, import_extra
from satcurl.formula.formula import in_blocks, split_rows
from satcurl.runtime.children import Child
from satcurl.runtime.limits import Limits

SOLVERS = {
    "cadical": ("Cadical195", cadical_options),
    "glucose": ("Glucose42", glucose_options),
    "kissat": ("Kissat404", kissat_options),
}
SMALL_FORMULA = 100_000  # literals
FIRST_TRY_CONFLICTS = 1000


class SatReply(NamedTuple):
    satisfiable: bool | None  # None if the budget ran out
    model: list[int]
    counters: dict[str, int]  # since the solver was made
    seconds: float = 0  # of the search alone


def prepare(settings: Settings) -> Backend:
    solvers = import_extra("pysat.solvers", "sat", f"the {settings.name} back end")
    name, options_from = SOLVERS[settings.name]
    options = options_from(settings.seed, settings.params)

    def make() -> Any:
        solver = getattr(solvers, name)()
        for option, value in options.items():
            solver.configure({option: value})  # Glucose heeds only one per call
        return solver

    return partial(PySatSession, settings=settings, make=make)


class PySatSession(SatSession):
    def __init__(
        self, problem: Problem, limits: Limits, settings: Settings, make: Callable[[], Any]
    ) -> None:
        super().__init__(problem, limits, settings)
        self._make, self._incremental = make, BACKENDS[settings.name].incremental
        self._child: Child[SatReply] | None = None
        self._counted: dict[str, int] = {}
        self._rows_at_start = self._rows_sent = len(self._cnf.rows)
        self._added_since_loading: list[int] = []
        self._solver = self._loaded()

    def _solve(self, assumption: int, conflicts: int | None) -> Answer:
        left, stretch = checked_budget(conflicts) or math.inf, FIRST_TRY_CONFLICTS
        self._limits.check_time()
        here = self._child is None and len(self._cnf.rows) < SMALL_FORMULA
        reply, stopped, seconds = SatReply(None, [], self._counted), None, 0.0
        while reply.satisfiable is None and left > 0 and not stopped:
            budget = min(left, stretch) if here or self._incremental else left
            reply, stopped = self._stretch(here, assumption, budget, reply.counters)
            if self._incremental:
                left, seconds = left - budget, seconds + reply.seconds
            else:  # Kissat starts anew, so it needs its whole budget again
                left, seconds = 0 if budget == left else left, reply.seconds
            here, stretch = False, 2 * stretch
        work = {name: count - self._counted.get(name, 0) for name, count in reply.counters.items()}
        self._counted = reply.counters
        solution = solution_from(reply.model) if reply.satisfiable else None
        gave_up = reply.satisfiable is None and not stopped
        return Answer(solution, work | {"solver_seconds": seconds}, stopped, gave_up=gave_up)

    def _stretch(
        self, here: bool, assumption: int, budget: float, counters: dict[str, int]
    ) -> tuple[SatReply, Stopped | None]:
        """Search in this process or in the child. If it is stopped, the `counters` so far stand."""
        request = self._unsent_rows(), assumption, None if budget > MOST_CONFLICTS else int(budget)
        if here:
            return self._search(*request), None
        self._child = self._child or Child(self._search)
        began = time.perf_counter()
        try:
            return self._child.call(self._limits, *request), None
        except Stopped as limit:
            return SatReply(None, [], counters, time.perf_counter() - began), limit

    def close(self) -> None:
        if self._child:
            self._child.close()
        _off_the_main_thread(partial(setattr, self, "_solver", None))
        super().close()

    def _loaded(self) -> Any:
        solver = self._make()
        for block in in_blocks(self._cnf.rows[: self._rows_at_start]):
            self._limits.check_time()
            for clause in split_rows(block):
                solver.add_clause(clause)
        return solver

    def _unsent_rows(self) -> list[int]:
        start, self._rows_sent = self._rows_sent, len(self._cnf.rows)
        return self._cnf.rows[start:]

    def _search(self, added: list[int], assumption: int, conflicts: int | None) -> SatReply:
        reply: SatReply = _off_the_main_thread(partial(self._run, added, assumption, conflicts))
        return reply

    def _run(self, added: list[int], assumption: int, conflicts: int | None) -> SatReply:
        solver, assumptions = self._solver or self._loaded(), [assumption]
        if not self._incremental:
            # Kissat ignores assumptions, solves only once and reports no counters.
            self._solver = None
            self._added_since_loading += added
            added = [*self._added_since_loading, assumptions.pop(), 0]
        for clause in split_rows(added):
            solver.add_clause(clause)
        began = time.perf_counter()
        if conflicts is None:
            satisfiable = solver.solve(assumptions)
        else:
            solver.conf_budget(conflicts)
            satisfiable = solver.solve_limited(assumptions)
        seconds = time.perf_counter() - began
        model = solver.get_model() if satisfiable else []
        counters = solver.accum_stats() if self._incremental else {}
        return SatReply(satisfiable, model, counters, seconds)


def _off_the_main_thread(work: Callable[[], Any]) -> Any:
    """Keep Ctrl-C away from PySAT, which it would crash. The work goes on to its end.

    On the main thread a search installs a handler that jumps out of the solver from whichever
    thread gets the signal, and a solver that is interrupted while it is freed is freed twice.
    """
    results: SimpleQueue[Any] = SimpleQueue()

    def run() -> None:
        try:
            results.put(work())
        except Exception as error:
            results.put(error)

    # Freeing a `threading.Thread` runs a callback, and a Ctrl-C that falls in it is lost.
    _thread.start_new_thread(run, ())
    if isinstance(result := results.get(), Exception):
        raise result
    return result
