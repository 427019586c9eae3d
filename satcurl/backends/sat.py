"""What the SAT back ends share: the CNF, and a solution as a function of literals."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from satcurl.backends.base import Answer, Problem, Settings
from satcurl.formula.cnf import Cnf
from satcurl.formula.formula import FALSE, in_blocks
from satcurl.runtime.limits import Limits

BLOCKS_TO_SHUFFLE = 64


class SatSession(ABC):
    """A nonzero seed reorders the clauses and renumbers the variables.

    `_cnf.rows` and `_solve` have the solver's numbers, and the other methods the formula's.
    """

    def __init__(self, problem: Problem, limits: Limits, settings: Settings) -> None:
        self._limits, self._settings = limits, settings
        self._cnf = cnf = Cnf(problem.model, settings.at_most_one, limits)
        self._numbers: dict[int, int] = {}
        if settings.seed:
            cnf.rows = _reordered(cnf.rows, settings.seed)
            self._numbers = _renumbering(cnf.variable_count, settings.seed)
        self._rows_taken = self.constraints = 0
        self._take_new_rows()

    def solve(self, assumption: int, conflicts: int | None = None) -> Answer:
        number = self._numbers.get
        answer = self._solve(number(assumption, assumption), conflicts)
        if (holds := answer.solution) and self._numbers:
            return answer._replace(solution=lambda literal: holds(number(literal, literal)))
        return answer

    def add_clause(self, literals: Sequence[int]) -> None:
        self._cnf.rows += [*(literals or [FALSE]), 0]
        self._take_new_rows()

    def update(self) -> None:
        self._cnf.update()
        self._take_new_rows()

    def at_most(self, literals: Sequence[int], k: int) -> int:
        literal = self._cnf.at_most(literals, k)
        self._take_new_rows()
        return literal

    def close(self) -> None:
        self._cnf.rows = []

    @abstractmethod
    def _solve(self, assumption: int, conflicts: int | None) -> Answer: ...

    def _take_new_rows(self) -> None:
        rows, new = self._cnf.rows, self._cnf.rows[self._rows_taken :]
        if self._numbers:
            rows[self._rows_taken :] = map(self._numbers.get, new, new)
        self.variables, self._rows_taken = self._cnf.variable_count, len(rows)
        self.constraints += new.count(0)


def _renumbering(variables: int, seed: int) -> dict[int, int]:
    """Solvers first decide variables in the order of their numbers, which may be a lucky one."""
    numbers = list(range(1, variables + 1))
    random.Random(seed).shuffle(numbers)
    return {sign * old: sign * new for old, new in enumerate(numbers, 1) for sign in (1, -1)}


def _reordered(rows: list[int], seed: int) -> list[int]:
    """Vary any solver's search at the cost of one copy.

    Kissat takes no seed through PySAT, and the others draw on theirs only late in a search.
    """
    blocks = list(in_blocks(rows, len(rows) // BLOCKS_TO_SHUFFLE))
    random.Random(seed).shuffle(blocks)
    rows = []
    for block in blocks:
        rows += block
    return rows


def solution_from(model: Iterable[int]) -> Callable[[int], bool]:
    """Variables that the solver left out are free, and count as false."""
    true = {literal for literal in model if literal > 0}
    return lambda literal: (abs(literal) in true) == (literal > 0)
