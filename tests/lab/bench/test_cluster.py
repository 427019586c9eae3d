"""A real Dask scheduler and two workers on 127.0.0.1, each in a folder of its own."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import satcurl
from satcurl.lab.bench import worker_files
from satcurl.puzzle.writer import contest_text
from satcurl.reach import LEVELS
from support import EXAMPLE, FOUR, GATED, is_running, records, row_boards, start, wait_until

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(monkeypatch):
    """The address, the scheduler, and a way to start a worker."""
    # Dask gives up on a job after one dead worker here, where by default it takes four.
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    with contextlib.ExitStack() as stack:

        def dask(folder, *arguments):
            Path(folder).mkdir()
            command = [sys.executable, "-m", "dask", *arguments, *LOCAL]
            process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = dask("s", "scheduler", "--port", "0", "--scheduler-file", "address.json")
        file = Path("s/address.json")
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        options = "worker", address, "--nthreads", "1", "--no-nanny"
        yield address, scheduler, lambda folder: dask(folder, *options)


@pytest.mark.slow
def test_a_study_waits_for_workers_and_outlives_one_but_not_the_scheduler(cluster, write, cli):
    address, scheduler, start_worker = cluster
    boards, encoding = write("b.txt", contest_text(row_boards(10)[7:])), write("gated.py", GATED)
    bench = "bench", boards, "-o", "r", "-j", 1, "--encoding", encoding
    with start(*bench, "--scheduler", address) as process, contextlib.ExitStack() as stack:
        stack.callback(process.kill)
        assert any("waiting for workers" in line for line in process.stderr)
        doomed = start_worker("w1")
        wait_until(lambda: list(Path().glob("w1/waiting-*")))
        its_run = psutil.Process(doomed.pid).children(recursive=True)
        doomed.kill()
        start_worker("w2")
        Path("w2/open").touch()
        process.communicate(timeout=120)
    assert process.returncode == 0
    outcomes = sorted((run["width"], run["outcome"]) for run in records())
    assert outcomes == [(9, "solved"), (10, "solved"), (11, "solved")]
    wait_until(lambda: its_run and not any(map(is_running, its_run)))
    assert "0 of 3 runs" in cli(*bench).err

    Path("w2/open").unlink()
    with start(*bench, "--seed", 1, "--scheduler", address) as process:
        wait_until(lambda: list(Path().glob("w2/waiting-*")))
        scheduler.terminate()
        assert "The results so far are safe" in process.communicate(timeout=120)[1]
    assert process.returncode == 3
    assert {run["outcome"] for run in records()} == {"solved"}


def test_plugins_reach_a_worker_and_what_stays_behind_stops_the_study(cluster, write, monkeypatch):
    def encoding(name, line):
        top = "import os, pathlib\nfrom satcurl.encodings import hits\ndef encode(f, reach):\n"
        return write(f"src/{name}", f"{top}    {line}\n    return hits.encode(f, reach)")

    def prune(board, limits):
        return LEVELS["both"](board, limits)

    def bench(file, **options):
        def hide_the_files(identity):
            packed = pack(identity)
            Path("src").rename("hidden")
            return packed

        monkeypatch.setattr(worker_files, "pack", hide_the_files)
        try:
            return satcurl.bench([FOUR], "r", encoding=file, scheduler=cluster[0], **options)
        finally:
            Path("hidden").rename("src")

    pack = worker_files.pack
    cluster[2]("w1")
    monkeypatch.setenv("SPARE", "1")
    Path("src").mkdir()
    beside = "pathlib.Path(__file__).with_name"
    write("src/late.py", f"import pathlib\nN = {beside}('n.txt').read_text()")
    write("src/n.txt", 3), write("src/here.txt", 2), write("src/large", " " * (5 << 20))
    mine = encoding("mine.py", "import late; print(late.N, open('src/here.txt').read())")
    [run] = bench(mine, prune=prune).records
    assert run.throws == 4 and "3 2" in Path("r", run.output).read_text()

    fixed, large = repr(str(Path("src/n.txt").resolve())), f"{beside}('large')"
    for line, message in {
        f"os.path.exists({fixed}) and open({fixed})": r"trial of src/e.py did not read .*n\.txt",
        f"{large}.exists() and {large}.read_text()": r"did not read .*src/large\. List",
        "f.variables('', os.environ.get('SPARE', ''))": "gave other formulas",
    }.items():
        with pytest.raises(satcurl.UsageError, match=message):
            bench(encoding("e.py", line))
    assert len(records()) == 1
    assert bench(encoding("e.py", f"{large}.read_text()"), files="src/large").rows[0].solved
    with pytest.raises(satcurl.UsageError, match="gave another answer"):
        entrants = {"command": "sh -c 'echo ${SPARE:-2}'"}
        satcurl.bench([FOUR], "r", entrants=entrants, scheduler=cluster[0])


def test_a_local_study_opens_no_port_and_outlives_a_launcher(write):
    boards, encoding = write("b.txt", contest_text(row_boards(9)[7:])), write("gated.py", GATED)
    with start("bench", boards, "-o", "r", "--encoding", encoding, "--jobs", 1) as process:
        wait_until(lambda: list(Path().glob("waiting-*")))
        everyone = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
        sockets = [socket for each in everyone for socket in each.net_connections()]
        everyone[1].kill()
        Path("open").touch()
        process.communicate()
    assert sockets == []
    assert (process.returncode, [run["outcome"] for run in records()]) == (0, ["solved"] * 2)


def test_an_address_that_is_none(cli):
    ran = cli("bench", EXAMPLE, "-o", "r", "--scheduler", "nonsense://127.0.0.1")
    assert ran.code == 2 and "cannot reach a Dask scheduler" in ran.err
