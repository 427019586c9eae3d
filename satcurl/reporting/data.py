"""Records as data frames: one row per run, and one per entrant and board."""

import math
import os
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from satcurl.errors import InputError, check_name
from satcurl.experiments.records import Alarm, alarms, final_outcomes, groups, labels, par2
from satcurl.experiments.store import RUNS, Record, read_records

GAPS = ("bound proves -1", "0", "1-3", "4 or more", "-1, by search", "unknown")
PHASES = ("prune", "build", "load", "solve")
COUNTERS = ("conflicts", "propagations", "deterministic_time")
# Clocks do not resolve less, and logarithms need more than 0.
SHORTEST_TIME = 1e-5


class Results:
    def __init__(
        self,
        folder: str | os.PathLike[str],
        exclude: Collection[str] = (),
        only: Collection[str] = (),
    ) -> None:
        path = Path(folder) / RUNS
        if not path.is_file():
            raise InputError(f"{folder} holds no {RUNS}; `satcurl bench` writes it")
        records = list(read_records(path).values())
        try:
            names = labels(records)
            for label in (*exclude, *only):
                check_name("entrant", label, names.values())
            chosen = set(only or names.values()).difference(exclude)
            self.records = [r for r in records if names[r["entrant"]] in chosen]
            if not self.records:
                raise InputError(f"{path} holds no runs to report yet")
            self.entrants = [label for label in names.values() if label in chosen]
            self.alarms: list[Alarm] = alarms(self.records, names)
            self.runs = _run_frame(self.records, names, self.alarms)
        except (KeyError, TypeError) as error:
            raise InputError(f"{path}: a record is damaged ({error!r})") from None

    def per_board(self) -> pd.DataFrame:
        """Seeds folded together. `time` is their median, and infinite if that run failed."""
        keys = ["label", "group", "instance"]
        runs = self.runs.assign(time=self.runs["time"].where(self.runs["solved"], math.inf))
        by_board = runs.groupby(keys, sort=False)
        # pandas takes the median of a finite and an infinite time as infinite, as wanted.
        medians = by_board[["time", "variables", "constraints", "conflicts", "peak_mib"]].median()
        means = by_board[["solved", "par2", *(f"seconds.{phase}" for phase in PHASES)]].mean()
        facts = by_board[["gap", "cells", "optimum", "config.time_limit"]].first()
        return pd.concat([medians, means, facts], axis=1).reset_index()


def _run_frame(records: list[Record], names: dict[str, str], raised: list[Alarm]) -> pd.DataFrame:
    outcomes = final_outcomes(records, raised)
    runs = pd.DataFrame(map(_flat, records))
    runs.insert(0, "label", runs["entrant"].map(names))
    runs["group"], runs["outcome"] = groups(records), outcomes
    runs["solved"] = runs["outcome"] == "solved"
    runs["par2"] = list(map(par2, records, outcomes))
    numbers = ["time", "throws", "variables", "constraints", "relaxed_bound", "board_bound"]
    for column in [*numbers, *COUNTERS, "peak_mib", *(f"seconds.{phase}" for phase in PHASES)]:
        runs[column] = runs[column].astype(float) if column in runs else math.nan
    runs["time"] = runs["time"].clip(lower=SHORTEST_TIME)
    runs["cells"] = runs["width"] * runs["height"]
    _add_optimum_and_gap(runs)
    return runs


def _flat(record: Record) -> Record:
    flat: Record = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update((f"{key}.{inner}", entry) for inner, entry in value.items())
        else:
            flat[key] = value
    for counter in COUNTERS:
        counts = [call[counter] for call in record["calls"] if counter in call]
        flat[counter] = sum(counts) if counts else None
    return flat


def _add_optimum_and_gap(runs: pd.DataFrame) -> None:
    """The gap is a fact about a board: its optimum less the best relaxed bound of any entrant."""

    def per_instance(values: pd.Series, how: str) -> pd.Series:
        return values.groupby(runs["instance"]).transform(how)

    offset = runs["horizon_offset"].astype(float)
    claimed = runs["throws"].where(runs["solved"] & (runs["status"] == "optimal"))
    optimum = per_instance(claimed.fillna(runs["config.max_throws"].astype(float) - offset), "min")
    no_plan = runs["solved"] & (runs["status"] == "unreachable") & offset.isna()
    by_bound = (no_plan & (runs["decided_by"] == "bound")) | runs["board_bound"].isna()
    gap = optimum - per_instance(runs[["relaxed_bound", "board_bound"]].max(axis=1), "max")
    cases = [
        per_instance(by_bound, "any"),
        gap <= 0,
        gap <= 3,
        gap > 3,
        per_instance(no_plan, "any"),
    ]
    runs["optimum"], runs["gap"] = optimum, np.select(cases, GAPS[:-1], GAPS[-1])
