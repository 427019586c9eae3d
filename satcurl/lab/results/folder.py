"""Reading a results folder: its records, with their labels and judgements, and its boards."""

import os
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from satcurl.errors import InputError
from satcurl.lab.certificates.certified import read_certified
from satcurl.lab.results.audit import audit
from satcurl.lab.results.labels import labels
from satcurl.lab.results.log import read_records
from satcurl.lab.results.record import Record
from satcurl.lab.results.roster_file import read_roster
from satcurl.lab.results.verdicts import Assessment, judge_all
from satcurl.puzzle.board import Board
from satcurl.puzzle.reading import read

RUNS = "runs.jsonl"


class Results:
    """The runs of a folder. `labels` is by entrant identity, in the study's order."""

    def __init__(self, folder: Path, records: Iterable[Record]) -> None:
        self.folder = folder
        roster = read_roster(folder)
        names = {identity: version.name for identity, version in roster.items()}
        self.records = [
            replace(record, entrant_name=names.get(record.entrant, record.entrant_name))
            for record in records
        ]
        self.labels = labels(self.records, {key: each.changed for key, each in roster.items()})
        # Results of format 1 may have come without boards, and are then taken at their word.
        audited = [r for r in self.records if r.format > 1 or (folder / "boards").is_dir()]
        findings = audit(audited, self.board)
        self._judgements, self.alarms = judge_all(
            self.records, self.labels, read_certified(folder), findings
        )

    def judgement(self, record: Record) -> Assessment:
        return self._judgements[record.key]

    def par2(self, record: Record) -> float:
        """The time of a solved run, and twice the limit for any other."""
        if self.judgement(record).outcome == "solved" and record.time is not None:
            return record.time
        return 2 * record.config.time_limit

    def board(self, board_hash: str) -> Board:
        return stored_board(self.folder, board_hash)


def read_results(folder: str | os.PathLike[str]) -> Results:
    path = Path(folder) / RUNS
    if not path.is_file():
        raise InputError(f"{folder} holds no {RUNS}; `satcurl bench` writes it")
    return Results(Path(folder), read_records(path).values())


def board_path(folder: Path, board_hash: str) -> Path:
    return folder / "boards" / f"{board_hash}.txt"


def stored_board(folder: Path, board_hash: str) -> Board:
    path = board_path(folder, board_hash)
    board, *others = read(path)
    if others or board.digest() != board_hash:
        raise InputError(f"{path} was changed: it is not the board that was measured")
    return board
