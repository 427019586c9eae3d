"""The runtime on its own: limits, children, commands, files and the machine."""

import errno
import gzip
import itertools
import mmap
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from satcurl.errors import InputError, Stopped, UsageError
from satcurl.runtime import machine, parallel
from satcurl.runtime.children import Child, call, run
from satcurl.runtime.commands import run_command
from satcurl.runtime.files import note_input, protecting_inputs, write_atomically, write_together
from satcurl.runtime.guard import guarded
from satcurl.runtime.limits import MIB, Limits
from satcurl.runtime.parallel import ordered_map
from satcurl.runtime.scratch import scratch_folder
from support import with_enough_time

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and a subreaper")


def mebibytes(count):
    return b"x" * (count * MIB)


def hang(*_):
    sum(itertools.count())  # in compiled code, where no signal handler runs


def eat(*_):
    held = [mebibytes(10) for _ in range(30)]
    time.sleep(60)
    return len(held)


def map_anonymously():
    pages = mmap.mmap(-1, 100 * MIB)
    for _ in range(100):
        pages.write(mebibytes(1))
    time.sleep(60)


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "usable_cores", lambda: 2)


def test_a_limit_counts_what_the_work_adds_and_not_what_the_host_holds():
    held = [mebibytes(100)]
    limits = Limits(mib=60, advice="use less")
    held.append(mebibytes(40))
    limits.check_memory()
    held.append(mebibytes(40))
    time.sleep(0.02)
    with pytest.raises(Stopped, match=r"outgrew 60 MiB of memory; use less$"):
        limits.check_time()


@linux_only
def test_pages_shared_after_a_fork_count_once():
    def work():
        held = mebibytes(60)
        call(lambda: time.sleep(0.3), Limits())
        return len(held)

    host = mebibytes(150)
    ended = run(work, Limits(mib=100))
    assert (ended.stopped, ended.value) == (None, 60 * MIB)
    assert 55 < ended.peak_mib < 100 < len(host) / MIB


@pytest.mark.parametrize(
    ("work", "limits", "cause"),
    [
        (hang, (0.1, None), "time"),
        (eat, (None, 50), "memory"),
        (map_anonymously, (None, 50), "memory"),
        (lambda: bytes(1 << 60), (), "memory"),
        (lambda: os._exit(0), (), "crash"),
    ],
)
def test_a_child_is_stopped_whatever_it_does(work, limits, cause):
    before = psutil.Process().children(), psutil.Process().num_fds()
    assert run(work, Limits(*limits)).stopped.cause == cause
    assert (psutil.Process().children(), psutil.Process().num_fds()) == before


@linux_only
def test_a_childs_peak_has_what_it_freed_and_no_mapped_file():
    def work():
        with Path("library").open("rb") as file:
            work.pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return work.pages.find(b"y"), len(mebibytes(40))

    Path("library").write_bytes(mebibytes(30))
    with Path("library").open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as m:
        before = machine.heap_bytes()
        if m.find(b"y") and machine.heap_bytes() > before + 20 * MIB:
            pytest.skip("files in this folder are kept in memory")
    assert 38 < run(work, Limits()).peak_mib < 45


def test_the_limit_holds_where_the_details_of_memory_are_denied(monkeypatch):
    def deny(process):
        raise psutil.AccessDenied

    monkeypatch.setattr(psutil.Process, "memory_full_info", deny)
    script = f"{sys.executable} -c \"held = b'x' * 10**8; input()\" < gate; :"
    os.mkfifo("gate")
    with Path("gate").open("r+b", buffering=0):
        ended = run_command(["sh", "-c", script], Limits(20, 50))
    assert ended.stopped.cause == "memory" and ended.code != 0


@linux_only
def test_a_pool_of_threads_that_a_fork_has_emptied_is_named():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        with pytest.raises(Stopped, match=r"deadlocked.*pool of threads"):
            call(lambda: pool.submit(int).result(), Limits(20))

    def waits_for_its_own_thread():
        return ThreadPoolExecutor(1).submit(time.sleep, 0.35).result()

    assert call(waits_for_its_own_thread, Limits()) is None


@pytest.mark.parametrize("closed", ["<&-", "<&- >&- 2>&-"])
def test_children_and_commands_work_with_standard_descriptors_closed(closed):
    script = """
from satcurl.runtime import children, commands, limits
assert children.call(lambda: 5, limits.Limits()) == 5
assert commands.run_command(["cat"], limits.Limits(), b"in").output == b"in"
"""
    subprocess.run(["sh", "-c", f'"$0" -c "$1" {closed}', sys.executable, script], check=True)


