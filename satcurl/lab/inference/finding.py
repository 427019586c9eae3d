"""What `compare --why` says of one encoding, as data and as text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from satcurl.lab.checking.blame import source_text
from satcurl.lab.checking.layout import paragraph
from satcurl.lab.comparing.sentences import quoted
from satcurl.lab.inference.partings import Evidence
from satcurl.lab.inference.ranking import Question, Ranked, most_missed
from satcurl.lab.inference.words import example_lines, kind_in_words, name_of
from satcurl.puzzle.board import Board


class Inference(NamedTuple):
    """A kind of inference that is missed, with its smallest example."""

    lines: list[tuple[str, int]]
    board: Board
    max_throws: int
    throws: dict[int, str]  # by step, the letter of the throw, or "-" for an idle step
    premises: list[str]
    conclusion: str | None  # None for a contradiction


@dataclass(frozen=True, repr=False)
class Finding:
    """It prints as its text. There is no `stronger` if the encoding could not be looked at."""

    encoding: str
    text: str
    stronger: str | None = None
    partings: int = 0
    inferences: Sequence[Inference] = ()

    @property
    def lines(self) -> list[tuple[str, int]]:
        """The stronger encoding's (file, line) pairs, the most telling first."""
        return list(dict.fromkeys(line for each in self.inferences for line in each.lines))

    def __repr__(self) -> str:
        return self.text


def finding_of(
    weak: str,
    strong: str,
    evidence: Mapping[Question, Evidence],
    where: str,
    file_name: Callable[[str], str],
) -> Finding:
    """`where` says which boards gave the evidence."""
    partings = sum(len(each.partings) for each in evidence.values())
    tried = f"{sum(each.tried for each in evidence.values()):,} sequences of throws"
    if any(each.scattered for each in evidence.values()):
        tried += ", some with gaps,"
    if not all(each.finished for each in evidence.values()):
        tried = f"a sample of {tried}"
    if not partings:
        text = f"{quoted(weak)} rules out all that {quoted(strong)} does, in {tried} on {where}."
        return Finding(weak, paragraph(text), strong)
    heading = (
        f"{quoted(weak)} parts from {quoted(strong)} {partings:,} times in {tried} on {where}: "
        f"there {quoted(strong)} rules a throw out without search, and {quoted(weak)} does not."
    )
    parts, inferences = [paragraph(heading)], []
    for ranked in most_missed(evidence):
        inferences.append(inference := _inference(ranked, file_name))
        misses = f"it misses {kind_in_words(ranked.example.conclusion)}"
        share = "all" if ranked.partings == partings else f"{ranked.partings:,}"
        rows = [f"In {share} of them {misses}. For example:"]
        rows += example_lines(ranked, quoted(strong), evidence[ranked.question].has_idle_steps)
        for place, (file, line) in zip(ranked.places, inference.lines):
            shown = PurePath(file).name if file == place.file else file
            rows.append(f"{shown}:{line}: {source_text(place)}")
        parts.append("\n".join(rows))
    return Finding(weak, "\n\n".join(parts), strong, partings, inferences)


def _inference(ranked: Ranked, file_name: Callable[[str], str]) -> Inference:
    (board, max_throws, _), miss = ranked.question, ranked.example
    return Inference(
        lines=[(file_name(place.file), place.line) for place in ranked.places],
        board=board,
        max_throws=max_throws,
        throws=dict(sorted(miss.throws)),
        premises=[name_of(each, board) for each in miss.premises],
        conclusion=miss.conclusion and name_of(miss.conclusion, board),
    )
