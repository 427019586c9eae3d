"""Broken encodings, prunings and strategies are caught, by crosscheck and by every solve."""

import os
import re
from functools import cache, partial

import pytest

import satcurl
from satcurl import Board, UsageError
from satcurl.encodings import hits
from satcurl.kit import BRICK, DOWN, RIGHT
from satcurl.lab.checking.checker import Checker
from satcurl.lab.checking.methods import check_method
from satcurl.lab.checking.samples import Suite, suites
from satcurl.lab.checking.tallies import Watchers
from satcurl.lab.checking.truth import listed
from satcurl.lab.families import known_optimum
from satcurl.lab.families.batch import Batch
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.replay import replay
from satcurl.reach import DEFAULT_LEVEL, LEVELS
from satcurl.solving.config import Config
from satcurl.solving.strategies import windows
from support import KNOTTY, ROOT, board, random_boards, with_enough_time

MINE = (ROOT / "examples" / "my_encoding.py").read_text()
DIRECT = (ROOT / "encodings" / "direct.py").read_text()
# The source, the edits that break it, and the most cells that a minimal counterexample has.
FAULTS = {
    "no touching-brick rule": (MINE, {"f.clause([*unless, gone[cell]])": "pass"}, 3),
    "bricks that never vanish": (MINE, {"gone[brick] = f.one_of(": "f.one_of("}, 4),
    "a brick that vanishes unhit": (
        DIRECT,
        {"f.clause([-gone_next[brick], gone[brick], *ways])": "pass"},
        6,
    ),
    "stopping on open ice": (
        DIRECT,
        {"-clear, slide[ahead, d]]": "-clear, slide[ahead, d], at_next[cell]]"},
        4,
    ),
    "sliding past the goal": (
        MINE,
        {
            "in (ICE, BRICK):": "in (ICE, BRICK) or "
            "(cell == board.goal and board.grid[cell + offset] == BRICK):"
        },
        3,
    ),
    "a horizon one short": (
        MINE,
        {"    return turns": "    f.clause([turns.won[-2]])\n    return turns"},
        2,
    ),
    "a horizon one long": (
        MINE,
        {"    return turns": "    return Timeline(turns.direction, [*turns.won[1:], TRUE])"},
        2,
    ),
}


@pytest.fixture(autouse=True)
def quick(request, monkeypatch):
    """A fork costs more than most of these checks, so only tests of `children` have any."""
    if "children" not in request.fixturenames:
        monkeypatch.delattr(os, "fork")


@pytest.fixture
def children():
    pass


def broken(name):
    source, edits, _ = FAULTS[name]
    for old, new in edits.items():
        assert source.count(old) == 1
        source = source.replace(old, new)
    return source


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught_and_shrunk(fault, cli, write):
    ran = cli("crosscheck", "--encoding", write("mine.py", broken(fault)))
    assert ran.code == 1
    drawing, claims = ran.out.split("\n\n")[1:3]
    smallest = Board(drawing)
    assert smallest.width * smallest.height <= FAULTS[fault][2]
    mine, oracle = re.fullmatch(r"encoding: (.+)\noracle: +(.+)", claims).groups()
    assert mine != oracle
    assert re.search("first disagreement|contradicts?\\sthe\\sgame|Timeline alone", ran.out)


def test_a_fault_that_leaves_the_optimum_alone_is_caught_by_the_plan_sets(cli, write):
    fewest_only = (
        "    from satcurl.puzzle.oracle import fewest_throws\n"
        "    f.clause([turns.won[fewest_throws(board, reach.horizon) or 0]])\n    return turns"
    )
    ran = cli(
        "crosscheck", "--encoding", write("m.py", MINE.replace("    return turns", fewest_only))
    )
    assert ran.code == 1
    assert re.search(r"encoding: the plans are \w+\noracle: +the plans are \w+, \w+", ran.out)


@cache
def default_suites():
    return {suite.name: suite for suite in suites(200, 0)}


def long_game_past(throws):
    boards = (each for each in default_suites()["long games"].boards if not each.name)
    return next(each for each in boards if each.brick_count > throws)


def on_suite(name, optimum_only=False, first=None, **options):
    """One suite of a default run, or its first boards, under one pruning."""
    suite, config = default_suites()[name], Config(**options)
    suite = suite._replace(boards=suite.boards[:first])
    return check_method(Checker(config, [config], optimum_only), [suite], Watchers(), 1)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("ways_out = [-here, staying[cell]]", "ways_out = [-here]", "there is no plan|plans are"),
        (
            "    return turns",
            "    return turns._replace(idle=[-1] * reach.horizon)",
            "0 directions",
        ),
    ],
    ids=["the stone cannot wait", "idle steps count as throws"],
)
def test_wrong_idle_steps_are_caught_only_if_they_are_declared(old, new, says, write):
    source = (ROOT / "encodings" / "hits.py").read_text()
    assert source.count(old) == 1
    source = source.replace(old, new)
    failure = on_suite("random", encoding=write("declared.py", source)).failure
    assert failure.part == "encoding" and re.search(says, failure.says)
    assert "with idle steps" in failure.says
    silent = write("silent.py", source.replace("IDLE_STEPS = True", ""))
    assert satcurl.crosscheck(failure.boards, encoding=silent, count=0).passed


def test_a_strategy_that_is_wrong_only_in_a_whole_long_game_is_caught():
    def careless(search):
        if search.lower > 40:
            search.raise_bound(search.limit + 1)
        windows(search)

    (relay,) = Batch("relay", [6], count=1, room=4)
    assert Checker(Config(strategy=careless, split=True)).mismatch(relay, None) is None
    fault = Checker(Config(strategy=careless)).mismatch(relay, None)
    assert (fault.part, fault.says) == ("strategy", "with --no-split, -1")


def test_listed_plans_are_all_the_plans():
    assert listed(board("G#S.#"), None).plans == ["RLL"]
    assert sorted(listed(board("#.S.#/...../.G.../.#..."), None).plans) == ["LD", "RLD"]
    for each in random_boards(60, seed=1):
        truth = listed(each, 8)
        assert truth.optimum == fewest_throws(each, 8)
        assert not any(replay(each, plan).fault for plan in truth.plans)


def test_the_long_games_reach_hundreds_of_throws():
    boards = default_suites()["long games"].boards
    optima = {known_optimum(each) or listed(each, None).optimum for each in boards}
    assert optima >= set(range(10, 25)) and max(optima) > 300


MIRRORS = {
    "diagonal": lambda rows: ["".join(column) for column in zip(*rows)],
    "antidiagonal": lambda rows: ["".join(column)[::-1] for column in zip(*rows)][::-1],
    "left-right": lambda rows: [row[::-1] for row in rows],
    "top-bottom": lambda rows: rows[::-1],
    "half turn": lambda rows: [row[::-1] for row in rows[::-1]],
    "quarter turn": lambda rows: ["".join(column) for column in zip(*rows[::-1])],
}
SWAPPED, BRICKS_ONLY = str.maketrans("SG", "GS"), str.maketrans("SG", "..")


@pytest.mark.parametrize(
    ("mirror", "before", "after"),
    [(name, {}, {}) for name in list(MIRRORS)[:4]]
    + [(name, {}, SWAPPED) for name in list(MIRRORS)[:5]]
    + [(name, BRICKS_ONLY, BRICKS_ONLY) for name in list(MIRRORS)[4:]],
)
def test_a_rule_that_is_wrong_on_one_kind_of_symmetry_is_caught(mirror, before, after, monkeypatch):
    monkeypatch.setattr("satcurl.lab.checking.methods.SHRINK_BUDGET", 30)

    def is_symmetric(each):
        image = MIRRORS[mirror](str(each).translate(after).split())
        return min(each.width, each.height) > 2 and image == str(each).translate(before).split()

    def encode(f, reach):
        turns = hits.encode(f, reach)
        if is_symmetric(reach.board):
            f.clause([turns.won[1]])
        return turns

    boards = list(filter(is_symmetric, default_suites()["symmetric"].boards))
    options = {"encoding": encode, "optimum_only": True, "prune": DEFAULT_LEVEL}
    failure = satcurl.crosscheck(boards, count=0, **options).failure
    assert is_symmetric(failure.boards[0]) and failure.boards[0] not in boards


def mirror_rule(f, reach, forbidden=(DOWN,)):
    turns, rows = hits.encode(f, reach), str(reach.board).split()
    if rows == MIRRORS["diagonal"](rows):
        for direction in forbidden:
            f.clause([-turns.direction[0][direction]])
    return turns


