"""Comparing an encoding, its pruning and a strategy with the truth, on one board at a time."""

import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace
from itertools import islice, product
from typing import Literal, NamedTuple

from satcurl.answers.enumeration import Enumeration
from satcurl.errors import CheckFailed, SatcurlError, Stopped
from satcurl.lab.checking.layout import WIDTH, some_of
from satcurl.lab.checking.pruning_claims import false_claims
from satcurl.lab.checking.truth import MOST_PLANS, Truth, searched
from satcurl.lab.checking.unrollings import LONG_SPAN, Unrolling, is_quick, may_get_idle_steps
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay
from satcurl.reach import DEFAULT_LEVEL, LEVELS
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.model import NotRefined
from satcurl.solving.solver import Solver
from satcurl.solving.strategies import DEFAULT_STRATEGY

# Sets of plans are compared this far past the optimum, and at least up to the second number.
SPARE_THROWS, LEAST_HORIZON = 2, 5
# A higher throw limit than this is lowered to the optimum and the spare throws.
HIGH_LIMIT = 40
# A wrong answer may come from a model of any horizon. Up to this one, each is a suspect.
EVERY_HORIZON = 12
PLAIN_STRATEGY = "windows"
TOO_MANY_FACTS = "facts"  # as the cause of a stop

Culprit = Literal["encoding", "pruning", "strategy", "name"]


class Difference(NamedTuple):
    """What the code under test says, against what is true."""

    says: str
    truth: str
    # Plans on which the encoding may be wrong, the likeliest first. None is any illegal plan.
    plans: Sequence[str | None] = ()


class Fault(NamedTuple):
    """What one part of the method says about a board, against what is true."""

    board: Board
    part: Culprit
    says: str
    truth: str
    source: str  # of the truth
    pruning: int  # its place in `Checker.prunings`, as a user's function cannot be pickled
    max_throws: int
    plans: Sequence[str | None] = ()
    unrollings: Sequence[Unrolling] = ()  # the models in which those plans may show the fault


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
        # Splitting shows a user's strategy only the short parts of a long game.
        self._doubts_splitting = config.split is None and not config.plugins["strategy"].builtin
        self._solvers: dict[tuple[int, int, bool], Solver] = {}

    def only(self, fault: Fault) -> "Checker":
        """With the pruning under which the fault was found, and the same list of `prunings`."""
        checker = copy(self)
        checker.chosen = [self.prunings[fault.pruning]]
        return checker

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
        if quick := truth.listed_to > 0 and is_quick(board, truth.optimum or truth.limit):
            # By the board alone, so that it does not matter which job gets it.
            other = self._others[zlib.crc32(str(board).encode()) % len(self._others)]
            pruning = solving = self.chosen or [self._unpruned, other, self._default]
        else:
            pruning = self.chosen
            solving = pruning if pruning and as_chosen else [self._default]
        check, limits = _BoardCheck(self, board, truth), _throw_limits(truth)
        too_large: list[Stopped] = []

        def against_known_plans() -> Iterator[str]:
            for config, limit in product(pruning, limits):
                yield str(config.prune)
                try:
                    check.check_pruning(config, limit)
                except Stopped as stopped:
                    if stopped.cause != "memory":
                        raise
                    too_large.append(Stopped(TOO_MANY_FACTS, str(stopped)))
            if not quick and (check.truth.plans or not truth.optimum):
                yield str(self._loose.prune)
                check.check_model(self._loose, "loose")

        yield from against_known_plans()
        for config in solving:
            for limit in limits:
                yield str(config.prune)
                check.check_answer(config, limit)
                if check.was_split and self._doubts_splitting:
                    yield str(config.prune)
                    check.check_answer(config, limit, whole=True)
            yield str(config.prune)
            check.check_model(config)
        if quick and may_get_idle_steps(self.config):
            yield str(solving[-1].prune)
            check.check_idle_steps(solving[-1])
        if not truth.plans and check.truth.plans:
            yield from against_known_plans()
        if too_large:
            raise too_large[0]

    def solver(self, config: Config, max_throws: int, whole: bool = False) -> Solver:
        if (key := (id(config), max_throws, whole)) not in self._solvers:
            split = False if whole else config.split
            self._solvers[key] = Solver(
                replace(config, max_throws=max_throws, check="off", split=split)
            )
        return self._solvers[key]


