"""Clauses in bulk, as one array of DIMACS literals in which each clause ends in 0."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Clauses = NDArray[np.int64]
LITERALS_PER_BLOCK = 1 << 20


def flatten(clauses: Iterable[list[int]]) -> Clauses:
    literals: list[int] = []
    for clause in clauses:
        literals += clause
        literals.append(0)
    return np.array(literals, np.int64)


def shifted(clauses: Clauses, offset: int) -> Clauses:
    """With `offset` added to each variable."""
    signs: Clauses = np.sign(clauses)
    return clauses + offset * signs


def variables(clauses: Clauses) -> int:
    return int(np.abs(clauses).max(initial=0))


def as_lists(clauses: Clauses, for_checker: bool = False) -> list[list[int]]:
    """The checker numbers the literals 1, -1, 2, -2, ... from 0."""
    literals = (2 * np.abs(clauses) - 2 + (clauses < 0) if for_checker else clauses).tolist()
    ends = [-1, *np.flatnonzero(clauses == 0).tolist()]
    return [literals[previous + 1 : end] for previous, end in pairwise(ends)]


def dimacs(clauses: Clauses) -> Iterator[bytes]:
    yield b"p cnf %d %d\n" % (variables(clauses), np.count_nonzero(clauses == 0))
    yield from as_text(clauses)


def as_text(clauses: Clauses) -> Iterator[bytes]:
    most = variables(clauses)
    # Each literal's text is a row of bytes, padded with NULs. Negative ones count from the end.
    words = np.array([b"0\n", *(b"%d " % n for n in (*range(1, most + 1), *range(-most, 0)))])
    for first in range(0, len(clauses), LITERALS_PER_BLOCK):
        yield words[clauses[first : first + LITERALS_PER_BLOCK]].tobytes().translate(None, b"\0")
