"""Legs, idle steps and the last room keep spare throws in one place, and never change an answer."""

import math
from contextlib import closing
from random import Random

import pytest
from shapes import leaky_boards, pocket
from states import all_plans

import satcurl
from satcurl.answers.enumeration import Enumeration
from satcurl.backends import BACKENDS
from satcurl.kit import LEVELS, Limits, Refinement
from satcurl.lab.families import known_optimum
from satcurl.lab.families.batch import Batch
from satcurl.plugins import builtin_names
from satcurl.puzzle.oracle import OutOfBudget, fewest_throws
from satcurl.reach.checkpoints import Leg, legs_of
from satcurl.reach.graph import HitGraph
from satcurl.reach.last_room import last_room
from satcurl.reach.spans import unroll_in_spans
from satcurl.solving import main_loop, structure
from satcurl.solving.config import Config
from satcurl.solving.last_room_game import bound_by_last_room, facts_by_entry
from satcurl.solving.legs import shortest_chains
from satcurl.solving.solver import Solver
from satcurl.solving.strategies import windows
from support import DEEP, ROOT, random_boards

MY_ENCODING, MY_STRATEGY = (ROOT / "examples" / f"my_{k}.py" for k in ("encoding", "strategy"))
IDLING = [name for name in builtin_names() if name != "table"]


def explored(board):
    graph = HitGraph(board, Limits())
    assert graph.explore(math.inf)
    return graph, graph.parts()


@pytest.fixture(scope="module")
def split_boards():
    boards = random_boards(1500, seed=8, largest=9) + leaky_boards(150, seed=1)
    return [(each, legs) for each in boards if (legs := legs_of(*explored(each)))]


@pytest.fixture(scope="module")
def gates():
    return next(iter(Batch("gates", [5], count=1, solvable=True, weighted=True)))


def test_the_shortest_chains_of_legs_are_the_shortest_plans(split_boards):
    assert len(split_boards) > 80
    for each, legs in split_boards:
        chains = {each.start: {""}}
        for first, last, board in legs:
            ways = all_plans(board, fewest_throws(board, None) or 0)
            chains.setdefault(last, set()).update(a + b for a in chains[first] for b in ways)
        best = fewest_throws(each, None)
        assert min(map(len, chains[each.goal]), default=None) == best, str(each)
        if best and best < 30:
            assert {plan for plan in chains[each.goal] if len(plan) == best} == all_plans(
                each, best
            )


def test_legs_give_the_oracles_answer_at_every_limit(split_boards, monkeypatch):
    monkeypatch.setattr(main_loop, "LONG_GAME", 0)
    for each, _ in split_boards:
        best = fewest_throws(each, None)
        for limit in {None, best, best and best - 1}:
            result = satcurl.solve(each, limit, check="off")
            assert result.decided
            assert result.throws == (best if limit in (None, best) else None), str(each)


@pytest.mark.parametrize(("family", "sizes"), [("relay", [4, 16]), ("ladder", [3, 8])])
def test_the_models_do_not_grow_with_the_rooms(family, sizes):
    results = [satcurl.solve(each, None) for each in Batch(family, sizes, count=1, room=6)]
    assert [result.throws for result in results] == [known_optimum(r.board) for r in results]
    assert results[1].variables < 5000
    assert 100 < results[1].relaxed_bound < results[1].throws


@pytest.mark.parametrize(
    ("options", "splits"),
    [
        *(({"encoding": encoding}, True) for encoding in [*builtin_names(), MY_ENCODING]),
        ({"strategy": MY_STRATEGY}, True),
        ({"strategy": "ascending", "split": True}, True),
        ({"strategy": "windows"}, False),
        ({"split": False}, False),
    ],
)
def test_splitting_is_a_switch_around_any_encoding_and_strategy(options, splits):
    (relay,) = Batch("relay", [6], count=1, room=4)
    result = satcurl.solve(relay, None, **options)
    assert result.throws == known_optimum(relay)
    assert any(call["part"] for call in result.calls) == splits == result.config["split"]


