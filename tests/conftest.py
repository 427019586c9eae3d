import compileall
import gc
import io
import os
import shlex
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from satcurl.cli.main import main
from support import DATA, PIGEONS, ROOT

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_sessionstart():
    # Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile satcurl again.
    for folder in ("satcurl", "encodings"):
        compileall.compile_dir(ROOT / folder, quiet=2)


def pytest_collection_finish():
    # Each full collection of garbage would walk through all the libraries that the tests import.
    gc.freeze()
    gc.set_threshold(10_000, 20, 100)  # as the command does


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        code = main([str(argument) for argument in arguments])
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_text(str(text))
        return name

    return write_file


@pytest.fixture
def pigeons(write):
    return write("pigeons.py", PIGEONS)


@pytest.fixture
def no_grace(monkeypatch):
    """Work that hangs is stopped at its time limit, and not half a second later."""
    monkeypatch.setattr("satcurl.runtime.guard.GRACE_SECONDS", 0)


@pytest.fixture(scope="session")
def dimacs_solver():
    """Debian's cadical if it is there, and otherwise a slower stand-in with the same manners."""
    import shutil

    return shutil.which("cadical") or shlex.join([sys.executable, str(DATA / "dimacs_solver.py")])


@pytest.fixture
def no_fork(request, monkeypatch):
    """A fork costs more than most checks, so only tests that ask for `children` have any."""
    if "children" not in request.fixturenames:
        monkeypatch.delattr(os, "fork")
        monkeypatch.setattr("satcurl.api.crosscheck.usable_cores", lambda: 1)


@pytest.fixture
def children():
    pass
