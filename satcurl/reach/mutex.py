"""The level `mutex`: the forward sweep and the backward pass, put together.

The sweep's *frontier* is the cells that it has just reached for the first time. At first it keeps
masks only for a thin band behind that, which is cheap and settles most boards.
Whenever the backward pass spreads too widely, the band was too thin, and a wider one is tried.
What a backward pass leaves is swept once more with no band, which is now cheap too.
"""

import math
from collections.abc import Collection, Sequence

from satcurl.errors import UsageError
from satcurl.puzzle.board import Board
from satcurl.reach.facts import Reach, Step, check_facts, lines_of_sight
from satcurl.reach.intervals import Intervals
from satcurl.reach.pruning import Pruning
from satcurl.reach.regression import BackwardPass
from satcurl.reach.sweep import Sweep
from satcurl.reach.trimming import trimmed
from satcurl.runtime.limits import Limits

BAND = 2
WIDENINGS = (1, 2, 4, math.inf)  # as multiples of the first band
# On a board where the sweep gains this many cells per throw, this many spare throws let the stone
# be anywhere. The backward pass is then skipped, as it would be slow and remove little.
WIDE_FRONTIER, SPARE_THROWS = 25, 4


def unroll_through(
    board: Board, stops: Sequence[Collection[int]], shortest: int, horizon: int, limits: Limits
) -> Reach:
    """The facts of the plans whose first throws stop on those cells, by a sweep with no band."""
    ahead = lines_of_sight(board)
    sweep = Sweep(board, ahead, math.inf, limits, stops)
    return Reach(board, list(BackwardPass(sweep, shortest, horizon))[::-1], limits, ahead)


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
        self._relaxed = Intervals(board, limits, backward=True)
        self._bands = iter([(band or math.inf) * factor for factor in WIDENINGS])
        self._sweep = self._next_sweep()
        # A narrow pass that dropped nothing is the answer to `unroll` for those throws.
        self._whole: dict[tuple[int, int], Reach] = {}

    def bound(self, limit: int) -> int:
        return self._sweep.first_win(limit)

    def longest(self, horizon: int) -> int:
        enough_bricks = len(self._sweep.numbers) + 1 >= horizon
        return horizon if enough_bricks else self._relaxed.longest(horizon)

    def unroll(self, shortest: int, horizon: int) -> Reach:
        if reach := self._whole.pop((shortest, horizon), None):
            return reach
        return self._pruned(shortest, horizon, narrow=False)[0]

    def narrow(self, throws: int) -> Reach | None:
        """The plans that stay near the frontier, as nearly all shortest ones on open boards do."""
        if not self._sweep.interior:
            return None
        reach, complete = self._pruned(throws, throws, narrow=True)
        self._whole = {(throws, throws): reach} if complete else {}
        return None if complete else reach

    def _pruned(self, shortest: int, horizon: int, narrow: bool) -> tuple[Reach, bool]:
        """The facts, and whether they hold every plan."""
        while True:
            backward = BackwardPass(self._sweep, shortest, horizon, narrow)
            if (steps := self._collect(backward)) is not None:
                break
            if self._lets_the_stone_be_anywhere(horizon):
                return self._relaxed.unroll(max(shortest, self.bound(horizon)), horizon), True
            self._sweep = self._next_sweep()
        reach = Reach(self._board, steps, self._limits, self._relaxed.ahead)
        if self._sweep.interior:
            stops = [step.stops for step in steps]
            reach = unroll_through(self._board, stops, shortest, horizon, self._limits)
        if not self._landmarks:
            reach = reach.with_steps([step._replace(due=()) for step in reach.steps])
        return trimmed(reach), backward.complete

    def _next_sweep(self) -> Sweep:
        return Sweep(self._board, self._relaxed.ahead, next(self._bands), self._limits)

    def _lets_the_stone_be_anywhere(self, horizon: int) -> bool:
        bound = self.bound(horizon)
        is_open = len(self._sweep.interior.joined) > WIDE_FRONTIER * bound
        return is_open and horizon >= bound + SPARE_THROWS

    def _collect(self, backward: BackwardPass) -> list[Step] | None:
        """The steps in their order, or None if they spread too widely over the interior."""
        sweep = self._sweep
        # With a thin band the next, wider sweep is cheap, so this pass is given up sooner.
        wide_steps = (sweep.band / BAND) ** 2
        steps, facts, origins = [], 0, 0
        for step in backward:
            origins += 0 if backward.narrow else len(step.origins)
            if sweep.interior and max(len(step.origins), origins / wide_steps) > sweep.widest:
                return None
            steps.append(step)
            facts += step.size()
            check_facts(facts, self._limits)
        return steps[::-1]
