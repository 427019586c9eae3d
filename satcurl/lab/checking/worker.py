"""The child process in which a checker runs, so that the code under test cannot harm its caller.

One child serves many boards, as a fork costs more than a small solve. It reports back between
comparisons, so that the limits on each can be enforced from outside.
"""

import os
import time
from collections.abc import Callable, Iterator

from satcurl.errors import Stopped
from satcurl.lab.checking.checker import Checker
from satcurl.lab.checking.truth import Truth
from satcurl.puzzle.board import Board
from satcurl.runtime.children import Child
from satcurl.runtime.guard import prints_to_stderr
from satcurl.runtime.limits import cap_default_allowance

# Quick comparisons under one pruning share a request, until it has taken this long.
BATCH_SECONDS = 0.02


class Worker:
    def __init__(self, checker: Checker) -> None:
        self._checker, config = checker, checker.config
        runs_user_code = any(each.runs_user_code for each in [config, *checker.chosen])
        self._needs_child = (
            config.time_limit or config.memory_limit or (runs_user_code and hasattr(os, "fork"))
        )
        self._child: Child[str | None] | None = None
        self._comparisons: Iterator[str] = iter(())

    def compare(
        self, board: Board, truth: Truth, as_chosen: bool, on_pruning: Callable[[str], object]
    ) -> None:
        """Raises Mismatch at a fault, and Stopped at a limit."""
        config = self._checker.config
        if not self._needs_child:
            with prints_to_stderr():
                for name in self._checker.comparisons(board, truth, as_chosen):
                    on_pruning(name)
            return
        child = self._child = self._child or Child(self._compare_on)
        try:
            pruning = child.call(config.limits(), (board, truth, as_chosen))
            while pruning is not None:
                on_pruning(pruning)
                pruning = child.call(config.limits(), pruning, grace=BATCH_SECONDS)
        except Stopped:
            self.close()
            raise

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None

    def _compare_on(self, request: tuple[Board, Truth, bool] | str) -> str | None:
        """Begin a board, or go on under a pruning. Returns the next pruning, if any is left."""
        if mib := self._checker.config.memory_limit:
            cap_default_allowance(mib)  # a model that cannot fit is then refused before it is built
        if isinstance(request, tuple):
            self._comparisons = self._checker.comparisons(*request)
        until = time.monotonic() + BATCH_SECONDS
        for pruning in self._comparisons:
            if pruning != request or time.monotonic() > until:
                return pruning
        return None
