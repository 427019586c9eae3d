"""Play your own plan. Say that it wins, and whether it is shortest and within the throw limit, or
name the throw that fails and why. The exit code is 0 if it wins within the limit, and else 1.
Your own --encoding or --prune is also held to the rules on this plan. If it disagrees, the output
says why, and the exit code is 1. It is 3 if a limit left either question undecided."""

import argparse
import sys

from satcurl.cli import options
from satcurl.cli.progress import Progress

EXAMPLES = [
    "satcurl replay examples/board.txt RLLULU --show",
    "satcurl replay examples/board.txt RLLULU --encoding examples/my_encoding.py",
    "satcurl replay examples/board.txt r,l,l,u,u,l,u --max-throws none",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_one_board(parser)
    parser.add_argument("plan", nargs="+", metavar="PLAN", help="the throws, such as LDUR")
    parser.add_argument("--show", action="store_true", help="draw the board with the plan")
    options.add_options(parser, options.SOLVER_OPTIONS)


def run(args: argparse.Namespace) -> int:
    from satcurl.api.replay import replay

    board, given = options.one_board(args), options.given_options(args)
    with Progress(1, "board") as progress:
        verdict = replay(board, "".join(args.plan), watch=progress.show_bound, **given)
    print(verdict)
    if args.show:
        from satcurl.pictures.terminal import for_terminal

        print(for_terminal(verdict.figure(), sys.stdout))
    return verdict.exit_code
