"""Running what a study still lacks."""

import random
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from satcurl.errors import InputError, Stopped, UsageError, check_name
from satcurl.lab.bench import worker_files
from satcurl.lab.bench.archive import KeptStudy, kept_studies
from satcurl.lab.bench.launcher import with_functions
from satcurl.lab.bench.measure import Job, Measured, pack_board
from satcurl.lab.bench.storage import generated, sole_writer
from satcurl.lab.bench.study import BoardSet, Instance, Run, Study
from satcurl.lab.bench.study_file import read_study, study_of_options
from satcurl.lab.bench.workers import Runner, cluster_runner, local_runner
from satcurl.lab.entrants.axes import as_list, solver_entrants
from satcurl.lab.entrants.commands import build
from satcurl.lab.entrants.hashes import own_code
from satcurl.lab.entrants.identity import Enrolled, Roster
from satcurl.lab.families import known_optimum
from satcurl.lab.families.batch import Batch
from satcurl.lab.results.folder import RUNS, Results
from satcurl.lab.results.log import Log, write_file
from satcurl.lab.results.record import FAILURES, Record
from satcurl.lab.results.summary import Summary
from satcurl.puzzle.board import Board
from satcurl.puzzle.reading import read
from satcurl.reach import LEVELS
from satcurl.runtime.limits import Limits
from satcurl.runtime.machine import usable_cores
from satcurl.runtime.process import prepare_to_fork

OPTIMA, OUTPUT = "optima.jsonl", "output"
# Finding a board's optimum is no part of the comparison, so it may take longer than a run.
OPTIMUM_TIME_FACTOR, LEAST_OPTIMUM_SECONDS = 10, 60.0
BOUND_SECONDS = 60.0
TRIAL_BOARD = "S.#\n.G."


def studies_of(
    files: Sequence[str],
    boards: Sequence[Board],
    options: Mapping[str, Any],
    remark: Callable[[str], None],
) -> list[Study]:
    """Those of a results folder, that of a study file, or that of the options on the boards."""
    if whole := [Path(f) for f in files if Path(f).is_dir() or f.lower().endswith(".toml")]:
        if len(files) > 1 or boards or options:
            allowed = "the output, jobs, retry and scheduler options"
            raise UsageError(f"{whole[0]} says what to run; add only {allowed}")
        return kept_studies(whole[0], remark) if whole[0].is_dir() else [read_study(whole[0])]
    board_sets = [BoardSet(read(file), file) for file in dict.fromkeys(files)]
    board_sets += [BoardSet(boards, "boards")] if boards else []
    if not board_sets:
        raise InputError("there are no boards to run on")
    return [study_of_options(board_sets, options)]


def to_retry(retry: object) -> list[str]:
    """The outcomes whose runs are done again: none, every failure, or those that are named."""
    outcomes = FAILURES * retry if isinstance(retry, bool) else as_list(retry)
    for outcome in outcomes:
        check_name("outcome to retry", outcome, FAILURES)
    return outcomes


