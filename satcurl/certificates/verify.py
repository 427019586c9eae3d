"""Checking certificates. No solver, encoding or pruning takes part."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from satcurl.backends.forked import call_forked
from satcurl.certificates.certificate import Claim, dimacs, read_claim
from satcurl.errors import CheckFailed, InputError, import_extra
from satcurl.formula.formula import split_rows
from satcurl.puzzle.replay import replay
from satcurl.runtime.limits import Limits

dratify = import_extra("dratify", "sat", "verify")
# dratify's compiled engine has no wheels for some platforms; there its Python engine checks.
with suppress(ImportError):
    import cdclkit_native

    dratify.register_native(cdclkit_native)


class Verdict(NamedTuple):
    path: Path
    claim: Claim | None
    fault: str | None = None
    stored_formula_differs: bool = False


def certificates_in(path: Path) -> list[Path]:
    """The claim of each certificate, also where only its proof is left."""
    if path.is_file():
        return [path.with_suffix(".json")]
    found = {
        file.with_suffix(".json") for file in path.iterdir() if file.suffix in (".json", ".drat")
    }
    if not found:
        raise InputError(f"{path} holds no certificates; `satcurl prove` writes them")
    return sorted(found)


def verify(path: Path) -> Verdict:
    claim = None
    try:
        claim = read_claim(path)
        _check_plan(claim)
        formula = claim.formula(Limits())
        check = partial(_fault_in_proof, formula, path.with_suffix(".drat"))
        if fault := call_forked(check, Limits()):
            raise CheckFailed(fault)
    except CheckFailed as failure:
        return Verdict(path, claim, failure.cause)
    stored = path.with_suffix(".cnf")
    differs = stored.exists() and stored.read_text(errors="replace") != "".join(dimacs(formula))
    return Verdict(path, claim, stored_formula_differs=differs)


def _check_plan(claim: Claim) -> None:
    if claim.plan is None:
        return
    if fault := replay(claim.board, claim.plan).fault:
        raise CheckFailed(f"the plan does not win: {fault}")
    if claim.max_throws is not None and len(claim.plan) > claim.max_throws:
        raise CheckFailed(f"the plan is longer than the limit of {claim.max_throws}")


def _fault_in_proof(formula: list[int], proof: Path) -> str | None:
    cnf = dratify.CNF()
    for clause in split_rows(formula):
        cnf.add_dimacs(clause)
    try:
        result = dratify.check_proof(cnf, proof.read_text(), check_rat=False, apply_deletions=False)
    except (OSError, ValueError) as error:
        return f"the proof cannot be read: {error}"
    if result.ok:
        return None
    return f"the proof does not refute the reference formula: {result.reason}"
