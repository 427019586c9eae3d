"""The runs of a comparison by entrant and board, and what each measure reads from them."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from satcurl.lab.comparing.defaults import OFFSETS
from satcurl.lab.comparing.propagation import TREE_CAP
from satcurl.lab.comparing.statistics import Costs, Paired, paired
from satcurl.lab.results.folder import Results
from satcurl.lab.results.record import Record

REFUTATION, PLAN = OFFSETS


class Measure(NamedTuple):
    name: str
    read: Callable[[Record], float | None]  # None if the run has no such figure
    of_solving: bool = False  # a run that failed would have needed more than it shows
    floor: float = 1  # a ratio takes this in place of anything smaller


class Median(NamedTuple):
    least: float
    exact: float | None  # None if a failure or a cap hides it


def _conflicts(run: Record) -> float | None:
    counts = [call["conflicts"] for call in run.calls if "conflicts" in call]
    return sum(counts) if counts else None


def _milliseconds(run: Record) -> float | None:
    return 1000 * run.seconds["solve"] if run.calls else None


def _tree(run: Record) -> float | None:
    return math.inf if run.tree is None and run.scattered is not None else run.tree


BOARD_SIZE = Measure("board", lambda run: run.bricks * (run.config.max_throws or 0))
VARIABLES = Measure("variables", lambda run: run.variables if run.model and run.calls else None)
CONSTRAINTS = Measure(
    "constraints", lambda run: run.constraints if run.model and run.calls else None
)
CLAUSES = Measure("clauses", lambda run: run.clauses)
LITERALS = Measure("literals", lambda run: run.literals)
TREE = Measure("tree", _tree)
SCATTERED = Measure("scattered", lambda run: run.scattered)
CONFLICTS = Measure("conflicts", _conflicts, of_solving=True)
SOLVER_TIME = Measure("ms", _milliseconds, of_solving=True, floor=0.001)


class Samples:
    """`boards` holds the hashes of those on which every entrant was asked both questions."""

    def __init__(self, results: Results, records: Sequence[Record]) -> None:
        self._results = results
        self._runs: dict[tuple[str, str, int | None], list[Record]] = defaultdict(list)
        for run in records:
            self._runs[results.labels[run.entrant], run.board_hash, run.horizon_offset].append(run)
        present = {label for label, _, _ in self._runs}
        self.entrants = [label for label in results.labels.values() if label in present]
        # A wrong encoding may be cheap because it is wrong, so none of its figures count.
        self.in_doubt = {
            results.labels[run.entrant]
            for run in records
            if results.assessment(run).verdict in ("wrong", "disputed")
        }
        # With an optimum of one throw there is no first question.
        decided = {
            run.board_hash
            for run in records
            if (run.outcome == "solved" and not run.calls)
            or (run.horizon_offset == PLAN and run.config.max_throws == 1)
        }
        self.boards: list[str] = []
        self.left_out: Counter[str] = Counter()
        for board in dict.fromkeys(run.board_hash for run in records):
            if board in decided:
                self.left_out["pruning decides them"] += 1
            elif all((label, board, asked) in self._runs for label in present for asked in OFFSETS):
                self.boards.append(board)
            else:
                self.left_out["not every entrant has run them"] += 1

    def runs(self, entrant: str, questions: Sequence[int] = OFFSETS) -> list[Record]:
        keys = ((entrant, board, asked) for board in self.boards for asked in questions)
        return [run for key in keys for run in self._runs[key]]

    def outcomes(self, entrant: str) -> Counter[str]:
        return Counter(self._results.assessment(run).outcome for run in self.runs(entrant))

    def costs(self, entrant: str, measure: Measure, question: int = REFUTATION) -> Costs:
        """For each board, the median over seeds. What is unknown lies from 0 to infinity."""
        least, most = [], []
        for board in self.boards:
            bounds = [self._bounds(run, measure) for run in self._runs[entrant, board, question]]
            least.append(statistics.median(low for low, _ in bounds))
            most.append(statistics.median(high for _, high in bounds))
        return Costs(np.array(least, float), np.array(most, float))

    def median(self, entrant: str, measure: Measure, question: int = REFUTATION) -> Median | None:
        """Over the boards that have the measure, or None if there are none."""
        costs = self.costs(entrant, measure, question)
        if not (known := costs.known()).any():
            return None
        least, most = (float(np.median(each[known])) for each in costs)
        return Median(least, least if least == most else None)

    def ratio(
        self, entrant: str, base: str, measure: Measure, question: int = REFUTATION
    ) -> Paired:
        """Its `speedup` is the entrant's cost over the base's, and `faster` is the base's wins."""
        ours, theirs = (self.costs(each, measure, question) for each in (base, entrant))
        return paired(ours, theirs, floor=measure.floor)

    def cheaper(self, one: str, other: str, measure: Measure) -> NDArray[np.int_]:
        """For each board's refutation: 1 if `one` is known to be lower, -1 if `other` is, or 0."""
        ours, theirs = (self.costs(each, measure) for each in (one, other))
        return np.select([ours.most < theirs.least, theirs.most < ours.least], [1, -1])

    def _bounds(self, run: Record, measure: Measure) -> tuple[float, float]:
        value = None if self._results.labels[run.entrant] in self.in_doubt else measure.read(run)
        if value == math.inf:
            return TREE_CAP, math.inf
        failed = measure.of_solving and self._results.assessment(run).outcome != "solved"
        return value or 0, math.inf if value is None or failed else value
