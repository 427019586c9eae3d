"""One contract for every encoding on every back end; the other axes are covered pairwise."""

from dataclasses import replace
from itertools import combinations, product

import pytest

import satcurl
from satcurl.backends import BACKENDS
from satcurl.formula.cnf import AT_MOST_ONE
from satcurl.lab.checking.checker import Checker
from satcurl.lab.families import known_optimum
from satcurl.lab.families.batch import Batch
from satcurl.lab.families.makers import every_board
from satcurl.plugins import ENCODING, builtin_names, load
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.replay import replay
from satcurl.reach.levels import LEVELS
from satcurl.solving.config import Config, backends_for
from satcurl.solving.strategies import STRATEGIES
from support import KNOTTY, RULES, board, random_boards


def checker_for(config, levels):
    return Checker(config, [replace(config, prune=level) for level in levels])


def pairwise_configurations():
    """Greedily, until every two values of two axes have met."""
    possible = [
        {"encoding": encoding, "backend": backend, "strategy": strategy, "prune": prune, "amo": amo}
        for encoding, strategy, prune in product(builtin_names(), STRATEGIES, LEVELS)
        for backend in backends_for(load(ENCODING, encoding))
        for amo in ([None] if backend == "cpsat" else AT_MOST_ONE)
    ]
    pairs = [set(combinations(options.items(), 2)) for options in possible]
    unmet, chosen = set().union(*pairs), []
    while unmet:
        best = max(range(len(possible)), key=lambda index: len(pairs[index] & unmet))
        chosen.append(possible[best])
        unmet -= pairs[best]
    return chosen


@pytest.fixture(scope="module")
def cases():
    short = [board(drawing) for drawing, _ in RULES] + random_boards(12, seed=3)
    long = [KNOTTY, *Batch("knotty", [5], count=1), *Batch("unsolvable", [5], count=2)]
    limits = [(each, 10) for each in short] + [(each, None) for each in long]
    return [(each, limit, fewest_throws(each, limit)) for each, limit in limits]


@pytest.mark.parametrize(
    "options", pairwise_configurations(), ids=lambda options: "-".join(map(str, options.values()))
)
def test_the_contract(options, cases, dimacs_solver):
    if options["backend"] == "external":
        options = {**options, "solver_command": dimacs_solver}
        cases = cases[::3]  # each call starts a process
    for seed, (each, limit, throws) in enumerate(cases):
        result = satcurl.solve(each, limit, check="off", seed=seed % 2, **options)
        assert result.throws == throws, str(each)
        assert result.status == ("optimal" if throws else "unreachable")
        assert result.lower_bound == (throws or (limit or each.throw_limit(None)) + 1)
        assert result.plan is None or replay(each, result.plan).fault is None
        assert result.decided_by == "solver" or (options["prune"] != "none" and not throws)
        assert (result.variables > 0) == (result.decided_by == "solver")


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("switch", "mark", "family"),
    [
        ("split", "part", Batch("relay", [6], count=1, room=4)),
        ("idle", "idle", Batch("gates", [8], count=1, solvable=True, weighted=True)),
    ],
    ids=["split", "idle"],
)
def test_the_contract_in_a_long_game(switch, mark, family, strategy):
    (each,) = family
    backend = "cadical" if strategy.endswith("scending") else "cpsat"
    options = {"strategy": strategy, "backend": backend, switch: True}
    result = satcurl.solve(each, None, check="off", **options)
    assert result.throws == result.lower_bound == known_optimum(each)
    assert replay(each, result.plan).fault is None
    assert result.decided_by == "solver" and all(call[mark] for call in result.calls)


@pytest.mark.parametrize("encoding", builtin_names())
def test_optima_and_whole_plan_sets_on_tiny_boards(encoding):
    checker = checker_for(Config(encoding=encoding), ["none", "mutex"])
    tiny = [each for size in [(4, 1), (1, 5), (2, 2), (3, 2)] for each in every_board(*size)]
    assert len(set(tiny)) == 48 + 160 + 48 + 480
    # The default gets all of them. The others take turns, so that each board meets one more.
    names = [name for name in builtin_names() if name != Config.encoding]
    for each in tiny[names.index(encoding) :: len(names)] if encoding in names else tiny:
        assert checker.mismatch(each, None) is None


@pytest.mark.parametrize("encoding", builtin_names())
def test_optima_and_whole_plan_sets_on_random_boards(encoding):
    checker = checker_for(Config(encoding=encoding), LEVELS)
    for each in random_boards(50, seed=4, largest=6):
        assert checker.mismatch(each, 8) is None


@pytest.mark.parametrize("backend", [name for name in BACKENDS if name != "external"])
def test_solvers_go_on_in_the_background_after_the_first_try(backend, monkeypatch):
    monkeypatch.setattr("satcurl.backends.pysat.FIRST_TRY_CONFLICTS", 1)
    monkeypatch.setattr("satcurl.backends.cpsat.FIRST_TRY_CONFLICTS", 0)
    result = satcurl.solve(KNOTTY, None, backend=backend, strategy="descending", prune="forward")
    assert result.throws == 19
    checker = checker_for(Config(backend=backend), ["none"])
    for each in random_boards(10, seed=5, largest=5):
        assert checker.mismatch(each, 6) is None


@pytest.mark.parametrize(("backend", "models"), [("cadical", 1), ("kissat", 3), ("cpsat", 3)])
def test_only_incremental_solvers_keep_their_model(backend, models):
    result = satcurl.solve("S.##G", prune="none", strategy="ascending", backend=backend)
    assert [call["horizon"] for call in result.calls] == [1, 2, 3]
    assert len({call["variables"] for call in result.calls}) == models


def test_break_times_take_fewer_variables_than_flags_as_the_horizon_grows():
    def saved(horizon):
        sizes = [
            satcurl.solve(KNOTTY, horizon, encoding=name, prune="none", strategy="single").variables
            for name in ("hits", "breaktime")
        ]
        return sizes[0] - sizes[1]

    assert 0 < saved(8) < saved(16) / 2
