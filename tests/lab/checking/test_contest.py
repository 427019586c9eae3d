"""crosscheck --command catches the usual faults of contest solutions."""

import sys
from contextlib import redirect_stdout
from functools import cache
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import pytest

import satcurl
from satcurl import UsageError
from satcurl.lab.checking.samples import contest_suites
from satcurl.puzzle.oracle import fewest_throws
from satcurl.runtime.process import Ended
from support import with_enough_time

RIGHT = """
import sys

def search(grid, row, column, throw):
    global best
    for down, right in ((-1, 0), (0, 1), (1, 0), (0, -1)):
        r, c = row + down, column + right
        if throw >= best or grid.get((r, c)) == 1:
            continue
        while grid.get((r, c)) in (0, 2):
            r, c = r + down, c + right
        if grid.get((r, c)) == 3:
            best = throw
        elif grid.get((r, c)) == 1:
            grid[r, c] = 0
            search(grid, r - down, c - right, throw + 1)
            grid[r, c] = 1

LIMIT = 10
numbers = map(int, sys.stdin.read().split())
while width := next(numbers):
    height = next(numbers)
    best = LIMIT + 1
    grid = {(r, c): next(numbers) for r in range(height) for c in range(width)}
    search(grid, *next(cell for cell in grid if grid[cell] == 2), 1)
    print(best if best <= LIMIT else -1)
"""
# The edits, what crosscheck says, and the boards and cells of the smallest failing input.
FAULTS = {
    "forgets to reset": (
        {"    best = LIMIT + 1\n": "", "LIMIT = 10": "LIMIT = 10; best = 11"},
        "answer to board 2 is '1', not",
        (2, 6),
    ),
    "keeps cells of an earlier board": (
        {
            "grid = {": "grid |= {",
            "LIMIT = 10": "LIMIT = 10; grid = {}",
            "print(": "grid = {k: v for k, v in grid.items() if v == 1}; print(",
        },
        "answer to board 2",
        (2, 12),
    ),
    "a limit of 9": ({"LIMIT = 10": "LIMIT = 9"}, "10  the plan ", (1, 12)),
    "a limit of 11": ({"LIMIT = 10": "LIMIT = 11"}, ", takes 11 throws", (1, 13)),
    "swapped width and height": (
        {"range(height) for c in range(width)": "range(width) for c in range(height)"},
        "answer to board 1",
        (1, 6),
    ),
    "a start that is not ice": ({"in (0, 2)": "== 0"}, "the plan RLL", (1, 5)),
    "a throw at a touching brick": ({" or grid.get((r, c)) == 1:": ":"}, "is '2', not -1", (1, 3)),
    "a brick not restored": ({"grid[r, c] = 1": "pass"}, "answer to board 1", (1, 12)),
    "a crash": (
        {"height = next(numbers)": "height = next(numbers); 1 / (width - 5)"},
        "ZeroDivisionError",
        (1, 5),
    ),
    "a signal": ({"import sys": "import os; os.abort()"}, "It crashes: signal 6", (1, 2)),
    "a line too many": (
        {"LIMIT = 10": "LIMIT = 10; import atexit; atexit.register(print, -1)"},
        "more lines",
        (1, 2),
    ),
    "no output": ({"print(": "str("}, "fewer lines", (1, 2)),
}


def program(write, edits):
    source = RIGHT
    for old, new in edits.items():
        assert source.count(old) == 1
        source = source.replace(old, new)
    return [sys.executable, "-SE", write("solution.py", source)]


def run_here(words, limits, text, most_output):
    """Stands in for starting the program, which would take far longer than its run."""
    with patch("sys.stdin", StringIO(text.decode())), redirect_stdout(StringIO()) as output:
        exec(compiled(Path(words[-1]).read_text()), {})
    return Ended(None, 0, output.getvalue().encode(), False, "", 0, 0, 0)


@cache
def compiled(source):
    return compile(source, "solution.py", "exec")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught_and_shrunk(fault, write, monkeypatch):
    edits, says, (boards, cells) = FAULTS[fault]
    if fault not in ("a crash", "a signal", "a line too many"):
        monkeypatch.setattr("satcurl.lab.checking.contest.run_command", run_here)
    failure = satcurl.crosscheck(command=program(write, edits), count=10).failure
    assert says in str(failure) and failure.minimal
    assert len(failure.boards) == boards
    assert sum(board.width * board.height for board in failure.boards) <= cells


