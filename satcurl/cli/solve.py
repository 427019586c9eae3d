"""Print one line per board: the fewest throws, -1 if the throw limit is not enough, or ? if a
time or memory limit left it undecided. Plans are replayed and answers are cross-checked."""

import argparse
import sys
from contextlib import closing

from satcurl.answers.messages import answer_line, further_lines, what_is_known
from satcurl.answers.questions import DEFAULT_MAX_PLANS, Questions
from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.errors import Stopped
from satcurl.runtime.parallel import jobs_at_once
from satcurl.solving.result import Result
from satcurl.solving.solver import Solver

EXAMPLES = [
    "satcurl solve examples/board.txt --show",
    "satcurl solve examples/long.txt --max-throws none --all-plans --max-plans 5",
    "satcurl solve examples/long.txt --max-throws none --plan --time-limit 60",
    "satcurl solve examples/board.txt --encoding direct --prune none --strategy single --json",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    parser.add_argument("--plan", action="store_true", help="add the throws, such as LDUR")
    parser.add_argument(
        "--all-plans",
        action="store_true",
        help="list the shortest plans in alphabetical order, and say whether that is all of them",
    )
    parser.add_argument(
        "--max-plans",
        type=options.whole_number(1),
        metavar="N",
        help=f"list at most this many ({DEFAULT_MAX_PLANS}); implies --all-plans",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--show", action="store_true", help="draw each board with its plan, or say why it has none"
    )
    form.add_argument("--json", action="store_true", help="print one JSON object per board")
    options.add_options(parser, options.SOLVER_OPTIONS)
    options.add_jobs(parser, 1, "processes that share the boards, or the legs of one long game (1)")
    check = parser.add_mutually_exclusive_group()
    for flag, value, what in (
        ("--full-check", "full", "lift the oracle's work budget in games of over 10 throws"),
        ("--no-check", "off", "skip the oracle; plans are still replayed"),
    ):
        check.add_argument(flag, dest="check", action="store_const", const=value, help=what)
    parser.add_argument("--log", action="store_true", help="the solver's log, on standard error")


def run(args: argparse.Namespace) -> int:
    config = options.config_from(args, check=args.check or "budget", log=args.log)
    boards = options.read_boards(args.files)
    questions, solver = Questions(args.all_plans, args.max_plans, args.show), Solver(config)
    stopped = unchecked = provable = 0
    progress = Progress(len(boards), "board", enabled=not args.log)
    # A list of plans can take long, so the answer is printed first. Several jobs print in order.
    is_listing = bool(args.all_plans or args.max_plans)
    prints_early = is_listing and not args.json and jobs_at_once(args.jobs, len(boards)) == 1

    def print_answer(result: Result) -> None:
        if prints_early:
            progress.print(answer_line(result, args.plan))

    answers = questions.answer_all(
        solver, boards, args.jobs, watch=progress.show_bound, before_listing=print_answer
    )
    with progress, closing(answers) as results:
        for number, result in enumerate(results, 1):
            lines = [] if prints_early else [answer_line(result, args.plan)]
            lines = [_json(result)] if args.json else lines + further_lines(result, args.show)
            if lines:
                progress.print("\n".join(lines))
            progress.advance()
            if result.stopped_by:
                stopped += 1
                progress.print(f"satcurl: board {number}: {what_is_known(result)}", sys.stderr)
            elif result.oracle == "out of budget":
                from satcurl.lab.certificates.prospects import likely_provable

                unchecked += 1
                provable += likely_provable(result.board, result.throws, config.max_throws)
    if unchecked:
        hint = f", or `satcurl prove`, which can probably certify {provable}" if provable else ""
        options.remark(
            f"the oracle ran out of budget on {options.counted(unchecked, 'board')}; "
            f"every plan was replayed. See --full-check{hint}"
        )
    return Stopped.exit_code if stopped else 0


def _json(result: Result) -> str:
    import json

    return json.dumps(result.to_dict())
