"""satcurl is a guest in a Python process: no call leaves a trace in the host's state."""

import inspect
import os
import random
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import satcurl
from satcurl.backends import ORTOOLS
from satcurl.encodings import hits, table
from support import DATA, FOUR, ROOT

# A plug-in that changes all that it should not, both at import and in each call.
RUDE = """
import os, random, signal
import matplotlib
from ortools.sat.python import cp_model
from satcurl.encodings import hits

def meddle():
    random.seed(1)
    os.chdir("/")
    os.environ["MEDDLED"] = "yes"
    os.environ.pop("KEPT", None)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    matplotlib.rcParams["font.size"] = 3
    cp_model.CpSolver().solve(cp_model.CpModel())

def encode(f, reach, fail=False):
    meddle()
    assert not fail
    return hits.encode(f, reach)

meddle()
"""
PARAMS = {"params": {"symmetry_level": 1}}


def encode(f, reach):
    random.random()
    return hits.encode(f, reach)


def encode_cp(model, reach):
    return table.encode_cp(model, reach)


def encode_wrongly(f, reach):
    turns = encode(f, reach)
    f.clause([-turns.won[-1]])
    return turns


def fails(function, *arguments, **options):
    with pytest.raises(satcurl.SatcurlError):
        function(*arguments, **options)


def calls():
    """By public function, in an order in which each finds the files that it reads."""
    s, two = satcurl, [FOUR, "S.#G"]
    solving = [
        {},
        PARAMS,
        {"encoding": "rude.py"},
        {"encoding": "rude.py", "time_limit": 60},
        {"encoding": encode},
        {"encoding": encode, "time_limit": 60},
        {"encoding": encode_cp},
        *({"backend": name} for name in ("cadical", "glucose", "kissat")),
    ]
    return {
        "write": [lambda: s.write(two, "b.txt"), lambda: fails(s.write, two, "/dev/null/b")],
        "read": [lambda: s.read("b.txt"), lambda: fails(s.read, "missing.txt")],
        "parse": [lambda: s.parse("S.G"), lambda: fails(s.parse, "S")],
        "solve": [
            *(lambda o=o: s.solve(FOUR, all_plans=True, **o) for o in solving),
            lambda: s.solve(FOUR, 2, encoding="rude.py").why,
            lambda: fails(s.solve, FOUR, params={"num_workers": -1}),
            lambda: fails(s.solve, FOUR, params={"catch_sigint_signal": True}),
            lambda: fails(s.solve, FOUR, encoding="rude.py", encoding_params={"fail": True}),
            lambda: fails(s.solve, FOUR, encoding=encode_wrongly),
        ],
        "solve_many": [
            lambda: list(s.solve_many(two, jobs=2, **PARAMS)),
            lambda: next(s.solve_many(two, encoding="rude.py")),
        ],
        "replay": [lambda: s.replay(FOUR, "RRRR", encoding="rude.py", **PARAMS)],
        "generate": [
            lambda: s.generate("gates", 4, count=2),
            lambda: s.generate("deep", 8, count=1, min_optimum=3),
        ],
        "export": [
            lambda: s.export(FOUR, "b.cnf", encoding="rude.py"),
            lambda: s.export(FOUR, "b.pb", "cpsat", encoding=encode_cp),
        ],
        "prove": [lambda: s.prove(FOUR, "proofs", encoding=encode, **PARAMS)],
        "verify": [lambda: s.verify("proofs")],
        "crosscheck": [
            lambda: s.crosscheck([FOUR], count=0, encoding="rude.py", jobs=1),
            lambda: s.crosscheck([FOUR], count=0, encoding=encode_wrongly, backend="glucose"),
        ],
        "bench": [lambda: s.bench([FOUR], "results", encoding=["rude.py", encode], **PARAMS)],
        "compare": [lambda: str(s.compare([FOUR], encoding=[encode, "table"], seeds=[0]))],
        "load_results": [lambda: s.load_results("results")],
        "report": [lambda: s.report("results"), lambda: fails(s.report, "missing")],
    }


@contextmanager
def no_trace(what):
    import matplotlib

    def state():
        return {
            "handlers": [signal.getsignal(number) for number in signal.Signals],
            "blocked": signal.pthread_sigmask(signal.SIG_BLOCK, []),
            "folder": Path.cwd(),
            "environment": dict(os.environ),
            "random": random.getstate(),
            "matplotlib": dict(dict.items(matplotlib.rcParams)),  # a lookup would pick a back end
        }

    before = state()
    yield
    changed = [name for name, value in state().items() if value != before[name]]
    assert not changed, f"{what} changed {changed}"
    # Compiled code can replace a handler without Python's knowledge, so only a signal tells.
    with pytest.raises(KeyboardInterrupt):
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(10)


def host():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ["KEPT"] = "yes"
    Path("rude.py").write_text(RUDE)
    for name, cases in calls().items():
        for number, call in enumerate(cases):
            print(name, number, flush=True)
            with no_trace(f"{name} {number}"):
                call()


def python(*arguments, **variables):
    environment = os.environ | variables
    ran = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, env=environment
    )
    assert ran.returncode == 0, ran.stdout[-100:] + ran.stderr
    return ran.stdout


def test_every_public_function_is_called():
    public = {name for name in satcurl.__all__ if inspect.isfunction(getattr(satcurl, name))}
    assert set(calls()) == public


@pytest.mark.slow
def test_no_call_changes_the_host_or_takes_ctrl_c():
    """In a new process, so that first imports count, and a lost handler kills only that."""
    python(__file__, PYTHONPATH=str(ROOT / "tests"))


@pytest.mark.slow
@pytest.mark.parametrize(("given", "kept"), [("not installed", None), ("svg", "svg")])
def test_a_report_needs_no_back_end_and_keeps_the_host_s(given, kept):
    script = f"""
import os, satcurl
satcurl.report({str(DATA / "results-v3")!r}, "report")
import matplotlib
print(os.environ["MPLBACKEND"], matplotlib.get_backend(auto_select=False))
"""
    assert python("-c", script, MPLBACKEND=given) == f"{given} {kept}\n"


@pytest.mark.parametrize("version", ["9.14.6206", "9.150.0", "10.0.1"])
def test_another_release_of_ortools_is_named(version, cli, monkeypatch):
    monkeypatch.setattr("ortools.__version__", version)
    monkeypatch.delitem(sys.modules, "satcurl.backends.cpsat", raising=False)
    for command in ("solve", "solve --encoding table", "generate gates"):
        code, _, err = cli(*command.split(), stdin="S.#G")
        assert code == 2 and err.startswith(f"satcurl: ortools {ORTOOLS} is needed, not {version};")
    assert f'"ortools>={ORTOOLS},' in (ROOT / "pyproject.toml").read_text()


def test_no_module_makes_a_solver_that_takes_ctrl_c():
    sources = (ROOT / "satcurl").rglob("*.py")
    assert [file.name for file in sources if "CpSolver(" in file.read_text()] == []


if __name__ == "__main__":
    host()
