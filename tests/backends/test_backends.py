"""Seeds, parameters, budgets, and what external solvers say."""

import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

import satcurl
from satcurl.backends import BACKENDS, cpsat, open_backend
from satcurl.backends.base import Problem, Settings
from satcurl.encodings import hits
from satcurl.errors import UsageError
from satcurl.formula.cnf import DEFAULT_AT_MOST_ONE
from satcurl.formula.formula import TRUE, Formula
from satcurl.runtime.limits import Limits
from support import EXAMPLE, KNOTTY, with_enough_time

BUILT_IN = [name for name, kind in BACKENDS.items() if not kind.command]


def loaded(formula, backend, seed=0, params=None, command=None):
    if backend == "external":
        command = command or f"{sys.executable} {Path(__file__).parents[1]}/data/dimacs_solver.py"
    settings = Settings(backend, seed, params or {}, DEFAULT_AT_MOST_ONE, command, False)
    return closing(open_backend(settings)(Problem(formula, []), Limits()))


def ask(formula, backend, **options):
    with loaded(formula, backend, **options) as session:
        return session.solve(TRUE)


def pigeons(holes):
    f = Formula()
    sits = [[f.variable() for _ in range(holes)] for _ in range(holes + 1)]
    for pigeon in sits:
        f.clause(pigeon)
    for hole in zip(*sits):
        f.at_most_one(hole)
    return f


def many_models():
    f, rng = Formula(), Random(3)
    variables = [f.variable() for _ in range(150)]
    for _ in range(600):
        f.clause([rng.choice([x, -x]) for x in rng.sample(variables, 3)])
    return f


def model(backend, **options):
    return tuple(map(ask(many_models(), backend, **options).solution, range(1, 152)))


@pytest.mark.parametrize("backend", BUILT_IN)
def test_a_seed_changes_the_search_and_repeats_it(backend):
    models = [model(backend, seed=seed) for seed in (0, 1, 2, 1)]
    assert len(set(models)) == 3 and models[1] == models[3]


@pytest.mark.parametrize(
    ("backend", "params"),
    [("cadical", {"phase": "false"}), ("glucose", {"rnd-seed": 91648253, "rnd-freq": "0.5"})],
)
def test_an_option_of_a_sat_solver_acts(backend, params):
    assert model(backend, params=params) != model(backend)


@pytest.mark.parametrize(
    ("backend", "params", "message"),
    [
        ("cadical", {"phaze": 0}, "no option 'phaze'"),
        ("cadical", {"phase": 2}, "from 0 to 1"),
        ("cadical", {"restartint": 1.5}, "whole number"),
        ("glucose", {"phase": 0}, "rnd-freq"),
        ("glucose", {"rnd-freq": "nan"}, "from 0 to 1"),
        ("kissat", {"phase": 0}, "--backend external"),
    ],
)
def test_an_option_that_would_not_act_is_refused(backend, params, message):
    with pytest.raises(UsageError, match=message):
        ask(Formula(), backend, params=params)


def untimed(answer):
    return answer._replace(statistics={**answer.statistics, "solver_seconds": 0})


@pytest.mark.parametrize("holes", [4, 7])
def test_a_parameter_changes_only_what_it_names_and_work_counts_once(holes, monkeypatch):
    tries, outcome = [], cpsat._summary
    monkeypatch.setattr(cpsat, "_summary", lambda r: tries.append(r.num_conflicts) or outcome(r))
    plain = untimed(ask(pigeons(holes), "cpsat"))
    assert plain.statistics["conflicts"] == tries[-1] and len(tries) == 1 + (holes == 7)
    assert untimed(ask(pigeons(holes), "cpsat", params={"symmetry_level": 0})) == plain
    assert len(tries) == 2 + 2 * (holes == 7)


@pytest.mark.parametrize("backend", BUILT_IN)
def test_a_budget_is_repeatable_and_leaves_the_session_usable(backend):
    def answers():
        with loaded(pigeons(9), backend) as session:
            return [untimed(session.solve(TRUE, conflicts)) for conflicts in (10, 1200)]

    first = answers()
    assert first == answers()
    assert all(each.gave_up and not each.stopped and not each.solution for each in first)
    with loaded(pigeons(7), backend) as session:
        assert session.solve(TRUE, 1).gave_up
        last = session.solve(TRUE, 10**12)
    assert not (last.gave_up or last.stopped or last.solution)


@pytest.mark.parametrize(("backend", "conflicts"), [("external", 5), ("cpsat", 0), ("glucose", -1)])
def test_a_budget_that_cannot_be_kept_is_refused(backend, conflicts):
    with loaded(Formula(), backend) as session, pytest.raises(UsageError, match="budget"):
        session.solve(TRUE, conflicts)


