"""A function is its code and the values that it names, and a folder keeps only its source."""

import importlib.util
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import satcurl
from satcurl.encodings import hits
from satcurl.kit import DIRECTIONS, TRUE
from satcurl.lab.entrants.function_pickle import pickled
from satcurl.lab.entrants.function_source import source_of
from satcurl.lab.entrants.functions import Walk
from satcurl.plugins import ENCODING, load
from support import FOUR

CELL = """
import dataclasses, enum, functools, numpy, typing
from random import random, shuffle
from satcurl.encodings import hits

WORDS = {"alpha", "beta", "gamma"}
unused = 1

class Mode(enum.Enum):
    ON = 1

@dataclasses.dataclass
class Rule:
    weight: int = 2
    def apply(self):
        return self.weight + 10

@functools.cache
def depth(n):
    return 20 if n == 0 else depth(n - 1)

class Pool(typing.Generic[typing.TypeVar("Key")]):
    @functools.cached_property
    def size(self):
        return 60

    @property
    def half(self):
        return 70

TABLE = numpy.array([80])

def make(scale):
    def encode(f, reach, extra=30, bound=0):
        print(len(WORDS), Rule().apply(), depth(2), scale, extra, bound, Mode.ON.value)
        shuffle([random(), Pool().size, TABLE])
        return hits.encode(f, reach)
    return encode

encode = functools.partial(make(40), bound=50)
"""


def from_cell(text):
    namespace = {"__name__": "__main__"}
    exec(compile(text, f"<cell {len(text)}>", "exec"), namespace)
    return namespace["encode"]


@pytest.mark.parametrize("edit", ["gamma", "= 2", "ON = 1", *map(str, range(10, 90, 10))])
def test_the_identity_covers_what_it_uses(edit):
    assert Walk(from_cell(CELL.replace(edit, f"{edit}1"))).hash != Walk(from_cell(CELL)).hash


def test_a_table_that_has_filled_up_is_named_wherever_it_is_kept():
    encode = from_cell(
        "TABLE = {}\nclass Kept: table = {}\n"
        "def encode(memo={}): TABLE[1] = Kept.table[1] = memo[1] = encode.calls = 1"
    )
    before = Walk(encode).values
    encode()
    changed = dict(Walk(encode).values.items() - before.items())
    assert changed.keys() == {"TABLE", "Kept.table", "memo", "encode.calls"}


def test_the_identity_ignores_the_rest_of_the_notebook():
    used = from_cell("# moved down\n" + CELL.replace("unused = 1", "unused = 2"))
    assert satcurl.solve(FOUR, encoding=used).throws == 4
    assert Walk(used).hash == Walk(from_cell(CELL)).hash


def test_a_copy_for_a_cluster_works(capsys):
    copy = pickle.loads(pickled({"encoding": from_cell(CELL)}))
    assert satcurl.solve(FOUR, **copy).throws == 4
    assert "3 12 20 40 30 50 1" in capsys.readouterr().err


SCRIPT = """
import functools, threading, satcurl, settings
from satcurl.encodings import hits

LOCK, PRIVATE = threading.Lock(), "private-" + "value"

@functools.singledispatch
def as_list(value):
    return [value]

def padded(f, reach):
    with LOCK:
        for _ in range(settings.SPARE):
            f.variable("", *as_list(PRIVATE))
    return hits.encode(f, reach)

summary = satcurl.bench(["S.###G"], "r", encoding=padded, jobs=1, remark=print)
print(summary.rows[0].solved, summary.rows[0].entrant)
"""


def test_a_script_resumes_in_a_later_process_and_leaks_no_value(write, cli):
    def bench(spare, token):
        write("settings.py", f"import os\nTOKEN = os.environ['TOKEN']\nSPARE = {spare}")
        surroundings = os.environ | {"TOKEN": f"private-{token}", "PYTHONHASHSEED": str(token)}
        command = [sys.executable, "-B", write("script.py", SCRIPT)]
        return subprocess.check_output(command, env=surroundings, text=True)

    stored = "stored in r/code: padded(); a rerun elsewhere would lack LOCK, PRIVATE and settings\n"
    assert bench(1, token=1) == f"{stored}1 of 1 runs to do\n1 padded\n"
    assert bench(1, token=2) == f"{stored}0 of 1 runs to do\n1 padded\n"
    changed = bench(2, token=2)
    assert f"last bench: settings.SPARE\n{stored}1 of 1 runs" in changed
    assert changed.endswith(", settings.SPARE changed)\n")
    stored = b"".join(file.read_bytes() for file in Path("r").rglob("*") if file.is_file())
    assert b"def padded" in stored and b"private" not in stored and b"TOKEN" not in stored
    ran = cli("bench", "r", "-o", "again")
    assert ran.code == 2 and "cannot run alone, as it lacks LOCK, PRIVATE and settings" in ran.err


MODULE = """
import functools
from satcurl.encodings import hits

class Rule:
    weight: int = 10
    @property
    def half(self):
        return 20

@functools.cache
def helper(n=30):
    return 40

def enc(f, reach, *, spare=50):
    f.variables("", range(60 + helper() + Rule().half))
    return hits.encode(f, reach)
"""


@pytest.mark.parametrize("number", [None, *map(str, range(10, 70, 10))])
def test_a_text_that_was_edited_after_its_import_is_not_stored(number, write, monkeypatch):
    spec = importlib.util.spec_from_file_location("mine", Path(write("mine.py", MODULE)).resolve())
    monkeypatch.setitem(sys.modules, "mine", module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    write("mine.py", MODULE.replace(number, "777") if number else MODULE + "unused = 777")
    source = source_of(load(ENCODING, module.enc))
    assert "777" not in source.text and bool(source.lacks) == bool(number)


def with_constants(f, reach):
    f.clause([TRUE, *(TRUE for _ in DIRECTIONS)])
    return hits.encode(f, reach)


def test_the_constants_of_the_kit_need_no_storing():
    satcurl.bench([FOUR], "r", encoding=with_constants)
    remarks = []
    assert [run.throws for run in satcurl.bench("r", "r", remark=remarks.append).records] == [4]
    assert remarks[1].endswith("since the last bench: encoding.py")


def test_a_run_starts_with_empty_caches():
    cell = "import functools\nfrom satcurl.encodings import hits\n"
    cell += "table = functools.cache(lambda: print('built'))\n"
    encode = from_cell(cell + "def encode(f, reach): table(); return hits.encode(f, reach)")
    satcurl.solve(FOUR, encoding=encode)
    [run] = satcurl.bench([FOUR], "r", encoding=encode).records
    assert "built" in Path("r", run.output).read_text()
