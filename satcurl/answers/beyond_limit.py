"""Finding out what lies beyond the throw limit, with a bounded and deterministic effort."""

from satcurl.answers.explanation import Explanation
from satcurl.errors import CheckFailed, Stopped
from satcurl.puzzle.board import Board
from satcurl.puzzle.state_graph import stops_within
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
