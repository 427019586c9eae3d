"""How much unit propagation sees in a model. Both measures need only its `direction` literals."""

import random
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from satcurl.formula.formula import TRUE, split_rows
from satcurl.runtime.limits import Limits
from satcurl.solving.model import Model

TREE_CAP = 5000
SAMPLES = 400
STEPS_PER_SCATTERED_THROW = 4


class Propagator:
    """Unit propagation on the clauses of a model. It never searches, and learns nothing."""

    def __init__(self, solver: Any, model: Model, limits: Limits) -> None:
        self._solver, self._limits = solver, limits
        self._direction, self._idle = model.direction, model.timeline.idle

    def tree(self) -> tuple[int, bool]:
        """The number of sequences of throws that are not refuted, and whether those are all.

        With idle steps, a sequence counts once if any placing of its throws is not refuted. The
        count ends after TREE_CAP placings, which may be far fewer sequences.
        """
        sequences, visited = set[tuple[int, ...]](), 0
        # Breadth first, as short sequences propagate fastest, and so reach the cap soonest.
        pending: deque[tuple[list[int], tuple[int, ...]]] = deque([([], ())])
        while pending:
            literals, throws = pending.popleft()
            consistent, concluded = self._propagate(literals)
            if not consistent:
                continue
            if (visited := visited + 1) > TREE_CAP:
                return len(sequences), False
            sequences.add(throws)
            if (t := len(literals)) < len(self._direction):
                moves = [(way, (*throws, d)) for d, way in enumerate(self._direction[t])]
                if self._idle:
                    moves.append((self._idle[t], throws))
                # A move that is already false needs no propagation of its own.
                true = {TRUE, *{-move for move, _ in moves}.intersection(concluded)}
                pending += [
                    ([*literals, move], after) for move, after in moves if -move not in true
                ]
        return len(sequences), True

    def scattered(self) -> float:
        """The share that is refuted of random sets of throws at a quarter of the steps."""
        draw = random.Random(0)  # so models with one step per throw get the same sets
        size = max(1, len(self._direction) // STEPS_PER_SCATTERED_THROW)
        samples = (
            [draw.choice(throw) for throw in draw.sample(self._direction, size)]
            for _ in range(SAMPLES)
        )
        return sum(not self._propagate(each)[0] for each in samples) / SAMPLES

    def _propagate(self, literals: list[int]) -> Any:
        """Whether the literals are consistent, and the literals that follow from them."""
        self._limits.check_time()
        return self._solver.propagate(literals)


@contextmanager
def propagator(rows: list[int], model: Model, limits: Limits) -> Iterator[Propagator]:
    """`rows` holds the model's clauses, each closed by 0. Needs PySAT."""
    from pysat.solvers import Glucose4

    with Glucose4(bootstrap_with=split_rows(rows)) as solver:
        yield Propagator(solver, model, limits)
