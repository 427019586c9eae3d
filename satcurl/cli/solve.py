"""Print one line per board: the fewest throws, -1 if the throw limit is not enough, or ? if a
time or memory limit left it undecided. Plans are replayed and answers are cross-checked."""

import argparse
import sys
from contextlib import closing

from satcurl.cli import options
from satcurl.cli.progress import Progress
from satcurl.solving.batch import solve_all
from satcurl.solving.result import Result

EXAMPLES = [
    "satcurl solve examples/board.txt --show",
    "satcurl solve examples/long.txt --max-throws none --plan --time-limit 60",
    "satcurl solve examples/board.txt --encoding direct --prune none --strategy single --json",
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_files(parser)
    parser.add_argument("--plan", action="store_true", help="add the throws, such as LDUR")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--show", action="store_true", help="draw each board with its plan")
    form.add_argument("--json", action="store_true", help="print one JSON object per board")
    options.add_options(parser, options.SOLVER_OPTIONS)
    options.add_jobs(parser, 1, "boards to solve in parallel (1)")
    check = parser.add_mutually_exclusive_group()
    for flag, value, what in (
        ("--full-check", "full", "lift the oracle's work budget on boards beyond the contest's"),
        ("--no-check", "off", "skip the oracle; plans are still replayed"),
    ):
        check.add_argument(flag, dest="check", action="store_const", const=value, help=what)
    parser.add_argument("--log", action="store_true", help="the solver's log, on standard error")


def run(args: argparse.Namespace) -> int:
    config = options.config_from(args, check=args.check or "budget", log=args.log)
    boards = options.read_boards(args.files)
    undecided = unchecked = 0
    with (
        Progress(len(boards), "board", enabled=not args.log) as progress,
        closing(solve_all(boards, config, args.jobs)) as results,
    ):
        for number, result in enumerate(results, 1):
            progress.print(_render(result, args))
            progress.advance()
            if not result.decided:
                undecided += 1
                progress.print(f"satcurl: board {number}: {_what_is_known(result)}", sys.stderr)
            elif result.oracle == "out of budget":
                unchecked += 1
    if unchecked:
        options.remark(
            f"the oracle ran out of budget on {options.counted(unchecked, 'board')}; "
            "every plan was replayed. See --full-check and `satcurl prove`"
        )
    return 3 if undecided else 0


def _render(result: Result, args: argparse.Namespace) -> str:
    if args.json:
        import json

        return json.dumps(result.to_dict())
    line = f"{result.answer} {result.plan}" if args.plan and result.plan else result.answer
    if args.show:
        from satcurl.pictures.terminal import for_terminal

        return f"{line}\n{for_terminal(result.board, result.plan, sys.stdout)}\n"
    return line


def _what_is_known(result: Result) -> str:
    plan = (
        f"the best plan found has {result.throws}: {result.plan}"
        if result.plan
        else "no plan found"
    )
    return f"{result.reason}; at least {options.counted(result.lower_bound, 'throw')}, {plan}"
