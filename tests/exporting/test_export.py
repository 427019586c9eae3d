"""An outside solver reaches the same answer on each export."""

import gzip
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest
from ortools.sat.python import cp_model
from pyperplan.planner import SEARCHES, search_plan
from pysat.examples.lsu import LSU
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
from pysat.solvers import Glucose42

import satcurl
from satcurl import read
from satcurl.encodings import hits
from satcurl.formula.cnf import AT_MOST_ONE
from satcurl.kit import Timeline
from satcurl.plugins import ENCODING, builtin_names, load
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.replay import replay
from satcurl.reach import DEFAULT_LEVEL
from support import COMMAND, EXAMPLE, KNOTTY, ROOT, RULES, board, random_boards

BOOLEAN = [name for name in builtin_names() if not load(ENCODING, name).native]
MY_ENCODING = (ROOT / "examples" / "my_encoding.py").read_text()
# Each is a board, a throw limit and the answer.
KNOWN = [
    *((board(drawing), 10, throws) for drawing, throws in RULES),
    *((read(EXAMPLE)[0], limit, 6 if limit >= 6 else None) for limit in (0, 5, 6)),
    (board(RULES[-1][0]), None, 11),
    (KNOTTY, None, 19),
    *((each, None, fewest_throws(each, None)) for each in random_boards(10, seed=4, largest=5)),
]


def winning_plans(game, limit, plan=""):
    fault = replay(game, plan).fault if plan else "rests"
    if fault is None:
        return [plan]
    if len(plan) == limit or "rests" not in fault:
        return []
    return [found for letter in "URDL" for found in winning_plans(game, limit, plan + letter)]


def assert_answer(game, plan, throws):
    assert (plan and len(plan)) == throws, game
    assert plan is None or replay(game, plan).fault is None


@pytest.mark.parametrize("prune", ["none", DEFAULT_LEVEL])
@pytest.mark.parametrize("encoding", BOOLEAN)
def test_dimacs_is_satisfiable_exactly_from_the_optimum(encoding, prune, cli, dimacs_solver):
    for limit in (0, 5, 6, 8):
        options = "--encoding", encoding, "--prune", prune, "--max-throws", limit
        assert cli("export", EXAMPLE, "--format", "dimacs", "-o", "m.cnf", *options).code == 0
        ran = subprocess.run([*shlex.split(dimacs_solver), "m.cnf"], capture_output=True, text=True)
        assert ran.returncode == (10 if limit >= 6 else 20)
    true = {int(w) for line in ran.stdout.splitlines() if line[:1] == "v" for w in line.split()[1:]}
    legend = json.loads(Path("m.cnf.map.json").read_text())
    plan = "".join(d for throw in legend["direction"] for d, way in throw.items() if way in true)
    assert replay(read(EXAMPLE)[0], plan).fault is None


def free_after_the_win(f, reach):
    turns = hits.encode(f, reach)
    loose = [[f.variable() for _ in throw] for throw in turns.direction]
    for won, throw, copies in zip(turns.won, turns.direction, loose):
        for way, copy in zip(throw, copies):
            f.clause([won, -way, copy])
            f.clause([won, way, -copy])
    return Timeline(loose, turns.won)


@pytest.mark.parametrize("prune", ["none", DEFAULT_LEVEL])
@pytest.mark.parametrize("encoding", [*BOOLEAN, free_after_the_win])
def test_the_projection_of_dimacs_has_one_model_per_plan(encoding, prune):
    games = [read(EXAMPLE)[0], board("S.G"), board("S#G"), board(".#.#/#S.#/...G/.##.")]
    for game, limit in zip(games, (9, 10, 10, 6)):
        satcurl.export(game, "m.cnf", max_throws=limit, encoding=encoding, prune=prune)
        cnf = CNF(from_file="m.cnf")
        [shown] = [line.split()[3:-1] for line in cnf.comments if line.startswith("c p show ")]
        count = 0
        with Glucose42(bootstrap_with=cnf.clauses) as solver:
            while solver.solve():
                count += 1
                model = solver.get_model()
                solver.add_clause([-model[int(variable) - 1] for variable in shown])
        assert count == len(winning_plans(game, limit))


@pytest.mark.parametrize("form", ["wcnf", "wcnf2022"])
def test_the_optimum_of_wcnf_is_the_number_of_throws(form):
    cases = [(*case, "hits") for case in KNOWN if case[0] != KNOTTY]
    for game, limit, throws, encoding in cases + [(EXAMPLE, 10, 6, name) for name in BOOLEAN]:
        satcurl.export(game, "m.wcnf", form, max_throws=limit, encoding=encoding)
        assert Path("m.wcnf").read_text().startswith("p wcnf " if form == "wcnf" else "h ")
        with RC2(WCNF(from_file="m.wcnf")) as solver:
            assert (solver.compute() and solver.cost) == throws


