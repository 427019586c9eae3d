"""The report's tables. Entrants stand in the study's order in all of them."""

import re
import shlex
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from satcurl.lab.comparing.sentences import factor_text
from satcurl.lab.reporting.runs import DECIDERS, GAPS, PHASES, printable
from satcurl.lab.reporting.selection import Selection, pooled
from satcurl.lab.reporting.short_names import key_table
from satcurl.lab.reporting.speedups import ALL, speedups
from satcurl.lab.reporting.table import ReportTable, decimals, fixed
from satcurl.lab.results.record import OUTCOMES, Record

VIRTUAL_BEST = "(virtual best)"
STANDINGS = ("checked", "unchecked", "wrong", "disputed")
_NAMES = {"group": "family", "label": "entrant", "peak_mib": "MiB"}


def all_tables(selection: Selection, all_pairs: bool = False) -> list[ReportTable]:
    """Those that have any rows. `all_pairs` is for the speed-ups."""
    solver = selection.reference_solver()
    tables = [
        _summary(selection),
        speedups(selection, all_pairs),
        _seeds(selection),
        _checks(selection),
        _deciding(selection),
        key_table(selection.short),
        _coverage(
            selection,
            "coverage",
            "Coverage and PAR2",
            "Boards by outcome, averaged over seeds. The virtual best takes the best entrant on "
            "each board. PAR2 is over the boards that every entrant of the family has run.",
            ["group"],
        ),
        _coverage(
            selection,
            "coverage_by_gap",
            "Coverage and PAR2 by gap",
            "The gap is a board's optimum less the best relaxed bound in this study. Where it is 0 "
            "or the bound proves -1, pruning did the deciding: judge encodings on the other rows. "
            "It is unknown if the optimum is, or if no run worked out its pruning's bound.",
            ["group", "gap"],
        ),
        _models(selection, solver),
        _entrants(selection),
        _boards(selection.runs),
        _answers(selection.runs, solver),
    ]
    return [table for table in tables if len(table.frame)]


def scores(selection: Selection) -> dict[str, pd.DataFrame]:
    """For each family, and for all together: the boards, the solved and PAR2, by entrant."""
    shared = selection.boards[selection.boards["shared"]]
    samples = [*shared.groupby("group"), (ALL, pooled(shared))]
    how = {"boards": ("solved", "size"), "solved": ("solved", "sum"), "PAR2": ("par2", "mean")}
    return {name: own.groupby("label").agg(**how) for name, own in samples if len(own)}


def _summary(selection: Selection) -> ReportTable:
    entrants, by_family = selection.entrants, scores(selection)
    data: dict[str, Any] = {"entrant": entrants}
    shown: dict[Any, Any] = {"entrant": entrants}
    bold = {}
    for family, own in by_family.items():
        boards, own = f"{own['boards'].max():,}", own.reindex(entrants)
        title = f"{'all families' if family == ALL else family} ({boards})"
        for score, head, best in (
            ("solved", f"of {boards}", own["solved"].argmax()),
            ("PAR2", "PAR2", own["PAR2"].argmin()),
        ):
            data[f"{title} {score}"] = own[score].to_numpy()
            cells = np.array(fixed(own[score], decimals(pd.concat(by_family)[score])))
            # What prints the same is marked the same.
            shown[family, head], bold[family, head] = (
                cells,
                (cells == cells[best]) & (own["solved"] > 0),
            )
    failure = "the limit"
    if selection.clock == "conflicts":
        failure = "the most that a solved run of its family took"
    return ReportTable(
        "summary",
        "Entrants by families",
        f"Boards solved, averaged over seeds, and PAR2: the mean {selection.unit} with each "
        f"failure counted as twice {failure}. The best is bold. Every entrant in a column ran "
        "the same boards; a blank did not run them.",
        pd.DataFrame(data if bold else {}),
        shown=pd.DataFrame(shown),
        bold=bold,
    )


def _checks(selection: Selection) -> ReportTable:
    runs = selection.runs
    counts = {
        "runs": True,
        "no answer": runs["verdict"].isna(),
        **{each: runs["verdict"] == each for each in STANDINGS},
        "certified": runs["certified"],
    }
    sums = pd.DataFrame(counts).groupby(runs["label"]).sum().reindex(selection.entrants)
    frame = sums.reset_index().rename(columns=_NAMES)
    return ReportTable(
        "checks",
        "Checked and unchecked answers",
        "Runs. An answer is checked if the oracle, a known optimum, a certificate or an "
        "independent entrant confirms it. Nothing confirms an unchecked one: its plan may win, "
        "yet not be the shortest. Certified answers are among the checked ones.",
        frame,
        shown=_without_empty(frame.drop(columns="no answer"), "wrong", "disputed"),
        dull=not frame[["unchecked", "wrong", "disputed", "certified"]].any(axis=None),
    )


def _without_empty(frame: pd.DataFrame, *counts: str) -> pd.DataFrame:
    """A count of mishaps is printed only if there were any."""
    return frame.drop(columns=[name for name in counts if not frame[name].any()])


def _in_order(table: pd.DataFrame, selection: Selection) -> pd.DataFrame:
    """Sorted by its index, which becomes its first columns."""
    orders = {"gap": GAPS, "label": [*selection.entrants, VIRTUAL_BEST]}

    def rank(column: pd.Series) -> pd.Series:
        return column.map(orders[column.name].index) if column.name in orders else column

    frame = table.reset_index().sort_values(list(table.index.names), key=rank, ignore_index=True)
    return frame.rename(columns=_NAMES)


def _coverage(selection: Selection, name: str, title: str, note: str, by: list[str]) -> ReportTable:
    boards = selection.boards
    best = boards.groupby([*by, "board_hash"]).agg(
        {"solved": "max", "par2": "min", "shared": "all"}
    )
    both = pd.concat([boards, best.reset_index().assign(label=VIRTUAL_BEST)], ignore_index=True)
    rows = both.assign(par2=both["par2"].where(both["shared"])).groupby([*by, "label"])
    table = rows.agg(boards=("solved", "size"), solved=("solved", "sum"), PAR2=("par2", "mean"))
    if not boards["shared"].all():
        table["boards in PAR2"] = rows["par2"].count()
    frame = _in_order(table.join(rows[list(OUTCOMES[1:])].sum(min_count=1)), selection)
    unit = "conflicts" if selection.clock == "conflicts" else "s"
    return ReportTable(
        name,
        title,
        note,
        frame.rename(columns={"PAR2": f"PAR2 ({unit})"}),
        shown=_without_empty(frame, *OUTCOMES[1:]).rename(columns={"boards": "n"}),
        sections=list(frame.columns[: len(by)]),
        # Without failures it repeats the summary, and with one gap per family the plain coverage.
        dull=boards.groupby("group")["gap"].nunique().max() == 1
        if "gap" in by
        else selection.runs["solved"].all() and boards["shared"].all(),
    )


def _seeds(selection: Selection) -> ReportTable:
    runs, by_board = selection.runs, ["group", "label", "board_hash"]
    spent = selection.spent().clip(lower=selection.floor)
    logs = runs.assign(log=np.log(spent))[runs["solved"] & ~runs["label"].isin(selection.in_doubt)]
    logs = logs.groupby([*by_board, "config.seed"])["log"].mean().unstack()
    # Only boards that every seed of the entrant solved, or a seed would gain by failing.
    seeds = runs.groupby(by_board[:2])["config.seed"].transform("nunique")
    seeds = seeds.groupby([runs[key] for key in by_board]).first().reindex(logs.index)
    logs = logs[(logs.count(axis=1) == seeds) & (seeds > 1)]
    rows = logs.groupby(by_board[:2])
    means, spreads = np.exp(rows.mean()), np.exp(logs.max(axis=1) - logs.min(axis=1))
    columns = {
        "seeds": means.count(axis=1),
        "boards": rows.size(),
        "best seed": means.min(axis=1),
        "worst seed": means.max(axis=1),
        "median spread": spreads.groupby(by_board[:2]).median(),
        "widest spread": spreads.groupby(by_board[:2]).max(),
    }
    frame = _in_order(pd.DataFrame(columns), selection)
    shown = frame.loc[:, :"boards"].rename(columns={"boards": "n"})
    for name in ("best", "worst"):
        shown["seed", name] = frame[f"{name} seed"]
    for name in ("median", "widest"):
        shown["spread", name] = list(map(factor_text, frame[f"{name} spread"]))
    note = (
        f"The geometric mean of the {selection.unit} for the best and the worst seed, over the n "
        "boards that every seed solved. A board's spread is its worst seed's cost over its best's."
    )
    return ReportTable("seeds", "Spread over seeds", note, frame, shown, sections=["family"])


