"""Test an encoding against the oracle, with pruning off and on: on every tiny board, and on
random, unsolvable and long-game boards. On tiny and random boards the whole set of plans is
compared too. A failure is shrunk to a minimal board, and the exit code is 1."""

import argparse
from functools import partial

from satcurl.cli import options
from satcurl.cli.progress import Progress

EXAMPLES = [
    "satcurl crosscheck --encoding examples/my_encoding.py --count 20",
    "satcurl crosscheck --encoding rowcol --backend cadical --prune both --count 20",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    names = [name for name in options.SOLVER_OPTIONS if name != "max_throws"]
    options.add_options(parser, names, repeatable=["prune"])
    parser.add_argument(
        "--count",
        type=options.whole_number(1),
        default=200,
        metavar="N",
        help="random boards to try; the unsolvable and long ones grow with it (200)",
    )


def run(args: argparse.Namespace) -> int:
    from satcurl.checking.checker import Checker
    from satcurl.checking.shrink import shrink
    from satcurl.checking.suites import suites
    from satcurl.reach.levels import LEVELS

    levels = vars(args).pop("prune", list(LEVELS))
    config = options.config_from(args)
    checker = Checker(config, levels)
    for suite in suites(args.count, config.seed):
        with Progress(len(suite.boards), "board") as progress:
            for board in suite.boards:
                if mismatch := checker.mismatch(board, suite):
                    break
                progress.advance()
        if mismatch:
            smallest = shrink(mismatch, partial(checker.mismatch, suite=suite))
            print(
                f"{suite.name}: FAILED. A minimal board, with --prune {smallest.prune} "
                f"--max-throws {smallest.max_throws}:\n\n{smallest.board}\n\n"
                f"encoding: {smallest.encoding_says}\noracle:   {smallest.oracle_says}"
            )
            return 1
        print(f"{suite.name}: {options.counted(len(suite.boards), 'board')} agree", flush=True)
    print(f"{config.loaded_encoding.name} agrees with the oracle (pruning: {', '.join(levels)})")
    return 0