def test_exploring_the_graph_pauses_on_an_open_board():
    graph = HitGraph(DEEP, Limits())
    assert not graph.explore(structure.CHEAP_WIDTH)
    assert len(graph.must) < DEEP.brick_count


@pytest.mark.parametrize("encoding", IDLING)
def test_a_model_with_idle_steps_admits_exactly_the_legal_plans(encoding):
    solver, compared = Solver(Config(encoding=encoding, backend="glucose")), 0
    for each in random_boards(250, seed=6, largest=6):
        graph, parts = explored(each)
        admitted = set()
        if parts:
            reach = unroll_in_spans(graph, parts)
            with closing(Enumeration(solver, reach, Limits(), 9)) as plans:
                admitted = set(iter(plans.next_plan, None))
        assert admitted == all_plans(each, 9), str(each)
        compared += len(admitted) > 1
    assert compared > 15


@pytest.mark.parametrize(
    "options",
    [*({"backend": each} for each in BACKENDS), *({"encoding": each} for each in IDLING)],
    ids=str,
)
def test_one_model_with_idle_steps_decides_a_formula(options, gates, dimacs_solver):
    if options.get("backend") == "external":
        options = {**options, "solver_command": dimacs_solver}
    best = known_optimum(gates)
    result = satcurl.solve(gates, None, check="off", **options)
    assert result.throws == best
    assert all(call["idle"] for call in result.calls)
    assert satcurl.solve(gates, best - 1, check="off", **options).answer == "-1"


@pytest.mark.parametrize("backend", ["cpsat", "glucose"])
def test_idle_steps_list_the_plans_that_one_step_per_throw_does(backend):
    (loose,) = Batch("gates", [5], count=1, seed=0, solvable=True, weighted=False)
    whole = satcurl.solve(loose, None, all_plans=True, idle=False, check="off").plans
    assert len(whole) > 3
    for most in (2, 100):
        result = satcurl.solve(loose, None, max_plans=most, backend=backend, check="off")
        assert all(call["idle"] for call in result.calls)
        assert (result.plans, result.all_plans_listed) == (whole[:most], most == 100)


def test_idle_steps_can_be_switched_off(gates):
    result = satcurl.solve(gates, None, idle=False)
    assert result.throws == known_optimum(gates)
    assert not any(call["idle"] for call in result.calls)


def pockets_with_optima(rng, tries, side, most_doors, budget):
    """The random pockets that the oracle decides within its budget, each with its answer."""
    for _ in range(tries):
        each = pocket(rng, side, 4, rng.randint(1, most_doors))
        try:
            best = fewest_throws(each, None, budget=budget)
        except OutOfBudget:
            continue
        yield each, best


def test_the_last_room_gives_a_true_bound(monkeypatch):
    monkeypatch.setattr("satcurl.reach.last_room.SHARE_OF_BRICKS", 0.5)
    rng, raised, decided = Random(3), 0, 0
    solver = Solver(Config(None, prune="forward", check="off"))

    def last_room_alone(search):
        search.relax()
        if not search.done():
            bound_by_last_room(search, windows)

    for each, best in pockets_with_optima(rng, 400, side=8, most_doors=3, budget=20_000):
        result = solver.solve(each, last_room_alone)
        assert result.lower_bound <= (best or math.inf), str(each)
        assert result.throws in (None, best) or not result.decided
        raised += result.lower_bound > result.relaxed_bound
        decided += result.decided_by == "solver"
    assert raised > 10 and decided > 10


def test_any_bricks_will_do_as_the_last_room(monkeypatch):
    rng, solver, solved = Random(4), Solver(Config(None, prune="none", check="off")), 0

    def some_bricks(board):
        near_goal = [b for b in board.bricks() if abs(b - board.goal) % (board.width + 2) < 2]
        return {*near_goal, *(brick for brick in board.bricks() if rng.random() < 0.7)}

    monkeypatch.setattr("satcurl.solving.last_room_game.last_room", some_bricks)
    for each in random_boards(400, seed=9, largest=5):
        result = solver.solve(each, lambda search: bound_by_last_room(search, windows))
        assert result.lower_bound <= (fewest_throws(each, None) or math.inf), str(each)
        solved += result.lower_bound > 3
    assert solved > 30


