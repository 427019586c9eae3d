"""Reading a results folder: its records, with their labels and assessments, and its boards."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from satcurl.errors import InputError
from satcurl.lab.certificates.certified import read_certified
from satcurl.lab.results.assessment import Alarm, Assessment, judge_all
from satcurl.lab.results.audit import audit
from satcurl.lab.results.labels import labels
from satcurl.lab.results.log import read_records
from satcurl.lab.results.record import Record
from satcurl.lab.results.roster import read_roster
from satcurl.puzzle.board import Board
from satcurl.puzzle.reader import read

RUNS, STUDIES = "runs.jsonl", "studies"
LAST_COMPARISON = "comparison.json"  # its entrants' identities, the baseline first


class Results:
    """The runs of one or more folders. `labels` is by entrant identity, in the study's order.

    If a run has several records, all are judged. A wrong one then stands for it, or the latest.
    """

    def __init__(self, folders: Sequence[Path], records: Iterable[Record]) -> None:
        self.folders, self.folder = list(folders), folders[0]
        roster = {key: each for folder in self.folders for key, each in read_roster(folder).items()}
        runs = [
            replace(run, entrant_name=roster[run.entrant].name) if run.entrant in roster else run
            for run in records
        ]
        self.labels = labels(runs, {key: each.changed for key, each in roster.items()})
        # Results of format 1 may have come without boards, and are then taken at their word.
        has_boards = all((folder / "boards").is_dir() for folder in self.folders)
        distinct = _with_distinct_keys(runs)
        findings = audit([run for run in distinct if run.format > 1 or has_boards], self.board)
        # Sorted, so that a board keeps the highest of its certified bounds.
        certified = dict(sorted(each for f in self.folders for each in read_certified(f).items()))
        found, self.alarms = judge_all(distinct, self.labels, certified, findings)
        chosen: dict[str, tuple[Record, Assessment]] = {}
        for run, judged in zip(runs, distinct):
            new = run, found[judged.key]
            chosen[run.key] = max(chosen[run.key], new, key=_weight) if run.key in chosen else new
        self.records = [run for run, _ in chosen.values()]
        self._assessments = {key: assessment for key, (_, assessment) in chosen.items()}

    @cached_property
    def left_out(self) -> dict[str, int]:
        """The number of boards that got no run at an offset, by the reason."""
        reasons: dict[str, str] = {}
        for file in (file for folder in self.folders for file in study_files(folder)):
            with suppress(ValueError, KeyError, TypeError):  # older formats do not say
                reasons |= json.loads(file.read_bytes())["left_out"]
        ran = {run.instance for run in self.records if run.horizon_offset is not None}
        return Counter(reason for instance, reason in reasons.items() if instance not in ran)

    def alarms_about(self, entrants: Iterable[str]) -> list[Alarm]:
        """Those that concern any of the entrants with these identities."""
        identities = set(entrants)
        return [alarm for alarm in self.alarms if alarm.entrants & identities]

    def assessment(self, record: Record) -> Assessment:
        return self._assessments[record.key]

    def par2(self, record: Record) -> float:
        """The time of a solved run, and twice the limit for any other."""
        if self.assessment(record).outcome == "solved" and record.time is not None:
            return record.time
        return 2 * record.config.time_limit

    def board(self, board_hash: str) -> Board:
        holders = (each for each in self.folders if board_path(each, board_hash).exists())
        return stored_board(next(holders, self.folder), board_hash)


def _with_distinct_keys(runs: Iterable[Record]) -> list[Record]:
    distinct: dict[str, Record] = {}
    for number, run in enumerate(runs):
        key = f"{run.key}-{number}" if run.key in distinct else run.key
        distinct[key] = run if key == run.key else replace(run, key=key)
    return list(distinct.values())


def _weight(judged: tuple[Record, Assessment]) -> tuple[bool, bool, str, float]:
    """Nothing here depends on the order of the folders."""
    run, assessment = judged
    return assessment.outcome == "wrong", assessment.in_doubt, run.finished or "", run.time or 0


def read_results(*folders: str | os.PathLike[str]) -> Results:
    """A run that is in several counts once. Entrants follow their folders."""
    runs: list[Record] = []
    for folder in folders:
        if not (path := Path(folder, RUNS)).is_file():
            raise InputError(f"{folder} holds no {RUNS}; `satcurl bench` writes it")
        earlier = {run.entrant: run.position for run in runs}
        first = max(earlier.values(), default=-1) + 1
        for run in read_records(path).values():
            runs.append(replace(run, position=earlier.get(run.entrant, first + run.position)))
    return Results(list(map(Path, folders)), runs)


def study_files(folder: Path) -> list[Path]:
    numbered = (file for file in (folder / STUDIES).glob("*.json") if file.stem.isdecimal())
    return sorted(numbered, key=lambda file: int(file.stem))


def board_path(folder: Path, board_hash: str) -> Path:
    return folder / "boards" / f"{board_hash}.txt"


def stored_board(folder: Path, board_hash: str) -> Board:
    path = board_path(folder, board_hash)
    board, *others = read(path)
    if others or board.digest() != board_hash:
        raise InputError(f"{path} was changed: it is not the board that was measured")
    return board
