import json
import re
from pathlib import Path

import pytest

from made_up import NO_PLAN, UNCHECKED, printed, rows, run, store, unwritten
from satcurl.lab.reporting.report import Report
from satcurl.lab.reporting.selection import Selection


def test_the_tables_hold_the_right_numbers():
    times = {"a": [4, 4, None], "b": [1, None, 2]}
    unpruned = {"config": {"prune": "none"}, "relaxed_bound": None}
    report = unwritten(
        run(entrant, board, time, seed, board_bound=6 - board, **unpruned)
        for entrant in times
        for board, time in enumerate(times[entrant])
        for seed in (0, 1)
    )
    # With two seeds, a row that counted failed runs would not add up to its boards.
    assert rows(report, "coverage", "entrant", "boards", "solved", "timeout", "PAR2 (s)") == [
        ("a", 3, 2, 1, 28 / 3),
        ("b", 3, 2, 1, 23 / 3),
        ("(virtual best)", 3, 3, None, 7 / 3),
    ]
    assert set(rows(report, "coverage_by_gap", "gap", "boards")) == {("0", 1), ("1-3", 2)}
    assert rows(report, "speedups", "family", "entrant", "boards", "censored", "speed-up") == [
        ("f", "b", 3, 2, None),
        ("(gap above 0)", "b", 2, 2, None),
    ]
    assert report.findings[-1] == "Unchecked answers: 0 of 8. No answer is wrong or disputed."


def test_each_model_is_compared_with_the_baseline_on_the_boards_that_both_solved():
    runs = [run("a", board, 1, variables=100 * 10**board) for board in range(3)]
    runs += [run("b", 0, 1, variables=150), *(run("b", n, None, variables=20) for n in (1, 2))]
    runs += [run("c", board, 1, variables=100 * 20**board) for board in range(3)]
    runs += [run("d", board, None) for board in range(3)]
    assert rows(unwritten(runs), "models", "entrant", "boards", "variables", "variables ratio") == [
        ("a", 3, 1000, 1),
        ("b", 1, 150, pytest.approx(1.5)),
        ("c", 3, 2000, pytest.approx(2)),
    ]
    assert rows(unwritten(runs, "b"), "models", "against", "boards") == [("b", 1)] * 3
    assert "models" not in unwritten(runs, "d").tables


def test_a_score_has_the_same_decimals_in_every_family():
    store([run("a", 0, 0.0001), run("a", 1, 2, family="g"), run("b", 1, 0.25, family="g")])
    assert re.findall(r"\d\.\d+", printed("summary").partition("midrule")[2]) == [
        "0.001", "2.000", "1.000", "0.250",
    ]  # fmt: skip


def test_what_did_the_deciding():
    def call(shortest, horizon, answer="plan", **more):
        return {
            "shortest": shortest,
            "horizon": horizon,
            "answer": answer,
            "objective": True,
        } | more

    emptied = [call(5, 5, "no plan", narrow=True), call(5, 5, "no plan", variables=1), call(6, 6)]
    low = {"relaxed_bound": 2, "board_bound": 2}
    report = unwritten(
        [
            run("a", 0, 1, calls=[call(6, 6)]),
            run("a", 1, 1, calls=[call(2, 4, "no plan"), call(5, 8)], **low),
            run("a", 2, 1, calls=[call(2, 5, "no plan"), call(6, 8, objective=False)], **low),
            run("a", 3, 1, calls=[], decided_by="bound", relaxed_bound=None, **NO_PLAN),
            run("a", 4, None, known_optimum=9, **low),
            run("a", 5, 1, calls=emptied, **low),
        ]
    )
    assert rows(report, "deciding", "boards", "by pruning", "by solver", "objective") == [
        (6, 3, 2, 1)
    ]
    assert rows(report, "answers", "optimum", "bound", "decided by", "objective", "answer") == [
        (6, 6, "pruning", "no", "checked"),
        (6, 2, "solver", "yes", "checked"),
        (6, 2, "solver", "no", "checked"),
        (-1, None, "pruning", "", "checked"),
        (9, 2, "", "", "none"),
        (6, 6, "pruning", "no", "checked"),
    ]
    assert rows(report, "answers", "decided by, for a")[:2] == [("pruning",), ("solver",)]


def test_switches_are_among_an_entrant_s_settings():
    report = unwritten([run("a", 0, 1, config={"split": False})])
    assert "split=false" in report.tables["entrants"]["settings"][0]


def test_sizes_are_in_one_unit_and_of_models_for_one_question():
    def sized(entrant, variables, constraints, amo=None, idle=False, **fields):
        call = {"shortest": 6, "horizon": 6, "answer": "plan", "idle": idle}
        sizes = {"variables": variables, "constraints": constraints}
        return run(entrant, 0, 1, config={"amo": amo}, calls=[call | sizes], **sizes, **fields)

    runs = [sized("a", 100, 50), sized("b", 200, 10), sized("c", 10, 10, model="native")]
    runs += [sized("d", 10, 10, idle=True), sized("e", 300, 900, "mixed")]
    runs += [sized("f", 600, 450, "mixed")]
    ratios = "entrant", "variables ratio", "clauses ratio"
    on_cpsat, on_sat = (rows(unwritten(runs, base), "models", *ratios) for base in "ae")
    assert on_cpsat == [("a", 1, None), ("b", 2, None), *((name, None, None) for name in "cdef")]
    assert on_sat[-3:] == [("d", None, None), ("e", 1, 1), ("f", 2, 0.5)]
    assert "constr" not in printed("models")


def test_a_run_at_a_fixed_horizon_shows_only_what_happened():
    found = {"status": "feasible", "lower_bound": 2, "relaxed_bound": 2, "horizon_offset": 0}
    report = unwritten([run("a", 0, 1, config={"split": True, "idle": True}, **found)])
    assert rows(report, "deciding", "by solver", "by pruning") == [(1, 0)]
    assert "split=false idle=false" in report.tables["entrants"]["settings"][0]


def test_the_spread_over_seeds():
    times = [(1, 4), (1, 9), (2, None)]
    report = unwritten(run("a", n, times[n][seed], seed) for n in range(3) for seed in (0, 1))
    (row,) = rows(report, "seeds", "boards", "best seed", "worst seed", "widest spread")
    assert row == pytest.approx((2, 1, 6, 9))
    assert "seeds" not in unwritten([run("a", 0, 1)]).tables


def test_certified_answers_are_shown():
    folder = Path(store(run("a", board, 1, **UNCHECKED) for board in range(3)))
    # The second certificate stops a throw short of the answer.
    lines = [
        {"format": 1, "board_hash": f"{board:016x}", "no_plan_within": throws, "certificate": "c"}
        for board, throws in ((0, 5), (1, 4))
    ]
    (folder / "certified.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    report = Report(Selection([folder]))
    assert rows(report, "checks", "checked", "unchecked", "certified") == [(1, 2, 1)]
    assert rows(report, "answers", "answer") == [("certified",), ("unchecked",), ("unchecked",)]
    assert report.findings[-1].endswith("Certified: 1.")
