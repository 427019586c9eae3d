"""Cross-checking from Python."""

from collections.abc import Callable, Sequence
from typing import Any

from satcurl.api.common import Boards, api_function, as_boards, whole_number
from satcurl.lab.checking.contest import Command
from satcurl.lab.checking.crosscheck import run_crosscheck
from satcurl.lab.checking.tallies import Crosscheck, Tally, Watchers
from satcurl.plugins import Choice
from satcurl.runtime.machine import usable_cores


@api_function
def crosscheck(
    boards: Boards = (),
    *,
    command: Command | None = None,
    prune: Choice | Sequence[Choice] = (),
    optimum_only: bool = False,
    count: int = 200,
    max_throws: int | None = None,
    jobs: int | None = None,
    watch: Callable[[Tally], object] = lambda tally: None,
    watch_stage: Callable[[str], object] = lambda stage: None,
    **options: Any,
) -> Crosscheck:
    """Test an encoding, a pruning or a strategy against search; or a contest solution, `command`.

    The options are those of `solve`. `prune` may be a list, and is every built-in level by default.
    `boards` come first, under `max_throws`, and then satcurl's own, which grow with `count`; 0
    leaves them out. `optimum_only` accepts rules that drop plans but keep the optimum.
    `jobs` is one per core unless given, and `watch` gets the suite's tally after each board.
    `watch_stage` gets a few words on the present work, such as "random, pruning both".

    A fault does not raise: it is the result's `failure`, shrunk to a small input and explained.
    """
    return run_crosscheck(
        as_boards(boards),
        Watchers(watch, watch_stage),
        command=command,
        prune=prune,
        optimum_only=optimum_only,
        count=whole_number(count, "count"),
        max_throws=max_throws,
        jobs=usable_cores() if jobs is None else whole_number(jobs, "jobs", 1),
        **options,
    )
