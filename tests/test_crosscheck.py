"""Broken encodings are caught, by crosscheck and by the checks of every solve."""

import re
from pathlib import Path

import pytest

from satcurl import Board
from satcurl.plugins import load_encoding
from support import ROOT

MINE = (ROOT / "examples" / "my_encoding.py").read_text()
DIRECT = Path(load_encoding("direct").module.__file__).read_text()
# The source, the edits that break it, and the most cells that a minimal counterexample has.
FAULTS = {
    "no touching-brick rule": (MINE, {"f.clause([*unless, gone[cell]])": "pass"}, 3),
    "bricks that never vanish": (MINE, {"gone[brick] = f.one_of(": "f.one_of("}, 4),
    "a brick that vanishes unhit": (
        DIRECT,
        {"f.clause([-gone_next[brick], gone[brick], *ways])": "pass"},
        6,
    ),
    "stopping on open ice": (
        DIRECT,
        {"-clear, slide[ahead, d]]": "-clear, slide[ahead, d], at_next[cell]]"},
        4,
    ),
    "sliding past the goal": (
        MINE,
        {
            "in (ICE, BRICK):": "in (ICE, BRICK) or "
            "(cell == board.goal and board.grid[cell + offset] == BRICK):"
        },
        3,
    ),
    "a horizon one short": (
        MINE,
        {"    return turns": "    f.clause([turns.won[-2]])\n    return turns"},
        2,
    ),
    "a horizon one long": (
        MINE,
        {"    return turns": "    return Timeline(turns.direction, [*turns.won[1:], TRUE])"},
        2,
    ),
}


def broken(name):
    source, edits, _ = FAULTS[name]
    for old, new in edits.items():
        assert source.count(old) == 1
        source = source.replace(old, new)
    return source


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught_and_shrunk(fault, cli, write):
    ran = cli("crosscheck", "--encoding", write("mine.py", broken(fault)))
    assert ran.code == 1
    drawing, claims = ran.out.split("\n\n")[1:]
    smallest = Board(drawing)
    assert smallest.width * smallest.height <= FAULTS[fault][2]
    mine, oracle = re.fullmatch(r"encoding: (.+)\noracle: +(.+)\n", claims).groups()
    assert mine != oracle


def test_a_fault_that_leaves_the_optimum_alone_is_caught_by_the_plan_sets(cli, write):
    fewest_only = (
        "    from satcurl.puzzle.states import optimum\n"
        "    f.clause([turns.won[min(reach.horizon, optimum(board) or 0)]])\n    return turns"
    )
    ran = cli(
        "crosscheck", "--encoding", write("m.py", MINE.replace("    return turns", fewest_only))
    )
    assert ran.code == 1
    assert re.search(r"encoding: the plans are \w+\noracle: +the plans are \w+, \w+", ran.out)


def test_a_fault_of_long_games_is_found_there_and_shrunk(cli, write):
    source = MINE.replace(
        "    return turns", "    f.clause([turns.won[:12][-1]])\n    return turns"
    )
    ran = cli("crosscheck", "--encoding", write("m.py", source), "--count", 20, "--prune", "mutex")
    assert ran.code == 1
    assert "long games: FAILED" in ran.out
    assert re.search(r"encoding: -1\noracle: +1\d", ran.out)


def test_the_replay_stops_an_illegal_plan(cli, write):
    encoding = write("mine.py", broken("no touching-brick rule"))
    ran = cli("solve", "--encoding", encoding, "--prune", "none", "--no-check", stdin=".S#G")
    assert (ran.code, ran.out) == (1, "")
    assert "aims at a brick that touches it" in ran.err and ".S#G" in ran.err


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_oracle_stops_a_wrong_answer(jobs, cli, write):
    arguments = "solve", "--encoding", write("m.py", broken("bricks that never vanish")), "-j", jobs
    ran = cli(*arguments, stdin="S.G\n\nS.#G")
    assert (ran.code, ran.out) == (1, "1\n")
    assert "the solver claims -1, but the oracle wins in 2, on this board:\nS.#G" in ran.err
    assert cli(*arguments, "--no-check", stdin="S.#G").out == "-1\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def encode(f, reach:\n", "SyntaxError"),
        ("import nothing_such", "line 1: ModuleNotFoundError"),
        ("x = 1", "defines neither"),
        ("def encode(f, reach):\n    return 1 / 0", "line 2: ZeroDivisionError"),
        ("def encode(f, reach):\n    raise SystemExit(0)", "line 2: SystemExit"),
        ("def encode(f, reach):\n    pass", "must return a satcurl.kit.Timeline"),
        (MINE.replace("return turns", "return Timeline([], [])"), "lists of 4 directions"),
        (MINE.replace("else FALSE", "else False"), "not a literal"),
        (MINE.replace("else FALSE", "else 10**6"), "not a literal"),
    ],
    ids=range(9),
)
def test_a_faulty_file_gets_a_message(source, message, cli, write):
    ran = cli("solve", "--encoding", write("mine.py", source), "--prune=none", stdin="S.#.G")
    assert (ran.code, ran.out) == (2, "")
    assert "mine.py" in ran.err and message in ran.err


def test_a_native_encoding_of_ones_own(cli, write):
    source = Path(load_encoding("table").module.__file__).read_text()
    assert cli("solve", "--encoding", write("cp.py", source), stdin="S.#G").out == "2\n"
    assert "cpsat only" in cli("solve", "--encoding", "cp.py", "--backend", "glucose").err
