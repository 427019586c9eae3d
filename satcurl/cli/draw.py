"""Draw a board with the solver's plan, or with your own. The output's name picks the format:
.svg, .png, or .gif for an animation. A plan that does not win is drawn up to the throw where it
fails, and the exit code is 1."""

import argparse
import re

from satcurl.cli import options
from satcurl.errors import CheckFailed, Stopped, UsageError
from satcurl.puzzle.board import LETTERS, Board
from satcurl.puzzle.replay import replay
from satcurl.reach.levels import LEVELS
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver

EXAMPLES = [
    "satcurl draw examples/board.txt -o plan.svg",
    "satcurl draw examples/long.txt --board 3 --max-throws none -o plan.gif",
    "satcurl draw examples/board.txt --pruning --prune both -o pruning.png",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_one_board(parser)
    options.add_output(parser, "OUT", "a .svg, .png or .gif file")
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("--plan", type=_plan, metavar="THROWS", help="your own plan, such as LDUR")
    subject.add_argument(
        "--pruning",
        action="store_true",
        help="draw what --prune leaves at each step, up to the optimum (or the limit, without one)",
    )
    options.add_options(parser, options.SOLVER_OPTIONS)


def _plan(text: str) -> str:
    plan = re.sub(r"[\s,]", "", text).upper()
    for number, letter in enumerate(plan, 1):
        if letter not in LETTERS:
            raise argparse.ArgumentTypeError(f"throw {number} is {letter!r}, not U, R, D or L")
    return plan


def run(args: argparse.Namespace) -> int:
    from satcurl.pictures import drawing

    drawing.check_format(args.output)
    config = options.config_from(args)
    board = options.one_board(args)
    if args.plan is not None:
        fault = replay(board, args.plan).fault
        headline = f"This plan fails: {fault}" if fault else drawing.describe_plan(args.plan)
        drawing.save_plan(board, args.plan, headline, args.output)
        if fault:
            raise CheckFailed(f"the plan fails: {fault}; {args.output} shows it up to there")
    elif args.pruning:
        _draw_pruning(board, config, args)
    else:
        result = Solver(config).solve(board)
        headline = drawing.headline_of(result)
        drawing.save_plan(board, result.plan, headline, args.output)
        options.remark(f"wrote {args.output}. {headline}")
        return 0 if result.decided else Stopped.exit_code
    options.remark(f"wrote {args.output}")
    return 0


def _draw_pruning(board: Board, config: Config, args: argparse.Namespace) -> None:
    from satcurl.pictures.drawing import save_pruning

    # The level to draw may be far too weak to solve with.
    solver = Solver(options.config_from(args, prune=Config.prune))
    horizon = solver.solve(board).throws or board.throw_limit(config.max_throws)
    if not horizon:
        raise UsageError("there is no step to draw with --max-throws 0")
    reach = LEVELS[config.prune](board, config.limits()).unroll(1, horizon)
    save_pruning(reach, f"Pruning level {config.prune}, horizon {horizon}", args.output)
