"""The level `mutex`: the forward sweep and the backward pass, put together.

It starts with a sweep that keeps only a band behind the frontier, which settles nearly all open
boards. Where the band proves too coarse, a small board gets a full sweep too, and a large one a
wider band.
"""

import math

from satcurl.errors import UsageError
from satcurl.puzzle.board import Board
from satcurl.reach.facts import Reach, Step, check_facts
from satcurl.reach.pruning import Pruning
from satcurl.reach.regression import steps_from_the_end
from satcurl.reach.spans import Spans
from satcurl.reach.sweep import Sweep
from satcurl.reach.trimming import trimmed
from satcurl.runtime.limits import Limits

BAND = 2
# A full sweep of this many cells takes seconds, and its cost grows faster than their square.
FEW_CELLS = 12_000
# On an open board, one that gains this many cells per throw, this many spare throws let the stone
# be anywhere. The backward pass then removes little that the relaxed game does not, at great cost.
OPEN_BOARD, SPARE_THROWS = 25, 4


class Mutexes(Pruning):
    """Also tracks, per step and cell, which bricks may and must be gone.

    `band`: cells that were first reached more steps ago than this are merged; 0 merges none.
    `landmarks`: whether steps list the bricks that are `due`.
    """

    def __init__(
        self, board: Board, limits: Limits, band: int = BAND, landmarks: bool = True
    ) -> None:
        if band < 0:
            raise UsageError(f"band is a number of steps, or 0 for none, not {band}")
        self._board, self._limits, self._landmarks = board, limits, landmarks
        self._relaxed = Spans(board, limits, backward=True)
        self._banded = self._sharpest = self._sweep(band or math.inf)
        self._wider = 2 * band

    def bound(self, limit: int) -> int:
        throws = self._sharpest.first_win(limit)
        if throws > limit or self._sharpest is not self._banded or not self._banded.interior:
            return throws
        if self.narrow(throws):
            return throws
        if self._widened():
            return self.bound(limit)
        # A win that only the interior allows is mostly an artefact of merging.
        if self.narrow(throws + 1):
            whole = self._reach(self._banded, throws, throws, narrow=False)
            if not _can_win(whole):
                return throws + 1
        return self._sharpened().first_win(limit)

    def longest(self, horizon: int) -> int:
        enough_bricks = len(self._banded.numbers) + 1 >= horizon
        return horizon if enough_bricks else self._relaxed.longest(horizon)

    def unroll(self, shortest: int, horizon: int) -> Reach:
        bound = self._sharpest.first_win(horizon)
        if self._cells_merged() > OPEN_BOARD * bound and horizon >= bound + SPARE_THROWS:
            return self._relaxed.unroll(max(shortest, bound), horizon)
        if self._sharpest is self._banded:
            self._banded.extend(horizon)
        return self._reach(self._sharpened(), shortest, horizon, narrow=False)

    def narrow(self, throws: int) -> Reach | None:
        """The plans that stay near the frontier, as nearly all shortest ones on open boards do."""
        if not self._banded.interior:
            return None
        reach = self._reach(self._banded, throws, throws, narrow=True)
        return reach if _can_win(reach) else None

    def _reach(self, sweep: Sweep, shortest: int, horizon: int, narrow: bool) -> Reach:
        steps: list[Step] = []
        facts = 0
        for step in steps_from_the_end(sweep, shortest, horizon, narrow):
            steps.append(step if self._landmarks else step._replace(due=()))
            facts += step.size()
            check_facts(facts, self._limits)
        return trimmed(Reach(self._board, steps[::-1], self._limits, self._relaxed.ahead))

    def _cells_merged(self) -> int:
        return len(self._banded.interior.joined)

    def _sharpened(self) -> Sweep:
        if self._sharpest is self._banded and 0 < self._cells_merged() < FEW_CELLS:
            self._sharpest = self._sweep(math.inf)
        self._widened()
        return self._sharpest

    def _widened(self) -> bool:
        """Change to the wider band, if the board is large and has not got it yet."""
        too_coarse = self._sharpest.band < self._wider and self._cells_merged() >= FEW_CELLS
        if too_coarse:
            self._banded = self._sharpest = self._sweep(self._wider)
        return too_coarse

    def _sweep(self, band: float) -> Sweep:
        return Sweep(self._board, self._relaxed.ahead, band, self._limits)


def _can_win(reach: Reach) -> bool:
    return any(step.wins for step in reach.steps)
