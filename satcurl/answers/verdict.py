"""Judging a user's plan: whether it wins, fits the throw limit, and is a shortest one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from satcurl.errors import CheckFailed, Stopped
from satcurl.pictures.display import Drawable
from satcurl.pictures.figure import Figure
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import describe_plan, in_words, parse_plan, replay
from satcurl.solving.config import Config
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver

if TYPE_CHECKING:
    from satcurl.lab.checking.tallies import Counterexample


class ModelCheck(NamedTuple):
    """Whether a user's encoding and pruning treat a plan as the rules do."""

    text: str = ""
    failure: "Counterexample | None" = None
    decided: bool = True


@dataclass(frozen=True)
class Verdict(Drawable):
    """True if the plan wins within the limit, and any plug-in was seen to agree.

    As text, it is what `satcurl replay` prints.
    """

    plan: str
    wins: bool  # it reaches the goal by legal throws, however many
    within_limit: bool
    shortest: bool | None  # None if it does not win, or if the solver did not decide it
    failed_throw: int | None  # the first that is illegal or, failing that, past the limit
    fault: str | None
    board: Board = field(repr=False)
    max_throws: int | None = field(repr=False)
    _search: Result | None = field(repr=False)  # for a plan with fewer throws
    _check: ModelCheck = field(repr=False)

    @property
    def failure(self) -> "Counterexample | None":
        """How the user's encoding or pruning disagrees with the rules on this plan."""
        return self._check.failure

    @property
    def shorter_plan(self) -> str | None:
        return self._search.plan if self._search else None

    @property
    def decided(self) -> bool:
        """False if a limit left open whether the plan is shortest, or whether a plug-in agrees."""
        return self._check.decided and (self.shortest is not None or not self.wins)

    @property
    def exit_code(self) -> int:
        if self.fault or self.failure:
            return CheckFailed.exit_code
        return 0 if self.decided else Stopped.exit_code

    def __bool__(self) -> bool:
        return self.fault is None and self.failure is None and self._check.decided

    def __str__(self) -> str:
        return f"{self._outcome()}\n{self._check.text}".rstrip()

    def _outcome(self) -> str:
        if not self.wins:
            return f"This plan fails: {self.fault}."
        wins = f"wins in {in_words(len(self.plan))}"
        if not self.within_limit:
            outcome = f"fails: {self.fault}. With no limit it {wins}"
        elif self.max_throws is None:
            outcome = wins
        else:
            outcome = f"{wins}, within the limit of {self.max_throws}"
        how_short = f" {_how_short(self._search)}." if self._search else ""
        return f"This plan {outcome}.{how_short}"

    def figure(self) -> Figure:
        throws = describe_plan(self.plan) if self.plan else ""
        moves = replay(self.board, self.plan).moves
        return Figure(self.board, moves, f"{self._outcome()}\n{throws}")


def judge_plan(
    board: Board,
    throws: str,
    config: Config,
    watch: Callable[[int], None] = lambda bound: None,
    check: ModelCheck | None = None,
) -> Verdict:
    """Replay the throws and, if they win, ask the solver for fewer. It must run no user's code."""
    plan, limit, check = parse_plan(throws), config.max_throws, check or ModelCheck()
    _, fault, failed_throw = replay(board, plan)
    wins, within_limit = fault is None, limit is None or len(plan) <= limit
    search = shortest = None
    if wins:
        search = Solver(replace(config, max_throws=len(plan) - 1)).solve(board, watch=watch)
        shortest = False if search.plan else search.decided or None
    if wins and limit is not None and not within_limit:
        failed_throw = limit + 1
        fault = f"throw {failed_throw} ({plan[limit]}) is past the limit of {in_words(limit)}"
    return Verdict(
        plan, wins, within_limit, shortest, failed_throw, fault, board, limit, search, check
    )


def _how_short(search: Result) -> str:
    if search.plan:
        fewest = "the fewest possible" if search.decided else "and fewer may be possible"
        return f"It is not shortest: {search.plan} wins in {len(search.plan)}, {fewest}"
    if search.decided:
        return "It is a shortest plan"
    least = in_words(search.lower_bound)
    return (
        f"Whether a shorter one exists is undecided: {search.reason}; a plan needs at least {least}"
    )
