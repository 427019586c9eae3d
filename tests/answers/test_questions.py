"""Other shortest plans, why the answer is -1, and whether a user's plan is right."""

import io
import json
import sys
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from shapes import leaky_boards
from states import all_plans, optimum

import satcurl
from satcurl.answers import beyond_limit
from satcurl.answers.enumeration import Enumeration
from satcurl.cli import progress
from satcurl.errors import Stopped
from satcurl.puzzle import state_graph
from satcurl.puzzle.replay import replay
from satcurl.solving import main_loop
from support import DEEP, EXAMPLE, KNOTTY, board, random_boards, wait_until

ELEVEN = board("S.##########/..........G.")
TWO_WAYS = board("S.#/.G./#..")


def forks(count):
    """Rooms in a staircase, each left by LDRD or by RDRD, so 2 ** count shortest plans."""
    grid = [["."] * (6 * count + 5) for _ in range(5 * count + 2)]
    for room in range(count):
        for row, column in ((0, 0), (0, 6), (3, 1), (3, 5), (2, 10), (6, 9)):
            grid[5 * room + row][6 * room + column] = "#"
    grid[0][3], grid[-2][-2] = "S", "G"
    return satcurl.Board(grid)


MANY = forks(5)
# The brick of a checkpoint can also be hit from a side that leads nowhere.
STRAY = board(
    "#..S..#........../................./......#...#....../.#...#.........../"
    "................./......#.....#..../.........#......./................#/"
    ".......#...#...../...#............./...............G./...............#."
)


@cache
def shortest_plans(each):
    return sorted(all_plans(each, optimum(each) or 0))


def test_the_list_is_every_shortest_plan():
    for each in random_boards(150, seed=3, largest=6):
        result = satcurl.solve(each, None, all_plans=True)
        assert (result.plans, result.all_plans_listed) == (shortest_plans(each), True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"encoding": "breaktime", "prune": "forward"},
        {"encoding": "table", "seed": 5},
        {"params": {"search_branching": "RANDOMIZED_SEARCH"}},
        *({"backend": name, "seed": seed} for name in ("cadical", "glucose") for seed in (0, 1, 2)),
    ],
    ids=str,
)
def test_a_list_that_is_cut_short_is_the_start_of_the_whole_one(options):
    whole = shortest_plans(MANY)
    assert len(whole) >= 32
    for most in (1, 5, len(whole) - 1, len(whole)):
        result = satcurl.solve(MANY, None, max_plans=most, check="off", **options)
        assert (result.plans, result.all_plans_listed) == (whole[:most], most == len(whole))


@pytest.mark.parametrize("backend", ["cpsat", "glucose"])
def test_the_first_of_a_million_plans_come_at_once(backend):
    result = satcurl.solve(forks(20), None, max_plans=3, backend=backend, seed=1)
    assert result.plans == ["LDRD" * 18 + end for end in ("LDRDLDRD", "LDRDRDRD", "RDRDLDRD")]


def test_a_list_made_of_legs_is_the_list_of_the_whole_game(monkeypatch):
    monkeypatch.setattr(main_loop, "LONG_GAME", 0)
    split = 0
    for each in [MANY, STRAY, *leaky_boards(40, seed=2)]:
        if each.brick_count < 60 and any(c["part"] for c in satcurl.solve(each, None).calls):
            split += 1
            result = satcurl.solve(each, None, max_plans=1000, check="off")
            assert result.plans == sorted(all_plans(each, result.throws or 0))
    assert split > 5


