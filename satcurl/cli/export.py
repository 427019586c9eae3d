"""Write one board's model for another solver, and the meaning of its variables to OUT.map.json.
dimacs is satisfiable exactly when --max-throws or fewer throws can win. The optimum of wcnf and of
cpsat (a text proto) is the number of throws."""

import argparse

from satcurl.cli import options
from satcurl.exporting.export import FORMATS, export
from satcurl.formula.cnf import DEFAULT_AT_MOST_ONE

EXAMPLES = [
    "satcurl export examples/board.txt --format dimacs --max-throws 4 -o board.cnf",
    "satcurl export examples/board.txt --format cpsat --prune none -o board.pb.txt",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_one_board(parser)
    options.add_output(parser, "OUT", "the file to write")
    parser.add_argument("--format", choices=FORMATS, default="dimacs", help="(dimacs)")
    shared = ["max_throws", "encoding", "prune", "amo", "time_limit", "memory_limit"]
    options.add_options(parser, shared)


def run(args: argparse.Namespace) -> int:
    amo = vars(args).pop("amo", DEFAULT_AT_MOST_ONE)
    config = options.config_from(args)
    map_path = export(options.one_board(args), config, args.format, amo, args.output)
    options.remark(f"wrote {args.output} and {map_path}")
    return 0
