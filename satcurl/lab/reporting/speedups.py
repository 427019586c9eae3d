"""The table of speed-ups or other ratios: which pairs are compared, and on which boards."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from satcurl.lab.comparing.sentences import SIGNS, TIMES, ratio_text
from satcurl.lab.comparing.statistics import SIGNIFICANCE, Costs, holm, paired
from satcurl.lab.reporting.runs import LEFT_TO_THE_SOLVER
from satcurl.lab.reporting.selection import Selection
from satcurl.lab.reporting.table import ReportTable

MOST_FOR_ALL_PAIRS = 4
ALL, BEYOND_PRUNING = "(all)", "(gap above 0)"
_NOTE = (
    "The geometric mean over n boards of {ratio}, with a 95% t-interval. A failure counts as what "
    "the run had spent, which makes the figure a bound (≥, ≤) and leaves one end of the interval. "
    "If both entrants have failures, there is no figure. A board is open if failures hide who won "
    "it. p is a paired sign test in which open boards count against the leader, with Holm's "
    f"correction over this whole table; bold is significant, at p < {SIGNIFICANCE}."
)
_EITHER = "either solved"


def speedups(selection: Selection, all_pairs: bool) -> ReportTable:
    """Each entrant against the baseline or, if `all_pairs` and they are few, against each other.

    Only a time has a speed-up. Conflicts, and all costs of a comparison, have the inverse ratio.
    """
    entrants = [each for each in selection.entrants if each not in selection.in_doubt]
    base, unit = selection.baseline, selection.unit
    if all_pairs and len(entrants) <= MOST_FOR_ALL_PAIRS:
        pairs = list(combinations(entrants, 2))
    else:
        pairs = [(base, entrant) for entrant in entrants if entrant != base and base in entrants]
    if of_speed := selection.clock != "conflicts" and selection.comparison is None:
        title, head, ratio = "Speed-ups", "speed-up", f"the other's {unit} over the entrant's"
    else:
        title, head, ratio = f"Ratios of {unit}", unit, f"the entrant's {unit} over the other's"
    note = _NOTE.format(ratio=ratio if of_speed else f"{ratio} ({TIMES})")
    frame = pd.DataFrame(_comparisons(selection, pairs, of_speed))
    if frame.empty:
        return ReportTable("speedups", title, note, frame)
    frame = frame.sort_values("order", kind="stable", ignore_index=True).drop(columns="order")
    frame["p"] = holm(frame["p"])
    significant = frame["p"] < SIGNIFICANCE
    frame["significant"] = np.where(significant, "yes", "no")
    text = partial(_ratio, sign="" if of_speed else TIMES)
    shown = frame.loc[:, "family":"against"].assign(n=frame["boards"], won=frame["won"])
    for count in ("tied", "open"):
        if frame[count].any():
            shown[count] = frame[count]
    shown[head] = list(map(text, frame["reading"], frame["ratio"]))
    shown["95% CI"] = list(map(_interval, frame["95% from"], frame["to"]))
    shown["p"] = ["<0.001" if p < 0.001 else f"{p:.3f}" for p in frame["p"]]
    if _EITHER in frame:
        note += " The last columns leave out the boards on which both failed."
        shown[_EITHER, "n"] = frame[f"{_EITHER}: boards"]
        shown[_EITHER, head] = list(map(text, frame[f"{_EITHER}: reading"], frame[_EITHER]))
    names = {"ratio": head, "won": "faster", "lost": "slower"}
    return ReportTable(
        "speedups",
        title,
        note,
        frame.rename(columns=names if of_speed else {"ratio": f"{unit} ratio"}),
        shown,
        sections=("family", "against"),
        bold={"p": significant},
    )


def _ratio(reading: str, value: float, sign: str = "") -> str:
    return "" if np.isnan(value) else SIGNS[reading] + sign + ratio_text(value, reading)


def _interval(low: float, high: float) -> str:
    if np.isnan(low) or np.isnan(high):
        return _ratio("at least", low) + _ratio("at most", high)
    return f"{ratio_text(low, 'at least')}\N{EN DASH}{ratio_text(high, 'at most')}"


def _comparisons(
    selection: Selection, pairs: list[tuple[str, str]], inverted: bool
) -> Iterator[dict[str, Any]]:
    """For each pair: each family, all families, and the boards that pruning does not decide.

    A pool is left out where it would only repeat another row, and so is a row that cost nothing.
    A comparison has no pools.
    """
    keys = ["group", "board_hash", "gap"]
    wide = selection.boards.pivot(index=keys, columns="label", values=["least_cost", "cost"])
    least, most = wide["least_cost"], wide["cost"]
    (group, families), (board, _) = (wide.index.get_level_values(k).factorize() for k in keys[:2])
    beyond_pruning = wide.index.get_level_values("gap").isin(LEFT_TO_THE_SOLVER)
    pools, floor = selection.comparison is None, selection.floor
    for base, entrant in pairs:
        both = np.flatnonzero(least[base].notna() & least[entrant].notna())
        samples = [
            (number, families[number], both[rows])
            for number, rows in pd.Series(both).groupby(group[both]).indices.items()
        ]
        if pools and len(samples) > 1:
            samples.append((len(families), ALL, both))
        harder = both[beyond_pruning[both] & pools]
        if len(harder) and not any(np.array_equal(harder, rows) for *_, rows in samples):
            samples.append((len(families) + 1, BEYOND_PRUNING, harder))
        for order, family, rows in samples:
            ours, theirs = (
                Costs(least[e].to_numpy()[rows], most[e].to_numpy()[rows]) for e in (entrant, base)
            )
            if not (ours.most.any() or theirs.most.any()):
                continue
            top, bottom = (theirs, ours) if inverted else (ours, theirs)
            found = paired(top, bottom, floor, board[rows])
            won, lost = (found.lost, found.won) if inverted else (found.won, found.lost)
            row = {
                **{"order": order, "family": family, "entrant": entrant, "against": base},
                **{"boards": found.boards, "won": won, "lost": lost, "tied": found.tied},
                **{"open": found.open, "censored": int((found.lows < found.highs).sum())},
                **{"ratio": found.ratio, "reading": found.reading, "p": found.p},
                **dict(zip(("95% from", "to"), found.interval())),
            }
            solved = np.isfinite(ours.most) | np.isfinite(theirs.most)
            if pools and solved.any() and not solved.all():
                part = paired(top.on(solved), bottom.on(solved), floor, board[rows][solved])
                row |= {_EITHER: part.ratio, f"{_EITHER}: reading": part.reading}
                row[f"{_EITHER}: boards"] = part.boards
            yield row
