"""Running studies: outcomes, records and entrants."""

import json
import shutil
import sys
from pathlib import Path

import psutil
import pytest

import satcurl
from satcurl.puzzle.writing import contest_text
from support import DEEP, EXAMPLE, FOUR, KNOTTY, ROOT, board, is_running, records, wait_until

MINE = (ROOT / "examples" / "my_encoding.py").read_text()
PEERS = ROOT / "examples" / "peers"


def misbehaving(statement):
    return f"import os, time\ndef encode(f, reach):\n    {statement}"


def test_the_product_of_repeated_options(cli):
    options = (
        "--encoding hits --encoding table --backend cpsat --backend glucose --amo binary "
        "--amo product --param num_workers=1 --param num_workers=2 --seed 1 --seed 2 --oracle"
    )
    ran = cli("bench", EXAMPLE, "-o", "r", *options.split())
    assert ran.code == 0 and "left out table on glucose" in ran.err
    assert {line.split()[1] for line in ran.out.splitlines()[1:]} == {
        "hits/cpsat/num_workers=1", "hits/cpsat/num_workers=2", "hits/glucose/binary",
        "hits/glucose/product", "table/cpsat/num_workers=1", "table/cpsat/num_workers=2", "oracle",
    }  # fmt: skip
    assert [(run["outcome"], run["throws"]) for run in records()] == [("solved", 6)] * 14
    positions = [run["position"] for run in records()]
    assert positions != sorted(positions)


def test_a_record(cli):
    cli("bench", EXAMPLE, "-o", "r", "--prune", "none")
    [run], [example] = records(), satcurl.read(EXAMPLE)
    assert json.loads(cli("solve", EXAMPLE, "--json").out).keys() <= run.keys()
    assert satcurl.read(f"r/boards/{run['board_hash']}.txt") == [example]
    assert run["config"].items() >= {"encoding": "hits", "prune": "none", "time_limit": 60}.items()
    assert {"horizon", "conflicts", "propagations", "deterministic_time"} <= run["calls"][0].keys()
    assert min(run["cpu_seconds"], run["peak_mib"], run["seconds"]["build"], run["variables"]) > 0
    assert run["versions"]["satcurl"] == satcurl.__version__ and run["machine"]["cores"] >= 1
    assert (run["format"], run["oracle"], len(run["source_hash"])) == (2, "agrees", 16)


def test_each_failure_is_its_own_outcome_and_none_stops_the_study(cli, write, pigeons):
    sources = {
        "hangs.py": misbehaving("time.sleep(600)"),
        "grows.py": misbehaving("held = b'x' * (400 << 20); time.sleep(600)"),
        "aborts.py": misbehaving("os.abort()"),
        "exits.py": misbehaving("os._exit(0)"),
        "raises.py": misbehaving("1 / 0"),
        "loses.py": MINE.replace("    return turns", "    f.clause([])\n    return turns"),
        "chatty.py": MINE.replace(
            "    return turns", "    print('{', flush=True)\n    return turns"
        ),
    }
    names = [pigeons, *(write(name, source) for name, source in sources.items())]
    limits = "--time-limit", 1, "--memory-limit", 300
    ran = cli("bench", EXAMPLE, "-o", "r", *limits, *(f"--encoding={name}" for name in names))
    assert {run["config"]["encoding"]: run["outcome"] for run in records()} == {
        "pigeons.py": "timeout", "hangs.py": "timeout", "grows.py": "memory", "aborts.py": "crash",
        "exits.py": "crash", "raises.py": "crash", "loses.py": "wrong", "chatty.py": "solved",
    }  # fmt: skip
    assert ran.code == 1
    assert "loses.py is wrong" in ran.err and "line 3: ZeroDivisionError" in ran.err


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ("print(6)", "solved"),
        ("print(5)", "wrong"),
        ("print(7)", "wrong"),
        ("print(-1)", "wrong"),
        ("print(11)", "wrong"),
        ("print('six')", "crash"),
        ("print(6); exit(1)", "crash"),
        ("while True: print(6)", "timeout"),
    ],
)
def test_an_outside_command(script, outcome, cli, write):
    command = f"{{python}} {write('peer.py', script)}"
    ran = cli("bench", EXAMPLE, "-o", "r", "--command", command, "--time-limit", 1)
    assert [run["outcome"] for run in records() if run["kind"] == "command"] == [outcome]
    assert ran.code == (outcome == "wrong")


