"""The boards that crosscheck uses, smallest first."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from satcurl.families.makers import every_board, random_board
from satcurl.families.sweep import Sweep
from satcurl.puzzle.board import Board

TINY_SIZES = [
    (2, 1),
    (1, 2),
    (3, 1),
    (1, 3),
    (2, 2),
    (4, 1),
    (1, 4),
    (5, 1),
    (1, 5),
    (3, 2),
    (2, 3),
]


class Suite(NamedTuple):
    name: str
    boards: list[Board]
    max_throws: int | None
    plans_up_to: int  # all plans of at most this many throws are compared; 0 for none


def suites(count: int, seed: int) -> Iterator[Suite]:
    """`count` random boards, a tenth as many unsolvable ones and a twentieth as many long games."""
    tiny = [board for size in TINY_SIZES for board in every_board(*size)]
    yield Suite("tiny", tiny, None, plans_up_to=5)
    rng = Random(seed)
    boards = [
        random_board(rng, rng.randint(3, 7), rng.randint(3, 7), rng.uniform(0.25, 0.65))
        for _ in range(count)
    ]
    yield Suite("random", boards, 10, plans_up_to=6)
    for name, family, share in (("unsolvable", "unsolvable", 10), ("long games", "knotty", 20)):
        sweep = Sweep(family, ["5x5", "6x5"], count=1 + count // (2 * share), seed=seed)
        yield Suite(name, list(sweep), None, plans_up_to=0)
