"""What a pruning level must provide."""

from typing import Protocol

from satcurl.reach.facts import Reach


class Pruning(Protocol):
    """What is known about one board's plans before any solver runs."""

    def bound(self, limit: int) -> int | None:
        """No plan is shorter than this: `limit + 1` if none fits the limit, None for no claim."""

    def longest(self, horizon: int) -> int:
        """The horizon, or less if no plan at all is longer than that."""

    def unroll(self, shortest: int, horizon: int) -> Reach:
        """The facts of all plans of `shortest` to `horizon` throws, given none is shorter."""
