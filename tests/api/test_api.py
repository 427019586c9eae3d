"""What holds for the whole Python API: its names, types, errors and display."""

import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import satcurl
from satcurl.api.common import as_board, as_boards
from satcurl.solving.config import OPTIONS
from support import DATA, EXAMPLE

BOARD = satcurl.Board("S.#\n.G.")
RESULTS = DATA / "results-v1"
# A call of each function that works.
CALLS = {
    "read": {"path": EXAMPLE},
    "parse": {"text": "S.G"},
    "write": {"boards": [BOARD], "path": "boards.txt"},
    "solve": {"board": BOARD},
    "solve_many": {"boards": [BOARD]},
    "replay": {"board": BOARD, "plan": "RD"},
    "generate": {"family": "random", "size": 4, "count": 1},
    "crosscheck": {"boards": [BOARD], "count": 0},
    "export": {"board": BOARD, "output": "board.cnf"},
    "prove": {"boards": [BOARD], "output": "certificates"},
    "verify": {"certificates": DATA / "certificate-v1"},
    "bench": {"source": [BOARD], "output": "results"},
    "compare": {"source": [BOARD], "encoding": "hits", "output": "comparison"},
    "report": {"results": RESULTS},
    "load_results": {"folder": RESULTS},
}


def test_importing_satcurl_loads_no_solver_and_no_library():
    script = "import sys, satcurl; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = ("ortools", "pandas", "numpy", "msgspec", "cloudpickle", "psutil", "satcurl.solving")
    assert [name for name in loaded if name.startswith(heavy)] == []


def test_every_public_name_loads_and_every_function_is_typed():
    public = {name: getattr(satcurl, name) for name in dir(satcurl)}
    assert {name for name in public if inspect.isfunction(public[name])} == set(CALLS)
    for name in CALLS:
        signature = inspect.signature(public[name])
        annotations = [each.annotation for each in signature.parameters.values()]
        assert signature.empty not in [signature.return_annotation, *annotations], name
        assert public[name].__doc__
    assert not hasattr(satcurl, "nothing")


@pytest.mark.parametrize("name", CALLS)
def test_a_bad_argument_is_a_satcurl_error(name):
    Path("file").write_bytes(b"\xff\0")
    for key in CALLS[name]:
        for value in (-1.5, object(), [None], "a\0b", "file/inside"):
            with pytest.raises(satcurl.SatcurlError):
                getattr(satcurl, name)(**CALLS[name] | {key: value})


@pytest.mark.parametrize("option", sorted({*OPTIONS, "typo"}))
def test_a_bad_option_is_a_usage_error(option):
    for value in (-1.5, object(), [None]):
        with pytest.raises(satcurl.UsageError):
            satcurl.solve(BOARD, **{option: value})


def test_a_wrong_call_is_a_usage_error():
    with pytest.raises(satcurl.UsageError, match="missing a required argument: 'board'"):
        satcurl.solve()
    with pytest.raises(satcurl.UsageError, match="watch must be a function"):
        satcurl.generate(watch=True)


@pytest.mark.parametrize("name", sorted(CALLS.keys() - {"report", "solve_many"}))
def test_a_function_prints_nothing_and_returns_something_readable(name, capfd):
    returned = getattr(satcurl, name)(**CALLS[name])
    assert capfd.readouterr() == ("", "")
    assert " at 0x" not in repr(returned)
    for display in ("_repr_html_", "_repr_svg_"):
        if hasattr(returned, display):
            assert "</" in getattr(returned, display)()


def test_a_board_may_be_given_as_text_rows_or_a_path(write):
    file = write("one.txt", BOARD)
    given = [BOARD, str(BOARD), [[2, 0, 1], [0, 3, 0]], file, Path(file)]
    assert list(map(as_board, given)) == as_boards(given) == [BOARD] * 5
    with pytest.raises(satcurl.InputError, match="No such file"):
        as_board("missing.txt")
    with pytest.raises(satcurl.InputError, match="holds 2 boards"):
        as_board(write("two.txt", f"{BOARD}\n\n{BOARD}"))
