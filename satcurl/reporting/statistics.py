"""Paired comparisons of two entrants, with boards as the unit and failures as censored times."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

RESAMPLES = 2000
FEWEST_FOR_AN_INTERVAL = 5
Times = NDArray[np.float64]


class Comparison(NamedTuple):
    boards: int  # that at least one of the two solved
    faster: int
    slower: int
    censored: int
    speedup: float
    # "at least" or "at most" if only one side was censored, "unclear" if both were.
    reading: str
    low: float
    high: float
    p: float


def compare(times: Times, baseline: Times, limit: float) -> Comparison:
    """A failed run only shows that it needs more than `limit`, so it counts as exactly that.

    The sign test needs only the order of each pair, which censoring does not hide.
    """
    informative = np.minimum(times, baseline) < limit
    times, baseline = times[informative], baseline[informative]
    ours, theirs = int((times >= limit).sum()), int((baseline >= limit).sum())
    gains = np.log(np.minimum(baseline, limit) / np.minimum(times, limit))
    faster, slower = int((gains > 0).sum()), int((gains < 0).sum())
    low = high = math.nan
    if len(gains) >= FEWEST_FOR_AN_INTERVAL:
        low, high = stats.bootstrap(
            (gains,),
            np.mean,
            n_resamples=RESAMPLES,
            batch=max(1, 1_000_000 // len(gains)),
            method="percentile",
            rng=np.random.default_rng(0),
        ).confidence_interval
    return Comparison(
        boards=len(gains),
        faster=faster,
        slower=slower,
        censored=ours + theirs,
        speedup=math.exp(gains.mean()) if len(gains) else math.nan,
        reading="unclear"
        if ours and theirs
        else "at most"
        if ours
        else "at least"
        if theirs
        else "",
        low=math.exp(low),
        high=math.exp(high),
        p=stats.binomtest(faster, faster + slower).pvalue if faster + slower else 1.0,
    )


def holm(p_values: Sequence[float]) -> Times:
    """Adjusted so that the chance of any false discovery among them stays at the chosen level."""
    order = np.argsort(p_values)
    scaled = np.asarray(p_values, float)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted
