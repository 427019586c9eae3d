"""The pruning levels. Each gives a lower bound, and the facts left for a range of horizons."""

from collections.abc import Mapping
from typing import TypeVar

from satcurl.errors import Stopped
from satcurl.puzzle.board import DIRECTIONS, Board
from satcurl.reach.facts import Reach, Step, lines_of_sight
from satcurl.reach.mutex import Sweep
from satcurl.reach.relaxed import Relaxation, Times
from satcurl.runtime.limits import Limits

Fact = TypeVar("Fact")
# The least that any built-in encoding and CP-SAT take together for a fact.
BYTES_PER_FACT = 700
SHORT_GAME = 10


class NoPruning:
    """Every cell at every step, and no bound: the solver alone decides."""

    def __init__(self, board: Board, limits: Limits) -> None:
        self._board, self._limits = board, limits
        self._ahead = lines_of_sight(board)
        self.proved = 1  # how far `bound` has come, should a limit cut it short

    def bound(self, limit: int) -> int | None:
        """No plan is shorter than this; `limit + 1` if none fits the limit."""
        return None

    def longest(self, horizon: int) -> int:
        """The horizon, or less if no plan at all is longer than that."""
        return horizon

    def unroll(self, shortest: int, horizon: int) -> Reach:
        """The facts of all plans of `shortest` to `horizon` throws, given none is shorter."""
        reach = Reach(self._board, self._ahead, self._steps(shortest, horizon), self._limits)
        self._reserve(reach.size())
        return reach

    def _reserve(self, facts: int) -> None:
        self._limits.check_room(facts * BYTES_PER_FACT, "the model")

    def _steps(self, shortest: int, horizon: int) -> list[Step]:
        board = self._board
        self._reserve(horizon * (board.width * board.height + 8 * board.throw_limit(None)))
        inside = set(board.cells())
        cells = inside - {board.goal}
        approaches = {
            (brick, d)
            for brick in board.bricks()
            for d in DIRECTIONS
            if brick - board.offsets[d] in cells
        }
        wins = [(board.goal, d) for d in DIRECTIONS if board.goal - board.offsets[d] in inside]
        return [
            Step(t, cells if t else [board.start], approaches, approaches, wins, cells)
            for t in range(horizon)
        ]


class Forward(NoPruning):
    """Drops what cannot have happened yet in the relaxed game."""

    def __init__(self, board: Board, limits: Limits) -> None:
        super().__init__(board, limits)
        self._relaxation = Relaxation(board, self._ahead, limits)

    def bound(self, limit: int) -> int:
        try:
            self.proved = self._relaxation.bound(limit)
        except Stopped:
            self.proved = self._relaxation.steps + 1
            raise
        return self.proved

    def longest(self, horizon: int) -> int:
        return self._relaxation.longest(horizon)

    def _latest(self, horizon: int) -> Times:
        self._relaxation.extend(horizon)
        rests, hits, crossings, wins = self._relaxation.earliest
        return Times(*(dict.fromkeys(kind, horizon) for kind in (rests, hits, crossings, wins)))  # type: ignore[arg-type]

    def _steps(self, shortest: int, horizon: int) -> list[Step]:
        latest, earliest = self._latest(horizon), self._relaxation.earliest
        hits = self._by_step(earliest.hits, latest.hits, horizon)
        crossings = self._by_step(earliest.crossings, latest.crossings, horizon)
        wins = self._by_step(earliest.wins, latest.wins, horizon)
        steps, origins, offsets = [], {self._board.start}, self._board.offsets
        for t in range(horizon):
            self._limits.check_time()
            stops = {brick - offsets[d] for brick, d in hits[t]}
            ways_in = wins[t] if t + 1 >= shortest else []
            steps.append(Step(t, origins, hits[t], crossings[t], ways_in, stops))
            origins = stops
        return steps

    def _by_step(
        self, earliest: Mapping[Fact, int], latest: Mapping[Fact, int], horizon: int
    ) -> list[list[Fact]]:
        spans = {fact: range(earliest[fact], min(t + 1, horizon)) for fact, t in latest.items()}
        self._reserve(sum(map(len, spans.values())))
        facts: list[list[Fact]] = [[] for _ in range(horizon)]
        for fact, span in spans.items():
            for t in span:
                facts[t].append(fact)
        return facts


class BothWays(Forward):
    """Also drops what is too late to reach the goal in the relaxed game."""

    def _latest(self, horizon: int) -> Times:
        return self._relaxation.latest(horizon)


class Mutexes(Forward):
    """Also tracks, per step and cell, which bricks may and must be gone."""

    _sweep: Sweep | None = None

    def bound(self, limit: int) -> int:
        super().bound(limit)
        while self.proved <= limit:
            if self.longest(self.proved) < self.proved:
                self.proved = limit + 1
            elif self._sweep_for(self.proved, limit).can_win_with(self.proved):
                break
            else:
                self.proved += 1
        return self.proved

    def _steps(self, shortest: int, horizon: int) -> list[Step]:
        return self._sweep_for(horizon, 2 * horizon).steps(shortest, horizon)

    def _sweep_for(self, horizon: int, limit: int) -> Sweep:
        if self._sweep is None or self._sweep.horizon < horizon:
            # The distance to the goal cuts most of a short game's sweep, but little of a long
            # one's, which is better shared between horizons.
            if horizon > SHORT_GAME:
                horizon = min(limit, horizon + horizon // 2)
            self._sweep = None
            useful = self._relaxation.latest(horizon).rests
            held = self._relaxation.bytes_held()
            self._sweep = Sweep(self._board, self._ahead, horizon, useful, self._limits, held)
        return self._sweep


Pruning = NoPruning
LEVELS: dict[str, type[Pruning]] = {
    "none": NoPruning,
    "forward": Forward,
    "both": BothWays,
    "mutex": Mutexes,
}
