"""The method by which a board is solved. docs/how-it-works.md defines its terms.

If the lower bound is too low because of one room, a larger horizon adds variables everywhere.
Legs, idle steps and the last room add them only in that room, but finding those takes time too. So
satcurl looks harder for them as the windows grow more costly.
"""

import math
from collections.abc import Iterable
from contextlib import closing

from satcurl.errors import Stopped
from satcurl.reach.facts import Reach
from satcurl.solving.search import Search
from satcurl.solving.strategies import WINDOW_STRATEGIES, refuted_windows
from satcurl.solving.structure import CHEAP_WIDTH, StructureFinder

# With fewer throws, or fewer facts in all models so far, solving whole is quicker than splitting.
LONG_GAME, FEW_FACTS = 50, 4000
# Once the refuted horizon has risen by this much, exploring the whole graph of hits costs less
# than the next windows.
LATE_RISE = 2


class MainLoop:
    """The method on one board. Each step does nothing once the board is decided."""

    def __init__(self, search: Search) -> None:
        self._search, self._finder = search, StructureFinder(search)
        self._first_refuted = math.inf
        self._last_room_untried = search.method.last_room

    def run(self, refuted_horizons: Iterable[int]) -> None:
        """The whole method. Each item is the horizon of a window that has just held no plan."""
        search = self._search
        if not search.relax(up_to=LONG_GAME):
            self._try_structure(CHEAP_WIDTH)
        if not search.done():
            search.relax()
        for horizon in refuted_horizons:
            self._first_refuted = min(self._first_refuted, horizon)
            is_late = horizon >= self._first_refuted + LATE_RISE
            if is_late or search.facts_so_far >= FEW_FACTS:
                self._try_structure(CHEAP_WIDTH)
                self._try_last_room()
            if is_late:
                self._try_structure(math.inf)

    def _try_structure(self, width: float) -> None:
        """Decide the board in legs, or with idle steps, if it allows either."""
        search = self._search
        if search.done() or not (structure := self._finder.find(width)):
            return
        if isinstance(structure, Reach):
            search.limit = min(search.limit, structure.horizon)  # the spans hold every plan
            with closing(search.model_of(structure)) as model:
                model.minimize()
        else:
            from satcurl.solving.legs import solve_in_legs

            solve_in_legs(search, structure, solve)

    def _try_last_room(self) -> None:
        if self._last_room_untried and not self._search.done():
            from satcurl.solving.last_room_game import bound_by_last_room

            self._last_room_untried = False
            bound_by_last_room(self._search, solve)


def solve(search: Search) -> None:
    """Decide the board, or raise Stopped."""
    loop, strategy = MainLoop(search), search.method.strategy
    if strategy.builtin and strategy.name in WINDOW_STRATEGIES:
        loop.run(refuted_windows(search))  # in place of the strategy's function
        return
    # Any other strategy runs its own loop, and this one takes a turn after each refuted model.
    loop.run([])
    search.on_refuted = lambda horizon: loop.run([horizon])
    try:
        if not search.done():
            with strategy.running():
                strategy.function(search)
    finally:
        search.on_refuted = None  # a cycle would keep the pruning's memory from being freed
    if not search.done():
        raise Stopped("crash", f"the {strategy} returned before the board was decided")
