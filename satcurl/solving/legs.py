"""The shortest chains of legs. reach/checkpoints.py shows that their plans combine freely."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import groupby, islice, product

from satcurl.errors import Stopped
from satcurl.reach.checkpoints import Leg
from satcurl.runtime.parallel import jobs_at_once
from satcurl.solving.leg_solvers import OneByOne, WithWorkers
from satcurl.solving.search import Search
from satcurl.solving.strategies import Strategy

# The work grows with the bricks times the bricks per leg. Below this, processes do not pay.
WORK_FOR_JOBS = 15_000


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
    jobs, alone = jobs_at_once(search.method.jobs, len(legs)), OneByOne(search, solve, plans_of)
    chain = partial(_chain, count=count)
    if jobs > 1 and search.board.brick_count**2 / len(legs) >= WORK_FOR_JOBS:
        try:
            with closing(WithWorkers(alone, legs, chain, jobs)) as solver:
                return chain(legs, solver)
        except Stopped as stopped:
            if stopped.cause != "memory":  # idle workers hold some, so one job alone may succeed
                raise
    return chain(legs, alone)


def _chain(legs: list[Leg], solver: OneByOne, count: int) -> list[str]:
    """Chains begin at the board's start or, in a worker's stretch, at each way into it."""
    search, goal = solver.search, solver.search.board.goal
    last_use = {leg.first: leg.last for leg in legs}
    starts = last_use.keys() - {leg.last for leg in legs}
    # For each checkpoint that a way goes on from: its shortest chains, and the pruning's bound.
    chains, relaxed = {start: [""] for start in starts}, dict.fromkeys(starts, 0)
    for last, arriving in groupby(legs, lambda leg: leg.last):
        reached = {leg: len(chains[leg.first][0]) for leg in arriving if leg.first in chains}
        for leg in solver.in_order(reached):
            befores, rivals, limit = chains[leg.first], chains.get(last, []), search.limit
            if rivals:
                limit = len(rivals[0]) - 1 if count == 1 else len(rivals[0])
            if (before := len(befores[0])) >= limit:
                continue
            plans, bound = solver.solved(leg, before, limit)
            bound += relaxed[leg.first]
            relaxed[last] = min(bound, relaxed.get(last, bound))
            if plans:
                ties = [chain for chain in rivals if len(chain) == before + len(plans[0])]
                found = map("".join, islice(product(befores, plans), count))
                chains[last] = sorted({*ties, *found})[:count]
        chains = {cell: each for cell, each in chains.items() if last_use.get(cell) != last}
        search.raise_bound(min((len(each[0]) for each in chains.values()), default=0))
    if goal in chains:
        search.relaxed_bound = relaxed[goal] or None
    return chains.get(goal, [])
