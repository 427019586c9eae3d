"""A cross-check of an encoding, its pruning and a strategy, suite by suite."""

import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import product, tee
from typing import NamedTuple

from satcurl.errors import PluginError, SatcurlError, Stopped
from satcurl.lab.checking.checker import Checker, Fault, Mismatch
from satcurl.lab.checking.explanation import Suspect, explain
from satcurl.lab.checking.samples import Suite
from satcurl.lab.checking.shrink import shrink, simpler_boards
from satcurl.lab.checking.tallies import Counterexample, Crosscheck, Tally, Watchers
from satcurl.lab.checking.truth import Truth, listed, searched, shortest_plan
from satcurl.lab.checking.worker import Worker
from satcurl.lab.families import known_optimum
from satcurl.puzzle.board import Board
from satcurl.reach import LEVELS
from satcurl.runtime.parallel import ordered_map
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver
from satcurl.solving.strategies import DEFAULT_STRATEGY

NO_TRUTH = "search cannot finish and the name gives no optimum"
STOPS = {
    "time": "the time ran out",
    "memory": "the model would not fit in memory",
    "crash": "the solver crashed",
}
# A limit on one of satcurl's own boards with no more throws than this ends the run.
FEW_THROWS = 50
# Shrinking tries boards with about this many throws in all. So many cells count as one throw.
SHRINK_BUDGET, CELLS_PER_THROW = 4000, 1000
# Each round takes every suite up to so many times its `opening`, so a fault that shows on only one
# kind of board is found early.
ROUNDS = [1, 3, 10, sys.maxsize]


class Checked(NamedTuple):
    """A board on which no fault was found."""

    prunings: list[str]
    unchecked: str | None = None  # the reason


def check_method(
    checker: Checker, suites: Iterable[Suite], watchers: Watchers, jobs: int
) -> Crosscheck:
    Solver(checker.config)  # imports the back end once for all workers
    tallies: dict[str, Tally] = {}
    stopped = False
    used: set[str] = set()
    for suite, boards in _in_rounds(suites):
        tally = tallies.setdefault(suite.name, Tally(suite.name, len(suite.boards)))
        watchers.on_stage(suite.name)
        try:
            # Each job starts a child of its own, at its first board.
            with closing(Worker(checker)) as worker:
                check = partial(_check_board, worker, checker.config, suite, watchers)
                with closing(ordered_map(check, boards, jobs)) as results:
                    for prunings, unchecked in results:
                        used.update(prunings)
                        tally.count(unchecked)
                        watchers.on_board(tally)
                        watchers.on_stage(f"{suite.name}, pruning {', '.join(prunings)}")
        except Mismatch as mismatch:
            watchers.on_stage(f"{suite.name}, shrinking a failure")
            tally.failure = _counterexample(checker, mismatch.fault, suite)
            watchers.on_board(tally)
        stopped |= any(STOPS[cause] in tally.unchecked for cause in _serious_stops(suite))
        if tally.failure:
            break
    failed_last = sorted(tallies.values(), key=lambda tally: tally.failure is not None)
    return Crosscheck(str(checker.config.encoding), _scope(checker, used), failed_last, stopped)


def _in_rounds(suites: Iterable[Suite]) -> Iterator[tuple[Suite, list[Board]]]:
    """A suite is made only when its first turn comes."""
    done = 0
    for share, each_suite in zip(ROUNDS, tee(suites, len(ROUNDS))):
        for suite in each_suite:
            opening = suite.opening or len(suite.boards)
            if boards := suite.boards[done * opening : share * opening]:
                yield suite, boards
        done = share


def _serious_stops(suite: Suite) -> set[str]:
    """Some of satcurl's own long games are meant to be too large for weak pruning."""
    return set(STOPS) if suite.own else STOPS.keys() - {"memory"}


def _check_board(
    worker: Worker, config: Config, suite: Suite, watchers: Watchers, board: Board
) -> Checked:
    prunings: dict[str, None] = {}

    def on_pruning(name: str) -> None:
        prunings[name] = None
        watchers.on_stage(f"{suite.name}, pruning {name}")

    try:
        truth = _truth(board, suite.max_throws, config)
        _check_name(board, truth)
        worker.compare(board, truth, suite.own, on_pruning)
    except PluginError as error:
        raise type(error)(f"{error}, on this board:\n{board}") from None
    except Stopped as limit:
        if not suite.own and board.throw_limit(suite.max_throws) <= FEW_THROWS:
            raise Stopped(limit.cause, f"{limit}, on this board:\n{board}") from None
        return Checked([*prunings], STOPS[limit.cause])
    return Checked([*prunings], NO_TRUTH if truth.source == "default solver" else None)


