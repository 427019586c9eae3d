"""Lowering a formula to clauses, and the ways to write at-most-one with them."""

import math
from collections.abc import Callable, Iterator
from itertools import combinations

from satcurl.formula.formula import Formula, in_blocks, split_rows
from satcurl.runtime.limits import Limits

# Up to here pairwise takes no more clauses than the other lowerings, and no variables.
SMALL_GROUP = 6


class Cnf:
    """The formula's variables keep their numbers. `rows` holds clauses, each closed by 0."""

    def __init__(self, formula: Formula, at_most_one: str, limits: Limits) -> None:
        self.variable_count = formula.variable_count
        self.rows = list(formula.clauses)
        self.limits = limits
        for condition, *consequences in split_rows(formula.implications):
            clauses = [-condition, 0, 0] * len(consequences)
            clauses[1::3] = consequences
            self.rows += clauses
        self.rows += formula.exactly_ones
        lower = AT_MOST_ONE[at_most_one]
        for block in in_blocks(formula.exactly_ones + formula.at_most_ones, 10_000):
            limits.check_time()
            for group in split_rows(block):
                if len(group) > 1:
                    lower(self, group)
        self.clause_count = self.rows.count(0)

    def new_variables(self, count: int) -> range:
        self.variable_count += count
        return range(self.variable_count - count + 1, self.variable_count + 1)

    def lines(self, prefix: str = "") -> Iterator[str]:
        return dimacs_lines(self.rows, prefix)


def dimacs_lines(rows: list[int], prefix: str = "") -> Iterator[str]:
    """The rows as text, one clause per line, in blocks. No clause may be empty."""
    # A JSON encoder spells a list of numbers several times as fast as `str` does.
    from msgspec.json import encode

    line_break = f" 0\n{prefix}".encode()
    for block in in_blocks(rows):
        numbers = encode(block)[1:-1].replace(b",", b" ").replace(b"true", b"1")
        yield prefix + numbers.replace(b" 0 ", line_break).decode() + "\n"


def pairwise(cnf: Cnf, group: list[int]) -> None:
    """One clause per pair: n^2/2 clauses, no new variables."""
    rows = cnf.rows
    if len(group) > SMALL_GROUP:
        cnf.limits.check_size(len(rows) / 2 + len(group) ** 2, "the CNF")
    for first, second in combinations([-literal for literal in group], 2):
        rows += (first, second, 0)


def sequential(cnf: Cnf, group: list[int]) -> None:
    """A chain of "one of the first i is true": 3n clauses, n new variables."""
    seen = group[0]
    for literal, seen_now in zip(group[1:-1], cnf.new_variables(len(group) - 2)):
        cnf.rows += (-seen, -literal, 0, -seen, seen_now, 0, -literal, seen_now, 0)
        seen = seen_now
    cnf.rows += (-seen, -group[-1], 0)


def binary(cnf: Cnf, group: list[int]) -> None:
    """Each literal sets its own number in shared bits: n log n clauses, log n new variables."""
    for place, bit in enumerate(cnf.new_variables((len(group) - 1).bit_length())):
        for number, literal in enumerate(group):
            cnf.rows += (-literal, bit if number >> place & 1 else -bit, 0)


def product(cnf: Cnf, group: list[int]) -> None:
    """Each literal picks a row and a column of a square: 2n clauses, 2 sqrt n new variables."""
    side = math.isqrt(len(group) - 1) + 1
    rows, columns = cnf.new_variables(side), cnf.new_variables(side)
    for number, literal in enumerate(group):
        cnf.rows += (-literal, rows[number // side], 0, -literal, columns[number % side], 0)
    for axis in (rows, columns):
        (product if side > SMALL_GROUP else pairwise)(cnf, list(axis))


def mixed(cnf: Cnf, group: list[int]) -> None:
    """Pairwise for up to six literals, and sequential for more."""
    (sequential if len(group) > SMALL_GROUP else pairwise)(cnf, group)


AT_MOST_ONE: dict[str, Callable[[Cnf, list[int]], None]] = {
    "mixed": mixed,
    "sequential": sequential,
    "pairwise": pairwise,
    "binary": binary,
    "product": product,
}
DEFAULT_AT_MOST_ONE = "mixed"
