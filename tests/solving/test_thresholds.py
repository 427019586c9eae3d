"""With every threshold set at random, small boards take all the paths that large ones do."""

import math
from collections import Counter
from random import Random

import pytest
from shapes import leaky_boards, pocket

import satcurl
from satcurl.lab.families.makers import deep, random_board
from satcurl.puzzle.oracle import OutOfBudget, fewest_throws
from satcurl.reach import graph, last_room, mutex, regression, sweep
from satcurl.solving import leg_solvers, legs, main_loop, search, strategies, structure

THRESHOLDS = {
    (sweep, "SMALL_LAYER"): [0, 0, 4, 256],
    (sweep, "SHORT_MASK"): [0, 10, 2000],
    (mutex, "WIDENINGS"): [(1, math.inf), (1, 2, 4, math.inf)],
    (mutex, "WIDE_FRONTIER"): [2, 25],
    (mutex, "SPARE_THROWS"): [0, 1, 4],
    (regression, "DETOUR"): [0, 2, 6],
    (regression, "MOST_STRAGGLERS"): [1, 3, 30],
    (graph, "MOST_BRICKS"): [10, 15_000, 15_000],
    (last_room, "MOST_BRICKS"): [8, 20, 64],
    (last_room, "SHARE_OF_BRICKS"): [0.2, 0.6, 1],
    (last_room, "MOST_DOORS"): [2, 4, 20],
    (search, "BOUND_STRIDE"): [1, 16],
    (search, "WIDE_STEP"): [0, 400],
    (main_loop, "LONG_GAME"): [0, 5, 50],
    (main_loop, "FEW_FACTS"): [0, 0, 4000],
    (structure, "CHEAP_WIDTH"): [0, 20, 500],
    (main_loop, "LATE_RISE"): [0, 2],
    (structure, "LONGEST_SPAN"): [0, 8, 25],
    (structure, "SPAN_SHARE"): [0.5, 100],
    (leg_solvers, "SMALL_LEG"): [0, 20, 300],
    (leg_solvers, "ROUND_GROWTH"): [1, 3],
    (leg_solvers, "STRETCHES_PER_JOB"): [0, 2, 100],
    (legs, "WORK_FOR_JOBS"): [0],
    (strategies, "SMALL_GAME"): [0, 50],
    (strategies, "NEAR_THE_END"): [1, 2.5],
}


def some_board(rng):
    side = rng.randint(7, 14)
    return rng.choice(
        [
            lambda: deep(rng, side, side, rng.uniform(0.4, 0.9)),
            lambda: random_board(rng, rng.randint(3, 6), 2 * side, rng.uniform(0.4, 0.7)),
            lambda: pocket(rng, rng.randint(6, 9), 4, rng.randint(1, 3)),
            lambda: leaky_boards(1, rng.random())[0],
        ]
    )()


def compare_with_the_oracle(seeds, monkeypatch, draw_board=some_board, jobs=1):
    """Returns how often each kind of model was solved."""
    paths = Counter()
    for seed in seeds:
        rng = Random(seed)
        board = draw_board(rng)
        try:
            best = fewest_throws(board, None, budget=20_000)
        except OutOfBudget:
            continue
        for (module, name), values in THRESHOLDS.items():
            monkeypatch.setattr(module, name, rng.choice(values))
        limit = rng.choice([None, None, best, best and best - 1])
        band = {"band": rng.randint(1, 2)}
        result = satcurl.solve(board, limit, prune_params=band, check="off", jobs=jobs)
        assert result.decided, seed
        assert result.throws == (best if limit in (None, best) else None), seed
        paths.update({k for k in ("narrow", "idle", "part") for call in result.calls if call[k]})
    return paths


@pytest.mark.parametrize("first", [0, 400])
def test_the_default_gives_the_oracles_answer_under_any_thresholds(first, monkeypatch):
    paths = compare_with_the_oracle(range(first, first + 400), monkeypatch)
    assert len(paths) == 3 and min(paths.values()) >= 5, paths


def test_several_jobs_give_the_oracles_answer_under_any_thresholds(monkeypatch):
    monkeypatch.setattr("satcurl.runtime.parallel.usable_cores", lambda: 3)
    paths = compare_with_the_oracle(
        range(60), monkeypatch, lambda rng: leaky_boards(1, rng.random())[0], jobs=3
    )
    assert paths["part"] >= 10, paths