def test_a_child_keeps_its_state_and_passes_on_large_values_errors_and_prints(capsys):
    seen = []

    def work(value):
        print("seen", len(seen))
        seen.append(value[0])
        return value

    with Child(work) as child:
        assert child.call(Limits(), mebibytes(3)) == mebibytes(3)
        with pytest.raises(IndexError):
            child.call(Limits(), "")
    assert (seen, *capsys.readouterr()) == ([], "", "seen 0\nseen 1\n")


def test_the_guard_works_in_any_thread_and_passes_on_progress():
    def attempt(number):
        progress, limits = [], Limits(60)

        def on_progress(value):
            progress.append(value)
            limits.seconds_left = lambda: -1  # the time runs out now

        with pytest.raises(Stopped, match="time limit"):
            guarded(lambda send: (send(number), time.sleep(60)), limits, on_progress)
        return progress

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(attempt, range(3))) == [[0], [1], [2]]


def test_without_limits_the_guard_diverts_prints(capfd):
    guarded(lambda send: (print("python"), os.write(1, b"c\n")), Limits())
    os.write(1, b"after\n")
    assert capfd.readouterr() == ("after\n", "python\nc\n")


def test_a_command_gets_its_input_and_its_words_as_they_are():
    script = 'cat; echo "$0 $X" >&2; exit 3'
    ended = run_command(["sh", "-c", script, "$(a) 'b"], Limits(), b"in", env={"X": "y"})
    assert (ended.stopped, ended.code, ended.output, ended.errors) == (None, 3, b"in", "$(a) 'b y")
    with pytest.raises(FileNotFoundError):
        run_command(["no-such-program"], Limits())
    with pytest.raises(FileNotFoundError, match="nowhere"):
        run_command(["true"], Limits(), cwd=Path("nowhere"))


@pytest.mark.parametrize("program", ["./run", "./n=1"])
def test_a_command_gets_the_users_functions_and_signals(program, monkeypatch):
    monkeypatch.setenv("BASH_FUNC_module%%", "() { echo loaded $1; }")
    Path(program).write_text("#!/usr/bin/env bash\nmodule gcc; trap -p INT QUIT")
    Path(program).chmod(0o700)
    quit_before = signal.signal(signal.SIGQUIT, signal.SIG_DFL)
    ended = call(lambda: run_command([program], Limits()), Limits())  # a child ignores SIGINT
    signal.signal(signal.SIGQUIT, quit_before)
    assert (ended.code, ended.output, ended.errors) == (0, b"loaded gcc\n", "")


def test_a_failed_write_in_a_scratch_folder_names_its_place():
    with pytest.raises(OSError) as raised, scratch_folder() as folder:
        raise OSError(errno.ENOSPC, "full")
    assert raised.value.filename == str(folder.parent)


def test_a_commands_output_is_capped():
    ended = with_enough_time(
        lambda seconds: run_command(["yes"], Limits(seconds), most_output=6),
        lambda ended: ended.output,
        0.05,
    )
    assert (ended.stopped.cause, ended.output, ended.truncated) == ("time", b"y\ny\ny\n", True)


@linux_only
def test_a_commands_peak_memory_is_its_own():
    assert 0 < run_command(["echo"], Limits()).peak_mib < 4
    command = [sys.executable, "-Sc", "b'x' * (80 << 20)"]
    assert 80 < run_command(command, Limits()).peak_mib < 100
    assert run_command(command, Limits(mib=60)).stopped.cause == "memory"


@linux_only
def test_a_command_leaves_no_process_and_no_temporary_file():
    script = "trap '' TERM; setsid sleep 600 & echo $!; sleep 600 & echo $!; mktemp"
    *helpers, file = run_command(["sh", "-c", script], Limits()).output.decode().split()
    assert [psutil.pid_exists(int(pid)) for pid in helpers] == [False, False]
    assert not Path(file).exists()


def test_values_come_in_order_and_before_an_error(two_cores):
    def work(number):
        if number == 150:
            raise InputError("no")
        return number, os.getpid()

    values = []
    with pytest.raises(InputError):
        values.extend(ordered_map(work, range(200), 8))
    assert [number for number, _ in values] == list(range(150))
    assert len({pid for _, pid in values} - {os.getpid()}) == 2


