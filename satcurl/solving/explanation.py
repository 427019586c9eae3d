"""Why a board's answer is -1, found with a bounded and deterministic effort."""

from dataclasses import dataclass, field

from satcurl.errors import CheckFailed, Stopped
from satcurl.pictures.display import Drawable
from satcurl.pictures.figure import Figure
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import in_words
from satcurl.puzzle.state_graph import Stops, stops_within
from satcurl.reach import LEVELS
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver

# The relaxed game is played to its end on boards with up to this many bricks.
MOST_BRICKS = 20_000
# The solver looks as far ahead as the relaxed game has this many facts, summed over the steps.
MOST_FACTS = 500_000
# For each solver call, in CP-SAT's units of work, which do not depend on the machine.
DETERMINISTIC_TIME = 0.2


@dataclass(frozen=True)
class Explanation(Drawable):
    """What lies beyond the throw limit of a board that cannot be won within it."""

    max_throws: int | None
    lower_bound: int | None  # None if no number of throws wins
    plan: str | None  # the shortest that was found
    board: Board = field(repr=False)
    _stops: Stops = field(repr=False)

    @property
    def throws(self) -> int | None:
        """The fewest throws that win, if they are known."""
        return self.lower_bound if self.plan and len(self.plan) == self.lower_bound else None

    @property
    def stops(self) -> list[tuple[int, int]]:
        """Rows and columns, from 0, where the stone can stop: within the limit, or ever."""
        return sorted(map(self.board.position, self._stops.cells))

    @property
    def all_stops_listed(self) -> bool:
        return self._stops.whole

    def __str__(self) -> str:
        if self.lower_bound is None:
            return "No number of throws wins"
        needs, limit = in_words(self.lower_bound), f"and the limit is {self.max_throws}"
        if self.throws:
            return f"Needs {needs}, {limit}"
        if self.plan:
            return f"Needs at least {needs} and at most {len(self.plan)}, {limit}"
        return f"Needs at least {needs} if it can be won at all, {limit}"

    def figure(self) -> Figure:
        span = "" if self.lower_bound is None else f" within {in_words(self.max_throws or 0)}"
        where = f"where the stone can stop{span}"
        meaning = f"all cells {where}" if self._stops.whole else f"cells {where}; there may be more"
        return Figure(self.board, (), str(self), self._stops.cells, meaning)


def explain(result: Result) -> Explanation:
    """Solve on past the limit, with the default method and what is left of the result's limits."""
    board, limit, seconds = result.board, result.config["max_throws"], result.config["time_limit"]
    if seconds is not None:
        seconds -= result.seconds["total"]
    lower, plan = result.lower_bound, None
    if lower <= board.throw_limit(None) and (seconds is None or seconds > 0):
        lower, plan = _look_further(board, lower, seconds, result.config["memory_limit"])
    if lower > board.throw_limit(None):
        return Explanation(limit, None, None, board, stops_within(board, None))
    return Explanation(limit, lower, plan, board, stops_within(board, limit))


def _look_further(
    board: Board, known: int, seconds: float | None, mib: float | None
) -> tuple[int, str | None]:
    """A lower bound of at least `known`, and a plan if one turns up."""
    limits = Limits(seconds, mib)
    try:
        relaxed_bound, horizon = _survey(board, known, limits)
    except Stopped:
        return known, None
    lower, left = max(known, relaxed_bound), seconds and limits.seconds_left()
    if horizon < lower or (left is not None and left <= 0):
        return lower, None
    effort = {"max_deterministic_time": DETERMINISTIC_TIME}
    further = Solver(Config(horizon, params=effort, time_limit=left, memory_limit=mib)).solve(board)
    if further.plan and len(further.plan) < known:
        raise CheckFailed(f"the solver claims -1, but the plan {further.plan!r} wins", board)
    return max(lower, further.lower_bound), further.plan


def _survey(board: Board, horizon: int, limits: Limits) -> tuple[int, int]:
    """The relaxed bound, and the longest horizon that is cheap to solve. The first always is."""
    relaxed, longest = LEVELS["forward"](board, limits), board.throw_limit(None)
    while horizon < longest:
        further = min(longest, horizon + 1 + horizon // 3)
        if relaxed.longest(further) < further:
            horizon = longest
        elif relaxed.unroll(1, further).size() <= MOST_FACTS:
            horizon = further
        else:
            break
    return relaxed.bound(longest if longest <= MOST_BRICKS else horizon) or 1, horizon
