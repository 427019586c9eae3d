"""`satcurl.bench`: run a study."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from satcurl.api.common import (
    Boards,
    PathLike,
    api_function,
    as_board,
    as_path,
    is_path,
    whole_number,
)
from satcurl.lab.bench.bench import Bench, studies_of, to_retry
from satcurl.lab.results.summary import Summary
from satcurl.puzzle.board import Board
from satcurl.runtime.arguments import is_several


@api_function
def bench(
    source: Boards,
    output: PathLike,
    *,
    retry: bool | str | Iterable[str] = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    remark: Callable[[str], None] = lambda text: None,
    progress: Callable[[int, int], None] = lambda done, total: None,
    **options: Any,
) -> Summary:
    """Run every entrant on every board into the folder `output`, or go on where it stopped.

    `source` is boards and board files, a study file, or a results folder to run again, which
    executes the code that is stored there. With boards, a list of values makes an option an axis.

    `retry=True` does timeouts, memory stops and crashes again, and `retry="wrong"` wrong runs.
    `remark(text)` and `progress(done, total)` follow the work. Wrong answers are results: see
    `.ok`.
    """
    jobs = jobs if jobs is None else whole_number(jobs, "jobs", 1)
    outcomes = to_retry(retry)
    runner = Bench(as_path(output, "output"), jobs, scheduler, outcomes, remark, progress)
    options = {name: list(each) if is_several(each) else each for name, each in options.items()}
    one = isinstance(source, Board | str | os.PathLike) or not isinstance(source, Iterable)
    items: list[Any] = [source] if one else list(source)  # type: ignore[arg-type]
    files = [os.fsdecode(item) for item in items if is_path(item)]
    boards = [as_board(item) for item in items if not is_path(item)]
    return runner.run(studies_of(files, boards, options, remark))
