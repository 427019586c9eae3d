"""Unit propagation on a traced formula, with the clause and the line behind each conclusion."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from pysat.solvers import Glucose4

from satcurl.formula.cnf import Cnf
from satcurl.formula.formula import FALSE, TRUE, split_rows
from satcurl.formula.tracing import Place, TracedFormula
from satcurl.runtime.limits import Limits


class Clause(NamedTuple):
    literals: list[int]
    place: Place | None  # None if satcurl added it


@dataclass
class Trail:
    """The literals that propagation made true, in order. A false clause has `refuted` them."""

    literals: list[int]
    refuted: bool

    @cached_property
    def position(self) -> dict[int, int]:
        return dict(zip(self.literals, count()))

    def falsifies(self, literals: Iterable[int], before: float = math.inf) -> bool:
        return all(self.position.get(-each, before) < before for each in literals)


class Reasoner:
    """PySAT propagates. It gives no reasons, but the order of its conclusions shows them."""

    def __init__(self, formula: TracedFormula, at_most_one: str, limits: Limits) -> None:
        self.clauses: list[Clause] = []
        variables = formula.variable_count
        # Each line is lowered alone, so that its clauses keep their place.
        for place, part in (parts := formula.divided(lambda place: place)).items():
            part.variable_count = variables
            rows = split_rows(Cnf(part, at_most_one, limits).rows)
            self.clauses += [Clause(row, place) for row in rows if TRUE not in row]
            variables = part.variable_count
        self._switches = dict(zip(parts, count(variables + 1)))
        # PySAT lists only what follows from assumptions, so unit clauses wait for TRUE to be one.
        rows = (row if len(set(row)) > 1 else [*row, FALSE] for row, _ in self.clauses)
        self._solver = Glucose4(bootstrap_with=rows)

    def propagate(self, literals: Iterable[int]) -> Trail:
        return _propagate(self._solver, literals)

    def propagate_without(self, place: Place, literals: Iterable[int]) -> Trail:
        """As if the line were taken out."""
        others = (switch for each, switch in self._switches.items() if each != place)
        return _propagate(self._solver_with_switches, [*others, *literals])

    def reason(self, literal: int, trail: Trail) -> Clause | None:
        """A clause that forced the literal, or None if it was only assumed."""
        for clause in self._containing[literal]:
            others = (each for each in clause.literals if each != literal)
            if trail.falsifies(others, before=trail.position[literal]):
                return clause
        return None

    def false_clause(self, trail: Trail) -> Clause | None:
        """What refuted the trail, or None if it was an assumption that is already false."""
        clauses = (each for true in reversed(trail.literals) for each in self._containing[-true])
        return next((each for each in clauses if trail.falsifies(each.literals)), None)

    @cached_property
    def _containing(self) -> dict[int, list[Clause]]:
        containing = defaultdict(list)
        for clause in self.clauses:
            for literal in clause.literals:
                containing[literal].append(clause)
        return containing

    @cached_property
    def _solver_with_switches(self) -> Any:
        """Each clause holds only while the switch of its line is assumed."""
        rows = ([*row, -self._switches[place]] for row, place in self.clauses)
        return Glucose4(bootstrap_with=rows)


def _propagate(solver: Any, literals: Iterable[int]) -> Trail:
    consistent, concluded = solver.propagate(list(dict.fromkeys([TRUE, *literals])))
    # After a conflict, PySAT adds a literal of the false clause.
    if not consistent and concluded and -concluded[-1] in concluded:
        concluded.pop()
    return Trail(concluded, refuted=not consistent)
