"""A limit or a crash leaves a board undecided. It never reads as -1."""

import json
import os
import pty
import signal
import subprocess
import sys

import psutil
import pytest

import satcurl
from satcurl.backends import BACKENDS
from satcurl.errors import Stopped
from satcurl.runtime.limits import Limits
from support import DEEP, EXAMPLE, KNOTTY, PIGEONS, is_running, start, wait_until

QUICK_THEN_ENDLESS = f"S.G\n\n{satcurl.read(EXAMPLE)[0]}"
SLEEPER = f"{sys.executable} -c 'import time; time.sleep(600)'"


def endless(backend, pigeons):
    if backend == "external":
        return ["--backend", backend, "--solver-command", SLEEPER]
    return ["--backend", backend, "--encoding", pigeons]


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_time_limit_stops_every_solver(backend, cli, pigeons):
    ran = cli("solve", EXAMPLE, "--time-limit", 0.5, *endless(backend, pigeons))
    assert (ran.code, ran.out) == (3, "?\n")
    assert "time limit of 0.5 s ran out; at least 6 throws" in ran.err
    assert not [child for child in psutil.Process().children() if "sleep" in str(child.cmdline())]


@pytest.mark.parametrize("backend", ["cpsat", "cadical"])
def test_a_plan_found_before_the_limit_is_kept(backend, cli, write):
    arguments = "--json", "--strategy", "descending", "--time-limit", 2, "--backend", backend
    # The pigeons stand in the way of the plan of 6 throws, and only after a longer one is found.
    source = PIGEONS.replace(
        "    if reach",
        "    if reach.horizon > 6:\n        f.clause([-turns.won[6]])\n    elif reach",
    )
    source = source if backend == "cpsat" else PIGEONS
    ran = cli("solve", "--encoding", write("m.py", source), *arguments, stdin="#.S.#####G")
    result = json.loads(ran.out)
    assert (ran.code, result["status"], result["throws"]) == (3, "feasible", 7)
    assert result["lower_bound"] == 6 and result["stopped_by"] == "time"


@pytest.mark.parametrize("encoding", ["direct", "throws", "table"])
def test_the_time_limit_covers_building(encoding):
    result = satcurl.solve(
        DEEP, 60, prune="none", strategy="single", encoding=encoding, time_limit=0.1
    )
    assert (result.status, result.stopped_by, result.calls) == ("unknown", "time", [])


def test_the_time_limit_covers_the_oracle():
    result = satcurl.solve(DEEP, None, check="full", time_limit=3)
    assert result.oracle == "out of budget"


@pytest.mark.parametrize(
    "params",
    [
        {"max_number_of_conflicts": 0},
        {"stop_after_first_solution": True},
        {"absolute_gap_limit": 50},
    ],
)
def test_a_search_that_a_parameter_ends_claims_only_what_it_proved(params):
    for each in satcurl.read(EXAMPLE.with_name("long.txt")):
        truth = satcurl.solve(each, None).throws
        result = satcurl.solve(each, None, prune="none", strategy="single", params=params)
        assert result.lower_bound <= truth <= (result.throws or truth)
        assert result.answer in ("?", str(truth))


@pytest.mark.parametrize("prune", ["none", "forward", "mutex"])
def test_a_model_too_large_is_refused_before_it_is_built(prune):
    result = satcurl.solve(DEEP, 500, prune=prune, strategy="single", memory_limit=50)
    assert (result.answer, result.stopped_by, result.seconds["build"]) == ("?", "memory", 0)
    assert "lower --max-throws" in result.reason


def test_the_largest_textbook_model_is_refused_by_default():
    rows = ["SG" + "#." * 999, *["#." * 1000] * 1999]
    assert satcurl.solve(rows, 1000, prune="none", strategy="single").stopped_by == "memory"


def test_a_solver_that_outgrows_the_memory_is_stopped():
    with pytest.raises(Stopped, match="outgrew 1 MiB"):
        Limits(mib=1).check_memory(2 << 20)


@pytest.mark.parametrize(
    "script",
    ["pass", "print('s UNKNOWN')", "print('s SATISFIABLE')", "print('s UNSATISFIABLE'); exit(1)"],
)
def test_a_solver_that_gives_no_answer_has_proved_nothing(script, write):
    command = f"{sys.executable} {write('solver.py', script)}"
    result = satcurl.solve(KNOTTY, None, backend="external", solver_command=command)
    assert (result.answer, result.stopped_by) == ("?", "crash")


def test_a_solver_process_that_dies_has_proved_nothing(pigeons):
    with start("solve", EXAMPLE, *endless("cadical", pigeons)) as process:
        wait_until(psutil.Process(process.pid).children)
        psutil.Process(process.pid).children()[0].kill()
        assert process.communicate(timeout=60)[0] == "?\n"
    assert process.returncode == 3


@pytest.mark.parametrize(
    ("backend", "jobs"), [("cpsat", 1), ("cpsat", 2), ("kissat", 1), ("cadical", 2)]
)
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_keeps_the_answers_and_no_process_is_left(how, backend, jobs, pigeons, write):
    file = write("boards.txt", QUICK_THEN_ENDLESS)
    with start("solve", file, "--jobs", jobs, *endless(backend, pigeons)) as process:
        assert process.stdout.readline() == "1\n"
        watched = psutil.Process(process.pid)
        wait_until(lambda: watched.children() or watched.num_threads() > 1)
        children = watched.children(recursive=True)
        process.send_signal(how)
        out, err = process.communicate(timeout=60)
    if how == signal.SIGINT:
        assert (process.returncode, out, err) == (130, "", "satcurl: interrupted\n")
    wait_until(lambda: not any(map(is_running, children)))


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    with start("solve", EXAMPLE, stdout=writer) as process:
        os.close(writer)
        assert process.communicate()[1] == ""
    assert process.returncode == 141


def test_long_work_shows_a_progress_bar_on_a_terminal(pigeons):
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    arguments = "solve", EXAMPLE, "--encoding", pigeons
    with start(*arguments, stderr=terminal, stdout=subprocess.DEVNULL) as process:
        os.close(terminal)
        shown = b""
        while b"0/1" not in shown:
            shown += os.read(screen, 1000)
        process.kill()
    os.close(screen)
    assert b"board" in shown
