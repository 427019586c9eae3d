"""The shortest chains of legs. reach/checkpoints.py shows that their plans combine freely."""

from collections.abc import Callable
from contextlib import closing
from itertools import groupby, islice, product

from satcurl.errors import Stopped
from satcurl.reach.checkpoints import Leg
from satcurl.runtime.parallel import jobs_at_once
from satcurl.solving.leg_solvers import InRounds, OneByOne
from satcurl.solving.search import Search
from satcurl.solving.strategies import Strategy

# Legs with fewer bricks in all are solved before more processes would pay.
BRICKS_FOR_JOBS = 400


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
    jobs = jobs_at_once(search.method.jobs, len(legs))
    if jobs > 1 and sum(leg.board.brick_count for leg in legs) >= BRICKS_FOR_JOBS:
        try:
            with closing(InRounds(search, solve, plans_of, jobs)) as solver:
                while True:
                    chains = _chain(search, legs, solver, count)
                    if not solver.guessing:
                        return chains
                    solver.solve_a_round()
        except Stopped as stopped:
            if stopped.cause != "memory":  # one job alone has all the memory, and may succeed
                raise
    return _chain(search, legs, OneByOne(search, solve, plans_of), count)


def _chain(search: Search, legs: list[Leg], solver: OneByOne, count: int) -> list[str]:
    start, goal = search.board.start, search.board.goal
    last_use = {leg.first: leg.last for leg in legs}
    # For each checkpoint that a way goes on from: its shortest chains, and the pruning's bound.
    chains, relaxed = {start: [""]}, {start: 0}
    for last, arriving in groupby(legs, lambda leg: leg.last):
        # The first leg to arrive limits the length of the others. So begin with one whose plan is
        # known, or else with the one whose start is reached soonest.
        starters = [leg for leg in arriving if leg.first in chains]
        starters.sort(key=lambda leg: (not solver.has_plan(leg), len(chains[leg.first][0])))
        for leg in starters:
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
        if not solver.guessing:
            search.raise_bound(min((len(each[0]) for each in chains.values()), default=0))
    if goal in chains and not solver.guessing:
        search.relaxed_bound = relaxed[goal] or None
    return chains.get(goal, [])
