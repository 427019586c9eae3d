import pytest

from made_up import TIMES, UNCHECKED, rows, run, unwritten, words
from satcurl.lab.reporting.latex import to_latex
from satcurl.lab.reporting.selection import Selection
from satcurl.lab.reporting.tables import all_tables


def test_the_lead_table_and_the_findings():
    times = {("a", "f"): 2, ("a", "g"): None, ("b", "f"): 3, ("b", "g"): 1, ("c", "f"): 4}
    report = unwritten(
        run(entrant, ord(family) * 100 + board, time, family=family)
        for (entrant, family), time in times.items()
        for board in range(12)
    )
    columns = ["f (12) PAR2", "g (12) solved", "all families (24) solved"]
    assert rows(report, "summary", "entrant", *columns) == [
        ("a", 2, 0, 12),
        ("b", 3, 12, 24),
        ("c", 4, None, None),
    ]
    latex = to_latex(all_tables(Selection(["r"]))[0], {})
    assert r"a & \textbf{12} & \textbf{2} & 0 & 20 & 12 & 11 \\" in latex
    assert report.findings[0].endswith('ran every family, "b" solved the most, 24 of 24 boards.')
    assert 'Significantly faster than "a": "b" (in g).' in report.findings
    assert 'Significantly slower than "a": "b" (in f) and "c" (in f).' in report.findings
    assert "c" not in words(report.figure("cactus_all")) and not report.cautions


def test_unchecked_answers_are_counted_and_never_vouched_for():
    runs = [run("a", 0, 1), run("a", 1, 1, **UNCHECKED), run("b", 1, 1, **UNCHECKED)]
    runs += [run("b", 2, 1, **UNCHECKED), run("b", 3, None)]
    report = unwritten(runs)
    assert rows(report, "checks", "entrant", "no answer", "checked", "unchecked") == [
        ("a", 0, 1, 1),
        ("b", 1, 0, 2),
    ]
    assert report.findings[-1].startswith("Unchecked answers: 3 of 4 (b: 2 and a: 1).")
    assert "No answer is wrong" not in report._repr_html_() and report.unchecked == 3
    assert unwritten([run("a", 0, None)]).findings[-1] == "No run gave an answer."


def test_runs_that_got_a_share_of_a_core():
    runs = [run("a", n, 4, cpu_seconds=1.72) for n in (0, 1)]
    runs += [run("b", 0, 3.44), run("b", 1, None, cpu_seconds=4.3)]
    by_wall, by_cpu = unwritten(runs), unwritten(runs, clock="cpu")
    assert "3 of the 4 runs" in by_wall.cautions[0] and "43%" in by_wall.cautions[0]
    assert rows(by_cpu, "summary", "f (2) PAR2") == [(1.72,), (11.72,)]
    # The timeout shows only that b needs more than the 4.3 s that it got.
    assert rows(by_cpu, "speedups", "speed-up") == [(pytest.approx((0.5 * 0.4) ** 0.5),)]
    assert "CPU seconds" in words(by_cpu.figure("cactus"))


def test_a_study_with_no_conflicts_has_no_ratios_and_says_why():
    runs = [run(entrant, n, 1, calls=[{"conflicts": 0}]) for entrant in "ab" for n in range(6)]
    report = unwritten(runs, clock="conflicts")
    assert "speedups" not in report.tables and list(report.figures) == ["phases"]
    assert report.findings[0].startswith("On 6 of 6 boards, two or more entrants took 0 conflicts")
    assert "presolve" in report.findings[0]
    assert rows(report, "models", "conflicts", "conflicts ratio") == [(0, None)] * 2


def test_an_entrant_that_is_quick_on_few_boards_does_not_rank_first():
    quick = [run("b", board, 0.001 if board < 2 else None) for board in range(4)]
    findings = unwritten([*(run("a", board, 5) for board in range(4)), *quick]).findings
    assert findings[1].replace(TIMES, "x") == (
        'Failed runs leave no ranking by seconds. As ratios to "a": "b" ≥x0.020.'
    )
    slow = [run("b", board, 8 if board < 2 else None) for board in range(4)]
    findings = unwritten([*(run("a", board, 5) for board in range(4)), *slow]).findings
    assert findings[1].replace(TIMES, "x") == (
        'Ranking by seconds, as ratios to "a": "a" x1.00. '
        'Not first, and unranked as runs failed: "b" ≥x1.78.'
    )


def test_the_page_opens_with_the_ranking_and_knows_when_boards_are_too_few():
    def findings(boards):
        times = {"a": 1, "b": 5, "c": 0.5}
        return unwritten(run(e, n, times[e]) for e in times for n in range(boards)).findings

    few, enough = findings(6), findings(7)
    assert few[0].replace(TIMES, "x") == (
        'Ranking by seconds, as ratios to "a": "c" x0.50, "a" x1.00 and "b" x5.00.'
    )
    assert few[2].startswith("The boards are too few") and "it takes 7, and there are 6" in few[2]
    assert enough[2].startswith("Significant differences: 3 of 3")