def _models(selection: Selection, baseline: str | None) -> ReportTable:
    models = selection.with_models.rename(columns={"peak_mib": "MiB"})
    # What CP-SAT expands a native model to is known only where it was measured.
    unexpanded = (models["model"] == "native") & models["horizon_offset"].isna()
    models["variables"] = models["variables"].mask(unexpanded)
    models["as CNF"] = models["label"].map(lambda e: bool(selection.first_records[e].config.amo))
    theirs = models[models["label"] == baseline]
    pairs = models.merge(theirs, on=["group", "board_hash"], suffixes=("", " of the baseline"))

    def same(column: str) -> pd.Series:
        return pairs[column] == pairs[f"{column} of the baseline"]

    pairs["clauses"] = pairs["clauses"].where(same("question"))
    pairs["variables"] = pairs["variables"].where(same("question") & same("as CNF"))
    measures = {"variables": "vars", "clauses": "clauses", "conflicts": "conflicts", "MiB": "MiB"}
    for name in measures:
        ours, base = (pairs[name + whose] for whose in ("", " of the baseline"))
        ratio = ours.clip(lower=1) / base.clip(lower=1)
        pairs[f"{name} ratio"] = np.log(ratio.where((ours > 0) | (base > 0)))
    rows = pairs.assign(alike=same("question")).groupby(["group", "label"])
    table = rows.agg(
        boards=("alike", "size"),
        **{"same question": ("alike", "sum")},
        **{name: (name, "median") for name in measures},
        **{f"{phase} (s)": (f"seconds.{phase}", "mean") for phase in PHASES},
    )
    ratios = np.exp(rows[[f"{name} ratio" for name in measures]].mean())
    frame = _in_order(table.join(ratios), selection)
    frame.insert(2, "against", baseline)
    shown = frame.loc[:, "family":"against"].assign(n=frame["boards"], same=frame["same question"])
    for name, head in measures.items():
        factors = ["" if np.isnan(each) else factor_text(each) for each in frame[f"{name} ratio"]]
        if frame[name].notna().any():
            shown[head] = np.where(frame["entrant"] == baseline, fixed(frame[name], 0), factors)
    return ReportTable(
        "models",
        "Models",
        "The baseline's row has its medians. Each other row has the geometric mean of the ratio to "
        "the baseline, over the n boards that both solved with a model, and none where both counts "
        "are 0. Variables and clauses are those of a run's largest model, and are compared only on "
        "the boards where both asked it the same question. CP-SAT's constraints are of any size, "
        "so they are not counted; satcurl compare gives the clauses on every back end.",
        frame,
        shown=shown,
        sections=["family", "against"],
    )


def _deciding(selection: Selection) -> ReportTable:
    boards = selection.boards
    rows = boards[boards["kind"] == "solver"].groupby(["group", "label"])
    table = rows[["solved", *(f"by {who}" for who in DECIDERS), "objective"]].sum(min_count=1)
    table.insert(0, "boards", rows.size())
    frame = _in_order(table, selection)
    return ReportTable(
        "deciding",
        "What decided the boards",
        "Boards, averaged over seeds. By pruning: the reasoning before the solver showed that "
        "there is no plan, or none shorter than the answer, so the solver had at most to find one. "
        "By solver: the answer rests on the solver's proof that some number of throws is too few, "
        "for the whole game or for a part of it. At a fixed horizon, it is whichever answered. "
        "Objective: a plan was found by minimising over several horizons.",
        frame,
        shown=frame.drop(columns="solved").rename(columns={"boards": "n"}),
        sections=["family"],
        dull=selection.runs["horizon_offset"].notna().all() and not frame["by pruning"].any(),
    )


