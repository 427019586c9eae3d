"""Check certificates: replay each plan, rebuild the formula from the board, and check the DRAT
proof against it. The exit code is 1 if any certificate does not prove its claim, and otherwise 3
if one was too large to check."""

import argparse
from pathlib import Path

import satcurl
from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.errors import UsageError

EXAMPLES = ["satcurl verify certificates --boards examples/board.txt"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder, or one certificate")
    parser.add_argument(
        "--boards",
        metavar="FILE",
        help="also require a certificate of each board's answer at --max-throws",
    )
    options.add_options(parser, ["max_throws"])
    options.add_jobs(parser, 1, "certificates to check in parallel (1)")


def run(args: argparse.Namespace) -> int:
    def show(checked: object, total: int) -> None:
        progress.total = total
        progress.print(str(checked))
        progress.advance()

    if (given := options.given_options(args)) and not args.boards:
        raise UsageError("--max-throws is the limit for --boards; a certificate states its own")
    boards = options.read_boards([args.boards]) if args.boards else []
    with Progress(0, "certificate") as progress:
        outcome = satcurl.verify(args.folder, boards, jobs=args.jobs, watch=show, **given)
    print(outcome.summary())
    return 0 if outcome.ok else 1 if outcome.failed else 3
