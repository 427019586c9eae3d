#!/usr/bin/env python3
"""The MiniZinc peer: `mzn.py MAX_THROWS [MINIZINC_OPTIONS] < boards` prints one answer per board.

It solves the model of `satcurl export --format minizinc`. The size of that model follows its
horizon, so the horizon starts small and grows until it holds a plan, as with the other peers.
"""

import argparse
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from contest import GaveUp, Grid, answer_boards, throw_limit

import satcurl

FIRST_HORIZON, GROWTH = 10, 1.25


def optimum(board: satcurl.Board, horizon: int, options: list[str]) -> int | None:
    """The fewest throws, or None if the solver proves that the horizon holds no plan."""
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "curling.mzn")
        satcurl.export(board, model, "minizinc", max_throws=horizon)
        ran = subprocess.run(["minizinc", *options, model], capture_output=True, text=True)
    lines, found = ran.stdout.splitlines(), re.findall(r"^throws = (\d+);", ran.stdout, re.M)
    if ran.returncode == 0 and "==========" in lines and found:
        return int(found[-1])
    if ran.returncode == 0 and "=====UNSATISFIABLE=====" in lines and not found:
        return None
    said = " ".join((ran.stderr or ran.stdout).split())[-300:]
    raise GaveUp(f"MiniZinc did not finish its search (exit code {ran.returncode}): {said}")


def fewest_throws(options: list[str], grid: Grid, limit: int) -> int:
    board, horizon = satcurl.Board(grid), min(limit, FIRST_HORIZON)
    while (throws := optimum(board, horizon, options)) is None and horizon < limit:
        horizon = min(limit, int(horizon * GROWTH))
    return throws or -1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("max_throws", type=throw_limit)
    parser.add_argument("options", nargs=argparse.REMAINDER, help="such as --solver gecode")
    args = parser.parse_args()
    answer_boards(partial(fewest_throws, args.options), args.max_throws)
