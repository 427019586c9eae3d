"""A folder's records as a data frame with one row per run."""

import math
import re
from collections import defaultdict
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from satcurl.errors import InputError
from satcurl.lab.results.folder import RUNS, Results
from satcurl.lab.results.labels import groups
from satcurl.lab.results.privacy import host_id
from satcurl.lab.results.record import Record

GAPS = ("bound proves -1", "0", "1-3", "4 or more", "-1, by search", "unknown")
LEFT_TO_THE_SOLVER = GAPS[2:-1]
DECIDERS = ("solver", "pruning")
PHASES = ("prune", "build", "load", "solve")
COUNTERS = ("conflicts", "propagations", "deterministic_time")
SIZES = ("variables", "clauses", "conflicts", "peak_mib")
# Clocks do not resolve less, and logarithms need more than 0.
SHORTEST_TIME = 1e-5
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With U+FFFD for control characters, and for the bytes of a file name that is not UTF-8."""
    return _UNPRINTABLE.sub("\ufffd", text)


def run_frame(judged: Results) -> pd.DataFrame:
    if not judged.records:
        raise InputError(f"{judged.folder / RUNS} holds no runs to report yet")
    # Column by column, as a dictionary for each run would take more memory than all the rest.
    columns: dict[str, list[Any]] = defaultdict(lambda: [math.nan] * len(judged.records))
    for row, record in enumerate(judged.records):
        flat = _flat(record) | judged.assessment(record)._asdict() | {"par2": judged.par2(record)}
        for name, value in flat.items():
            columns[name][row] = value
    runs = pd.DataFrame({name: pd.Series(columns.pop(name)) for name in list(columns)}, copy=False)
    runs = runs.rename(columns={"standing": "verdict"})  # as the manual has it
    runs.insert(0, "label", runs["entrant"].map(judged.labels).map(printable))
    runs["group"] = list(map(printable, groups(judged.records)))
    runs["solved"] = runs["outcome"] == "solved"
    numbers = ["time", "cpu_seconds", "throws", "relaxed_bound", "board_bound", "known_optimum"]
    numbers += ["constraints", "literals", "tree", "scattered"]
    for column in [*numbers, *SIZES, *COUNTERS, "objective", *(f"seconds.{p}" for p in PHASES)]:
        runs[column] = runs[column].astype(float) if column in runs else math.nan
    runs["time"] = runs["time"].clip(lower=SHORTEST_TIME)
    runs["cells"] = runs["width"] * runs["height"]
    runs["decider"] = runs["decider"].where(runs["solved"])
    _add_optimum_and_gap(runs)
    return runs


def _flat(record: Record) -> dict[str, Any]:
    flat = msgspec.structs.asdict(record)
    flat["config"] = msgspec.structs.asdict(record.config)
    for key in ("parameters", "config", "seconds", "versions", "machine"):
        flat.update((f"{key}.{inner}", entry) for inner, entry in flat.pop(key).items())
    for counter in COUNTERS:
        counts = [call[counter] for call in record.calls if counter in call]
        flat[counter] = sum(counts) if counts else None
    # Calls in results of format 1 do not say what they were asked.
    if calls := [call for call in record.calls if "shortest" in call]:
        flat["objective"] = any(
            call.get("objective")
            and call["shortest"] < call["horizon"]
            and call["answer"] == "plan"
            for call in calls
        )
    if record.clauses is None and record.config.amo:  # a SAT solver's constraints are clauses
        flat["clauses"] = record.constraints
    if "machine.host" in flat:  # older records have the host's name
        flat["machine.host"] = host_id(flat["machine.host"])
    flat["decider"] = _decider(record) if record.kind == "solver" else None
    return flat


def _decider(record: Record) -> str:
    """Pruning decided the board unless the solver ruled out some number of throws.

    A run at a fixed horizon has one question, and whoever answered it decided.
    """
    if record.horizon_offset is not None:
        return "solver" if (record.variables or 0) > 1 else "pruning"

    def rules_out(call: dict[str, Any]) -> bool:
        # A narrow model may lack plans, and one of a single variable was emptied by pruning.
        if call.get("narrow") or call.get("variables") in (0, 1):
            return False
        if call.get("answer") in ("refined", "unknown"):
            return False
        if call.get("answer") == "no plan" or "shortest" not in call:
            return True
        return bool(call["shortest"] < min(call["horizon"], record.lower_bound))

    bound_was_exact = record.lower_bound <= (record.relaxed_bound or 0)
    by_solver = record.decided_by == "solver" and any(map(rules_out, record.calls))
    return "solver" if by_solver and not bound_was_exact else "pruning"


def _add_optimum_and_gap(runs: pd.DataFrame) -> None:
    """The gap is a fact about a board at a throw limit: its optimum less the best relaxed bound."""
    throw_limit = runs["instance"].str.replace(".*-", "", regex=True)
    problem = (runs["board_hash"] + throw_limit).factorize()[0]

    def per_problem(values: pd.Series, how: str) -> pd.Series:
        return values.groupby(problem).transform(how)

    offset, max_throws = (
        runs[key].astype(float) for key in ("horizon_offset", "config.max_throws")
    )
    standing = ~runs["verdict"].isin(["wrong", "disputed"])
    answered = standing & runs["solved"]
    claimed = runs["throws"].where(answered & (runs["status"] == "optimal"))
    known = runs["known_optimum"]
    known_to_fail = ((known == -1) | (known > max_throws)) & offset.isna()
    optimum = per_problem(claimed.fillna(max_throws - offset), "min")
    optimum = optimum.fillna(known.mask(known_to_fail))
    no_plan = answered & (runs["status"] == "unreachable") & offset.isna()
    by_pruning = runs["decider"] == "pruning"
    by_bound = (no_plan & by_pruning) | runs["board_bound"].isna()
    relaxed = runs["relaxed_bound"].mask(by_pruning, runs["lower_bound"]).where(standing)
    bound = per_problem(np.fmax(relaxed, runs["board_bound"]), "max")
    # Where pruning gave no bound, as on some long games, the simplest one would overstate the gap.
    lacking = (runs["kind"] == "solver") & (runs["config.prune"] != "none") & relaxed.isna()
    unknown = per_problem(lacking, "any") & (bound == runs["board_bound"]) & (bound < optimum)
    gap = (optimum - bound).mask(unknown)
    cases = [
        per_problem(by_bound, "any"),
        gap <= 0,
        gap <= 3,
        gap > 3,
        per_problem(no_plan | known_to_fail, "any"),
    ]
    runs["optimum"], runs["best_bound"] = optimum, bound
    runs["gap"] = np.select(cases, GAPS[:-1], GAPS[-1])