def test_optimum_only_accepts_a_sound_rule_and_no_other():
    mirrored = default_suites()["symmetric"].boards
    mirrored = [b for b in mirrored if str(b).split() == MIRRORS["diagonal"](str(b).split())]
    check = partial(satcurl.crosscheck, mirrored, encoding=mirror_rule, prune="both", count=0)
    assert "the plans are" in check().failure.expected
    assert check(optimum_only=True)
    failure = check(optimum_only=True, encoding_params={"forbidden": (DOWN, RIGHT)}).failure
    assert failure.minimal and str(failure.boards[0]).count("#") <= 4


def loses_long_plans(f, reach, longest=32):
    turns = hits.encode(f, reach)
    f.clause([turns.won[min(longest, reach.horizon)]])
    return turns


@pytest.mark.parametrize(("longest", "budget"), [(11, 4000), (32, 600), (256, 0)])
def test_a_fault_of_long_games_is_found_and_shrunk(longest, budget, monkeypatch):
    monkeypatch.setattr("satcurl.lab.checking.methods.SHRINK_BUDGET", budget)
    options = {"encoding": loses_long_plans, "encoding_params": {"longest": longest}}
    failure = on_suite("long games", optimum_only=True, **options).failure
    assert len(failure.lines) == 1
    assert (failure.part, failure.minimal) == ("encoding", longest == 11)
    assert not budget or listed(failure.boards[0], None).optimum == longest + 1


def test_a_brick_that_returns_after_many_throws_is_caught():
    def encode(f, reach):
        turns = hits.encode(f, reach)
        first = {}
        for step in reach:
            first = {brick: step.t for brick, _ in step.hits} | first
            for brick, d in step.crossings:
                if step.t > first.get(brick, step.t) + 100:
                    f.clause([-turns.direction[step.t][d]])
        return turns

    checker = Checker(Config(encoding=encode))
    assert checker.mismatch(long_game_past(100), None).part == "encoding"


def test_a_rule_that_is_missing_only_at_late_steps_is_caught(write, monkeypatch):
    monkeypatch.setattr("satcurl.lab.checking.methods.SHRINK_BUDGET", 0)
    source = MINE.replace(
        "f.clause([*unless, gone[cell]])", "t > 100 or f.clause([*unless, gone[cell]])"
    )
    late = Suite("long games", [long_game_past(100)], None)
    checker = Checker(Config(encoding=write("late.py", source)))
    failure = check_method(checker, [late], Watchers(), 1).failure
    assert "aims at a brick that touches it" in failure.says
    assert re.search(r"\nstep 1\d\d\n.*\n(  .*\n)+  >>> first disagreement", str(failure))
    assert "\nstep 0\n" not in str(failure)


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


def ask_at(search, horizon):
    with search.unrolled(horizon) as unrolled:
        unrolled.ask(unrolled.horizon)


def stops_at_its_first_plan(search):
    ask_at(search, search.limit)


def calls_its_first_plan_optimal(search):
    ask_at(search, search.limit)
    search.lower = len(search.plan) if search.plan else search.lower


def skips_a_horizon(search):
    while not search.done():
        search.lower += search.lower == 11
        if not search.done():
            ask_at(search, search.lower)


def gives_up_after_three_calls(search):
    while not search.done() and len(search.calls) < 3:
        ask_at(search, search.lower)
    search.lower = search.lower if search.done() else search.limit + 1


@pytest.mark.parametrize(
    ("strategy", "suite"),
    [
        (stops_at_its_first_plan, "tiny"),
        (calls_its_first_plan_optimal, "random"),
        (skips_a_horizon, "long games"),
        (gives_up_after_three_calls, "random"),
    ],
)
def test_a_faulty_strategy_is_caught(strategy, suite, monkeypatch):
    monkeypatch.setattr("satcurl.lab.checking.methods.SHRINK_BUDGET", 50)
    failure = on_suite(suite, strategy=strategy, prune="none").failure
    assert failure.part == "strategy" and failure.says != failure.expected


