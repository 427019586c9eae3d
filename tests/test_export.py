"""An outside solver reaches the same answer on each export."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest
from ortools.sat.python import cp_model
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from satcurl import read
from satcurl.plugins import builtin_names, load_encoding
from satcurl.puzzle.replay import replay
from support import EXAMPLE

BOOLEAN = [name for name in builtin_names() if not load_encoding(name).native]


@pytest.mark.parametrize("prune", ["none", "mutex"])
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


@pytest.mark.parametrize("encoding", BOOLEAN)
def test_the_optimum_of_wcnf_is_the_number_of_throws(encoding, cli):
    assert (
        cli("export", EXAMPLE, "--format", "wcnf", "-o", "m.wcnf", "--encoding", encoding).code == 0
    )
    with RC2(WCNF(from_file="m.wcnf")) as solver:
        assert solver.compute() and solver.cost == 6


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


def test_the_map_names_every_variable_of_the_encoding(cli):
    cli("export", "-", "-o", "m.cnf", stdin="S.#G")
    variables = json.loads(Path("m.cnf.map.json").read_text())["variables"]
    assert len(variables) == int(Path("m.cnf").read_text().split()[2])
    assert ["end(0,r1c3,R)", "gone(1,r1c3)", "at(1,r1c2)"] in variables.values()


def test_refusals_write_nothing(cli, write):
    two = write("two.txt", "S.G\n\nS.#G")
    assert "--board N, from 1 to 2" in cli("export", two, "-o", "m").err
    assert "--board N" in cli("export", two, "-o", "m", "--board", 3).err
    assert "--format cpsat" in cli("export", EXAMPLE, "-o", "m", "--encoding", "table").err
    assert "overwrite" in cli("export", two, "-o", two, "--board", 1).err
    assert [path.name for path in Path().iterdir()] == [two]
