"""The runs that a report is about, and what each board cost each entrant by the chosen clock."""

import math
import os
from collections.abc import Collection
from functools import cached_property
from typing import Literal

import pandas as pd

from satcurl.errors import InputError, UsageError, check_name
from satcurl.lab.reporting.runs import DECIDERS, PHASES, SHORTEST_TIME, SIZES, printable, run_frame
from satcurl.lab.reporting.short_names import short_names
from satcurl.lab.results.folder import RUNS, Results, read_results
from satcurl.lab.results.record import OUTCOMES

Clock = Literal["wall", "cpu", "conflicts"]
UNITS = {"wall": "seconds", "cpu": "CPU seconds", "conflicts": "conflicts"}


class Selection:
    """The chosen entrants and families. The other runs still check answers and set gaps."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        exclude: Collection[str] = (),
        only: Collection[str] = (),
        family: Collection[str] = (),
        clock: Clock = "wall",
    ) -> None:
        check_name("clock", clock, UNITS)
        self.clock, self.unit = clock, UNITS[clock]
        judged = read_results(folder)
        self.folder = judged.folder
        if not judged.records:
            raise InputError(f"{judged.folder / RUNS} holds no runs to report yet")
        labels = {entrant: printable(label) for entrant, label in judged.labels.items()}
        for label in (*exclude, *only):
            check_name("entrant", label, labels.values())
        # Excluding an entrant, such as a faulty earlier version, withdraws its side of a dispute.
        kept = [
            record
            for record in judged.records
            if labels[record.entrant] not in exclude
            or judged.judgement(record).verdict != "disputed"
        ]
        if len(kept) < len(judged.records):
            judged = Results(judged.folder, kept)
        runs = run_frame(judged, labels)
        families = runs["family"].map(printable)
        for name in family:
            check_name("family", name, sorted({*families, *runs["group"]}))
        if family:
            runs = runs[families.isin(family) | runs["group"].isin(family)]
        runs = runs[runs["label"].isin(set(only or labels.values()).difference(exclude))]
        if runs.empty:
            raise UsageError("the chosen entrants and families have no runs")
        self.alarms = [
            printable(alarm.text)
            for alarm in judged.alarms
            if not alarm.entrants.isdisjoint(runs["entrant"].unique())
        ]
        self.uncounted = _counting_no_conflicts(runs) if clock == "conflicts" else []
        self.runs = runs[~runs["label"].isin(self.uncounted)].reset_index(drop=True)
        if self.runs.empty:
            raise UsageError("none of these entrants counts conflicts; choose another clock")
        present = set(self.runs["label"])
        self.entrants = [label for label in labels.values() if label in present]
        self.first_records = {labels[record.entrant]: record for record in reversed(kept)}
        self.short = short_names([*self.entrants, *sorted(self.runs["group"].unique())])

    def check_entrant(self, label: str) -> None:
        if label in self.uncounted:
            raise UsageError(f"{label} counts no conflicts; choose another entrant or clock")
        check_name("entrant", label, self.entrants)

    def reference_solver(self, baseline: str | None) -> str | None:
        """The baseline if it builds models, or else the first entrant that does."""
        solvers = [e for e in self.entrants if self.first_records[e].kind == "solver"]
        return baseline if baseline in solvers else next(iter(solvers), None)

    @cached_property
    def boards(self) -> pd.DataFrame:
        """One row per entrant, group and distinct board, with seeds and copies folded together.

        `cost` is the median by the chosen clock, with a failure as infinite. The true median is
        at least `least_cost`, and known if the two are equal. Outcomes are shares of the runs.
        `shared` says that every entrant of the group has run the board.
        """
        runs = self.runs
        runs = runs.assign(conflicts=runs["conflicts"].mask(runs["variables"] == 0, 0))
        spent, limit = self._spent(runs), runs["config.time_limit"]
        if self.clock == "conflicts":
            # No limit is set on conflicts, so the hardest solved run of the family stands for one.
            limit = spent.where(runs["solved"], 1).groupby(runs["group"]).transform("max")
        shares: dict[str, pd.Series] = {outcome: runs["outcome"] == outcome for outcome in OUTCOMES}
        shares |= {f"by {who}": runs["decider"] == who for who in DECIDERS}
        by_board = runs.assign(
            cost=spent.where(runs["solved"], math.inf),
            least_cost=spent,
            par2=spent.where(runs["solved"], 2 * limit),
            limit=limit,
            **shares,
        ).groupby(["label", "group", "board_hash"], sort=False)
        averaged = [*shares, "par2", "objective", *(f"seconds.{phase}" for phase in PHASES)]
        parts = [
            # pandas takes the median of a finite and an infinite cost as infinite, as wanted.
            by_board[["cost", "least_cost", *SIZES]].median(),
            by_board[averaged].mean(),
            by_board[["kind", "gap", "optimum", "limit"]].first(),
        ]
        boards = pd.concat(parts, axis=1).reset_index()
        entrants = boards.groupby("group")["label"].transform("nunique")
        ran = boards.groupby(["group", "board_hash"])["label"].transform("size")
        return boards.assign(shared=ran == entrants)

    @cached_property
    def with_models(self) -> pd.DataFrame:
        """The rows of `boards` that were solved on every seed, and with a model.

        A run that timed out stopped at a lower horizon, so its model would look smaller than it is.
        """
        return self.boards[(self.boards["solved"] == 1) & (self.boards["variables"] > 0)]

    def _spent(self, runs: pd.DataFrame) -> pd.Series:
        """What a solved run needed, and what a failed run is known to need at least."""
        if self.clock == "conflicts":
            return runs["conflicts"].fillna(0).clip(lower=1)  # logarithms need more than 0
        limit = runs["config.time_limit"]
        if self.clock == "wall":
            return runs["time"].where(runs["solved"], limit)
        cpu = runs["cpu_seconds"].clip(lower=SHORTEST_TIME)
        if cpu[runs["solved"]].isna().any():
            raise InputError("some runs have no CPU time; report them by the wall clock")
        # A run that timed out on half a core had only half of the limit.
        return cpu.where(runs["solved"], limit.clip(upper=cpu.where(runs["outcome"] == "timeout")))


def _counting_no_conflicts(runs: pd.DataFrame) -> list[str]:
    """Other programs, and solvers whose back end gave no count with an answer, or none at all."""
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
