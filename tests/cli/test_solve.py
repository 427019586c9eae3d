"""The solve command and the Python API."""

import json
import subprocess
import sys
from itertools import count
from random import Random

import pytest

import satcurl
from satcurl.lab.families import known_optimum
from satcurl.lab.families.batch import Batch
from satcurl.lab.families.makers import random_board
from satcurl.puzzle.oracle import POSITIONS_PER_CHECK
from satcurl.puzzle.oracle_check import judge, judge_if_hopeful
from satcurl.puzzle.writer import contest_text
from support import DEEP, EXAMPLE, FOUR, KNOTTY, RULES, WIDE, board, random_boards

CONTEST = contest_text([board(drawing) for drawing, _ in RULES])
ANSWERS = "".join(f"{throws or -1}\n" for _, throws in RULES)


def test_contest_input_gives_contest_output(cli, write):
    assert cli("solve", stdin=CONTEST) == (0, ANSWERS, "")
    assert cli("solve", "-", write("b.txt", CONTEST), stdin="S.G") == (0, "1\n" + ANSWERS, "")


def test_plans(cli):
    assert cli("solve", "--plan", stdin="G#S.#\n\nS#G").out == "3 RLL\n-1\n"


@pytest.mark.parametrize(
    ("limit", "answer"), [(0, -1), (18, -1), (19, 19), ("none", 19), (10**30, 19)]
)
def test_the_throw_limit(limit, answer, cli):
    assert cli("solve", "--max-throws", limit, stdin=str(KNOTTY))[:2] == (0, f"{answer}\n")


def test_json(cli):
    solved, by_bound = map(
        json.loads, cli("solve", "--json", stdin="Mine\nS.#G\n\nS#G").out.splitlines()
    )
    assert solved.items() >= {
        "name": "Mine", "status": "optimal", "throws": 2, "plan": "RR", "lower_bound": 2,
        "decided_by": "solver", "oracle": "agrees", "relaxed_bound": 2,
    }.items()  # fmt: skip
    assert solved["variables"] == solved["calls"][0]["variables"] > 0
    assert solved["config"]["backend"] == "cpsat"
    assert set(solved["seconds"]) == {"prune", "build", "load", "solve", "check", "total"}
    assert by_bound.items() >= {
        "status": "unreachable", "throws": None, "plan": None, "lower_bound": 11,
        "decided_by": "bound", "variables": 0,
    }.items()  # fmt: skip


def test_without_pruning_the_solver_alone_decides():
    result = satcurl.solve("S#G", prune="none")
    assert (result.status, result.decided_by, result.relaxed_bound) == (
        "unreachable",
        "solver",
        None,
    )


def test_the_textbook_model_is_unrolled_once_to_the_limit():
    result = satcurl.solve(KNOTTY, 20, encoding="direct", prune="none", strategy="single")
    assert (result.throws, [call["horizon"] for call in result.calls]) == (19, [20])


def test_output_is_the_same_with_any_number_of_jobs(cli):
    text = contest_text(random_boards(150, seed=6, largest=12))
    outputs = {cli("solve", "--plan", "--jobs", jobs, stdin=text).out for jobs in (1, 1, 2, 3)}
    assert len(outputs) == 1 and len(outputs.pop().splitlines()) == 150


@pytest.mark.parametrize(("side", "density"), [(50, 0.3), (100, 0.2), (600, 0.01)])
def test_a_game_of_ten_throws_is_checked_at_any_size(side, density):
    boards = [random_board(Random(seed), side, side, density) for seed in range(3)]
    assert [satcurl.solve(each).oracle for each in boards] == ["agrees"] * 3


def test_a_game_that_ends_by_itself_within_ten_throws_is_checked_with_no_limit():
    long_slides = "#" * 4 + "S".center(1990, ".") + "#" * 4 + ".."
    result = satcurl.solve([long_slides, "." * 2000, "#" * 1999 + "G"], None)
    assert (result.answer, result.oracle) == ("-1", "agrees")


