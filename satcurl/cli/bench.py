"""Run every entrant on every board, each run in its own process under a time and a memory limit
(60 s and 4096 MiB unless set). Give one TOML study file, or board files with options: repeat an
option to compare its values. The same command resumes an interrupted study. Given a results folder,
it runs that folder's study again, with the code that is stored there. The exit code is 1 if an
answer is wrong or entrants disagree; timeouts and crashes are results."""

import argparse
import shlex
import sys
from pathlib import Path
from typing import Any

from satcurl.cli import options
from satcurl.cli.progress import Progress

EXAMPLES = [
    "satcurl bench examples/long.txt --max-throws 50 --encoding hits --encoding rowcol -o results",
    "satcurl bench examples/quick.toml -o results/quick",
]
REPEATABLE = [name for name in options.SOLVER_OPTIONS if not name.endswith("limit")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="board files, one STUDY.toml or a results folder"
    )
    options.add_output(parser, "DIR", "the results folder")
    options.add_options(parser, options.SOLVER_OPTIONS, REPEATABLE)
    parser.add_argument("--oracle", action="store_true", help="add the DFS oracle as an entrant")
    parser.add_argument(
        "--command",
        dest="commands",
        action="append",
        metavar="COMMAND",
        help="add a program that speaks the contest format; {max_throws} and {seed} are filled in",
    )
    parser.add_argument(
        "--file",
        dest="further_files",
        action="append",
        metavar="PATH",
        help="a further input of your plug-ins and commands, which is stored; may be a pattern",
    )
    parser.add_argument(
        "--horizon-offset",
        dest="horizon_offsets",
        type=int,
        action="append",
        metavar="N",
        help="only ask whether optimum+N throws can win: -1 times the refutation, 0 the solution",
    )
    parser.add_argument(
        "--retry",
        nargs="*",
        metavar="OUTCOME",
        help="do failed runs again: timeout, memory, crash, wrong (all of them)",
    )
    options.add_jobs(parser, None, "runs at a time (one per core)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(args: argparse.Namespace) -> int:
    from satcurl.api.bench import bench
    from satcurl.pictures.terminal import printable

    with Progress(0, "run") as bar:

        def show(done: int, total: int) -> None:
            if done:
                bar.advance()
            else:
                bar.total += total

        summary = bench(
            list(map(Path, args.files)),
            args.output,
            retry=args.retry or args.retry is not None,
            jobs=args.jobs,
            scheduler=args.scheduler,
            remark=lambda text: bar.print(printable(f"satcurl: {text}"), sys.stderr),
            progress=show,
            **_keywords(args),
        )
    print(*map(printable, summary.lines()), sep="\n", flush=True)
    for note in (*summary.notes(), f"next: satcurl report {shlex.quote(str(args.output))}"):
        options.remark(printable(note))
    return 0 if summary.ok else 1


def _keywords(args: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, by their names in a study."""
    given = options.given_options(args)
    for key in [key for key in given if key.endswith("params")]:
        pairs = getattr(args, key)
        given[key] = {name: [value for n, value in pairs if n == name] for name in given[key]}
    more = {key: getattr(args, key) for key in ("oracle", "commands", "horizon_offsets")}
    more["seeds"] = given.pop("seed", None)
    more["files"] = args.further_files
    return given | {key: value for key, value in more.items() if value}
