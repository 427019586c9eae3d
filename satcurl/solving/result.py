"""The answer for one board, and how it was reached."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from satcurl.pictures.display import Drawable
from satcurl.pictures.figure import Figure
from satcurl.puzzle.board import Board
from satcurl.puzzle.replay import describe_plan, replay

if TYPE_CHECKING:
    from satcurl.answers.explanation import Explanation

Status = Literal["optimal", "unreachable", "feasible", "unknown"]
OracleCheck = Literal["agrees", "out of budget", "off"]
JSON_VERSION = 1


@dataclass(frozen=True)
class Result(Drawable):
    """docs/commands.md describes each field."""

    status: Status
    throws: int | None
    plan: str | None
    lower_bound: int
    oracle: OracleCheck
    board: Board = field(repr=False)
    decided_by: Literal["solver", "bound"] | None = field(repr=False)
    relaxed_bound: int | None = field(repr=False)
    variables: int = field(repr=False)
    constraints: int = field(repr=False)
    stopped_by: str | None = field(repr=False)
    reason: str | None = field(repr=False)
    config: dict[str, Any] = field(repr=False)
    calls: list[dict[str, Any]] = field(repr=False)
    seconds: dict[str, float] = field(repr=False, compare=False)
    # The rest is added by `Questions`, once the solver has answered.
    plans: list[str] | None = field(default=None, repr=False)
    all_plans_listed: bool | None = field(default=None, repr=False)
    _explain: "Callable[[Result], Explanation] | None" = field(
        default=None, repr=False, compare=False
    )

    @property
    def decided(self) -> bool:
        return self.status in ("optimal", "unreachable")

    @property
    def answer(self) -> str:
        """As the contest prints it: the throws, -1, or ? if a limit left the board undecided."""
        return {"optimal": str(self.throws), "unreachable": "-1"}.get(self.status, "?")

    @cached_property
    def why(self) -> "Explanation | None":
        """What lies beyond the limit if the answer is -1. It is worked out on first use."""
        return self._explain(self) if self._explain and self.status == "unreachable" else None

    def figure(self) -> Figure:
        if self.why:
            return self.why.figure()
        if not self.plan:
            return Figure(self.board, (), f"Undecided: {self.reason}")
        proved = "the fewest" if self.decided else f"at least {self.lower_bound} needed"
        moves = replay(self.board, self.plan).moves
        return Figure(self.board, moves, f"{describe_plan(self.plan)} ({proved})")

    def to_dict(self) -> dict[str, Any]:
        """The object that `satcurl solve --json` prints."""
        left_out = {"board", "_explain"}
        if self.plans is None:
            left_out |= {"plans", "all_plans_listed"}
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in left_out}
        return {"format": JSON_VERSION, "name": self.board.name, **values}
