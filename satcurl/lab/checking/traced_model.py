"""A model whose constraints are traced to their lines, and how a real game maps onto its steps."""

from collections.abc import Iterable, Iterator
from copy import copy
from itertools import count, pairwise

from satcurl.formula.cpsat_tracing import TracedProto
from satcurl.formula.formula import FALSE, TRUE
from satcurl.formula.tracing import TracedFormula
from satcurl.lab.checking.contradiction import Facts
from satcurl.lab.checking.true_game import (
    Moment,
    TrueGame,
    Variable,
    native_variables,
    variables_of,
)
from satcurl.plugins import Plugin
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits
from satcurl.solving.model import Model, build_model


class TracedModel:
    """The `model` must have been built in a TracedFormula, or by `build_traced_proto`."""

    def __init__(self, model: Model, reach: Reach, limits: Limits) -> None:
        self._model, self._reach, self.limits, body = model, reach, limits, model.body
        self.native = body if isinstance(body, TracedProto) else None
        if self.native:
            constraints = self.native.constraints()
            self.variables = native_variables(self.native.proto, model.timeline)
        else:
            assert isinstance(body, TracedFormula)
            constraints, self.variables = body.constraints, variables_of(body, model.timeline)
        self.constraints = [each for each in constraints if each.stack]
        # A literal may have several names, of which the first is shown.
        self.named = {abs(each.literal): each for each in reversed(self.variables)}

    def distrust(self, names: set[str]) -> None:
        """Take the variables of these names to mean nothing that the game can tell."""
        self.variables = [
            each._replace(meaning=None) if each.name in names else each for each in self.variables
        ]

    def spelled(self, literal: int) -> str:
        if abs(literal) == TRUE:
            return "TRUE" if literal == TRUE else "FALSE"
        variable = self.named.get(abs(literal))
        text = variable.spelled(self._reach.board) if variable else f"x{abs(literal)}"
        positive = literal == variable.literal if variable else literal > 0
        return text if positive else f"not {text}"

    def moments(self, game: TrueGame) -> list[list[Moment]]:
        """For each step, and for the end, where it may stand in a plan that wins."""
        steps, throws = len(self._model.direction), len(game.plan)
        if steps == self._reach.horizon and any(step.waits for step in self._reach.steps):
            return [[moment] for moment in _moments_in_spans(game, self._reach)]
        if not self._model.has_idle_steps:
            return [[Moment(min(t, throws))] for t in range(steps + 1)]
        # The encoding has made steps of its own, so any of them may be idle.
        return [
            [
                Moment(thrown, idle)
                for idle in (False, True)
                for thrown in range(max(0, throws - (steps - t) + idle), min(t, throws - idle) + 1)
            ]
            for t in range(steps + 1)
        ]

    def facts(self, game: TrueGame, variables: Iterable[Variable]) -> Facts:
        """That the plan is played, and that these variables have their true values."""
        # An `encode_cp` has no idle steps, so it needs no new variables.
        new = count(0 if self.native else self._model.body.variable_count + 1)
        literals = [
            {moment: next(new) if len(moments) > 1 else TRUE for moment in moments}
            for moments in self.moments(game)
        ]
        clauses = [list(literals[0].values())]
        for now, following in pairwise(literals):
            for (thrown, idle), literal in now.items():
                after = thrown if idle else min(thrown + 1, len(game.plan))
                ways = (following.get(Moment(after, waits), FALSE) for waits in (False, True))
                clauses.append([-literal, *ways])
        for variable in variables:
            if variable.step in range(len(literals)):
                for moment, literal in literals[variable.step or 0].items():
                    if (value := game.value(variable, moment)) is not None:
                        clauses.append([-literal, variable.literal if value else -variable.literal])
        return Facts(clauses, self.limits, self.native)


def build_traced_proto(encoding: Plugin, reach: Reach, limits: Limits) -> Model:
    """The model of an `encode_cp`, whose body is a TracedProto."""
    traced = copy(encoding)
    traced.function = body = TracedProto(encoding.function)
    return Model(body, build_model(traced, reach, limits).timeline)


def _moments_in_spans(game: TrueGame, reach: Reach) -> Iterator[Moment]:
    """A plan fits the spans in one way: each throw is made in the first step that lists its end."""
    thrown = 0
    for step in reach.steps:
        if thrown == len(game.moves):
            yield Moment(thrown)
            continue
        _, d, stop, brick = game.moves[thrown]
        fits = (stop, d) in step.wins if brick is None else (brick, d) in step.hits
        yield Moment(thrown, idle=not fits)
        if fits:
            thrown += 1
    yield Moment(thrown)
