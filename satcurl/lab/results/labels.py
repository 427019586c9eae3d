"""Short names for the entrants and the groups of boards in a set of records."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from satcurl.lab.results.record import NO_PRESOLVE, Record
from satcurl.solving.config import KINDS, options_of

_PLUGINS = [kind.option for kind in KINDS]
_SWITCHES = {name: each.when_off for name, each in options_of("method").items() if each.when_off}
_CHOICES = [
    name for name, each in options_of("method").items() if not (each.owner or each.when_off)
]
_NO_PRESOLVE = [(name, str(value).lower()) for name, value in NO_PRESOLVE.items()]


def labels(records: Iterable[Record], changed: Mapping[str, list[str]]) -> dict[str, str]:
    """A distinct label for each entrant, by its identity and in the study's order.

    `changed` names the values by which an entrant differs from its version before.
    """

    def source(head: Record, _: list[Record]) -> str:
        values = ", ".join(changed.get(head.entrant, [])[:3])
        return f"source {head.source_hash[:6]}" + (f", {values} changed" if values else "")

    heads = _heads(records)
    names = {head.entrant: head.entrant_name or _options(head, heads) for head in heads}
    # Entrants that still share a label are told apart by whatever differs between them.
    for detail in (_options, _limits, source, _identity):
        twins = defaultdict(list)
        for head in heads:
            twins[names[head.entrant]].append(head)
        for same in twins.values():
            details = [detail(head, same) for head in same]
            if len(set(details)) > 1:
                for head, text in zip(same, details):
                    names[head.entrant] += f" ({text})"
    return names


def stems(records: Iterable[Record]) -> dict[str, str]:
    """By identity, the start of each label, before what was added to tell entrants apart."""
    heads = _heads(records)
    return {head.entrant: head.entrant_name or _choices(head, heads) for head in heads}


def _heads(records: Iterable[Record]) -> list[Record]:
    latest = {record.entrant: record for record in records}
    return sorted(latest.values(), key=lambda record: (record.position, record.entrant))


def _options(head: Record, heads: list[Record]) -> str:
    label, lacking = _choices(head, heads), switched_off(head, heads)
    return f"{label} ({lacking})" if lacking else label


def _choices(head: Record, heads: list[Record]) -> str:
    """The encoding, each other choice that varies among `heads`, and the user's parameters."""
    if head.kind != "solver":
        return head.kind
    parts = []
    for axis in _CHOICES:
        value, params = getattr(head.config, axis), getattr(head.config, f"{axis}_params", {})
        if value is not None and (axis == "encoding" or _varies(axis, heads) or params):
            name = PurePath(value).name if axis in _PLUGINS else value
            parts.append(f"{name}({','.join(_assignments(params))})" if params else name)
    params = head.config.params
    if head.compared:  # which sets these by itself
        params = {
            name: value for name, value in params.items() if (name, value) not in _NO_PRESOLVE
        }
    return "/".join(parts + _assignments(params))


def switched_off(head: Record, heads: list[Record]) -> str:
    """What this entrant runs without and another runs with, whether by choice or by default."""
    off = [name for name in _SWITCHES if getattr(head.config, name) is False]
    return ", ".join(_SWITCHES[name] for name in off if _varies(name, heads))


def _varies(option: str, heads: list[Record]) -> bool:
    return len({getattr(head.config, option) for head in heads} - {None}) > 1


def _assignments(params: dict[str, object]) -> list[str]:
    return [
        f"{name}={str(value).lower() if isinstance(value, bool) else value}"
        for name, value in params.items()
    ]


def _limits(head: Record, _: list[Record]) -> str:
    return f"{head.config.time_limit:g} s, {head.config.memory_limit:g} MiB"


def _identity(head: Record, _: list[Record]) -> str:
    return head.entrant[:6]


def groups(records: Sequence[Record]) -> list[str]:
    """For each record its family, split by throw limit and by horizon where those vary."""
    parts = [(r.family, r.instance.rpartition("-")[2], r.horizon_offset) for r in records]
    limits = Counter(family for family, _ in {part[:2] for part in parts})
    return [
        family
        + (f", limit {limit.lower()}" if limits[family] > 1 else "")
        + ("" if offset is None else f", at optimum{offset:+}" if offset else ", at optimum")
        for family, limit, offset in parts
    ]
