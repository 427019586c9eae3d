"""The same command goes on after any interruption: nothing is lost, and nothing runs twice."""

import contextlib
import json
import resource
import shutil
import signal
from collections import Counter
from pathlib import Path

import msgspec
import psutil
import pytest

import satcurl
from satcurl.encodings import hits
from satcurl.errors import Stopped
from satcurl.lab.families.batch import Batch
from satcurl.lab.results.folder import read_results
from satcurl.puzzle.writer import contest_text
from satcurl.runtime.machine import usable_cores
from support import DATA, DEEP, EXAMPLE, GATED, is_running, records, row_boards, start, wait_until

pytestmark = pytest.mark.usefixtures("shared_launcher")
RUNS = Path("r/runs.jsonl")


@pytest.fixture
def bench(write):
    boards = write("b.txt", contest_text(row_boards(12)))
    return "bench", boards, "-o", "r", "--encoding", write("gated.py", GATED), "--jobs", 1


def assert_resumes(cli, bench):
    Path("open").touch()
    kept = b"".join(RUNS.read_bytes().rpartition(b"\n")[:2])
    missing = 12 - kept.count(b"\n")
    ran = cli(*bench)
    assert ran.code == 0 and 0 < missing < 12 and f"{missing} of 12 runs to do" in ran.err
    assert RUNS.read_bytes().startswith(kept)
    assert len(records()) == len({run["key"] for run in records()}) == 12
    assert {run["outcome"] for run in records()} == {"solved"}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_after_a_signal(how, bench, cli):
    with start(*bench, "--jobs", 2) as process:
        wait_until(lambda: len(list(Path().glob("waiting-*"))) == min(2, usable_cores()))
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


def test_a_full_tmpdir_is_no_crash_of_the_entrant(write, monkeypatch):
    def encode(f, reach):
        if reach.board.width > 5 and not Path("mended").exists():
            resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        with contextlib.suppress(OSError):
            Path("optional").read_text()
        return hits.encode(f, reach)

    command = "sh -c 'test -e mended && echo 6 || /bin/echo 6 > /dev/full'"
    for options in ({"encoding": encode}, {"entrants": {"command": command}}):
        with pytest.raises(Stopped, match="make room and run the same command again"):
            satcurl.bench(EXAMPLE, "r", jobs=1, **options)
    assert not records()
    Path("mended").touch()
    assert satcurl.bench(EXAMPLE, "r", jobs=1, encoding=encode).rows[0].solved == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{", "{oops", "not JSON"),
        ('"outcome"', '"outcom"', "`outcome`"),
        ('"throws": 6', '"throws": "6"', "$.throws"),
        ('"time_limit"', '"limit"', "`time_limit`"),
        ('"time": 0.000119', '"time": null', "`time`"),
        ('"board_hash": "', '"board_hash": "../', "$.board_hash"),
        ('"format": 1', '"format": 3', "upgrade satcurl"),
    ],
)
def test_a_damaged_line_is_named_and_nothing_is_changed(old, new, message, cli):
    shutil.copytree(DATA / "results-v1", "r")
    RUNS.write_text(damaged := RUNS.read_text().replace(old, new, 1))
    ran = cli("bench", EXAMPLE, "-o", "r")
    assert ran.code == 2 and "runs.jsonl, line 1: " in ran.err and message in ran.err
    assert RUNS.read_text() == damaged


@pytest.mark.parametrize(
    ("edit", "verdict", "message"),
    [
        ({"plan": "UUUU"}, "wrong", "contradicts itself: throw 1 (U)"),
        ({"status": "unreachable"}, "wrong", "it is unreachable, yet gives throws"),
        ({"plan": None}, "wrong", "gives no plan"),
        ({"lower_bound": 3}, "wrong", "does not fit its answer"),
        ("S.##G", "unchecked", "was changed"),
        (None, "unchecked", "0d844582e3f22e49.txt"),
    ],
)
def test_an_edited_record_or_board_is_named(edit, verdict, message):
    shutil.copytree(DATA / "results-v2", "r")
    run = next(run for run in records() if run["plan"])
    [board] = Path("r/boards").iterdir()
    RUNS.write_text(json.dumps(run | edit if isinstance(edit, dict) else run) + "\n")
    if not isinstance(edit, dict):
        board.write_text(edit) if edit else board.unlink()
    results = read_results("r")
    assert results.assessment(results.records[0]).standing == verdict
    assert message in results.alarms[0].text


def test_a_torn_last_line_of_the_certified_is_skipped():
    shutil.copytree(DATA / "results-v2", "r")
    entry = {"format": 1, "board_hash": records()[0]["board_hash"], "no_plan_within": 3}
    line = json.dumps(entry | {"certificate": "c"})
    Path("r/certified.jsonl").write_text(f"{line}\n{line[:30]}")
    results = read_results("r")
    assert all(results.assessment(run).certified for run in results.records)


