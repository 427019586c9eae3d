"""Enumerating the plans that a model admits, with one blocking clause per plan."""

from collections.abc import Generator
from contextlib import closing

from satcurl.backends.base import Problem
from satcurl.formula.formula import FALSE, TRUE
from satcurl.puzzle.board import LETTERS, Board
from satcurl.reach import LEVELS
from satcurl.runtime.limits import Limits
from satcurl.solving.model import Model
from satcurl.solving.solver import Solver


class Enumeration:
    """A solver session on the plans of `shortest` to `horizon` throws, given none is shorter."""

    def __init__(
        self, solver: Solver, board: Board, shortest: int, horizon: int, limits: Limits
    ) -> None:
        config = solver.config
        reach = LEVELS[config.prune](board, limits).unroll(shortest, horizon)
        self._model = model = Model(config.loaded_encoding, reach, limits)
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

    def close(self) -> None:
        self._session.close()


def admitted_plans(solver: Solver, board: Board, horizon: int) -> Generator[str, None, None]:
    """Each plan of at most `horizon` throws that the model admits, legal or not, once."""
    with closing(Enumeration(solver, board, 1, horizon, solver.config.limits())) as enumeration:
        yield from iter(enumeration.next_plan, None)
