"""Relaxed reachability: once some throw could have hit a brick, it counts as both there and gone.

Soundness. Take any real plan. By induction over its throws, each brick that it crosses was hit by
an earlier throw of the plan, so the relaxed game allows the same throw at the same step. Hence
no fact of a plan holds before its `earliest` step, and none holds after its `latest` step in a
plan that wins within the horizon.
"""

from typing import NamedTuple

from satcurl.puzzle.board import BRICK, GOAL, ICE, Board
from satcurl.reach.facts import Approach, lines_of_sight
from satcurl.runtime.limits import Limits

NEVER = 1 << 60


class Times(NamedTuple):
    """A step for each fact. For `rests`, the step whose throw starts from that cell."""

    rests: dict[int, int]
    hits: dict[Approach, int]
    crossings: dict[Approach, int]
    wins: dict[Approach, int]


class Relaxation:
    """The forward pass. It advances on demand, in time linear in what the stone can reach."""

    def __init__(self, board: Board, limits: Limits) -> None:
        self.board, self.ahead, self._limits = board, lines_of_sight(board), limits
        self.earliest = Times({board.start: 0}, {}, {}, {})
        self._first_hit: dict[int, int] = {}
        self._waiting: dict[int, list[int]] = {}  # directions held up at a standing brick
        self._new_rests = [board.start]
        self._newly_hit: list[int] = []
        self.steps = 0

    def bound(self, limit: int) -> int:
        """No plan is shorter than this; `limit + 1` if none fits the limit."""
        while not self.earliest.wins and self.steps < limit and self._advance():
            pass
        return min(limit, min(self.earliest.wins.values(), default=limit)) + 1

    def longest(self, horizon: int) -> int:
        """The horizon, or less if no plan can be as long: all throws but one need a brick."""
        self.extend(horizon)
        return min(horizon, len(self._first_hit) + 1)

    def extend(self, horizon: int) -> None:
        while self.steps < horizon and self._advance():
            pass

    def _advance(self) -> bool:
        if not self._new_rests and not self._newly_hit:
            return False
        self._limits.check_time()
        t, grid, first_hit, waiting = self.steps, self.board.grid, self._first_hit, self._waiting
        rests, hits, crossings, wins = self.earliest
        # A slide is the cell that it leaves from, and whether the stone is already moving there.
        slides = [(cell, d, False) for cell in self._new_rests for d in range(4)]
        for brick in self._newly_hit:
            for d in waiting.pop(brick, ()):
                if (brick, d) not in crossings:
                    crossings[brick, d] = t
                    slides.append((brick, d, True))
        new_rests, newly_hit = [], []
        aheads, offsets = self.ahead, self.board.offsets
        for cell, d, moving in slides:
            obstacle = aheads[d][cell]
            approach = obstacle, d
            if grid[obstacle] == BRICK:
                stop = obstacle - offsets[d]
                if (moving or stop != cell) and approach not in hits:
                    hits[approach] = t
                    if stop not in rests:
                        rests[stop] = t + 1
                        new_rests.append(stop)
                    if obstacle not in first_hit:
                        first_hit[obstacle] = t
                        newly_hit.append(obstacle)
                if first_hit.get(obstacle, t) == t:
                    waiting.setdefault(obstacle, []).append(d)
                elif approach not in crossings:
                    crossings[approach] = t
                    slides.append((obstacle, d, True))
            elif grid[obstacle] == GOAL:
                wins.setdefault(approach, t)
        self._new_rests, self._newly_hit = new_rests, newly_hit
        self.steps += 1
        return True

    def latest(self, horizon: int) -> Times:
        """The backward pass: the last step at which each fact can still lead to a win in time.

        Going back in time only takes facts away, so the first visit to a fact is its latest.
        """
        self.extend(horizon)
        grid, offsets, earliest = self.board.grid, self.board.offsets, self.earliest
        wins = {win: horizon - 1 for win, t in earliest.wins.items() if t < horizon}
        latest = rests, hits, crossings, _ = Times({}, {}, {}, wins)
        first_rest, first_hit = earliest.rests.get, earliest.hits.get
        first_crossing = earliest.crossings.get
        ends = list(wins)
        for t in reversed(range(horizon)):
            self._limits.check_time()
            origins = []
            for target, d in ends:
                offset = offsets[d]
                cell = target - offset
                touching = grid[target] == BRICK
                while grid[cell] <= BRICK:
                    if not touching and first_rest(cell, NEVER) <= t and cell not in rests:
                        rests[cell] = t
                        origins.append(cell)
                    if grid[cell] != ICE:
                        if first_crossing((cell, d), NEVER) > t or (cell, d) in crossings:
                            break
                        crossings[cell, d] = t
                    cell -= offset
                    touching = False
            ends = [
                hit
                for cell in origins
                for d, offset in enumerate(offsets)
                if first_hit(hit := (cell + offset, d), NEVER) < t
            ]
            hits.update(dict.fromkeys(ends, t - 1))
        return latest
