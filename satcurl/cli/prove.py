"""Solve each board and write its certificate: the plan, and a DRAT proof that one throw fewer
cannot win (or that the limit cannot). Prints the answers as solve does."""

import argparse
import sys
from contextlib import closing
from functools import partial

from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.runtime.parallel import ordered_map
from satcurl.solving.batch import solver_for_jobs

EXAMPLES = ["satcurl prove examples/board.txt -o certificates"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    options.add_output(parser, "DIR", "the folder for the certificates")
    options.add_options(parser, options.SOLVER_OPTIONS)
    options.add_jobs(parser, 1, "boards to prove in parallel (1)")


def run(args: argparse.Namespace) -> int:
    from satcurl.certificates.prove import prove

    # The proof is a stronger check than the oracle.
    solver = solver_for_jobs(options.config_from(args, check="off"), args.jobs)
    boards = list(enumerate(options.read_boards(args.files), 1))
    args.output.mkdir(parents=True, exist_ok=True)
    proved = 0
    with (
        Progress(len(boards), "board") as progress,
        closing(ordered_map(partial(prove, solver, args.output), boards, args.jobs)) as outcomes,
    ):
        for number, outcome in enumerate(outcomes, 1):
            progress.print(outcome.answer)
            progress.advance()
            if outcome.failure:
                progress.print(f"satcurl: board {number}: {outcome.failure}", sys.stderr)
            else:
                proved += 1
    options.remark(f"wrote {options.counted(proved, 'certificate')} to {args.output}")
    return 0 if proved == len(boards) else 3
