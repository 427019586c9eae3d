"""The shortest chains of legs. reach/checkpoints.py shows that their plans combine freely."""

from collections.abc import Callable
from itertools import groupby, islice, product
from typing import NamedTuple

from satcurl.reach.checkpoints import Leg
from satcurl.solving.search import Search
from satcurl.solving.strategies import Strategy

# On a leg with more bricks than this, a wrong guess at spare throws could flood the model.
SMALL_LEG = 300


class _Solved(NamedTuple):
    bound: int  # the pruning's, before any model
    optimum: int


def solve_in_legs(search: Search, legs: list[Leg], solve: Strategy) -> None:
    if chains := shortest_chains(search, legs, solve, 1, lambda leg: [leg.plan or ""]):
        search.accept(chains[0])
    else:
        search.raise_bound(search.limit + 1)


def shortest_chains(
    search: Search,
    legs: list[Leg],
    solve: Strategy,
    count: int,
    plans_of: Callable[[Search], list[str]],
) -> list[str]:
    """The alphabetically first `count` shortest chains from the start to the goal, or any one.

    `plans_of` gives the first `count` shortest plans of a leg that has been solved.
    """
    start, goal = search.board.start, search.board.goal
    last_use = {leg.first: leg.last for leg in legs}
    # For each checkpoint that a way goes on from: its shortest chains, and the pruning's bound.
    chains, relaxed = {start: [""]}, {start: 0}
    earlier: list[_Solved] = []
    for last, arriving in groupby(legs, lambda leg: leg.last):
        # The leg with a head start comes first, so that it gives its rivals a low limit.
        starters = [leg for leg in arriving if leg.first in chains]
        for leg in sorted(starters, key=lambda leg: len(chains[leg.first][0])):
            befores, rivals, limit = chains[leg.first], chains.get(last, []), search.limit
            if rivals:
                limit = len(rivals[0]) - 1 if count == 1 else len(rivals[0])
            if (before := len(befores[0])) >= limit:
                continue
            piece = search.piece(leg.board, before, limit, legs=False)
            _solve_like_earlier_legs(piece, solve, earlier)
            bound = relaxed[leg.first] + (piece.relaxed_bound or 0)
            relaxed[last] = min(bound, relaxed.get(last, bound))
            if piece.plan:
                ties = [chain for chain in rivals if len(chain) == before + len(piece.plan)]
                found = map("".join, islice(product(befores, plans_of(piece)), count))
                chains[last] = sorted({*ties, *found})[:count]
        chains = {cell: each for cell, each in chains.items() if last_use.get(cell) != last}
        search.raise_bound(min((len(each[0]) for each in chains.values()), default=0))
    if goal in chains:
        search.relaxed_bound = relaxed[goal] or None
    return chains.get(goal, [])


def _solve_like_earlier_legs(leg: Search, solve: Strategy, earlier: list[_Solved]) -> None:
    """Guess that the gap is the widest so far, but that the leg is no longer than the longest.

    Too wide a window costs a few steps, and too narrow a one costs a whole further model.
    """
    if leg.board.brick_count > SMALL_LEG:
        solve(leg)
        return
    leg.relax()
    bound = leg.lower
    if earlier:
        widest_gap = max(each.optimum - each.bound for each in earlier)
        leg.likely_optimum = min(bound + widest_gap, max(each.optimum for each in earlier))
    solve(leg)
    if leg.plan:
        earlier.append(_Solved(bound, len(leg.plan)))
