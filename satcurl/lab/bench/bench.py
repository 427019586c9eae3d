"""Running what a study still lacks."""

import json
import random
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from satcurl.errors import InputError, Stopped, UsageError, check_name
from satcurl.lab.bench import worker_files
from satcurl.lab.bench.archive import store_study, stored_studies
from satcurl.lab.bench.job import Job, Measured, Runner, pack_board
from satcurl.lab.bench.launcher import with_functions
from satcurl.lab.bench.storage import folder_lock, generated_boards
from satcurl.lab.bench.study import BoardSet, Instance, Run, Study
from satcurl.lab.bench.study_file import read_study, study_of_options, with_files
from satcurl.lab.bench.trial import identify
from satcurl.lab.bench.workers import cluster_runner, local_runner
from satcurl.lab.entrants.axes import solver_entrants
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.hashes import own_code
from satcurl.lab.entrants.identity import Identity, enrol
from satcurl.lab.entrants.inputs import build_all
from satcurl.lab.families import known_optimum
from satcurl.lab.families.batch import Batch
from satcurl.lab.results.folder import LAST_COMPARISON, RUNS, Results
from satcurl.lab.results.log import Log, write_file
from satcurl.lab.results.privacy import without_home
from satcurl.lab.results.record import FAILURES, Record
from satcurl.lab.results.summary import Summary
from satcurl.puzzle.board import Board
from satcurl.puzzle.reader import read
from satcurl.reach import LEVELS
from satcurl.runtime.arguments import as_list
from satcurl.runtime.limits import Limits
from satcurl.runtime.machine import usable_cores
from satcurl.runtime.process import prepare_to_fork

OPTIMA, OUTPUT = "optima.jsonl", "output"
# Finding a board's optimum is no part of the comparison, so it may take longer than a run.
OPTIMUM_TIME_FACTOR, LEAST_OPTIMUM_SECONDS = 10, 60.0
BOUND_SECONDS = 60.0


def studies_of(
    files: Sequence[str],
    boards: Sequence[Board],
    options: Mapping[str, Any],
    remark: Callable[[str], None],
) -> list[Study]:
    """Those of a results folder, that of a study file, or that of the options on the boards."""
    if whole := [Path(f) for f in files if Path(f).is_dir() or f.lower().endswith(".toml")]:
        if len(files) > 1 or boards or options.keys() - {"files"}:
            allowed = "the output, file, jobs, retry and scheduler options"
            raise UsageError(f"{whole[0]} says what to run; add only {allowed}")
        studies = stored_studies(whole[0], remark) if whole[0].is_dir() else [read_study(whole[0])]
        return with_files(studies, options)
    board_sets = [BoardSet(read(file), file) for file in dict.fromkeys(files)]
    board_sets += [BoardSet(boards, "boards")] if boards else []
    if not board_sets:
        raise InputError("there are no boards to run on")
    return [study_of_options(board_sets, options)]


def to_retry(retry: object) -> list[str]:
    """The outcomes whose runs are done again: those that are named, or with True all but wrong."""
    if isinstance(retry, bool):
        return [outcome for outcome in FAILURES if retry and outcome != "wrong"]
    outcomes = as_list(retry)
    for outcome in outcomes:
        check_name("outcome to retry", outcome, FAILURES)
    return outcomes