def test_boards_are_generated_once(write, monkeypatch):
    study = write(
        "s.toml",
        "boards = {family = 'relay', sizes = 1, room = 3, count = 2}\nentrants = {oracle = true}",
    )
    first = satcurl.bench(study, "r", jobs=1).records
    monkeypatch.setattr(Batch, "__iter__", None)
    assert satcurl.bench(study, "r").records == first and all(run.known_optimum for run in first)


def test_only_new_work_runs_and_unlike_results_stay_apart(bench, cli, write):
    write("b.txt", contest_text(row_boards(2)))
    cli(*bench)
    assert "2 of 4 runs" in cli(*bench, "--encoding", "hits").err
    assert "2 of 2 runs" in cli(*bench, "--time-limit", 30).err
    write("gated.py", GATED + "# edited")
    assert "2 of 2 runs" in cli(*bench).err
    assert list(satcurl.load_results("r").groupby("label").size()) == [2] * 4


def test_failed_runs_are_done_again_on_request(cli, write):
    peer = write("peer.py", "int(input().split()[0]) == 5 or open('mended'); print(6)")
    bench = "bench", EXAMPLE, "-o", "r", "-j", 1, "--command", f"{{python}} {peer}"
    assert "crashed" in cli(*bench).err
    Path("mended").touch()
    assert "0 of 2 runs" in cli(*bench).err
    assert "0 of 2 runs" in cli(*bench, "--retry", "timeout").err
    assert "1 of 2 runs" in cli(*bench, "--retry").err
    assert list(satcurl.load_results("r")["outcome"]) == ["solved"] * 2


# Its trial, on a board of width 5, cannot see what it will answer.
CHANGING = "sh -c 'read width _; test $width = 5 && echo 7 || cat ans*'"


@pytest.mark.parametrize(
    ("board", "wrong", "right", "alarm"),
    [
        ("S.#\n.G.", 3, 2, "it claims 3, but the oracle"),
        (satcurl.Board(str(DEEP), name="deep optimum=41"), 40, 41, "the known optimum says 41"),
    ],
    ids=["by its record", "by other evidence"],
)
def test_a_wrong_answer_stays_until_it_is_retried_by_name(board, wrong, right, alarm, write):
    def bench(folder, **options):
        return satcurl.bench(
            [board], folder, entrants={"command": CHANGING}, max_throws=50, **options
        )

    write("answer", wrong)
    assert alarm in bench("r").alarms[0]
    write("answer", right)
    assert bench("other").ok
    for folders in (["r", "other"], ["other", "r"]):
        results = read_results(*folders)
        assert [run.throws for run in results.records] == [wrong] and alarm in results.alarms[
            0
        ].text
    assert not bench("r", retry=True).ok
    assert bench("r", retry="wrong").ok


def test_one_run_that_differs_between_folders_is_disputed(write):
    for answer in (41, 42):
        write("answer", answer)
        satcurl.bench([DEEP], str(answer), entrants={"command": CHANGING}, max_throws=50)
    one, other = read_results("41", "42"), read_results("42", "41")
    assert one.records == other.records and len(one.records) == 1
    assert "disagree" in one.alarms[0].text and "disagree" in other.alarms[0].text


@pytest.mark.parametrize(
    "claim",
    [
        {"status": "unknown", "throws": None, "plan": None, "lower_bound": 42},
        {"status": "feasible", "lower_bound": 1},
    ],
    ids=["a false bound", "the plan that refutes another"],
)
def test_a_bare_retry_keeps_a_timeout_that_an_alarm_rests_on(claim):
    options = {"max_throws": 50, "commands": "echo 41" if claim["lower_bound"] > 1 else "echo 42"}
    satcurl.bench([DEEP], "r", **options)
    stopped = claim | {"outcome": "timeout"}
    runs = (run | stopped if run["kind"] == "solver" else run for run in records())
    RUNS.write_text(before := "".join(json.dumps(run) + "\n" for run in runs))
    assert not satcurl.bench([DEEP], "r", **options, retry=True).ok
    assert RUNS.read_text() == before


def test_stored_results_of_format_1_open_whole(cli):
    shutil.copytree(DATA / "results-v1-study", "r")
    before, old = RUNS.read_bytes(), read_results("r")
    for stored, record in zip(records(), old.records, strict=True):
        opened = msgspec.to_builtins(record)
        assert stored.pop("config").items() <= opened["config"].items()
        assert stored.items() <= opened.items()
    assert Counter((old.labels[r.entrant], old.assessment(r).standing) for r in old.records) == {
        ("hits", "checked"): 4, ("wrong_when_long.py", "checked"): 4, ("oracle", "checked"): 4,
        ("guess", "wrong"): 4, ("hangs", None): 4, ("hits/num_workers=1", "checked"): 3,
    }  # fmt: skip
    assert "keeps no study" in cli("bench", "r", "-o", "new").err
    ran = cli(
        "bench", EXAMPLE, "-o", "r", "-j", 1, "--param", "num_workers=1", "--horizon-offset", 0
    )
    assert ran.code == 0 and ran.err.count("1 of 1 runs to do") == 2
    assert RUNS.read_bytes().startswith(before)
    assert satcurl.load_results("r")["label"].nunique() == len(old.labels) + 1
