"""`satcurl.replay`."""

from collections.abc import Callable
from typing import Any

from satcurl.answers.verdict import Verdict, judge_plan
from satcurl.api.common import BoardLike, PathLike, api_function, as_board
from satcurl.puzzle.replay import parse_plan
from satcurl.solving.config import Config


@api_function
def replay(
    board: BoardLike | PathLike,
    plan: str,
    max_throws: int | None = 10,
    *,
    watch: Callable[[int], None] = lambda bound: None,
    **options: Any,
) -> Verdict:
    """Play a plan such as "RLLULU". The verdict is true if it wins within the throw limit.

    The options are those of `solve`, for the search for a shorter plan, whose lower bound goes to
    `watch`. Your own encoding, pruning or external solver has no part in that search, and is held
    to the rules on this plan. If it disagrees, the verdict is false, and its `failure` says why.
    """
    board, plan = as_board(board), parse_plan(plan)
    config, check = Config.from_keywords(max_throws=max_throws, **options), None
    if config.runs_user_code or config.backend == "external":
        from satcurl.lab.checking.one_plan import check_plan, without_users_code

        check = check_plan(board, plan, config, only_its_pruning="prune" in options)
        config = without_users_code(config)
    return judge_plan(board, plan, config, watch, check)
