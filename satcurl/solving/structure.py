"""Finding the structure of a long game in its graph of hits: its legs, or else its spans."""

from functools import cached_property
from typing import TYPE_CHECKING

from satcurl.reach.facts import Reach
from satcurl.solving.search import Search

if TYPE_CHECKING:
    from satcurl.reach.checkpoints import Leg
    from satcurl.reach.graph import HitGraph

# The graph of hits is explored from a queue. That is cheap while the queue is at most this long.
CHEAP_WIDTH = 500
# Idle steps pay only if no span is longer than this many steps, or this share of the lower bound.
LONGEST_SPAN, SPAN_SHARE = 25, 0.5


class StructureFinder:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._graph_untried = search.method.legs or search.method.idles

    def find(self, width: float) -> "list[Leg] | Reach | None":
        """Explore until the queue is longer than `width`. A finished graph is looked at once."""
        if not self._graph_untried:
            return None
        return self._search.log.timed("prune", self._explore, width)

    @cached_property
    def _graph(self) -> "HitGraph":
        from satcurl.reach.graph import HitGraph

        return HitGraph(self._search.board, self._search.limits)

    def _explore(self, width: float) -> "list[Leg] | Reach | None":
        graph, method = self._graph, self._search.method
        if not graph.explore(width):
            return None
        from satcurl.reach.checkpoints import legs_of
        from satcurl.reach.spans import longest_span, unroll_in_spans

        self._graph_untried, parts = False, graph.parts()
        if method.legs and (legs := legs_of(graph, parts)):
            return legs
        short_span = min(LONGEST_SPAN, SPAN_SHARE * self._search.lower)
        # With no part on a way to the goal, the spans hold no win, which decides the board.
        if not parts or (method.idles and longest_span(graph, parts) <= short_span):
            return unroll_in_spans(graph, parts)
        return None