@dataclass
class Bench:
    """Where and how studies run. `progress` is called with the runs done and the runs to do."""

    folder: Path
    jobs: int | None  # the most runs at a time; locally, never more than there are cores
    scheduler: str | None
    retry: Collection[str]
    remark: Callable[[str], None]
    progress: Callable[[int, int], None]

    def run(self, studies: Sequence[Study]) -> Summary:
        prepare_to_fork()
        own_code.cache_clear()  # runs import satcurl afresh, so they see any edit since last time
        for text in dict.fromkeys(text for study in studies for text in study.remarks):
            self.remark(text)
        address, records = self.scheduler, dict[str, Record]()
        left_out, entrants = dict[str, str](), dict[str, Entrant]()
        jobs = min(usable_cores(), self.jobs or usable_cores())
        with (
            folder_lock(self.folder),
            (
                cluster_runner(address, self.jobs, self.remark) if address else local_runner(jobs)
            ) as runner,
            Log(self.folder / RUNS) as log,
        ):
            # One after the other, as their builds may write to the same place.
            for study in map(self._prepared, (each for each in studies if each.entrants)):
                with local_runner(jobs) if address else nullcontext(runner) as here:
                    folder = self.folder.resolve()
                    identities = identify(study, folder, here, self.remark)
                enrol(self.folder, identities, self.remark)
                runs = study.runs(identities, self._optima(study, runner))
                store_study(self.folder, study, identities, self.remark)
                if study.compare:
                    last = {"format": 1, "entrants": [identity.key for identity in identities]}
                    write_file(self.folder / LAST_COMPARISON, json.dumps(last))
                left_out |= study.left_out
                entrants |= {identity.key: identity.entrant for identity in identities}
                records |= {record.key: record for record in self._complete(runs, log, runner)}
        results = Results([self.folder], log.records.values())
        return Summary(results, list(records.values()), Counter(left_out.values()), entrants)

    def _prepared(self, study: Study) -> Study:
        """With its programs built and its boards generated."""
        build_all(study.entrants, self.folder.resolve())
        board_sets = [each for each in map(self._with_boards, study.board_sets) if each.boards]
        if study.board_sets and not board_sets:
            raise UsageError("the study has no boards, or none with such an optimum")
        return replace(study, board_sets=board_sets)

    def _with_boards(self, board_set: BoardSet) -> BoardSet:
        if not isinstance(board_set.boards, Batch):
            return board_set
        try:
            return board_set.chosen(generated_boards(self.folder, board_set.boards))
        except UsageError as error:
            raise UsageError(f"{board_set.source}: {error}") from None

    def _optima(self, study: Study, runner: Runner) -> dict[str, int]:
        """The optimum of each instance, if the study has offsets: as known, or else solved.

        The other instances go into `study.left_out`.
        """
        if not study.offsets:
            return {}
        optima = {
            each.key: known
            for each in study.instances
            if (known := known_optimum(each.board) or 0) > 0
            and known <= each.board.throw_limit(each.max_throws)
        }
        seconds = max(LEAST_OPTIMUM_SECONDS, OPTIMUM_TIME_FACTOR * study.limits["time_limit"])
        limits = {**study.limits, "time_limit": seconds}
        default, _ = solver_entrants({}, Path(), limits)
        finder = Study(study.board_sets, default, [0], (), limits)
        planned = finder.runs([Identity(default[0], self.folder, limits)], {})
        unwinnable = {each.key for each in study.instances if known_optimum(each.board) == -1}
        if runs := [run for run in planned if known_optimum(run.instance.board) is None]:
            self.remark("finding each board's optimum first")
            with Log(self.folder / OPTIMA) as log:
                found = self._complete(runs, log, runner)
            optima |= {r.instance: r.throws for r in found if r.outcome == "solved" and r.throws}
            unwinnable |= {
                r.instance for r in found if r.outcome == "solved" and r.lower_bound > r.bricks + 1
            }
        study.left_out = {
            key: "they cannot be won" if key in unwinnable else "no optimum within the limits"
            for key in (each.key for each in study.instances)
            if key not in optima
        }
        for reason, boards in Counter(study.left_out.values()).items():
            self.remark(f"left out {boards} of {len(study.instances)} boards: {reason}")
        return optima

    def _complete(self, planned: Iterable[Run], log: Log, runner: Runner) -> list[Record]:
        """Do the runs that the log lacks, and return the records of all."""
        runs: dict[str, Run] = {}
        for run in planned:
            runs.setdefault(run.key, run)
        done = log.records.keys() - (self._to_do_again(log) if self.retry else set())
        missing = [run for key, run in runs.items() if key not in done]
        # A slow spell of the machine should not fall on one entrant.
        random.Random(0).shuffle(missing)
        self.remark(f"{len(missing):,} of {len(runs):,} runs to do")
        stored = count(1)

        def store_record(measured: Measured) -> bool:
            key = measured.fields["key"]
            if not runs[key].identity.fits(measured.files):
                return False
            output = f"{OUTPUT}/{key}.txt" if measured.printed else None
            if output:
                write_file(self.folder / output, without_home(measured.printed))
            reason = measured.fields["reason"]  # a worker has hidden only its own home folder
            reason = reason and without_home(reason)
            log.append(measured.fields | {"output": output, "reason": reason})
            self.progress(next(stored), len(missing))
            return True

        self.progress(0, len(missing))
        runner(self._jobs(missing, log), store_record)
        return [log.records[key] for key in runs]

    def _to_do_again(self, log: Log) -> set[str]:
        """A run that an alarm rests on counts as wrong, whatever outcome its record has."""
        results = Results([self.folder], log.records.values())
        doubted = [run for run in results.records if results.assessment(run).in_doubt]
        boards = {run.board_hash for run in doubted}
        # The plan of a run that a limit stopped may be all that refutes another's answer.
        stopped = (run for run in results.records if run.outcome != "solved" and run.plan)
        wrong = {run.key for run in (*doubted, *stopped) if run.board_hash in boards}
        outcomes = {run.key: run.outcome for run in results.records} | dict.fromkeys(wrong, "wrong")
        return {key for key, outcome in outcomes.items() if outcome in self.retry}

    def _jobs(self, runs: list[Run], log: Log) -> Iterable[Job]:
        """What each board needs is worked out first, so that it takes no core from a run."""
        instances = {run.instance.key: run.instance for run in runs}
        boards = {key: pack_board(each.board) for key, each in instances.items()}
        bounds = {record.instance: record.board_bound for record in log.records.values()}
        bounds |= {key: _board_bound(each) for key, each in instances.items() if key not in bounds}
        folder = self.folder.resolve()
        files = {
            each: worker_files.pack(each) if self.scheduler else (each.watched, None)
            for each in {run.identity for run in runs}
        }

        def job(run: Run) -> Job:
            identity, instance = run.identity, run.instance.key
            fields = run.fields() | {"board_bound": bounds[instance]}
            (watched, packed), board = files[identity], boards[instance]
            job = Job(fields, identity.entrant, board, folder, watched, identity.own_code, packed)
            return with_functions(job, {}) if self.scheduler else job

        return map(job, runs)


def _board_bound(instance: Instance) -> int | None:
    """The bound of the simplest relaxation, or None if that rules out every plan."""
    limit = instance.board.throw_limit(instance.max_throws)
    try:
        bound = LEVELS["forward"](instance.board, Limits(BOUND_SECONDS)).bound(limit) or 1
    except Stopped:
        bound = 1
    return bound if bound <= limit else None