@pytest.mark.parametrize("form", ["wcnf", "wcnf2022"])
def test_wcnf_has_the_unit_weights_that_lsu_needs(form):
    satcurl.export(EXAMPLE, "m.wcnf", form)
    formula = WCNF(from_file="m.wcnf")
    assert set(formula.wght) == {1}
    solver = LSU(formula)
    assert solver.solve() and solver.cost == 6


@pytest.mark.parametrize("encoding", builtin_names())
@pytest.mark.parametrize(("limit", "throws"), [(10, 6), (5, None), (0, None)])
def test_the_optimum_of_cpsat_is_the_number_of_throws(encoding, limit, throws, cli):
    options = "--encoding", encoding, "--max-throws", limit
    assert cli("export", EXAMPLE, "--format", "cpsat", "-o", "m.txt", *options).code == 0
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.catch_sigint_signal = 1, False
    assert model.proto.parse_text_format(Path("m.txt").read_text())
    assert solver.solve(model) == (cp_model.OPTIMAL if throws else cp_model.INFEASIBLE)
    assert not throws or solver.objective_value == throws


def test_a_planner_takes_one_action_per_throw():
    for game, limit, throws in KNOWN:
        exported = satcurl.export(game, "task", "pddl", max_throws=limit)
        assert exported.files == [Path("task/domain.pddl"), Path("task/problem.pddl")]
        actions = search_plan(*map(str, exported.files), SEARCHES["bfs"], None)
        assert_answer(game, actions and "".join(a.name[1].upper() for a in actions), throws)


@pytest.mark.skipif(not shutil.which("minizinc"), reason="needs MiniZinc")
@pytest.mark.slow
def test_the_optimum_of_minizinc_is_the_number_of_throws():
    for game, limit, throws in KNOWN:
        satcurl.export(game, "m.mzn", "minizinc", max_throws=limit)
        said = subprocess.check_output(["minizinc", "--solver", "gecode", "m.mzn"], text=True)
        assert said.split()[-1] == ("==========" if throws else "=====UNSATISFIABLE=====")
        assert_answer(game, [None, *re.findall('plan = "(.*)"', said)][-1], throws)


def test_the_map_names_every_variable_of_the_encoding(cli):
    cli("export", "-", "-o", "m.cnf", stdin="S.#G")
    variables = json.loads(Path("m.cnf.map.json").read_text())["variables"]
    assert len(variables) == int(Path("m.cnf").read_text().split()[2])
    assert ["end(0,r1c3,R)", "gone(1,r1c3)", "at(1,r1c2)"] in variables.values()


@pytest.mark.parametrize(
    ("name", "values", "spelled"),
    [
        ("x({cell},{direction})", [7, 3], "x(r1c2,L)"),
        ("x({cell},{direction})", ["here", 9], "x(here,9)"),
        ("100% {}", [(1, 2), 3, 4], "100% (1, 2)[3][4]"),
        ("x({},{})", [1], "x(1,?)"),
        ("x{", [1], "x{[1]"),
    ],
)
def test_any_name_can_be_spelled(name, values, spelled):
    def encode(f, reach):
        f.variable(name, *values)
        for count in range(len(values)):
            f.variables(name, [tuple(values[count:])], *values[:count])
        return hits.encode(f, reach)

    satcurl.export("S.G", "m.cnf", encoding=encode)
    variables = json.loads(Path("m.cnf.map.json").read_text())["variables"]
    assert all(variables[str(2 + n)] == [spelled] for n in range(len(values) + 1))


PLUG_INS = """
from satcurl.encodings import hits
from satcurl.reach import LEVELS

def encode(f, reach, label="a"):
    print("noise")
    f.variable(label)
    return hits.encode(f, reach)

def prune(board, limits, level="forward"):
    return LEVELS[level](board, limits)
"""


def test_plug_ins_get_their_parameters(cli, write):
    write("e.py", PLUG_INS)
    options = "--encoding e.py --encoding-param label=b --prune e.py --prune-param level=none"
    assert cli("export", EXAMPLE, "-o", "m.cnf", *options.split()).code == 0
    legend = json.loads(Path("m.cnf.map.json").read_text())
    assert (legend["variables"]["2"], legend["prune_params"]) == (["b"], {"level": "none"})
    unpruned = cli("export", EXAMPLE, "-o", "-", "--encoding", "e.py", "--prune", "none")
    assert unpruned.out == Path("m.cnf").read_text() and "noise" in unpruned.err


def test_each_lowering_acts_on_small_groups_too(cli):
    arguments = "export", EXAMPLE, "-o", "-", "--max-throws", 7, "--amo"
    named = [amo for amo in AT_MOST_ONE if amo != "mixed"]
    assert len({cli(*arguments, amo).out for amo in named}) == len(named)


