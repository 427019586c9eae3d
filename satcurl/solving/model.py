"""An encoding, run for one horizon. All that is done with its timeline is written here once."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from satcurl.backends.base import Problem
from satcurl.errors import CheckFailed, EncodingError
from satcurl.formula.cpsat_text import literal_of, reference
from satcurl.formula.formula import FALSE, TRUE, Formula
from satcurl.kit import Timeline, Value
from satcurl.plugins import Plugin
from satcurl.puzzle.board import DIRECTIONS, LETTERS
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits

BRANCHINGS = {
    "auto": "time, but solver for a model that has idle steps or many facts per step",
    "time": "The throws in time order, so that each decision propagates a whole position",
    "solver": "The solver's own choice",
}
DEFAULT_BRANCHING = "auto"


class Model:
    """The statement "the game is won within these steps", in a Formula or a CP-SAT proto."""

    def __init__(self, body: Formula | Any, turns: Timeline) -> None:
        self.body, self.timeline, self.refine = body, turns, turns.refine
        self.direction: list[list[int]] = turns.direction
        self.won: list[int] = turns.won
        self.has_idle_steps = any(idle != FALSE for idle in turns.idle)
        # For each step, the literal "it has no throw". The objective counts the false ones.
        self.no_throw = self.won[:-1]
        if self.has_idle_steps:
            self.no_throw = [body.one_of(reasons) for reasons in zip(self.won, turns.idle)]

    def problem(self, seed: int = 0, in_time_order: bool = True) -> Problem:
        """In time order, the seed picks the order of each throw's directions."""
        throws = self.direction if in_time_order else []
        if seed:
            import random

            shuffle = random.Random(seed).sample
            throws = [shuffle(throw, len(throw)) for throw in throws]
        order = [way for throw in throws for way in throw if abs(way) != TRUE]
        return Problem(self.body, order, needs_presolve=self.has_idle_steps)

    def decode(self, holds: Value) -> str:
        plan = ""
        for throw, no_throw in zip(self.direction, self.no_throw):
            if holds(no_throw):
                continue
            letters = [LETTERS[d] for d in DIRECTIONS if throw[d] != FALSE and holds(throw[d])]
            if len(letters) != 1:
                raise CheckFailed(
                    f"after the throws {plan!r}, the solver's next throw has "
                    f"{len(letters)} directions instead of one"
                )
            plan += letters[0]
        return plan


class NotRefined(EncodingError):
    """A lazy encoding has no constraint against a plan that fails the replay."""


def build_model(
    encoding: Plugin, reach: Reach, limits: Limits, formula: Formula | None = None
) -> Model:
    """The constraints go into `formula`, if an empty one is given. A native encoding ignores it."""
    with encoding.running():
        if encoding.native:
            return Model(*_build_native(encoding, reach))
        formula = formula or Formula(limits)
        turns = _build_boolean(encoding, formula, reach, limits)
    if turns.refine:
        turns = turns._replace(refine=partial(_refine, encoding, formula, turns.refine))
    return Model(formula, turns)


def _build_boolean(encoding: Plugin, formula: Formula, reach: Reach, limits: Limits) -> Timeline:
    turns = _checked(encoding.function(formula, reach), reach)
    formula.clause([turns.won[-1]])
    if not encoding.builtin:
        try:
            directions = (way for throw in turns.direction for way in throw)
            formula.validate([*turns.won, *turns.idle, *directions])
        except (TypeError, ValueError):
            from satcurl.formula.strict import StrictFormula

            # This one fails inside the encoding's own call, so that the error can name the line.
            encoding.function(StrictFormula(limits), reach)
            raise
        turns = _in_plain_literals(turns, operator.index)  # no solver takes NumPy's integers
    formula.check_limits()
    return turns


def _refine(encoding: Plugin, formula: Formula, refine: Any, value: Value) -> None:
    mark = formula.mark()
    with encoding.running():
        refine(value)
        added = formula.since(mark)
        if not added.constraint_count:
            raise NotRefined(
                f"{encoding}: its refine added no constraint against a plan that fails the replay"
            )
        added.validate([])


def _build_native(encoding: Plugin, reach: Reach) -> tuple[Any, Timeline]:
    import numpy as np
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    model.add_bool_or([model.new_bool_var("true")])
    turns = _checked(encoding.function(model, reach), reach)
    if len(turns.idle) or turns.refine:
        raise ValueError("idle steps and refine need encode(f, reach), not encode_cp")
    _check_native(model)

    def literal(value: Any) -> int:
        if isinstance(value, int | np.integer | np.bool_):
            return TRUE if value else FALSE
        return literal_of(model.get_or_make_boolean_index(value))

    turns = _in_plain_literals(turns, literal)
    model.proto.constraints.add().bool_or.literals.append(reference(turns.won[-1]))
    proto = type(model.proto)()
    proto.copy_from(model.proto)  # the original dies with `model`
    return proto, turns


def _check_native(model: Any) -> None:
    """Hints and a search strategy take effect. Whatever else is no constraint would be lost."""
    proto = model.proto
    if proto.has_objective() or proto.has_floating_point_objective():
        raise ValueError("its model has an objective, but satcurl minimises the throws; remove it")
    if proto.assumptions:
        raise ValueError("its model has assumptions, but satcurl sets its own; use add_bool_and")
    if proto.has_symmetry():
        raise ValueError("its model has a symmetry field, which only CP-SAT may fill; remove it")
    if fault := model.validate():
        raise ValueError(f"CP-SAT rejects the model: {' '.join(fault.split())[:300]}")


def _checked(turns: object, reach: Reach) -> Timeline:
    if not isinstance(turns, Timeline):
        raise TypeError(f"it must return a satcurl.kit.Timeline, not {type(turns).__name__}")
    horizon = steps = reach.horizon
    if len(turns.direction) < horizon:
        raise ValueError(
            f"its Timeline has too few steps: {len(turns.direction)} for a horizon of {horizon}"
        )
    if len(turns.idle) or any(step.waits for step in reach.steps):
        # With idle steps, there may be more steps than the horizon has throws.
        steps = len(turns.direction)
        if len(turns.idle) != steps:
            raise ValueError(
                f"its Timeline needs {steps} idle literals, one per step, not {len(turns.idle)}"
            )
    if [len(throw) for throw in turns.direction] != [4] * steps or len(turns.won) != steps + 1:
        raise ValueError(
            f"at horizon {horizon} its Timeline needs {steps} lists of 4 directions and "
            f"{steps + 1} won literals, not {len(turns.direction)} and {len(turns.won)}"
        )
    return turns


def _in_plain_literals(turns: Timeline, literal: Callable[[Any], int]) -> Timeline:
    return turns._replace(
        direction=[list(map(literal, throw)) for throw in turns.direction],
        won=list(map(literal, turns.won)),
        idle=list(map(literal, turns.idle)),
    )
