"""Draw a board with the solver's plan, with your own, or alone. The output's name picks the format:
.svg, .pdf, .png, or .gif for an animation. If no plan wins, the picture says why, and shows where
the stone can stop. Your own plan gets the verdict and the exit code of `satcurl replay`."""

import argparse
from functools import partial

from satcurl.answers.board_picture import draw_picture
from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.errors import UsageError
from satcurl.solving.config import flag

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
    parser.set_defaults(subject="solution")
    subject.add_argument(
        "--no-plan",
        dest="subject",
        action="store_const",
        const="board",
        help="the board alone, unsolved",
    )
    subject.add_argument(
        "--pruning",
        dest="subject",
        action="store_const",
        const="pruning",
        help="draw what --prune leaves at each step, up to the optimum (or the limit, without one)",
    )
    options.add_options(parser, options.SOLVER_OPTIONS)


def run(args: argparse.Namespace) -> int:
    from satcurl.api.replay import replay

    if args.subject == "board" and (unused := [*options.given_options(args)]):
        raise UsageError(f"--no-plan solves nothing, so it takes no {flag(unused[0])}")
    config, board = options.config_from(args), options.one_board(args)
    with Progress(1, "board") as progress:
        watch, given, judge = progress.show_bound, options.given_options(args), None
        if args.plan is not None:
            judge = partial(replay, board, args.plan, watch=watch, **given)
        drawn = draw_picture(board, args.subject, judge, config, args.output, watch)
    options.remark(f"wrote {args.output}" + (f". {drawn.finding}" if drawn.finding else ""))
    return drawn.exit_code