@pytest.mark.parametrize(
    ("form", "names"),
    [("dimacs", ["01.cnf", "01.cnf.map.json"]), ("pddl", ["01/domain.pddl", "01/problem.pddl"])],
)
def test_every_board_of_a_file_is_written_as_it_would_be_alone(form, names, cli, write):
    write("boards.txt", "\n\n".join(map(str, random_boards(10, seed=1))))
    ran = cli("export", "boards.txt", "--all", "--format", form, "-o", "all")
    assert (ran.code, ran.err) == (0, "satcurl: wrote 20 files to all\n")
    for number in (1, 10):
        alone = satcurl.export(read("boards.txt")[number - 1], "alone", form)
        files = [Path("all", name.replace("01", f"{number:02}")) for name in names]
        assert list(map(Path.read_text, files)) == list(map(Path.read_text, alone.files))


def test_pipes_get_the_model_alone_and_gz_is_compressed(cli):
    cli("export", EXAMPLE, "-o", "m.cnf.gz")
    text = gzip.decompress(Path("m.cnf.gz").read_bytes()).decode()
    assert text.startswith("p cnf ")
    assert cli("export", EXAMPLE, "-o", "-", "--time-limit", 60) == (0, text, "")
    piped = subprocess.check_output([*COMMAND, "export", EXAMPLE, "-o", "/dev/stdout"], text=True)
    assert piped == text
    assert sorted(path.name for path in Path().iterdir()) == ["m.cnf.gz", "m.cnf.gz.map.json"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("two.txt -o m", "--board N, from 1 to 2, or all with --all"),
        ("two.txt -o m --board 3", "--board N"),
        ("two.txt -o m --board 1 --all", "either"),
        ("two.txt -o - --all", "need a folder"),
        ("1.cnf -o - --format pddl", "need a folder"),
        ("1.cnf -o .", "is a folder"),
        ("1.cnf -o m --encoding table", "--format cpsat"),
        ("1.cnf -o m --format cpsat --amo binary", "--amo has no effect"),
        ("1.cnf -o m --format pddl --prune none", "--prune has no effect"),
        ("1.cnf -o m --format minizinc --encoding hits", "--encoding has no effect"),
        ("1.cnf -o m --max-size 0", "above 0"),
        ("1.cnf -o 1.cnf", "is an input"),
        ("1.cnf -o . --all", "is an input"),
        ("m.map.json -o m", "is an input"),
        ("problem.pddl -o . --format pddl", "is an input"),
        ("1.cnf --encoding e.py -o e.py", "is an input"),
        ("1.cnf --encoding e.py -o link", "is an input"),
        ("1.cnf --encoding e.py -o export_helper.py", "is an input"),
    ],
)
def test_refusals_change_no_file(arguments, message, cli, write):
    for name in ("1.cnf", "m.map.json", "problem.pddl"):
        write(name, "S.G")
    write("two.txt", "S.G\n\nS.#G")
    write("export_helper.py", MY_ENCODING)
    Path("link").symlink_to(write("e.py", "from export_helper import encode"))
    before = {path: path.read_text() for path in Path().iterdir()}
    ran = cli("export", *arguments.split())
    assert ran.code == 2 and message in ran.err
    assert {path: path.read_text() for path in Path().iterdir() if path.is_file()} == before


def test_python_protects_its_inputs_too(write):
    for options in ({"output": write("b.txt", "S.G")}, {"output": write("e.py", MY_ENCODING)}):
        with pytest.raises(satcurl.UsageError, match="is an input"):
            satcurl.export("b.txt", encoding="e.py", **options)


def dense(side):
    rng = Random(1)
    cells = [[int(rng.random() < 0.6) for _ in range(side)] for _ in range(side)]
    cells[4][3:8] = [2, 0, 1, 1, 3]
    return satcurl.Board(cells)


@pytest.mark.parametrize("options", [{"prune": "none"}, {"format": "pddl"}])
def test_the_forecast_of_the_size_is_near_the_truth(options):
    def export(max_size):
        return satcurl.export(dense(10), "m", max_throws=None, max_size=max_size, **options)

    with pytest.raises(satcurl.UsageError, match=r"take [\d,]+ MiB.*--max-throws.*--max-size"):
        export(0.01)
    assert not list(Path().iterdir())
    size = export(100).files[0].stat().st_size / 2**20
    export(size * 1.3)
    with pytest.raises(satcurl.UsageError):
        export(size / 3)


def test_a_dense_board_with_no_throw_limit_is_refused(cli, write):
    ran = cli("export", write("dense.txt", dense(50)), "--max-throws", "none", "-o", "m")
    assert ran.code == 2 and "pass a --max-throws nearer to 3," in ran.err


def test_a_time_limit_stops_an_encoding_that_hangs(cli, write, no_grace):
    write("e.py", "import time\ndef encode(f, reach):\n    time.sleep(100)\n")
    assert cli("export", EXAMPLE, "-o", "m", "--encoding", "e.py", "--time-limit", 0.2).code == 3
    assert not Path("m").exists()
