"""The search for one board's optimum: its bounds, and the solver calls that tighten them."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any, NamedTuple, cast

from satcurl.backends import Capabilities
from satcurl.backends.base import Backend
from satcurl.errors import CheckFailed, Stopped
from satcurl.plugins import Plugin
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay
from satcurl.reach import Pruning
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits
from satcurl.solving.model import build_model
from satcurl.solving.unrolled import Refuted, Unrolled

PHASES = ("prune", "build", "load", "solve", "check")
# The pruning's bound is asked for this many throws at a time, so that a limit loses little of it.
BOUND_STRIDE = 16
# With more facts per step than this, a wrong early throw takes many conflicts to refute.
WIDE_STEP = 400


class Method(NamedTuple):
    """The parts that a search is made with."""

    encoding: Plugin
    pruning: Callable[[Board, Limits], Pruning]
    backend: Backend
    capabilities: Capabilities
    branching: str
    seed: int
    log: bool
    splits: bool
    idles: bool


class Search:
    """No plan is shorter than `lower`, and `plan` is the shortest found. A strategy drives it.

    `watch` is called whenever either improves.
    """

    def __init__(
        self,
        board: Board,
        max_throws: int | None,
        method: Method,
        limits: Limits,
        watch: Callable[["Search"], object],
    ) -> None:
        self.board, self.method, self.limits, self._watch = board, method, limits, watch
        self.incremental = method.capabilities.incremental
        self.limit = board.throw_limit(max_throws)
        self.lower = 1
        self.plan: str | None = None
        self.relaxed_bound: int | None = None
        self.calls: list[dict[str, Any]] = []
        self.seconds = dict.fromkeys(PHASES, 0.0)
        self.is_part, self.throws_before = False, 0  # of a whole game
        self.work = 0  # the facts of the models so far; it depends on no clock
        # Is told the horizon of each model that held no plan, and may decide the board.
        self.on_setback: Callable[[int], object] | None = None
        self._relaxed = False

    @cached_property
    def _pruning(self) -> Pruning:
        return cast(Pruning, self.timed("prune", self.method.pruning, self.board, self.limits))

    def done(self) -> bool:
        return self.lower > self.limit or (self.plan is not None and len(self.plan) == self.lower)

    def relax(self, enough: float = math.inf) -> bool:
        """Raise `lower` to the pruning's bound. False if it stopped early, beyond `enough`."""
        while not self._relaxed and self.lower <= enough:
            asked = min(self.limit, self.lower + BOUND_STRIDE)
            bound = self.relaxed_bound = self.timed("prune", self._pruning.bound, asked)
            self.raise_bound(bound or 1)
            self._relaxed = bound is None or bound <= asked or asked == self.limit
        return self._relaxed

    def longest(self, horizon: int) -> int:
        """The horizon, or less if the pruning allows no plan that long."""
        if (longest := self.timed("prune", self._pruning.longest, horizon)) < horizon:
            horizon = max(longest, self.lower)
            self.limit = min(self.limit, horizon)
        return horizon

    @contextmanager
    def unrolled(self, horizon: int) -> Iterator[Unrolled | Refuted]:
        """A model, loaded into the solver, for plans of `lower` to at most `horizon` throws."""
        horizon = self.longest(min(horizon, self.limit))
        reach = self.timed("prune", self._pruning.unroll, self.lower, horizon)
        # Even a pruning that leaves nothing has had to look at the bricks.
        self.work += reach.size() + self.board.brick_count
        if not reach.can_win():
            yield Refuted(self, horizon)
            return
        with closing(self.load(reach)) as unrolled:
            yield unrolled

    def whole_game_facts(self, horizon: int) -> Reach:
        """The facts of all plans within the horizon, with idle steps if those are on."""
        self.relax()
        if not self.method.idles:
            horizon = self.longest(min(horizon, self.limit))
            return cast(Reach, self.timed("prune", self._pruning.unroll, self.lower, horizon))
        from satcurl.reach.graph import MOST_BRICKS, HitGraph
        from satcurl.reach.spans import unroll_in_spans

        graph = HitGraph(self.board, self.limits)
        if not self.timed("prune", graph.explore, math.inf):
            raise Stopped("memory", f"a model with idle steps takes up to {MOST_BRICKS:,} bricks")
        return cast(Reach, self.timed("prune", unroll_in_spans, graph, graph.parts()))

    def try_narrow(self) -> bool:
        """Look for a plan of `lower` throws in the pruning's narrow model. False if it has none."""
        if not (reach := self.timed("prune", self._pruning.narrow, self.lower)):
            return False
        if reach.can_win():
            with closing(self.load(reach, narrow=True)) as unrolled:
                unrolled.minimize()
        self._set_back(self.lower)
        return True

    def load(self, reach: Reach, narrow: bool = False) -> Unrolled:
        method = self.method
        model = self.timed("build", build_model, method.encoding, reach, self.limits)
        in_time_order = method.branching == "time"
        if method.branching == "auto":
            in_time_order = not model.has_idle_steps and reach.size() <= WIDE_STEP * reach.horizon
        return Unrolled(self, model, min(reach.horizon, self.limit), in_time_order, narrow)

    def leg(self, board: Board, throws_before: int) -> "Search":
        """A search on a board that every plan must win after that many throws or more.

        Its calls count as this search's own, and its bounds raise this one's.
        """
        leg = self.part(board, throws_before, self.limit)
        leg._watch = lambda leg: self.raise_bound(throws_before + leg.lower)
        leg.relax()
        return leg

    def part(
        self, board: Board, throws_before: int, limit: int, kind: "type[Search] | None" = None
    ) -> "Search":
        """A search on a board that stands for the throws from `throws_before` up to `limit`."""
        part = (kind or Search)(
            board, limit - throws_before, self.method, self.limits, lambda part: None
        )
        part.calls, part.seconds, part.is_part = self.calls, self.seconds, True
        part.throws_before = self.throws_before + throws_before
        return part

    def rule_out(self, throws: int) -> None:
        """Note that a model has shown that no plan has so few throws."""
        self.raise_bound(throws + 1)
        self._set_back(throws)

    def _set_back(self, horizon: int) -> None:
        if self.on_setback and not self.done():
            self.on_setback(horizon)

    def raise_bound(self, lower: int) -> None:
        if lower > self.lower:
            self.lower = lower
            self._watch(self)

    def accept(self, plan: str) -> None:
        if fault := self.timed("check", replay, self.board, plan).fault:
            raise CheckFailed(f"the solver claims the plan {plan!r}, but in the replay {fault}")
        if len(plan) < self.lower:
            raise CheckFailed(
                f"the solver found the plan {plan!r} after claiming at least {self.lower} throws"
            )
        if len(plan) < (len(self.plan) if self.plan else self.limit + 1):
            self.plan = plan
            self._watch(self)

    def timed(self, phase: str, work: Callable[..., Any], *arguments: Any) -> Any:
        began = time.perf_counter()
        try:
            return work(*arguments)
        finally:
            self.seconds[phase] += time.perf_counter() - began

    def record(self, call: dict[str, Any]) -> None:
        self.calls.append(call)
        self.seconds["solve"] += call["seconds"]
        if self.method.log:
            print("satcurl:", *(f"{key}={value}" for key, value in call.items()), file=sys.stderr)
