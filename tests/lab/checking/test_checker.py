"""Broken encodings and strategies are caught."""

import re

import pytest

import satcurl
from faulty import FAULTS, MINE, broken, on_suite
from satcurl import Board
from satcurl.lab.checking.checker import Checker
from satcurl.lab.families.batch import Batch
from satcurl.solving.config import Config
from satcurl.solving.strategies import windows
from support import ROOT

pytestmark = pytest.mark.usefixtures("no_fork")


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught_and_shrunk(fault, cli, write):
    ran = cli("crosscheck", "--encoding", write("mine.py", broken(fault)))
    assert ran.code == 1
    drawing, claims = ran.out.split("\n\n")[1:3]
    smallest = Board(drawing)
    assert smallest.width * smallest.height <= FAULTS[fault][2]
    mine, oracle = re.fullmatch(r"encoding: (.+)\noracle: +(.+)", claims).groups()
    assert mine != oracle
    assert re.search("first disagreement|contradicts?\\sthe\\sgame|Timeline alone", ran.out)


def test_a_fault_that_leaves_the_optimum_alone_is_caught_by_the_plan_sets(cli, write):
    fewest_only = (
        "    from satcurl.puzzle.oracle import fewest_throws\n"
        "    f.clause([turns.won[fewest_throws(board, reach.horizon) or 0]])\n    return turns"
    )
    ran = cli(
        "crosscheck", "--encoding", write("m.py", MINE.replace("    return turns", fewest_only))
    )
    assert ran.code == 1
    assert re.search(r"encoding: the plans are \w+\noracle: +the plans are \w+, \w+", ran.out)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("ways_out = [-here, staying[cell]]", "ways_out = [-here]", "there is no plan|plans are"),
        (
            "    return turns",
            "    return turns._replace(idle=[-1] * reach.horizon)",
            "0 directions",
        ),
    ],
    ids=["the stone cannot wait", "idle steps count as throws"],
)
def test_wrong_idle_steps_are_caught_only_if_they_are_declared(old, new, says, write):
    source = (ROOT / "encodings" / "hits.py").read_text()
    assert source.count(old) == 1
    source = source.replace(old, new)
    failure = on_suite("random", encoding=write("declared.py", source)).failure
    assert failure.part == "encoding" and re.search(says, failure.says)
    assert "with idle steps" in failure.says
    silent = write("silent.py", source.replace("IDLE_STEPS = True", ""))
    assert satcurl.crosscheck(failure.boards, encoding=silent, count=0).passed


def test_a_strategy_that_is_wrong_only_in_a_whole_long_game_is_caught():
    def careless(search):
        if search.lower > 40:
            search.raise_bound(search.limit + 1)
        windows(search)

    (relay,) = Batch("relay", [6], count=1, room=4)
    assert Checker(Config(strategy=careless, split=True)).mismatch(relay, None) is None
    fault = Checker(Config(strategy=careless)).mismatch(relay, None)
    assert (fault.part, fault.says) == ("strategy", "with --no-split, -1")


def ask_at(search, horizon):
    with search.unrolled(horizon) as unrolled:
        unrolled.ask(unrolled.horizon)


def stops_at_its_first_plan(search):
    ask_at(search, search.limit)


def calls_its_first_plan_optimal(search):
    ask_at(search, search.limit)
    search.lower = len(search.plan) if search.plan else search.lower


def skips_a_horizon(search):
    while not search.done():
        search.lower += search.lower == 11
        if not search.done():
            ask_at(search, search.lower)


def gives_up_after_three_calls(search):
    while not search.done() and len(search.calls) < 3:
        ask_at(search, search.lower)
    search.lower = search.lower if search.done() else search.limit + 1


@pytest.mark.parametrize(
    ("strategy", "suite"),
    [
        (stops_at_its_first_plan, "tiny"),
        (calls_its_first_plan_optimal, "random"),
        (skips_a_horizon, "long games"),
        (gives_up_after_three_calls, "random"),
    ],
)
def test_a_faulty_strategy_is_caught(strategy, suite, monkeypatch):
    monkeypatch.setattr("satcurl.lab.checking.methods.SHRINK_BUDGET", 50)
    failure = on_suite(suite, strategy=strategy, prune="none").failure
    assert failure.part == "strategy" and failure.says != failure.expected
