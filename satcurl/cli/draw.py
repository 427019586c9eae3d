"""Draw a board with the solver's plan, with your own, or alone. The output's name picks the format:
.svg, .pdf, .png, or .gif for an animation. If no plan wins, the picture says why, and shows where
the stone can stop. Your own plan gets the verdict and the exit code of `satcurl replay`."""

import argparse

from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.errors import CheckFailed, Stopped, UsageError
from satcurl.pictures.drawing import check_format
from satcurl.runtime.files import check_output
from satcurl.solving.config import flag
from satcurl.solving.pruned_steps import draw_pruning
from satcurl.solving.questions import Questions
from satcurl.solving.solver import Solver
from satcurl.solving.verdict import judge_plan

EXAMPLES = [
    "satcurl draw examples/board.txt -o plan.svg",
    "satcurl draw examples/board.txt --no-plan -o board.pdf",
    "satcurl draw examples/long.txt --board 3 --max-throws none -o plan.gif",
    "satcurl draw examples/board.txt --pruning --prune both -o pruning.png",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_one_board(parser)
    options.add_output(parser, "OUT", "a .svg, .pdf, .png or .gif file")
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--plan", metavar="THROWS", help="your own plan, such as LDUR")
    subject.add_argument("--no-plan", action="store_true", help="the board alone, unsolved")
    subject.add_argument(
        "--pruning",
        action="store_true",
        help="draw what --prune leaves at each step, up to the optimum (or the limit, without one)",
    )
    options.add_options(parser, options.SOLVER_OPTIONS)


def run(args: argparse.Namespace) -> int:
    check_format(args.output)
    if args.no_plan and (unused := [*options.given_options(args)]):
        raise UsageError(f"--no-plan solves nothing, so it takes no {flag(unused[0])}")
    config, board = options.config_from(args), options.one_board(args)
    check_output(args.output)
    finding, code = "", 0
    with Progress(1, "board") as progress:
        if args.no_plan:
            board.draw(args.output)
        elif args.pruning:
            draw_pruning(board, config, args.output)
        elif args.plan is not None:
            verdict = judge_plan(board, args.plan, config, progress.show_bound)
            verdict.draw(args.output)
            finding, code = f". {verdict}", 0 if verdict else CheckFailed.exit_code
        else:
            result = Questions().answer(Solver(config), board, progress.show_bound)
            result.draw(args.output)
            finding = f". {result.figure().headline}"
            code = 0 if result.decided else Stopped.exit_code
    options.remark(f"wrote {args.output}{finding}")
    return code
