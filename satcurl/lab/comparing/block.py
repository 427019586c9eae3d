"""The figures of a comparison on one family of boards, for every table, plot and sentence."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from satcurl.lab.comparing.columns import CONFLICTS, SOLVER_TIME, Measure
from satcurl.lab.comparing.defaults import OFFSETS
from satcurl.lab.comparing.statistics import SIGNIFICANCE, Costs, Paired, holm, paired
from satcurl.lab.results.folder import Results
from satcurl.lab.results.record import Record

_UNKNOWN = (0, math.inf)


class Block:
    """`entrants` are labels, and `boards` hashes. All have run each board with the same seeds."""

    def __init__(
        self,
        family: str,
        results: Results,
        records: Iterable[Record],
        entrants: Sequence[str],
        baseline: str,
    ) -> None:
        self.family, self.entrants, self.baseline = family, list(entrants), baseline
        self.records = sorted(records, key=lambda run: (run.instance, run.config.seed, run.key))
        self.boards = sorted({run.board_hash for run in self.records})
        # A wrong encoding may be cheap because it is wrong, so none of its figures count.
        self.in_doubt = {
            results.labels[run.entrant]
            for run in results.records
            if results.assessment(run).in_doubt
        }.intersection(entrants)
        self._results = results
        self._runs: dict[tuple[str, str, int | None], list[Record]] = defaultdict(list)
        for run in self.records:
            self._runs[results.labels[run.entrant], run.board_hash, run.horizon_offset].append(run)
        self._values: dict[tuple[str, Measure], Costs] = {}

    def runs(self, entrant: str, questions: Sequence[int] = OFFSETS) -> list[Record]:
        keys = ((entrant, board, asked) for board in self.boards for asked in questions)
        return [run for key in keys for run in self._runs[key]]

    def outcomes(self, entrant: str) -> Counter[str]:
        return Counter(self._results.assessment(run).outcome for run in self.runs(entrant))

    def values(self, entrant: str, measure: Measure) -> Costs:
        """For each board, the median over seeds. What is unknown lies from 0 to infinity."""
        if (entrant, measure) not in self._values:
            medians = [self._on_board(entrant, board, measure) for board in self.boards]
            self._values[entrant, measure] = Costs(*np.array(medians, float).T)
        return self._values[entrant, measure]

    def having(self, measure: Measure) -> list[str]:
        """The entrants that have the measure on any board."""
        return [each for each in self.entrants if self.values(each, measure).known().any()]

    def covered(self, measure: Measure) -> NDArray[np.bool_]:
        """The boards of a column: all for a cost, or else those on which all that have it do."""
        known = [self.values(each, measure).known() for each in self.having(measure)]
        everywhere = np.ones(len(self.boards), bool)
        return everywhere if measure.is_cost else reduce(np.logical_and, known, everywhere)

    def median(self, entrant: str, measure: Measure) -> tuple[float, float] | None:
        """The least and the most that the median over the column's boards can be."""
        values = self.values(entrant, measure).on(self.covered(measure))
        if not values.known().any():
            return None
        return float(np.median(values.least)), float(np.median(values.most))

    def pair(self, entrant: str, base: str, measure: Measure) -> Paired:
        """The entrant's figures over the base's, on the column's boards."""
        ours, theirs = (self.values(e, measure).on(self.covered(measure)) for e in (entrant, base))
        return paired(ours, theirs, measure.floor)

    def ratio(self, entrant: str, measure: Measure) -> tuple[float, str] | None:
        """The ratio to the baseline and how to read it, or None if not even a bound is known."""
        if not all(self.median(each, measure) for each in (entrant, self.baseline)):
            return None
        if entrant == self.baseline:
            return 1.0, ""
        found = self.pair(entrant, self.baseline, measure)
        return None if math.isnan(found.ratio) else (found.ratio, found.reading)

    @property
    def cost(self) -> Measure:
        """Conflicts, unless the back end counts none."""
        return CONFLICTS if self.having(CONFLICTS) else SOLVER_TIME

    def ranking(self, cost: Measure) -> list[str]:
        """The contenders, by their failures and then by what they are known to need.

        Only those in doubt, and those whose back end has no such count, are no contenders.
        """

        def score(entrant: str) -> tuple[int, float, str]:
            least, most = self.values(entrant, cost)
            return int((least < most).sum()), np.log(least.clip(cost.floor)).mean(), entrant

        def contends(entrant: str) -> bool:
            solved = (run for run in self.runs(entrant) if run.outcome == "solved")
            return entrant not in self.in_doubt and None not in map(cost.read, solved)

        return sorted(filter(contends, self.entrants), key=score) if self.having(cost) else []

    def beaten(self, cost: Measure) -> dict[str, list[str]]:
        """For each contender, those that it is known to beat on significantly many boards."""
        ranking = self.ranking(cost)
        # The best is picked after the fact, so the correction is over all pairs.
        pairs = {(a, b): self.pair(a, b, cost) for a, b in combinations(ranking, 2)}
        beaten: dict[str, list[str]] = {each: [] for each in ranking}
        for (pair, found), p in zip(pairs.items(), holm([each.p for each in pairs.values()])):
            if p < SIGNIFICANCE:
                winner, loser = pair if found.won > found.lost else reversed(pair)
                beaten[winner].append(loser)
        return beaten

    def predictions(self, measure: Measure) -> Counter[str]:
        """For each two encodings on each board, whether the lower measure had the lower cost."""
        cases, having = Counter[str](), self.having(measure)
        for a, b in combinations([e for e in self.ranking(self.cost) if e in having], 2):
            told, paid = (
                paired(self.values(a, each), self.values(b, each), each.floor).orders()
                for each in (measure, self.cost)
            )
            kinds = [(told == 0) | (paid == 0), told == paid, told == -paid]
            cases.update(np.select(kinds, ["tied", "right", "wrong"], "open").tolist())
        return cases

    def _on_board(self, entrant: str, board: str, measure: Measure) -> tuple[float, float]:
        bounds = [_bounds(run, measure) for run in self._runs[entrant, board, measure.question]]
        if entrant in self.in_doubt or (_UNKNOWN in bounds and not measure.is_cost):
            return _UNKNOWN
        least, most = map(statistics.median, zip(*bounds))
        return least, most


def _bounds(run: Record, measure: Measure) -> tuple[float, float]:
    if (value := measure.read(run)) is None:
        return measure.at_least(run) or 0, math.inf
    return value, math.inf if measure.is_cost and run.outcome != "solved" else value
