"""Comparing an encoding, its pruning and a strategy with the truth, on one board at a time."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice, product
from typing import Literal, NamedTuple

from satcurl.errors import CheckFailed, SatcurlError, Stopped
from satcurl.lab.checking.pruning_claims import false_claims
from satcurl.lab.checking.truth import MOST_PLANS, Truth, searched
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay
from satcurl.reach import DEFAULT_LEVEL, LEVELS
from satcurl.reach.facts import Reach
from satcurl.reach.graph import HitGraph
from satcurl.reach.spans import longest_span, unroll_in_spans
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.enumeration import Enumeration
from satcurl.solving.solver import Solver
from satcurl.solving.strategies import DEFAULT_STRATEGY

# Sets of plans are compared this far past the optimum, and at least up to the second number.
SPARE_THROWS, LEAST_HORIZON = 2, 5
# A higher throw limit than this is lowered to the optimum and the spare throws.
HIGH_LIMIT = 40
# The facts of a board's unpruned model times its horizon, up to which any pruning solves it soon.
QUICK_UNPRUNED = 150_000
LOOSE_STEPS = 24
# A model with idle steps is compared only if no span is longer, as it has no other pruning.
SHORT_SPAN = 12
PLAIN_STRATEGY = "windows"

Culprit = Literal["encoding", "pruning", "strategy", "name"]


class Fault(NamedTuple):
    """What one part of the method says about a board, against what is true."""

    board: Board
    part: Culprit
    says: str
    truth: str
    source: str  # of the truth
    pruning: int  # its place in `Checker.prunings`, as a user's function cannot be pickled
    max_throws: int


class Mismatch(SatcurlError):
    """Ends a check at its first fault, in whichever process that is found."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class Checker:
    """Tests a configuration with each of some prunings. Limits are left to the `Worker`.

    With none given, each board gets no pruning, the default level and one other level.
    """

    def __init__(
        self, config: Config, prunings: Sequence[Config] = (), optimum_only: bool = False
    ) -> None:
        self.config, self.optimum_only = config, optimum_only
        self.chosen = [_unlimited(each) for each in prunings]
        plain = _unlimited(config)
        levels = {level: replace(plain, prune=level, prune_params={}) for level in LEVELS}
        self.prunings = [*self.chosen, *levels.values()]
        self._loose = levels["both"]
        self._unpruned, self._default = levels.pop("none"), levels.pop(DEFAULT_LEVEL)
        self._others = list(levels.values())
        self._may_idle = config.loaded_encoding.idle_steps and config.idle is not False
        # Splitting shows a user's strategy only the short parts of a long game.
        self._doubts_splitting = config.split is None and not config.plugins["strategy"].builtin
        self._solvers: dict[tuple[int, int, bool], Solver] = {}

    def mismatch(self, board: Board, max_throws: int | None) -> Fault | None:
        """The first fault on a board that search can decide, found in this process."""
        try:
            if truth := searched(board, max_throws):
                list(self.comparisons(board, truth))
        except Mismatch as mismatch:
            return mismatch.fault
        return None

    def comparisons(self, board: Board, truth: Truth, as_chosen: bool = False) -> Iterator[str]:
        """Yields the pruning's name before each comparison, and raises Mismatch at a fault.

        Unless `as_chosen`, a hard board is solved with the default pruning. The chosen prunings
        are then only held against its plans, as a weak one might never finish.
        """
        if quick := _is_quick(board, truth):
            # By the board alone, so that it does not matter which job gets it.
            other = self._others[zlib.crc32(str(board).encode()) % len(self._others)]
            pruning = solving = self.chosen or [self._unpruned, other, self._default]
        else:
            pruning = self.chosen
            solving = pruning if pruning and as_chosen else [self._default]
        trial, limits, too_large = _Trial(self, board, truth), _throw_limits(truth), None
        for config, limit in product(pruning, limits):
            yield str(config.prune)
            try:
                trial.check_pruning(config, limit)
            except Stopped as stopped:
                if stopped.cause != "memory":
                    raise
                too_large = stopped
        for config in solving:
            for limit in limits:
                yield str(config.prune)
                trial.check_answer(config, limit)
                if trial.was_split and self._doubts_splitting and not as_chosen:
                    yield str(config.prune)
                    trial.check_answer(config, limit, whole=True)
            yield str(config.prune)
            trial.check_model(config)
        if quick and self._may_idle:
            yield str(solving[-1].prune)
            trial.check_idle_steps(solving[-1])
        if not quick and not as_chosen and truth.listed_to >= (truth.optimum or math.inf):
            yield str(self._loose.prune)
            trial.check_model(self._loose, opening=self._default)
        if not truth.plans and trial.truth.plans:
            for config, limit in product(pruning, limits):
                yield str(config.prune)
                trial.check_pruning(config, limit)
        if too_large:
            raise too_large

    def solver(self, config: Config, max_throws: int, whole: bool = False) -> Solver:
        if (key := (id(config), max_throws, whole)) not in self._solvers:
            split = False if whole else config.split
            self._solvers[key] = Solver(
                replace(config, max_throws=max_throws, check="off", split=split)
            )
        return self._solvers[key]


