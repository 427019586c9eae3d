"""The same command goes on after any interruption: nothing is lost, and nothing runs twice."""

import resource
import shutil
import signal
from pathlib import Path

import psutil
import pytest

import satcurl
from satcurl.puzzle.writing import contest_text
from support import DATA, EXAMPLE, GATED, is_running, records, row_boards, start, wait_until

RUNS = Path("r/runs.jsonl")


@pytest.fixture
def bench(write):
    boards = write("b.txt", contest_text(row_boards(12)))
    return "bench", boards, "-o", "r", "--encoding", write("gated.py", GATED), "--jobs", 2


def assert_resumes(cli, bench):
    Path("open").touch()
    kept = RUNS.read_bytes().rpartition(b"\n")[0]
    missing = 12 - kept.count(b"\n") - 1
    ran = cli(*bench)
    assert ran.code == 0 and 0 < missing < 12 and f"{missing} of 12 runs to do" in ran.err
    assert RUNS.read_bytes().startswith(kept)
    assert len(records()) == len({run["key"] for run in records()}) == 12
    assert {run["outcome"] for run in records()} == {"solved"}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_after_a_signal(how, bench, cli):
    with start(*bench) as process:
        wait_until(lambda: len(list(Path().glob("waiting-*"))) == 2 and RUNS.stat().st_size)
        children = psutil.Process(process.pid).children(recursive=True)
        second = cli(*bench)
        process.send_signal(how)
        process.communicate(timeout=60)
    assert second.code == 2 and "another satcurl bench is writing to r" in second.err
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    wait_until(lambda: not any(map(is_running, children)))
    assert_resumes(cli, bench)


def test_after_a_torn_last_line(bench, cli):
    Path("open").touch()
    cli(*bench)
    RUNS.write_bytes(RUNS.read_bytes()[:-100])
    assert len(satcurl.load_results("r")) == 11
    assert_resumes(cli, bench)
    RUNS.write_bytes(RUNS.read_bytes()[:-1])
    assert "0 of 12 runs" in cli(*bench).err and RUNS.read_bytes().endswith(b"}\n")


def test_after_a_full_disk(bench, cli):
    Path("open").touch()

    def shrink_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000))

    with start(*bench, preexec_fn=shrink_the_disk) as process:
        assert "make room and run the same command again" in process.communicate(timeout=60)[1]
    assert process.returncode == 3
    assert_resumes(cli, bench)


def test_a_damaged_line_is_named_and_nothing_is_changed(cli):
    cli("bench", EXAMPLE, "-o", "r")
    RUNS.write_text(damaged := "{oops\n" + RUNS.read_text())
    ran = cli("bench", EXAMPLE, "-o", "r", "--oracle")
    assert ran.code == 2 and "line 1: this is not a record" in ran.err
    assert RUNS.read_text() == damaged


def test_only_new_work_runs_and_unlike_results_stay_apart(bench, cli, write):
    Path("open").touch()
    cli(*bench)
    assert "12 of 24 runs" in cli(*bench, "--encoding", "hits").err
    assert "12 of 12 runs" in cli(*bench, "--time-limit", 30).err
    write("gated.py", GATED + "# edited")
    assert "12 of 12 runs" in cli(*bench).err
    assert list(satcurl.load_results("r").groupby("label").size()) == [12] * 4


def test_failed_runs_are_done_again_on_request(cli, write):
    peer = write("peer.py", "open('mended'); print(6)")
    bench = "bench", EXAMPLE, "-o", "r", "--command", f"{{python}} {peer}"
    assert "crashed" in cli(*bench).err
    Path("mended").touch()
    assert "0 of 2 runs" in cli(*bench).err
    assert "0 of 2 runs" in cli(*bench, "--retry", "timeout").err
    assert "1 of 2 runs" in cli(*bench, "--retry").err
    assert list(satcurl.load_results("r")["outcome"]) == ["solved"] * 2


def test_stored_results_of_format_1_open_whole(cli):
    shutil.copytree(DATA / "results-v1", "r")
    runs = satcurl.load_results("r")
    assert sorted(zip(runs["label"], runs["outcome"], runs["throws"].fillna(-1))) == [
        ("fails", "crash", -1), ("hits/cpsat", "solved", 6), ("hits/glucose", "solved", 6),
        ("oracle", "solved", 6),
    ]  # fmt: skip
    assert cli("bench", EXAMPLE, "-o", "r", "--encoding", "direct").code == 0
    assert len(satcurl.load_results("r")) == 5
    RUNS.write_text(RUNS.read_text().replace('"format": 1', '"format": 3'))
    assert "upgrade satcurl" in cli("report", "r").err