def _answers(runs: pd.DataFrame, solver: str | None) -> ReportTable:
    """One row per board. What decided it is printed for one solver."""
    own = runs["label"] == solver
    # The first of these that any run has is the board's.
    states = {"certified": runs["certified"]} | {
        each: runs["verdict"] == each for each in ("checked", "disputed", "unchecked")
    }
    rows = runs.assign(
        decider=runs["decider"].where(own), objective=runs["objective"].where(own), **states
    ).groupby(["group", "board_hash"])
    facts = rows[["name", "source", "cells", "optimum", "best_bound", "gap", "decider"]].first()
    reached = rows[list(states)].any()
    no_plan = facts["gap"].str.contains("-1")
    frame = pd.DataFrame(
        {
            "board": facts["name"].fillna(facts["source"]).map(printable),
            "optimum": facts["optimum"].mask(no_plan, -1),
            "bound": facts["best_bound"].mask(facts["gap"] == GAPS[0]),
            "decided by": facts["decider"].fillna(""),
            "objective": rows["objective"].max().map({1: "yes", 0: "no"}).fillna(""),
            "answer": np.select([reached[state] for state in states], list(states), "none"),
            "cells": facts["cells"],
        }
    )
    deciders = runs.groupby(["group", "board_hash", "label"])["decider"].first().dropna().unstack()
    frame = frame.join(deciders.add_prefix("decided by, for ")).reset_index()
    frame = frame.sort_values(["group", "cells"], kind="stable", ignore_index=True)
    frame = frame.drop(columns="cells").rename(columns=_NAMES)
    shown = frame.loc[:, :"answer"].drop(columns=["board_hash", "objective"])
    shown["board"] = shown["board"].str.replace(r" optimum=-?\d+$", "", regex=True)
    return ReportTable(
        "answers",
        "Each board",
        "The optimum, the best relaxed bound in this study, and how far the answer is confirmed. "
        + (f"What decided the board is for {solver}; the CSV has it for each." if solver else ""),
        frame,
        shown=shown.rename(columns={"optimum": "opt.", "decided by": "by"}),
        sections=["family"],
        prose="board",
    )


def _entrants(selection: Selection) -> ReportTable:
    limits = selection.runs.groupby("label")["config.time_limit"].max()
    rows = [
        {
            "entrant": label,
            "settings": printable(_settings(record)),
            "source": record.source_hash,
            "limit (s)": limits[label],
            "MiB": record.config.memory_limit,
        }
        for label in selection.entrants
        for record in [selection.first_records[label]]
    ]
    frame = pd.DataFrame(rows)
    shown = frame.drop(columns="source").rename(columns={"limit (s)": "s"})
    note = "What took part, with the limits on time and memory."
    return ReportTable("entrants", "Entrants", note, frame, shown, prose="settings", typed=True)


def _settings(run: Record) -> str:
    """A command as it was typed, or a solver's options as in a study file."""
    config = run.config
    if config.command:
        return " && ".join(_typed(words) for words in (config.build, config.command) if words)
    options = msgspec.structs.asdict(config)
    if run.horizon_offset is not None:
        del options["strategy"]  # none runs, as the horizon is given
    words = []
    for key, value in options.items():
        if isinstance(value, str):
            words.append(f"{key}={value}")
        elif isinstance(value, bool):
            words.append(f"{key}={str(value).lower()}")
        elif isinstance(value, dict):
            words += [f"{key}.{name}={entry}" for name, entry in value.items()]
    return _typed(words)


def _typed(words: list[str]) -> str:
    """No shell reads a command, so only spaces, quotes and backslashes ever needed quoting."""

    def quoted(word: str) -> str:
        if re.fullmatch(r"[^\s'\"\\]+", word):
            return word
        return f'"{word}"' if "'" in word and not re.search(r'["\\]', word) else shlex.quote(word)

    return " ".join(map(quoted, words))


def _boards(runs: pd.DataFrame) -> ReportTable:
    boards = runs.drop_duplicates(["group", "board_hash"])
    names = {f"parameters.{name}": name for name in ("size", "density", "seed")}
    parameters = [key for key in names if key in boards]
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
    frame = table.reset_index().rename(columns=_NAMES | names)
    heads = {"fewest cells": ("cells", "from"), "most cells": ("cells", "to")}
    heads |= {"lowest optimum": ("optimum", "from"), "highest optimum": ("optimum", "to")}
    shown = frame.rename(columns=heads)
    return ReportTable("boards", "Boards", "", frame, shown, sections=["family"])
