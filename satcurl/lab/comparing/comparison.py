"""A comparison of encodings: a block for each family, as rows, as text and as HTML."""

import html
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from satcurl.errors import UsageError
from satcurl.lab.comparing import sentences
from satcurl.lab.comparing.block import Block
from satcurl.lab.comparing.columns import CLAUSES, COLUMNS, CPSAT_VARIABLES, VARIABLES, Measure
from satcurl.lab.comparing.lineup import lineup
from satcurl.lab.comparing.sentences import TIMES, quoted
from satcurl.lab.results.folder import Results
from satcurl.lab.results.record import Record
from satcurl.lab.results.summary import MOST_ALARMS, aligned, as_html

if TYPE_CHECKING:
    from satcurl.lab.inference.finding import Finding

Row = dict[str, str | float | None]
_IN_ASCII = str.maketrans({TIMES: "x", "≥": ">=", "≤": "<="})
_WHEN_BUSY = "The solver's times may be inflated, but not its conflicts."
_HINT = "Add --why, or why=True in Python, to see what an encoding fails to infer."


class Comparison:
    """Prints as a table with its verdict. If the runs were kept, it is also their folder's path.

    `rows` has the table's figures, and `records` the runs on the boards that were compared. `why`
    has what each encoding fails to infer, if that was asked.
    """

    def __init__(
        self,
        results: Results,
        records: Sequence[Record],
        left_out: Mapping[str, int],
        baseline: str | None = None,
        folder: Path | None = None,
        named: Collection[str] = (),
    ) -> None:
        """The `baseline` and the entrants `named` take part even if they are earlier versions."""
        labels, self.folder = results.labels, folder
        chosen = lineup(results, records, [e for e in labels if labels[e] in (baseline, *named)])
        self.entrants = [labels[each] for each in chosen.entrants]
        self.baseline = baseline or next(iter(self.entrants), "")
        self.blocks = [
            Block(family, results, runs, self.entrants, self.baseline)
            for family, runs in chosen.families.items()
        ]
        compared = {run.key for block in self.blocks for run in block.records}
        self.records = [run for run in records if run.key in compared]
        self.left_out = dict(Counter(left_out) + chosen.left_out)
        self.alarms = [alarm.text for alarm in results.alarms_about(run.entrant for run in records)]
        self.columns = [each for each in COLUMNS if any(b.having(each) for b in self.blocks)]
        if VARIABLES in self.columns:
            self.columns = [each for each in self.columns if each != CPSAT_VARIABLES]
        self.why: list[Finding] = []
        self._labels, self._lineup = labels, chosen

    @property
    def ok(self) -> bool:
        """Whether no answer is wrong or disputed."""
        return not self.alarms

    @property
    def rows(self) -> list[Row]:
        """For each family and encoding, each column's median and its ratio to the baseline."""
        rows = []
        for block in self.blocks:
            for entrant in self.entrants:
                row: Row = {"family": block.family, "encoding": entrant}
                for measure in self.columns:
                    row |= medians(block, entrant, measure) | _ratios(block, entrant, measure)
                rows.append(row)
        return rows

    @property
    def verdicts(self) -> list[str]:
        if self.blocks:
            return [self.about(b, text) for b in self.blocks for text in sentences.verdicts(b)]
        unshared = "not every entrant has run them" in self.left_out
        advice = "Run them all on the same boards." if unshared else "Give harder ones."
        return [f"No board is left on which to compare the encodings. {advice}"]

    def with_clauses(self) -> list[str]:
        """The trusted encodings whose formulas are known, the best over all families first."""
        rankings = [block.ranking(block.cost) for block in self.blocks]
        known = {each for block in self.blocks for each in block.having(CLAUSES)}
        ranked = [each for each in sorted(known) if all(each in order for order in rankings)]
        return sorted(ranked, key=lambda each: sum(order.index(each) for order in rankings))

    def about(self, block: Block, sentence: str) -> str:
        """Of several families, a sentence names its own."""
        return f"Family {quoted(block.family)}: {sentence}" if len(self.blocks) > 1 else sentence

    @cached_property
    def block_notes(self) -> list[str]:
        return [self.about(block, text) for block in self.blocks for text in sentences.notes(block)]

    def notes(self) -> Iterator[str]:
        """Those that concern all blocks: what was left out, and why runs crashed."""
        total = sum(len(block.boards) for block in self.blocks) + sum(self.left_out.values())
        for reason, count in sorted(self.left_out.items()):
            yield f"Left out {count:,} of {total:,} boards: {reason}."
        if count := self._lineup.unmatched:
            yield f"Left out runs whose seed not every entrant has run on that board: {count:,}."
        if earlier := [self._labels[each] for each in self._lineup.earlier]:
            yield f"Left out {quoted(*earlier)}: compared earlier, on other boards or settings."
        crashes = (run for block in self.blocks for run in block.records if run.outcome == "crash")
        for entrant, run in {self._labels[run.entrant]: run for run in crashes}.items():
            yield f"{quoted(entrant)} crashed: {run.reason}"

    def lines(self, encoding: str | None = None) -> list[str]:
        """Each block's table and sentences, in characters that the terminal's `encoding` has."""
        lines = []
        for block in self.blocks:
            table = [[_legible(text, encoding) for text in row] for row in self._cells(block)]
            heads = ["encoding", *(measure.name for measure in self.columns)]
            lines += self._with_spans([heads, *table])
            lines += [*self._caption(block), "", *self._sentences(block), ""]
        for paragraph in filter(None, [self._ending(), *(e.text.split("\n") for e in self.why)]):
            lines += [*paragraph, ""]
        return [_legible(line, encoding) for line in lines[:-1]]

    def _with_spans(self, table: list[list[str]]) -> list[str]:
        spans = [" " * max(len(row[0]) for row in table)]
        for span, same in groupby(enumerate(self.columns, 1), lambda each: each[1].span):
            numbers = [number for number, _ in same]
            if len(numbers) == 1:
                table[0][numbers[0]] = table[0][numbers[0]].rjust(len(span))
            width = len("  ".join(max((row[n] for row in table), key=len) for n in numbers))
            spans.append(span.center(width, "-"))
        return ["  ".join(spans), *aligned(table, text_columns=1)]

    def _cells(self, block: Block) -> list[list[str]]:
        return [[e, *(sentences.cell(block, e, c) for c in self.columns)] for e in self.entrants]

    def _caption(self, block: Block) -> list[str]:
        return [*sentences.caption([block], self.columns), sentences.legend(self.baseline)]

    def _sentences(self, block: Block) -> list[str]:
        return [*sentences.verdicts(block), *sentences.notes(block)]

    def _ending(self) -> list[str]:
        busy = sentences.busy_machine(self.records, _WHEN_BUSY)
        nothing = [] if self.blocks else self.verdicts
        hint = [_HINT] if not self.why and self._conflicts_differ() else []
        return [*nothing, *self.notes(), *busy, *self.alarms[:MOST_ALARMS], *hint]

    def _conflicts_differ(self) -> bool:
        best, *others = self.with_clauses() or [""]
        pairs = (block.pair(each, best, block.cost) for block in self.blocks for each in others)
        return any(pair.tied < pair.boards for pair in pairs)

    def __bool__(self) -> bool:
        return self.ok

    def __fspath__(self) -> str:
        if self.folder is None:
            raise UsageError("the comparison's runs were not kept; give compare an output folder")
        return str(self.folder)

    def __repr__(self) -> str:
        return "\n".join(self.lines(getattr(sys.stdout, "encoding", None)))

    def _repr_html_(self) -> str:
        heads = ["encoding", *(f"{measure.span}: {measure.name}" for measure in self.columns)]
        blocks = (
            as_html([heads, *self._cells(b)], [*self._caption(b), *self._sentences(b)])
            for b in self.blocks
        )
        why = (f"<pre>{html.escape(finding.text)}</pre>" for finding in self.why)
        return "".join([*blocks, as_html([[]], self._ending()), *why])


def medians(block: Block, entrant: str, measure: Measure) -> Row:
    """A median that is only a bound has a key of its own, so that no program takes it for exact."""
    least, most = block.median(entrant, measure) or (None, None)
    return {
        measure.key: least if least == most else None,
        f"{measure.key} at least": least,
        f"{measure.key} boards": None if least is None else int(block.covered(measure).sum()),
    }


def _ratios(block: Block, entrant: str, measure: Measure) -> Row:
    ratio, reading = block.ratio(entrant, measure) or (None, "")
    both: Row = {f"{measure.key} ratio": ratio, f"{measure.key} reading": reading}
    return both if measure.has_ratio else {}


def _legible(text: str, encoding: str | None) -> str:
    """A stream would escape what its encoding lacks, after the columns were aligned."""
    encoding = encoding or "utf-8"
    if text.encode(encoding, "replace").decode(encoding) != text:
        text = text.translate(_IN_ASCII)
    return text.encode(encoding, "backslashreplace").decode(encoding)
