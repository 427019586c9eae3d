"""A model in the solver. If it has lazy constraints, it is refined until a plan is legal."""

import time
from collections.abc import Callable
from typing import Literal

from satcurl.backends.base import Answer, Session
from satcurl.formula.formula import TRUE
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay
from satcurl.solving.call_log import CallLog
from satcurl.solving.model import Model

Reply = Literal["plan", "no plan", "unknown"]


def reply_of(answer: Answer) -> Reply:
    if answer.solution:
        return "plan"
    return "unknown" if answer.stopped or answer.gave_up else "no plan"


class LoadedModel:
    def __init__(self, model: Model, session: Session, board: Board, log: CallLog) -> None:
        self.model, self.session, self._board, self.log = model, session, board, log
        self.answer: Answer | None = None  # the solver's last, even if its plan is illegal

    def within(self, throws: int) -> int:
        """A literal that allows at most so many throws."""
        model = self.model
        if throws >= len(model.direction):
            return TRUE
        if not model.has_idle_steps:
            return model.won[throws]
        if throws >= self._board.throw_limit(None):
            return TRUE
        return self.session.at_most([-each for each in model.no_throw], throws)

    def solve(
        self,
        call: Callable[[int | None], Answer],
        conflicts: int | None = None,
        record: Callable[..., object] = lambda **details: None,
    ) -> Answer:
        """Make the call, and again after each refinement, within that many conflicts in all."""
        model, session = self.model, self.session
        while True:
            began = time.perf_counter()
            self.answer = answer = call(conflicts)
            seconds = time.perf_counter() - began
            needs_refining = self._needs_refining(answer)
            record(
                idle=model.has_idle_steps,
                answer="refined" if needs_refining else reply_of(answer),
                variables=session.variables,
                constraints=session.constraints,
                **answer.statistics,
                seconds=round(seconds, 6),
            )
            if not needs_refining:
                return answer
            assert model.refine and answer.solution
            self.log.timed("build", model.refine, answer.solution)
            self.log.timed("load", session.update)
            if conflicts is not None:
                conflicts -= max(1, int(answer.statistics.get("conflicts", 0)))
            if answer.stopped or (conflicts is not None and conflicts <= 0):
                return Answer(None, answer.statistics, answer.stopped, gave_up=True)

    def _needs_refining(self, answer: Answer) -> bool:
        if not (self.model.refine and answer.solution):
            return False
        return replay(self._board, self.model.decode(answer.solution)).fault is not None
