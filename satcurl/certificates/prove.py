"""Writing a certificate."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from satcurl.backends.forked import call_forked
from satcurl.certificates.certificate import Claim, dimacs
from satcurl.errors import CheckFailed, Stopped, import_extra
from satcurl.formula.formula import split_rows
from satcurl.puzzle.board import Board
from satcurl.runtime.files import write_atomically
from satcurl.solving.solver import Solver

solvers = import_extra("pysat.solvers", "sat", "prove")


class Proved(NamedTuple):
    answer: str
    failure: str | None = None  # the limit that left the board without a certificate


def prove(solver: Solver, folder: Path, numbered: tuple[int, Board]) -> Proved:
    number, board = numbered
    limits = solver.config.limits()
    result = solver.solve(board)
    if not result.decided:
        return Proved("?", result.reason)
    claim = Claim(board, solver.config.max_throws, result.plan)
    try:
        formula = claim.formula(limits)
        proof = call_forked(partial(_refute, formula), limits)
    except Stopped as stopped:
        return Proved("?", f"the answer is {result.answer}, but for its proof {stopped}")
    if proof is None:
        raise CheckFailed(
            f"the solver claims that {claim}, but the reference formula has a plan", board
        )
    # The hash and the horizon keep certificates of other boards or limits from being replaced.
    stem = folder / f"{number:04}-{board.digest()[:8]}-h{claim.horizon()}"
    write_atomically(stem.with_suffix(".cnf"), dimacs(formula))
    write_atomically(stem.with_suffix(".drat"), proof)
    write_atomically(stem.with_suffix(".json"), claim.to_json())
    return Proved(result.answer)


def _refute(formula: list[int]) -> str | None:
    # Glucose's proofs of these formulas are much shorter than CaDiCaL's, and quicker to check.
    with solvers.Glucose42(with_proof=True) as glucose:
        for clause in split_rows(formula):
            glucose.add_clause(clause)
        if glucose.solve():
            return None
        # Deletions are most of the text, and leaving them out makes checking no slower.
        steps = [step for step in glucose.get_proof() if not step.startswith("d")]
    return "\n".join(steps if steps[-1:] == ["0"] else [*steps, "0"]) + "\n"
