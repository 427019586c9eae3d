"""Test an encoding, a pruning or a strategy against search: on your boards, and on tiny, random,
symmetric, unsolvable and long ones. With --command, test a contest solution instead.
A failure is shrunk to a small input and explained, and the exit code is 1."""

import argparse
from typing import TYPE_CHECKING

from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.errors import CheckFailed, Stopped, UsageError

if TYPE_CHECKING:
    from satcurl.lab.checking.tallies import Tally

EXAMPLES = [
    "satcurl crosscheck examples/board.txt --encoding examples/my_encoding.py --count 0",
    "satcurl crosscheck examples/board.txt --encoding rowcol --prune both --count 0",
    "satcurl crosscheck --command 'satcurl solve' examples/board.txt --count 0",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="board files to try first")
    parser.add_argument(
        "--command",
        dest="program",
        metavar="PROGRAM",
        help="a contest solution that reads standard input; --time-limit is then per file (10)",
    )
    parser.add_argument(
        "--optimum-only",
        action="store_true",
        help="accept rules that drop plans but keep the optimum",
    )
    parser.add_argument(
        "--count",
        type=options.whole_number(0),
        default=200,
        metavar="N",
        help="random boards to try; other kinds grow with it, and 0 tries only your files (200)",
    )
    parser.add_argument(
        "--max-throws",
        type=options.throw_limit,
        default=argparse.SUPPRESS,
        metavar="N",
        help="the throw limit on the boards of your files (none)",
    )
    options.add_jobs(
        parser, None, "boards to check at a time, or files for --command (one per core)"
    )
    names = [name for name in options.SOLVER_OPTIONS if name != "max_throws"]
    options.add_options(parser, names, repeatable=["prune"])


def run(args: argparse.Namespace) -> int:
    from satcurl.api.crosscheck import crosscheck

    if args.program is not None and "max_throws" in args:
        raise UsageError("a command is tested under the contest's rules, with no --max-throws")
    boards = options.read_boards(args.files) if args.files else []
    sizes: dict[str, int] = {}

    def show(tally: "Tally") -> None:
        sizes[tally.name] = tally.boards
        progress.total = sum(sizes.values())
        progress.advance()
        if tally.finished:
            progress.print(str(tally))

    with Progress(len(boards), "board") as progress:
        outcome = crosscheck(
            boards,
            command=args.program,
            optimum_only=args.optimum_only,
            count=args.count,
            jobs=args.jobs,
            watch=show,
            watch_stage=progress.show,
            **options.given_options(args),
        )
    if outcome.failure:
        return CheckFailed.exit_code
    print(outcome.conclusion())
    return 0 if outcome.passed else Stopped.exit_code
