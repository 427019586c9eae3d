"""The runs that a report is about, and what each board cost each entrant by the chosen clock."""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from satcurl.errors import InputError, UsageError, check_name
from satcurl.lab.comparing.comparison import Comparison
from satcurl.lab.reporting.runs import DECIDERS, PHASES, SHORTEST_TIME, SIZES, printable, run_frame
from satcurl.lab.reporting.short_names import short_names
from satcurl.lab.results.folder import Results, read_results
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

    If all are runs of `compare`, `comparison` is set, and the boards that it leaves out go.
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
        self.folders = judged.folders
        labels = {entrant: printable(label) for entrant, label in judged.labels.items()}
        for label in (*exclude, *only):
            check_name("entrant", label, labels.values())
        # Excluding an entrant, such as a faulty earlier version, withdraws its side of a dispute.
        kept = [
            record
            for record in judged.records
            if labels[record.entrant] not in exclude
            or judged.assessment(record).verdict != "disputed"
        ]
        if len(kept) < len(judged.records):
            judged = Results(judged.folders, kept)
        runs = run_frame(judged)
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

        if clock is None and runs["compared"].all():
            clock = "solver" if _unmeasured(runs, "conflicts") else "conflicts"
        self.clock: Clock = clock or "wall"
        self.unit, self.unmeasured = UNITS[self.clock], _unmeasured(runs, self.clock)
        self.lack = "count no conflicts" if self.clock == "conflicts" else "have no solver's time"
        runs = runs[~runs["label"].isin(self.unmeasured)]
        if runs.empty:
            raise UsageError(f"these entrants {self.lack}; choose another clock")
        present = set(runs["label"])
        self.entrants = [label for label in labels.values() if label in present]
        self.baseline = self.entrants[0] if baseline is None else baseline
        self.check_entrant(self.baseline)

        self.comparison: Comparison | None = None
        if runs["compared"].all():
            keys = set(runs["key"])
            records = [record for record in judged.records if record.key in keys]
            self.comparison = Comparison(judged, records, judged.left_out, self.baseline)
            if self.comparison.samples.boards:
                runs = runs[runs["board_hash"].isin(self.comparison.samples.boards)]
        self.runs = runs.reset_index(drop=True)
        self.first_records = {labels[record.entrant]: record for record in reversed(kept)}
        self.short = short_names([*self.entrants, *sorted(self.runs["group"].unique())])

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
        at least `least_cost`, and known if the two are equal. Outcomes are shares of the runs.
        `shared` says that every entrant of the group has run the board.
        """
        runs = self.runs
        runs = runs.assign(conflicts=runs["conflicts"].mask(runs["variables"] == 0, 0))
        spent, limit = self.spent(), runs["config.time_limit"]
        if self.clock == "conflicts":
            # No limit is set on conflicts, so the hardest solved run of the family stands for one.
            limit = (
                spent.where(runs["solved"], 1).clip(lower=1).groupby(runs["group"]).transform("max")
            )
        shares: dict[str, pd.Series] = {outcome: runs["outcome"] == outcome for outcome in OUTCOMES}
        shares |= {f"by {who}": runs["decider"] == who for who in DECIDERS}
        by_board = runs.assign(
            cost=spent.where(runs["solved"], math.inf),
            least_cost=spent,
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

    def spent(self) -> pd.Series:
        """What a solved run needed, and what a failed run is known to need at least."""
        runs = self.runs
        if self.clock in ("conflicts", "solver"):
            return runs["conflicts" if self.clock == "conflicts" else "seconds.solve"].fillna(0)
        limit = runs["config.time_limit"]
        if self.clock == "wall":
            return runs["time"].where(runs["solved"], limit)
        cpu = runs["cpu_seconds"].clip(lower=SHORTEST_TIME)
        if cpu[runs["solved"]].isna().any():
            raise InputError("some runs have no CPU time; report them by the wall clock")
        # A run that timed out on half a core had only half of the limit.
        return cpu.where(runs["solved"], limit.clip(upper=cpu.where(runs["outcome"] == "timeout")))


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