def test_a_job_that_dies_is_a_crash_and_closing_ends_the_others(two_cores):
    before = psutil.Process().children()
    values = ordered_map(lambda item: item or os._exit(1), [5, 0, 7], 2)
    assert next(values) == 5
    with pytest.raises(Stopped, match="exit code 1"):
        next(values)
    values = ordered_map(time.sleep, [0, 600, 600], 2)
    next(values)
    values.close()
    assert psutil.Process().children() == before


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_takes_drafts_and_scratch_folders_along(how, monkeypatch, tmp_path):
    def blocks():
        yield "new"
        assert len(list(tmp_path.iterdir())) == 3
        signal.raise_signal(how)

    def work():
        with scratch_folder():
            write_atomically("file", blocks())

    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    Path("file").write_text("old")
    assert run(work, Limits()).code == -how
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("second", ["map", "folder"])
def test_files_are_replaced_together_or_not_at_all(second, tmp_path):
    def disk_fills():
        yield "new"
        if second == "map":
            raise OSError(errno.ENOSPC, "full")

    write_together([("formula", "old"), ("map", "old"), ("folder/file", "old")])
    with pytest.raises(OSError, match=f"'{second}'$"):
        write_together([("formula", "new"), (second, disk_fills())])
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["old"] * 3


def test_overwriting_keeps_the_mode_and_a_link():
    Path("file").touch(0o600)
    Path("link").symlink_to("file")
    write_atomically("link", "new")
    assert (Path("file").stat().st_mode & 0o777, Path("file").read_text()) == (0o600, "new")


def test_standard_output_and_gzip(capsys, tmp_path):
    for name in ("-", "/dev/stdout", "a.gz"):
        write_atomically(name, ["one ", b"two\n"])
    assert capsys.readouterr().out == "one two\n" * 2
    assert [gzip.decompress(path.read_bytes()) for path in tmp_path.iterdir()] == [b"one two\n"]


@pytest.mark.parametrize("name", ["input", "./input", "soft", "hard", "module.py"])
def test_an_input_is_not_overwritten_under_any_name(name, monkeypatch):
    for file in ("input", "module.py"):
        Path(file).write_text("kept")
    Path("soft").symlink_to("input")
    Path("hard").hardlink_to("input")
    monkeypatch.setattr(gzip, "__file__", str(Path("module.py").absolute()))
    with protecting_inputs(), pytest.raises(UsageError, match="is an input"):
        note_input("input")
        write_atomically(name, "lost")
    assert Path(name).read_text() == "kept"
    write_atomically("input", "another command may")


V1 = {
    "cgroup": "4:memory:/job/step\n2:cpu,cpuacct:/job/step\n0::/\n",
    "mountinfo": "1 0 0:1 / {}/m rw - cgroup cgroup rw,memory\n"
    "2 0 0:2 / {}/c rw shared:1 - cgroup cgroup rw,cpu,cpuacct\n",
    "m/job/step/memory.limit_in_bytes": "9223372036854771712",
    "m/job/memory.limit_in_bytes": "3000",
    "m/job/memory.usage_in_bytes": "2500",
    "m/job/memory.stat": "inactive_file 1\ntotal_inactive_file 500\n",
    "c/job/step/cpu.cfs_quota_us": "-1",
    "c/job/step/cpu.cfs_period_us": "100",
    "c/job/cpu.cfs_quota_us": "350",
    "c/job/cpu.cfs_period_us": "100",
}
V2 = {
    "cgroup": "0::/pod/job/step\n",
    "mountinfo": "1 0 0:1 /pod {}/u rw - cgroup2 cgroup2 rw\n",
    "u/job/step/memory.max": "max",
    "u/job/memory.max": "3000",
    "u/job/memory.current": "2500",
    "u/job/memory.stat": "active_file 100\ninactive_file 400\n",
    "u/job/step/cpu.max": "max 100",
    "u/cpu.max": "350 100",
}


@linux_only
@pytest.mark.parametrize("files", [V1, V2])
def test_an_enclosing_cgroup_bounds_memory_and_jobs(files, tmp_path, monkeypatch):
    for name, text in files.items():
        write_atomically(name, text.replace("{}", str(tmp_path)))
    monkeypatch.setattr(machine, "PROC", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(64))
    assert (machine.free_bytes(), parallel.jobs_at_once(8, 100)) == (1000, 3)


def test_what_a_child_already_holds_belongs_to_the_default_allowance(monkeypatch):
    monkeypatch.setattr("satcurl.runtime.limits.free_bytes", lambda: 400 * MIB)
    limits = Limits()
    limits.check_memory(in_children=600 * MIB)
    with pytest.raises(Stopped, match=r"outgrew 80\d MiB"):
        limits.check_memory(in_children=900 * MIB)
