"""What a comparison of encodings found: one table, who wins, and what limits that."""

from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from itertools import combinations, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from satcurl.errors import UsageError
from satcurl.lab.comparing import samples
from satcurl.lab.comparing.samples import CONFLICTS, PLAN, REFUTATION, SOLVER_TIME, Measure, Samples
from satcurl.lab.comparing.statistics import (
    SIGNIFICANCE,
    Paired,
    boards_needed,
    factor_text,
    holm,
    ratio_text,
)
from satcurl.lab.results.folder import Results
from satcurl.lab.results.record import Record
from satcurl.lab.results.summary import MOST_ALARMS, aligned, as_html

# What a verdict calls each cost, and more of it.
_WORDS = {CONFLICTS: ("conflicts", "as many"), SOLVER_TIME: ("the solver's time", "as long")}
_FAILED = {"timeout": "timed out", "memory": "ran out of memory", "crash": "crashed"}
# Entrants that differ in these do not get the same question, or the same solver.
_SHARED_OPTIONS = (
    "prune", "prune_params", "idle", "backend", "params", "branching", "time_limit"
)  # fmt: skip


class Column(NamedTuple):
    span: str
    measure: Measure
    question: int = REFUTATION


COLUMNS = [
    *(Column("size", each) for each in (samples.VARIABLES, samples.CLAUSES, samples.LITERALS)),
    *(Column("propagation", each) for each in (samples.TREE, samples.SCATTERED)),
    *(Column("refutation", each) for each in _WORDS),
    *(Column("plan", each, PLAN) for each in _WORDS),
]


