"""Running a pruning rule, whose code is called long after its `prune` has returned."""

from typing import Any, cast

from satcurl.plugins.plugin import Plugin
from satcurl.puzzle.board import Board
from satcurl.reach import Pruning
from satcurl.runtime.limits import Limits


def pruning_from(plugin: Plugin, board: Board, limits: Limits) -> Pruning:
    with plugin.running():
        pruning: Pruning = plugin.function(board, limits)
    return pruning if plugin.builtin else cast(Pruning, _UsersPruning(plugin, pruning))


class _UsersPruning:
    """Passes each call on as a call of the plug-in."""

    def __init__(self, plugin: Plugin, pruning: Pruning) -> None:
        self._plugin, self._pruning = plugin, pruning

    def __getattr__(self, name: str) -> Any:
        with self._plugin.running():
            member = getattr(self._pruning, name)

        def call(*arguments: Any) -> Any:
            with self._plugin.running():
                return member(*arguments)

        return call if callable(member) else member
