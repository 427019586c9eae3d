"""Checking stored records against their stored boards, as either may have been edited."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from satcurl.errors import InputError
from satcurl.lab.results.record import Record
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay


class Findings(NamedTuple):
    false_records: dict[str, str]  # what is false in each, by its key
    lost_boards: dict[str, str]  # why each cannot be read, by its hash


def audit(records: Iterable[Record], stored_board: Callable[[str], Board]) -> Findings:
    findings, by_board = Findings({}, {}), defaultdict(list)
    for record in records:
        by_board[record.board_hash].append(record)
    for board_hash, runs in by_board.items():
        try:
            board = stored_board(board_hash)
        except InputError as error:
            findings.lost_boards[board_hash] = str(error)
            continue
        faults = {plan: replay(board, plan).fault for plan in {run.plan for run in runs} if plan}
        longest = board.throw_limit(None)
        for run in runs:
            if fault := faults.get(run.plan or "") or _contradiction(run, longest):
                findings.false_records[run.key] = fault
    return findings


def _contradiction(run: Record, longest: int) -> str | None:
    """`longest` is the most throws that a plan on the run's board can have."""
    limit = longest if run.config.max_throws is None else min(longest, run.config.max_throws)
    has_plan, at_horizon = run.status in ("optimal", "feasible"), run.horizon_offset is not None
    answers = run.status in ("optimal", "unreachable") or (has_plan and at_horizon)
    faults = {
        "its board has another number of bricks": run.bricks != longest - 1,
        f"it is {run.status}, yet gives throws": run.throws and not has_plan,
        f"it is {run.status}, yet gives no plan": has_plan
        and run.kind == "solver"
        and not run.plan,
        f"it gives {run.throws} throws, where a plan can have at most {limit}": run.throws
        and run.throws > limit,
        "its lower bound does not fit its answer": (
            (run.throws and run.lower_bound > run.throws)
            or (run.status == "optimal" and run.lower_bound != run.throws)
            or (run.status == "unreachable" and run.lower_bound <= limit)
        ),
        f"it is solved, yet {run.status}": run.outcome == "solved" and not answers,
        "it is solved, yet the oracle disagrees": (run.outcome, run.oracle)
        == ("solved", "disagrees"),
    }
    return next(filter(faults.get, faults), None)
