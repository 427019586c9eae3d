"""Budgets, lazy constraints, idle slots and a timeline's state, and the examples that use them."""

import re
from dataclasses import replace

import numpy as np
import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import CNF, WCNF
from pysat.solvers import Glucose42
from states import all_plans

import satcurl
from satcurl import EncodingError
from satcurl.encodings import hits
from satcurl.formula.cnf import Cnf
from satcurl.formula.formula import split_rows
from satcurl.kit import FALSE, LEVELS, Formula, Limits, Refinement, Timeline
from satcurl.lab.checking.checker import Checker
from satcurl.lab.families import known_optimum
from satcurl.lab.families.batch import Batch
from satcurl.plugins import ENCODING, load
from satcurl.puzzle.oracle import fewest_throws
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver
from support import EXAMPLE, FOUR, KNOTTY, ROOT, board, random_boards

INTERLEAVED, LAZY, SEVERAL, IMPLIED = (
    ROOT / "examples" / f"{name}.py"
    for name in ("interleaved", "lazy", "several_throws", "implied")
)
EXAMPLES = {
    INTERLEAVED: {"strategy": INTERLEAVED, "strategy_params": {"conflicts": 2}},
    LAZY: {"encoding": LAZY},
    SEVERAL: {"encoding": SEVERAL},
    IMPLIED: {"encoding": IMPLIED, "encoding_params": {"count": True}},
}
TWO_WAYS = board("#.S.#/...../.G.../.#...")  # won by LD and by RLD


@pytest.mark.parametrize("backend", ["cpsat", "cadical"])
@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_short_and_agrees_with_the_oracle(example, backend):
    assert example.read_text().count("\n") < 50
    config = Config(None, backend=backend, **EXAMPLES[example])
    assert Solver(config).solve(KNOTTY).throws == 19
    checker = Checker(config, [replace(config, prune=level) for level in ("none", "mutex")])
    for each in [TWO_WAYS, *random_boards(3, seed=11, largest=5)]:
        assert checker.mismatch(each, 6) is None


@pytest.mark.parametrize("backend", ["cpsat", "cadical"])
def test_a_question_that_runs_out_of_conflicts_may_be_asked_again(backend):
    def strategy(search):
        with search.unrolled(19) as model:
            assert model.ask(18, conflicts=1) == "unknown"
            assert (search.lower, search.plan) == (1, None)
            assert model.ask(18) == "no plan"
            assert search.lower == 19
            assert model.ask(19, conflicts=10**6) == "plan"

    result = Solver(Config(None, "rowcol", prune="none", backend=backend)).solve(KNOTTY, strategy)
    assert result.throws == 19
    assert [call["answer"] for call in result.calls] == ["unknown", "no plan", "plan"]


def test_interleaving_turns_to_a_higher_horizon_before_a_lower_one_is_decided():
    result = satcurl.solve(KNOTTY, None, encoding="rowcol", prune="none", **EXAMPLES[INTERLEAVED])
    assert any(call["horizon"] > call["shortest"] for call in result.calls)


@pytest.mark.parametrize("backend", ["cpsat", "cadical", "kissat"])
def test_each_round_of_refinement_is_a_call(backend):
    result = satcurl.solve(FOUR, encoding=LAZY, prune="none", strategy="single", backend=backend)
    assert result.throws == 4
    answers = [call["answer"] for call in result.calls]
    assert "refined" in answers and answers[-1] != "refined"
    after = answers.index("refined") + 1
    assert result.calls[after]["constraints"] > result.calls[after - 1]["constraints"]


def test_a_refinement_that_adds_nothing_is_an_error():
    def unhelpful(f, reach):
        return load(ENCODING, LAZY).function(f, reach)._replace(refine=lambda value: None)

    with pytest.raises(EncodingError, match="refine added no constraint"):
        satcurl.solve(FOUR, encoding=unhelpful, prune="none")


def test_a_lazy_encoding_cannot_be_exported(cli, tmp_path):
    ran = cli("export", EXAMPLE, "--format", "dimacs", "--encoding", LAZY, "-o", "m.cnf")
    assert ran.code == 2 and "no whole model to export" in ran.err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("example", [LAZY, SEVERAL], ids=lambda path: path.stem)