class _BoardCheck:
    """The comparisons on one board. Each raises Mismatch at a fault."""

    def __init__(self, checker: Checker, board: Board, truth: Truth) -> None:
        self.board, self.truth = board, truth
        self._checker, self._optimum_only = checker, checker.optimum_only
        self.was_split = False  # in the last solve
        self._compared: list[object] = []

    def check_pruning(self, config: Config, limit: int) -> None:
        """The bound, the longest plan and the facts of each window, against the known plans."""
        # Below the optimum there is no plan to lose.
        if not (plans := self.truth.plans_within(limit)):
            return
        try:
            pruning = config.pruning(self.board, config.limits())
            claims = false_claims(pruning, self.board, limit, self.truth, self._optimum_only)
            for claim, truth in claims:
                self._fail("pruning", config, limit, Difference(claim, truth))
        except CheckFailed as failure:
            self._fail("pruning", config, limit, Difference(failure.cause, _named(plans)))

    def check_answer(self, config: Config, limit: int, whole: bool = False) -> None:
        """Solve as `satcurl solve` does, but with no splitting if `whole`."""
        solver = self._checker.solver(config, limit, whole)
        how = "with --no-split, " if whole else ""
        try:
            wrong = self._wrong_answer(solver, limit)
        except Stopped as stopped:
            # A strategy that returns too early ends as a solver's crash does.
            if stopped.cause == "crash" and self._strategy_is_at_fault(solver.config, limit):
                wrong = Difference(str(stopped), str(self.truth.answer(limit)))
                self._fail("strategy", config, limit, wrong, how)
            raise
        if wrong and self._strategy_is_at_fault(solver.config, limit):
            self._fail("strategy", config, limit, wrong, how)
        if wrong:
            suspects = _unrollings_of_a_solve(self.truth, limit, config.idles)
            self._fail("encoding", config, limit, wrong, how, suspects)

    def check_model(self, config: Config, form: Literal["plain", "loose"] = "plain") -> None:
        """One model of the whole game, which a strategy need never build."""
        horizon, optimum = _listed_horizon(self.truth), self.truth.optimum
        if optimum and horizon < optimum:
            self._check(config, Unrolling(optimum, form), self._refused_plan)
        elif horizon:
            self._check(config, Unrolling(horizon, form), self._other_plans)

    def check_idle_steps(self, config: Config) -> None:
        """The model with idle steps, which solving builds only for long games."""
        unrolling = Unrolling(_listed_horizon(self.truth), "idle")
        self._check(config, unrolling, self._other_plans, "with idle steps, ")

    def _check(
        self,
        config: Config,
        unrolling: Unrolling,
        compare: Callable[[Solver, Reach, int, Limits], Difference | None],
        how: str = "",
    ) -> None:
        horizon, limits = unrolling.horizon, config.limits()
        try:
            reach = unrolling.reach(config, self.board, limits)
            # Two levels of pruning often leave the same facts.
            if not reach or (model := (horizon, _facts(reach))) in self._compared:
                return
            self._compared.append(model)
            found = compare(self._checker.solver(config, horizon), reach, horizon, limits)
        except (CheckFailed, NotRefined) as failure:
            found = Difference(str(failure), _named(self.truth.plans_within(horizon)), [None])
        if found:
            self._fail("encoding", config, horizon, found, how, [unrolling])

    def _wrong_answer(self, solver: Solver, limit: int) -> Difference | None:
        right, shortest = str(self.truth.answer(limit)), self.truth.plans_within(limit)[:1]
        try:
            result = solver.solve(self.board)
        except CheckFailed as failure:
            claimed = [failure.plan] if failure.plan else []
            return Difference(failure.cause, right, [*claimed, None, *shortest])
        except NotRefined as failure:
            return Difference(str(failure), right, [None])
        if result.stopped_by:
            raise Stopped(result.stopped_by, str(result.reason))
        self.was_split = any(call["part"] for call in result.calls)
        if result.answer != right:
            says = f"{result.answer} ({result.plan})" if result.plan else result.answer
            return Difference(says, right, shortest)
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
    ) -> Difference | None:
        legal = self.truth.plans_within(horizon)
        admitted: list[str] = []
        with closing(Enumeration(solver, reach, limits, horizon)) as plans:
            for plan in islice(iter(plans.next_plan, None), MOST_PLANS + 1):
                admitted.append(plan)
                if plan not in legal:
                    says = f"it admits {plan!r}, but in the replay {replay(self.board, plan).fault}"
                    return Difference(says, _named(legal), [plan])
        if self._optimum_only:
            agrees = min(map(len, admitted), default=0) == min(map(len, legal), default=0)
        else:
            agrees = len(admitted) == len(legal)
        lost = [plan for plan in legal if plan not in admitted]
        return None if agrees else Difference(_named(admitted), _named(legal), lost)

    def _refused_plan(
        self, solver: Solver, reach: Reach, horizon: int, limits: Limits
    ) -> Difference | None:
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
        says = f"the model of the whole game refuses {plan}"
        return Difference(says, f"it wins in {len(plan)}", [plan])

    def _fail(
        self,
        part: Culprit,
        config: Config,
        limit: int,
        found: Difference,
        how: str = "",
        unrollings: Sequence[Unrolling] = (),
    ) -> None:
        pruning, source = self._checker.prunings.index(config), self.truth.source
        claims = how + found.says, found.truth, source
        raise Mismatch(Fault(self.board, part, *claims, pruning, limit, found.plans, unrollings))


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


def _unrollings_of_a_solve(truth: Truth, limit: int, idles: bool) -> list[Unrolling]:
    """Models of the whole game like those that a solve may have built, the likeliest first."""
    optimum = min(limit, truth.optimum or limit)
    horizons = [optimum, limit, *range(1, min(limit, EVERY_HORIZON))]
    unrollings = [Unrolling(h, shortest=least) for h in horizons for least in (1, min(h, optimum))]
    if idles:
        unrollings.append(Unrolling(limit, "idle", longest_span=LONG_SPAN))
    return list(dict.fromkeys(unrollings))


def _facts(reach: Reach) -> list[object]:
    """In their order, on which an encoding may depend."""
    return [
        [list(field) if isinstance(field, Collection) else field for field in step]
        for step in reach.steps
    ]


def _named(plans: list[str]) -> str:
    if not plans:
        return "there is no plan"
    plans = sorted(plans, key=lambda plan: (len(plan), plan))
    return "the plans are " + some_of(plans, most=max(1, WIDTH // max(1, len(plans[-1]))))