class Comparison:
    """Prints as a table with its verdict. If the runs were kept, it is also their folder's path.

    `rows` has the table's figures, and `records` the runs on the boards that were compared.
    """

    def __init__(
        self,
        results: Results,
        records: Sequence[Record],
        left_out: Mapping[str, int],
        baseline: str | None = None,
        folder: Path | None = None,
    ) -> None:
        self.samples, self.folder = Samples(results, records), folder
        self.entrants, boards = self.samples.entrants, set(self.samples.boards)
        self.baseline = baseline or next(iter(self.entrants), "")
        self.records = [run for run in records if run.board_hash in boards]
        self.left_out = {**left_out, **self.samples.left_out}
        self.alarms = [alarm.text for alarm in results.alarms_about(run.entrant for run in records)]
        self.columns = [
            column
            for column in COLUMNS
            if any(self.samples.median(each, *column[1:]) for each in self.entrants)
        ]

    @property
    def ok(self) -> bool:
        """Whether no answer is wrong or disputed."""
        return not self.alarms

    @property
    def rows(self) -> list[dict[str, str | float | None]]:
        """For each encoding and column, the median over the boards and the ratio to the first."""
        rows = []
        for entrant in self.entrants:
            row: dict[str, str | float | None] = {"encoding": entrant}
            for span, measure, question in self.columns:
                name = f"{span} {measure.name}" if measure.of_solving else measure.name
                median = self.samples.median(entrant, measure, question)
                row[name] = median and median.exact
                if measure is not samples.SCATTERED:
                    ratio = self.samples.ratio(entrant, self.baseline, measure, question)
                    row[f"{name} ratio"] = ratio.speedup if ratio.boards else None
                    row[f"{name} reading"] = ratio.reading
            rows.append(row)
        return rows

    def cell(self, entrant: str, column: Column) -> str:
        """The ratio to the first encoding, or the median where there is no such ratio."""
        if entrant != self.baseline and column.measure is not samples.SCATTERED:
            ratio = self.samples.ratio(entrant, self.baseline, *column[1:])
            if ratio.boards:
                return factor_text(ratio.speedup, ratio.reading)
        return self.median_text(entrant, *column[1:])

    def median_text(self, entrant: str, measure: Measure, question: int = REFUTATION) -> str:
        if not (median := self.samples.median(entrant, measure, question)):
            return "-"
        form = {samples.SCATTERED: ".0%", SOLVER_TIME: ",.1f"}.get(measure, ",.0f")
        return f"{'≥' if median.exact is None else ''}{median.least:{form}}"

    def ranking(self, measure: Measure) -> list[str]:
        """By the failures, then by the cost of the refutation. It leaves out those without one."""

        def score(entrant: str) -> tuple[int, float]:
            least, most = self.samples.costs(entrant, measure)
            return int(np.isinf(most).sum()), np.log(least.clip(measure.floor)).mean()

        return sorted((e for e in self.entrants if self.samples.median(e, measure)), key=score)

    def ranking_text(self, measure: Measure) -> str:
        """It is empty unless two entrants have a rank."""
        ratios = {e: self.samples.ratio(e, self.baseline, measure) for e in self.ranking(measure)}
        ranks = [
            f"{entrant} {factor_text(ratio.speedup, ratio.reading)}"
            for entrant, ratio in ratios.items()
            if ratio.boards
        ]
        if len(ranks) < 2:
            return ""
        cost = _WORDS[measure][0]
        return f"Ranking by {cost} to refute, as ratios to {self.baseline}: {', '.join(ranks)}."

    def verdict(self, measure: Measure) -> str:
        """Who refutes the boards most cheaply. It is empty unless two entrants have a rank."""
        (cost, more), boards = _WORDS[measure], len(self.samples.boards)
        if len(ranking := self.ranking(measure)) < 2:
            return ""
        # The best is picked after the fact, so the correction is over all pairs.
        pairs = {(a, b): self.samples.ratio(b, a, measure) for a, b in combinations(ranking, 2)}
        adjusted = dict(zip(pairs, holm([each.p for each in pairs.values()])))
        best, *others = ranking
        close = [
            other
            for other in others
            if adjusted[best, other] >= SIGNIFICANCE
            or pairs[best, other].faster < pairs[best, other].slower
        ]
        rival = (close or others)[0]
        margin = _margin(rival, best, more, pairs[best, rival])
        if boards < (needed := boards_needed(len(pairs))):
            few = f"the boards are too few to tell ({boards}, where it takes {needed})"
            return f"On {cost}, {few}. So far {margin}."
        if not close:
            return f"On {cost}, {best} wins. As the runner-up, {margin}."
        beaten = [other for other in others if other not in close]
        rest = f" {best} beats {_and(beaten)}." if beaten else ""
        return f"On {cost}, these boards do not tell {best} from {_and(close)}: {margin}.{rest}"

    @property
    def verdicts(self) -> list[str]:
        if not self.samples.boards:
            return ["No board is left on which to compare the encodings. Give harder ones."]
        found = list(filter(None, [*map(self.verdict, _WORDS), self._explanation()]))
        return found or ["Fewer than two encodings have figures, so there is no winner."]

    def _explanation(self) -> str:
        """How often size, and how often propagation, foretold who refutes a board more cheaply."""
        cost = CONFLICTS if self.ranking(CONFLICTS) else SOLVER_TIME
        shares = []
        for words, measure in (
            ("fewer clauses", samples.CLAUSES),
            ("the smaller tree", samples.TREE),
        ):
            agreed = [
                each
                for pair in combinations(self.ranking(cost), 2)
                for each in self.samples.cheaper(*pair, measure) * self.samples.cheaper(*pair, cost)
                if each
            ]
            if agreed:
                shares.append(f"with {words} in {agreed.count(1):,} of {len(agreed):,} cases")
        if not shares:
            return ""
        return (
            f"Of two encodings on one board, the better on {_WORDS[cost][0]} is the one "
            f"{', and '.join(shares)}."
        )

    def notes(self) -> Iterator[str]:
        """What was left out or failed, and what a figure does not mean."""
        total = len(self.samples.boards) + sum(self.left_out.values())
        for reason, count in self.left_out.items():
            yield f"Left out {count:,} of {total:,} boards: {reason}."
        for entrant in self.entrants if self.records else ():
            yield from self._notes_on(entrant)
        with_clauses = [run for run in self.records if run.clauses]
        if with_clauses and all(run.scattered is None for run in with_clauses):
            advice = "" if find_spec("pysat") else "; it needs the 'sat' extra"
            yield f"Propagation was not measured{advice}."
        unlike = [
            name
            for name in _SHARED_OPTIONS
            if len({repr(getattr(run.config, name)) for run in self.records}) > 1
        ]
        if unlike:
            yield f"The entrants differ not only in their encoding, but in {_and(unlike)}."

    def _notes_on(self, entrant: str) -> Iterator[str]:
        runs, outcomes = self.samples.runs(entrant), self.samples.outcomes(entrant)
        if entrant in self.samples.in_doubt:
            yield f"{entrant} has a wrong or disputed answer, so it has no figures."
        for outcome, failed in _FAILED.items():
            if count := outcomes[outcome]:
                causes = (f": {run.reason}" for run in runs if run.outcome == outcome == "crash")
                yield f"{entrant} {failed} in {count:,} of {len(runs):,} runs{next(causes, '')}."
        models = {run.model for run in runs}
        if "lazy" in models:
            yield f"{entrant} is lazy: its size and propagation are those of its first formula."
        if "native" in models and self.samples.median(entrant, samples.VARIABLES):
            variables, constraints = (
                self.median_text(entrant, each) for each in (samples.VARIABLES, samples.CONSTRAINTS)
            )
            yield (
                f"{entrant} is written on CP-SAT's own constraints, so it has no clauses. CP-SAT "
                f"expands it to {variables} variables and {constraints} constraints."
            )

    def caption(self) -> str:
        boards = f"{count:,} boards" if (count := len(self.samples.boards)) > 1 else "one board"
        return (
            f"The row of {self.baseline} has medians over {boards}. "
            "\N{MULTIPLICATION SIGN} marks the geometric mean of the ratios to it."
        )

    def lines(self) -> list[str]:
        """The table, and the sentences under it."""
        sentences = self._sentences()
        if not self.samples.boards:
            return sentences
        table = [["encoding", *(column.measure.name for column in self.columns)], *self._cells()]
        spans = [" " * max(len(row[0]) for row in table)]
        for span, same in groupby(enumerate(self.columns, 1), lambda each: each[1].span):
            numbers = [number for number, _ in same]
            if len(numbers) == 1:
                table[0][numbers[0]] = table[0][numbers[0]].rjust(len(span))
            width = len("  ".join(max((row[n] for row in table), key=len) for n in numbers))
            spans.append(span.center(width, "-"))
        return ["  ".join(spans), *aligned(table, text_columns=1), self.caption(), "", *sentences]

    def _sentences(self) -> list[str]:
        return [*self.verdicts, *self.notes(), *self.alarms[:MOST_ALARMS]]

    def _cells(self) -> list[list[str]]:
        return [[e, *(self.cell(e, column) for column in self.columns)] for e in self.entrants]

    def __bool__(self) -> bool:
        return self.ok

    def __fspath__(self) -> str:
        if self.folder is None:
            raise UsageError("the comparison's runs were not kept; give compare an output folder")
        return str(self.folder)

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        heads = ["encoding", *(f"{span}: {measure.name}" for span, measure, _ in self.columns)]
        return as_html([heads, *self._cells()], [self.caption(), *self._sentences()])


def _margin(rival: str, best: str, more: str, ratio: Paired) -> str:
    if not ratio.boards:
        return f"no board gives a ratio of {rival} to {best}, as both spent nothing or one failed"
    reading = {"": "", "unclear": "about "}.get(ratio.reading, f"{ratio.reading} ")
    times = f"{reading}{ratio_text(ratio.speedup, ratio.reading)} times {more}"
    lost = f"{ratio.faster:,} of {ratio.boards:,} boards"
    return f"{rival} takes {times} as {best} to refute, and is behind on {lost}"


def _and(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
