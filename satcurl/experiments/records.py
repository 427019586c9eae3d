"""What records say when read together: who is who, which boards go together, who disagrees."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from satcurl.experiments.store import Record

OUTCOMES = ("solved", "timeout", "memory", "crash", "wrong")


def failure(outcome: str, reason: str | None) -> Record:
    """The result fields of a run that gave none."""
    empty = ("throws", "plan", "decided_by", "relaxed_bound", "variables", "constraints", "time")
    return dict.fromkeys(empty) | {
        "outcome": outcome,
        "reason": reason,
        "status": "unknown",
        "lower_bound": 1,
        "oracle": "off",
        "calls": [],
        "seconds": {},
    }


def labels(records: Iterable[Record]) -> dict[str, str]:
    """A short, distinct label for each entrant, in the study's order."""
    latest = {record["entrant"]: record for record in records}
    heads = sorted(latest.values(), key=lambda record: (record["position"], record["entrant"]))
    names = {head["entrant"]: head["entrant_name"] or _axes(head, heads) for head in heads}
    # Entrants that still share a label are told apart by whatever differs between them.
    for detail in (_axes, _limits, _source, _identity):
        twins = defaultdict(list)
        for head in heads:
            twins[names[head["entrant"]]].append(head)
        for same in twins.values():
            details = [detail(head, same) for head in same]
            if len(set(details)) > 1:
                for head, text in zip(same, details):
                    names[head["entrant"]] += f" ({text})"
    return names


def _axes(head: Record, heads: list[Record]) -> str:
    """The encoding, and the value on each other axis that varies."""
    if head["kind"] != "solver":
        return str(head["kind"])
    config = head["config"]
    parts = [PurePath(config["encoding"]).name]
    for axis in ("backend", "strategy", "prune", "amo", "solver_command"):
        values = {h["config"][axis] for h in heads if h["kind"] == "solver"} - {None}
        if len(values) > 1 and config[axis] is not None:
            parts.append(config[axis])
    return "/".join(parts + [f"{name}={value}" for name, value in config["params"].items()])


def _limits(head: Record, _: list[Record]) -> str:
    return f"{head['config']['time_limit']:g} s, {head['config']['memory_limit']:g} MiB"


def _source(head: Record, _: list[Record]) -> str:
    return f"source {head['source_hash'][:6]}"


def _identity(head: Record, _: list[Record]) -> str:
    return str(head["entrant"][:6])


def groups(records: Iterable[Record]) -> list[str]:
    """For each record its family, split by throw limit and by horizon where those vary."""
    parts = [(r["family"], r["instance"].rpartition("-")[2], r["horizon_offset"]) for r in records]
    limits = Counter(family for family, _ in {part[:2] for part in parts})
    return [
        family
        + (f", limit {limit.lower()}" if limits[family] > 1 else "")
        + ("" if offset is None else f", at optimum{offset:+}" if offset else ", at optimum")
        for family, limit, offset in parts
    ]


class Alarm(NamedTuple):
    text: str
    refuted: list[str]  # keys of records that a replayed plan proves wrong


def alarms(records: list[Record], names: dict[str, str]) -> list[Alarm]:
    """Wrong answers, and boards on which one entrant's bound is above another's plan."""
    found = [
        Alarm(f"{names[r['entrant']]} is wrong on {_where(r)}: {r['reason']}", [])
        for r in records
        if r["outcome"] == "wrong"
    ]
    by_board = defaultdict(list)
    for record in records:
        by_board[record["board_hash"]].append(record)
    for runs in by_board.values():
        winners = [run for run in runs if run["throws"]]
        if not winners:
            continue
        best = min(winners, key=lambda run: run["throws"])
        if doubters := [run for run in runs if run["lower_bound"] > best["throws"]]:
            claims = dict.fromkeys(
                f"{names[r['entrant']]} says {_claim(r)}" for r in [best, *doubters]
            )
            replayed = min((run["throws"] for run in winners if run["plan"]), default=None)
            refuted = [r["key"] for r in doubters if replayed and r["lower_bound"] > replayed]
            found.append(
                Alarm(f"entrants disagree on {_where(best)}: {', '.join(claims)}", refuted)
            )
    return list({alarm.text: alarm for alarm in found}.values())


def final_outcomes(records: list[Record], raised: list[Alarm]) -> list[str]:
    refuted = {key for alarm in raised for key in alarm.refuted}
    return ["wrong" if record["key"] in refuted else record["outcome"] for record in records]


def par2(record: Record, outcome: str) -> float:
    """The time of a solved run, and twice the limit for any other."""
    return float(record["time"] if outcome == "solved" else 2 * record["config"]["time_limit"])


def _where(record: Record) -> str:
    return f"{record['source']} (boards/{record['board_hash']}.txt)"


def _claim(record: Record) -> str:
    if record["status"] == "unreachable":
        return f"-1 within {record['lower_bound'] - 1}"
    return str(record["throws"] or f"at least {record['lower_bound']}")
