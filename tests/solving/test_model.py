"""All that a CpModel can hold takes effect or is refused, in the same way in every command."""

from pathlib import Path

import pytest
from ortools.sat.python import cp_model

import satcurl
from satcurl.encodings import table
from satcurl.kit import LEFT, RIGHT
from support import board

TWO_PLANS = board("#.S.#/..#../..G../.#.#.")
NATIVE = """
from satcurl.encodings import table

def encode_cp(model, reach):
    turns = table.encode_cp(model, reach)
    first = turns.direction[0]
    {}
    return turns
"""
REFUSED = [
    ("model.add_assumption(~first[1])", "has assumptions"),
    ("model.minimize(sum(first))", "has an objective"),
    ("model.maximize(0.5 * first[0])", "has an objective"),
    ("model.proto.symmetry.permutations.add()", "has a symmetry field"),
    ("model.add_hint(first[0], 0), model.add_hint(first[0], 1)", "CP-SAT rejects the model"),
    ("first[0] = model.new_int_var(0, 5, 'n')", "Invalid boolean literal: n"),
]


def test_every_field_of_a_model_is_accounted_for():
    fields = {k for k, v in vars(type(cp_model.CpModel().proto)).items() if type(v) is property}
    kept = {"name", "variables", "constraints", "search_strategy", "solution_hint"}
    assert fields - kept == {"objective", "floating_point_objective", "assumptions", "symmetry"}


@pytest.mark.parametrize(("line", "cause"), REFUSED)
@pytest.mark.parametrize(
    "command",
    [
        "solve b.txt",
        "solve b.txt --all-plans",
        "replay b.txt RR",
        "crosscheck b.txt --count 0 --jobs 1",
        "export b.txt --format cpsat -o out",
    ],
)
def test_what_would_be_lost_is_refused(cli, write, command, line, cause):
    write("b.txt", "S.#G")
    ran = cli(*command.split(), "--encoding", write("mine.py", NATIVE.format(line)))
    assert ran.code != 0 and cause in ran.out + ran.err and not Path("out").exists()


def hint(model, way):
    model.add_hint(way, True)


def order(model, way):
    model.add_decision_strategy([way], cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)


@pytest.mark.parametrize(("steer", "field"), [(hint, "solution_hint"), (order, "search_strategy")])
@pytest.mark.parametrize(("letter", "direction"), [("L", LEFT), ("R", RIGHT)])
def test_hints_and_orders_steer_the_search_and_lose_no_plan(steer, field, letter, direction):
    def encode_cp(model, reach):
        turns = table.encode_cp(model, reach)
        steer(model, turns.direction[0][direction])
        return turns

    plain = satcurl.solve(TWO_PLANS, all_plans=True)
    assert {plan[0] for plan in plain.plans} == {"L", "R"}
    steered = satcurl.solve(TWO_PLANS, encoding=encode_cp, max_plans=1)
    assert steered.plan[0] == letter and steered.plans == plain.plans[:1]
    assert satcurl.solve(TWO_PLANS, encoding=encode_cp, all_plans=True).plans == plain.plans

    counts = []
    for encoding in ("table", encode_cp):
        satcurl.export(TWO_PLANS, "out", "cpsat", encoding=encoding)
        counts.append(Path("out").read_text().count(field))
    assert counts[1] == counts[0] + 1