def test_minimising_gives_up_with_its_best_and_can_be_repeated():
    f = Formula()
    sits = [[f.variable() for _ in range(6)] for _ in range(7)]
    seated = [f.one_of(pigeon) for pigeon in sits]
    for hole in zip(*sits):
        f.at_most_one(hole)
    with loaded(f, "cpsat") as session:
        early = session.minimize(seated, 3, conflicts=100)
        assert early.gave_up and not early.stopped and early.solution and early.bound <= 3
        assert session.minimize(seated, 3).bound == 4
        assert session.minimize([-seated[0], -TRUE, TRUE], 0).bound == 1


@pytest.mark.parametrize(("in_a_child", "seed"), [(False, 0), (False, 1), (True, 2)])
@pytest.mark.parametrize("backend", BACKENDS)
def test_a_live_session_takes_bounds_and_what_its_formula_gains(
    backend, in_a_child, seed, monkeypatch
):
    if in_a_child:
        monkeypatch.setattr("satcurl.backends.pysat.SMALL_FORMULA", 0)
    f = Formula()
    old = [f.variable() for _ in range(9)]
    f.at_most_one(old)  # with auxiliary variables
    f.clause(old)
    with loaded(f, backend, seed) as session:
        assert not session.solve(session.at_most(old, 0)).solution
        new = [f.variable() for _ in range(9)]
        one = session.at_most(old, 1)
        f.implies(TRUE, [old[4], *new[:3]])
        f.at_most(3, new)
        session.update()
        assert list(filter(session.solve(one).solution, old + new)) == [old[4], *new[:3]]
        assert not session.solve(new[8]).solution
        assert not session.solve(session.at_most([*new, TRUE], 3)).solution
        assert session.solve(session.at_most([*new, TRUE], 4)).solution


@pytest.mark.parametrize("backend", ["cadical", "glucose", "kissat"])
def test_ctrl_c_in_any_thread_never_reaches_pysat(backend):
    script = f"""
import subprocess, threading, satcurl
board = {str(KNOTTY)!r}
threading.Thread(target=threading.Event().wait, daemon=True).start()
satcurl.solve(board, None, backend={backend!r})
for turn in range(10):
    try:
        timer = subprocess.Popen(["sh", "-c", f"sleep 0.0{{10 + 7 * turn}}; kill -INT $PPID"])
        while True:
            satcurl.solve(board, None, backend={backend!r}, check="off")
    except KeyboardInterrupt:
        timer.wait()
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (ran.returncode, ran.stderr) == (0, "")


@pytest.mark.parametrize("params", [{"use_probing_search": True}, {"num_workers": -1}])
def test_parameters_that_cannot_work_are_refused(params):
    with pytest.raises(UsageError, match=next(iter(params))):
        ask(Formula(), "cpsat", params=params)


def test_the_users_number_of_workers_wins():
    assert satcurl.solve(EXAMPLE.read_text(), params={"num_search_workers": 2}).throws == 6


def test_a_seed_renumbers_the_variables():
    def clauses(seed):
        Path("solver.sh").write_text('cp "$1" seen.cnf; echo s UNSATISFIABLE')
        ask(pigeons(4), "external", command="sh solver.sh", seed=seed)
        return sorted(Path("seen.cnf").read_text().splitlines())

    assert clauses(0) != clauses(1) == clauses(1) != clauses(2)


@pytest.mark.parametrize("backend", ["cadical", "glucose"])
def test_conflicts_are_counted_alike_wherever_the_search_runs(backend, monkeypatch):
    monkeypatch.setattr("satcurl.backends.pysat.FIRST_TRY_CONFLICTS", 100)
    small = ask(pigeons(7), backend).statistics
    monkeypatch.setattr("satcurl.backends.pysat.SMALL_FORMULA", 0)
    assert ask(pigeons(7), backend).statistics["conflicts"] == small["conflicts"] > 300


@pytest.mark.parametrize("backend", ["cadical", "glucose"])
def test_a_search_that_is_stopped_keeps_its_conflicts(backend, monkeypatch):
    monkeypatch.setattr("satcurl.backends.pysat.SMALL_FORMULA", 0)

    def attempt(seconds):
        settings = Settings(backend, 0, {}, DEFAULT_AT_MOST_ONE, None, False)
        start = open_backend(settings)
        with closing(start(Problem(pigeons(14), []), Limits(seconds))) as session:
            return session.solve(TRUE)

    answer = with_enough_time(attempt, lambda each: each.statistics.get("conflicts", 0) > 2000)
    assert answer.stopped.cause == "time" and answer.statistics["solver_seconds"] > 0


def test_a_large_model_is_solved_in_a_child(monkeypatch):
    monkeypatch.setattr(cpsat, "LARGE_MODEL", 0)
    assert satcurl.solve(KNOTTY, None).throws == 19


def ask_script(script, **options):
    """The formula's only model is 1 2 -3."""
    f = Formula()
    f.clause([f.variable()])
    f.clause([-f.variable()])
    Path("solver.sh").write_text(script)
    return ask(f, "external", **{"command": "sh solver.sh", **options})


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo s SATISFIABLE; echo v 1 2; echo v -3 0; exit 10", "model"),
        ("echo v 1 2 -3 0; echo s SATISFIABLE; exit 30", "model"),
        (r"printf 's SATISFIABLE\r\nv 1 2 -3\r\n'", "model"),
        ("echo s SATISFIABLE; echo v 1 2 -3 0; echo s UNSATISFIABLE; exit 20", "model"),
        (r"""echo SATISFIABLE; [ "$2" ] && printf 'SAT\n1 2 -3 0\n' >"$2"; exit 10""", "model"),
        ("sleep 600 & echo s SATISFIABLE; echo v 1 2 -3 0", "model"),
        ("echo s UNSATISFIABLE; exit 20", "unsatisfiable"),
        ("echo UNSATISFIABLE", "unsatisfiable"),
        ("echo s UNKNOWN", "time"),
        ("echo s INDETERMINATE; exit 15", "time"),
        ("", "crash"),
        ("exit 20", "crash"),
        ("echo s SATISFIABLE", "crash"),
        ("echo s SATISFIABLE; echo v 1", "crash"),
        ("echo s UNSATISFIABLE; exit 1", "crash"),
        ("echo s UNSATISFIABLE; exit 10", "crash"),
        ("echo s UNSATISFIABLE; echo s SATISFIABLE", "crash"),
        ("echo s UNKNOWN; echo s UNSATISFIABLE", "crash"),
        ("echo v 1 -2 0; echo s UNSATISFIABLE", "crash"),
        ("echo v 0; echo s UNSATISFIABLE", "crash"),
        ('[ "$2" ] && echo s UNSATISFIABLE || echo s SATISFIABLE', "crash"),
    ],
)
def test_what_an_external_solver_says(script, expected):
    answer = ask_script(script)
    if expected == "model":
        assert answer.solution(2) and answer.solution(-3)
    else:
        assert answer.solution is None
        assert (answer.stopped.cause if answer.stopped else "unsatisfiable") == expected


