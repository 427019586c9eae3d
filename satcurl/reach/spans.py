"""The whole game unrolled with idle steps: each part of the graph of hits gets a span of steps.

The spans follow each other in the order of the parts, and a last step is for the winning throw. The
stone makes its throws in a part at the beginning of that part's span, and then waits. So a hit has
a variable in a few steps only, however many throws were spent before it.

Soundness. A plan passes the parts in their order, and in each it breaks no more bricks than the
part has, which is the length of the span. So every plan fits, and in exactly one way.
"""

import math
from collections.abc import Iterator

from satcurl.errors import Stopped
from satcurl.puzzle.board import Board
from satcurl.reach.facts import Approach, Reach, Step, check_facts
from satcurl.reach.graph import MOST_BRICKS, HitGraph, Part
from satcurl.reach.trimming import trimmed
from satcurl.runtime.limits import Limits


def longest_span(graph: HitGraph, parts: list[Part]) -> int:
    return max(_length(_hits(graph, part)) for part in parts)


def spans_of(board: Board, limits: Limits) -> Reach:
    """`unroll_in_spans`, however long the spans are."""
    graph = HitGraph(board, limits)
    if not graph.explore(math.inf):
        raise Stopped("memory", f"a model with idle steps takes up to {MOST_BRICKS:,} bricks")
    return unroll_in_spans(graph, graph.parts())


def unroll_in_spans(graph: HitGraph, parts: list[Part]) -> Reach:
    """The facts of all plans, of any length."""
    board, last = graph.board, len(parts)
    slides = _Slides(graph, parts)
    # Where the stone may rest, and the last span in which it can be thrown from there.
    resting = {board.start: slides.follow(board.start, 0)}
    steps: list[Step] = []
    facts = 0
    for n, part in enumerate(parts):
        if not (hits := _hits(graph, part)):
            continue
        for stop in {brick - board.offsets[d] for brick, d in hits}:
            resting[stop] = max(resting.get(stop, n), slides.follow(stop, n))
        cells = set(resting)
        resting = {cell: until for cell, until in resting.items() if until > n}
        step = Step(0, cells, hits, slides.crossings[n], (), cells, waits=set(resting))
        facts += _length(hits) * step.size()
        check_facts(facts, graph.limits)
        steps += [step._replace(resumes=place == 0) for place in range(_length(hits))]
        closing = [hit for hit in hits if hit[0] - board.offsets[hit[1]] in resting]
        steps[-1] = steps[-1]._replace(hits=closing)
    steps.append(Step(0, set(resting), (), slides.crossings[last], slides.wins, ()))
    numbered = [step._replace(t=t) for t, step in enumerate(steps)]
    return trimmed(Reach(board, numbered, graph.limits, graph.ahead))


def _hits(graph: HitGraph, part: Part) -> list[Approach]:
    return [meeting[:2] for meeting in part.meetings if graph.is_hit(meeting)]


def _length(hits: list[Approach]) -> int:
    return len({brick for brick, _ in hits})


class _Slides:
    """Collects, for each span, the bricks that the throws which end in it may cross."""

    def __init__(self, graph: HitGraph, parts: list[Part]) -> None:
        self._graph, self._parts = graph, parts
        self._part_of = {each: n for n, part in enumerate(parts) for each in part.meetings}
        self.crossings: list[set[Approach]] = [set() for _ in range(len(parts) + 1)]
        self.wins = [each[:2] for each in self._part_of if each[0] == graph.board.goal]

    def follow(self, cell: int, earliest: int) -> int:
        """Note the throws from a cell, and return the last span in which one of them ends."""
        self._graph.limits.check_time()
        last = earliest
        for span, crossed in self._throws(cell):
            self.crossings[span].update(crossed)
            last = max(last, span)
        return last

    def _throws(self, cell: int) -> Iterator[tuple[int, list[Approach]]]:
        graph = self._graph
        for meeting in graph.first_meetings(cell):
            crossed: list[Approach] = []
            while (n := self._part_of.get(meeting)) is not None:
                obstacle, d, _ = meeting
                if obstacle == graph.board.goal:
                    yield len(self._parts), crossed
                    break
                if graph.is_hit(meeting):
                    yield n, crossed
                if not self._parts[n].may & graph.bits[obstacle]:
                    break
                crossed.append((obstacle, d))
                meeting = graph.ahead[d][obstacle], d, True
