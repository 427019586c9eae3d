"""A failed check names the guilty line, or shows the solution behind an illegal plan."""

import linecache
import os
import re
import sys
from itertools import islice
from pathlib import Path

import pytest

import satcurl
from satcurl.encodings import hits
from satcurl.errors import Stopped
from satcurl.kit import LEVELS, RIGHT, Refinement
from satcurl.lab.checking.extremes import WAITING_TRAP, two_walls
from satcurl.lab.checking.samples import suites
from support import DATA, EXAMPLE, KNOTTY, ROOT, board

SOURCES = {
    "logpos": DATA / "logpos.py",
    **{file.stem: file for file in (ROOT / "encodings").glob("*.py")},
    **{file.stem: file for file in (ROOT / "examples").glob("*.py")},
}
WALLS = board("#.S...#/.G...##")  # LD, RLD
RANDOM = list(islice(suites(200, 0), 2))[1]
OPENINGS = [RANDOM._replace(boards=RANDOM.boards[: RANDOM.opening])]


@pytest.fixture
def broken(write, monkeypatch):
    """Writes an encoding with an edit to mine.py, and returns the number of the edited line."""
    monkeypatch.delattr(os, "fork")  # which costs more than these checks

    def edit(name, old, new):
        source = SOURCES[name].read_text()
        assert source.count(old) == 1
        write("mine.py", source.replace(old, new))
        return source[: source.index(old)].count("\n") + 1

    return edit


def failure_on(*boards, **options):
    return satcurl.crosscheck(boards, count=0, **{"encoding": "mine.py", **options}).failure


def flat(failure):
    return " ".join(str(failure).split())


@pytest.mark.parametrize(
    ("name", "old", "new", "shows"),
    [
        ("logpos", "*xs])", "*xs[:3]])", "throw(1,r1c5,L,r1c1) True in the game: gone(2,r1c1)"),
        ("logpos", "[-idle, a, -b]", "[-idle, -b]", "not idle(0) or not pos(1,bit 0)"),
        ("my_encoding", "[gone[brick], hitting]", "[-hitting]", "exactly 1 of: not gone(1,"),
        (
            "hits",
            "clause(ways_out)",
            "clause(ways_out[:1] + ways_out[2:])",
            "where the stone waits on",
        ),
        ("hits", "*staying.items()]", "]", "return settle(f, step, turns"),
        ("rowcol", "[-condition, was, -now]", "[-condition, -now]", "called from line"),
        ("several_throws", "at_most(3,", "at_most(2,", "whichever steps are idle"),
        ("lazy", "f.clause(clause)", "f.clause(clause[:1])", "- not throw("),
        ("implied", "[-here, gone[cell]]", "[-here, -gone[cell]]", "breaks r1c1 and stops on"),
    ],
)
def test_the_line_that_rules_out_a_legal_plan_is_named(name, old, new, shows, broken, monkeypatch):
    monkeypatch.setitem(sys.modules, "pysat", None)  # no extra is needed
    line = broken(name, old, new)
    failure = failure_on(WALLS, board("##.S/.G.."), board("S.#./..#G/##.."))
    assert "rules out the legal plan" in flat(failure) and shows in flat(failure)
    assert 0 < len(failure.lines) <= 3
    assert ("mine.py", line) in failure.lines
    for file, number in failure.lines:
        assert f"\n{file}:{number}: {linecache.getline(file, number).strip()}\n" in str(failure)
    linecache.clearcache()


@pytest.mark.parametrize(
    ("name", "old", "new", "marks"),
    [
        ("logpos", "f.clause([-gone[brick], g])", "pass", r"gone\(2,r.c.\) is false, but it is"),
        ("logpos", "f.clause([-idle, a, -b])", "pass", r"throw\(.*\) is true, but it is false"),
        ("logpos", "board.height - 1", "board.height - 2", r"throw\(.*\) is true"),
        ("logpos", "(board.width - 1)", "min(15, board.width - 1)", r"throw\(1,r1c1,D,r2c1\)"),
        ("logpos", "in crossed]", "in crossed[:3]]", r"throw\(.*\) is true"),
        ("logpos", "in crossed]", "in crossed[-2:]]", r"throw\(.*\) is true"),
        ("rowcol", "{*step.origins} - {*step.waits}", "[]", r"strike\(4,r3c5\) is true"),
        ("lazy", "held_back[brick].append(", "list(", r"throw\(.*\) is true"),
        ("table", "standing_bricks_block(model, throw, table, alive)", "", "not allow that throw"),
    ],
)
def test_the_first_random_boards_show_an_illegal_plans_solution(
    name, old, new, marks, broken, monkeypatch
):
    monkeypatch.setattr("satcurl.lab.checking.crosscheck.suites", lambda *_: OPENINGS)
    broken(name, old, new)
    result = satcurl.crosscheck(encoding="mine.py", prune="none")
    assert result.failure.lines == []
    assert re.search(f"\n  >>> first disagreement: .*{marks}", str(result.failure))
    assert re.search(r"\nstep (\d)\n  game: +\w.*\n  solution: \w+\(\1", str(result.failure))
    assert ("cannot tell what the variables" in flat(result.failure)) == (name == "table")


