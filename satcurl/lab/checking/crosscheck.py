"""From a user's options to a cross-check: of a method, or of a contest solution."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from satcurl.errors import UsageError
from satcurl.lab.checking.checker import Checker
from satcurl.lab.checking.contest import Command, ContestSolution, check_program
from satcurl.lab.checking.methods import check_method
from satcurl.lab.checking.samples import Suite, contest_suites, suites
from satcurl.lab.checking.tallies import Crosscheck, Watchers
from satcurl.plugins import Choice
from satcurl.puzzle.board import Board
from satcurl.solving.config import Config

COMMAND_OPTIONS = {"time_limit", "memory_limit", "seed"}


def run_crosscheck(
    boards: list[Board],
    watchers: Watchers,
    *,
    command: Command | None,
    optimum_only: bool,
    count: int,
    jobs: int,
    prune: Choice | Sequence[Choice] = (),
    max_throws: int | None = None,
    **options: Any,
) -> Crosscheck:
    """The keywords are those of `satcurl.crosscheck`."""
    if not boards and (max_throws is not None or not count):
        raise UsageError("a throw limit, or a count of 0, needs boards of your own")
    if command is not None:
        given = {"prune": prune, "optimum_only": optimum_only, "max_throws": max_throws is not None}
        if others := [*filter(given.get, given), *sorted(options.keys() - COMMAND_OPTIONS)]:
            raise UsageError(f"a command is tested under the contest's rules, with no {others[0]}")
    if max_throws == 0:
        raise UsageError("with a throw limit of 0 no model is built, so nothing would be checked")
    config, prunings = _configs(prune, {**options, "max_throws": max_throws})

    def yours_and(built_in: Callable[[int, int], Iterator[Suite]]) -> Iterator[Suite]:
        if boards:
            yield Suite("your boards", boards, max_throws, own=True)
        if count:
            yield from built_in(count, config.seed)

    if command is not None:
        program = ContestSolution(command, config.time_limit, config.memory_limit)
        return check_program(program, yours_and(contest_suites), watchers, jobs)
    return check_method(Checker(config, prunings, optimum_only), yours_and(suites), watchers, jobs)


def _configs(
    prune: Choice | Sequence[Choice], options: Mapping[str, Any]
) -> tuple[Config, list[Config]]:
    """The method, and the method with each pruning that was chosen."""
    if "check" in options:
        raise UsageError("crosscheck does its own checking, so it has no option 'check'")
    levels = prune if isinstance(prune, list | tuple) else [prune]
    if options.get("prune_params") and not levels:
        raise UsageError("parameters of a pruning need the pruning that they belong to")
    prunings = [Config.from_keywords(**options, prune=level) for level in levels]
    return prunings[0] if prunings else Config.from_keywords(**options), prunings
