"""Run every entrant on every board, each run in its own process under a time and a memory limit
(60 s and 4096 MiB unless set). Give one TOML study file, or board files with options: repeat an
option to compare its values. The same command resumes an interrupted study. Given a results folder,
it runs that folder's study again, with the code that is stored there. The exit code is 1 if an
answer is wrong or entrants disagree; timeouts and crashes are results."""

import argparse
import shlex
from pathlib import Path

from satcurl.cli import options
from satcurl.cli.progress import study_progress

EXAMPLES = [
    "satcurl bench examples/long.txt --max-throws 50 --encoding hits --encoding rowcol -o results",
    "satcurl bench examples/quick.toml -o results/quick",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="board files, one STUDY.toml or a results folder"
    )
    options.add_output(parser, "DIR", "the results folder")
    options.add_study_options(parser, options.SOLVER_OPTIONS)
    parser.add_argument("--oracle", action="store_true", help="add the DFS oracle as an entrant")
    parser.add_argument(
        "--command",
        dest="commands",
        action="append",
        metavar="COMMAND",
        help="add a program that speaks the contest format; {max_throws} and {seed} are filled in",
    )
    parser.add_argument(
        "--horizon-offset",
        dest="horizon_offsets",
        type=int,
        action="append",
        metavar="N",
        help="only ask whether optimum+N throws can win: -1 times the refutation, 0 the solution",
    )


def run(args: argparse.Namespace) -> int:
    from satcurl.api.bench import bench
    from satcurl.pictures.terminal import printable

    keywords = options.study_keywords(args)
    for key in ("oracle", "commands", "horizon_offsets"):
        if value := getattr(args, key):
            keywords[key] = value
    with study_progress() as listeners:
        summary = bench(list(map(Path, args.files)), args.output, **listeners, **keywords)
    print(*map(printable, summary.lines()), sep="\n", flush=True)
    for note in (*summary.notes(), f"next: satcurl report {shlex.quote(str(args.output))}"):
        options.remark(printable(note))
    return 0 if summary.ok else 1