def test_the_oracle_spends_little_on_a_game_far_beyond_it():
    (relay,) = Batch("relay", [12], count=1, room=5)
    beats = count()
    verdict = judge_if_hopeful(relay, known_optimum(relay), 200_000, beats.__next__).oracle
    assert verdict == "out of budget" and next(beats) * POSITIONS_PER_CHECK < 200_000 / 20


@pytest.mark.parametrize("claim", [20, 40, None])
def test_the_oracle_objects_whether_its_probe_or_its_search_finds_the_plan(claim):
    judgement = judge_if_hopeful(KNOTTY, claim, 10_000, lambda: None)
    assert judgement == ("disagrees", "the oracle wins in 19")


def test_the_oracle_has_a_budget_beyond_ten_throws(cli):
    assert satcurl.solve(DEEP, 12).oracle == "out of budget"
    assert satcurl.solve(DEEP, 12, check="full").oracle == "agrees"
    assert satcurl.solve(FOUR, check="off").oracle == "off"
    assert "out of budget on 1 board" in cli("solve", "--max-throws", 12, stdin=str(DEEP)).err


def test_a_bad_file_comes_before_any_answer(cli, write):
    ran = cli("solve", EXAMPLE, write("bad.txt", "S.G\n..\n"))
    assert ran == (2, "", "satcurl: bad.txt, line 2: this row has 2 cells, but line 1 has 3\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--encoding nope", "choose from breaktime, direct, hits"),
        ("--encoding nope.py", "cannot read the encoding nope.py"),
        ("--backend nope", "cadical"),
        ("--encoding table --backend cadical", "cpsat only"),
        ("--amo binary", "works with --backend cadical"),
        ("--backend glucose --param num_workers=2", "unknown Glucose option"),
        ("--param num_worker=2", "closest are: num_workers"),
        ("--param num_workers=many", "takes values of type int"),
        ("--param num_workers=-5", "rejects its parameters"),
        ("--param search_branching=FAST", "FIXED_SEARCH"),
        ("--param num_workers", "NAME=VALUE"),
        ("--solver-command x", "works with --backend external"),
        ("--backend external --solver-command no-such-solver", "not a program on PATH"),
        ("--max-throws -1", "whole number"),
        ("--time-limit 0", "above 0"),
        ("--time-limit nan", "above 0"),
        ("--seed 99999999999", "from 0 to"),
        ("--jobs 0", "from 1 up"),
    ],
)
def test_a_bad_option_says_what_works(arguments, message, cli):
    ran = cli("solve", EXAMPLE, *arguments.split())
    assert (ran.code, ran.out) == (2, "")
    assert message in ran.err


def test_a_missing_extra_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat.solvers", None)
    ran = cli("solve", EXAMPLE, "--backend", "kissat")
    assert ran.code == 2 and 'pip install ".[sat]"' in ran.err
    assert "(extra: sat) [not installed]" in cli("list").out


def test_parameters_reach_cp_sat_and_its_log_goes_to_standard_error(cli):
    ran = cli("solve", EXAMPLE, "--log", "--param", "linearization_level=2", "--seed", 7)
    assert ran.out == "6\n"
    assert "linearization_level: 2" in ran.err and "random_seed: 7" in ran.err


def test_list(cli):
    catalog = json.loads(cli("list", "--json").out)
    backends = {entry["name"]: entry["backends"] for entry in catalog["encodings"]}
    assert backends["table"] == ["cpsat"] and len(backends["direct"]) == 5 and len(backends) == 6
    text = cli("list").out
    assert all(
        entry["name"] in text and entry["summary"] for axis in catalog.values() for entry in axis
    )


def test_solve_many():
    results = satcurl.solve_many(["S.G", [[2, 1, 3]], FOUR], jobs=2)
    assert [result.answer for result in results] == ["1", "-1", "4"]


