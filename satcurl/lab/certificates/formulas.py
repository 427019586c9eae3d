"""The formula that a certificate's proof must refute, in each format."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

import numpy as np

from satcurl.lab.certificates import legs_v3, reference_v1, reference_v2, reference_v3
from satcurl.lab.certificates.certificate import Claim
from satcurl.lab.certificates.clauses import Clauses, flatten, shifted, variables
from satcurl.runtime.limits import Limits

# Low estimates of memory. The unit is what one literal takes in a loaded formula.
LITERALS_PER_BRICK = 60  # in one throw of formats 1 and 2
LITERALS_PER_CELL = 7  # of a layer
LITERALS_PER_HIT = 50


def reference(claim: Claim, limits: Limits) -> Clauses:
    """Raises Stopped as soon as the formula is seen to be too large."""
    if claim.version == 3:
        rink = legs_v3.Rink(claim.rows())
        floors = {rink.cell(row, column): floor for row, column, floor in claim.cuts}
        floors[rink.goal] = claim.horizon() + 1
        return joined([part(leg, floors, limits)[1] for leg in legs(rink, floors, limits)])
    return _unpruned(claim, limits)


def legs(
    rink: legs_v3.Rink, floors: Mapping[int, int], limits: Limits
) -> Iterator[legs_v3.LegSweep]:
    def watch(cells: int) -> None:
        limits.check_size(LITERALS_PER_CELL * cells, "the forward pass")

    return legs_v3.legs(rink, floors, watch)


def part(
    leg: legs_v3.LegSweep, floors: Mapping[int, int], limits: Limits
) -> tuple[reference_v3.LegFormula, Clauses]:
    """A leg's part of the formula, and its clauses."""
    throws, hits = [], 0
    for listed in leg.early_throws(floors):
        throws.append(listed)
        hits += len(listed.hits)
        limits.check_size(LITERALS_PER_HIT * hits, "the reference formula")
    its_part = reference_v3.LegFormula(leg)
    return its_part, flatten(its_part.clauses(throws[::-1]))


def offsets(parts: Sequence[Clauses]) -> list[int]:
    """What to add to the variables of each part, so that no two share one."""
    return list(accumulate(map(variables, parts[:-1]), initial=0))


def joined(parts: Sequence[Clauses]) -> Clauses:
    """All the parts, and a clause that puts the stone at the beginning of one."""
    shifts = offsets(parts)
    some_leg = flatten([[1 + shift for shift in shifts]])
    return np.concatenate([*map(shifted, parts, shifts), some_leg])


def _unpruned(claim: Claim, limits: Limits) -> Clauses:
    """The formula of format 1 or 2."""
    rows, horizon = claim.rows(), claim.horizon()
    size = LITERALS_PER_BRICK * claim.board.throw_limit(None) * horizon
    limits.check_size(size, "the reference formula")
    if claim.version == 1:
        return flatten(reference_v1.clauses(rows, horizon))
    start, throw, end, stride = reference_v2.game(rows)
    first_throw = flatten(throw)
    limits.check_size(len(first_throw) * horizon, "the reference formula")
    throws = [shifted(first_throw, t * stride) for t in range(horizon)]
    return np.concatenate([flatten(start), *throws, shifted(flatten(end), horizon * stride)])
