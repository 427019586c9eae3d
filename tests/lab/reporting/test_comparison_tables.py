"""A comparison's tables and figures in the report, on made-up records."""

import pytest

from made_up import asked, failed, rows, unwritten, words
from satcurl.lab.reporting.latex import to_latex
from satcurl.lab.reporting.latex_text import escape


@pytest.fixture
def report():
    """Two families of three boards. In g, the second encoding fails on the largest."""
    runs = [
        asked(name, n, offset, factor * 10 * (n + 1), clauses=100 * (n + 1), family="fg"[n // 3])
        for name, factor in (("a", 1), ("b\nc", 2))
        for n in range(6)
        for offset in (-1, 0)
    ]
    return unwritten([*runs[:-2], *map(failed, runs[-2:])])


def test_every_form_has_the_same_figures(report):
    comparison, tables = report._selection.comparison, report._tables
    ratios = [row["refutation conflicts ratio"] for row in comparison.rows]
    assert ratios == pytest.approx([1, 2, 1, (2 * 2 / 60) ** (1 / 3)])
    assert report.tables["comparison"]["refutation conflicts ratio"].tolist() == ratios
    assert rows(report, "speedups", "family", "conflicts ratio", "reading")[1::2] == [
        ("f, at optimum-1", pytest.approx(ratios[1]), ""),
        ("g, at optimum-1", pytest.approx(ratios[3]), "at least"),
    ]
    bound = "≥\N{MULTIPLICATION SIGN}0.40"
    for text in (repr(comparison), comparison._repr_html_(), report._render("page.html", {})):
        assert bound in text
    assert bound in report.findings[1]
    assert all(escape(bound) in to_latex(tables[name], {}) for name in ("comparison", "speedups"))
    assert rows(report, "size", "family", "clauses")[2:] == [("g", 450)] * 2
    assert rows(report, "rules", "family", "clauses")[4::2] == [("g", 449)] * 2


@pytest.mark.parametrize("name", ["comparison", "size", "rules", "propagation", "speedups"])
def test_a_table_stands_alone(report, name):
    text = " ".join(to_latex(report._tables[name], {}).split())
    for setting in (
        "3 boards of",
        "Pruning: mutex",
        "Back end: cpsat",
        "Branching: time",
        "Seed: 0",
    ):
        assert setting in text
    assert "Limit: 10 s" in text and "timed out in 2 of 6 runs" in text and "speed-up" not in text
    assert name == "rules" or "a bound" in text


def test_a_failed_run_is_marked_in_the_figure(report):
    figure = report.figure("cost_by_board")
    points = [[line.get_ydata().tolist() for line in axes.lines] for axes in figure.axes]
    assert points == [[[10, 20, 30], [20, 40, 60]], [[40, 50, 60], [80, 100, 1], [1]]]
    assert {"f", "g", "at least"} <= words(figure)
