"""A limit or a crash leaves a board undecided. It never reads as -1."""

import contextlib
import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import satcurl
from satcurl.backends import BACKENDS
from support import (
    COMMAND,
    DEEP,
    EXAMPLE,
    KNOTTY,
    PIGEONS,
    is_running,
    start,
    wait_until,
    with_enough_time,
)

QUICK_THEN_ENDLESS = f"S.G\n\n{satcurl.read(EXAMPLE)[0]}"
# A wrapper that never answers. It notes its own id and that of a helper which detaches itself.
SLEEPER = "setsid sleep 600 & echo $$ $! > ids.part; mv ids.part ids; sleep 600"
PLUGINS = {
    "encoding": "encode(f, reach)",
    "prune": "prune(board, limits)",
    "strategy": "strategy(s)",
}
HANG = "sum(__import__('itertools').count())"
EAT = f"held = [b'x' * 10**7 for _ in range(60)]; {HANG}"


@contextlib.contextmanager
def running(*arguments, **options):
    """Killed at the end, or a test that fails or times out would wait for it."""
    with start(*arguments, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def endless(backend, pigeons):
    if backend == "external":
        Path("sleeps.sh").write_text(SLEEPER)
        return ["--backend", backend, "--solver-command", "sh sleeps.sh"]
    return ["--backend", backend, "--encoding", pigeons]


def sleepers():
    wait_until(Path("ids").exists)
    return list(map(int, Path("ids").read_text().split()))


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_time_limit_stops_every_solver(backend, cli, pigeons):
    before = psutil.Process().children()

    def attempt(seconds):
        ran = cli("solve", EXAMPLE, "--time-limit", seconds, *endless(backend, pigeons))
        assert (ran.code, ran.out) == (3, "?\n")
        assert f"time limit of {seconds:g} s ran out" in ran.err
        return ran.err

    def reached_the_solver(said):
        return "; at least 6 throws" in said and (backend != "external" or Path("ids").exists())

    with_enough_time(attempt, reached_the_solver, 0.25)
    assert psutil.Process().children() == before
    if backend == "external":
        assert list(map(psutil.pid_exists, sleepers())) == [False, False]


@pytest.mark.parametrize("option", PLUGINS)
@pytest.mark.parametrize("place", ["def {}:\n    {}", "def {}: pass\n{}"], ids=["call", "import"])
@pytest.mark.parametrize(
    ("code", "cause", "limit"), [(HANG, "time", 0.1), (EAT, "memory", 50)], ids=["hang", "eat"]
)
def test_limits_fire_inside_a_plugin(option, place, code, cause, limit, cli, write, no_grace):
    file = write("p.py", place.format(PLUGINS[option], code))
    ran = cli("solve", EXAMPLE, "--json", f"--{option}", file, f"--{cause}-limit", limit)
    result = json.loads(ran.out)
    assert (ran.code, result["status"], result["stopped_by"]) == (3, "unknown", cause)


@pytest.mark.parametrize("options", [[], ["--time-limit", 60], ["--jobs", 2]])
def test_what_an_encoding_prints_goes_to_standard_error(options, write):
    source = "import os\nprint('loaded')\n" + PIGEONS.replace(
        "    if reach.board.width > 5", "    print('python'), os.write(1, b'c\\n')\n    if False"
    )
    arguments = write("b.txt", QUICK_THEN_ENDLESS), "--encoding", write("e.py", source), *options
    with running("solve", *arguments) as process:
        out, err = process.communicate()
    assert (out, set(err.split())) == ("1\n6\n", {"loaded", "python", "c"})


@pytest.mark.parametrize("backend", ["cpsat", "cadical"])
def test_a_plan_found_before_the_limit_is_kept(backend, cli, write):
    arguments = "--json", "--strategy", "descending", "--backend", backend
    # The pigeons stand in the way of the plan of 6 throws, and only after a longer one is found.
    source = PIGEONS.replace(
        "    if reach",
        "    if reach.horizon > 6:\n        f.clause([-turns.won[6]])\n    elif reach",
    )
    source = source if backend == "cpsat" else PIGEONS
    solve = "solve", write("b.txt", "#.S.#####G"), "--encoding", write("m.py", source), *arguments
    ran = with_enough_time(
        lambda seconds: cli(*solve, "--time-limit", seconds),
        lambda ran: json.loads(ran.out)["throws"] in (6, 7),
    )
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
    """The solver decides this board at once, and the oracle would never finish."""
    result = with_enough_time(
        lambda seconds: satcurl.solve(DEEP, None, check="full", time_limit=seconds),
        lambda result: result.decided,
        0.3,
    )
    assert (result.answer, result.oracle) == ("41", "out of budget")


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


def test_the_memory_limit_leaves_out_the_host_program(pigeons, no_grace):
    host = b"x" * (200 << 20)
    for backend in ("cpsat", "cadical"):
        options = {"backend": backend, "encoding": pigeons, "memory_limit": len(host) >> 21}
        assert satcurl.solve(EXAMPLE.read_text(), time_limit=0.2, **options).stopped_by == "time"


def test_a_solver_that_outgrows_the_memory_is_stopped(write):
    command = f"{sys.executable} {write('solver.py', EAT)}"
    options = {"backend": "external", "solver_command": command, "memory_limit": 50}
    result = satcurl.solve(KNOTTY, None, **options)
    assert (result.answer, result.stopped_by) == ("?", "memory")


def test_a_solver_process_that_dies_has_proved_nothing(pigeons):
    with running("solve", EXAMPLE, *endless("cadical", pigeons)) as process:
        wait_until(lambda: len(psutil.Process(process.pid).children(recursive=True)) == 2)
        psutil.Process(process.pid).children(recursive=True)[-1].kill()
        assert process.communicate()[0] == "?\n"
    assert process.returncode == 3


@pytest.mark.parametrize(
    ("backend", "jobs"), [("cpsat", 1), ("cpsat", 2), ("kissat", 1), ("cadical", 2)]
)
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_ctrl_c_keeps_the_answers_and_no_process_is_left(how, backend, jobs, pigeons, write):
    arguments = write("boards.txt", QUICK_THEN_ENDLESS), "--jobs", jobs, *endless(backend, pigeons)
    with running("solve", *arguments, start_new_session=True) as process:
        assert process.stdout.readline() == "1\n"
        watched = psutil.Process(process.pid)
        wait_until(lambda: watched.children() or watched.num_threads() > 1)
        children = watched.children(recursive=True)
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        out, err = process.communicate()
    if how == signal.SIGINT:
        assert (process.returncode, out, err) == (130, "", "satcurl: interrupted\n")
    wait_until(lambda: not any(map(is_running, children)))


@pytest.mark.parametrize(
    ("command", "how"),
    [
        *(("solve", how) for how in (signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)),
        *(("bench", how) for how in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)),
    ],
)
def test_an_external_solver_and_its_files_go_with_satcurl(command, how, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    arguments = EXAMPLE, *endless("external", None), *(["-o", "r"] if command == "bench" else [])
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with running(command, *arguments, env=environment, start_new_session=True) as process:
        solvers = list(map(psutil.Process, sleepers()))
        everyone = psutil.Process(process.pid).children(recursive=True)
        assert list(scratch.glob("*/formula.cnf"))
        os.killpg(process.pid, how)
        process.wait()
    wait_until(lambda: not any(map(is_running, solvers + everyone)))
    assert list(scratch.iterdir()) == []


def test_jobs_and_children_work_in_a_bare_script_and_in_a_users_pool(write):
    script = """
import multiprocessing, satcurl
from satcurl.backends import pysat
print([result.throws for result in satcurl.solve_many(["S.G", "S.#G"], jobs=2)])
pysat.SMALL_FORMULA = 0  # as if the board were hard
def work(board):
    return [result.throws for result in satcurl.solve_many([board] * 2, jobs=2, backend="cadical")]
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map(work, ["S.##G"]))
"""
    ran = subprocess.run([sys.executable, write("s.py", script)], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("[1, 2]\n[[3, 3]]\n", "")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_an_error(unbuffered):
    limited = "sh", "-c", 'ulimit -f 1; "$@" > out', "sh", *COMMAND, "generate", "random"
    environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered}
    ran = subprocess.run([*limited, "--count", "30"], env=environment, capture_output=True)
    assert ran.returncode == 2 and b"File too large" in ran.stderr


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    with running("solve", EXAMPLE, stdout=writer) as process:
        os.close(writer)
        assert process.communicate()[1] == ""
    assert process.returncode == 141


def test_long_work_shows_a_progress_bar_on_a_terminal():
    import termios

    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    arguments = "solve", EXAMPLE, EXAMPLE, *endless("external", None)
    with running(*arguments, stderr=terminal, stdout=subprocess.DEVNULL):
        os.close(terminal)
        shown = b""
        while b"0/2" not in shown:
            shown += os.read(screen, 1000)
    os.close(screen)
    assert b"board" in shown