def _check_name(board: Board, truth: Truth) -> None:
    claimed = known_optimum(board)
    if claimed is not None and _from_name(claimed, truth.limit).optimum != truth.optimum:
        right = str(truth.answer(truth.limit))
        raise Mismatch(Fault(board, "name", str(claimed), right, "oracle", 0, truth.limit))


def _truth(board: Board, max_throws: int | None, config: Config) -> Truth:
    """With no independent answer, the default solver's at least shows a plan that is lost."""
    limit, claimed = board.throw_limit(max_throws), known_optimum(board)
    if claimed is not None:
        return listed(board, max_throws) or _from_name(claimed, limit)
    if truth := searched(board, max_throws):
        return truth
    usual = Config(
        limit, time_limit=config.time_limit, memory_limit=config.memory_limit, check="off"
    )
    result = Solver(usual).solve(board)
    if result.stopped_by:
        raise Stopped(result.stopped_by, str(result.reason))
    return Truth(limit, result.throws, [result.plan] if result.plan else [], 0, "default solver")


def _from_name(claimed: int, limit: int) -> Truth:
    return Truth(limit, claimed if 0 < claimed <= limit else None, [], 0, "name")


def _counterexample(checker: Checker, fault: Fault, suite: Suite) -> Counterexample:
    if fault.part == "name":
        title, minimal = f"The optimum in the name {fault.board.name!r} is wrong", False
    else:
        pruning = checker.prunings[fault.pruning]
        fault, minimal = _shrunk(
            Checker(checker.config, [pruning], checker.optimum_only), fault, suite
        )
        options = f"--prune {shlex.quote(str(pruning.prune))} --max-throws {fault.max_throws}"
        title = f"{'A minimal board' if minimal else 'A board'}, with {options}"
    width = max(len(fault.part), len(fault.source)) + 2
    claims = f"{fault.part + ':':{width}}{fault.says}\n{fault.source + ':':{width}}{fault.truth}"
    account = f"{title}:\n\n{fault.board}\n\n{claims}"
    lines = []
    if fault.part == "encoding":
        explanation = explain(pruning, fault.board, _suspects(fault), checker.config.limits())
        account, lines = f"{account}\n\n{explanation.text}", list(explanation.lines)
    board, part, says, truth, *_ = fault
    return Counterexample([board], part, says, truth, minimal, account, lines)


def _suspects(fault: Fault) -> Iterator[Suspect]:
    plans = fault.plans
    if not plans:  # search has listed none
        usual = Solver(Config(fault.max_throws, check="off"))
        plans = [usual.solve(fault.board).plan]
    for plan, unrolling in product(plans, fault.unrollings):
        if plan is None or len(plan) <= unrolling.horizon:
            yield unrolling, plan


def _shrunk(checker: Checker, fault: Fault, suite: Suite) -> tuple[Fault, bool]:
    """The fault on the smallest board that search decides, and whether that is minimal."""

    def fails(board: Board) -> Fault | None:
        try:
            if truth := listed(board, suite.max_throws):
                worker.compare(board, truth, suite.own, lambda pruning: None)
        except Mismatch as mismatch:
            return mismatch.fault
        except SatcurlError:  # another fault, or a limit
            pass
        return None

    def cost(board: Board) -> float:
        return 1 + len(shortest_plan(board, suite.max_throws)) + len(board.grid) / CELLS_PER_THROW

    with closing(Worker(checker)) as worker:
        found, minimal = shrink(fault.board, fault, simpler_boards, fails, cost, SHRINK_BUDGET)
    # If search could not decide this board, perhaps it could not decide the simpler ones either.
    return found, minimal and found.source == "oracle"


def _scope(checker: Checker, used: set[str]) -> str:
    names = [str(each.prune) for each in checker.chosen] or filter(used.__contains__, LEVELS)
    scope = ["pruning: " + ", ".join(names)]
    if checker.config.strategy != DEFAULT_STRATEGY:
        scope.append(f"strategy: {checker.config.strategy}")
    if checker.optimum_only:
        scope.append("optimum only")
    return "; ".join(scope)
