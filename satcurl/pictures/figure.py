"""What a picture shows."""

from collections.abc import Collection
from typing import NamedTuple

from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import Move, in_words, replay


class Figure(NamedTuple):
    """A board with a plan, or with the cells on which the stone can stop."""

    board: Board
    plan: str | None = None
    headline: str = ""
    stops: Collection[int] = ()
    stops_meaning: str = ""

    def moves(self) -> list[Move]:
        return replay(self.board, self.plan or "").moves


def describe_plan(plan: str) -> str:
    groups = " ".join(plan[first : first + 10] for first in range(0, len(plan), 10))
    return f"{in_words(len(plan))}: {groups}"
