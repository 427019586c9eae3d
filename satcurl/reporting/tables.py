"""The report's tables."""

from itertools import combinations
from typing import NamedTuple

import pandas as pd

from satcurl.experiments.records import OUTCOMES
from satcurl.reporting.data import GAPS, PHASES, Results
from satcurl.reporting.statistics import compare, holm

VIRTUAL_BEST = "(virtual best)"
MOST_FOR_ALL_PAIRS = 4
SIGNIFICANCE = 0.05
FAMILY, GAP = {"group": "family"}, {"group": "family", "gap": "gap"}


class Table(NamedTuple):
    name: str
    title: str
    note: str
    frame: pd.DataFrame


def all_tables(results: Results, boards: pd.DataFrame, baseline: str | None) -> list[Table]:
    return [
        Table(
            "coverage",
            "Coverage and PAR2",
            "Boards solved, averaged over seeds. PAR2 is the mean time with each failure counted "
            "as twice the limit. The virtual best takes the best entrant on each board. Failures "
            "count runs.",
            _coverage(results.runs, boards, FAMILY),
        ),
        Table(
            "speedups",
            "Speed-ups",
            "The geometric mean over boards of the median over seeds, with a 95% bootstrap "
            "interval. A failure is censored at the time limit, which makes the figure a bound; "
            "boards that both fail are left out. p is a paired sign test, with Holm's correction "
            f"over this whole table; significant means p < {SIGNIFICANCE}.",
            _speedups(boards, results.entrants, baseline),
        ),
        Table(
            "models",
            "Model size, and building against solving",
            "Medians of the largest model and of the conflicts, and mean seconds per phase, over "
            "the boards that reached a solver. Loading hands the model to the solver.",
            _models(boards, FAMILY),
        ),
        Table(
            "coverage_by_gap",
            "Coverage and PAR2 by gap",
            "The gap is a board's optimum less the best relaxed bound in this study. Where it is 0 "
            "or the bound proves -1, pruning did the deciding: judge encodings on the other rows.",
            _coverage(results.runs, boards, GAP),
        ),
        Table("models_by_gap", "Model size and phases by gap", "", _models(boards, GAP)),
        Table("entrants", "Entrants", "", _entrants(results)),
        Table("boards", "Boards", "", _boards(results.runs)),
    ]


def _ordered(frame: pd.DataFrame, by: dict[str, str], score: str) -> pd.DataFrame:
    def order(column: pd.Series) -> pd.Series:
        return column.map(GAPS.index) if column.name == "gap" else column

    frame = frame.reset_index().sort_values([*by, score], key=order, kind="stable")
    return frame.rename(columns={**by, "label": "entrant"})


def _coverage(runs: pd.DataFrame, boards: pd.DataFrame, by: dict[str, str]) -> pd.DataFrame:
    best = boards.groupby([*by, "instance"]).agg(solved=("solved", "max"), par2=("par2", "min"))
    both = pd.concat([boards, best.reset_index().assign(label=VIRTUAL_BEST)])
    table = both.groupby([*by, "label"]).agg(
        boards=("solved", "size"), solved=("solved", "sum"), par2=("par2", "mean")
    )
    for outcome in OUTCOMES[1:]:
        counts = (runs["outcome"] == outcome).groupby([runs[key] for key in [*by, "label"]]).sum()
        table[outcome] = counts.astype("Int64")
    return _ordered(table, by, "par2").rename(columns={"par2": "PAR2 (s)"})


def _models(boards: pd.DataFrame, by: dict[str, str]) -> pd.DataFrame:
    table = (
        boards[boards["variables"] > 0]
        .groupby([*by, "label"])
        .agg(
            boards=("variables", "size"),
            **{size: (size, "median") for size in ("variables", "constraints", "conflicts")},
            **{f"{phase} (s)": (f"seconds.{phase}", "mean") for phase in PHASES},
            MiB=("peak_mib", "median"),
        )
    )
    return _ordered(table, by, "variables")


def _speedups(boards: pd.DataFrame, entrants: list[str], baseline: str | None) -> pd.DataFrame:
    if baseline is None and len(entrants) <= MOST_FOR_ALL_PAIRS:
        pairs = list(combinations(entrants, 2))
    else:
        base = baseline or entrants[0]
        pairs = [(base, entrant) for entrant in entrants if entrant != base]
    limits = boards.groupby("label")["config.time_limit"].first()
    rows = []
    for group, part in _samples(boards):
        times = part.pivot(index=["group", "instance"], columns="label", values="time")
        for base, entrant in pairs:
            if base in times and entrant in times and len(both := times[[entrant, base]].dropna()):
                ours, theirs = both.to_numpy().T
                found = compare(ours, theirs, min(limits[base], limits[entrant]))
                rows.append(
                    {"family": group, "entrant": entrant, "against": base} | found._asdict()
                )
    table = pd.DataFrame(rows)
    if rows:
        table["p"] = holm(table["p"])
        table["significant"] = (table["p"] < SIGNIFICANCE).map({True: "yes", False: "no"})
    return table.rename(columns={"speedup": "speed-up", "low": "95% from", "high": "to"})


def _samples(boards: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    """Each family, then all boards together, then those that pruning does not decide."""
    samples = list(boards.groupby("group"))
    # A board that is run at several horizons would count more than once in a pool.
    if boards.duplicated(["label", "instance"]).any():
        return samples
    if len(samples) > 1:
        samples.append(("(all)", boards))
    open_boards = boards[boards["gap"].isin(GAPS[2:-1])]
    if 0 < len(open_boards) < len(boards):
        samples.append(("(gap above 0)", open_boards))
    return samples


def _entrants(results: Results) -> pd.DataFrame:
    heads = dict(zip(results.runs["label"], results.records))
    rows = []
    for label in results.entrants:
        config = dict(heads[label]["config"])
        limits = {"limit (s)": config.pop("time_limit"), "MiB": config.pop("memory_limit")}
        settings = [f"{k}={v}" for k, v in config.items() if v and k not in ("max_throws", "seed")]
        source = heads[label]["source_hash"]
        rows.append({"entrant": label, "settings": " ".join(settings), "source": source} | limits)
    return pd.DataFrame(rows)


def _boards(runs: pd.DataFrame) -> pd.DataFrame:
    boards = runs.drop_duplicates(["group", "instance"])
    keys = [f"parameters.{name}" for name in ("size", "density", "seed")]
    parameters = [key for key in keys if key in boards]
    table = (
        boards.fillna(dict.fromkeys(parameters, ""))
        .sort_values(["group", "cells"])
        .groupby(["group", *parameters], sort=False)
        .agg(
            boards=("cells", "size"),
            **{"fewest cells": ("cells", "min"), "most cells": ("cells", "max")},
            **{"lowest optimum": ("optimum", "min"), "highest optimum": ("optimum", "max")},
        )
    )
    return table.reset_index().rename(columns=FAMILY | {k: k.partition(".")[2] for k in parameters})
