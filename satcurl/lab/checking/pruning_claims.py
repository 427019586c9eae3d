"""Holding a pruning's claims against known plans. No solver is needed, so any length is quick."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from satcurl.lab.checking.truth import Truth
from satcurl.puzzle.board import BRICK, LETTERS, Board
from satcurl.puzzle.replay import place, replay
from satcurl.reach import Pruning
from satcurl.reach.facts import Reach
from satcurl.runtime.limits import Limits
from satcurl.solving.config import Config

# Up to the first optimum every window is tried, and up to the second those at the range's ends.
ALL_WINDOWS, OUTER_WINDOWS = 6, 100
SPARE_THROWS = 3
# A weak pruning of a long game is slow, so one window of more facts than this is enough.
MANY_FACTS = 500_000


class FalseClaim(NamedTuple):
    claim: str
    truth: str


def false_claims(
    pruning: Pruning, board: Board, limit: int, truth: Truth, optimum_only: bool
) -> Iterator[FalseClaim]:
    """Ask for the bound and then for growing windows, in the order in which a search would."""
    bound = pruning.bound(limit)
    if not (plans := truth.plans_within(limit)):
        return
    optimum = len(plans[0])
    if bound is not None and bound > optimum:
        yield FalseClaim(f"bound({limit}) is {bound}", f"{plans[0]} wins in {optimum}")
    if optimum_only:
        plans = truth.plans_within(optimum)
    for horizon, shortest in _windows(optimum, limit):
        within = [plan for plan in plans if len(plan) <= horizon]
        if (longest := pruning.longest(horizon)) < len(within[-1]):
            wins = f"{within[-1]} wins in {len(within[-1])}"
            yield FalseClaim(f"longest({horizon}) is {longest}", wins)
        reach = pruning.unroll(shortest, horizon)
        call = f"unroll({shortest}, {horizon})"
        if reach.horizon != horizon:
            yield FalseClaim(f"{call} has {reach.horizon} steps", f"it needs {horizon}")
        first_dropped = {plan: next(dropped_facts(reach, plan), None) for plan in within}
        lost = {plan: fact for plan, fact in first_dropped.items() if fact}
        # A dominance rule may drop any plan but the last of the shortest ones.
        if not optimum_only or (len(lost) == len(within) and truth.listed_to >= optimum):
            for plan, fact in lost.items():
                yield FalseClaim(f"{call} drops {fact}", f"the plan {plan} needs it")
        if reach.size() > MANY_FACTS:
            break
    if not optimum_only and (longest := pruning.longest(limit)) < len(plans[-1]):
        yield FalseClaim(f"longest({limit}) is {longest}", f"{plans[-1]} wins in {len(plans[-1])}")


def _windows(optimum: int, limit: int) -> Iterable[tuple[int, int]]:
    """Horizons from the optimum up, with lower bounds that a search could have proved."""
    last = min(limit, optimum + SPARE_THROWS)
    if optimum > OUTER_WINDOWS:
        return [(optimum, optimum)] if last == optimum else [(last, optimum - 1), (last, 1)]
    if optimum <= ALL_WINDOWS:
        horizons = {*range(optimum, last + 1), min(limit, 2 * ALL_WINDOWS)}
        return product(sorted(horizons), range(1, optimum + 1))
    return product(sorted({optimum, min(limit, optimum + 1), last}), (1, optimum - 1, optimum))


def losses(config: Config, reach: Reach, plan: str, limits: Limits) -> Iterator[str]:
    """What a pruning does to lose a winning plan, given the `reach` that it has made."""
    yield from (f"drops {fact}" for fact in dropped_facts(reach, plan))
    if not config.plugins["prune"].builtin:
        pruning, horizon = config.pruning(reach.board, limits), reach.horizon
        if (bound := pruning.bound(horizon) or 0) > len(plan):
            yield f"says that bound({horizon}) is {bound}"
        if (longest := pruning.longest(horizon)) < len(plan):
            yield f"says that longest({horizon}) is {longest}"


def dropped_facts(reach: Reach, plan: str) -> Iterator[str]:
    """The facts that a winning plan needs and the steps rule out."""
    board, moves = reach.board, replay(reach.board, plan).moves
    broken_at = {move.brick: t for t, move in enumerate(moves)}
    for step in reach.steps:
        for due in step.due:
            if broken_at.get(due, reach.horizon) > step.t:
                yield f"the brick on {place(board, due)}, by making it due at step {step.t}"
    for step, (origin, d, stop, brick) in zip(reach.steps, moves):
        offset = board.offsets[d]
        passed = range(origin + offset, stop + offset, offset)
        headed = [("crossings", cell) for cell in passed if board.grid[cell] == BRICK]
        headed.append(("wins", stop) if brick is None else ("hits", brick))
        resting = [("origins", origin)] + ([] if brick is None else [("stops", stop)])
        for kind, cell in headed:
            if (cell, d) not in getattr(step, kind):
                fact = f"{place(board, cell)}, heading {LETTERS[d]},"
                yield f"{fact} from the {kind} of step {step.t}"
        for kind, cell in resting:
            if cell not in getattr(step, kind):
                yield f"{place(board, cell)} from the {kind} of step {step.t}"
