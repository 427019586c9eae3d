"""Write a board for another solver. Each format has a solution exactly when --max-throws or fewer
throws can win, and the optimum of all but dimacs is the number of throws. dimacs, wcnf, wcnf2022
and cpsat hold an encoding's model, and OUT.map.json explains its variables. minizinc and pddl
state the game afresh, with no pruning."""

import argparse

from satcurl.api.export import export
from satcurl.cli import options
from satcurl.errors import UsageError
from satcurl.exporting.export import DEFAULT_MAX_SIZE, FORMATS
from satcurl.runtime.files import is_stream

EXAMPLES = [
    "satcurl export examples/board.txt --format dimacs --max-throws 6 -o board.cnf",
    "satcurl export examples/board.txt --format pddl --max-throws none -o task",
    "satcurl export examples/boards/knotty.txt --all --format minizinc --max-throws 50 -o models",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_one_board(parser)
    parser.add_argument("--all", action="store_true", help="every board, into the folder OUT")
    options.add_output(
        parser, "OUT", "a file (.gz, .bz2 and .xz compress), - to pipe, or pddl's folder"
    )
    parser.add_argument("--format", choices=FORMATS, default="dimacs", help="(dimacs)")
    parser.add_argument(
        "--max-size",
        type=float,
        default=DEFAULT_MAX_SIZE,
        metavar="MIB",
        help=f"refuse a file that is forecast to be larger ({DEFAULT_MAX_SIZE})",
    )
    shared = ["max_throws", "encoding", "prune", "amo", "time_limit", "memory_limit"]
    options.add_options(parser, shared)


def run(args: argparse.Namespace) -> int:
    if args.all and args.board:
        raise UsageError("give either --all or --board")
    several = ", or all with --all"
    exported = export(
        options.read_boards([args.file]) if args.all else options.one_board(args, several),
        args.output,
        args.format,
        all_boards=args.all,
        max_size=args.max_size,
        **options.given_options(args),
    )
    if not is_stream(args.output):
        options.remark(str(exported))
    return 0
