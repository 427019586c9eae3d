"""Pruning may only remove what no winning plan does."""

from itertools import pairwise

import pytest

from satcurl.families.sweep import Sweep
from satcurl.puzzle.board import BRICK
from satcurl.puzzle.replay import replay
from satcurl.puzzle.states import all_plans, optimum
from satcurl.reach.levels import LEVELS
from satcurl.runtime.limits import Limits
from support import DEEP, KNOTTY, board, random_boards


@pytest.fixture(scope="module")
def boards_and_plans():
    long_games = [*Sweep("knotty", [5, 6, "7x5"], count=4), KNOTTY]
    deep = Sweep("deep", [9], count=10, max_optimum=12)
    cases = [(each, 8) for each in random_boards(500, seed=2, largest=8)]
    cases += [(each, optimum(each) + slack) for each in [*long_games, *deep] for slack in (0, 2)]
    return [(each, horizon, all_plans(each, horizon)) for each, horizon in cases]


def assert_allowed(reach, plan):
    each = reach.board
    for step, move in zip(reach, replay(each, plan).moves):
        offset, d = each.offsets[move.direction], move.direction
        way = range(move.origin + offset, move.stop + offset, offset)
        crossed = tuple(cell for cell in way if each.grid[cell] == BRICK)
        assert move.origin in step.origins
        assert {(brick, d) for brick in crossed} <= set(step.crossings)
        if move.brick is None:
            assert (each.goal, d) in step.wins
        else:
            assert (move.brick, d) in step.hits
            assert move.stop in step.stops
        assert (move.origin, d, crossed, move.brick or each.goal) in reach.throws(step)


@pytest.mark.parametrize("level", LEVELS)
def test_every_plan_survives_and_respects_the_bounds(level, boards_and_plans):
    checked = 0
    for each, horizon, plans in boards_and_plans:
        if not plans:
            continue
        pruning, lengths = LEVELS[level](each, Limits()), sorted(map(len, plans))
        assert (pruning.bound(horizon) or 1) <= lengths[0]
        assert pruning.longest(horizon) >= lengths[-1]
        # Windows come in any order, and reuse what earlier ones worked out.
        for shortest, longest in ((lengths[0], lengths[0]), (1, horizon), (lengths[-1], horizon)):
            reach = pruning.unroll(shortest, longest)
            for plan in [plan for plan in sorted(plans) if shortest <= len(plan) <= longest][:25]:
                assert_allowed(reach, plan)
                checked += 1
    assert checked > 1000


def test_each_level_is_stronger_than_the_one_before(boards_and_plans):
    totals = [
        sum(
            level(each, Limits()).unroll(1, horizon).size() for each, horizon, _ in boards_and_plans
        )
        for level in LEVELS.values()
    ]
    assert all(weaker > stronger for weaker, stronger in pairwise(totals))
    bounds = [LEVELS[level](KNOTTY, Limits()).bound(100) for level in ("forward", "mutex")]
    assert bounds[0] < bounds[1]


def test_two_spare_throws_do_not_open_up_the_whole_board():
    pruning = LEVELS["mutex"](DEEP, Limits())
    horizon = pruning.bound(100) + 2
    everything = LEVELS["both"](DEEP, Limits()).unroll(horizon, horizon)
    assert pruning.unroll(horizon, horizon).size() < everything.size() / 50


def test_the_model_follows_the_reach_and_not_the_area():
    small = ["S.#.", "....", ".G#.", ".#.."]
    large = [row + "#." * 200 for row in small] + ["." * 404] * 400
    sizes = [
        LEVELS["mutex"](board("/".join(rows)), Limits()).unroll(1, 3).size()
        for rows in (small, large)
    ]
    assert sizes[0] == sizes[1] > 0
