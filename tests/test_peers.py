"""The outside solvers in examples/peers give the right answer, or none."""

import re
import shutil
import subprocess
import sys
import tomllib

import pytest

import satcurl
from satcurl.lab.bench.study_file import read_study
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.writer import contest_text
from support import KNOTTY, ROOT, RULES, board, random_boards

PEERS = ROOT / "examples" / "peers"
PYPERPLAN = [sys.executable, "-m", "pyperplan", "domain.pddl", "problem.pddl"]
PLANNER = ["--plan", "problem.pddl.soln", "--unsolvable", "Task unsolvable"]
SEARCH_STOPPED = "Search stopped without finding a solution"
# No plan, ten throws and eleven.
FEW = [board(drawing) for drawing, _ in RULES[-3:]]
needs_gcc = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
needs_minizinc = pytest.mark.skipif(not shutil.which("minizinc"), reason="needs MiniZinc")


def run(command, boards):
    return subprocess.run(command, input=contest_text(boards), capture_output=True, text=True)


def script(name, *arguments):
    return [sys.executable, PEERS / name, *arguments]


def assert_right(command, boards, limit):
    ran = run(command, boards)
    answers = [str(fewest_throws(each, limit) or -1) for each in boards]
    assert (ran.returncode, ran.stdout.split()) == (0, answers), ran.stderr


def assert_gives_up(command, game):
    ran = run(command, [game])
    assert (ran.returncode, ran.stdout) == (3, "")
    assert ran.stderr.startswith("gave up: ")


@pytest.mark.parametrize("limit", [10, None])
@pytest.mark.parametrize("name", ["asp.py", "asp_pruned.py"])
def test_clingo(name, limit):
    assert_right(script(name, str(limit).lower()), FEW + random_boards(20, 1, largest=5), limit)


@needs_gcc
@pytest.mark.parametrize(
    ("source", "modes"), [("search.cpp", [["dfs"], ["ida"]]), ("astar.cpp", [[]])]
)
@pytest.mark.slow
def test_compiled_search(source, modes):
    subprocess.run(["g++", "-o", "peer", PEERS / source], check=True)
    # In a network of rooms, A* forgets the bricks of those that lie behind.
    rooms = satcurl.generate("relay", 3, room=3) + satcurl.generate("ladder", 2, room=3)
    boards = [*FEW, KNOTTY, *rooms, *random_boards(300, 2, largest=6)]
    for mode in modes:
        for limit in (0, 10, None):
            assert_right(["./peer", *mode, str(limit).lower()], boards, limit)
        assert run(["./peer", *mode, "ten"], FEW).stdout == ""


@needs_minizinc
@pytest.mark.parametrize("limit", [10, None])
def test_minizinc(limit):
    assert_right(script("mzn.py", str(limit).lower(), "--solver", "gecode"), FEW, limit)


@needs_minizinc
@pytest.mark.parametrize("options", ["--solver gecode --node 5", "--solver missing"])
def test_minizinc_that_gives_up_has_no_answer(options):
    assert_gives_up(script("mzn.py", "none", *options.split()), KNOTTY)


@pytest.mark.parametrize("limit", [10, None])
def test_an_optimal_planner(limit):
    command = script("planner.py", str(limit).lower(), *PLANNER, "--optimal", "--", *PYPERPLAN)
    assert_right(command, FEW, limit)


def test_the_study_names_peers_that_exist():
    study = tomllib.loads((PEERS.parent / "study.toml").read_text())
    assert len(read_study(PEERS.parent / "study.toml").entrants) == len(study["entrants"])
    named = re.findall(r"peers/([\w.]+)", str(study))
    assert "astar.cpp" in named and all((PEERS / name).is_file() for name in named)


def fake_planner(code):
    return script("planner.py", "none", *PLANNER, "--", sys.executable, "-c", code)


def leaves(plan):
    actions = "".join(f"({letter.lower()}-x)\n" for letter in plan)
    return f"open('problem.pddl.soln', 'w').write({actions + '; (u-x) is a comment'!r})"


def test_a_planner_is_asked_for_shorter_plans_until_it_proves_that_none_exists():
    detour = board("G.S.#")  # L wins, and so does RL
    first = f"import os\nif '(thrown' not in open('problem.pddl').read(): {leaves('RL')}\nelse: "
    assert_right(fake_planner(first + f"os.execv({sys.executable!r}, {PYPERPLAN})"), [detour], None)
    assert_gives_up(fake_planner(first + "print('gave up')"), detour)
    assert_gives_up(fake_planner(leaves("RL")), detour)


@pytest.mark.parametrize(
    "code",
    [
        "pass",
        "raise MemoryError",
        "import os; print('Task unsolvable', flush=True); os.abort()",
        leaves(""),
        leaves("R") + "; print('Task unsolvable')",
    ],
)
def test_a_planner_that_fails_has_no_answer(code):
    assert_gives_up(fake_planner(code), board("S.#G"))


def test_an_incomplete_search_proves_nothing():
    command = script("planner.py", "none", *PLANNER, "--", *PYPERPLAN, "-s", "ehs")
    assert_gives_up(command, board("S.#/.#G"))


def like_fast_downward(exit_code, *lines):
    """A stand-in that ends as Fast Downward 24.06 does."""
    code = f"print(*{lines}, sep='\\n'); raise SystemExit({exit_code})"
    proofs = ["--unsolvable", "Task is provably unsolvable", "--unsolvable", SEARCH_STOPPED]
    options = ["none", "--optimal", "--plan", "sas_plan", *proofs]
    return script("planner.py", *options, "--", sys.executable, "-c", code)


@pytest.mark.parametrize(
    "ending",
    [
        (11, "Task is provably unsolvable."),
        (12, "Completely explored state space -- no solution!", SEARCH_STOPPED),
    ],
)
def test_a_planner_may_have_several_ways_to_say_that_there_is_no_plan(ending):
    assert_right(like_fast_downward(*ending), [board("S#G")], None)


@pytest.mark.parametrize(
    "ending",
    [
        (12, "Time limit reached. Abort search.", SEARCH_STOPPED),
        (22, "Memory limit has been reached."),
        (23, "Time limit has been reached."),
        (32, "Unexplained error occurred."),
    ],
)
def test_a_planner_that_meets_a_limit_has_no_answer(ending):
    assert_gives_up(like_fast_downward(*ending), board("S#G"))