def test_solving_loads_no_heavy_library():
    heavy = {"pandas", "numpy", "matplotlib", "PIL", "pysat", "scipy", "tqdm", "psutil"}
    code = (
        "import sys; from satcurl.cli.main import main;"
        f"main(['solve', {str(EXAMPLE)!r}, '--show']);"
        f"sys.exit(sorted({heavy} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stderr == b""


def test_windows_start_narrow_and_widen():
    result = satcurl.solve(KNOTTY, None, prune="none")
    longest = len(KNOTTY.bricks()) + 1
    assert [call["horizon"] for call in result.calls] == [1, 2, 4, 7, 11, longest]


def test_a_long_hopeless_game_is_refuted_by_one_model():
    [hopeless] = satcurl.generate("gates", 5, count=1, solvable=False, weighted=True)
    result = satcurl.solve(hopeless, None)
    assert result.status == "unreachable"
    assert [(call["idle"], call["answer"]) for call in result.calls] == [(True, "no plan")]


def test_the_branching_follows_its_option_and_the_facts_per_step():
    def branchings(each, prune="none", **options):
        return {call["branching"] for call in satcurl.solve(each, 2, prune=prune, **options).calls}

    sparse, crowded = board("S.#/.G."), board("/".join(["S.#G" + "#" * 12, *["#" * 16] * 15]))
    assert branchings(sparse) == branchings(crowded, branching="time") == {"FIXED_SEARCH"}
    assert branchings(crowded) == branchings(sparse, branching="solver") == {"AUTOMATIC_SEARCH"}
    assert branchings(crowded, prune="mutex") == {"FIXED_SEARCH"}


def test_bricks_out_of_reach_do_not_change_the_windows():
    walled_off = board("/".join([row + ".." for row in str(KNOTTY).split()] + ["." * 8] * 2))
    rows = [row + "." * 12 for row in str(walled_off).split()] + ["." * 8 + "#" * 12] * 12
    windows = [
        [call["horizon"] for call in satcurl.solve(each, None, prune="both").calls]
        for each in (walled_off, board("/".join(rows)))
    ]
    assert windows[0] == windows[1] and len(windows[0]) > 1


def test_the_oracles_budget_grows_with_the_solvers_work():
    long_game = satcurl.read(EXAMPLE.parent / "boards" / "knotty.txt")[12]
    assert judge(long_game, 40).oracle == "out of budget"
    assert satcurl.solve(long_game, None).oracle == "agrees"


@pytest.mark.parametrize(("each", "prune"), [(KNOTTY, "none"), (WIDE, "both")])
def test_the_seed_alone_decides_the_search(each, prune):
    results = [
        satcurl.solve(each, 40, prune=prune, seed=seed, check="off") for seed in (0, 0, 1, 2)
    ]
    first, again, *others = [(r.plan, [call["decisions"] for call in r.calls]) for r in results]
    assert first == again
    assert others != [first, first]
    assert len({result.throws for result in results}) == 1


def test_a_native_encoding_keeps_its_own_branching_order(write):
    source = """
from ortools.sat.python import cp_model
from satcurl.encodings import table

def encode_cp(model, reach):
    turns = table.encode_cp(model, reach)
    model.add_decision_strategy(turns.won[1:], cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)
    return turns
"""
    open_ice = board("/".join(["S" + "." * 13 + "#", "." * 13 + "G.", *["." * 15] * 13]))
    calls = [
        satcurl.solve(open_ice, 2, encoding=encoding, strategy="single", branching="solver").calls
        for encoding in (str(write("mine.py", source)), "table")
    ]
    assert [call["branching"] for (call,) in calls] == ["FIXED_SEARCH", "AUTOMATIC_SEARCH"]


@pytest.mark.parametrize(("name", "limit"), [("classic", 10), ("deep", 100), ("knotty", 100)])
@pytest.mark.slow
def test_the_race_boards_give_their_answers(cli, name, limit):
    boards = EXAMPLE.parent / "boards" / f"{name}.txt"
    assert cli("solve", boards, "--max-throws", limit).out == boards.with_suffix(".ans").read_text()


def test_the_basic_commands_need_no_fork():
    code = f"""
import os, signal, sys

del os.fork, os.register_at_fork, signal.SIGHUP, signal.SIGPROF, signal.SIGCHLD
from satcurl.cli.main import main

commands = ["solve --all-plans --time-limit 60", "draw -o b.svg", "export -o b.cnf"]
sys.exit(sum(main([*command.split(), {str(EXAMPLE)!r}]) for command in commands))
"""
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