@pytest.mark.parametrize("ending", ["print(6)", "time.sleep(600)"])
def test_what_a_run_started_is_killed_with_it(ending, cli, write):
    script = (
        "import subprocess, sys, time\n"
        "sleep = [sys.executable, '-c', 'import time; time.sleep(600)']\n"
        "child = subprocess.Popen(sleep, start_new_session=True)\n"
        f"print(child.pid, file=open('pid', 'w'), flush=True)\n{ending}"
    )
    command = f"{sys.executable} {write('peer.py', script)}"
    cli("bench", EXAMPLE, "-o", "r", "--command", command, "--time-limit", 2)
    pid = int(Path("pid").read_text())
    wait_until(lambda: not psutil.pid_exists(pid) or not is_running(psutil.Process(pid)))


def test_entrants_that_disagree_beyond_the_oracle_are_flagged(cli, write):
    command = f"{{python}} {write('peer.py', 'print(42)')}"
    ran = cli("bench", write("b.txt", DEEP), "-o", "r", "--max-throws", 50, "--command", command)
    assert ran.code == 1 and "entrants disagree on b.txt, board 1" in ran.err
    assert list(satcurl.load_results("r").sort_values("position")["outcome"]) == ["solved", "wrong"]


def test_different_throw_limits_are_no_disagreement(cli):
    assert cli("bench", EXAMPLE, "-o", "r", "--max-throws", 5, "--max-throws", 6).code == 0
    assert {run["status"] for run in records()} == {"optimal", "unreachable"}


def test_horizons_relative_to_the_optimum(cli, write):
    file = write("b.txt", contest_text([KNOTTY, FOUR, board("S#G")]))
    offsets = "--horizon-offset", -1, "--horizon-offset", 0
    ran = cli("bench", file, "-o", "r", "--max-throws", "none", "--prune", "none", *offsets)
    assert ran.code == 0 and "left out 1 of 3 boards" in ran.err
    assert "b, at optimum-1" in ran.out
    calls = {(call["horizon"], call["answer"]) for run in records() for call in run["calls"]}
    assert calls == {(18, "no plan"), (19, "plan"), (3, "no plan"), (4, "plan")}
    assert [run["outcome"] for run in records()] == ["solved"] * 4


def test_the_shipped_peers_agree_with_the_solver(cli, write):
    study = f"""
        max_throws = 20
        boards = [
            {{family = "knotty", sizes = 5, count = 2}}, {{family = "deep", sizes = 8, count = 3}}
        ]
        [[entrants]]
        [[entrants]]
        command = "{{python}} {PEERS}/asp.py {{max_throws}}"
        [[entrants]]
        command = "{{python}} {PEERS}/asp_pruned.py {{max_throws}}"
    """
    if compiler := shutil.which("g++"):
        study += f"""
        [[entrants]]
        build = "{compiler} -o {{out}}/search {PEERS}/search.cpp"
        command = "{{out}}/search ida {{max_throws}}"
        """
    assert cli("bench", write("study.toml", study), "-o", "r").code == 0
    assert [run["outcome"] for run in records()] == ["solved"] * (20 if compiler else 15)


BOARDS = "[[boards]]\nfamily = 'random'\n"


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ("time_limit = 3 s", "line 1"),
        ("timelimit = 3\n" + BOARDS, "timelimit: unknown key; did you mean time_limit?"),
        ("time_limit = '3'\n" + BOARDS, "time_limit: expected a whole number or a decimal"),
        ("time_limit = 0\n" + BOARDS, "time_limit: time_limit must be a number above 0"),
        ("seeds = [-1]\n" + BOARDS, "seeds: "),
        ("max_throws = 'all'\n" + BOARDS, "max_throws: "),
        ("seeds = 1", "boards: a study needs"),
        (BOARDS + "file = 'b.txt'", "boards[1]: give either file or family"),
        (BOARDS + "[[boards]]\nfile = 'missing.txt'", "boards[2].file: "),
        (BOARDS + "densities = [0.3, 30]", "boards[1].densities: "),
        (BOARDS + "[[entrants]]\nencoding = ['hits', 'hots']", "entrants[1].encoding: unknown"),
        (BOARDS + "[[entrants]]\nparams = {workers = 2}", "entrants[1].params: CP-SAT has no"),
        (BOARDS + "[[entrants]]\namo = 'binary'", "entrants[1]: CP-SAT has its own"),
        (BOARDS + "[[entrants]]\nfamilies = 'deep'", "entrants[1].families: 'deep' is not"),
        (BOARDS + "[[entrants]]\ncommand = 'no-such-peer'", "entrants[1].command: "),
        (BOARDS + "[[entrants]]\noracle = true\nprune = 'none'", "entrants[1].prune: unknown key"),
    ],
    ids=range(16),
)
def test_a_mistake_in_a_study_file_is_named_before_anything_runs(study, message, cli, write):
    ran = cli("bench", write("study.toml", study), "-o", "r")
    assert ran.code == 2 and "study.toml: " in ran.err and message in ran.err
    assert not Path("r").exists()