class _Trial:
    """The comparisons on one board. Each raises Mismatch at a fault."""

    def __init__(self, checker: Checker, board: Board, truth: Truth) -> None:
        self.board, self.truth = board, truth
        self._checker, self._optimum_only = checker, checker.optimum_only
        self.was_split = False  # in the last solve

    def check_pruning(self, config: Config, limit: int) -> None:
        """The bound, the longest plan and the facts of each window, against the known plans."""

        def first_false_claim(limits: Limits) -> tuple[str, str] | None:
            pruning = config.pruning(self.board, limits)
            claims = false_claims(pruning, self.board, limit, self.truth, self._optimum_only)
            return next(claims, None)

        # Below the optimum there is no plan to lose.
        if self.truth.plans_within(limit):
            self._expect_none("pruning", config, limit, first_false_claim)

    def check_answer(self, config: Config, limit: int, whole: bool = False) -> None:
        """Solve as `satcurl solve` does, but with no splitting if `whole`."""
        solver, right = self._checker.solver(config, limit, whole), str(self.truth.answer(limit))
        how = "with --no-split, " * whole
        try:
            says = self._wrong_answer(solver, limit)
        except Stopped as stopped:
            # A strategy that returns too early ends as a solver's crash does.
            if stopped.cause == "crash" and self._strategy_is_at_fault(solver.config, limit):
                self._fail("strategy", config, limit, f"{how}{stopped}", right)
            raise
        if says:
            by_strategy = self._strategy_is_at_fault(solver.config, limit)
            self._fail("strategy" if by_strategy else "encoding", config, limit, how + says, right)

    def check_model(self, config: Config, opening: Config | None = None) -> None:
        """One model of the whole game, which a strategy need never build.

        Strong pruning hides a missing rule, and weak pruning makes a long game's model huge. So all
        but the last steps may come from a stronger pruning, that of `opening`.
        """
        truth = self.truth
        horizon, compare = _listed_horizon(truth), self._other_plans
        if truth.optimum and horizon < truth.optimum:
            horizon, compare = truth.optimum, self._refused_plan
        if horizon:
            solver = self._checker.solver(config, horizon)

            def find(limits: Limits) -> tuple[str, str] | None:
                reach = config.pruning(self.board, limits).unroll(1, horizon)
                if opening:
                    reach = _spliced(opening.pruning(self.board, limits).unroll(1, horizon), reach)
                return compare(solver, reach, horizon, limits)

            self._expect_none("encoding", config, horizon, find)

    def check_idle_steps(self, config: Config) -> None:
        """The model with idle steps, which solving builds only for long games."""
        horizon = _listed_horizon(self.truth)

        def find(limits: Limits) -> tuple[str, str] | None:
            graph = HitGraph(self.board, limits)
            parts = graph.parts() if graph.explore(math.inf) else []
            if not parts or longest_span(graph, parts) > SHORT_SPAN:
                return None
            solver, reach = self._checker.solver(config, horizon), unroll_in_spans(graph, parts)
            return self._other_plans(solver, reach, horizon, limits)

        self._expect_none("encoding", config, horizon, find, "with idle steps, ")

    def _wrong_answer(self, solver: Solver, limit: int) -> str | None:
        try:
            result = solver.solve(self.board)
        except CheckFailed as failure:
            return failure.cause
        if result.stopped_by:
            raise Stopped(result.stopped_by, str(result.reason))
        self.was_split = any(call["part"] for call in result.calls)
        if result.answer != str(self.truth.answer(limit)):
            return f"{result.answer} ({result.plan})" if result.plan else result.answer
        if result.plan and not self.truth.plans:
            # It is replayed and has the right length, so it can stand in for a listed plan.
            self.truth = self.truth._replace(plans=[result.plan])
        return None

    def _strategy_is_at_fault(self, config: Config, limit: int) -> bool:
        """Whether the same encoding and pruning are right with a plain strategy."""
        if config.strategy in (DEFAULT_STRATEGY, PLAIN_STRATEGY):
            return False
        plain = replace(config, strategy=PLAIN_STRATEGY, strategy_params={})
        return self._wrong_answer(Solver(plain), limit) is None

    def _other_plans(
        self, solver: Solver, reach: Reach, horizon: int, limits: Limits
    ) -> tuple[str, str] | None:
        legal = self.truth.plans_within(horizon)
        admitted: list[str] = []
        with closing(Enumeration(solver, reach, limits, horizon)) as plans:
            for plan in islice(iter(plans.next_plan, None), MOST_PLANS + 1):
                admitted.append(plan)
                if plan not in legal:
                    why = replay(self.board, plan).fault
                    return f"it admits {plan!r}, but in the replay {why}", _named(legal)
        if self._optimum_only:
            agrees = min(map(len, admitted), default=0) == min(map(len, legal), default=0)
        else:
            agrees = len(admitted) == len(legal)
        return None if agrees else (_named(admitted), _named(legal))

    def _refused_plan(
        self, solver: Solver, reach: Reach, horizon: int, limits: Limits
    ) -> tuple[str, str] | None:
        """With the throws fixed, even a hard model is decided by propagation."""
        plan = self.truth.plans[0]
        with closing(Enumeration(solver, reach, limits, horizon)) as plans:
            plans.insist_on(plan)
            if plans.next_plan():
                return None
        if self._optimum_only:
            with closing(Enumeration(solver, reach, limits, horizon)) as plans:
                if (other := plans.next_plan()) and not replay(self.board, other).fault:
                    return None
        return f"the model of the whole game refuses {plan}", f"it wins in {len(plan)}"

    def _expect_none(
        self,
        part: Culprit,
        config: Config,
        limit: int,
        find: Callable[[Limits], tuple[str, str] | None],
        how: str = "",
    ) -> None:
        try:
            found = find(config.limits())
        except CheckFailed as failure:
            found = failure.cause, _named(self.truth.plans_within(limit))
        if found:
            self._fail(part, config, limit, how + found[0], found[1])

    def _fail(self, part: Culprit, config: Config, limit: int, says: str, truth: str) -> None:
        pruning = self._checker.prunings.index(config)
        raise Mismatch(Fault(self.board, part, says, truth, self.truth.source, pruning, limit))


