"""Horizon strategies: which models to build, and what to ask of each."""

from collections.abc import Callable, Iterator
from contextlib import closing

from satcurl.solving.search import Search

# If no plan can be longer than this many throws, nor than this many times the lower bound, one
# model of the whole game costs less than the windows that would lead up to it.
SMALL_GAME, NEAR_THE_END = 50, 2.5


def legs(search: Search) -> None:
    """As `windows`, with splitting and idle steps switched on."""
    # Choosing this name switches them on. The main loop then runs the windows itself, so this line
    # runs only when a user's strategy calls it.
    windows(search)


def windows(search: Search) -> None:
    """Minimise with the objective over a window of horizons, widened while it holds no plan."""
    for _ in refuted_windows(search):
        pass


def refuted_windows(search: Search) -> Iterator[int]:
    """Solve one window after the other, and yield the horizon of each that held no plan."""
    first, has_narrow_models = search.lower, False
    while not search.done():
        if search.try_narrow():
            has_narrow_models = True
            if not search.done():
                yield search.lower
        if search.done():
            return
        # Windows widen as the lower bound rises. A narrow model of the next horizon is far cheaper
        # than a wide window, so where there are such models, only the solver's gains widen it.
        since = (search.relaxed_bound or 1) if has_narrow_models else first
        end = _end_of_window(search, search.lower - since)
        if search.lower > first:  # the bound is tried before any guess, as it is often exact
            end = max(end, search.likely_optimum)
        with search.unrolled(end) as unrolled:
            unrolled.minimize()
        if not search.done():
            yield search.lower - 1


def _end_of_window(search: Search, gained: int) -> int:
    # The optimum is mostly near the pruning's bound, and each spare throw makes a model much larger
    # and harder. So a window reaches ahead by only half of the throws gained since that bound.
    if not (ahead := gained // 2):
        return search.lower
    near = int(min(SMALL_GAME, NEAR_THE_END * search.lower))
    longest = min(search.longest(near + 1), search.board.throw_limit(None))
    return longest if longest <= near else search.lower + ahead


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
    if search.done():
        return
    with closing(search.model_of(search.whole_game_facts(search.limit))) as unrolled:
        unrolled.ask(unrolled.horizon)
    if not search.plan:
        search.raise_bound(search.limit + 1)  # spans may have fewer steps, and hold every plan


Strategy = Callable[[Search], None]
DEFAULT_STRATEGY = "legs"
WINDOW_STRATEGIES = ("legs", "windows")
STRATEGIES: dict[str, Strategy] = {
    "legs": legs,
    "windows": windows,
    "single": single,
    "ascending": ascending,
    "descending": descending,
}