def test_plans_listed_by_their_entry_into_the_last_room_are_all_plans(monkeypatch):
    monkeypatch.setattr("satcurl.reach.last_room.SHARE_OF_BRICKS", 0.6)
    monkeypatch.setattr(structure, "CHEAP_WIDTH", 0)
    rng, entries = Random(5), []

    def with_any_spare_throws(search, most_spare):
        entries.append(facts_by_entry(search, math.inf))
        return entries[-1]

    monkeypatch.setattr("satcurl.answers.plan_list.facts_by_entry", with_any_spare_throws)
    for each, best in pockets_with_optima(rng, 300, side=7, most_doors=4, budget=3000):
        if best:
            result = satcurl.solve(each, None, max_plans=1000, prune="forward", check="off")
            assert result.plans == sorted(all_plans(each, best)), str(each)
    assert sum(map(bool, entries)) > 10 and any(len(each or ()) > 1 for each in entries)


def test_a_strategy_that_keeps_control_gets_the_same_splitting():
    each = pocket(Random(3), 60, 6, 2)
    default, own = (
        satcurl.solve(each, None, check="off", strategy=strategy)
        for strategy in ("legs", lambda search: windows(search))
    )
    questions = [[(c["horizon"], c["variables"]) for c in r.calls] for r in (default, own)]
    assert questions[0] == questions[1] and any(call["part"] for call in own.calls)


def test_a_strategy_can_solve_a_leg_of_its_own():
    bounds = []
    game = satcurl.Board("S.#.##G")
    after = satcurl.Board(".S..##G")

    def by_leg(search):
        leg = search.leg(after, 1)
        bounds.append((leg.limit, search.lower))
        windows(leg)
        bounds.append((leg.lower, search.lower))
        search.accept("R" + leg.plan)

    result = satcurl.solve(game, 4, strategy=by_leg, prune="none")
    assert (result.status, result.plan, bounds) == ("optimal", "RRRR", [(3, 1), (3, 4)])
    assert all(call["part"] for call in result.calls) and result.calls[-1]["horizon"] == 4


def test_a_leg_takes_few_models_once_earlier_legs_show_how_wide_it_must_be(monkeypatch):
    (relay,) = Batch("relay", [12], count=1, room=5)
    legs = legs_of(*explored(relay))
    following = satcurl.solve(relay, None, prune="both", check="off")
    monkeypatch.setattr("satcurl.solving.leg_solvers.SMALL_LEG", 0)
    alone = satcurl.solve(relay, None, prune="both", check="off")
    assert following.throws == alone.throws == known_optimum(relay)
    assert len(following.calls) <= 2 * len(legs) < len(alone.calls)


def test_a_narrow_model_without_a_plan_proves_no_bound():
    class NeverRight(Refinement):
        def narrow(self, throws):
            reach = self.unroll(throws, throws)
            return reach.with_steps([reach.steps[0]._replace(hits=[]), *reach.steps[1:]])

    result = satcurl.solve("S.##G", prune=lambda *given: NeverRight(LEVELS["forward"](*given)))
    assert result.throws == 3
    assert [(call["narrow"], call["answer"]) for call in result.calls] == [
        (True, "no plan"),
        (False, "plan"),
    ]


def test_a_later_leg_wins_if_it_is_one_throw_shorter():
    game = satcurl.Board("S.###G")
    rivals = [Leg(game.start, game.goal, satcurl.Board(row)) for row in ("S.##G", "S.#G", "S.#G")]
    search = Solver(Config()).new_search(game, None, Limits())
    assert shortest_chains(search, rivals, main_loop.solve, 1, lambda leg: [leg.plan]) == ["RR"]


def test_a_hard_room_does_not_flood_the_field_before_it():
    each = pocket(Random(3), 60, 6, 2)
    result = satcurl.solve(each, None)
    assert len(last_room(each)) < 40
    assert result.decided and result.lower_bound > result.relaxed_bound + 3
    assert result.variables < 20_000
