"""The tables of a comparison of encodings. Each carries its settings, to stand alone in a paper."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from satcurl.lab.comparing import sentences
from satcurl.lab.comparing.block import Block
from satcurl.lab.comparing.columns import CONFLICTS, REFUTATION, RULES, TREE, Measure
from satcurl.lab.comparing.comparison import Comparison, medians
from satcurl.lab.comparing.propagation import TREE_CAP
from satcurl.lab.reporting.runs import printable
from satcurl.lab.reporting.table import ReportTable

# Those of any study's tables that add to a comparison's own.
_MORE_FIGURES, _BACKGROUND = ("speedups", "seeds"), ("checks", "key", "entrants", "boards")
_QUESTIONS = (
    "The refutation shows that one throw fewer than the optimum cannot win, and the plan is sought "
    "at the optimum."
)
_MEDIANS = (
    "Medians over the boards, for the refutation: one throw fewer than the optimum cannot win. "
    "≥ marks a bound, where a run failed or a tree passed its cap."
)


def comparison_tables(comparison: Comparison, general: list[ReportTable]) -> list[ReportTable]:
    def captioned(table: ReportTable, measures: Sequence[Measure] = ()) -> ReportTable:
        meanings = dict.fromkeys(each.meaning for each in measures if each.meaning)
        caption = sentences.caption(comparison.blocks, measures)
        note = " ".join([table.note, *meanings, *caption, *comparison.block_notes])
        return replace(table, note=printable(note), prints_note=True)

    columns = comparison.columns
    size = [each for each in columns if each.span == "size"]
    strength = [each for each in columns if each.span == TREE.span]
    strength += [CONFLICTS] if strength and CONFLICTS in columns else []
    wanted = [table for table in general if not table.dull]
    more = [replace(t, note=f"{t.note} {_QUESTIONS}") for t in wanted if t.name in _MORE_FIGURES]
    tables = [
        captioned(_ratios(comparison), columns),
        captioned(_medians(comparison, "size", size), size),
        captioned(_rules(comparison), [RULES]),
        captioned(_propagation(comparison, strength), strength),
        *map(captioned, more),
        *(table for table in wanted if table.name in _BACKGROUND),
    ]
    return [table for table in tables if len(table.frame)]


def _head(block: Block, entrant: str) -> dict[str, str]:
    return {"family": printable(block.family), "entrant": entrant}


def _ratios(comparison: Comparison) -> ReportTable:
    rows = list(product(comparison.blocks, comparison.entrants))
    shown = pd.DataFrame(_head(*row) for row in rows)
    frame = shown.join(pd.DataFrame(comparison.rows).drop(columns=["family", "encoding"]))
    for measure in comparison.columns:
        shown[measure.span, measure.name] = [sentences.cell(*row, measure) for row in rows]
    note = f"{sentences.legend(comparison.baseline)} {_QUESTIONS}"
    return ReportTable("comparison", "Comparison", note, frame, shown, sections=["family"])


def _medians(comparison: Comparison, name: str, measures: Sequence[Measure]) -> ReportTable:
    numbers, texts = [], []
    for row in product(comparison.blocks, comparison.entrants if measures else ()):
        figures = {key: each for m in measures for key, each in medians(*row, m).items()}
        numbers.append(_head(*row) | {k.removeprefix("refutation "): figures[k] for k in figures})
        texts.append(_head(*row) | {m.name: sentences.median_text(*row, m) for m in measures})
    frame, shown = pd.DataFrame(numbers), pd.DataFrame(texts)
    return ReportTable(name, name.capitalize(), _MEDIANS, frame, shown, sections=["family"])


def _rules(comparison: Comparison) -> ReportTable:
    rows = []
    for block, entrant in product(comparison.blocks, comparison.entrants):
        boards = np.compress(block.covered(RULES), block.boards).tolist()
        runs = block.runs(entrant, [REFUTATION]) if entrant in block.having(RULES) else []
        by_board = {run.board_hash: run.rules for run in runs}
        counts = sum((Counter(by_board.get(board)) for board in boards), Counter[str]())
        unit = "constraints" if any(run.model == "native" for run in runs) else "clauses"
        rows += [
            _head(block, entrant)
            | {"function": printable(name), unit: n / len(boards), "share": n / counts.total()}
            for name, n in counts.most_common()
        ]
    forms = {"clauses": "{:,.0f}", "constraints": "{:,.0f}", "share": "{:.0%}"}
    frame = pd.DataFrame(rows, columns=["family", "entrant", "function", *forms])
    shown = frame.assign(**{k: frame[k].map(forms[k].format, na_action="ignore") for k in forms})
    shown = shown.dropna(axis="columns", how="all")
    note = (
        "The mean clauses per board that each function of the encoding states, those of the kit's "
        "helpers that it calls included."
    )
    if "constraints" in shown:
        note += " Constraints are CP-SAT's own, before it expands them, and are not like clauses."
    sections = ["family", "entrant"]
    return ReportTable("rules", "Rules", note, frame, shown, sections=sections, prose="function")


def _propagation(comparison: Comparison, measures: Sequence[Measure]) -> ReportTable:
    table = _medians(comparison, "propagation", measures)
    capped = [
        np.isinf(block.values(entrant, TREE).most[block.covered(TREE)]).sum()
        if entrant in block.having(TREE)
        else np.nan
        for block, entrant in product(comparison.blocks, comparison.entrants if measures else ())
    ]
    for frame in (table.frame, table.printed):
        frame["capped"] = capped
    note = f"Capped counts the boards on which the tree's count was cut off, at {TREE_CAP:,} nodes."
    return replace(table, note=f"{table.note} {note}")
