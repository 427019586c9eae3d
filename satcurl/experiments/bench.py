"""Running what a study still lacks."""

import random
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from satcurl.errors import Stopped
from satcurl.experiments.entrants import build, solver_entrants
from satcurl.experiments.executors import Runner
from satcurl.experiments.store import OPTIMA, RUNS, Log, Record
from satcurl.experiments.study import Run, Study
from satcurl.puzzle.writing import contest_text
from satcurl.runtime.files import write_atomically

# Finding a board's optimum is no part of the comparison, so it may take longer than a run.
OPTIMUM_TIME_FACTOR = 10


class Watcher(Protocol):
    total: int

    def advance(self) -> None: ...


def bench(
    study: Study,
    folder: Path,
    runner: Runner,
    retry: Collection[str],
    watcher: Watcher,
    remark: Callable[[str], None],
) -> list[Record]:
    """The study's records, old and new. Call it inside `sole_writer(folder)`."""

    def complete(runs: list[Run], log: Log) -> list[Record]:
        done = {key for key, record in log.records.items() if record["outcome"] not in retry}
        missing = [run for run in runs if run.key not in done]
        # A slow spell of the machine should not fall on one entrant.
        random.Random(0).shuffle(missing)
        remark(f"{len(missing):,} of {len(runs):,} runs to do")
        watcher.total += len(missing)

        def keep(record: Record) -> None:
            log.append(record)
            watcher.advance()

        runner(map(Run.job, missing), keep)
        return [log.records[run.key] for run in runs]

    with Log(folder / RUNS) as log:
        _save_boards(study, folder)
        for entrant in study.entrants:
            build(entrant)
        optima: dict[str, int] = {}
        if study.offsets:
            remark("finding each board's optimum first")
            with Log(folder / OPTIMA) as optima_log:
                found = complete(_optimum_study(study).runs({}), optima_log)
            optima = {r["instance"]: r["throws"] for r in found if r["status"] == "optimal"}
            if left_out := len(found) - len(optima):
                remark(f"left out {left_out} of {len(found)} boards: no optimum within the limits")
        return complete(study.runs(optima), log)


def _optimum_study(study: Study) -> Study:
    default, _ = solver_entrants({}, None, Path())
    seconds = max(60.0, OPTIMUM_TIME_FACTOR * study.time_limit)
    return replace(study, entrants=default, seeds=[0], offsets=(), time_limit=seconds)


def _save_boards(study: Study, folder: Path) -> None:
    for instance in study.instances:
        path = folder / "boards" / f"{instance.board.digest()}.txt"
        if not path.exists():
            try:
                write_atomically(path, contest_text([instance.board], names=True))
            except OSError as error:
                raise Stopped("disk", f"cannot write to {path}: {error.strerror}") from None
