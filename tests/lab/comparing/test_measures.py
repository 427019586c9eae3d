"""The measures of a model, against counts that are worked out in the comments."""

import sys
from itertools import pairwise

import pytest

import satcurl
from satcurl.encodings import hits
from satcurl.kit import FALSE, TRUE, Timeline
from satcurl.lab.comparing import propagation
from satcurl.lab.comparing.measures import measure_model
from satcurl.puzzle.replay import replay
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver
from support import KNOTTY, board

OPEN = board("#..#/.S../#..G")


def measured(encoding, on=OPEN, throws=3, **options):
    options = {"prune": "none", "idle": False} | options
    solver = Solver(Config(encoding=encoding, max_throws=throws, **options))
    return measure_model(solver, board=on, propagation=True)


def one_direction(f, throws):
    for throw in throws:
        f.exactly_one(throw)


def no_repeat(f, throws):
    for before, after in pairwise(throws):
        for was, now in zip(before, after):
            f.implies(was, [-now])


def toy(*rules):
    """It knows nothing of the board."""

    def encode(f, reach):
        throws = [[f.variable() for _ in range(4)] for _ in reach]
        for rule in rules:
            rule(f, throws)
        return Timeline(throws, [*(FALSE for _ in reach), TRUE])

    return encode


def test_sizes_and_rules():
    # Three steps have one clause of 4 literals and 6 pairs each. Two pairs of steps have 4 binary
    # clauses each, and the constant TRUE has a unit clause.
    found = measured(toy(one_direction, no_repeat))
    assert found["rules"] == {"one_direction": 21, "no_repeat": 8, "(satcurl)": 1}
    assert (found["clauses"], found["literals"]) == (30, 3 * 16 + 16 + 1)
    # A sequential chain over 4 literals takes 7 clauses in place of 6.
    chained = measured(toy(one_direction), backend="glucose", amo="sequential")
    assert chained["rules"]["one_direction"] == 3 * 8
    assert (found["cnf_variables"], chained["cnf_variables"]) == (1 + 3 * 4, 1 + 3 * (4 + 2))


def test_the_tree_counts_every_sequence_that_survives(monkeypatch):
    assert measured(toy(one_direction))["tree"] == 1 + 4 + 16 + 64
    assert measured(toy(no_repeat))["tree"] == 1 + 4 + 12 + 36
    assert measured(toy(lambda f, throws: f.clause([])))["tree"] == 0
    for cap, key in ((53, "tree"), (52, "tree_at_least")):
        monkeypatch.setattr(propagation, "TREE_CAP", cap)
        found = measured(toy(no_repeat))
        assert {each: found[each] for each in found if "tree" in each} == {key: cap}


def test_the_share_of_scattered_throws():
    def never_up(f, throws):
        f.implies(TRUE, [-throw[0] for throw in throws])

    assert measured(toy(one_direction))["scattered"] == 0
    # Eight steps give sets of two throws, and 9 of 16 such sets hold no throw upwards.
    found = measured(toy(never_up), KNOTTY, throws=8)
    assert found["scattered"] == pytest.approx(7 / 16, abs=0.06)


def test_the_tree_of_a_real_encoding_holds_at_most_the_legal_games():
    def legal(plan):
        longer = (plan + way for way in "URDL" if len(plan) < 18)
        return 1 + sum(
            legal(each) for each in longer if len(replay(KNOTTY, each).moves) > len(plan)
        )

    assert 0 < measured("hits", KNOTTY, 18)["tree"] <= legal("")


def test_idle_steps_place_one_sequence_in_several_ways_and_it_counts_once(monkeypatch):
    def idling(f, reach):
        throws = [[f.variable() for _ in range(4)] for _ in range(4)]
        idle = [f.variable() for _ in throws]
        one_direction(f, [[*throw, rest] for throw, rest in zip(throws, idle)])
        return Timeline(throws, [FALSE] * 4 + [TRUE], idle)

    # Four steps hold at most two throws.
    found = measured(idling, throws=2)
    assert (found["tree"], found["scattered"]) == (1 + 4 + 16, None)
    # The cap counts placings, of which there are more than it allows.
    monkeypatch.setattr(propagation, "TREE_CAP", 100)
    assert 1 < measured(idling, throws=2)["tree_at_least"] <= 1 + 4 + 16


@pytest.mark.parametrize("encoding", ["hits", "direct", "rowcol", "throws", "breaktime"])
def test_the_clauses_are_those_that_are_exported(encoding, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "pysat.solvers", None)  # as without the sat extra
    found = measured(encoding, KNOTTY, 18, prune="forward")
    satcurl.export(
        KNOTTY, "m.wcnf", format="wcnf", max_throws=18, encoding=encoding, prune="forward"
    )
    head, *rows = (line.split() for line in (tmp_path / "m.wcnf").read_text().splitlines())
    clauses = [row[1:-1] for row in rows if row[0] == head[-1]]  # the weight of a hard clause
    assert (found["clauses"], found["literals"]) == (len(clauses), sum(map(len, clauses)))
    assert sum(found["rules"].values()) == found["clauses"] and "tree" not in found


def test_functions_of_one_name_are_told_apart_by_their_files():
    def encode(f, reach):
        f.clause([f.variable()])
        return hits.encode(f, reach)

    rules = measured(encode, KNOTTY, 18)["rules"]
    assert rules["test_measures.encode"] == 1 and "hits.encode" in rules and "slide" in rules


def test_a_native_model_has_the_size_that_it_is_expanded_to():
    declared = satcurl.solve(KNOTTY, 19, encoding="table", prune="forward", strategy="single")
    found = measured("table", KNOTTY, 19, prune="forward")
    assert found["variables"] > 2 * declared.variables and "clauses" not in found
    assert sum(found["rules"].values()) == declared.constraints
    assert found["rules"]["column"] == 3 * 19 and found["rules"]["(satcurl)"] == 2
