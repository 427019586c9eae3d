"""What is known about one board, and the solver calls that add to it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from satcurl.backends import BACKENDS
from satcurl.backends.base import Answer, Backend, Session
from satcurl.errors import CheckFailed
from satcurl.formula.formula import TRUE
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay
from satcurl.reach.levels import LEVELS
from satcurl.solving.model import Model

if TYPE_CHECKING:
    from satcurl.solving.config import Config

PHASES = ("prune", "build", "load", "solve", "check")


class Search:
    """No plan is shorter than `lower`, and `plan` is the shortest found. Strategies drive it."""

    def __init__(
        self, board: Board, config: "Config", backend: Backend, watch: Callable[[int], None]
    ) -> None:
        self._watch = watch
        self.board, self._config, self._backend = board, config, backend
        self.limits = config.limits()
        self.incremental = BACKENDS[config.backend].incremental
        self.limit = board.throw_limit(config.max_throws)
        self.lower = 1
        self.plan: str | None = None
        self.relaxed_bound: int | None = None
        self.calls: list[dict[str, Any]] = []
        self.seconds = dict.fromkeys(PHASES, 0.0)
        self._pruning = LEVELS[config.prune](board, self.limits)

    def done(self) -> bool:
        return self.lower > self.limit or (self.plan is not None and len(self.plan) == self.lower)

    def timed(self, phase: str, work: Callable[..., Any], *arguments: Any) -> Any:
        began = time.perf_counter()
        try:
            return work(*arguments)
        finally:
            self.seconds[phase] += time.perf_counter() - began

    def relax(self) -> None:
        try:
            self.relaxed_bound = self.timed("prune", self._pruning.bound, self.limit)
        finally:
            self.lower = self._pruning.proved

    @contextmanager
    def unrolled(self, horizon: int) -> Iterator["Unrolled"]:
        """A model, loaded into the solver, for plans of `lower` to at most `horizon` throws."""
        self._watch(self.lower)
        horizon = min(horizon, self.limit)
        if (longest := self.timed("prune", self._pruning.longest, horizon)) < horizon:
            horizon = self.limit = max(longest, self.lower)
        reach = self.timed("prune", self._pruning.unroll, self.lower, horizon)
        model = self.timed("build", Model, self._config.loaded_encoding, reach, self.limits)
        session = self.timed("load", self._backend, model.problem(self._config.seed), self.limits)
        try:
            yield Unrolled(self, model, session)
        finally:
            session.close()

    def accept(self, plan: str) -> None:
        if fault := self.timed("check", replay, self.board, plan).fault:
            raise CheckFailed(f"the solver claims the plan {plan!r}, but in the replay {fault}")
        if len(plan) < self.lower:
            raise CheckFailed(
                f"the solver found the plan {plan!r} after claiming at least {self.lower} throws"
            )
        if self.plan is None or len(plan) < len(self.plan):
            self.plan = plan

    def record(self, call: dict[str, Any]) -> None:
        self.calls.append(call)
        self.seconds["solve"] += call["seconds"]
        if self._config.log:
            print("satcurl:", *(f"{key}={value}" for key, value in call.items()), file=sys.stderr)


class Unrolled:
    def __init__(self, search: Search, model: Model, session: Session) -> None:
        self._search, self.model, self.session = search, model, session
        self.horizon = model.horizon

    def ask(self, throws: int) -> None:
        """Find a plan of at most this many throws, or prove that there is none."""
        assumption = TRUE if throws == self.horizon else self.model.won[throws]
        self._call(throws, self.session.solve, assumption)

    def minimize(self) -> None:
        """Find the shortest plan within the horizon, or prove that there is none."""
        search = self._search
        if minimize := getattr(self.session, "minimize", None):
            self._call(self.horizon, minimize, self.model.won[search.lower : -1], search.lower)
            if search.plan and not search.done():
                raise CheckFailed(f"the solver's objective is not the length of {search.plan!r}")
            return
        # A SAT solver has no objective, so the bound is tightened on the same formula.
        self.ask(self.horizon)
        while search.plan and not search.done():
            self.ask(len(search.plan) - 1)

    def _call(self, throws: int, solve: Callable[..., Answer], *arguments: Any) -> None:
        search = self._search
        began = time.perf_counter()
        answer = solve(*arguments)
        verdict = "plan" if answer.solution else "unknown" if answer.stopped else "no plan"
        search.record(
            {
                "horizon": throws,
                "answer": verdict,
                "variables": self.session.variables,
                "constraints": self.session.constraints,
                **answer.statistics,
                "seconds": round(time.perf_counter() - began, 6),
            }
        )
        if answer.solution:
            plan = self.model.decode(answer.solution)
            search.accept(plan)
            if answer.bound > len(plan):
                raise CheckFailed(
                    f"the solver's bound of {answer.bound} is above its plan {plan!r}"
                )
        search.lower = max(search.lower, throws + 1 if verdict == "no plan" else answer.bound)
        if answer.stopped:
            raise answer.stopped
