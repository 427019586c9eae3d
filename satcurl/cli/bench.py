"""Run every entrant on every board, each run in its own process under a time and a memory limit
(60 s and 4096 MiB unless set). Give one TOML study file, or board files with options: repeat an
option to compare its values. The same command resumes an interrupted study. The exit code is 1 if
an answer is wrong or entrants disagree; timeouts and crashes are results."""

import argparse
import sys
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.errors import UsageError

if TYPE_CHECKING:
    from satcurl.experiments.study import Study

EXAMPLES = [
    "satcurl bench examples/long.txt --max-throws 50 --encoding hits --encoding rowcol -o results",
    "satcurl bench examples/quick.toml -o results/quick",
]
REPEATABLE = ["max_throws", "encoding", "backend", "strategy", "prune", "amo", "seed"]
FAILURES = ["timeout", "memory", "crash", "wrong"]
MOST_ALARMS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="board files, or one STUDY.toml")
    options.add_output(parser, "DIR", "the results folder")
    options.add_options(parser, options.SOLVER_OPTIONS, REPEATABLE)
    parser.add_argument("--oracle", action="store_true", help="add the DFS oracle as an entrant")
    parser.add_argument(
        "--command",
        dest="commands",
        action="append",
        default=[],
        metavar="COMMAND",
        help="add a program that speaks the contest format; {max_throws} and {seed} are filled in",
    )
    parser.add_argument(
        "--horizon-offset",
        type=int,
        action="append",
        default=[],
        metavar="N",
        help="only ask whether optimum+N throws can win: -1 times the refutation, 0 the solution",
    )
    parser.add_argument(
        "--retry",
        nargs="*",
        choices=FAILURES,
        metavar="OUTCOME",
        help=f"do failed runs again: {', '.join(FAILURES)} (all of them)",
    )
    options.add_jobs(parser, None, "runs at a time (one per core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(args: argparse.Namespace) -> int:
    from satcurl.experiments.bench import bench
    from satcurl.experiments.executors import cluster_runner, local_runner
    from satcurl.experiments.records import alarms, labels
    from satcurl.experiments.store import sole_writer
    from satcurl.experiments.summary import summary_lines
    from satcurl.pictures.terminal import printable

    study = _study(args)
    for remark in study.remarks:
        options.remark(remark)
    retry = [] if args.retry is None else args.retry or FAILURES
    jobs = args.jobs or options.available_cores()
    with (
        sole_writer(args.output),
        cluster_runner(args.scheduler) if args.scheduler else local_runner(jobs) as runner,
        Progress(0, "run") as progress,
    ):

        def say(text: str) -> None:
            progress.print(f"satcurl: {text}", sys.stderr)

        records = bench(study, args.output, runner, retry, progress, say)
    names = labels(records)
    raised = alarms(records, names)
    print(*map(printable, summary_lines(records, names, raised)), sep="\n", flush=True)
    crashes = {names[r["entrant"]]: r["reason"] for r in records if r["outcome"] == "crash"}
    for name, reason in crashes.items():
        options.remark(printable(f"{name} crashed: {reason}"))
    for alarm in raised[:MOST_ALARMS]:
        options.remark(printable(alarm.text))
    options.remark(f"next: satcurl report {args.output}")
    return 1 if raised else 0


def _study(args: argparse.Namespace) -> "Study":
    from satcurl.experiments import entrants
    from satcurl.experiments.study import BoardSet, Study
    from satcurl.experiments.study_file import read_study
    from satcurl.solving.config import Config

    given = options.given_options(args)
    if any(file.lower().endswith(".toml") for file in args.files):
        if len(args.files) > 1 or given or args.oracle or args.commands or args.horizon_offset:
            raise UsageError(
                "a study file says what to run; add only -o, --jobs, --retry and --scheduler"
            )
        return read_study(Path(args.files[0]), args.output)
    if "params" in given:
        # A parameter that is given twice is one more axis.
        values = {name: [v for n, v in args.param if n == name] for name in given["params"]}
        given["params"] = [dict(zip(values, chosen)) for chosen in product(*values.values())]
    axes = {axis: given[axis] for axis in entrants.AXES if axis in given}
    field, remarks = entrants.solver_entrants(axes, given.get("solver_command"), Path())
    field += [entrants.oracle_entrant()] * args.oracle
    field += [entrants.command_entrant(words, [], Path(), args.output) for words in args.commands]
    throw_limits = given.get("max_throws", [Config.max_throws])
    board_sets = [
        BoardSet(options.read_boards([file]), file, Path(file).stem, throw_limits)
        for file in dict.fromkeys(args.files)
    ]
    limits = {name: given[name] for name in ("time_limit", "memory_limit") if name in given}
    seeds = given.get("seed", Study.seeds)
    return Study(board_sets, field, seeds, args.horizon_offset, remarks=remarks, **limits)