SLIDE, HIT = "while grid.get((r, c)) in (0, 2):", "elif grid.get((r, c)) == 1:"
FAR = "abs(r - row) + abs(c - column)"
# Shortcuts that are right on all small boards.
SHORTCUTS = {
    **{
        f"a slide of at most 18 cells, heading {way}": {
            SLIDE: f"{SLIDE[:-1]} and ({FAR} < 18 or (down, right) != {way}):"
        }
        for way in ((-1, 0), (0, 1), (1, 0), (0, -1))
    },
    "no brick seen 19 cells away": {HIT: f"{HIT[:-1]} and {FAR} < 19:"},
    "short slides after the first": {SLIDE: f"{SLIDE[:-1]} and ({FAR} < 18 or throw == 1):"},
    "one long slide in a game": {
        "throw):": "throw, long=0):",
        "throw + 1)": f"throw + 1, long + ({FAR} > 12))",
        "    global best": "    global best\n    if long > 1: return",
    },
    "two stops on a cell": {
        "throw):": "throw, path=()):",
        "throw + 1)": "throw + 1, (*path, (row, column)))",
        "    global best": "    global best\n    if path.count((row, column)) > 1: return",
    },
    "a budget of positions": {
        "    global best": "    global best, left\n    if (left := left - 1) < 0: return",
        "    best = LIMIT + 1": "    best, left = LIMIT + 1, 20_000",
    },
}


@cache
def contest_boards():
    return {suite.name: suite.boards for suite in contest_suites(8, 0)}


@pytest.mark.parametrize("shortcut", SHORTCUTS)
def test_a_shortcut_is_caught(shortcut, write, monkeypatch):
    monkeypatch.setattr("satcurl.lab.checking.contest.SHRINK_SECONDS", -1)
    monkeypatch.setattr("satcurl.lab.checking.contest.run_command", run_here)
    names = ["large search trees"] if "budget" in shortcut else ["third stops", "long slides"]
    boards = [board for name in names for board in contest_boards()[name]]
    boards = boards[:2] if "budget" in shortcut else boards
    result = satcurl.crosscheck(boards, command=program(write, SHORTCUTS[shortcut]), count=0)
    assert "Its answer to board" in str(result.failure)


def test_a_hang_is_caught(cli, write):
    write("hang.sh", "read width height; [ $width = 3 ] && sleep 600; echo 1")
    arguments = "crosscheck", write("b.txt", "S.G"), "--command", "sh hang.sh", "--time-limit"
    # With too little time, the smaller board seems to hang too.
    ran = with_enough_time(lambda seconds: cli(*arguments, seconds), lambda ran: "3 1" in ran.out)
    assert ran.code == 1 and "It does not finish: the time limit of " in ran.out
    assert "The smallest failing input:\n3 1\n2 0 3\n0 0\n\nExpected:\n1   the plan R\n" in ran.out


def test_a_right_program_passes(write, monkeypatch):
    monkeypatch.setattr("satcurl.lab.checking.samples.LARGE_TREE", satcurl.Board("S.G"))  # too slow
    wide = "S" + "." * 20 + "G"
    result = satcurl.crosscheck([wide, "S.G"], command=program(write, {}), count=1, jobs=2)
    assert result.passed and result.unchecked == 1 and result.agreed > 1000


def test_a_program_in_the_current_folder(cli, write):
    Path(write("a.out", "#!/bin/sh\necho $1")).chmod(0o755)
    arguments = "crosscheck", write("b.txt", "SG"), "--count", 0, "--command"
    assert cli(*arguments, "./a.out 1").code == 0
    assert cli(*arguments, "./a.out 2").code == 1
    assert "as ./a.out" in cli(*arguments, "a.out").err


def test_the_boards_keep_to_the_contest():
    boards = [board for suite in contest_boards().values() for board in suite]
    assert {board.width for board in boards} >= {2, 20} and {b.height for b in boards} >= {1, 20}
    assert all(2 <= board.width <= 20 and board.height <= 20 for board in boards)
    optima = [fewest_throws(board, 12) for board in boards if board.width * board.height <= 30]
    assert min(optima.count(10), optima.count(11)) >= 10


@pytest.mark.parametrize(
    "options",
    [
        {"command": ""},
        {"command": "'sh"},
        {"command": 7},
        {"command": "echo 2 | sed s/2/7/"},
        {"command": "./nothing"},
        {"command": "sh", "encoding": "direct"},
        {"command": "sh", "optimum_only": True},
        {"command": "sh", "boards": "S.G", "max_throws": 0},
    ],
)
def test_a_command_that_cannot_be_tested_is_refused(options):
    with pytest.raises(UsageError):
        satcurl.crosscheck(**options)
