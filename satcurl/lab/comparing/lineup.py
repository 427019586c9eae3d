"""Which of the runs in results folders are compared: those of the last comparison's encodings."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from satcurl.errors import InputError
from satcurl.lab.comparing.columns import PLAN
from satcurl.lab.comparing.defaults import OFFSETS, SETTINGS
from satcurl.lab.results.folder import LAST_COMPARISON, Results, study_files
from satcurl.lab.results.record import Record
from satcurl.lab.results.roster import read_roster


class Lineup(NamedTuple):
    entrants: list[str]  # identities; the first is the last comparison's baseline
    earlier: list[str]  # those that are left out
    families: dict[str, list[Record]]
    left_out: Counter[str]  # boards, by the reason
    unmatched: int  # runs on the compared boards, with a seed that some entrant lacks


def lineup(results: Results, records: Sequence[Record], named: Collection[str] = ()) -> Lineup:
    """The last comparison's entrants and those `named`, on the boards and seeds that all have run.

    An earlier entrant joins them if it has run all of those, with the same settings.
    """
    runs: dict[str, dict[tuple[str, int, int | None], Record]] = defaultdict(dict)
    for run in records:
        runs[run.entrant].setdefault((run.instance, run.config.seed, run.horizon_offset), run)
    present = [each for each in results.labels if each in runs]
    last = [each for each in dict.fromkeys([*_last(results), *named]) if each in runs] or present
    theirs = [run for each in last for run in runs[each].values()]
    # With an optimum of one throw there is no first question.
    decided = {
        run.board_hash
        for run in theirs
        if (run.outcome == "solved" and not run.calls)
        or (run.horizon_offset == PLAN and run.config.max_throws == 1)
    }
    asked = {
        (run.instance, run.config.seed, run.horizon_offset)
        for run in theirs
        if run.board_hash not in decided
        and all((run.instance, run.config.seed, o) in runs[e] for e in last for o in OFFSETS)
    }

    def joins(entrant: str) -> bool:
        own, first = runs[entrant], runs[last[0]]
        return all(key in own and _settings(own[key]) == _settings(first[key]) for key in asked)

    entrants = last + [each for each in present if each not in last and joins(each)]
    families: dict[str, list[Record]] = defaultdict(list)
    for key in asked:
        alike = [runs[each][key] for each in entrants]
        families[min(run.family for run in alike)] += alike
    boards = {run.board_hash for own in families.values() for run in own}
    left_out = Counter(
        "pruning decides them" if board in decided else "not every entrant has run them"
        for board in sorted({run.board_hash for run in theirs} - boards)
    )
    unmatched = sum(run.board_hash in boards for run in theirs) - len(asked) * len(last)
    earlier = [each for each in present if each not in entrants]
    return Lineup(entrants, earlier, dict(sorted(families.items())), left_out, unmatched)


def with_limits_joined(results: Results) -> Results:
    """Entrants that differ only in their time limit become one, as a failure is only a bound.

    The records of the last comparison come first, and then those with the longer limit.
    """
    last, alike = _last(results), dict[str, Record]()
    heads = {run.entrant: run for run in results.records if run.compared}
    order = sorted(heads, key=lambda e: (e not in last, -heads[e].config.time_limit, e))
    joined = {}
    for head in map(heads.__getitem__, order):
        options = replace(head.config, time_limit=1, max_throws=None, seed=0)
        first = alike.setdefault(repr((head.entrant_name, head.source_hash, options)), head)
        if first.config.time_limit != head.config.time_limit:
            joined[head.entrant] = {"entrant": first.entrant, "position": first.position}
    if not joined:
        return results
    places = {entrant: place for place, entrant in enumerate(order)}
    records = sorted(results.records, key=lambda run: places.get(run.entrant, 0))
    return Results(results.folders, (replace(r, **joined.get(r.entrant, {})) for r in records))


def _settings(run: Record) -> list[Any]:
    return [getattr(run.config, name) for name in SETTINGS]


def _last(results: Results) -> list[str]:
    """The entrants of each folder's last comparison. Of a folder that does not say, all."""
    last, earlier = [], set[str]()
    for folder in results.folders:
        try:
            named = _stated_last(folder) or _inferred_last(folder, results.records)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder}: the stored comparison is damaged ({error!r})") from None
        last += named
        earlier.update(read_roster(folder) if named else ())
    return last + [each for each in results.labels if each not in earlier]


def _stated_last(folder: Path) -> list[str]:
    file = folder / LAST_COMPARISON
    return list(map(str, json.loads(file.read_bytes())["entrants"])) if file.exists() else []


def _inferred_last(folder: Path, records: Sequence[Record]) -> list[str]:
    """Older folders have only the options of each study, so the newest that fit are taken."""
    studies = (json.loads(file.read_bytes()) for file in reversed(study_files(folder)))
    if not (study := next((each for each in studies if each.get("compare")), None)):
        return []
    configs = {run.entrant: run.config for run in reversed(records)}
    newest, last = [each for each in reversed(read_roster(folder)) if each in configs], []
    for entrant in reversed(study["entrants"]):
        # A record spells the solver's parameters in its own way.
        options = {k: v for k, v in (entrant["options"] | study["limits"]).items() if k != "params"}
        fit = (e for e in newest if all(getattr(configs[e], k) == v for k, v in options.items()))
        last += [each for each in fit if each not in last][:1]
    return last[::-1]
