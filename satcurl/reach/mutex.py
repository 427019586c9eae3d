"""The level `mutex`: the forward sweep and the backward pass, put together."""

import math

from satcurl.errors import UsageError
from satcurl.puzzle.board import Board
from satcurl.reach.facts import Reach, Step, check_facts
from satcurl.reach.pruning import Pruning
from satcurl.reach.regression import steps_from_the_end
from satcurl.reach.relaxed import Relaxation
from satcurl.reach.sweep import Sweep
from satcurl.reach.trimming import trimmed
from satcurl.runtime.limits import Limits

BAND = 2
# A full sweep of this many cells takes seconds, and ten times as many would take an hour.
FEW_CELLS = 12_000


class Mutexes(Pruning):
    """Also tracks, per step and cell, which bricks may and must be gone.

    `band`: cells that were first reached more steps ago than this are merged; 0 merges none.
    `landmarks`: whether steps list the bricks that are `due`.
    """

    def __init__(self, board: Board, limits: Limits, band: int = BAND, landmarks: bool = True) -> None:
        if band < 0:
            raise UsageError(f"band is a number of steps, or 0 for none, not {band}")
        self._board, self._limits, self._landmarks = board, limits, landmarks
        self._relaxation = Relaxation(board, limits)
        self._sweep = self._new_sweep(band or math.inf)

    def bound(self, limit: int) -> int:
        throws = self._sweep.first_win(limit)
        # A win that only the interior allows may be an artefact of merging.
        if throws <= limit and self._can_sharpen() and not self.narrow(throws):
            self._sharpen()
            return self._sweep.first_win(limit)
        return throws

    def longest(self, horizon: int) -> int:
        enough_bricks = len(self._sweep.numbers) + 1 >= horizon
        return horizon if enough_bricks else self._relaxation.longest(horizon)

    def unroll(self, shortest: int, horizon: int) -> Reach:
        self._sweep.extend(horizon)
        if self._can_sharpen():
            self._sharpen()
        return self._reach(shortest, horizon, interior=True)

    def narrow(self, throws: int) -> Reach | None:
        """The plans that stay within the band, as nearly all shortest ones do."""
        self._sweep.extend(throws)
        if not self._sweep.interior:
            return None
        reach = self._reach(throws, throws, interior=False)
        return reach if reach.steps[-1].wins else None

    def _reach(self, shortest: int, horizon: int, interior: bool) -> Reach:
        steps: list[Step] = []
        facts = 0
        for step in steps_from_the_end(self._sweep, shortest, horizon, interior):
            steps.append(step if self._landmarks else step._replace(due=()))
            facts += step.size()
            check_facts(facts, self._limits)
        reach = Reach(self._board, steps[::-1], self._limits, self._relaxation.ahead)
        return trimmed(reach)

    def _can_sharpen(self) -> bool:
        return 0 < len(self._sweep.interior.joined) < FEW_CELLS

    def _sharpen(self) -> None:
        self._sweep = self._new_sweep(math.inf)

    def _new_sweep(self, band: float) -> Sweep:
        return Sweep(self._board, self._relaxation.ahead, band, self._limits)
