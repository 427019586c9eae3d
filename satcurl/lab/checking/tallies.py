"""What a cross-check found, and how it is shown."""

import html
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from satcurl.puzzle.board import Board


class Diagnosis(NamedTuple):
    """Why a model and the rules disagree, and the (file, line) pairs that are to blame."""

    text: str
    lines: tuple[tuple[str, int], ...] = ()


@dataclass(frozen=True)
class Counterexample:
    """An input on which the code under test is wrong. `str` gives the whole account."""

    boards: list[Board]
    part: str  # encoding, pruning, strategy, program, or the name of a board
    says: str
    expected: str
    minimal: bool  # whether shrinking ran to its end
    account: str = field(repr=False)
    # The (file, line) of each constraint that helped to rule out a legal plan.
    lines: list[tuple[str, int]] = field(default_factory=list)

    def __str__(self) -> str:
        return self.account


@dataclass
class Tally:
    """One suite of boards. Those that could not be checked are counted by the reason."""

    name: str
    boards: int
    agreed: int = 0
    unchecked: Counter[str] = field(default_factory=Counter)
    failure: Counterexample | None = None

    def count(self, unchecked: str | None = None) -> None:
        """One more board that agrees, or that is unchecked for this reason."""
        if unchecked:
            self.unchecked[unchecked] += 1
        else:
            self.agreed += 1

    @property
    def finished(self) -> bool:
        return bool(self.failure) or self.agreed + self.unchecked.total() == self.boards

    def __str__(self) -> str:
        if self.failure:
            return f"{self.name}: FAILED. {self.failure}"
        agreed = "1 board agrees" if self.agreed == 1 else f"{self.agreed:,} boards agree"
        others = (f"; {count:,} unchecked, as {why}" for why, count in self.unchecked.items())
        return f"{self.name}: {agreed}{''.join(others)}"


class Watchers(NamedTuple):
    on_board: Callable[[Tally], object] = lambda tally: None  # after each board
    on_stage: Callable[[str], object] = lambda stage: None  # such as "random, pruning both"


@dataclass(frozen=True, repr=False)
class Crosscheck:
    """The result of `satcurl.crosscheck`. It is true if it has `passed`."""

    subject: str
    scope: str
    suites: list[Tally]
    stopped: bool = False  # a limit or a crash left a board undecided

    @property
    def failure(self) -> Counterexample | None:
        return self.suites[-1].failure

    @property
    def agreed(self) -> int:
        return sum(suite.agreed for suite in self.suites)

    @property
    def unchecked(self) -> int:
        return sum(suite.unchecked.total() for suite in self.suites)

    @property
    def passed(self) -> bool:
        return self.failure is None and self.agreed > 0 and not self.stopped

    def __bool__(self) -> bool:
        return self.passed

    def conclusion(self) -> str:
        """The line after those of the suites. A failure needs none."""
        if self.failure or not self.agreed:
            return "" if self.failure else f"no board could be checked for {self.subject}"
        boards = self.agreed + self.unchecked
        share = f" on {self.agreed:,} of {boards:,} boards" if self.unchecked else ""
        return f"{self.subject} agrees with the oracle{share} ({self.scope})"

    def __repr__(self) -> str:
        finished = (str(suite) for suite in self.suites if suite.finished)
        return "\n".join([*finished, self.conclusion()]).rstrip()

    def _repr_html_(self) -> str:
        pictures = (board._repr_svg_() for board in (self.failure.boards if self.failure else []))
        return f"<pre>{html.escape(repr(self))}</pre>{''.join(pictures)}"
