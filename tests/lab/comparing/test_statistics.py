import math

import numpy as np
import pytest
from scipy import stats

from satcurl.lab.comparing.statistics import Costs, boards_needed, holm, paired


def compare(ours, theirs, limit, boards=None):
    """Their times over ours. Those above the limit are failures."""
    costs = (Costs(np.minimum(t, limit), np.where(t < limit, t, math.inf)) for t in (ours, theirs))
    return paired(*reversed(list(costs)), 1e-9, boards)


def test_a_clear_speed_up():
    found = compare(np.ones(8), np.array([2.0, 8.0] * 4), limit=10)
    assert found.ratio == pytest.approx(4) and 2 < found.interval()[0] < 4 < found.interval()[1] < 8
    assert (found.lost, found.won, found.reading) == (8, 0, "")
    assert found.p == pytest.approx(2 / 2**8)


@pytest.mark.parametrize(("faster", "slower"), [(1, 0), (3, 3), (2, 9), (40, 21)])
def test_the_sign_test_is_the_binomial_test(faster, slower):
    times = np.array([1.0] * faster + [3.0] * slower + [2.0])
    expected = stats.binomtest(faster, faster + slower).pvalue
    assert compare(times, np.full(len(times), 2.0), limit=10).p == pytest.approx(expected)


def test_timeouts_are_censored():
    found = compare(np.array([1, 1, math.inf]), np.array([10.0, math.inf, math.inf]), limit=10)
    assert (found.boards, found.lost, found.open, found.reading) == (3, 2, 1, "unclear")
    assert math.isnan(found.ratio) and found.p == 1
    found = compare(np.array([1.0, 1]), np.array([5, math.inf]), limit=20)
    assert (found.ratio, found.reading) == (pytest.approx(10), "at least")


@pytest.mark.parametrize("boards", [5, 10, 40])
@pytest.mark.parametrize("repeats", [1, 3])
def test_the_interval_covers_95_percent(boards, repeats):
    """The repeats of a board share most of their ratio, as runs at several throw limits do."""
    rng, covered = np.random.default_rng(boards), 0
    numbers = np.arange(boards).repeat(repeats)
    for _ in range(1000):
        ours, theirs = rng.lognormal(size=(2, boards))[:, numbers]
        noise = rng.lognormal(sigma=0.1, size=len(numbers))
        found = compare(ours, 3 * theirs * noise, math.inf, numbers)
        low, high = found.interval()
        covered += low < 3 < high
    assert 930 <= covered <= 970


def test_equal_entrants_are_seldom_told_apart():
    rng = np.random.default_rng(1)
    found = [compare(*rng.lognormal(size=(2, 30)), limit=3) for _ in range(1000)]
    assert sum(each.p < 0.05 for each in found) <= 55


def test_the_correction_for_many_comparisons():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_censoring_leaves_only_the_end_of_the_interval_that_holds():
    quick, slow = np.array([1.0, 2, 3, 1, 2, 3]), np.array([5.0, *[math.inf] * 5])
    worse, better = compare(slow, quick, limit=10), compare(quick, slow, limit=10)
    assert math.isnan(worse.interval()[0]) and worse.ratio < worse.interval()[1]
    assert math.isnan(better.interval()[1]) and better.interval()[0] == pytest.approx(
        1 / worse.interval()[1]
    )
    neither = compare(np.r_[slow, quick], np.r_[quick, slow], limit=10)
    assert math.isnan(neither.interval()[0]) and math.isnan(neither.interval()[1])


def test_two_counts_of_zero_are_a_tie():
    ours, theirs = (Costs(np.array(c), np.array(c)) for c in ([0.0, 0, 2], [0.0, 16, 8]))
    found = paired(theirs, ours, floor=1)
    assert (found.boards, found.lost, found.tied, found.ratio) == (3, 2, 1, pytest.approx(4))


@pytest.mark.parametrize("tests", [1, 3, 9, 15])
def test_the_boards_that_significance_needs(tests):
    def clean_sweep(boards):
        return holm([compare(np.ones(boards), np.full(boards, 2.0), limit=10).p] * tests)[0]

    assert clean_sweep(boards_needed(tests)) < 0.05 <= clean_sweep(boards_needed(tests) - 1)