def _unlimited(config: Config) -> Config:
    return replace(config, time_limit=None, memory_limit=None)


def _throw_limits(truth: Truth) -> list[int]:
    """The optimum and one less show a horizon that is off by one."""
    limit, optimum = truth.limit, truth.optimum
    if not optimum:
        return [limit]
    highest = limit if limit <= HIGH_LIMIT else min(limit, optimum + SPARE_THROWS)
    return sorted({highest, optimum, optimum - 1} - {0})


def _listed_horizon(truth: Truth) -> int:
    return min(truth.listed_to, max(LEAST_HORIZON, (truth.optimum or 0) + SPARE_THROWS))


def _is_quick(board: Board, truth: Truth) -> bool:
    horizon = truth.optimum or truth.limit
    facts = horizon * (board.width * board.height + 8 * board.throw_limit(None))
    return truth.listed_to > 0 and facts * horizon <= QUICK_UNPRUNED


def _spliced(opening: Reach, ending: Reach) -> Reach:
    if ending.horizon <= LOOSE_STEPS:
        return ending
    early, (joint, *late) = opening.steps[:-LOOSE_STEPS], ending.steps[-LOOSE_STEPS:]
    return ending.with_steps([*early, joint._replace(origins=early[-1].stops), *late])


def _named(plans: list[str]) -> str:
    if not plans:
        return "there is no plan"
    return "the plans are " + ", ".join(sorted(plans, key=lambda plan: (len(plan), plan)))
