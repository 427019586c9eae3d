"""Writing a certificate."""

import gc
import os
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from satcurl.errors import CheckFailed, Stopped
from satcurl.lab.certificates.certificate import Claim
from satcurl.lab.certificates.clauses import dimacs
from satcurl.lab.certificates.outcomes import Proved
from satcurl.lab.certificates.proof_checker import check_proof
from satcurl.lab.certificates.prover import refute
from satcurl.lab.certificates.verify import check_plan
from satcurl.puzzle.board import Board
from satcurl.runtime.children import call
from satcurl.runtime.limits import Limits
from satcurl.runtime.parallel import ordered_map
from satcurl.runtime.scratch import temporary
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver

Watch = Callable[[Proved, int], None]  # gets each outcome, and the number of boards
ADVICE = "allow more with --memory-limit"


class ToProve(NamedTuple):
    """A board to certify at a throw limit. `stored` is an answer to try before solving it."""

    number: int
    board: Board
    max_throws: int | None
    stored: Claim | None = None


def prove_all(
    tasks: list[ToProve], config: Config, folder: Path, jobs: int, watch: Watch
) -> list[Proved]:
    work, proved = partial(_prove_one, Solver(config), folder), []
    folder.mkdir(parents=True, exist_ok=True)
    with closing(ordered_map(work, tasks, jobs)) as outcomes:
        for outcome in outcomes:
            proved.append(outcome)
            watch(outcome, len(tasks))
    return proved


def _prove_one(solver: Solver, folder: Path, task: ToProve) -> Proved:
    """Raises CheckFailed if the solver's own answer is wrong."""
    config = solver.config
    limits = Limits(config.time_limit, config.memory_limit, ADVICE)
    if task.stored:
        with suppress(CheckFailed):  # the stored answer is wrong, so the board is solved anew
            return _certify(task.number, task.stored, folder, limits)
    if task.max_throws != config.max_throws:
        solver = Solver(replace(config, max_throws=task.max_throws))
    result = solver.solve(task.board)
    if not result.decided:
        return Proved(task.number, None, None, result.reason)
    return _certify(task.number, Claim(task.board, task.max_throws, result.plan), folder, limits)


def _certify(number: int, claim: Claim, folder: Path, limits: Limits) -> Proved:
    check_plan(claim)
    # With the hash and the horizon in its name, it replaces no other board's or limit's files.
    stem = f"{number:04}-{claim.board.digest()[:8]}-h{claim.horizon()}"
    # The files appear together, and only once all are whole.
    with temporary(folder / f".satcurl-{os.urandom(8).hex()}") as drafts:
        drafts.mkdir()
        try:
            claim = call(partial(_write, claim, drafts / stem, limits), limits)
        except Stopped as stopped:
            failure = f"the answer is {claim.throws or -1}, but for its proof {stopped}"
            return Proved(number, None, None, failure)
        for draft in sorted(drafts.iterdir()):
            draft.replace(folder / draft.name)
    return Proved(number, claim, folder / f"{stem}.json")


def _write(claim: Claim, stem: Path, limits: Limits) -> Claim:
    """Returns the claim with its cuts."""
    gc.disable()  # this is a child process, with millions of lists and no cycles
    claim, formula, proof = refute(claim, limits)
    try:
        check_proof(formula, proof)
    except CheckFailed:
        # Glucose writes its proof to a temporary file, and does not notice if that fails.
        raise Stopped(
            "crash", f"the checker rejects what Glucose wrote; is {tempfile.gettempdir()} full?"
        ) from None
    with stem.with_suffix(".cnf").open("wb") as file:
        file.writelines(dimacs(formula))
    stem.with_suffix(".drat").write_bytes(proof)
    stem.with_suffix(".json").write_text(claim.to_json())
    return claim
