"""Finding a claim's cuts, floors and proof. Soundness does not depend on this module."""

from dataclasses import replace

import numpy as np

from satcurl.errors import CheckFailed, import_extra
from satcurl.lab.certificates import formulas
from satcurl.lab.certificates.certificate import Claim
from satcurl.lab.certificates.clauses import Clauses, as_lists, as_text, shifted, variables
from satcurl.lab.certificates.cuts import choose_cuts
from satcurl.lab.certificates.legs_v3 import LegSweep, Rink
from satcurl.puzzle.replay import replay
from satcurl.runtime.limits import Limits

solvers = import_extra("pysat.solvers", "sat", "prove")


def refute(claim: Claim, limits: Limits) -> tuple[Claim, Clauses, bytes]:
    """The claim with its cuts, its formula, and a proof. Raises CheckFailed if it is false."""
    prover, settled = _Prover(claim, limits), None
    # A leg may lower a floor that an earlier leg's part was built with.
    while prover.floors != settled:
        settled, rink = dict(prover.floors), Rink(claim.rows())
        parts = [prover.settle(leg) for leg in formulas.legs(rink, prover.floors, limits)]
    del settled[rink.goal]
    cuts = tuple((cell // rink.width - 1, cell % rink.width, at) for cell, at in settled.items())
    return replace(claim, cuts=cuts), formulas.joined(parts), prover.proof(parts)


class _Prover:
    def __init__(self, claim: Claim, limits: Limits) -> None:
        self._claim, self._limits = claim, limits
        self._lemmas: dict[bytes, Clauses] = {}  # by the leg's clauses, which often recur
        rink = Rink(claim.rows())
        # A shortest plan reaches each of its cuts as early as possible, which gives their floors.
        # The other floors start too high, and `settle` lowers them.
        stops = [move.stop for move in replay(claim.board, claim.plan or "").moves]
        known = {rink.cell(*claim.board.position(stop)): t for t, stop in enumerate(stops, 1)}
        self.floors = {cut: known.get(cut, claim.horizon() + 1) for cut in choose_cuts(rink)}
        self.floors[rink.goal] = claim.horizon() + 1

    def settle(self, leg: LegSweep) -> Clauses:
        """Lower the floors of the leg's ends until it cannot be early. Returns its clauses."""
        while True:
            part, clauses = formulas.part(leg, self.floors, self._limits)
            if clauses.tobytes() in self._lemmas or not (model := self._solve(clauses)):
                return clauses
            at = [key[1:] for key, n in part.numbers.items() if key[0] == "at" and n in model]
            throws, end = max(at)
            if end == leg.rink.goal:
                raise CheckFailed(
                    f"the solver claims that {self._claim}, but the reference formula has a plan",
                    self._claim.board,
                )
            self.floors[end] = leg.floor + throws

    def _solve(self, clauses: Clauses) -> set[int]:
        """The literals of an early leg. If there is none, it stores the proof of that."""
        # Glucose's proofs of these formulas are shorter than CaDiCaL's, and quicker to check.
        with solvers.Glucose42([*as_lists(clauses), [1]], with_proof=True) as glucose:
            # Trying throws finds conflicts sooner.
            glucose.set_phases(range(1, variables(clauses) + 1))
            if glucose.solve():
                return set(glucose.get_model())
            whole = [step for step in glucose.get_proof() if step.endswith(" 0")]
        # Each lemma holds only if the stone is in this leg, and the last says that it is not.
        lemmas = [f"-1 {step}" for step in whole if not step.startswith("d")]
        self._lemmas[clauses.tobytes()] = np.array(" ".join([*lemmas, "-1 0"]).split(), np.int64)
        return set()

    def proof(self, parts: list[Clauses]) -> bytes:
        lemmas = [self._lemmas[part.tobytes()] for part in parts]
        steps = np.concatenate([*map(shifted, lemmas, formulas.offsets(parts)), [0]])
        return b"".join(as_text(steps))
