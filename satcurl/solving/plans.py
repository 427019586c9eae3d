"""Enumerating the plans that a model admits, with one blocking clause per plan."""

from satcurl.backends.base import Problem
from satcurl.formula.formula import FALSE, TRUE
from satcurl.puzzle.board import LETTERS
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits
from satcurl.solving.model import Model
from satcurl.solving.solver import Solver


class Enumeration:
    """A solver session that gives each plan of a model once. Plans are not replayed."""

    def __init__(self, solver: Solver, reach: Reach, limits: Limits) -> None:
        self._model = model = Model(solver.config.loaded_encoding, reach, limits)
        # For each throw, the literal of each letter that it may be, in alphabetical order.
        self.choices = [
            {letter: way for letter, way in sorted(zip(LETTERS, throw)) if way != FALSE}
            for throw in model.direction
        ]
        order = [way for throw in self.choices for way in throw.values() if way != TRUE]
        self._session = solver.backend(Problem(model.body, order), limits)

    def next_plan(self, assumption: int = TRUE) -> str | None:
        """A plan that has not been given yet, or None if there is none. Raises Stopped."""
        answer = self._session.solve(assumption)
        if answer.stopped:
            raise answer.stopped
        if answer.solution is None:
            return None
        plan = self._model.decode(answer.solution)
        self._session.add_clause(self._model.other_than(plan))
        return plan

    def insist_on(self, plan: str) -> None:
        """Rule out every other plan."""
        for literal in self._model.other_than(plan):
            self._session.add_clause([-literal])

    def rule_out_after(self, plan: str) -> None:
        """Rule out the plans of the same length that come later in the alphabet."""
        differs: list[int] = []
        for letter, throw in zip(plan, self.choices):
            for other, way in throw.items():
                if other > letter:
                    self._session.add_clause([*differs, -way])
            if len(throw) > 1:
                differs.append(-throw[letter])

    def close(self) -> None:
        self._session.close()
