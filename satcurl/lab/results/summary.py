"""What a bench found: a table of outcomes, and what needs attention."""

import html
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from satcurl.lab.results.folder import Results
from satcurl.lab.results.labels import groups, switched_off
from satcurl.lab.results.record import OUTCOMES, Record

if TYPE_CHECKING:
    from satcurl.lab.entrants.entrant import Entrant

MOST_ALARMS = 20


class Row(NamedTuple):
    """`unchecked` counts those of the solved runs that nothing confirms or contradicts."""

    family: str
    entrant: str
    runs: int
    solved: int
    timeout: int
    memory: int
    crash: int
    wrong: int
    unchecked: int
    par2: float


class Summary:
    """The study's runs, judged with all that their folder holds. It is also the folder's path."""

    def __init__(
        self,
        results: Results,
        records: Sequence[Record],
        left_out: Mapping[str, int],
        entrants_by_key: "Mapping[str, Entrant]",
    ) -> None:
        """`left_out` counts the boards that got no run, by the reason."""
        self.entrants_by_key = entrants_by_key  # by identity, as they ran
        self.folder, self.records = results.folder, list(records)
        self.results, self.left_out = results, dict(left_out)
        self.alarms = [alarm.text for alarm in results.alarms_about(run.entrant for run in records)]
        self.crashes = {
            results.labels[record.entrant]: record.reason
            for record in records
            if record.outcome == "crash"
        }
        # A name that the user gave is kept as it is, so it does not say what its entrant lacks.
        heads = list({record.entrant: record for record in records}.values())
        self._unlike = [
            f"{head.entrant_name} runs with {lacking}, unlike other entrants"
            for head in heads
            if head.entrant_name and (lacking := switched_off(head, heads))
        ]
        cells = defaultdict(list)
        for record, group in zip(records, groups(records)):
            cells[group, results.labels[record.entrant]].append(record)
        rows = (_row(group, label, runs, results) for (group, label), runs in cells.items())
        self.rows = sorted(rows, key=lambda row: (row.family, row.par2))

    @property
    def ok(self) -> bool:
        """Whether no answer is wrong or disputed. Some may still be unchecked."""
        return not self.alarms

    @property
    def unchecked(self) -> dict[str, int]:
        """For each entrant, the number of its answers that nothing confirmed."""
        counts: Counter[str] = Counter()
        for row in self.rows:
            counts[row.entrant] += row.unchecked
        return dict(counts)

    def notes(self) -> list[str]:
        """The crashes, the unchecked answers and the alarms, in sentences."""
        notes = [f"{label} crashed: {reason}" for label, reason in self.crashes.items()]
        notes += self._unlike
        if counts := [f"{n:,} of {label}" for label, n in self.unchecked.items() if n]:
            notes.append(
                "unchecked answers, which no oracle, known optimum or independent entrant "
                f"confirmed: {', '.join(counts)}"
            )
        notes += self.alarms[:MOST_ALARMS]
        if more := len(self.alarms[MOST_ALARMS:]):
            notes.append(f"and {more:,} more such alarms")
        return notes

    def lines(self) -> list[str]:
        return aligned(self._table(), text_columns=2)

    def _table(self) -> list[list[str]]:
        rows = [[*map(str, row[:-1]), f"{row.par2:.4f}"] for row in self.rows]
        return [[*Row._fields[:-1], "PAR2 (s)"], *rows]

    def __bool__(self) -> bool:
        return self.ok

    def __fspath__(self) -> str:
        return str(self.folder)

    def __repr__(self) -> str:
        return "\n".join([*self.lines(), *self.notes()])

    def _repr_html_(self) -> str:
        return as_html(self._table(), self.notes())


def aligned(table: list[list[str]], text_columns: int) -> list[str]:
    """A line for each row. The columns after the first `text_columns` are set flush right."""
    widths = [max(map(len, column)) for column in zip(*table)]
    return [
        "  ".join(
            text.ljust(width) if index < text_columns else text.rjust(width)
            for index, (text, width) in enumerate(zip(row, widths))
        )
        for row in table
    ]


def as_html(table: list[list[str]], notes: list[str]) -> str:
    def cells(tag: str, texts: list[str]) -> str:
        return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

    head, *body = table
    rows = "".join(f"<tr>{cells('td', row)}</tr>" for row in body)
    return f"<table><tr>{cells('th', head)}</tr>{rows}</table>{cells('p', notes)}"


def _row(group: str, label: str, runs: list[Record], results: Results) -> Row:
    judged = list(map(results.assessment, runs))
    outcomes = Counter(each.outcome for each in judged)
    return Row(
        group,
        label,
        len(runs),
        **{outcome: outcomes[outcome] for outcome in OUTCOMES},
        unchecked=sum(each.standing == "unchecked" for each in judged),
        par2=sum(map(results.par2, runs)) / len(runs),
    )
