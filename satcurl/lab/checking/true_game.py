"""What really happens in a plan, and what that means for the variables of a model."""

import re
from collections.abc import Iterator
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple

from satcurl.exporting.names import cell_name, filled_name, name_fields, named_literals
from satcurl.formula.formula import FALSE, TRUE, Formula
from satcurl.kit import History, Timeline
from satcurl.puzzle.board import BRICK, Board
from satcurl.puzzle.replay import replay

# What a variable says, by the first word of its name and its fields other than {step}.
MEANINGS = {
    ("at", "cell"): "at",
    ("gone", "cell"): "gone",
    ("broken", "cell"): "gone",
    ("hit", "cell"): "hit",
    ("strike", "cell"): "hit",
    ("stay", "cell"): "stay",
    ("end", "cell", "direction"): "end",
    ("cross", "cell", "direction"): "cross",
    ("throw", "cell", "direction", "cell"): "throw",
}
# These describe the moment before their step, and all others the step itself.
STATE = ("at", "gone", "won")
# These come from the timeline alone, and spell the plan.
PLAN = ("direction", "idle", "won")


class Variable(NamedTuple):
    """A named literal. With a `meaning`, the game tells its value from its `step` and `key`."""

    literal: int
    name: str  # a template
    values: tuple[Any, ...]
    step: int | None
    meaning: str | None
    key: tuple[Any, ...]

    def spelled(self, board: Board) -> str:
        return filled_name(board, self.name, self.values)


class Moment(NamedTuple):
    """Where a step stands in a plan."""

    thrown: int  # throws before the step
    idle: bool = False


def variables_of(formula: Formula, turns: Timeline) -> list[Variable]:
    """Those that the encoding named, and then those of its timeline."""
    named = [
        _variable(literal, str(name), values)
        for literal, name, values in named_literals(formula)
        if name
    ]
    return [*named, *timeline_variables(turns), *_state_variables(turns)]


def native_variables(proto: Any, turns: Timeline) -> list[Variable]:
    """Those of an `encode_cp`. Only its timeline has a meaning, as its names are plain text."""
    names = enumerate((each.name for each in proto.variables), 1)
    named = [Variable(x, "{name}", (name,), None, None, ()) for x, name in names if name]
    return [*timeline_variables(turns), *named]


def timeline_variables(turns: Timeline) -> Iterator[Variable]:
    for t, won in enumerate(turns.won):
        yield Variable(won, "won({step})", (t,), t, "won", ())
    for t, idle in enumerate(turns.idle):
        yield Variable(idle, "idle({step})", (t,), t, "idle", ())
    for t, throw in enumerate(turns.direction):
        for d, way in enumerate(throw):
            yield Variable(way, "direction({step},{direction})", (t, d), t, "direction", (d,))


def _state_variables(turns: Timeline) -> Iterator[Variable]:
    """No other part of satcurl reads `at` and `gone`, so they may hold anything."""
    for name, states in (("at[{step}][{cell}]", turns.at), ("gone[{step}][{cell}]", turns.gone)):
        for t, state in enumerate(states if isinstance(states, list | History) else ()):
            for cell, literal in state.items() if isinstance(state, dict) else ():
                if isinstance(literal, int) and literal not in (TRUE, FALSE):
                    yield _variable(literal, name, (t, cell))


def _variable(literal: int, name: str, values: tuple[Any, ...]) -> Variable:
    fields, meaning = _parsed(name)
    step = dict(zip(fields, values)).get("step")
    if not isinstance(step, Integral):
        return Variable(literal, name, values, None, None, ())
    key = tuple(value for field, value in zip(fields, values) if field != "step")
    if len(fields) != len(values) or not all(isinstance(value, Integral) for value in key):
        meaning = None
    return Variable(literal, name, values, int(step), meaning, key)


@cache
def _parsed(name: str) -> tuple[list[str], str | None]:
    """The fields of a name, and its meaning."""
    fields = [field for _, field in name_fields(name) if field is not None]
    word = re.split("[^a-z]", name.lower())[0]
    return fields, MEANINGS.get((word, *(field for field in fields if field != "step")))


class TrueGame:
    """A plan as the rules play it, up to its first illegal throw."""

    def __init__(self, board: Board, plan: str) -> None:
        self.board, self.plan = board, plan
        self.moves, self.fault, self.failed_throw = replay(board, plan)
        self._cells = [board.start, *(move.stop for move in self.moves)]
        self._broken_in = {move.brick: n for n, move in enumerate(self.moves) if move.brick}

    def value(self, variable: Variable, moment: Moment) -> bool | None:
        """None if the game leaves it open, as it does nearly everything once it is won."""
        meaning, key, thrown = variable.meaning, variable.key, moment.thrown
        won = self._cells[thrown] == self.board.goal
        if meaning == "won":
            return won
        if meaning == "idle":
            return moment.idle
        if meaning is None or won:
            return None
        if meaning == "at":
            return bool(key[0] == self._cells[thrown])
        if meaning == "gone":
            return self._broken_in.get(key[0], thrown) < thrown
        return (meaning, *key) in self._events(moment)

    def describe(self, moment: Moment) -> str:
        """What a step does, such as "throw 2 (R) from r1c1 breaks r1c4 and stops on r1c3"."""
        board, thrown = self.board, moment.thrown
        here = cell_name(board, self._cells[thrown])
        if thrown + 1 == self.failed_throw and not moment.idle:
            return str(self.fault)
        if self._cells[thrown] == board.goal:
            return "the game is won"
        if moment.idle or thrown == len(self.plan):
            return f"the stone {'waits' if moment.idle else 'rests'} on {here}"
        move = self.moves[thrown]
        throw = f"throw {thrown + 1} ({self.plan[thrown]}) from {here}"
        if move.brick is None:
            return f"{throw} reaches the goal"
        brick, stop = cell_name(board, move.brick), cell_name(board, move.stop)
        return f"{throw} breaks {brick} and stops on {stop}"

    def _events(self, moment: Moment) -> set[tuple[Any, ...]]:
        """The meanings, with their keys, that are true of a step."""
        board, thrown = self.board, moment.thrown
        if moment.idle:
            return {("stay", self._cells[thrown])}
        if thrown == len(self.moves):
            return set()
        origin, d, stop, brick = self.moves[thrown]
        way = range(origin + board.offsets[d], stop + board.offsets[d], board.offsets[d])
        crossings = {("cross", cell, d) for cell in way if board.grid[cell] == BRICK}
        if thrown + 1 == self.failed_throw:
            return crossings
        target = stop if brick is None else brick
        ends = {("hit", brick), ("end", target, d), ("throw", origin, d, target)}
        return {("direction", d), *crossings, *ends}
