"""Paired comparisons of two entrants, with boards as the unit and failures as censored costs."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

SIGNIFICANCE = 0.05
FEWEST_FOR_AN_INTERVAL = 5
Floats = NDArray[np.float64]
# How to read a speed-up, by whether the entrant and the baseline have censored costs.
_READINGS = {
    (False, False): "",
    (False, True): "at least",
    (True, False): "at most",
    (True, True): "unclear",
}
SIGNS = {"": "", "at least": "≥", "at most": "≤", "unclear": "≈"}


class Paired(NamedTuple):
    boards: int  # distinct boards that give a ratio
    faster: int
    slower: int
    censored: int
    speedup: float
    reading: str  # "at least", "at most" or "unclear" if censored costs make the speed-up a bound
    p: float
    log_error: float  # the standard error of the speed-up's logarithm

    def interval(self) -> tuple[float, float]:
        """Student's interval for the speed-up. It has no end on the side of a censored cost."""
        from scipy import special  # only reports have it

        margin = self.log_error * float(special.stdtrit(self.boards - 1, 1 - SIGNIFICANCE / 2))
        low, high = self.speedup / math.exp(margin), self.speedup * math.exp(margin)
        return (
            low if self.reading in ("", "at least") else math.nan,
            high if self.reading in ("", "at most") else math.nan,
        )


class Costs(NamedTuple):
    """The cost on each board lies from `least` to `most`, which a failure makes infinite."""

    least: Floats
    most: Floats

    def known(self) -> NDArray[np.bool_]:
        """The boards on which anything is known of the cost."""
        return (self.least > 0) | np.isfinite(self.most)


def paired(
    entrant: Costs, baseline: Costs, boards: NDArray[np.intp] | None = None, floor: float = 0
) -> Paired:
    """The geometric mean of the baseline's cost over the entrant's, and a two-sided sign test.

    A cost that is not known is censored: it counts as its `least`. A board gives no ratio if it is
    unknown who won it, or if it cost both nothing. Otherwise a cost below `floor` counts as that.
    Pairs with the same number in `boards` are not independent, and are averaged into one sample.
    """
    ordered = (entrant.most <= baseline.least) | (baseline.most <= entrant.least)
    used = ordered & ((entrant.least > 0) | (baseline.least > 0))
    ours, theirs = ((costs.least < costs.most)[used] for costs in (entrant, baseline))
    ratios = np.log(baseline.least[used].clip(floor) / entrant.least[used].clip(floor))
    board_of = (np.arange(len(used)) if boards is None else boards)[used]
    _, sample, pairs = np.unique(board_of, return_inverse=True, return_counts=True)
    gains = np.bincount(sample, ratios) / pairs
    count, faster, slower = len(gains), int((gains > 0).sum()), int((gains < 0).sum())
    enough = count >= FEWEST_FOR_AN_INTERVAL
    return Paired(
        boards=count,
        faster=faster,
        slower=slower,
        censored=len(set(sample[ours | theirs])),
        speedup=math.exp(gains.mean()) if count else math.nan,
        reading=_READINGS[bool(ours.any()), bool(theirs.any())],
        p=_sign_test(faster, slower),
        log_error=gains.std(ddof=1) / math.sqrt(count) if enough else math.nan,
    )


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


def ratio_text(value: float, reading: str) -> str:
    """With more decimals for smaller values. A bound is rounded outwards, so that it holds."""
    rounded = {"at least": np.floor, "at most": np.ceil}.get(reading, np.round)
    places = 3 if value < 0.1 else 2 if value < 100 else 0
    shown = rounded(round(value * 10**places, 6)) / 10**places
    return f"{shown:,.{places}f}" if shown or reading == "at least" else "<0.001"


def factor_text(value: float, reading: str = "") -> str:
    return f"{SIGNS[reading]}\N{MULTIPLICATION SIGN}{ratio_text(value, reading)}"