def test_the_command_says_whether_the_list_is_whole(cli, write):
    assert cli("solve", EXAMPLE, "--all-plans").out.splitlines() == [
        "6",
        "RLLULU",
        "1 shortest plan; the list is complete, so the solution is unique",
    ]
    file = write("b.txt", f"{TWO_WAYS}\n\nS#G")
    assert cli("solve", file, "--all-plans", "--max-plans", 1, "-j", 2).out.splitlines() == [
        "2",
        "DR",
        "1 shortest plan listed; there are more, see --max-plans",
        "-1",
    ]
    found = map(json.loads, cli("solve", file, "--all-plans", "--json").out.splitlines())
    listed = [(each["plans"], each["all_plans_listed"]) for each in found]
    assert listed == [(["DR", "RD"], True), ([], True)]
    assert "plans" not in cli("solve", file, "--json").out


def test_the_answer_is_printed_before_the_list_is_sought(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Enumeration, "next_plans", interrupt)
    assert cli("solve", EXAMPLE, "--all-plans", "--plan")[:2] == (130, "6 RLLULU\n")


def test_a_hundred_plans_of_a_loose_formula_take_two_calls(write, monkeypatch):
    formula = write("f.cnf", "p cnf 18 1\n1 2 0\n")
    (loose,) = satcurl.generate("gates", formula=formula, weighted=False)
    calls, next_plans = [], Enumeration.next_plans

    def counted(*arguments):
        calls.append(arguments)
        return next_plans(*arguments)

    monkeypatch.setattr(Enumeration, "next_plans", counted)
    with_idle_steps = satcurl.solve(loose, None, all_plans=True, check="off")
    assert len(calls) == 2 and len(with_idle_steps.plans) == 100
    without = satcurl.solve(loose, None, all_plans=True, idle=False, check="off")
    assert with_idle_steps.plans == without.plans


def test_a_limit_never_makes_the_list_look_whole(cli, monkeypatch):
    def out_of_time(*_):
        raise Stopped("time", "the time limit ran out")

    monkeypatch.setattr(Enumeration, "next_plans", out_of_time)
    ran = cli("solve", EXAMPLE, "--all-plans")
    assert ran.code == 3 and "there may be more" in ran.out and "time limit" in ran.err
    undecided = satcurl.solve(DEEP, None, all_plans=True, time_limit=1e-6)
    assert (undecided.plans, undecided.all_plans_listed) == ([], False)


def test_a_model_that_drops_plans_cannot_make_a_solution_look_unique():
    from satcurl.encodings import hits
    from satcurl.kit import DOWN

    def never_starts_downwards(f, reach):
        turns = hits.encode(f, reach)
        f.clause([-turns.direction[0][DOWN]])
        return turns

    with pytest.raises(satcurl.CheckFailed, match="lacks 'DR'"):
        satcurl.solve(TWO_WAYS, all_plans=True, encoding=never_starts_downwards)


@pytest.mark.parametrize("most", [0, -1, 1.5, "3"])
def test_max_plans_is_a_count(most):
    with pytest.raises(satcurl.UsageError, match="max_plans"):
        satcurl.solve("S.G", max_plans=most)


def test_why_the_answer_is_minus_one(cli, write):
    file = write("b.txt", ELEVEN)
    assert cli("solve", file).out == "-1\n"
    assert cli("solve", file, "--show").out.splitlines()[:4] == [
        "-1",
        "S o @ @ @ @ @ @ @ @ @ #",
        ". . . . . . . . . . G .",
        "Needs 11 throws, and the limit is 10",
    ]
    assert "No number of throws wins" in cli("solve", "--show", stdin="S.#.\n...G").out
    assert cli("draw", file, "-o", "p.svg").code == 0
    picture = Path("p.svg").read_text()
    assert "Needs 11 throws" in picture and picture == satcurl.solve(ELEVEN)._repr_svg_()


def stops_of_all_plans(each, throws):
    plans = map("".join, product("URDL", repeat=throws))
    moves = (move for plan in plans for move in replay(each, plan).moves if move.brick)
    return sorted(map(each.position, {each.start, *(move.stop for move in moves)}))


