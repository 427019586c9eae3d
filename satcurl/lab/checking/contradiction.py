"""Finding a few constraints that contradict some facts. CP-SAT is asked only yes or no."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cache
from itertools import chain
from typing import TypeVar

from satcurl.backends import open_backend
from satcurl.backends.base import Problem
from satcurl.backends.cpsat import DEFAULT_PARAMS, solve_proto
from satcurl.formula.cpsat_tracing import TracedProto
from satcurl.formula.formula import FALSE, TRUE, Formula
from satcurl.formula.tracing import Constraint, Place
from satcurl.kit import Value
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config

Item = TypeVar("Item")
# A contradiction that needs more pieces than this is not cut finer, as few of them are shown.
MOST_PIECES = 12
MOST_CONFLICTS = 10_000  # for one part of an `encode_cp`


class Facts:
    """Clauses that are taken for granted. Those of one literal are the `known` literals."""

    def __init__(
        self, clauses: Iterable[Sequence[int]], limits: Limits, native: TracedProto | None = None
    ) -> None:
        """The constraints of an `encode_cp` need the `native` model that they belong to."""
        self._limits, self._backend = limits, open_backend(Config().settings())
        self._native = native
        self.known = {TRUE}
        self._others: list[Constraint] = []
        for clause in clauses:
            literals = tuple(literal for literal in clause if literal != FALSE) or (FALSE,)
            if len(literals) == 1:
                self.known.add(literals[0])
            else:
                self._others.append(Constraint("clause", literals, ()))
        self._clash = any(-literal in self.known for literal in self.known)

    def solution(self, constraints: Iterable[Constraint]) -> Value | None:
        """Of the facts and the constraints together."""
        if self._clash:
            return None
        formula = Formula(self._limits)

        # Numbered anew, so that a few constraints of a large model make a small problem.
        @cache
        def renumbered(literal: int) -> int:
            if literal in self.known or -literal in self.known:
                return TRUE if literal in self.known else FALSE
            return formula.variable() if literal > 0 else -renumbered(-literal)

        for kind, literals, _, k in (*self._others, *constraints):
            Constraint(kind, tuple(map(renumbered, literals)), (), k).add_to(formula)
        count = formula.variable_count
        with closing(self._backend(Problem(formula, []), self._limits)) as session:
            answer = session.solve(TRUE)
        if answer.stopped:
            raise answer.stopped
        if not (value := answer.solution):
            return None
        # A variable that occurs in no constraint counts as false.
        return lambda x: value(renumbered(x)) if abs(renumbered(x)) <= count else x < 0

    def allow(self, constraints: Iterable[Constraint]) -> bool:
        """Whether the facts and the constraints may have a solution together."""
        if self._clash or not self._native:
            return bool(self.solution(constraints))
        part = self._native.part(constraints, self.known)
        params = DEFAULT_PARAMS | {"max_number_of_conflicts": MOST_CONFLICTS}
        # A part may also be too hard, or lack a domain or an interval that makes it valid.
        return bool(solve_proto(part, self._limits, **params).status.name != "INFEASIBLE")

    def contradiction(self, constraints: Iterable[Constraint]) -> list[Constraint]:
        """A small set of constraints, on a minimal set of lines, that has no solution.

        It is empty if they have one together. Of several such sets, it prefers an early one.
        """
        constraints = [part for each in constraints for part in self._open(each)]
        lines = list(by_line(constraints).values())

        def contradict(lines: list[list[Constraint]]) -> bool:
            return not self.allow(chain(*lines))

        if not contradict(lines):
            return []
        alone = next(([line] for line in lines if contradict([line])), None)
        places = by_line(chain(*(alone or _minimal(lines, contradict))))
        core = [each for each in constraints if each.stack[0] in places]
        return _minimal(core, lambda fewer: not self.allow(fewer), MOST_PIECES)

    def _open(self, constraint: Constraint) -> list[Constraint]:
        """The parts of a constraint that the known literals do not settle."""
        kind, literals, stack, _ = constraint
        if kind == "clause" and not self.known.isdisjoint(literals):
            return []
        if kind != "implies":
            return [constraint]
        condition, *consequences = literals
        if -condition in self.known:
            return []
        open_ones = (each for each in consequences if each not in self.known)
        return [Constraint(kind, (condition, each), stack) for each in open_ones]


def by_line(constraints: Iterable[Constraint]) -> dict[Place, list[Constraint]]:
    lines: dict[Place, list[Constraint]] = {}
    for constraint in constraints:
        lines.setdefault(constraint.stack[0], []).append(constraint)
    return lines


def _minimal(
    items: list[Item], suffice: Callable[[list[Item]], bool], most_pieces: float = math.inf
) -> list[Item]:
    """Drop halves, then quarters and so on, last ones first, as long as the rest suffices."""
    size = len(items)
    while size > 1 and len(items) <= most_pieces * size:
        size = (size + 1) // 2
        for start in reversed(range(0, len(items), size)):
            if suffice(rest := items[:start] + items[start + size :]):
                items = rest
    return items
