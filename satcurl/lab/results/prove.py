"""What `prove` takes from a results folder, and what it leaves there."""

from dataclasses import replace
from pathlib import Path

from satcurl.errors import InputError, UsageError
from satcurl.lab.certificates.certificate import Claim
from satcurl.lab.certificates.certified import Certified, add_certified
from satcurl.lab.certificates.outcomes import Certificates, Proved
from satcurl.lab.certificates.prove import ToProve, Watch, prove_all
from satcurl.lab.results.folder import Results, read_results
from satcurl.lab.results.record import Record
from satcurl.solving.config import Config

# A proof costs more than an answer, and those of hard boards may never end.
TIME_LIMITS_PER_PROOF = 10


def certify_study(
    study: Path, config: Config, folder: Path, jobs: int, watch: Watch
) -> Certificates:
    if config.max_throws != Config.max_throws:
        raise UsageError("a results folder has its own throw limits; leave max_throws out")
    results = read_results(study)
    tasks, entries = _tasks(results), []
    longest = max(run.config.time_limit for run in results.records)
    config = replace(config, time_limit=config.time_limit or TIME_LIMITS_PER_PROOF * longest)

    def note(proved: Proved, total: int) -> None:
        if (claim := proved.claim) and proved.path:
            entries.append(Certified(1, claim.board.digest(), claim.horizon(), proved.path.stem))
        watch(proved, total)

    try:
        boards = prove_all(tasks, config, folder, jobs, note)
    finally:  # an interruption loses nothing
        add_certified(results.folder, entries)
    return Certificates(folder, boards, [alarm.text for alarm in read_results(study).alarms])


def _tasks(results: Results) -> list[ToProve]:
    """One for each board that some run decided, at the highest throw limit that one did."""
    by_board: dict[str, list[Record]] = {}
    for run in results.records:
        if run.status in ("optimal", "unreachable"):
            by_board.setdefault(run.board_hash, []).append(run)
    if not by_board:
        raise InputError(f"{results.folder} holds no answers to certify")
    found = []
    for number, (board_hash, runs) in enumerate(by_board.items(), 1):
        board = results.board(board_hash)
        board.name = runs[0].name
        limit = max((run.config.max_throws for run in runs), key=board.throw_limit)
        plan = min((run.plan for run in runs if run.plan), key=len, default=None)
        # An outside command gives a number, but no plan.
        usable = plan or not any(run.throws for run in runs)
        found.append(ToProve(number, board, limit, Claim(board, limit, plan) if usable else None))
    return found
