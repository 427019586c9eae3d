"""The runs that a report is about, and what each board cost each entrant by the chosen clock."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from satcurl.errors import InputError, UsageError, check_name
from satcurl.lab.comparing.columns import solver_seconds
from satcurl.lab.comparing.comparison import Comparison
from satcurl.lab.comparing.lineup import with_limits_joined
from satcurl.lab.reporting.runs import DECIDERS, PHASES, SHORTEST_TIME, SIZES, printable, run_frame
from satcurl.lab.reporting.short_names import short_names
from satcurl.lab.results.folder import Results, read_results
from satcurl.lab.results.labels import stems
from satcurl.lab.results.record import OUTCOMES

Clock = Literal["wall", "cpu", "solver", "conflicts"]
UNITS = {
    "wall": "seconds",
    "cpu": "CPU seconds",
    "solver": "solver's seconds",
    "conflicts": "conflicts",
}


class Selection:
    """The chosen entrants and families. The other runs still check answers and set gaps.

    If all are runs of `compare`, `comparison` is set, and the runs that it leaves out go.
    """

    def __init__(
        self,
        folders: Sequence[Path],
        exclude: Collection[str] = (),
        only: Collection[str] = (),
        family: Collection[str] = (),
        clock: Clock | None = None,
        baseline: str | None = None,
    ) -> None:
        if clock is not None:
            check_name("clock", clock, UNITS)
        judged = read_results(*folders)
        if all(record.compared for record in judged.records):
            judged = with_limits_joined(judged)
        self.folders = judged.folders
        labels = {entrant: printable(label) for entrant, label in judged.labels.items()}
        own = {labels[entrant]: printable(stem) for entrant, stem in stems(judged.records).items()}
        for label in (*exclude, *only):
            check_name("entrant", label, labels.values())
        # Excluding an entrant, such as a faulty earlier version, withdraws its side of a dispute.
        kept = [
            record
            for record in judged.records
            if labels[record.entrant] not in exclude
            or judged.assessment(record).standing != "disputed"
        ]
        if len(kept) < len(judged.records):
            judged = Results(judged.folders, kept)
        runs = run_frame(judged)
        judged.labels = {entrant: printable(label) for entrant, label in judged.labels.items()}
        families = runs["family"].map(printable)
        for name in family:
            check_name("family", name, sorted({*families, *runs["group"]}))
        if family:
            runs = runs[families.isin(family) | runs["group"].isin(family)]
        runs = runs[runs["label"].isin(set(only or labels.values()).difference(exclude))]
        if runs.empty:
            raise UsageError("the chosen entrants and families have no runs")
        alarms = judged.alarms_about(runs["entrant"])
        self.alarms = [printable(alarm.text) for alarm in alarms if not alarm.lost_board]
        self.lost_boards = [printable(alarm.text) for alarm in alarms if alarm.lost_board]

        self.comparison: Comparison | None = None
        chosen, runs = runs, self._compared(judged, runs, baseline, only)
        if clock is None and self.comparison is not None:
            clock = "solver" if _unmeasured(runs, "conflicts") else "conflicts"
        self.clock: Clock = clock or "wall"
        self.unit, self.unmeasured = UNITS[self.clock], _unmeasured(runs, self.clock)
        self.lack = "count no conflicts" if self.clock == "conflicts" else "have no solver's time"
        if runs["label"].isin(self.unmeasured).all():
            raise UsageError(f"these entrants {self.lack}; choose another clock")
        if self.unmeasured:
            measured = chosen[~chosen["label"].isin(self.unmeasured)]
            runs = self._compared(judged, measured, baseline, only)
        present, blocks = set(runs["label"]), getattr(self.comparison, "blocks", [])
        in_order = blocks[0].entrants if blocks else labels.values()
        self.entrants = [label for label in in_order if label in present]
        # In a comparison, one with a wrong or disputed answer gets no figures.
        self.in_doubt = blocks[0].in_doubt if blocks else set()
        self.baseline = self.entrants[0] if baseline is None else baseline
        self.check_entrant(self.baseline)

        self.runs = runs.reset_index(drop=True)
        by_key = {record.key: record for record in judged.records}
        self.records = [by_key[key] for key in runs["key"]]
        self.first_records = {labels[record.entrant]: record for record in reversed(self.records)}
        groups = dict(zip(runs["group"], families[runs.index]))
        groups |= {printable(block.family): printable(block.family) for block in blocks}
        self.stems = {label: own[label] for label in self.entrants} | dict(sorted(groups.items()))
        self.short = short_names(self.stems)

    def _compared(
        self, judged: Results, runs: pd.DataFrame, baseline: str | None, named: Collection[str]
    ) -> pd.DataFrame:
        """If the runs are a comparison's, set `comparison` and keep only those that it takes."""
        if not runs["compared"].all():
            return runs
        keys = set(runs["key"])
        records = [record for record in judged.records if record.key in keys]
        self.comparison = Comparison(judged, records, judged.left_out, baseline, named=named)
        return runs[runs["key"].isin({run.key for run in self.comparison.records} or keys)]

    def check_entrant(self, label: str) -> None:
        if label in self.unmeasured:
            raise UsageError(f"{label} is among the entrants that {self.lack}; choose another")
        check_name("entrant", label, self.entrants)

    def reference_solver(self) -> str | None:
        """The baseline if it builds models, or else the first entrant that does."""
        solvers = [e for e in self.entrants if self.first_records[e].kind == "solver"]
        return self.baseline if self.baseline in solvers else next(iter(solvers), None)

    @property
    def floor(self) -> float:
        """What a ratio or a logarithmic axis takes in place of a cost of 0."""
        return 1 if self.clock == "conflicts" else SHORTEST_TIME

    @cached_property
    def boards(self) -> pd.DataFrame:
        """One row per entrant, group and distinct board, with seeds and copies folded together.

        `cost` is the median by the chosen clock, with a failure as infinite. The true median is
        at least `least_cost`, and known if the two are equal. Both are over the seeds that all
        entrants have run on the board. Outcomes are shares of the runs.
        `shared` says that every entrant of the group has run the board.
        """
        runs = self.runs
        runs = runs.assign(conflicts=runs["conflicts"].mask(runs["variables"] == 0, 0))
        spent, limit, alike = self.spent(), runs["config.time_limit"], _on_shared_seeds(runs)
        if self.clock == "conflicts":
            # No limit is set on conflicts, so the hardest solved run of the family stands for one.
            limit = (
                spent.where(runs["solved"], 1).clip(lower=1).groupby(runs["group"]).transform("max")
            )
        shares: dict[str, pd.Series] = {outcome: runs["outcome"] == outcome for outcome in OUTCOMES}
        shares |= {f"by {who}": runs["decider"] == who for who in DECIDERS}
        by_board = runs.assign(
            cost=spent.where(runs["solved"], math.inf).where(alike),
            least_cost=spent.where(alike),
            **{size: runs[size].where(alike) for size in SIZES},
            par2=spent.where(runs["solved"], 2 * limit),
            limit=limit,
            question=runs["calls"].map(_largest_question),
            **shares,
        ).groupby(["label", "group", "board_hash"], sort=False)
        averaged = [*shares, "par2", "objective", *(f"seconds.{phase}" for phase in PHASES)]
        parts = [
            # pandas takes the median of a finite and an infinite cost as infinite, as wanted.
            by_board[["cost", "least_cost", *SIZES]].median(),
            by_board[averaged].mean(),
            by_board[["kind", "gap", "optimum", "limit", "bricks", "question", "model"]].first(),
            by_board["horizon_offset"].first(),
        ]
        boards = pd.concat(parts, axis=1).reset_index()
        entrants = boards.groupby("group")["label"].transform("nunique")
        ran = boards.groupby(["group", "board_hash"])["label"].transform("size")
        return boards.assign(shared=(ran == entrants) & boards["cost"].notna())

    @cached_property
    def with_models(self) -> pd.DataFrame:
        """The rows of `boards` that were solved on every seed, and with a model.

        A run that timed out stopped at a lower horizon, so its model would look smaller than it is.
        """
        return self.boards[(self.boards["solved"] == 1) & (self.boards["variables"] > 0)]

    def spent(self) -> pd.Series:
        """What a solved run needed, and what a failed run is known to need at least."""
        runs = self.runs
        if self.clock == "conflicts":
            return runs["conflicts"].fillna(0)
        if self.clock == "solver":
            return pd.Series(map(solver_seconds, self.records), dtype=float).fillna(0)
        spent = runs["time" if self.clock == "wall" else "cpu_seconds"].clip(lower=SHORTEST_TIME)
        if spent[runs["solved"]].isna().any():
            raise InputError("some runs have no CPU time; report them by the wall clock")
        # A crash may come early, and a timeout may have had half a core. Neither used the limit.
        return spent.where(runs["solved"], spent.fillna(0).clip(upper=runs["config.time_limit"]))


