import pytest

import satcurl
from satcurl.families import origin_of
from satcurl.families.sweep import Sweep
from satcurl.puzzle.states import optimum

DIGESTS = {
    "random": "c2d0bc46519fafc1",
    "deep": "2e1c9a5317ecc3ba",
    "knotty": "63c9c279f650c288",
    "unsolvable": "6aa2d47d5c719e16",
}


@pytest.mark.parametrize("family", DIGESTS)
def test_a_seed_always_gives_the_same_board(family):
    first, second = Sweep(family, [6], count=2, seed=1)
    assert first.digest() == DIGESTS[family] != second.digest()
    assert next(iter(Sweep(family, [6], count=1, seed=2))) != first


def test_a_sweep_carries_its_parameters_and_stays_a_contest_file(cli):
    text = cli("generate", "random", "--size", "5,8x3", "--density", "0,0.5", "--count", 2).out
    boards = satcurl.parse(text)
    assert [(each.width, each.height) for each in boards] == [(5, 5)] * 4 + [(8, 3)] * 4
    assert [bool(each.bricks()) for each in boards] == [False, False, True, True] * 2
    parameters = {"size": "8x3", "density": "0.5", "seed": "0", "index": "1"}
    assert origin_of(boards[-1]) == ("random", parameters)
    assert text.partition("\n0 0\nName")[0].replace(" ", "").replace("\n", "").isdigit()
    assert boards[-2:] == list(Sweep("random", ["8x3"], [0.5], count=2))


def test_the_filter_by_the_optimum():
    boards = Sweep("random", [7], [0.4], count=8, min_optimum=5, max_optimum=6)
    assert {optimum(each) for each in boards} == {5, 6}


def test_each_family_is_what_it_says():
    assert all(satcurl.solve(each, None).throws > 10 for each in Sweep("deep", [20], count=3))
    assert all(optimum(each) > 12 for each in Sweep("knotty", [6], count=2))
    for each in Sweep("unsolvable", [6], count=5):
        assert optimum(each) is None and satcurl.solve(each, None).decided_by == "solver"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--size 1", "from 2 cells"),
        ("--size 3000", "2000x2000"),
        ("--size big", "WIDTHxHEIGHT"),
        ("--density 30", "from 0 to 1"),
        ("--count 99999999", "too large"),
        ("--min-optimum 5 --max-optimum 4", "largest optimum"),
        ("unsolvable --min-optimum 3", "no optimum"),
        ("--size 2 --min-optimum 9", "attempts gave no such"),
    ],
)
def test_an_impossible_request(arguments, message, cli):
    ran = cli("generate", *arguments.split())
    assert (ran.code, ran.out) == (2, "") and message in ran.err
