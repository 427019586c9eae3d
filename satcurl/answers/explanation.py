"""Why a board's answer is -1."""

from dataclasses import dataclass, field

from satcurl.pictures.display import Drawable
from satcurl.pictures.figure import Figure
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import in_words
from satcurl.puzzle.state_graph import Stops


@dataclass(frozen=True)
class Explanation(Drawable):
    """What lies beyond the throw limit of a board that cannot be won within it."""

    max_throws: int | None
    lower_bound: int | None  # None if no number of throws wins
    plan: str | None  # the shortest that was found
    board: Board = field(repr=False)
    _stops: Stops = field(repr=False)

    @property
    def throws(self) -> int | None:
        """The fewest throws that win, if they are known."""
        return self.lower_bound if self.plan and len(self.plan) == self.lower_bound else None

    @property
    def stops(self) -> list[tuple[int, int]]:
        """Rows and columns, from 0, where the stone can stop: within the limit, or ever."""
        return sorted(map(self.board.position, self._stops.cells))

    @property
    def all_stops_listed(self) -> bool:
        return self._stops.whole

    def __str__(self) -> str:
        if self.lower_bound is None:
            return "No number of throws wins"
        needs, limit = in_words(self.lower_bound), f"and the limit is {self.max_throws}"
        if self.throws:
            return f"Needs {needs}, {limit}"
        if self.plan:
            return f"Needs at least {needs} and at most {len(self.plan)}, {limit}"
        return f"Needs at least {needs} if it can be won at all, {limit}"

    def figure(self) -> Figure:
        span = "" if self.lower_bound is None else f" within {in_words(self.max_throws or 0)}"
        where = f"where the stone can stop{span}"
        meaning = f"all cells {where}" if self._stops.whole else f"cells {where}; there may be more"
        return Figure(self.board, (), str(self), self._stops.cells, meaning)