def test_an_external_solver_gets_the_seed_and_the_options():
    options = {"command": "sh solver.sh -s{seed}", "seed": 7, "params": {"elim": False, "n": 2}}
    answer = ask_script('echo "$1 $2 $3 ${4##*/}" >&2', **options)
    assert str(answer.stopped).endswith(": -s7 --elim=false --n=2 formula.cnf")


@pytest.mark.parametrize(
    "command", ["cadical", "clasp", "minisat", "cryptominisat5 --verb 0 --maxsol 1000"]
)
def test_real_solvers(command):
    if not shutil.which(command.split()[0]):
        pytest.skip(f"{command} is not installed")
    result = satcurl.solve(
        KNOTTY, 19, backend="external", solver_command=command, strategy="single"
    )
    assert result.answer == "19"


def test_a_bound_with_a_rounding_error_is_not_rounded_up():
    rows = "#.#...\n#G##.S\n.##..#\n#..###"
    assert satcurl.solve(rows, strategy="single", params={"cp_model_presolve": True}).throws == 3


@pytest.mark.parametrize(
    "params", [{"num_workers": 2}, {"num_search_workers": 0}, {"interleave_search": True}], ids=str
)
def test_a_budget_of_conflicts_is_refused_where_cp_sat_may_count_none(params):
    def with_a_budget(search):
        with search.unrolled(3) as model:
            model.ask(3, conflicts=20)

    with pytest.raises(satcurl.UsageError, match="budget of conflicts"):
        satcurl.solve("S.##G", strategy=with_a_budget, params=params)
    assert satcurl.solve("S.##G", params=params, all_plans=True).plans == ["RRR"]


def test_a_timeline_with_too_few_steps_says_so():
    def short(f, reach):
        turns = hits.encode(f, reach)
        return turns._replace(direction=turns.direction[:-1], idle=turns.idle[:-1])

    with pytest.raises(satcurl.EncodingError, match="too few steps: 2 for a horizon of 3"):
        satcurl.solve("S.##G", encoding=short)