def test_a_whole_run_in_python(capsys, monkeypatch):
    fewer = {"TINY_SIZES": [(3, 1), (4, 1)], "LONG_GAMES": [20], "LONGEST_CORRIDOR": 12}
    for name, value in (fewer | {"CONTEST_SIDE": 9}).items():
        monkeypatch.setattr(f"satcurl.lab.checking.samples.{name}", value)
    monkeypatch.setattr("satcurl.lab.checking.symmetric.GROUPS", [["diagonal"]])
    seen = []
    result = satcurl.crosscheck(KNOTTY, prune="both", count=1, watch=seen.append)
    assert result and result.failure is None and (result.agreed, result.unchecked) == (len(seen), 0)
    assert all(suite.agreed == suite.boards for suite in result.suites)
    # Each kind of board gets a turn before the tiny ones are through.
    names = [tally.name for tally in seen]
    assert "tiny" in names[names.index("long games") :]
    assert [suite.name for suite in result.suites] == [
        "your boards", "tiny", "random", "symmetric", "unsolvable", "long games",
    ]  # fmt: skip
    assert repr(result).endswith("\nhits agrees with the oracle (pruning: both)")
    assert capsys.readouterr() == ("", "")


def test_a_failure_displays_with_its_board():
    result = satcurl.crosscheck(
        "S.###G", encoding=loses_long_plans, encoding_params={"longest": 2}, count=0
    )
    assert not result and result.failure.boards == [Board("S.##G")]
    assert "your boards: FAILED" in result._repr_html_() and "<svg" in result._repr_html_()


@pytest.fixture
def no_search(monkeypatch):
    """As on boards too hard for it."""
    monkeypatch.setattr("satcurl.lab.checking.truth.BUDGET", 0)
    monkeypatch.setattr("satcurl.lab.checking.truth.ORACLE_BUDGET", 0)
    monkeypatch.setattr("satcurl.lab.checking.methods.searched", lambda *_: None)


def test_a_name_is_an_independent_answer(no_search):
    boards = [*Batch("relay", [3], count=1, room=4), *Batch("gates", [1], count=2)]
    assert satcurl.crosscheck(boards, count=0).agreed == 3
    short = {"encoding": loses_long_plans, "encoding_params": {"longest": 15}}
    failure = satcurl.crosscheck(boards, count=0, **short).failure
    assert failure.boards == boards[:1] and not failure.minimal and "\nname: " in str(failure)


def test_a_wrong_name_is_blamed(cli, write):
    ran = cli("crosscheck", write("b.txt", "my board optimum=3\nS.#G\n"), "--count", 0)
    assert ran.code == 1 and ran.out.endswith("name:   3\noracle: 2\n")


def test_boards_that_nothing_can_check_are_counted(cli, write, no_search):
    files = write("a.txt", KNOTTY), write("b.txt", "my board optimum=2\nS.#G\n")
    ran = cli("crosscheck", *files, "--count", 0)
    assert ran.code == 0
    assert "1 board agrees; 1 unchecked" in ran.out and "oracle on 1 of 2 boards" in ran.out
    ran = cli("crosscheck", files[0], "--count", 0)
    assert ran.code == 3 and "no board could be checked" in ran.out
    short = {"encoding": loses_long_plans, "encoding_params": {"longest": 15}}
    assert "default solver: it wins in 19" in str(
        satcurl.crosscheck(KNOTTY, count=0, **short).failure
    )


def test_an_error_in_a_plug_in_names_the_board():
    def encode(f, reach):
        assert reach.board.height < 2
        return hits.encode(f, reach)

    with pytest.raises(satcurl.EncodingError, match=r"(?s)AssertionError.*on this board:\nS\nG"):
        satcurl.crosscheck(encoding=encode)


def test_a_limit_is_no_agreement(cli, write, pigeons, children):
    arguments = "crosscheck", write("b.txt", "S.G\n\nS.....G"), "--count", 0, "--prune", "none"
    ran = with_enough_time(
        lambda seconds: cli(*arguments, "--encoding", pigeons, "--time-limit", seconds),
        lambda ran: "1 board agrees" in ran.out,
    )
    assert ran.code == 3 and "1 board agrees; 1 unchecked, as the time ran out" in ran.out


@pytest.mark.parametrize(
    "options",
    [
        {"count": 0},
        {"count": -1},
        {"max_throws": 5},
        {"prune_params": {"depth": 1}},
        {"prune": ["none", "nothing"]},
        {"colour": "red"},
        {"check": "full"},
    ],
)
def test_an_option_that_cannot_act_is_refused(options):
    with pytest.raises(UsageError):
        satcurl.crosscheck(**options)


