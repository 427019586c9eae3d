"""Which line of an encoding stated each constraint."""

import linecache
from pathlib import Path

import pytest

import satcurl
from satcurl.encodings import hits
from satcurl.formula.cnf import Cnf
from satcurl.formula.tracing import TracedFormula
from satcurl.kit import LEVELS, TRUE, Formula, Limits
from satcurl.plugins import ENCODING, load
from satcurl.solving.model import build_model

EXAMPLES = Path(__file__).parents[2] / "examples"


def built(encoding, formula):
    reach = LEVELS["none"](satcurl.read(EXAMPLES / "board.txt")[0], Limits()).unroll(1, 4)
    build_model(load(ENCODING, encoding), reach, Limits(), formula)
    return formula


def clause_count(formula):
    return Cnf(formula, "mixed", Limits()).clause_count


def counted(f, reach):
    turns = hits.encode(f, reach)
    ups = [throw[0] for throw in turns.direction]
    [f.at_most(k, [TRUE, *ups]) for k in range(7)]
    f.clause([TRUE])
    return turns


@pytest.mark.parametrize("encoding", ["rowcol", "breaktime", EXAMPLES / "my_encoding.py", counted])
def test_the_parts_add_up_to_the_formula_of_an_ordinary_solve(encoding):
    plain, traced = built(encoding, Formula()), built(encoding, TracedFormula())
    assert traced.mark() == plain.mark() and traced.clauses == plain.clauses
    parts = traced.divided(lambda place: place.function)
    assert sum(map(clause_count, parts.values())) == clause_count(plain)
    assert clause_count(parts[None]) == 2  # the constant, and that the game is won


def test_a_helper_of_the_kit_is_charged_to_its_caller():
    stacks = {constraint.stack for constraint in built(counted, TracedFormula()).constraints}
    callers = {tuple(place.function for place in stack) for stack in stacks}
    rules = {(rule, "encode", "counted") for rule in ("slide", "remember_bricks", "stop")}
    assert callers == {(), ("counted",), ("encode", "counted"), *rules}
    (place,) = {stack[0] for stack in stacks if stack and stack[0].function == "stop"}
    assert "settle(" in linecache.getline(place.file, place.line)
