"""What the SAT back ends share: the CNF, and a solution as a function of literals."""

import random
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from satcurl.backends.base import Problem, Settings
from satcurl.formula.cnf import Cnf
from satcurl.formula.formula import FALSE, split_rows
from satcurl.runtime.limits import Limits


class SatSession:
    def __init__(self, problem: Problem, limits: Limits, settings: Settings) -> None:
        self._limits, self._settings = limits, settings
        self._cnf = cnf = Cnf(problem.model, settings.at_most_one, limits)
        self.variables, self.constraints = cnf.variable_count, cnf.clause_count
        if settings.seed:
            # The one source of variation that works on every SAT solver.
            clauses = [[*clause, 0] for clause in split_rows(cnf.rows)]
            random.Random(settings.seed).shuffle(clauses)
            cnf.rows = list(chain.from_iterable(clauses))

    def add_clause(self, literals: Sequence[int]) -> None:
        self._cnf.rows += [*(literals or [FALSE]), 0]

    def close(self) -> None:
        self._cnf.rows = []


def solution_from(model: Iterable[int]) -> Callable[[int], bool]:
    """Variables that the solver left out are free, and count as false."""
    true = {literal for literal in model if literal > 0}
    return lambda literal: (abs(literal) in true) == (literal > 0)
