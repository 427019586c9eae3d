"""The level `none`."""

from satcurl.puzzle.board import DIRECTIONS, Board
from satcurl.reach.facts import Reach, Step, check_facts
from satcurl.reach.pruning import Pruning
from satcurl.runtime.limits import Limits


class Unpruned(Pruning):
    """Every cell at every step, and no bound: the solver alone decides."""

    def __init__(self, board: Board, limits: Limits) -> None:
        self._board, self._limits = board, limits

    def unroll(self, shortest: int, horizon: int) -> Reach:
        board = self._board
        per_step = board.width * board.height + 8 * board.throw_limit(None)
        check_facts(horizon * per_step, self._limits)
        inside = set(board.cells())
        cells = inside - {board.goal}
        approaches = {
            (brick, d)
            for brick in board.bricks()
            for d in DIRECTIONS
            if brick - board.offsets[d] in cells
        }
        wins = [(board.goal, d) for d in DIRECTIONS if board.goal - board.offsets[d] in inside]
        steps = [
            Step(t, cells if t else [board.start], approaches, approaches, wins, cells)
            for t in range(horizon)
        ]
        return Reach(board, steps, self._limits)
