"""The order of the boards, and which of them share a process. No number of jobs changes either."""

import sys
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from satcurl.lab.checking.samples import Suite
from satcurl.lab.checking.unrollings import QUICK_UNPRUNED, unpruned_facts
from satcurl.puzzle.board import Board

# Each round takes every suite up to so many times its `opening`, so a fault that shows on only one
# kind of board is found early.
ROUNDS = [1, 3, 10, sys.maxsize]
# A batch ends at so many boards, or once they are as much work as two of the hardest quick ones.
MOST_BOARDS, MOST_WORK = 50, 2 * QUICK_UNPRUNED


class Batch(NamedTuple):
    """Boards that one new process checks, so code that keeps state always sees the same ones."""

    suite: Suite
    boards: list[Board]


def in_rounds(suites: Iterable[Suite]) -> Iterator[list[Batch]]:
    """Lists of batches to check at once. A suite is made only when its first turn comes."""
    made = []
    for suite in suites:
        made.append(suite)
        yield [*_batches(suite, 0, ROUNDS[0])]
    turns = [(suite, *shares) for shares in pairwise(ROUNDS) for suite in made]
    if rest := [batch for turn in turns for batch in _batches(*turn)]:
        yield rest


def _batches(suite: Suite, done: int, share: int) -> Iterator[Batch]:
    opening = suite.opening or len(suite.boards)
    boards: list[Board] = []
    work = 0
    for board in suite.boards[done * opening : share * opening]:
        if len(boards) == MOST_BOARDS or work > MOST_WORK:
            yield Batch(suite, boards)
            boards, work = [], 0
        boards.append(board)
        horizon = board.throw_limit(suite.max_throws)
        work += horizon * unpruned_facts(board, horizon)
    if boards:
        yield Batch(suite, boards)
