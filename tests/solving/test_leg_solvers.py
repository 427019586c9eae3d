"""Several jobs solve the legs of one board, and change nothing but the time."""

import os
import random
import signal
import time
from pathlib import Path

import psutil
import pytest

import satcurl
from satcurl.encodings import hits
from satcurl.errors import Stopped
from satcurl.lab.families import known_optimum
from satcurl.lab.families.batch import Batch
from satcurl.runtime.limits import Limits
from satcurl.solving import leg_solvers, legs, main_loop
from support import is_running, start, wait_until

USUAL_WORK_FOR_JOBS = legs.WORK_FOR_JOBS
# Once the board is split, each worker notes its process id, and waits.
WAITING = """
import os, pathlib, time
from satcurl.encodings import hits

def encode(f, reach):
    if reach.board.width < 20:
        pathlib.Path(f"worker-{os.getpid()}").touch()
        time.sleep(200)
    return hits.encode(f, reach)
"""


@pytest.fixture(autouse=True)
def small_boards_split(monkeypatch):
    monkeypatch.setattr("satcurl.runtime.parallel.usable_cores", lambda: 4)
    monkeypatch.setattr(main_loop, "LONG_GAME", 0)
    monkeypatch.setattr(legs, "WORK_FOR_JOBS", 0)


@pytest.fixture(scope="module")
def ladder():
    return next(iter(Batch("ladder", [6], count=1, room=4)))


@pytest.fixture(scope="module")
def relay():
    return next(iter(Batch("relay", [24], count=1, room=5)))


def in_each_leg(monkeypatch, action):
    solve = leg_solvers.OneByOne._solve_piece

    def watched(self, leg):
        action(leg)
        return solve(self, leg)

    monkeypatch.setattr(leg_solvers.OneByOne, "_solve_piece", watched)


def note_the_worker(leg):
    Path(f"worker-{os.getpid()}").touch()


def workers():
    return [int(file.name.split("-")[1]) for file in Path().glob("worker-*")]


@pytest.mark.parametrize("spare", [None, 0, -1])
def test_the_answer_does_not_depend_on_the_jobs(ladder, spare):
    best = known_optimum(ladder)
    limit = None if spare is None else best + spare
    for jobs in (1, 2, 4):
        result = satcurl.solve(ladder, limit, jobs=jobs)
        assert result.decided and result.throws == (None if spare == -1 else best)


def test_the_plan_and_the_calls_do_not_depend_on_which_worker_is_quicker(ladder, monkeypatch):
    in_each_leg(monkeypatch, lambda leg: time.sleep(random.SystemRandom().random() / 100))
    one, other = (satcurl.solve(ladder, None, jobs=3) for _ in range(2))
    assert one.plan == other.plan
    untimed = {"seconds": 0, "solver_seconds": 0}
    assert [call | untimed for call in one.calls] == [call | untimed for call in other.calls]


def test_the_log_has_each_call_at_its_place_in_the_game(relay):
    def encode(f, reach):
        with Path("models").open("a") as file:
            file.write("x")
        return hits.encode(f, reach)

    result = satcurl.solve(relay, None, jobs=2, encoding=encode)
    assert len(result.calls) == len(Path("models").read_text()) >= 20
    assert all(call["part"] for call in result.calls) and min(result.seconds.values()) > 0
    found = [call for call in result.calls if call["answer"] == "plan"]
    last = max(found, key=lambda call: call["horizon"])
    assert result.throws - 10 < last["shortest"] <= result.throws <= last["horizon"]


def test_the_list_of_plans_is_the_same(ladder):
    one, two = (satcurl.solve(ladder, None, jobs=jobs, max_plans=5) for jobs in (1, 2))
    assert (one.plans, one.all_plans_listed) == (two.plans, two.all_plans_listed)


@pytest.mark.parametrize(("boards", "jobs", "most"), [(1, 3, 3), (2, 3, 2), (2, 4, 4), (4, 2, 2)])
def test_boards_and_legs_share_the_jobs(ladder, monkeypatch, boards, jobs, most):
    # The process that chains the workers' legs solves a few again, and is no further worker.
    unwatched = leg_solvers.OneByOne._solve_piece
    monkeypatch.setattr(leg_solvers.WithWorkers, "_solve_piece", unwatched)
    in_each_leg(monkeypatch, note_the_worker)
    assert all(each.decided for each in satcurl.solve_many([ladder] * boards, None, jobs=jobs))
    assert len(workers()) == most and os.getpid() not in workers()


