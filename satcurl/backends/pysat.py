"""CaDiCaL, Glucose and Kissat, through PySAT.

PySAT cannot interrupt CaDiCaL or Kissat. A small formula gets a short first try in this process,
so that millisecond runs pay for no fork. All other work is done in a child that can be killed.
"""

import signal
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from satcurl.backends import BACKENDS
from satcurl.backends.base import Answer, Backend, Problem, Settings
from satcurl.backends.pysat_options import cadical_options, glucose_options, kissat_options
from satcurl.backends.sat import SatSession, solution_from
from satcurl.errors import Stopped, import_extra
from satcurl.formula.formula import FALSE, in_blocks, split_rows
from satcurl.runtime.children import Child
from satcurl.runtime.limits import Limits

SOLVERS = {
    "cadical": ("Cadical195", cadical_options),
    "glucose": ("Glucose42", glucose_options),
    "kissat": ("Kissat404", kissat_options),
}
SMALL_FORMULA = 100_000  # literals
FIRST_TRY_CONFLICTS = 1000


class Reply(NamedTuple):
    satisfiable: bool | None  # None if the budget ran out
    model: list[int]
    counters: dict[str, int]  # since the solver was made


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
        self._child: Child[Reply] | None = None
        self._counted: dict[str, int] = {}
        self._added: list[int] = []  # clauses that the solver has yet to get
        self._solver = self._loaded()

    def add_clause(self, literals: Sequence[int]) -> None:
        self._added += [*(literals or [FALSE]), 0]

    def solve(self, assumption: int) -> Answer:
        self._limits.check_time()
        reply, stopped = Reply(None, [], self._counted), None
        try:
            if self._child is None and len(self._cnf.rows) < SMALL_FORMULA:
                reply = self._in_this_process(assumption)
            if reply.satisfiable is None:
                self._child = self._child or Child(self._run)
                reply = self._child.call(self._limits, self._take_added(), assumption, None)
        except Stopped as limit:
            stopped = limit
        work = {name: count - self._counted.get(name, 0) for name, count in reply.counters.items()}
        self._counted = reply.counters
        solution = solution_from(reply.model) if reply.satisfiable else None
        return Answer(solution, work, stopped)

    def close(self) -> None:
        if self._child:
            self._child.close()
        if self._solver:
            self._solver.delete()
        super().close()

    def _loaded(self) -> Any:
        solver = self._make()
        for block in in_blocks(self._cnf.rows):
            self._limits.check_time()
            for clause in split_rows(block):
                solver.add_clause(clause)
        return solver

    def _take_added(self) -> list[int]:
        added, self._added = self._added, []
        return added

    def _in_this_process(self, assumption: int) -> Reply:
        # PySAT's own handler would jump out of the solver and not restore Python's.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return self._run(self._take_added(), assumption, FIRST_TRY_CONFLICTS)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def _run(self, added: list[int], assumption: int, conflicts: int | None) -> Reply:
        solver, assumptions = self._solver or self._loaded(), [assumption]
        self._cnf.rows += added
        for clause in split_rows(added):
            solver.add_clause(clause)
        if not self._incremental:
            # Kissat ignores assumptions, solves only once and reports no counters.
            solver.add_clause([assumptions.pop()])
            self._solver = None
        if conflicts is None:
            satisfiable = solver.solve(assumptions)
        else:
            solver.conf_budget(conflicts)
            satisfiable = solver.solve_limited(assumptions)
        model = solver.get_model() if satisfiable else []
        return Reply(satisfiable, model, solver.accum_stats() if self._incremental else {})
