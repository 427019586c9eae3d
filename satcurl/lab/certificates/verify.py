"""Checking certificates. No solver, encoding or pruning takes part."""

import gc
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from satcurl.errors import CheckFailed, InputError, Stopped
from satcurl.lab.certificates.certificate import Claim, read_claim
from satcurl.lab.certificates.clauses import dimacs
from satcurl.lab.certificates.formulas import reference
from satcurl.lab.certificates.outcomes import CheckedCertificate, Verification
from satcurl.lab.certificates.proof_checker import check_proof
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import replay
from satcurl.runtime.children import call
from satcurl.runtime.limits import Limits
from satcurl.runtime.parallel import ordered_map


def verify_all(
    path: Path,
    required: list[Board],
    max_throws: int | None,
    jobs: int,
    watch: Callable[[CheckedCertificate, int], None],
) -> Verification:
    paths, outcomes = _certificates_in(path), []
    with closing(ordered_map(_verify_one, paths, jobs)) as checking:
        for checked in checking:
            outcomes.append(checked)
            watch(checked, len(paths))
    claimed = {
        claim.board
        for _, claim, status, _ in outcomes
        if claim and status != "failed" and claim.settles(max_throws)
    }
    missing = [number for number, board in enumerate(required, 1) if board not in claimed]
    return Verification(outcomes, missing, max_throws)


def _certificates_in(path: Path) -> list[Path]:
    """The claim of each certificate, also where only its proof is left."""
    if path.is_file():
        return [path.with_suffix(".json")]
    found = {
        file.with_suffix(".json") for file in path.iterdir() if file.suffix in (".json", ".drat")
    }
    if not found:
        raise InputError(f"{path} holds no certificates; `satcurl prove` writes them")
    return sorted(found)


def _verify_one(path: Path) -> CheckedCertificate:
    claim, limits = None, Limits(advice="check it with more memory, or as the only job")
    try:
        claim = read_claim(path)
        check_plan(claim)
        differs = call(partial(_check_files, claim, path, limits), limits)
    except CheckFailed as failure:
        return CheckedCertificate(path, claim, "failed", failure.cause)
    except Stopped as stopped:
        return CheckedCertificate(path, claim, "unchecked", str(stopped))
    remark = "the stored .cnf is not the formula checked" if differs else None
    return CheckedCertificate(path, claim, "verified", remark)


def check_plan(claim: Claim) -> None:
    if claim.plan is None:
        return
    if fault := replay(claim.board, claim.plan).fault:
        raise CheckFailed(f"the plan does not win: {fault}")
    if claim.max_throws is not None and len(claim.plan) > claim.max_throws:
        raise CheckFailed(f"the plan is longer than the limit of {claim.max_throws}")


def _check_files(claim: Claim, path: Path, limits: Limits) -> bool:
    """Check the proof, in a child process. Returns whether a stored formula differs."""
    gc.disable()  # millions of lists, and no cycles
    formula = reference(claim, limits)
    try:
        proof = path.with_suffix(".drat").read_bytes()
    except OSError as error:
        raise CheckFailed(f"the proof cannot be read: {error.strerror}") from None
    check_proof(formula, proof)
    try:
        stored = path.with_suffix(".cnf").read_bytes()
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    return stored.replace(b"\r", b"") != b"".join(dimacs(formula))