@pytest.mark.parametrize(("boards", "jobs", "most"), [(1, 3, 3), (2, 3, 2), (2, 4, 4), (4, 2, 2)])
def test_no_more_legs_than_jobs_are_solved_at_once(ladder, monkeypatch, boards, jobs, most):
    def count_those_at_work(leg):
        note_the_worker(leg)
        time.sleep(0.01)
        Path(f"at-once-{len(workers())}").touch()
        Path(f"worker-{os.getpid()}").unlink()

    in_each_leg(monkeypatch, count_those_at_work)
    assert all(each.decided for each in satcurl.solve_many([ladder] * boards, None, jobs=jobs))
    assert 2 <= max(int(file.name[-1]) for file in Path().glob("at-once-*")) <= most


def test_workers_keep_most_limits_that_rival_legs_set():
    ladder = next(iter(Batch("ladder", [40], count=1, room=6, seed=1)))
    answers = ([c["answer"] for c in satcurl.solve(ladder, None, jobs=n).calls] for n in (1, 2))
    one, two = (each.count("plan") for each in answers)
    assert two < 1.15 * one


def test_a_small_board_starts_no_process(ladder, monkeypatch):
    monkeypatch.setattr(legs, "WORK_FOR_JOBS", USUAL_WORK_FOR_JOBS)
    in_each_leg(monkeypatch, note_the_worker)
    satcurl.solve(ladder, None, jobs=2)
    assert workers() == [os.getpid()]


def test_a_share_of_the_limits_has_the_same_deadline_and_part_of_the_memory():
    limits = Limits(100, 1000)
    limits._deadline -= 40
    share = limits.share(4)
    assert share.seconds_left() <= 60 and 200 < share.mib <= 250
    assert Limits().share(2).mib is None


def test_a_leg_that_outgrows_its_share_of_memory_gets_all_of_it(ladder, monkeypatch):
    in_each_leg(monkeypatch, lambda leg: leg.limits.check_size(6_000_000, "the model"))
    result = satcurl.solve(ladder, None, jobs=2, memory_limit=1000)
    assert result.throws == known_optimum(ladder)
    assert satcurl.solve(ladder, None, jobs=2, memory_limit=500).stopped_by == "memory"


def test_a_time_limit_keeps_the_bound_and_the_calls_so_far(relay, monkeypatch):
    def stop_late(leg):
        with Path("legs").open("a") as file:
            if file.write("x") + file.tell() > 15:
                raise Stopped("time", "the time limit ran out")

    in_each_leg(monkeypatch, stop_late)
    result = satcurl.solve(relay, None, jobs=2)
    assert (result.status, result.stopped_by) == ("unknown", "time") and len(result.calls) >= 12
    assert known_optimum(relay) / 4 < result.lower_bound < known_optimum(relay)


def test_a_killed_worker_leaves_the_board_undecided(ladder, monkeypatch):
    children = psutil.Process().children(recursive=True)
    in_each_leg(monkeypatch, lambda leg: os.kill(os.getpid(), signal.SIGKILL))
    result = satcurl.solve(ladder, None, jobs=2)
    assert (result.status, result.stopped_by) == ("unknown", "crash")
    assert psutil.Process().children(recursive=True) == children


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core runs one job")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ending_the_command_leaves_no_worker(write, number):
    satcurl.write(list(Batch("relay", [80], count=1, room=5)), "relay.txt")
    encoding = write("waiting.py", WAITING)
    options = "--max-throws", "none", "--jobs", 2, "--encoding", encoding
    with start("solve", "relay.txt", *options) as command:
        wait_until(lambda: len(workers()) == 2)
        running = list(map(psutil.Process, workers()))
        command.send_signal(number)
        assert command.communicate()[0] == ""
    wait_until(lambda: not any(map(is_running, running)))
