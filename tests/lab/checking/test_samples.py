"""The built-in boards show faults of long games and of symmetric boards."""

import re
from functools import partial

import pytest

import satcurl
from faulty import MINE, default_suites, loses_long_plans, on_suite
from satcurl.encodings import hits
from satcurl.kit import DOWN, RIGHT
from satcurl.lab.checking.checker import Checker
from satcurl.lab.checking.methods import check_method
from satcurl.lab.checking.samples import Suite
from satcurl.lab.checking.tallies import Watchers
from satcurl.lab.checking.truth import listed
from satcurl.lab.families import known_optimum
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.replay import replay
from satcurl.reach import DEFAULT_LEVEL
from satcurl.solving.config import Config
from support import board, random_boards

pytestmark = pytest.mark.usefixtures("no_fork")


def long_game_past(throws):
    boards = (each for each in default_suites()["long games"].boards if not each.name)
    return next(each for each in boards if each.brick_count > throws)


def test_listed_plans_are_all_the_plans():
    assert listed(board("G#S.#"), None).plans == ["RLL"]
    assert sorted(listed(board("#.S.#/...../.G.../.#..."), None).plans) == ["LD", "RLD"]
    for each in random_boards(60, seed=1):
        truth = listed(each, 8)
        assert truth.optimum == fewest_throws(each, 8)
        assert not any(replay(each, plan).fault for plan in truth.plans)


def test_the_long_games_reach_hundreds_of_throws():
    boards = default_suites()["long games"].boards
    optima = {known_optimum(each) or listed(each, None).optimum for each in boards}
    assert optima >= set(range(10, 25)) and max(optima) > 300


MIRRORS = {
    "diagonal": lambda rows: ["".join(column) for column in zip(*rows)],
    "antidiagonal": lambda rows: ["".join(column)[::-1] for column in zip(*rows)][::-1],
    "left-right": lambda rows: [row[::-1] for row in rows],
    "top-bottom": lambda rows: rows[::-1],
    "half turn": lambda rows: [row[::-1] for row in rows[::-1]],
    "quarter turn": lambda rows: ["".join(column) for column in zip(*rows[::-1])],
}
SWAPPED, BRICKS_ONLY = str.maketrans("SG", "GS"), str.maketrans("SG", "..")


@pytest.mark.parametrize(
    ("mirror", "before", "after"),
    [(name, {}, {}) for name in list(MIRRORS)[:4]]
    + [(name, {}, SWAPPED) for name in list(MIRRORS)[:5]]
    + [(name, BRICKS_ONLY, BRICKS_ONLY) for name in list(MIRRORS)[4:]],
)
def test_a_rule_that_is_wrong_on_one_kind_of_symmetry_is_caught(mirror, before, after, monkeypatch):
    monkeypatch.setattr("satcurl.lab.checking.methods.SHRINK_BUDGET", 30)

    def is_symmetric(each):
        image = MIRRORS[mirror](str(each).translate(after).split())
        return min(each.width, each.height) > 2 and image == str(each).translate(before).split()

    def encode(f, reach):
        turns = hits.encode(f, reach)
        if is_symmetric(reach.board):
            f.clause([turns.won[1]])
        return turns

    boards = list(filter(is_symmetric, default_suites()["symmetric"].boards))
    options = {"encoding": encode, "optimum_only": True, "prune": DEFAULT_LEVEL}
    failure = satcurl.crosscheck(boards, count=0, **options).failure
    assert is_symmetric(failure.boards[0]) and failure.boards[0] not in boards


def mirror_rule(f, reach, forbidden=(DOWN,)):
    turns, rows = hits.encode(f, reach), str(reach.board).split()
    if rows == MIRRORS["diagonal"](rows):
        for direction in forbidden:
            f.clause([-turns.direction[0][direction]])
    return turns


def test_optimum_only_accepts_a_sound_rule_and_no_other():
    mirrored = default_suites()["symmetric"].boards
    mirrored = [b for b in mirrored if str(b).split() == MIRRORS["diagonal"](str(b).split())]
    check = partial(satcurl.crosscheck, mirrored, encoding=mirror_rule, prune="both", count=0)
    assert "the plans are" in check().failure.expected
    assert check(optimum_only=True)
    failure = check(optimum_only=True, encoding_params={"forbidden": (DOWN, RIGHT)}).failure
    assert failure.minimal and str(failure.boards[0]).count("#") <= 4


@pytest.mark.parametrize(("longest", "budget"), [(11, 4000), (32, 600), (256, 0)])
def test_a_fault_of_long_games_is_found_and_shrunk(longest, budget, monkeypatch):
    monkeypatch.setattr("satcurl.lab.checking.methods.SHRINK_BUDGET", budget)
    options = {"encoding": loses_long_plans, "encoding_params": {"longest": longest}}
    failure = on_suite("long games", optimum_only=True, **options).failure
    assert len(failure.lines) == 1
    assert (failure.part, failure.minimal) == ("encoding", longest == 11)
    assert not budget or listed(failure.boards[0], None).optimum == longest + 1


def test_a_brick_that_returns_after_many_throws_is_caught():
    def encode(f, reach):
        turns = hits.encode(f, reach)
        first = {}
        for step in reach:
            first = {brick: step.t for brick, _ in step.hits} | first
            for brick, d in step.crossings:
                if step.t > first.get(brick, step.t) + 100:
                    f.clause([-turns.direction[step.t][d]])
        return turns

    checker = Checker(Config(encoding=encode))
    assert checker.mismatch(long_game_past(100), None).part == "encoding"


def test_a_rule_that_is_missing_only_at_late_steps_is_caught(write, monkeypatch):
    monkeypatch.setattr("satcurl.lab.checking.methods.SHRINK_BUDGET", 0)
    source = MINE.replace(
        "f.clause([*unless, gone[cell]])", "t > 100 or f.clause([*unless, gone[cell]])"
    )
    late = Suite("long games", [long_game_past(100)], None)
    checker = Checker(Config(encoding=write("late.py", source)))
    failure = check_method(checker, [late], Watchers(), 1).failure
    assert "aims at a brick that touches it" in failure.says
    assert re.search(r"\nstep 1\d\d\n.*\n(  .*\n)+  >>> first disagreement", str(failure))
    assert "\nstep 0\n" not in str(failure)
