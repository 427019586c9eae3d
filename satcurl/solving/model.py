"""An encoding, run for one horizon. All that is done with its timeline is written here once."""

from collections.abc import Callable
from typing import Any

from satcurl.backends.base import Problem
from satcurl.errors import CheckFailed
from satcurl.formula.cpsat_text import literal_of, reference
from satcurl.formula.formula import FALSE, TRUE, Formula
from satcurl.kit import Timeline
from satcurl.plugins import Plugin
from satcurl.puzzle.board import DIRECTIONS, LETTERS, Board
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits

BRANCHINGS = {
    "auto": "time, but solver on boards whose rows and columns hold many bricks",
    "time": "The throws in time order, so that each decision propagates a whole position",
    "solver": "The solver's own choice",
}
DEFAULT_BRANCHING = "auto"
# With more bricks than this per row and column, a wrong early throw takes many conflicts to refute.
CROWDED_LINE = 5.5


def branches_in_time_order(branching: str, board: Board) -> bool:
    """It depends on the board alone, so that other options can be compared under one order."""
    if branching != "auto":
        return branching == "time"
    return not is_crowded(board)


def is_crowded(board: Board) -> bool:
    return board.brick_count > CROWDED_LINE * (board.width + board.height)


class Model:
    """The statement "the game is won within `horizon` throws"."""

    def __init__(self, encoding: Plugin, reach: Reach, limits: Limits) -> None:
        self.horizon = reach.horizon
        with encoding.running():
            if encoding.native:
                self.body, turns = _build_native(encoding, reach)
            else:
                self.body, turns = _build_boolean(encoding, reach, limits)
        self.direction: list[list[int]] = turns.direction
        self.won: list[int] = turns.won

    def problem(self, seed: int = 0, in_time_order: bool = True) -> Problem:
        """In time order, the seed picks the order of each throw's directions."""
        if not in_time_order:
            return Problem(self.body, [])
        throws = self.direction
        if seed:
            import random

            shuffle = random.Random(seed).sample
            throws = [shuffle(throw, len(throw)) for throw in throws]
        return Problem(self.body, [way for throw in throws for way in throw if abs(way) != TRUE])

    def decode(self, holds: Callable[[int], bool]) -> str:
        plan = ""
        for throw, won in zip(self.direction, self.won):
            if holds(won):
                break
            letters = [LETTERS[d] for d in DIRECTIONS if throw[d] != FALSE and holds(throw[d])]
            if len(letters) != 1:
                raise CheckFailed(
                    f"after the throws {plan!r}, the solver's next throw has "
                    f"{len(letters)} directions instead of one"
                )
            plan += letters[0]
        return plan

    def other_than(self, plan: str) -> list[int]:
        """A clause that rules out this plan and no other."""
        throws = [-self.direction[t][LETTERS.index(letter)] for t, letter in enumerate(plan)]
        return [*throws, -self.won[len(plan)], *self.won[: len(plan)]]


def _build_boolean(encoding: Plugin, reach: Reach, limits: Limits) -> tuple[Formula, Timeline]:
    formula = Formula(limits)
    turns = _checked(encoding.function(formula, reach), reach.horizon)
    formula.clause([turns.won[-1]])
    if not encoding.builtin:
        try:
            formula.validate([*turns.won, *(way for throw in turns.direction for way in throw)])
        except (TypeError, ValueError):
            from satcurl.formula.strict import StrictFormula

            # This one fails inside the encoding's own call, so that the error can name the line.
            encoding.function(StrictFormula(limits), reach)
            raise
    formula.check_limits()
    return formula, turns


def _build_native(encoding: Plugin, reach: Reach) -> tuple[Any, Timeline]:
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    model.add_bool_or([model.new_bool_var("true")])
    turns = _checked(encoding.function(model, reach), reach.horizon)

    def literal(value: Any) -> int:
        return (TRUE if value else FALSE) if isinstance(value, int) else literal_of(value.index)

    won = list(map(literal, turns.won))
    model.proto.constraints.add().bool_or.literals.append(reference(won[-1]))
    proto = type(model.proto)()
    proto.copy_from(model.proto)  # the original dies with `model`
    return proto, Timeline([list(map(literal, throw)) for throw in turns.direction], won)


def _checked(turns: object, horizon: int) -> Timeline:
    if not isinstance(turns, Timeline):
        raise TypeError(f"it must return a satcurl.kit.Timeline, not {type(turns).__name__}")
    if [len(throw) for throw in turns.direction] != [4] * horizon or len(turns.won) != horizon + 1:
        raise ValueError(
            f"at horizon {horizon} its Timeline needs {horizon} lists of 4 directions and "
            f"{horizon + 1} won literals, not {len(turns.direction)} and {len(turns.won)}"
        )
    return turns