def test_a_throw_with_two_directions_is_shown():
    def two_ways(f, reach):
        turns = hits.encode(f, reach)
        return turns._replace(
            direction=[[throw[RIGHT]] * 2 + throw[2:] for throw in turns.direction]
        )

    shown = flat(failure_on("SG", encoding=two_ways))
    assert "a throw with 2 directions at step 0" in shown and "solution: direction(0,R)" in shown


def test_the_unbroken_encodings_pass_on_the_same_boards():
    for encoding in (SOURCES["logpos"], "rowcol"):
        assert satcurl.crosscheck([WAITING_TRAP, two_walls(16)], count=0, encoding=encoding)


def test_names_that_count_steps_otherwise_accuse_no_right_line(broken, write):
    line = broken("logpos", "*xs])", "*xs[:3]])")
    write("mine.py", Path("mine.py").read_text().replace("t + 1, brick", "t, brick"))
    failure = failure_on(WALLS)
    assert ("mine.py", line) in failure.lines and "in the game: gone" not in flat(failure)


def test_a_function_in_a_notebook_is_quoted_from_its_cell(monkeypatch):
    cell = (
        "def no_right_turn(f, reach):\n"
        "    turns = hits.encode(f, reach)\n"
        "    f.implies(\n"
        "        TRUE, [-throw[RIGHT] for throw in turns.direction[1:]]\n"
        "    )\n"
        "    return turns._replace(at=3)\n"
    )
    monkeypatch.setitem(linecache.cache, "<cell 3>", (0, None, cell.splitlines(True), "<cell 3>"))
    names = {"hits": hits, "RIGHT": RIGHT, "TRUE": 1}
    exec(compile(cell, "<cell 3>", "exec"), names)
    failure = failure_on("S.#G", encoding=names["no_right_turn"])
    assert failure.lines == [("<cell 3>", 3)]
    assert "At step 1, where throw 2 (R) from r1c2 reaches the goal" in flat(failure)
    assert "<cell 3>:3: f.implies( TRUE, [-throw" in str(failure)
    assert "- TRUE implies not direction(1,R)" in str(failure)


@pytest.mark.parametrize(
    ("old", "new", "shows"),
    [
        ("alive.get(brick, True)", "True", "in standing_bricks_block, called from line"),
        ("[row.origin for", "[row.target for", "- element of: throw(0)"),
        ("integer == value", "integer == value + 1", "- if direction(0,R): heading(0) in {2}"),
        ("len(table) - 1,", "max(0, len(table) - 2),", "- throw("),
        ("from_values(values)", "from_values(values[:1])", "in column"),
        (", alive[brick]])", ", ~alive[brick]])", "- exactly_one of: "),
    ],
)
def test_the_line_of_a_native_constraint_or_domain_is_named(old, new, shows, broken):
    line = broken("table", old, new)
    failure = failure_on("S.#G", WALLS, prune="none")
    assert ("mine.py", line) in failure.lines and len(failure.lines) <= 6
    assert shows in flat(failure) and "rules out the legal plan" in flat(failure)


def test_a_native_constraint_is_traced_by_any_route(write):
    write("helper.py", "def forbid(model, x):\n    model.add_bool_or(~each for each in x)\n")
    source = (
        "from helper import forbid\n"
        "from satcurl.encodings import table\n"
        "def encode_cp(model, reach, route='helper'):\n"
        "    turns = table.encode_cp(model, reach)\n"
        "    right, add = turns.direction[0][1], model.proto.constraints.add\n"
        "    if route == 'helper': forbid(model, [right])\n"
        "    if route == 'proto': add().bool_or.literals.append(~right.index)\n"
        "    if route == 'intervals':\n"
        "        first = model.new_fixed_size_interval_var(0, 2, '')\n"
        "        second = model.new_optional_fixed_size_interval_var(1, 2, right, '')\n"
        "        model.add_no_overlap([first, second])\n"
        "    return turns\n"
    )
    write("mine.py", source)
    expected = {
        "helper": [("helper.py", 2)],
        "proto": [("mine.py", 7)],
        "intervals": [("mine.py", 9), ("mine.py", 10), ("mine.py", 11)],
    }
    for route, lines in expected.items():
        options = {"encoding": "mine.py", "encoding_params": {"route": route}}
        assert satcurl.replay("S.G", "R", **options).failure.lines == lines


