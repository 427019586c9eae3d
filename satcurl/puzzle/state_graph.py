"""Playing the game out within a budget of work, to check and to illustrate the solver's answers."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from satcurl.puzzle.board import BRICK, GOAL, LETTERS, Board
from satcurl.puzzle.replay import obstacle_ahead

# The stone's cell and the broken bricks.
State = tuple[int, frozenset[int]]
# The states after some number of throws, each with the states and throws that lead to it.
Arrivals = dict[State, list[tuple[State, str]]]
# Work is counted in cells that the stone slides over; trying a throw costs as much as this many.
WORK_PER_THROW = 6
STOPS_BUDGET = 2_000_000


class Stops(NamedTuple):
    """Cells on which the stone can come to rest. Unless `whole`, there may be more."""

    cells: frozenset[int]
    whole: bool


def stops_within(board: Board, max_throws: int | None) -> Stops:
    """By breadth-first search. Past half of the budget, it follows only one state per cell."""
    graph = StateGraph(board)
    layer, cells, whole = [graph.start], {board.start}, True
    for _ in range(board.throw_limit(max_throws)):
        following = graph.advance(layer, STOPS_BUDGET)
        cells.update(cell for cell, _ in following)
        if graph.work > STOPS_BUDGET:
            return Stops(frozenset(cells), False)
        if not (layer := list(following)):
            break
        if graph.work > STOPS_BUDGET / 2:
            layer = list(dict(layer).items())
            whole = whole and len(layer) == len(following)
    return Stops(frozenset(cells), whole)


def plans_in_order(
    board: Board, max_throws: int, budget: float, seconds_left: Callable[[], float]
) -> Iterator[str]:
    """The winning plans in alphabetical order, as far as the budget and the time go."""
    graph = StateGraph(board)
    pending = [("", graph.start)]
    while pending and graph.work < budget and seconds_left() > 0:
        plan, state = pending.pop()
        if state[0] == board.goal:
            yield plan
        elif len(plan) < max_throws:
            throws = sorted(graph.throws(state), reverse=True)
            pending += [(plan + letter, after) for letter, after in throws]


class StateGraph:
    """The moves between game states, with a count of the work that they took."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self.start: State = board.start, frozenset()
        self.work = 0

    def advance(self, states: Iterable[State], budget: float) -> Arrivals:
        """One step of breadth-first search. It is unfinished if `work` has passed the budget."""
        following: Arrivals = {}
        for state in states:
            if self.work > budget:
                break
            for letter, after in self.throws(state) if state[0] != self._board.goal else ():
                following.setdefault(after, []).append((state, letter))
        return following

    def throws(self, state: State) -> Iterator[tuple[str, State]]:
        """Each legal throw, with the state that it leads to."""
        (stone, gone), board = state, self._board
        for letter, offset in zip(LETTERS, board.offsets):
            ahead = obstacle_ahead(board, stone, offset, gone)
            self.work += WORK_PER_THROW + (ahead - stone) // offset + len(gone) // 8
            if board.grid[ahead] == GOAL:
                yield letter, (ahead, gone)
            elif board.grid[ahead] == BRICK and ahead - offset != stone:
                yield letter, (ahead - offset, gone | {ahead})
