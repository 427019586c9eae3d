"""Every solve holds a faulty encoding to the replay and the oracle."""

import pytest

from faulty import MINE, broken
from support import ROOT

pytestmark = pytest.mark.usefixtures("no_fork")


def test_the_replay_stops_an_illegal_plan(cli, write):
    encoding = write("mine.py", broken("no touching-brick rule"))
    ran = cli("solve", "--encoding", encoding, "--prune", "none", "--no-check", stdin=".S#G")
    assert (ran.code, ran.out) == (1, "")
    assert "aims at a brick that touches it" in ran.err and ".S#G" in ran.err


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_oracle_stops_a_wrong_answer(jobs, cli, write, children):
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
        (MINE.replace("return turns", "return Timeline([], [])"), "too few steps"),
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
    source = (ROOT / "encodings" / "table.py").read_text()
    assert cli("solve", "--encoding", write("cp.py", source), stdin="S.#G").out == "2\n"
    assert "cpsat only" in cli("solve", "--encoding", "cp.py", "--backend", "glucose").err