def _on_shared_seeds(runs: pd.DataFrame) -> pd.Series:
    """The runs whose seed every entrant on that board has run. All, if they never share one."""
    labels = runs.groupby(["group", "board_hash"])["label"].transform("nunique")
    alike = runs.groupby(["group", "instance", "config.seed"])["label"].transform("nunique")
    seeds = runs.groupby("label")["config.seed"].agg(set)
    return (alike == labels) | (not set.intersection(*seeds))


def _largest_question(calls: list[dict[str, Any]]) -> str:
    """What the run asked of its largest model, which is the one whose size the record gives."""
    call = max(calls, key=lambda call: call.get("variables", 0), default={})
    return str([call.get(key) for key in ("shortest", "horizon", "idle", "narrow", "part")])


def _unmeasured(runs: pd.DataFrame, clock: Clock) -> list[str]:
    """The entrants that the clock cannot rank.

    Other programs have no solver, and some back ends give no count of conflicts.
    """
    if clock != "conflicts":
        return sorted(set(runs["label"][runs["kind"] != "solver"])) if clock == "solver" else []
    missing = runs["conflicts"].isna()
    never = missing.groupby(runs["label"]).transform("all")
    silent = (runs["variables"] > 0) & missing & (runs["solved"] | never)
    return sorted(set(runs["label"][silent | (runs["kind"] != "solver")]))


def pooled(boards: pd.DataFrame) -> pd.DataFrame:
    """One row per distinct board for each entrant that ran every group; none if there is one."""
    count = boards["group"].nunique()
    everywhere = (boards.groupby("label")["group"].transform("nunique") == count) & (count > 1)
    how = {"solved": "mean", "par2": "mean", "cost": "median", "limit": "first"}
    return boards[everywhere].groupby(["label", "board_hash"]).agg(how).reset_index()
