"""The processes of a cross-check, which change no finding."""

import os
import time
from pathlib import Path

import pytest

import satcurl
from faulty import broken
from satcurl.encodings import hits
from support import random_boards


def test_the_code_under_test_leaves_the_callers_state_alone():
    table = {}

    def tabled(f, reach):
        table[reach.horizon] = "filled"
        return hits.encode(f, reach)

    assert satcurl.crosscheck("S.#G", encoding=tabled, count=0)
    assert table == {}


@pytest.mark.parametrize("limit", [{}, {"time_limit": 100}, {"memory_limit": 2000}])
def test_one_process_serves_all_boards_whatever_the_limits(limit, tmp_path):
    def encode(f, reach):
        (tmp_path / f"pid {os.getpid()}").touch()
        return hits.encode(f, reach)

    assert satcurl.crosscheck(
        random_boards(3, seed=1, largest=4), encoding=encode, count=0, **limit
    )
    assert len(list(tmp_path.glob("pid *"))) == 1


def test_the_boards_after_a_crash_are_still_checked():
    def encode(f, reach):
        if reach.board.width == 4:
            os._exit(1)
        return hits.encode(f, reach)

    result = satcurl.crosscheck(["S..G", "S.G"], encoding=encode, count=0)
    assert (result.agreed, result.unchecked, result.stopped) == (1, 1, True)


def test_jobs_change_no_finding(cli, write):
    boards = write("b.txt", "S.G\n\nS#G\n\nS..#.G\n\nG##.S")
    arguments = (
        "crosscheck",
        boards,
        "--encoding",
        write("m.py", broken("bricks that never vanish")),
    )
    alone = cli(*arguments)
    assert alone.code == 1 and cli(*arguments, "--jobs", 2) == alone
    boards = random_boards(4, seed=2, largest=4)
    assert satcurl.crosscheck(boards, count=0, jobs=2) == satcurl.crosscheck(boards, count=0)


def test_code_that_two_jobs_would_disturb_still_passes(monkeypatch):
    monkeypatch.setattr("satcurl.runtime.parallel.usable_cores", lambda: 2)
    monkeypatch.setattr("satcurl.lab.checking.batches.MOST_BOARDS", 1)
    lock = Path("lock").absolute()

    def encode(f, reach):
        lock.mkdir()  # which fails while another job holds it
        time.sleep(0.01)
        lock.rmdir()
        return hits.encode(f, reach)

    boards = ["S.G", "S..G", "S.#G", "S...G"]
    assert satcurl.crosscheck(boards, encoding=encode, count=0, prune="both", jobs=2).agreed == 4
