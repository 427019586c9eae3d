"""`satcurl.prove`."""

from pathlib import Path
from typing import Any

from satcurl.api.common import (
    Boards,
    PathLike,
    api_function,
    as_boards,
    as_path,
    is_path,
    whole_number,
)
from satcurl.lab.certificates.outcomes import Certificates
from satcurl.lab.certificates.prove import ToProve, Watch, prove_all
from satcurl.solving.config import Config


@api_function
def prove(
    boards: Boards,
    output: PathLike,
    max_throws: int | None = 10,
    *,
    jobs: int = 1,
    watch: Watch = lambda proved, total: None,
    **options: Any,
) -> Certificates:
    """Write a certificate for each board into the folder `output`.

    `boards` may also be a folder that `bench` wrote: its answers are then certified, and marked so
    for the report. The options are those of `solve`. `watch` is called with each board's outcome,
    and the number of boards. A wrong answer of the solver raises CheckFailed.
    """
    # The proof is a stronger check than the oracle.
    config = Config.from_keywords(max_throws=max_throws, **{"check": "off", **options})
    folder = as_path(output, "output")
    jobs = whole_number(jobs, "jobs", 1)
    if is_path(boards) and Path(boards).is_dir():
        from satcurl.lab.results.prove import certify_study

        return certify_study(Path(boards), config, folder, jobs, watch)
    tasks = [ToProve(n, board, config.max_throws) for n, board in enumerate(as_boards(boards), 1)]
    return Certificates(folder, prove_all(tasks, config, folder, jobs, watch))