def test_at_most_six_lines_are_named_and_the_wrong_one_is_among_them(broken):
    copies = "".join(
        f"        copy = model.new_bool_var(''); model.add(copy == way); way = copy  # {n}\n"
        for n in range(8)
    )
    source = (
        "from satcurl.encodings import table\n"
        "def encode_cp(model, reach):\n"
        "    turns, ways = table.encode_cp(model, reach), []\n"
        "    for throw in turns.direction[:2]:\n"
        "        way = throw[1]\n"
        f"{copies}"
        "        ways.append(way)\n"
        "    model.add_at_most_one(ways)\n"
        "    return turns\n"
    )
    Path("mine.py").write_text(source)
    failure = satcurl.replay("S.#G", "RR", encoding="mine.py").failure
    assert len(failure.lines) == 6 and ("mine.py", 15) in failure.lines
    assert len(re.findall(r"mine.py:\d+", str(failure))) == 9


def test_a_terminal_escape_stays_text(write):
    source = (
        "from satcurl.encodings import hits\n"
        "def encode(f, reach):\n"
        "    x = f.variable('\x1b[2J')\n"
        "    f.implies(1, [x, -x])  # \x1b[31m\n"
        "    return hits.encode(f, reach)\n"
    )
    shown = str(satcurl.replay("S.G", "R", encoding=write("mine.py", source)))
    assert "[31m" in shown and "[2J" in shown and "\x1b" not in shown


def test_a_limit_costs_only_the_explanation(broken, monkeypatch):
    def too_slow(*_):
        raise Stopped("time", "the time ran out")

    monkeypatch.setattr("satcurl.lab.checking.explanation.blame", too_slow)
    broken("logpos", "*xs])", "*xs[:3]])")
    failure = failure_on(WALLS)
    assert failure.expected == "the plans are LD, RLD" and failure.lines == []
    assert str(failure).endswith("No explanation was found: the time ran out.")


def test_replay_holds_an_encoding_to_the_rules(broken, cli, write):
    line, walls = broken("logpos", "*xs])", "*xs[:3]])"), write("b.txt", WALLS)
    lost = cli("replay", walls, "RLD", "--encoding", "mine.py")
    assert lost.code == 1 and lost.out.startswith("This plan wins in 3 throws")
    assert f"\nmine.py:{line}: f.clause(" in lost.out
    kept = cli("replay", walls, "LD", "--encoding", "mine.py")
    assert kept.code == 0 and "It is a shortest plan.\nThe encoding agrees: it admits" in kept.out
    assert "agrees: it rules out" in cli("replay", walls, "RD", "--encoding", "mine.py").out

    broken("logpos", "f.clause([-gone[brick], g])", "pass")
    admitted = cli("replay", walls, "LRLD", "--encoding", "mine.py")
    assert admitted.code == 1 and "first disagreement: gone(2,r1c1) is false" in admitted.out


def test_replay_sees_the_model_with_idle_steps_and_lazy_constraints(broken):
    broken("logpos", "f.clause([-idle, a, -b])", "pass")
    small = board("S.#/.G./#..")
    assert "with idle steps" in str(satcurl.replay(small, "R", encoding="mine.py").failure)
    assert not satcurl.replay(small, "R", encoding="mine.py", idle=False).failure
    line = broken("lazy", "f.clause(clause)", "f.clause(clause[:1])")
    verdict = satcurl.replay(board("S.#./..#G/##.."), "DRR", encoding="mine.py")
    assert verdict.wins and not verdict and verdict.failure.lines == [("mine.py", line)]


def test_replay_names_the_first_wrong_step_of_a_long_game(broken):
    line = broken("implied", "[-here, gone[cell]]", "[-here, -gone[cell]]")
    verdict = satcurl.replay(KNOTTY, satcurl.solve(KNOTTY, 19).plan, None, encoding="mine.py")
    assert verdict.failure.lines == [("mine.py", line)]
    assert re.search(r"At step [0-4], ", str(verdict))


def test_replay_names_the_fact_that_a_pruning_drops():
    class NoCrossings(Refinement):
        def refine(self, step, reach):
            return step._replace(crossings=[])

    verdict = satcurl.replay("S.#G", "RR", prune=lambda *on: NoCrossings(LEVELS["none"](*on)))
    assert verdict.failure.part == "pruning"
    assert "drops row 1, column 3, heading R, from the crossings of step 1" in flat(verdict)


def test_replay_draws_as_solve_does(cli):
    drawn = cli("replay", EXAMPLE, "RLLULU", "--show").out.splitlines()[1:]
    assert drawn and drawn == cli("solve", EXAMPLE, "--show").out.splitlines()[1:-1]
    assert "\n1> 2<\n" in cli("replay", EXAMPLE, "RL", "--show").out
