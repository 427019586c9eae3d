"""One encoding's model of a board, in the facts and the throws that all encodings share."""

from typing import Any, NamedTuple

from satcurl.formula.formula import FALSE
from satcurl.formula.tracing import TracedFormula
from satcurl.lab.checking.explanation import trusted_model
from satcurl.lab.comparing.measures import traced_question
from satcurl.lab.inference.reasons import Reasoner
from satcurl.puzzle.board import LETTERS, Board
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver

IDLE = "-"
# Pairs of a step, and the letter of its throw or IDLE.
Throws = tuple[tuple[int, str], ...]


class Fact(NamedTuple):
    """What a literal says of the game. checking/true_game.py lists the meanings."""

    meaning: str
    holds: bool
    step: int
    key: tuple[Any, ...]


class NamedModel:
    """`literals` has the literal of each fact, and `moves` that of each step's letters."""

    def __init__(self, config: Config, board: Board, limits: Limits) -> None:
        model, self.reach = traced_question(Solver(config), board, limits)
        assert isinstance(model.body, TracedFormula)
        self.reasoner = Reasoner(model.body, config.settings().at_most_one, limits)
        self.has_idle_steps = model.has_idle_steps
        self.literals: dict[Fact, int] = {}
        for each in trusted_model(model, config.loaded_encoding, self.reach, limits).variables:
            if each.meaning and each.step is not None:
                for holds, literal in ((True, each.literal), (False, -each.literal)):
                    fact = Fact(each.meaning, holds, each.step, each.key)
                    self.literals.setdefault(fact, literal)
        idle = model.timeline.idle or [FALSE] * len(model.direction)
        self.moves = [
            {**dict(zip(LETTERS, throw)), IDLE: waits}
            for throw, waits in zip(model.direction, idle)
        ]

    def literals_of(self, throws: Throws) -> list[int]:
        return [self.moves[step][letter] for step, letter in throws]
