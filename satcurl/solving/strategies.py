"""Horizon strategies: which models to build, and what to ask of each."""

import math
from collections.abc import Callable, Iterator

from satcurl.solving.model import is_crowded
from satcurl.solving.search import Search

# Shorter games cost less to solve whole than to split.
LONG_GAME = 40
# Up to this many throws in the longest possible plan, and this many times the bound, one model of
# the whole game costs less than the windows that would lead up to it.
SMALL_GAME, NEAR_THE_END = 50, 2.5
# The further the bound has come, the likelier it is that no plan exists. So any game is finished
# in one model once the rest is at most these shares of the square of that way, and of the bound.
REST_OF_SQUARE, REST_OF_BOUND = 0.2, 0.25


def legs(search: Search) -> None:
    """Like `windows`, but a long game is split at checkpoints, and each leg minimised alone."""
    # Crowded boards seldom have checkpoints, so they first get their chance of a narrow model.
    if search.relax(math.inf if is_crowded(search.board) else LONG_GAME):
        for _ in _windows(search):
            if search.lower >= LONG_GAME:
                break
    if search.done():
        return
    from satcurl.reach.checkpoints import checkpoints
    from satcurl.solving.legs import solve_in_legs

    if found := search.timed("prune", checkpoints, search.board, search.limits):
        solve_in_legs(search, found, windows)
    else:
        search.relax()
        windows(search)


def windows(search: Search) -> None:
    """Minimise with the objective over a window of horizons, widened while it holds no plan."""
    for _ in _windows(search):
        pass


def _windows(search: Search) -> Iterator[None]:
    """Yields before each window that is not narrow."""
    while not search.done():
        search.try_narrow()
        if not search.done():
            yield
            with search.unrolled(_end_of_window(search)) as unrolled:
                unrolled.minimize()


def _end_of_window(search: Search) -> int:
    # The optimum is mostly near the bound, and each spare throw makes a model much larger and
    # harder. So a window reaches ahead by only half of the way that the bound has come.
    come = search.lower - (search.relaxed_bound or 1)
    if come < 2:
        return search.lower
    rest = min(REST_OF_SQUARE * come**2, REST_OF_BOUND * search.lower)
    near = int(max(search.lower + rest, min(SMALL_GAME, NEAR_THE_END * search.lower)))
    longest = min(search.longest(near + 1), search.board.throw_limit(None))
    return longest if longest <= near else search.lower + come // 2


def single(search: Search) -> None:
    """One model, unrolled to the throw limit and minimised with the objective."""
    with search.unrolled(search.limit) as unrolled:
        unrolled.minimize()


def ascending(search: Search) -> None:
    """Ask for a plan at each horizon from the bound up; incremental solvers keep their model."""
    while not search.done():
        headroom = 2 + search.lower // 4 if search.incremental else 0
        with search.unrolled(search.lower + headroom) as unrolled:
            while not search.done() and search.lower <= unrolled.horizon:
                unrolled.ask(search.lower)


def descending(search: Search) -> None:
    """Find any plan, then ask for shorter ones; incremental solvers keep their model."""
    while not search.done():
        with search.unrolled(len(search.plan) - 1 if search.plan else search.limit) as unrolled:
            unrolled.ask(unrolled.horizon)
            while search.incremental and search.plan and not search.done():
                unrolled.ask(len(search.plan) - 1)


def decide(search: Search) -> None:
    """Only ask whether the throw limit is enough. Studies use this to fix the horizon."""
    search.relax()
    if not search.done():
        with search.unrolled(search.limit) as unrolled:
            unrolled.ask(unrolled.horizon)


Strategy = Callable[[Search], None]
DEFAULT_STRATEGY = "legs"
STRATEGIES: dict[str, Strategy] = {
    "legs": legs,
    "windows": windows,
    "single": single,
    "ascending": ascending,
    "descending": descending,
}
