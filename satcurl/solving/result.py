"""The answer for one board, and how it was reached."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal

from satcurl.puzzle.board import Board

Status = Literal["optimal", "unreachable", "feasible", "unknown"]
Verdict = Literal["agrees", "out of budget", "off"]
JSON_VERSION = 1


@dataclass(frozen=True)
class Result:
    """docs/commands.md describes each field."""

    status: Status
    throws: int | None
    plan: str | None
    lower_bound: int
    oracle: Verdict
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

    @property
    def decided(self) -> bool:
        return self.status in ("optimal", "unreachable")

    @property
    def answer(self) -> str:
        """As the contest prints it: the throws, -1, or ? if a limit left the board undecided."""
        return {"optimal": str(self.throws), "unreachable": "-1"}.get(self.status, "?")

    def to_dict(self) -> dict[str, Any]:
        """The object that `satcurl solve --json` prints."""
        values = {f.name: getattr(self, f.name) for f in fields(Result) if f.name != "board"}
        return {"format": JSON_VERSION, "name": self.board.name, **values}
