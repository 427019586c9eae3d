"""When an answer counts as checked, and when as unchecked, wrong or disputed."""

import json

import pytest

from satcurl.lab.results.assessment import judge_all
from satcurl.lab.results.audit import Findings
from satcurl.lab.results.labels import labels
from satcurl.lab.results.record import decode, encode
from support import DATA

TEMPLATE = json.loads((DATA / "results-v1" / "runs.jsonl").read_text().splitlines()[1])
ENTRANTS = {
    "hits": ("solver", ["encoding hits", "pruning"]),
    "direct": ("solver", ["encoding direct", "pruning"]),
    "unpruned": ("solver", ["encoding direct"]),
    "clingo": ("command", ["file asp.py"]),
    "planner": ("command", ["file planner.py"]),
    "wrapper": ("command", ["file wrapper.py", "satcurl"]),
    "oracle": ("oracle", []),
}


def run(name, throws, limit=50, **more):
    """On a board of 60 bricks. Only a solver gives a plan."""
    kind, uses = ENTRANTS[name]
    return {
        **TEMPLATE,
        **{"entrant": name, "entrant_name": name, "kind": kind, "uses": uses, "bricks": 60},
        "status": "optimal" if throws else "unreachable",
        "throws": throws,
        "plan": "R" * throws if throws and kind == "solver" else None,
        "lower_bound": throws or limit + 1,
        "oracle": "out of budget",
        **more,
    }


def stopped(name, lower_bound):
    return run(name, None, outcome="timeout", status="unknown", lower_bound=lower_bound)


def judged(runs, certified=None):
    records = [decode(encode(each | {"key": str(key)})) for key, each in enumerate(runs)]
    assessments, alarms = judge_all(records, labels(records, {}), certified or {}, Findings({}, {}))
    return [assessments[record.key] for record in records], [alarm.text for alarm in alarms]


OTHER, KNOWN, NOBODY = "independent entrant", "known optimum", "unchecked"
CASES = {
    "alone": ([run("hits", 40)], [NOBODY]),
    "seeds": ([run("hits", 40), run("hits", 40)], [NOBODY] * 2),
    "one pruning": ([run("hits", 40), run("direct", 40)], [NOBODY] * 2),
    "one encoding": ([run("unpruned", 40), run("direct", 40)], [NOBODY] * 2),
    "nothing shared": ([run("hits", 40), run("unpruned", 40)], [OTHER] * 2),
    "a command": ([run("hits", 40), run("clingo", 40)], [OTHER] * 2),
    "a command on satcurl": ([run("unpruned", 40), run("wrapper", 40)], [NOBODY] * 2),
    "a bound is enough": ([run("hits", 40), stopped("unpruned", 40)], [OTHER, None]),
    "a lower bound is not": ([run("hits", 40), stopped("unpruned", 39)], [NOBODY, None]),
    "no plan seen": ([run("clingo", 40), run("hits", None, 39)], [NOBODY, OTHER]),
    "limits past the bricks": ([run("hits", None, 99), run("clingo", None, 61)], [OTHER] * 2),
    "oracle": ([run("hits", 40, oracle="agrees"), run("direct", 40)], ["oracle"] * 2),
    "oracle alone": ([run("oracle", 40, oracle="agrees")], [NOBODY]),
    "oracle as entrant": ([run("oracle", 40), run("hits", 40)], [OTHER, "oracle"]),
    "known": ([run("hits", 40, known_optimum=40), run("clingo", None, 39)], [KNOWN] * 2),
    "known -1": ([run("hits", None, known_optimum=-1), run("clingo", 9)], [KNOWN, "wrong"]),
    "above the known": ([run("hits", 41, known_optimum=40), run("hits", None)], ["wrong"] * 2),
    "a plan refutes": ([run("hits", 40), stopped("direct", 41)], [NOBODY, "wrong"]),
    "word against word": ([run("hits", 40), run("clingo", 39)], ["disputed"] * 2),
    "wrong elsewhere": (
        [
            run("hits", 40),
            run("clingo", 40),
            run("clingo", 3, outcome="wrong", board_hash="0" * 16),
        ],
        [NOBODY, OTHER, "wrong"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_how_each_answer_stands(case):
    runs, expected = CASES[case]
    assessments, alarms = judged(runs)
    assert [each.checked_by or each.standing for each in assessments] == expected
    assert bool(alarms) == bool({"wrong", "disputed"} & set(expected))


def test_a_certificate_checks_the_answers_that_it_covers():
    runs = [run("hits", None, 30), run("hits", None, 31), run("planner", 30)]
    assessments, _ = judged(runs, {TEMPLATE["board_hash"]: 30})
    assert [(each.standing, each.certified) for each in assessments] == [
        ("checked", True), ("unchecked", False), ("wrong", False)
    ]  # fmt: skip


def test_a_replayed_plan_overrules_a_false_name():
    [assessment], [alarm] = judged([run("hits", 39, known_optimum=40)])
    assert assessment.standing == "unchecked" and "the known optimum is wrong" in alarm


def test_a_file_name_that_is_not_utf_8_becomes_text():
    assert (
        decode(encode(TEMPLATE | {"family": "b\udcff \U0001f94c"})).family == "b\ufffd \U0001f94c"
    )