@dataclass
class Bench:
    """Where and how studies run. `progress` hears the runs that are done, and those to do."""

    folder: Path
    jobs: int | None  # never more than there are cores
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
        self._left_out = Counter[str]()
        jobs = min(usable_cores(), self.jobs or usable_cores())
        with (
            sole_writer(self.folder),
            cluster_runner(address, self.remark) if address else local_runner(jobs) as runner,
            Log(self.folder / RUNS) as log,
        ):
            self._roster = Roster(self.folder, self.remark)
            # One after the other, as their builds may write to the same place.
            for study in map(self._prepared, (each for each in studies if each.entrants)):
                entrants = [self._roster.enrol(each, study.limits) for each in study.entrants]
                for each in reversed(entrants):  # one that is given twice keeps its first name
                    each.version.name = each.entrant.name
                self._roster.save()
                self._kept = KeptStudy(self.folder, study, entrants)
                runs = study.runs(entrants, self._optima(study, runner))
                records |= {record.key: record for record in self._complete(runs, log, runner)}
        results = Results([self.folder], log.records.values())
        return Summary(results, list(records.values()), self._left_out)

    def _prepared(self, study: Study) -> Study:
        """With its programs built and its boards generated."""
        for words, cwd in dict.fromkeys((tuple(e.build), e.start()) for e in study.entrants):
            if words:
                build(words, self.folder.resolve(), cwd)
        board_sets = [each for each in map(self._with_boards, study.board_sets) if each.boards]
        if study.board_sets and not board_sets:
            raise UsageError("the study has no boards, or none with such an optimum")
        return replace(study, board_sets=board_sets)

    def _with_boards(self, board_set: BoardSet) -> BoardSet:
        if not isinstance(board_set.boards, Batch):
            return board_set
        try:
            return board_set.chosen(generated(self.folder, board_set.boards))
        except UsageError as error:
            raise UsageError(f"{board_set.source}: {error}") from None

    def _optima(self, study: Study, runner: Runner) -> dict[str, int]:
        """The optimum of each instance, if the study has offsets: as known, or else solved."""
        if not study.offsets:
            return {}
        optima = {
            each.key: known
            for each in study.instances
            if 0
            < (known := known_optimum(each.board) or 0)
            <= each.board.throw_limit(each.max_throws)
        }
        seconds = max(LEAST_OPTIMUM_SECONDS, OPTIMUM_TIME_FACTOR * study.limits["time_limit"])
        limits = {**study.limits, "time_limit": seconds}
        default, _ = solver_entrants({}, Path(), limits)
        finder = replace(
            study, entrants=default, seeds=[0], offsets=(), limits=limits, compare=False
        )
        planned = finder.runs([self._roster.enrol(default[0], limits)], {})
        unwinnable = {each.key for each in study.instances if known_optimum(each.board) == -1}
        if runs := [run for run in planned if known_optimum(run.instance.board) is None]:
            self.remark("finding each board's optimum first")
            with Log(self.folder / OPTIMA) as log:
                found = self._complete(runs, log, runner)
            optima |= {r.instance: r.throws for r in found if r.outcome == "solved" and r.throws}
            unwinnable |= {
                r.instance for r in found if r.outcome == "solved" and r.lower_bound > r.bricks + 1
            }
        left_out = Counter(
            "they cannot be won" if each.key in unwinnable else "no optimum within the limits"
            for each in study.instances
            if each.key not in optima
        )
        for reason, count in left_out.items():
            self.remark(f"left out {count} of {len(study.instances)} boards: {reason}")
        self._left_out += left_out
        return optima

    def _complete(self, planned: Iterable[Run], log: Log, runner: Runner) -> list[Record]:
        """Do the runs that the log lacks, and return the records of all."""
        runs: dict[str, Run] = {}
        for run in planned:
            runs.setdefault(run.key, run)
        done = {key for key, record in log.records.items() if record.outcome not in self.retry}
        missing = [run for key, run in runs.items() if key not in done]
        # A slow spell of the machine should not fall on one entrant.
        random.Random(0).shuffle(missing)
        self.remark(f"{len(missing):,} of {len(runs):,} runs to do")
        kept = 0

        def keep_record(measured: Measured) -> None:
            nonlocal kept
            enrolled = runs[measured.fields["key"]].enrolled
            self._learn(enrolled, measured)
            output = f"{OUTPUT}/{measured.fields['key']}.txt" if measured.printed else None
            if output:
                write_file(self.folder / output, measured.printed)
            log.append(measured.fields | enrolled.head() | {"output": output})
            kept += 1
            self.progress(kept, len(missing))

        self.progress(0, len(missing))
        runner(self._jobs(missing, log), keep_record)
        if lost := len(missing) - kept:
            raise Stopped(
                "crash",
                f"{lost:,} of the runs lost their workers and have no result. The others are "
                "safe; run the same command again",
            )
        return [log.records[key] for key in runs]

    def _jobs(self, runs: list[Run], log: Log) -> Iterable[Job]:
        """What each board needs is worked out first, so that it takes no core from a run."""
        instances = {run.instance.key: run.instance for run in runs}
        boards = {key: pack_board(each.board) for key, each in instances.items()}
        bounds = {record.instance: record.board_bound for record in log.records.values()}
        bounds |= {key: _board_bound(each) for key, each in instances.items() if key not in bounds}

        def job(run: Run) -> Job:
            enrolled, instance = run.enrolled, run.instance.key
            fields = run.fields() | {"board_bound": bounds[instance]}
            entrant = structs.replace(enrolled.entrant, cwd=enrolled.cwd())
            code = enrolled.own_code, enrolled.program_files()
            return Job(fields, entrant, boards[instance], self.folder.resolve(), *code)

        if not self.scheduler:
            return map(job, runs)
        luggage = {}
        for enrolled, run in {run.enrolled: run for run in runs}.items():
            if enrolled.entrant.has_plugins:
                self._try_here(enrolled, job(run))
            luggage[enrolled] = worker_files.pack(enrolled)
        return (
            with_functions(job(run), {})._replace(luggage=luggage[run.enrolled]) for run in runs
        )

    def _try_here(self, enrolled: Enrolled, job: Job) -> None:
        """A run on a tiny board, which is not recorded, shows what files the workers will need."""
        fields = job.fields | {
            "config": job.fields["config"] | {"max_throws": None},
            "horizon_offset": None,
        }
        trial = job._replace(fields=fields, board=pack_board(Board(TRIAL_BOARD)))
        with local_runner(1) as runner:
            runner([trial], lambda measured: self._learn(enrolled, measured))

    def _learn(self, enrolled: Enrolled, measured: Measured) -> None:
        """Store what a run has shown of its entrant before its record, which relies on that."""
        if enrolled.learn(measured.opened):
            self._kept.update()
            self._roster.save()


def _board_bound(instance: Instance) -> int | None:
    """The bound of the simplest relaxation, or None if that rules out every plan."""
    limit = instance.board.throw_limit(instance.max_throws)
    try:
        bound = LEVELS["forward"](instance.board, Limits(BOUND_SECONDS)).bound(limit) or 1
    except Stopped:
        bound = 1
    return bound if bound <= limit else None
