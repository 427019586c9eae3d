"""What is known about a game's optimum."""

from collections.abc import Callable

from satcurl.errors import CheckFailed


class Bounds:
    """No plan is shorter than `lower`, and `plan` is the shortest found within `limit` throws.

    `watch` is called whenever either improves.
    """

    def __init__(self, limit: int) -> None:
        self.limit, self.lower = limit, 1
        self.plan: str | None = None
        self.relaxed_bound: int | None = None  # what `lower` would be without the solver
        self.watch: Callable[[Bounds], object] = lambda bounds: None

    def done(self) -> bool:
        return self.lower > self.limit or (self.plan is not None and len(self.plan) == self.lower)

    def raise_bound(self, lower: int) -> None:
        if lower > self.lower:
            self.lower = lower
            self.watch(self)

    def accept(self, plan: str) -> None:
        if len(plan) < self.lower:
            cause = f"the solver found {plan!r} after claiming at least {self.lower} throws"
            raise CheckFailed(cause, plan=plan)
        if len(plan) < (len(self.plan) if self.plan else self.limit + 1):
            self.plan = plan
            self.watch(self)
