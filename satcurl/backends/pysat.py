"""CaDiCaL, Glucose and Kissat, through PySAT.

PySAT cannot interrupt CaDiCaL or Kissat. A small formula gets a short first try in this process,
so that millisecond runs pay for no fork. All other work is done in a child that can be killed.
"""

import signal
from functools import partial
from typing import Any

from satcurl.backends.base import Answer, Backend, Problem, Settings
from satcurl.backends.forked import Forked
from satcurl.backends.sat import SatSession, solution_from
from satcurl.errors import Stopped, import_extra
from satcurl.formula.formula import in_blocks, split_rows
from satcurl.runtime.limits import Limits

SOLVERS = {"cadical": "Cadical195", "glucose": "Glucose42", "kissat": "Kissat404"}
SMALL_FORMULA = 100_000  # literals
FIRST_TRY_CONFLICTS = 1000
# Satisfiable or not (None if the budget ran out), the model, and the counters so far.
Reply = tuple[bool | None, list[int], dict[str, int]]


def prepare(settings: Settings) -> Backend:
    solvers = import_extra("pysat.solvers", "sat", f"the {settings.name} back end")
    return partial(PySatSession, settings=settings, make=getattr(solvers, SOLVERS[settings.name]))


class PySatSession(SatSession):
    def __init__(self, problem: Problem, limits: Limits, settings: Settings, make: Any) -> None:
        super().__init__(problem, limits, settings)
        self._make = make
        self._solver: Any = None
        self._child: Forked[Reply] | None = None
        self._counted: dict[str, int] = {}
        self._load(limits)
        self._passed_on = len(self._cnf.rows)

    def solve(self, assumption: int) -> Answer:
        self._limits.check_time()
        try:
            satisfiable, model, counters = self._reply(assumption)
        except Stopped as stopped:
            return Answer(None, {}, stopped)
        statistics: dict[str, float] = {
            name: count - self._counted.get(name, 0) for name, count in counters.items()
        }
        self._counted = counters
        return Answer(solution_from(model) if satisfiable else None, statistics)

    def close(self) -> None:
        if self._child:
            self._child.close()
        if self._solver:
            self._solver.delete()
        super().close()

    def _load(self, limits: Limits) -> None:
        self._solver = self._make()
        for block in in_blocks(self._cnf.rows):
            limits.check_time()
            for clause in split_rows(block):
                self._solver.add_clause(clause)

    def _reply(self, assumption: int) -> Reply:
        rows = self._cnf.rows
        added = rows[self._passed_on :]
        del rows[self._passed_on :]
        if self._child is None and len(rows) < SMALL_FORMULA:
            # PySAT's own handler would jump out of the solver and not restore Python's.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                reply = self._run(added, assumption, FIRST_TRY_CONFLICTS)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, before)
            if reply[0] is not None:
                return reply
            added = []
        self._child = self._child or Forked(self._run)
        return self._child.call(self._limits, added, assumption, None)

    def _run(self, added: list[int], assumption: int, conflicts: int | None) -> Reply:
        if self._solver is None:
            self._load(Limits())
        solver, assumptions = self._solver, [assumption]
        self._cnf.rows += added
        self._passed_on = len(self._cnf.rows)
        for clause in split_rows(added):
            solver.add_clause(clause)
        one_shot = self._settings.name == "kissat"
        if one_shot:
            # Kissat ignores assumptions and solves only once.
            solver.add_clause([assumptions.pop()])
            self._solver = None
        if conflicts is None:
            satisfiable = solver.solve(assumptions)
        else:
            solver.conf_budget(conflicts)
            satisfiable = solver.solve_limited(assumptions)
        model = solver.get_model() if satisfiable else []
        return satisfiable, model, {} if one_shot else solver.accum_stats()
