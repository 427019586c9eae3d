"""Counting true literals with clauses, by a cardinality network (Abío and others, CP 2013).

A count is a list of literals in which the one at index i is forced once more than i are true.
Counting n literals up to k takes about n log^2 k clauses, where a totalizer takes n k.
"""

from itertools import zip_longest
from typing import Protocol

from satcurl.runtime.limits import Limits

# Up to this many pairs of digits, one clause for each pair is smaller than a network.
FEW_PAIRS = 64


class Clauses(Protocol):
    """What a count is written into."""

    rows: list[int]
    limits: Limits

    def new_variables(self, number: int) -> range: ...


def count(cnf: Clauses, literals: list[int], most: int) -> list[int]:
    """The first `most` digits of the count of the literals."""
    if len(literals) <= 1:
        return literals
    half = len(literals) // 2
    first, second = count(cnf, literals[:half], most), count(cnf, literals[half:], most)
    cnf.limits.check_time()
    return _add(cnf, first, second, most)


def _add(cnf: Clauses, first: list[int], second: list[int], most: int) -> list[int]:
    """Batcher's odd-even merge of two counts."""
    first, second = first[:most], second[:most]
    if len(first) * len(second) <= FEW_PAIRS:
        return _add_directly(cnf, first, second, most)
    evens = _add(cnf, first[::2], second[::2], most // 2 + 1)
    odds = _add(cnf, first[1::2], second[1::2], most // 2)
    total = evens[:1]
    for even, odd in zip_longest(evens[1:], odds):
        total += _add_directly(cnf, [even], [odd], 2) if even and odd else [even or odd]
    return total[:most]


def _add_directly(cnf: Clauses, first: list[int], second: list[int], most: int) -> list[int]:
    if not first or not second:
        return first or second
    total = list(cnf.new_variables(min(most, len(first) + len(second))))
    for addend in (first, second):
        for digit, implied in zip(addend, total):
            cnf.rows += (-digit, implied, 0)
    for place, digit in enumerate(first, 1):
        for other, implied in zip(second, total[place:]):
            cnf.rows += (-digit, -other, implied, 0)
    return total
