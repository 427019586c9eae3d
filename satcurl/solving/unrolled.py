"""The questions that a strategy may ask of one model, and what the answers say of the optimum."""

from collections.abc import Callable
from functools import partial
from typing import cast

from satcurl.backends.base import Answer, Minimizer
from satcurl.errors import CheckFailed
from satcurl.formula.formula import TRUE
from satcurl.kit import Value
from satcurl.solving.bounds import Bounds
from satcurl.solving.loaded_model import LoadedModel, Reply, reply_of


class Refuted:
    """Stands in for a model that pruning has left without a win, so that no solver gets it."""

    def __init__(self, bounds: Bounds, horizon: int, narrow: bool) -> None:
        self._bounds, self.horizon, self._narrow = bounds, horizon, narrow

    def ask(self, throws: int, conflicts: int | None = None) -> Reply:
        _check_range(throws, self.horizon)
        bounds = self._bounds
        if not self._narrow:
            if bounds.relaxed_bound == bounds.lower:
                bounds.relaxed_bound = max(bounds.lower, self.horizon + 1)
            bounds.raise_bound(self.horizon + 1)
        return "no plan"

    def minimize(self) -> None:
        self.ask(self.horizon)

    def close(self) -> None:
        """It holds no solver."""


class Unrolled:
    """Holds every plan of up to `horizon` throws, unless it is `narrow` and so proves no bound."""

    def __init__(self, bounds: Bounds, horizon: int, narrow: bool, loaded: LoadedModel) -> None:
        self._bounds, self.horizon, self._narrow = bounds, horizon, narrow
        self._loaded, self._model, self._session = loaded, loaded.model, loaded.session
        self.solution: Value | None = None  # that of the last plan

    def ask(self, throws: int, conflicts: int | None = None) -> Reply:
        """Find a plan of at most this many throws, or prove that there is none.

        The reply is "unknown" once about that many `conflicts` are spent. Ask again to go on.
        """
        _check_range(throws, self.horizon)
        solve = partial(self._session.solve, self._loaded.within(throws))
        return self._call(throws, False, solve, conflicts)

    def minimize(self) -> None:
        """Find the shortest plan within the horizon, or prove that there is none."""
        bounds, session = self._bounds, self._session
        if not hasattr(session, "minimize"):
            # A SAT solver has no objective, so the bound is tightened on the same formula.
            self.ask(self.horizon)
            while bounds.plan and not bounds.done() and bounds.lower <= self.horizon:
                self.ask(min(self.horizon, len(bounds.plan) - 1))
            return
        counted, least = self._model.no_throw[bounds.lower :], bounds.lower
        if self._model.has_idle_steps:
            counted, least = self._model.no_throw, 0
        if (within := self._loaded.within(self.horizon)) != TRUE:
            session.add_clause([within])
        self._call(self.horizon, True, partial(cast(Minimizer, session).minimize, counted, least))
        if bounds.plan and not bounds.done() and bounds.lower <= self.horizon:
            cause = f"the solver's objective is not the length of {bounds.plan!r}"
            raise CheckFailed(cause, plan=bounds.plan)

    def close(self) -> None:
        self._session.close()

    def _call(
        self,
        throws: int,
        objective: bool,
        solve: Callable[[int | None], Answer],
        conflicts: int | None = None,
    ) -> Reply:
        bounds, log = self._bounds, self._loaded.log
        record = partial(log.record, bounds.lower, throws, objective=objective, narrow=self._narrow)
        answer = self._loaded.solve(solve, conflicts, record)
        if answer.solution:
            self.solution, plan = answer.solution, self._model.decode(answer.solution)
            bounds.accept(plan)
            if answer.bound > len(plan):
                cause = f"the solver's bound of {answer.bound} is above its plan {plan!r}"
                raise CheckFailed(cause, plan=plan)
        reply = reply_of(answer)
        if not self._narrow:
            bounds.raise_bound(throws + 1 if reply == "no plan" else min(answer.bound, throws + 1))
        if answer.stopped:
            raise answer.stopped
        return reply


def _check_range(throws: int, horizon: int) -> None:
    if not 0 <= throws <= horizon:
        raise ValueError(f"cannot ask for {throws} throws in a model of {horizon}")
