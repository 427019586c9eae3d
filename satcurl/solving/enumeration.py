"""Enumerating the plans that a model admits, with one blocking clause per plan."""

from satcurl.backends.base import Problem
from satcurl.formula.formula import FALSE, TRUE
from satcurl.puzzle.board import LETTERS
from satcurl.puzzle.replay import replay
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits
from satcurl.solving.by_throw import by_next_throw, by_throw
from satcurl.solving.model import build_model
from satcurl.solving.solver import Solver


class Enumeration:
    """A solver session that gives each plan of a model once. It may give illegal ones."""

    def __init__(
        self, solver: Solver, reach: Reach, limits: Limits, horizon: int = 0, padded: bool = False
    ) -> None:
        """A `horizon` is needed only if `reach` is made of spans.

        Its plans may then be `padded` with a letter for each idle step, which takes a far smaller
        model. `played` tells the real throws of each plan that was given.
        """
        self._built = built = build_model(solver.config.loaded_encoding, reach, limits)
        self._board, horizon = reach.board, horizon or reach.horizon
        self._model = model = by_next_throw(built) if padded else by_throw(built, horizon)
        self.played: dict[str, str] = {}
        # For each throw, the literal of each letter that it may be, in alphabetical order.
        self.choices = [
            {letter: way for letter, way in sorted(zip(LETTERS, throw)) if way != FALSE}
            for throw in model.direction
        ]
        # A direction for each throw does not fix the idle steps, so it would propagate little.
        in_order = [] if built.has_idle_steps else self.choices
        order = [way for throw in in_order for way in throw.values() if way != TRUE]
        self._session = solver.backend(Problem(model.body, order, needs_presolve=padded), limits)
        if padded:
            thrown = [-no_throw for no_throw in built.no_throw]
            self._session.add_clause([self._session.at_most(thrown, horizon)])

    def next_plan(self, assumption: int = TRUE) -> str | None:
        """A plan that has not been given yet, or None if there is none. Raises Stopped."""
        while True:
            answer = self._session.solve(assumption)
            if answer.stopped:
                raise answer.stopped
            if answer.solution is None:
                return None
            plan = played = self._model.decode(answer.solution)
            if self._model is not self._built:
                played = self._built.decode(answer.solution)
            self.played[plan] = played
            if not (self._model.refine and replay(self._board, played).fault):
                self._session.add_clause(self._other_than(plan))
                return plan
            self._model.refine(answer.solution)
            self._session.update()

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

    def _other_than(self, plan: str) -> list[int]:
        """A clause that rules out this plan and no other."""
        direction, won = self._model.direction, self._model.won
        throws = [-direction[t][LETTERS.index(letter)] for t, letter in enumerate(plan)]
        return [*throws, -won[len(plan)], *won[: len(plan)]]
