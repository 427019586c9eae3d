"""The search for one board's optimum, as a strategy sees it: bounds, and models to raise them."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from typing import NamedTuple

from satcurl.backends.base import Backend
from satcurl.errors import CheckFailed
from satcurl.plugins import Plugin
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay
from satcurl.reach import Pruning
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits
from satcurl.solving.bounds import Bounds
from satcurl.solving.call_log import CallLog
from satcurl.solving.loaded_model import LoadedModel
from satcurl.solving.model import Model, build_model
from satcurl.solving.unrolled import Refuted, Unrolled

# The pruning's bound is asked for this many throws at a time, so that a limit loses little of it.
BOUND_STRIDE = 16
# With more facts per step than this, a wrong early throw takes many conflicts to refute.
WIDE_STEP = 400


def is_wide(reach: Reach) -> bool:
    return reach.size() > WIDE_STEP * reach.horizon


class Method(NamedTuple):
    """What a search is made with, and which techniques for long games it may use."""

    encoding: Plugin
    pruning: Callable[[Board, Limits], Pruning]
    strategy: Plugin
    backend: Backend
    incremental: bool
    branching: str
    seed: int
    legs: bool
    last_room: bool
    idles: bool
    jobs: int = 1  # that may solve legs at the same time


class Search(Bounds):
    """docs/writing-a-strategy.md lists what a strategy may use."""

    def __init__(
        self, board: Board, max_throws: int | None, method: Method, limits: Limits, log: CallLog
    ) -> None:
        super().__init__(board.throw_limit(max_throws))
        self.board, self.method, self.limits, self.log = board, method, limits, log
        self.calls, self.incremental = log.calls, method.incremental
        self.likely_optimum = 0  # a high guess at the optimum; a window may be widened up to it
        self.facts_so_far = 0  # in all models; a measure of work that depends on no clock
        # When a strategy runs its own loop, this is called with each horizon that held no plan.
        self.on_refuted: Callable[[int], object] | None = None

    @cached_property
    def pruning(self) -> Pruning:
        return self.log.timed("prune", self.method.pruning, self.board, self.limits)

    def accept(self, plan: str) -> None:
        if fault := self.log.timed("check", replay, self.board, plan).fault:
            cause = f"the solver claims the plan {plan!r}, but in the replay {fault}"
            raise CheckFailed(cause, plan=plan)
        super().accept(plan)

    def relax(self, up_to: float = math.inf) -> bool:
        """Raise `lower` to the pruning's bound. False if it stopped early, beyond `up_to`."""
        while self.relaxed_bound is None:
            if self.lower > up_to and not self.done():
                return False
            asked = int(min(self.limit, self.lower + BOUND_STRIDE, max(up_to, self.lower)))
            if (bound := self.log.timed("prune", self.pruning.bound, asked)) is None:
                break
            self.raise_bound(bound)
            if bound <= asked or asked == self.limit:
                self.relaxed_bound = bound
        return True

    def longest(self, horizon: int) -> int:
        """The horizon, or less if the pruning allows no plan that long."""
        if (longest := self.log.timed("prune", self.pruning.longest, horizon)) < horizon:
            horizon = max(longest, self.lower)
            self.limit = min(self.limit, horizon)
        return horizon

    def facts(self, horizon: int) -> Reach:
        """The facts that plans of `lower` to at most `horizon` throws may use."""
        horizon = self.longest(min(horizon, self.limit))
        return self.log.timed("prune", self.pruning.unroll, self.lower, horizon)

    def whole_game_facts(self, horizon: int) -> Reach:
        """As `facts`, but with idle steps if those are switched on."""
        self.relax()
        if not self.method.idles:
            return self.facts(horizon)
        from satcurl.reach.spans import spans_of

        return self.log.timed("prune", spans_of, self.board, self.limits)

    @contextmanager
    def unrolled(self, horizon: int) -> Iterator[Unrolled | Refuted]:
        """A model, loaded into the solver, for plans of `lower` to at most `horizon` throws."""
        lower = self.lower
        with closing(self.model_of(self.facts(horizon))) as model:
            yield model
        if self.lower > lower:
            self._report_refuted(self.lower - 1)

    def try_narrow(self) -> bool:
        """Look for a plan of `lower` throws in the pruning's narrow model. False if it has none."""
        if not (reach := self.log.timed("prune", self.pruning.narrow, self.lower)):
            return False
        with closing(self.model_of(reach, narrow=True)) as model:
            model.minimize()
        self._report_refuted(self.lower)
        return True

    def model_of(self, reach: Reach, narrow: bool = False) -> Unrolled | Refuted:
        """The model of these facts, loaded into the solver. The caller closes it."""
        horizon = min(reach.horizon, self.limit)
        if not narrow:
            # Even a pruning that leaves nothing has had to look at the bricks.
            self.facts_so_far += reach.size() + self.board.brick_count
        if not reach.can_win():
            return Refuted(self, horizon, narrow)
        model = self.log.timed("build", build_model, self.method.encoding, reach, self.limits)
        in_time_order = self.method.branching == "time"
        if self.method.branching == "auto":
            in_time_order = not model.has_idle_steps and not is_wide(reach)
        return Unrolled(self, horizon, narrow, self.load(model, in_time_order))

    def load(self, model: Model, in_time_order: bool) -> LoadedModel:
        problem = model.problem(self.method.seed, in_time_order)
        session = self.log.timed("load", self.method.backend, problem, self.limits)
        return LoadedModel(model, session, self.board, self.log)

    def piece(self, board: Board, throws_before: int, limit: int, **switches: bool) -> "Search":
        """A search on a board that stands for the throws from `throws_before` up to `limit`.

        Its calls count as this search's own. `switches` change fields of its method.
        """
        method, log = self.method._replace(**switches), self.log.for_piece(throws_before)  # type: ignore[arg-type]
        return Search(board, limit - throws_before, method, self.limits, log)

    def leg(self, board: Board, throws_before: int) -> "Search":
        """A piece that every plan wins after at least that many throws. It raises `lower`."""
        leg = self.piece(board, throws_before, self.limit)
        leg.watch = lambda leg: self.raise_bound(throws_before + leg.lower)
        leg.relax()
        return leg

    def _report_refuted(self, horizon: int) -> None:
        if self.on_refuted and not self.done():
            self.on_refuted(horizon)
