"""Solving a long game in legs, from one checkpoint to the next.

A leg is a board of its own, so every encoding, pruning and back end can solve it: the position that
the legs before it left, with the goal moved onto the checkpoint's brick. Every plan hits that
brick, so the leg's optimum is a lower bound. If the leg's plan also stops on the checkpoint in the
real game, then by reach/checkpoints.py a shortest plan of the whole game begins with it.

The game's relaxed bound is the sum of its legs' bounds.
"""

from collections.abc import Callable, Sequence

from satcurl.puzzle.replay import replay
from satcurl.reach.checkpoints import Checkpoint
from satcurl.solving.search import Search


def solve_in_legs(
    search: Search, checkpoints: Sequence[Checkpoint], strategy: Callable[[Search], None]
) -> None:
    position, plan, relaxed = search.board, "", 0
    for checkpoint in [*checkpoints, None]:
        board = position.changed(position.start, checkpoint.brick) if checkpoint else position
        leg = search.leg(board, len(plan))
        if leg.relaxed_bound and search.relaxed_bound:
            search.relaxed_bound = max(search.relaxed_bound, relaxed + leg.relaxed_bound)
        strategy(leg)
        if leg.plan is None:
            search.raise_bound(search.limit + 1)
            return
        if checkpoint is None:
            search.accept(plan + leg.plan)
            return
        moves = replay(position, leg.plan).moves
        # The leg's goal can be entered from any side, and even while the stone touches it.
        if len(moves) == len(leg.plan) and (moves[-1].brick, moves[-1].stop) == checkpoint:
            broken = [move.brick for move in moves if move.brick]
            position = position.changed(checkpoint.stop, position.goal, broken)
            plan += leg.plan
            relaxed += leg.relaxed_bound or 0
