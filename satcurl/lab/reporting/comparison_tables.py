"""The tables of a comparison of encodings. All but the first are about the refutation."""

from collections import Counter

import numpy as np
import pandas as pd

from satcurl.lab.comparing import samples
from satcurl.lab.comparing.comparison import Comparison
from satcurl.lab.comparing.propagation import TREE_CAP
from satcurl.lab.comparing.samples import REFUTATION, Measure
from satcurl.lab.reporting.runs import printable
from satcurl.lab.reporting.table import ReportTable

# Those of any study's tables that add to a comparison's own.
_STILL_WANTED = ("summary", "speedups", "seeds", "checks", "key", "entrants", "boards")


def comparison_tables(comparison: Comparison, general: list[ReportTable]) -> list[ReportTable]:
    own = [_ratios(comparison), _size(comparison), _rules(comparison), _propagation(comparison)]
    kept = [table for table in general if table.name in _STILL_WANTED and not table.dull]
    return [table for table in own if len(table.frame)] + kept


def _ratios(comparison: Comparison) -> ReportTable:
    entrants = comparison.entrants
    names = list(map(printable, entrants))
    shown: dict[str | tuple[str, str], list[str]] = {"entrant": names}
    for column in comparison.columns:
        shown[column.span, column.measure.name] = [comparison.cell(e, column) for e in entrants]
    return ReportTable(
        "comparison",
        "Comparison",
        f"{printable(comparison.caption())} The refutation shows that one throw fewer than the "
        "optimum cannot win, and gives the size and the propagation. The plan is sought at the "
        "optimum. ms is the solver's own time. A failure, or a tree above its cap, makes a figure "
        "a bound (≥, ≤), or no bound if both sides have one (≈).",
        pd.DataFrame(comparison.rows)
        .assign(encoding=names)
        .rename(columns={"encoding": "entrant"}),
        pd.DataFrame(shown),
    )


def _medians(comparison: Comparison, *measures: Measure) -> tuple[pd.DataFrame, pd.DataFrame]:
    """As numbers and as printed, for each entrant that has the first of the measures."""
    numbers, texts = [], []
    for entrant in comparison.entrants:
        medians = {each.name: comparison.samples.median(entrant, each) for each in measures}
        if medians[measures[0].name]:
            head = {"entrant": printable(entrant)}
            numbers.append(head | {n: m and m.exact for n, m in medians.items()})
            texts.append(head | {m.name: comparison.median_text(entrant, m) for m in measures})
    return pd.DataFrame(numbers), pd.DataFrame(texts)


def _size(comparison: Comparison) -> ReportTable:
    note = (
        "Medians over the boards. Clauses and literals are those of the model as CNF, whatever the "
        "back end. Variables are those that the solver got, after CP-SAT's own expansion."
    )
    measures = samples.VARIABLES, samples.CLAUSES, samples.LITERALS
    return ReportTable("size", "Size", note, *_medians(comparison, *measures))


def _rules(comparison: Comparison) -> ReportTable:
    rows = []
    for entrant in comparison.entrants:
        runs = comparison.samples.runs(entrant, [REFUTATION])
        by_board = {run.board_hash: run.rules for run in runs if run.rules}
        clauses: Counter[str] = Counter()
        for rules in by_board.values():
            clauses.update(rules)
        rows += [
            (printable(entrant), printable(name), count / len(by_board), count / clauses.total())
            for name, count in clauses.most_common()
        ]
    frame = pd.DataFrame(rows, columns=["entrant", "function", "clauses", "share"])
    shown = frame.assign(
        clauses=frame["clauses"].map("{:,.0f}".format), share=frame["share"].map("{:.0%}".format)
    )
    note = (
        "The mean clauses per board that each function of the encoding states, those of the kit's "
        "helpers that it calls included."
    )
    return ReportTable("rules", "Rules", note, frame, shown, sections=["entrant"], prose="function")


def _propagation(comparison: Comparison) -> ReportTable:
    frame, shown = _medians(comparison, samples.TREE, samples.SCATTERED, samples.CONFLICTS)
    trees = (comparison.samples.costs(each, samples.TREE) for each in comparison.entrants)
    capped = [np.isinf(tree.most[tree.known()]).sum() for tree in trees if tree.known().any()]
    for table in (frame, shown):
        table["capped"] = capped
    note = (
        "Medians over the boards. The tree is the number of sequences of throws that unit "
        "propagation does not refute: smaller is stronger. Scattered is the share that it refutes "
        "of random sets of throws at a quarter of the steps: larger is stronger. Capped counts the "
        f"boards whose tree passed {TREE_CAP:,}."
    )
    return ReportTable("propagation", "Propagation", note, frame, shown)