def test_explanations_agree_with_search():
    kinds = set()
    for each in random_boards(200, seed=4, largest=6):
        why, best = satcurl.solve(each, 3).why, optimum(each)
        assert (why is None) == (best is not None and best <= 3)
        if why:
            assert why.throws == why.lower_bound == best and why.all_stops_listed
            if best:
                assert why.stops == stops_of_all_plans(each, 3)
            else:
                assert set(why.stops) >= set(stops_of_all_plans(each, 4))
            kinds.add(best is None)
    assert kinds == {True, False}


@pytest.mark.parametrize(("budget", "value"), [("MOST_FACTS", 0), ("DETERMINISTIC_TIME", 1e-9)])
def test_a_costly_explanation_gives_the_bound_that_is_known(monkeypatch, budget, value):
    monkeypatch.setattr(beyond_limit, budget, value)
    why = satcurl.solve(KNOTTY, 5).why
    assert why.throws is None and 5 < why.lower_bound <= 19
    assert str(why).startswith(f"Needs at least {why.lower_bound} throws if it can be won at all")


def test_some_stops_are_not_passed_off_as_all(monkeypatch):
    whole = satcurl.solve(KNOTTY, 12).why
    assert "all cells where" in whole.figure().stops_meaning
    monkeypatch.setattr(state_graph, "STOPS_BUDGET", 100)
    some = satcurl.solve(KNOTTY, 12).why
    assert set(some.stops) < set(whole.stops) and "there may be more" in some.figure().stops_meaning


@pytest.mark.parametrize(
    ("plan", "limit", "code", "says"),
    [
        ("RLLULU", 6, 0, "wins in 6 throws, within the limit of 6. It is a shortest plan"),
        ("r,l,l u u l u", "none", 0, "wins in 7 throws. It is not shortest: RLLULU wins in 6"),
        ("RLLULU", 5, 1, "throw 6 (U) is past the limit of 5 throws"),
        ("RRU", 10, 1, "throw 3 (U) from row 6, column 8 aims at a brick that touches it"),
        ("D", 10, 1, "throw 1 (D) from row 6, column 6 slides off the board"),
        ("RLLULUU", 10, 1, "throw 7 (U) comes after the stone has reached the goal"),
        ("RL", 10, 1, "after throw 2 the stone rests at row 6, column 6, not on the goal"),
        ("", 10, 1, "with no throw"),
    ],
)
def test_replay_and_draw_give_one_verdict(cli, plan, limit, code, says):
    ran = cli("replay", EXAMPLE, plan, "--max-throws", limit)
    assert ran.code == code and says in ran.out
    drawn = cli("draw", EXAMPLE, "--plan", plan, "--max-throws", limit, "-o", "p.svg")
    assert drawn.code == code and drawn.err.endswith(ran.out)


def test_a_verdict_in_python():
    late = satcurl.replay(ELEVEN, "R" * 10 + "D")
    assert not late and late.wins and late.shortest and late.failed_throw == 11
    long = satcurl.replay("G.S.#", "RL")
    assert long and (long.shortest, long.shorter_plan) == (False, "L")
    assert satcurl.replay("S.G", "R").shortest
    with pytest.raises(satcurl.InputError, match="throw 2 is 'X'"):
        satcurl.replay("S.G", "RX")


def test_a_limit_never_makes_a_plan_look_shortest():
    verdict = satcurl.replay(DEEP, satcurl.solve(DEEP, None).plan, None, time_limit=1e-6)
    assert verdict and verdict.shortest is None and "undecided" in str(verdict)


def test_a_long_solve_shows_its_bound_and_time(cli, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def slowly(self, throws, show=progress.Progress.show_bound):
        show(self, throws)
        wait_until(lambda: f"elapsed, at least {throws} throw" in terminal.getvalue(), 10)

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0)
    monkeypatch.setattr(progress, "REFRESH_SECONDS", 0.01)
    monkeypatch.setattr(progress.Progress, "show_bound", slowly)
    assert cli("solve", EXAMPLE).out == "6\n"
    assert "at least 6 throws" in terminal.getvalue()