def test_the_replay_stops_an_illegal_plan(cli, write):
    encoding = write("mine.py", broken("no touching-brick rule"))
    ran = cli("solve", "--encoding", encoding, "--prune", "none", "--no-check", stdin=".S#G")
    assert (ran.code, ran.out) == (1, "")
    assert "aims at a brick that touches it" in ran.err and ".S#G" in ran.err


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_oracle_stops_a_wrong_answer(jobs, cli, write, children):
    arguments = "solve", "--encoding", write("m.py", broken("bricks that never vanish")), "-j", jobs
    ran = cli(*arguments, stdin="S.G\n\nS.#G")
    assert (ran.code, ran.out) == (1, "1\n")
    assert "the solver claims -1, but the oracle wins in 2, on this board:\nS.#G" in ran.err
    assert cli(*arguments, "--no-check", stdin="S.#G").out == "-1\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def encode(f, reach:\n", "SyntaxError"),
        ("import nothing_such", "line 1: ModuleNotFoundError"),
        ("x = 1", "defines neither"),
        ("def encode(f, reach):\n    return 1 / 0", "line 2: ZeroDivisionError"),
        ("def encode(f, reach):\n    raise SystemExit(0)", "line 2: SystemExit"),
        ("def encode(f, reach):\n    pass", "must return a satcurl.kit.Timeline"),
        (MINE.replace("return turns", "return Timeline([], [])"), "too few steps"),
        (MINE.replace("else FALSE", "else False"), "not a literal"),
        (MINE.replace("else FALSE", "else 10**6"), "not a literal"),
    ],
    ids=range(9),
)
def test_a_faulty_file_gets_a_message(source, message, cli, write):
    ran = cli("solve", "--encoding", write("mine.py", source), "--prune=none", stdin="S.#.G")
    assert (ran.code, ran.out) == (2, "")
    assert "mine.py" in ran.err and message in ran.err


def test_a_native_encoding_of_ones_own(cli, write):
    source = (ROOT / "encodings" / "table.py").read_text()
    assert cli("solve", "--encoding", write("cp.py", source), stdin="S.#G").out == "2\n"
    assert "cpsat only" in cli("solve", "--encoding", "cp.py", "--backend", "glucose").err


def test_the_code_under_test_leaves_the_callers_state_alone(children):
    table = {}

    def tabled(f, reach):
        table[reach.horizon] = "filled"
        return hits.encode(f, reach)

    assert satcurl.crosscheck("S.#G", encoding=tabled, count=0)
    assert table == {}


@pytest.mark.parametrize("limit", [{}, {"time_limit": 100}, {"memory_limit": 2000}])
def test_one_process_serves_all_boards_whatever_the_limits(limit, tmp_path, children):
    def encode(f, reach):
        (tmp_path / f"pid {os.getpid()}").touch()
        return hits.encode(f, reach)

    assert satcurl.crosscheck(
        random_boards(3, seed=1, largest=4), encoding=encode, count=0, **limit
    )
    assert len(list(tmp_path.glob("pid *"))) == 1


def test_the_boards_after_a_crash_are_still_checked(children):
    def encode(f, reach):
        if reach.board.width == 4:
            os._exit(1)
        return hits.encode(f, reach)

    result = satcurl.crosscheck(["S..G", "S.G"], encoding=encode, count=0)
    assert (result.agreed, result.unchecked, result.stopped) == (1, 1, True)


def test_jobs_change_no_finding(cli, write, children):
    boards = write("b.txt", "S.G\n\nS#G\n\nS..#.G\n\nG##.S")
    arguments = (
        "crosscheck",
        boards,
        "--encoding",
        write("m.py", broken("bricks that never vanish")),
    )
    alone = cli(*arguments)
    assert alone.code == 1 and cli(*arguments, "--jobs", 2) == alone
    boards = random_boards(4, seed=2, largest=4)
    assert satcurl.crosscheck(boards, count=0, jobs=2) == satcurl.crosscheck(boards, count=0)


@pytest.mark.parametrize("jobs", [1, 2])
def test_progress_names_the_suite_and_the_pruning(jobs, cli, write, monkeypatch, children):
    notes = []
    monkeypatch.setattr("satcurl.cli.progress.Progress.show", lambda _, note: notes.append(note))
    cli("crosscheck", write("b.txt", "S.G\n\nS.#G"), "--count", 0, "--prune", "both", "-j", jobs)
    assert set(notes) == {"your boards", "your boards, pruning both"}
