"""Enumerating the plans that a model admits, with one blocking clause per plan."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from satcurl.answers.by_throw import by_next_throw, by_throw
from satcurl.backends.base import Answer, Enumerator, Problem
from satcurl.formula.formula import FALSE, TRUE, Formula
from satcurl.kit import Value
from satcurl.puzzle.board import LETTERS
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits
from satcurl.solving.call_log import CallLog
from satcurl.solving.loaded_model import LoadedModel
from satcurl.solving.model import build_model
from satcurl.solving.search import is_wide
from satcurl.solving.solver import Solver


class Enumeration:
    """A solver session that gives each plan of a model once. It may give illegal ones."""

    def __init__(
        self,
        solver: Solver,
        reach: Reach,
        limits: Limits,
        horizon: int = 0,
        padded: bool = False,
        formula: Formula | None = None,
    ) -> None:
        """A `horizon` is needed only if `reach` is made of spans.

        Its plans may then be `padded` with a letter for each idle step, which takes a far smaller
        model. `played` tells the real throws of each plan that was given.
        """
        self.built = built = build_model(solver.config.loaded_encoding, reach, limits, formula)
        horizon = horizon or reach.horizon
        self._model = model = by_next_throw(built) if padded else by_throw(built, horizon)
        self.played: dict[str, str] = {}
        # For each throw, the literal of each letter that it may be, in alphabetical order.
        self.choices = [
            {letter: way for letter, way in sorted(zip(LETTERS, throw)) if way != FALSE}
            for throw in model.direction
        ]
        # Without padding the throws do not fix the idle steps, so they propagate little.
        in_order = padded or not (built.has_idle_steps or is_wide(reach))
        problem = Problem(model.body, self._order(padded) if in_order else [], padded)
        self._session = solver.backend(problem, limits)
        self._loaded = LoadedModel(built, self._session, reach.board, CallLog())
        if padded:
            self._session.add_clause([self._loaded.within(horizon)])

    @property
    def answer(self) -> Answer | None:
        """The solver's last, even if its plan could not be decoded."""
        return self._loaded.answer

    def next_plan(self, assumption: int = TRUE) -> str | None:
        """A plan that has not been given yet, or None if there is none. Raises Stopped."""
        answer = self._loaded.solve(partial(self._session.solve, assumption))
        if answer.stopped:
            raise answer.stopped
        return self._take(answer.solution) if answer.solution else None

    def next_plans(self, most: int, assumption: int = TRUE) -> Iterator[str]:
        """As `next_plan`, but up to `most` plans if the solver finds them in one call."""
        if self.built.refine or not hasattr(self._session, "solutions"):
            yield from filter(None, [self.next_plan(assumption)])
            return
        shown = {
            literal
            for model in (self._model, self.built)
            for throw, no_throw in zip(model.direction, model.no_throw)
            for literal in (*throw, no_throw)
        }
        solutions, stopped = cast(Enumerator, self._session).solutions(assumption, shown, most)
        for solution in solutions:
            if self._model.decode(solution) not in self.played:
                yield self._take(solution)
        if stopped:
            raise stopped

    def insist_on(self, plan: str) -> None:
        """Rule out every other plan."""
        for literal in self._other_than(plan):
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

    def _order(self, padded: bool) -> list[int]:
        """The literals to branch on, so that the plans come in alphabetical order."""
        order: list[int] = []
        for t, throw in enumerate(self.choices):
            order += throw.values()
            if padded:
                order.append(-self.built.no_throw[t])
        return [literal for literal in order if abs(literal) != TRUE]

    def _take(self, solution: Value) -> str:
        """Decode a solution, and rule its plan out."""
        plan = self._model.decode(solution)
        self.played[plan] = plan if self._model is self.built else self.built.decode(solution)
        self._session.add_clause(self._other_than(plan))
        return plan

    def _other_than(self, plan: str) -> list[int]:
        """A clause that rules out this plan and no other."""
        direction, won = self._model.direction, self._model.won
        throws = [-direction[t][LETTERS.index(letter)] for t, letter in enumerate(plan)]
        return [*throws, -won[len(plan)], *won[: len(plan)]]
