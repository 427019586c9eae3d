"""Paired comparisons of two entrants, with boards as the unit and failures as censored costs."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

SIGNIFICANCE = 0.05
FEWEST_FOR_AN_INTERVAL = 5
Floats = NDArray[np.float64]


class Costs(NamedTuple):
    """The cost on each board lies from `least` to `most`, which a failure makes infinite."""

    least: Floats
    most: Floats

    def known(self) -> NDArray[np.bool_]:
        """The boards on which anything is known of the cost."""
        return (self.least > 0) | np.isfinite(self.most)

    def on(self, boards: NDArray[Any]) -> "Costs":
        return Costs(self.least[boards], self.most[boards])


class Paired(NamedTuple):
    """An entrant against a baseline. Each board is won, lost, tied, or left open by failures."""

    won: int
    lost: int
    tied: int
    open: int
    # For each board, the least and the most that the logarithm of the ratio can be.
    lows: Floats
    highs: Floats

    @property
    def boards(self) -> int:
        return len(self.lows)

    @property
    def low(self) -> float:
        """The geometric mean of the ratios lies from `low` to `high`."""
        return math.exp(self.lows.mean()) if self.boards else 0

    @property
    def high(self) -> float:
        return math.exp(self.highs.mean()) if self.boards else math.inf

    @property
    def reading(self) -> str:
        """How to read `ratio`: "" if it is exact, "at least", "at most", or "unclear" if NaN."""
        if self.low == self.high:
            return ""
        if self.low > 0 and self.high >= 1:
            return "at least"
        return "at most" if self.high < math.inf else "unclear"

    @property
    def ratio(self) -> float:
        return {"at most": self.high, "unclear": math.nan}.get(self.reading, self.low)

    @property
    def p(self) -> float:
        """Of a two-sided sign test. An open board counts against whoever leads."""
        lead, rest = max(self.won, self.lost), min(self.won, self.lost) + self.open
        return _sign_test(lead, rest) if lead > rest else 1.0

    def interval(self) -> tuple[float, float]:
        """Student's interval for the ratio. Of a bound, it has only that end."""
        from scipy import special  # only reports have it

        if self.boards < FEWEST_FOR_AN_INTERVAL or self.reading == "unclear":
            return math.nan, math.nan
        logs = self.highs if self.reading == "at most" else self.lows
        error = logs.std(ddof=1) / math.sqrt(self.boards)
        margin = math.exp(error * float(special.stdtrit(self.boards - 1, 1 - SIGNIFICANCE / 2)))
        return (
            math.nan if self.reading == "at most" else self.ratio / margin,
            math.nan if self.reading == "at least" else self.ratio * margin,
        )

    def orders(self) -> Floats:
        """For each board: -1 if the entrant won it, 1 if it lost, 0 for a tie, and NaN if open."""
        return _orders(self.lows, self.highs)


def paired(
    entrant: Costs, baseline: Costs, floor: float, boards: NDArray[np.intp] | None = None
) -> Paired:
    """The entrant's cost over the baseline's, on every board. A cost below `floor` counts as that.

    No board is left out, as the rest would favour whoever fails on the hard ones. Pairs with the
    same number in `boards` are not independent, and are averaged into one sample.
    """
    least, most, base_least, base_most = (np.log(each.clip(floor)) for each in entrant + baseline)
    board_of = np.arange(len(least)) if boards is None else boards
    _, sample, pairs = np.unique(board_of, return_inverse=True, return_counts=True)
    lows, highs = (np.bincount(sample, e) / pairs for e in (least - base_most, most - base_least))
    won, lost, tied = (int((_orders(lows, highs) == order).sum()) for order in (-1, 1, 0))
    return Paired(won, lost, tied, len(lows) - won - lost - tied, lows, highs)


def _orders(lows: Floats, highs: Floats) -> Floats:
    return np.select([highs < 0, lows > 0, lows == highs], [-1, 1, 0], math.nan)


def _sign_test(won: int, lost: int) -> float:
    boards, ways, tail = won + lost, 1, 0
    for rarer in range(min(won, lost) + 1):
        tail += ways
        ways = ways * (boards - rarer) // (rarer + 1)
    return min(1.0, 2 * tail / (1 << boards))


def holm(p_values: Sequence[float]) -> Floats:
    """Adjusted so that the chance of any false discovery among them stays at the chosen level."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted


def boards_needed(tests: int) -> int:
    """With fewer, none of so many sign tests is significant, even if one side wins every board."""
    return math.floor(math.log2(2 * tests / SIGNIFICANCE)) + 1
