#!/usr/bin/env python3
"""Any PDDL planner as a peer: it prints one answer per board on standard input.

The command after `--` runs in a scratch folder that holds domain.pddl and problem.pddl, so give
other files by their full path. The plan in the `--plan` file is replayed. Without `--optimal`, the
planner is then asked for ever shorter plans, until it prints the `--unsolvable` words.

For Fast Downward's A*, pass

    --optimal --plan sas_plan --unsolvable 'Search stopped without finding a solution'

Those words are a proof only after a complete search, so set no `bound`.
"""

import argparse
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from contest import GaveUp, Grid, answer_boards, throw_limit

import satcurl
from satcurl.puzzle.replay import replay  # satcurl.replay would also run satcurl's solver

# When its own `max_time` runs out, Fast Downward ends just as it does after a complete search.
OUT_OF_TIME = "Time limit reached. Abort search"


def plan_length(args: argparse.Namespace, board: satcurl.Board, limit: int) -> int | None:
    """The length of some plan within the limit, or None if the planner proves that none exists."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            satcurl.export(board, scratch, "pddl", max_throws=limit)
        except satcurl.SatcurlError as error:
            raise GaveUp(error) from None
        ran = subprocess.run(
            args.command,
            cwd=scratch,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        if (file := Path(scratch, args.plan)).is_file():
            return checked_length(board, file.read_text(), limit)
    cut_short = ran.returncode < 0 or OUT_OF_TIME in ran.stdout
    if not cut_short and any(words in ran.stdout for words in args.unsolvable):
        return None
    said = " ".join(ran.stdout.split())[-300:]
    raise GaveUp(f"the planner left no plan and no proof (exit code {ran.returncode}): {said}")


def checked_length(board: satcurl.Board, actions: str, limit: int) -> int:
    # An action's name starts with its direction, and a semicolon starts a comment.
    plan = "".join(re.findall(r"^[^;(\n]*\(\s*([URDL])[-_]", actions.upper(), re.M))
    fault = "it is too long" if len(plan) > limit else replay(board, plan).fault
    if fault:
        raise GaveUp(f"the planner's plan {plan!r} fails: {fault}")
    return len(plan)


def fewest_throws(args: argparse.Namespace, grid: Grid, limit: int) -> int:
    board, best = satcurl.Board(grid), -1
    while limit and (length := plan_length(args, board, limit)):
        best, limit = length, 0 if args.optimal else length - 1
    return best


def some_text(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("it must not be blank")
    return text


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("max_throws", type=throw_limit)
    parser.add_argument("--plan", required=True, help="the file in which it leaves its plan")
    parser.add_argument(
        "--unsolvable",
        required=True,
        action="append",
        type=some_text,
        help="words that it prints only when it has proved that there is no plan; may be repeated",
    )
    parser.add_argument(
        "--optimal", action="store_true", help="its first plan is a shortest one: ask for no other"
    )
    parser.add_argument("command", nargs="+", help="the planner's command, after --")
    args = parser.parse_args()
    answer_boards(partial(fewest_throws, args), args.max_throws)
