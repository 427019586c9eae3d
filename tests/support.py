"""Boards and helpers that several test files share."""

import json
import subprocess
import sys
import time
from pathlib import Path
from random import Random

from satcurl import Board
from satcurl.lab.families.makers import deep, random_board

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "examples" / "board.txt"
DATA = ROOT / "tests" / "data"
COMMAND = [sys.executable, "-m", "satcurl"]


def board(drawing):
    return Board(drawing.replace("/", "\n"))


# Each isolates one rule. The answers are for a limit of 10.
RULES = [
    ("S.G", 1),
    ("S#G", None),  # no throw at a touching brick
    ("S./.G", None),  # no stopping on open ice
    ("S.#G", 2),  # a brick vanishes when hit
    ("S.G.#", 1),  # the goal stops the stone
    ("S.##G", 3),
    ("G#S.#", 3),  # the start is ice
    ("S/./#/G", 2),
    (".#./#S#/G#.", None),
    ("S.#########/.........G.", 10),
    ("S.##########/..........G.", None),  # 11 throws
]
FOUR = board("S.###G")
KNOTTY = board("######/#.####/###S.#/G#.###/#..##./.#.##.")  # 19 throws
# 41 throws, and far beyond the oracle or an unpruned model.
DEEP = deep(Random(10), 60, 60, 0.6)
# 20 throws, two more than the bound, which leaves most of the board in the last model.
WIDE = deep(Random(2473), 20, 20, 0.62)


def random_boards(count, seed, largest=7):
    rng = Random(seed)
    return [
        random_board(rng, rng.randint(2, largest), rng.randint(2, largest), rng.uniform(0.2, 0.7))
        for _ in range(count)
    ]


def row_boards(count):
    """Told apart by their widths, from 2 up."""
    return [board("S" + "." * ice + "G") for ice in range(count)]


def records(folder="r"):
    return list(map(json.loads, Path(folder, "runs.jsonl").read_text().splitlines()))


def start(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **options)


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


def with_enough_time(attempt, got_far_enough, seconds=0.15):
    """`attempt(time_limit)` for work that must reach some point before its limit stops it.

    The limit grows until the work gets there, so a test is quick when idle and passes when busy.
    """
    while not got_far_enough(outcome := attempt(seconds)):
        assert seconds < 30, outcome
        seconds *= 3
    return outcome


def is_running(process):
    import psutil

    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


# Twenty pigeons in nineteen holes: small to build, and no solver refutes it in a lifetime.
# Only boards wider than five cells get them, so that a file can hold quick boards too.
PIGEONS = """
from satcurl.encodings import hits

def encode(f, reach):
    turns = hits.encode(f, reach)
    if reach.board.width > 5:
        sits = [[f.variable() for _ in range(19)] for _ in range(20)]
        for pigeon in sits:
            f.clause([-turns.won[min(reach.horizon, 6)], *pigeon])
        for hole in zip(*sits):
            f.at_most_one(hole)
    return turns
"""

# Boards wider than nine cells wait until the working folder holds a file named "open".
GATED = """
import pathlib, time
from satcurl.encodings import hits

def encode(f, reach):
    while reach.board.width > 9 and not pathlib.Path("open").exists():
        pathlib.Path(f"waiting-{reach.board.width}").touch()
        time.sleep(0.02)
    return hits.encode(f, reach)
"""
