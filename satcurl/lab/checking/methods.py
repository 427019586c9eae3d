"""A cross-check of an encoding, its pruning and a strategy, suite by suite."""

import os
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import product
from typing import NamedTuple

from satcurl.errors import PluginError, SatcurlError, Stopped
from satcurl.lab.checking.batches import Batch, in_rounds
from satcurl.lab.checking.checker import TOO_MANY_FACTS, Checker, Fault, Mismatch
from satcurl.lab.checking.explanation import Suspect, explain
from satcurl.lab.checking.jobs import as_if_alone
from satcurl.lab.checking.layout import paragraph
from satcurl.lab.checking.samples import Suite
from satcurl.lab.checking.shrink import shrink, simpler_boards
from satcurl.lab.checking.tallies import Counterexample, Crosscheck, Tally, Watchers
from satcurl.lab.checking.truth import Truth, listed, searched, shortest_plan
from satcurl.lab.checking.worker import Worker
from satcurl.lab.families import known_optimum
from satcurl.puzzle.board import Board
from satcurl.reach import LEVELS
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver
from satcurl.solving.strategies import DEFAULT_STRATEGY

NO_TRUTH = "search cannot finish and the name gives no optimum"
PASSES_ALONE = (
    "This board passes when it is checked alone. So the code under test keeps state from earlier "
    "boards, or is random. Run the same command again to see the failure."
)
STOPS = {
    "time": "the time ran out",
    "memory": "the model would not fit in memory",
    TOO_MANY_FACTS: "the facts that the pruning leaves would not fit in memory",
    "crash": "the solver crashed",
}
# A limit on one of satcurl's own boards with no more throws than this ends the run.
FEW_THROWS = 50
# Shrinking tries boards with about this many throws in all. So many cells count as one throw.
SHRINK_BUDGET, CELLS_PER_THROW = 4000, 1000


class Checked(NamedTuple):
    """A board on which no fault was found."""

    prunings: list[str]
    unchecked: str | None = None  # the reason
    stop: str | None = None  # the cause, if that was a limit or a crash


def check_method(
    checker: Checker, suites: Iterable[Suite], watchers: Watchers, jobs: int
) -> Crosscheck:
    Solver(checker.config)  # imports the back end once for all workers
    tallies: dict[str, Tally] = {}
    stopped, caller = False, os.getpid()
    used: set[str] = set()

    def on_stage(stage: str) -> None:
        if os.getpid() == caller:  # and not one of the jobs
            watchers.on_stage(stage)

    def check_batch(batch: Batch) -> Iterator[Checked]:
        with closing(Worker(checker)) as worker:
            for board in batch.boards:
                yield _check_board(worker, checker.config, batch.suite, on_stage, board)

    for batches in in_rounds(suites):
        on_stage(batches[0].suite.name)
        results = as_if_alone(check_batch, batches, jobs, lambda checked: checked.stop)
        with closing(results):
            for suite in (batch.suite for batch in batches for _ in batch.boards):
                tally = tallies.setdefault(suite.name, Tally(suite.name, len(suite.boards)))
                try:
                    checked = next(results)
                except Mismatch as mismatch:
                    on_stage(f"{suite.name}, shrinking a failure")
                    tally.failure = _counterexample(checker, mismatch.fault, suite)
                    watchers.on_board(tally)
                    break
                used.update(checked.prunings)
                stopped |= checked.stop is not None and _is_serious(checked.stop, suite, checker)
                tally.count(checked.unchecked)
                watchers.on_board(tally)
                on_stage(f"{suite.name}, pruning {', '.join(checked.prunings)}")
        if tally.failure:
            break
    failed_last = sorted(tallies.values(), key=lambda tally: tally.failure is not None)
    return Crosscheck(str(checker.config.encoding), _scope(checker, used), failed_last, stopped)


def _is_serious(stop: str, suite: Suite, checker: Checker) -> bool:
    """Some of satcurl's own long games are meant to be too large for a weak pruning."""
    return stop != TOO_MANY_FACTS or suite.own or checker.config.memory_limit is not None


def _check_board(
    worker: Worker, config: Config, suite: Suite, on_stage: Callable[[str], object], board: Board
) -> Checked:
    prunings: dict[str, None] = {}

    def on_pruning(name: str) -> None:
        prunings[name] = None
        on_stage(f"{suite.name}, pruning {name}")

    try:
        truth = _truth(board, suite.max_throws, config)
        _check_name(board, truth)
        worker.compare(board, truth, suite.own, on_pruning)
    except PluginError as error:
        raise type(error)(f"{error}, on this board:\n{board}") from None
    except Stopped as limit:
        if not suite.own and board.throw_limit(suite.max_throws) <= FEW_THROWS:
            raise Stopped(limit.cause, f"{limit}, on this board:\n{board}") from None
        return Checked([*prunings], STOPS[limit.cause], limit.cause)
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
    notes, lines = [], []
    if fault.part == "name":
        title, minimal = f"The optimum in the name {fault.board.name!r} is wrong", False
    else:
        checker = checker.only(fault)
        fault, minimal = _shrunk(checker, fault, suite)
        # Shrinking may have come upon the fault under another pruning.
        checker = checker.only(fault)
        pruning = checker.chosen[0]
        options = f"--prune {shlex.quote(str(pruning.prune))} --max-throws {fault.max_throws}"
        title = f"{'A minimal board' if minimal else 'A board'}, with {options}"
        if _passes_alone(checker, fault):
            notes.append(paragraph(PASSES_ALONE))
        elif fault.part == "encoding":
            explanation = explain(pruning, fault.board, _suspects(fault), checker.config.limits())
            notes, lines = [explanation.text], list(explanation.lines)
    width = max(len(fault.part), len(fault.source)) + 2
    claims = f"{fault.part + ':':{width}}{fault.says}\n{fault.source + ':':{width}}{fault.truth}"
    account = "\n\n".join([f"{title}:", str(fault.board), claims, *notes])
    board, part, says, truth, *_ = fault
    return Counterexample([board], part, says, truth, minimal, account, lines)


def _passes_alone(checker: Checker, fault: Fault) -> bool:
    """Whether a new run on this board, with the options that are printed, would find no fault."""
    with suppress(SatcurlError), closing(Worker(checker)) as worker:
        truth = _truth(fault.board, fault.max_throws, checker.config)
        worker.compare(fault.board, truth, True, lambda pruning: None)
        return True
    return False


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
