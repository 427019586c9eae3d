"""The table of speed-ups: which pairs of entrants are compared, on which boards."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from satcurl.lab.comparing.statistics import (
    SIGNIFICANCE,
    SIGNS,
    Costs,
    Paired,
    holm,
    paired,
    ratio_text,
)
from satcurl.lab.reporting.runs import LEFT_TO_THE_SOLVER
from satcurl.lab.reporting.selection import Selection
from satcurl.lab.reporting.table import ReportTable

MOST_FOR_ALL_PAIRS = 4
ALL, BEYOND_PRUNING = "(all)", "(gap above 0)"
_NOTE = (
    "The geometric mean over n boards of the ratio of median {unit}, with a 95% t-interval. "
    "A failure counts as what the run had spent, which makes the figure a bound (≥, ≤) and leaves "
    "one end of the interval. If both entrants have failures, the figure is no bound (≈) and has "
    "no interval. Boards on which it is unknown who won, or that cost both nothing, are left out. "
    "p is a paired sign test on the boards won and lost, with Holm's correction over this whole "
    f"table; bold is significant, at p < {SIGNIFICANCE}."
)


def speedups(selection: Selection, all_pairs: bool) -> ReportTable:
    """Each entrant against the baseline or, if `all_pairs` and they are few, against each other."""
    entrants, base, note = selection.entrants, selection.baseline, _NOTE.format(unit=selection.unit)
    if all_pairs and len(entrants) <= MOST_FOR_ALL_PAIRS:
        pairs = list(combinations(entrants, 2))
    else:
        pairs = [(base, entrant) for entrant in entrants if entrant != base]
    frame = pd.DataFrame(_comparisons(selection, pairs))
    if frame.empty:
        return ReportTable("speedups", "Speed-ups", note, frame)
    frame = frame.sort_values("order", kind="stable", ignore_index=True).drop(columns="order")
    frame["p"] = holm(frame["p"])
    significant = frame["p"] < SIGNIFICANCE
    frame["significant"] = np.where(significant, "yes", "no")
    printed = {
        "n": frame["boards"],
        "won": frame["faster"],
        "speed-up": list(map(_speedup, frame["reading"], frame["speedup"])),
        "95% CI": list(map(_interval, frame["low"], frame["high"])),
        "p": ["<0.001" if p < 0.001 else f"{p:.3f}" for p in frame["p"]],
    }
    return ReportTable(
        "speedups",
        "Speed-ups",
        note,
        frame.rename(columns={"speedup": "speed-up", "low": "95% from", "high": "to"}),
        shown=frame.loc[:, "family":"against"].assign(**printed),
        sections=("family", "against"),
        bold={"p": significant},
    )


def _speedup(reading: str, value: float) -> str:
    return "" if np.isnan(value) else SIGNS[reading] + ratio_text(value, reading)


def _interval(low: float, high: float) -> str:
    if np.isnan(low) or np.isnan(high):
        return _speedup("at least", low) + _speedup("at most", high)
    return f"{ratio_text(low, 'at least')}\N{EN DASH}{ratio_text(high, 'at most')}"


def _comparisons(selection: Selection, pairs: list[tuple[str, str]]) -> Iterator[dict[str, Any]]:
    """For each pair: each family, all families, and the boards that pruning does not decide.

    A pool is left out where it would only repeat another row, and so is a row with no ratio.
    """
    keys = ["group", "board_hash", "gap"]
    wide = selection.boards.pivot(index=keys, columns="label", values=["least_cost", "cost"])
    least, most = wide["least_cost"], wide["cost"]
    (group, families), (board, _) = (wide.index.get_level_values(k).factorize() for k in keys[:2])
    beyond_pruning = wide.index.get_level_values("gap").isin(LEFT_TO_THE_SOLVER)
    for base, entrant in pairs:
        both = np.flatnonzero(least[base].notna() & least[entrant].notna())
        samples = [
            (number, families[number], both[rows])
            for number, rows in pd.Series(both).groupby(group[both]).indices.items()
        ]
        if len(samples) > 1:
            samples.append((len(families), ALL, both))
        harder = both[beyond_pruning[both]]
        if len(harder) and not any(np.array_equal(harder, rows) for *_, rows in samples):
            samples.append((len(families) + 1, BEYOND_PRUNING, harder))
        for order, family, rows in samples:
            ours, theirs = (
                Costs(least[e].to_numpy()[rows], most[e].to_numpy()[rows]) for e in (entrant, base)
            )
            if (found := paired(ours, theirs, board[rows], selection.floor)).boards:
                head = {"order": order, "family": family, "entrant": entrant, "against": base}
                yield head | _columns(found)


def _columns(found: Paired) -> dict[str, Any]:
    columns = found._asdict()
    del columns["log_error"], columns["p"]
    return columns | dict(zip(("low", "high"), found.interval())) | {"p": found.p}
