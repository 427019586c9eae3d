"""Reading what a SAT solver says, in the SAT Competition's form or in MiniSat's."""

import re
from typing import NamedTuple

CLAIMS = {
    "SATISFIABLE": "sat",
    "SAT": "sat",
    "OPTIMUM FOUND": "sat",
    "UNSATISFIABLE": "unsat",
    "UNSAT": "unsat",
    "UNKNOWN": "unknown",
    "INDETERMINATE": "unknown",
    "INDET": "unknown",
    "c UNKNOWN": "unknown",  # CaDiCaL's
}
# 30 is clasp's "satisfiable, and no other model is left".
EXIT_CODES = {10: "sat", 20: "unsat", 30: "sat"}
LITERALS = re.compile(r"-?[0-9]{1,18}")


class SolverOutput(NamedTuple):
    # Of the lines, of any values and of the exit code. "failed" is any other code but 0.
    claims: set[str]
    stated: bool  # whether a line gave one
    model: list[int]  # the first that was given
    closed: bool  # whether a 0 ended it

    def lacks_a_model(self) -> bool:
        return self.stated and self.claims == {"sat"} and not self.model


def read_output(output: str, result_file: str, code: int) -> SolverOutput:
    printed, written = ([line.split() for line in t.splitlines()] for t in (output, result_file))
    lines = (" ".join(words).removeprefix("s ") for words in printed + written)
    claims = {CLAIMS[line] for line in lines if line in CLAIMS}
    stated = bool(claims)
    if code:
        claims.add(EXIT_CODES.get(code, "failed"))
    rows = [words[1:] for words in printed + written if words[:1] == ["v"]]
    rows += [words for words in written if all(map(LITERALS.fullmatch, words))]
    if rows:
        claims.add("sat")
    model: dict[int, int] = {}
    for literal in (int(word) for row in rows for word in row if LITERALS.fullmatch(word)):
        if literal == 0 or abs(literal) in model:
            return SolverOutput(claims, stated, list(model.values()), closed=literal == 0)
        model[abs(literal)] = literal
    return SolverOutput(claims, stated, list(model.values()), closed=False)
