"""The models of a whole game in which an encoding is held to the rules."""

import math
from typing import Literal, NamedTuple

from satcurl.puzzle.board import Board
from satcurl.reach import DEFAULT_LEVEL, LEVELS
from satcurl.reach.facts import Reach
from satcurl.reach.graph import HitGraph
from satcurl.reach.spans import longest_span, unroll_in_spans
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config

LOOSE_STEPS = 24
# A model with idle steps has no other pruning. Its plans are listed only if no span is longer than
# the first number, and one given plan is tried up to the second.
SHORT_SPAN, LONG_SPAN = 12, 50
# The facts of a board's unpruned model times its horizon, up to which any pruning solves it soon.
QUICK_UNPRUNED = 150_000


class Unrolling(NamedTuple):
    """Which model to build, for plans of `shortest` to `horizon` throws.

    Strong pruning hides a missing rule, and weak pruning makes a long game's model huge. So a
    `loose` model has the chosen pruning only in its last steps, and the default one before them.
    """

    horizon: int
    form: Literal["plain", "idle", "loose"] = "plain"
    shortest: int = 1
    longest_span: int = SHORT_SPAN

    def reach(self, config: Config, board: Board, limits: Limits) -> Reach | None:
        """None if the board gets no model with idle steps."""
        if self.form == "idle":
            return _in_spans(board, limits, self.longest_span)
        reach = config.pruning(board, limits).unroll(self.shortest, self.horizon)
        if self.form == "plain" or self.horizon <= LOOSE_STEPS:
            return reach
        opening = LEVELS[DEFAULT_LEVEL](board, limits).unroll(self.shortest, self.horizon)
        early, (joint, *late) = opening.steps[:-LOOSE_STEPS], reach.steps[-LOOSE_STEPS:]
        return reach.with_steps([*early, joint._replace(origins=early[-1].stops), *late])


def may_get_idle_steps(config: Config) -> bool:
    """Whether the encoding declares idle steps, and the user has not switched them off."""
    return config.loaded_encoding.idle_steps and config.idle is not False


def is_quick(board: Board, horizon: int) -> bool:
    """Whether even the unpruned model is solved soon."""
    return unpruned_facts(board, horizon) * horizon <= QUICK_UNPRUNED


def unpruned_facts(board: Board, horizon: int) -> int:
    return horizon * (board.width * board.height + 8 * board.throw_limit(None))


def _in_spans(board: Board, limits: Limits, longest: int) -> Reach | None:
    graph = HitGraph(board, limits)
    parts = graph.parts() if graph.explore(math.inf) else []
    if not parts or longest_span(graph, parts) > longest:
        return None
    return unroll_in_spans(graph, parts)
