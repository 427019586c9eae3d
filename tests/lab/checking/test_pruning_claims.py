"""An unsound pruning is caught, and its false claim is named."""

import re

import pytest

from faulty import on_suite
from satcurl.kit import BRICK
from satcurl.puzzle.oracle import fewest_throws
from satcurl.reach import DEFAULT_LEVEL, LEVELS

pytestmark = pytest.mark.usefixtures("no_fork")


class Faulty:
    """The default pruning, but for what a subclass changes."""

    def __init__(self, each, limits):
        self.board, self.base = each, LEVELS[DEFAULT_LEVEL](each, limits)

    def __getattr__(self, name):
        return getattr(self.base, name)

    def without(self, kind, shortest, horizon, first=0):
        reach = self.base.unroll(shortest, horizon)
        reach.steps[first:] = [step._replace(**{kind: []}) for step in reach.steps[first:]]
        return reach


class BoundByDistance(Faulty):
    def bound(self, limit):
        return max(self.base.bound(limit), self.board.width // 2)


class BoundTooHighWhenLong(Faulty):
    def bound(self, limit):
        return (bound := self.base.bound(limit)) + (bound > 20)


class LongestOneShort(Faulty):
    def longest(self, horizon):
        return min(horizon, max(1, self.board.grid.count(BRICK)))


class NoCrossings(Faulty):
    def unroll(self, shortest, horizon):
        return self.without("crossings", shortest, horizon)


class WrongInWideLateWindows(Faulty):
    def unroll(self, shortest, horizon):
        first = 0 if 2 < shortest < horizon - 1 else horizon
        return self.without("stops", shortest, horizon, first)


class EveryBrickIsDue(Faulty):
    def unroll(self, shortest, horizon):
        reach = self.base.unroll(shortest, horizon)
        reach.steps[-1] = reach.steps[-1]._replace(due=self.board.bricks())
        return reach


class OnlyTheFirstWin(Faulty):
    """Sound for the optimum."""

    def unroll(self, shortest, horizon):
        return self.without("wins", shortest, horizon, fewest_throws(self.board, horizon) or 0)


@pytest.mark.parametrize(
    ("rule", "suite", "claim"),
    [
        (BoundByDistance, "tiny", r"bound\(1\) is 2"),
        (BoundTooHighWhenLong, "long games", r"bound\(2\d\) is 2\d"),
        (EveryBrickIsDue, "tiny", r".* by making it due at step 0"),
        (LongestOneShort, "tiny", r"longest\(2\) is 1"),
        (NoCrossings, "tiny", r"unroll\(1, 2\) drops row ., column ., heading ., from the cross"),
        (WrongInWideLateWindows, "random", r"unroll\(3, 5\) drops .* from the stops of step 0"),
    ],
)
@pytest.mark.parametrize("optimum_only", [False, True])
def test_an_unsound_pruning_is_caught(rule, suite, claim, optimum_only):
    failure = on_suite(suite, optimum_only, prune=rule).failure
    assert failure.part == "pruning" and failure.minimal
    assert re.match(claim, failure.says)


def test_a_pruning_may_drop_longer_plans_if_only_the_optimum_counts():
    assert "from the wins" in on_suite("random", prune=OnlyTheFirstWin).failure.says
    assert on_suite("random", optimum_only=True, first=20, prune=OnlyTheFirstWin).passed