def test_each_shortest_plan_is_listed_once(example, cli):
    mirrored = board("#.S.#/..#../#...#/..#../#.G.#/.#.#.")
    options = "--all-plans", "--prune", "none", "--encoding", example
    ran = cli("solve", *options, stdin=str(mirrored))
    plans = sorted(all_plans(mirrored, fewest_throws(mirrored, 10)))
    assert re.findall("[URDL]{2,}", ran.out) == plans and len(plans) > 1


def test_an_export_with_idle_slots_counts_throws_and_plans(cli, write):
    options = write("b.txt", TWO_WAYS), "--encoding", SEVERAL, "--prune", "none"
    for limit in (1, 2, 3):
        ran = cli("export", *options, "--max-throws", limit, "--format", "dimacs", "-o", "m.cnf")
        assert ran.code == 0
        cnf = CNF("m.cnf")
        shown = next(line for line in cnf.comments if "show" in line).split()[3:-1]
        with Glucose42(bootstrap_with=cnf) as solver:
            plans = 0
            while solver.solve():
                plans += 1
                solver.add_clause([-solver.get_model()[int(each) - 1] for each in shown])
        assert plans == len(all_plans(TWO_WAYS, limit)) == limit - 1
    assert cli("export", *options, "--format", "wcnf", "-o", "m.wcnf").code == 0
    with RC2(WCNF("m.wcnf")) as solver:
        assert solver.compute() and solver.cost == 2


def test_idle_slots_admit_no_plan_beyond_the_horizon_of_a_narrow_model():
    class Narrow(Refinement):
        def narrow(self, throws):
            return self.unroll(1, throws)

    def prune(each, limits):
        return Narrow(LEVELS["none"](each, limits))

    (each,) = satcurl.read(EXAMPLE)
    assert satcurl.solve(each, encoding=SEVERAL, prune=prune).throws == 6


def test_an_implied_constraint_keeps_idle_steps():
    (gates,) = Batch("gates", [8], count=1, solvable=True, weighted=True)
    result = satcurl.solve(gates, None, check="off", **EXAMPLES[IMPLIED])
    assert result.throws == known_optimum(gates)
    assert [call["idle"] for call in result.calls] == [True]


@pytest.mark.parametrize("encoding", ["hits", "direct", "throws", "rowcol", "breaktime"])
def test_a_timeline_has_the_state_after_each_throw(encoding):
    game, f = board("S.##G"), Formula()
    turns = load(ENCODING, encoding).function(f, LEVELS["none"](game, Limits()).unroll(1, 3))
    f.clause([turns.won[3]])
    with Glucose42(bootstrap_with=split_rows(Cnf(f, "pairwise", Limits()).rows)) as solver:
        assert solver.solve()
        true = set(solver.get_model())

    def columns(states):
        return states and [
            sorted(game.position(cell)[1] for cell in state if state[cell] in true)
            for state in states
        ]

    assert columns(turns.at) == (None if encoding == "rowcol" else [[0], [1], [2], []])
    assert columns(turns.gone) == (None if encoding == "breaktime" else [[], [2], [2, 3], [2, 3]])


@pytest.mark.parametrize("backend", ["cpsat", "cadical"])
@pytest.mark.parametrize("inner", ["hits", SEVERAL], ids=["hits", "several_throws"])
def test_a_timeline_may_hold_numpy_arrays(inner, backend):
    def encode(f, reach):
        return Timeline(*map(np.array, load(ENCODING, inner).function(f, reach)[:3]))

    assert satcurl.solve(KNOTTY, None, encoding=encode, backend=backend, seed=1).throws == 19


def test_a_timeline_on_cp_model_may_hold_numpy_constants():
    def encode_cp(model, reach):
        return Timeline([list(np.array([0, 1, 0, 0]))], list(np.array([False, True])))

    assert satcurl.solve(board("S.G"), encoding=encode_cp).plan == "R"


@pytest.mark.parametrize("length", [1, 3, 5])
def test_idle_literals_must_be_one_per_step(length):
    def encode(f, reach):
        return hits.encode(f, reach)._replace(idle=[FALSE] * length)

    with pytest.raises(EncodingError, match=f"needs 4 idle literals, one per step, not {length}"):
        satcurl.solve(FOUR, encoding=encode)
