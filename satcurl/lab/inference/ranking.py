"""From the evidence of several boards to the kinds of inference missed most, and their lines."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from satcurl.formula.tracing import Place
from satcurl.lab.inference.partings import Evidence, Kind, Miss, Pattern
from satcurl.puzzle.board import Board

MOST_KINDS, MOST_LINES = 2, 4
# A second kind, or a further line, is shown only if it has this share of the first one's weight.
WORTH_SHOWING = 0.2


class Question(NamedTuple):
    """Whether the board can be won in so many throws. `source` says where it is from."""

    board: Board
    max_throws: int
    source: str


class Ranked(NamedTuple):
    """A kind of inference, with the partings at which it is missed and its smallest example."""

    partings: int
    places: list[Place]
    question: Question
    example: Miss


def most_missed(evidence: Mapping[Question, Evidence]) -> list[Ranked]:
    """A further kind counts only where it is missed for another line than the kinds before it."""
    partings = [each for found in evidence.values() for each in found.partings]
    ranked: list[Ranked] = []
    while len(ranked) < MOST_KINDS:
        counts = Counter(kind for each in partings for kind in {p.kind for p in each})
        if not counts:
            break
        kind = max(sorted(counts, key=str), key=counts.__getitem__)
        if ranked and counts[kind] < WORTH_SHOWING * ranked[0].partings:
            break
        patterns = Counter(each for parting in partings for each in parting if each.kind == kind)
        places = _telling_lines(patterns, evidence)
        ranked.append(Ranked(counts[kind], places, *_example(kind, places, evidence)))
        partings = [
            {p for p in each if p.kind != kind and p.places.isdisjoint(places[:1])}
            for each in partings
        ]
    return [each._replace(places=each.places[: MOST_LINES // len(ranked)]) for each in ranked]


def _telling_lines(
    patterns: Counter[Pattern], evidence: Mapping[Question, Evidence]
) -> list[Place]:
    """A line tells much if the missed inferences use it, and the shared ones can do without it.

    Counting uses alone would favour the lines that every inference needs.
    """
    uses: Counter[Place] = Counter()
    for pattern, count in patterns.items():
        uses.update(dict.fromkeys(pattern.places, count))

    def weight(place: Place) -> tuple[float, int]:
        missed = 1 + sum(found.loses_missed[place] for found in evidence.values())
        shared = sum(found.loses_shared[place] for found in evidence.values())
        return uses[place] * missed / (missed + shared), missed

    places = sorted(sorted(uses), key=weight, reverse=True)
    return [each for each in places if weight(each)[0] >= WORTH_SHOWING * weight(places[0])[0]]


def _example(
    kind: Kind, places: list[Place], evidence: Mapping[Question, Evidence]
) -> tuple[Question, Miss]:
    """It uses the first line. If possible, its throws lead to no contradiction."""
    examples = (
        (question, miss)
        for question, found in evidence.items()
        for pattern, miss in found.smallest.items()
        if pattern.kind == kind and pattern.places.issuperset(places[:1])
    )
    return min(examples, key=lambda each: (each[1].size(), len(each[0].board.grid)))
