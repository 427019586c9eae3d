"""Horizon strategies: which models to build, and what to ask of each."""

from collections.abc import Callable

from satcurl.solving.search import Search

# Up to this many throws in the longest possible plan, and this many times the bound, one model of
# the whole game costs less than the windows that would lead up to it.
SMALL_GAME, NEAR_THE_END = 50, 2.5


def windows(search: Search) -> None:
    """Minimise with the objective over a window of horizons, widened while it holds no plan."""
    # The optimum is mostly near the bound, and each spare throw makes a model much larger and
    # harder. So a window reaches ahead by only half of the way that the bound has come.
    first, longest = search.lower, search.board.throw_limit(None)
    while not search.done():
        ahead = (search.lower - first) // 2
        to_the_end = ahead and longest <= min(SMALL_GAME, NEAR_THE_END * search.lower)
        with search.unrolled(longest if to_the_end else search.lower + ahead) as unrolled:
            unrolled.minimize()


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
    with search.unrolled(search.limit) as unrolled:
        unrolled.ask(unrolled.horizon)


Strategy = Callable[[Search], None]
DEFAULT_STRATEGY = "windows"
STRATEGIES: dict[str, Strategy] = {
    "windows": windows,
    "single": single,
    "ascending": ascending,
    "descending": descending,
}
