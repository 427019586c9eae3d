import io
import shlex
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from satcurl.cli.main import main
from support import DATA, PIGEONS

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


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


@pytest.fixture(scope="session")
def dimacs_solver():
    """Debian's cadical if it is there, and otherwise a slower stand-in with the same manners."""
    import shutil

    return shutil.which("cadical") or shlex.join([sys.executable, str(DATA / "dimacs_solver.py")])
