"""Choosing a certificate's cuts. Soundness does not depend on this module.

The masks of legs_v3.py are spread without counting throws, until nothing changes. That gives a
graph of cells and throws which holds every game. At a good cut the past no longer matters: no way
on to the goal meets a brick that may or may not be gone there. Then the legs' optima add up.
"""

from collections import defaultdict
from collections.abc import Iterator

from satcurl.lab.certificates.legs_v3 import Layer, Rink

# The work that one round of `_spread` may take, on average. On a board of rooms all rounds take
# about the same. On an open board they grow, and there are no cuts to find.
THROWS_PER_ROUND = 4000
Throw = tuple[int, int]  # its stop, and the bricks that it crosses or hits


def choose_cuts(rink: Rink) -> list[int]:
    """The cells where ways meet and their past stops mattering, in the order of the game."""
    masks, throws = _spread(rink)
    into = defaultdict(list)
    for cell, leaving in throws.items():
        for stop, met in leaving:
            into[stop].append((cell, met))
    future, changed = {rink.goal: 0}, {rink.goal}
    while changed:
        stops, changed = changed, set()
        for stop in stops:
            for cell, met in into[stop]:
                if (bricks := future.get(cell, 0) | future[stop] | met) != future.get(cell):
                    future[cell] = bricks
                    changed.add(cell)
    del future[rink.goal]
    fresh = {cell for cell in future if not future[cell] & masks[cell][0] & ~masks[cell][1]}
    # A cut is of no use if the only throw into it comes from another candidate.
    cuts = [cell for cell in fresh if len(into[cell]) > 1 or {c for c, _ in into[cell]} - fresh]
    return sorted(cuts, key=lambda cell: (masks[cell][0].bit_count(), cell))


def _spread(rink: Rink) -> tuple[Layer, dict[int, list[Throw]]]:
    """Each cell's masks and throws, or none if they spread too widely."""
    masks, throws = {rink.start: (0, 0)}, {}
    bits: dict[int, int] = {}
    changed, budget = {rink.start}, 0
    while changed:
        cells, changed, budget = changed - {rink.goal}, set(), budget + THROWS_PER_ROUND
        for cell in cells:
            may, must = masks[cell]
            throws[cell] = list(_throws(rink, bits, cell, may, must))
            if (budget := budget - len(throws[cell])) < 0:
                return {}, {}
            for stop, met in throws[cell]:
                old_may, old_must = old = masks.get(stop, (0, -1))
                masks[stop] = old_may | may | met, old_must & (must | met)
                if masks[stop] != old:
                    changed.add(stop)
    return masks, throws


def _throws(rink: Rink, bits: dict[int, int], cell: int, may: int, must: int) -> Iterator[Throw]:
    for step in rink.steps:
        target, met = rink.obstacle(cell, step), 0
        while rink.grid[target] == "#":
            bit = bits.get(target) or bits.setdefault(target, 1 << len(bits))
            met |= bit
            if not must & bit and target - step != cell:
                yield target - step, met
            if not may & bit:
                break
            target = rink.obstacle(target, step)
        if target == rink.goal:
            yield target, met
