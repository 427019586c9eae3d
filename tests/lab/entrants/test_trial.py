"""A trial fixes what an entrant is. A run that does not fit it stops the study."""

import _ctypes
import os
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path

import pytest

import satcurl
from satcurl.encodings import hits
from satcurl.lab.bench import trial
from satcurl.lab.entrants.formulas import trial_formulas
from satcurl.reach import LEVELS
from satcurl.solving.config import Config
from support import FOUR, records, with_enough_time

TOP = """
import contextlib, ctypes, glob, os, pathlib, sqlite3, subprocess, tempfile, time
from satcurl.encodings import hits
"""


def encoding(name, *lines):
    """FOUR is wider than the board of a trial, so `in_run` tells the two apart."""
    start = ["in_run, turns = reach.board.width > 5, hits.encode(f, reach)", *lines, "return turns"]
    Path(name).write_text("\n    ".join([f"{TOP}def encode(f, reach):", *start]))
    return name


def script(name, text):
    """The same for a command, with `$in_run`."""
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(f'#!/bin/sh\nread width _; in_run="test $width = 6"\n{text}\necho 4\n')
    Path(name).chmod(0o755)
    return name


def bench(**options):
    """The remarks."""
    remarks = []
    satcurl.bench([FOUR], "r", **{"jobs": 1, **options}, remark=remarks.append)
    return remarks


def causes(remarks):
    """What has changed, for each entrant that is said to be new."""
    parts = (
        text.partition(" is a new entrant; changed since the last bench: ") for text in remarks
    )
    return {entrant: cause for entrant, found, cause in parts if found}


def set_number(number):
    with closing(sqlite3.connect("my data.db")) as database, database:
        database.execute("create table if not exists t (n)")
        database.execute("insert into t values (?)", [number])


def test_what_a_trial_reads_or_gives_the_solver_makes_a_new_entrant(write, monkeypatch):
    Path("rules").mkdir()
    shutil.copy(_ctypes.__file__, "libmine.so")
    set_number(1)
    write("helper.py", ""), write("n.txt", 1), write("pruning.cfg", "")
    monkeypatch.setenv("WAY", "0")
    encodings = [
        encoding("optional.py", "os.path.exists('tuned.json') and open('tuned.json')"),
        encoding("tries.py", "with contextlib.suppress(OSError): open('tuned.json')"),
        encoding("globs.py", "list(map(open, glob.glob('rules/*.txt')))"),
        encoding("library.py", "ctypes.CDLL('./libmine.so')"),
        encoding("database.py", "sqlite3.connect('file:my%20data.db?mode=ro', uri=True)"),
        encoding("imports.py", "import helper"),
        encoding("tool.py", "f.variables('', subprocess.check_output(['cat', 'n.txt']))"),
        encoding("literal.py", "f.clause([f.variable(), turns.won[int(os.environ['WAY']) - 2]])"),
        encoding("unchanged.py", "os.environ['WAY']"),
    ]
    prune = "from satcurl.reach import LEVELS\nopen('pruning.cfg')\nprune = LEVELS['mutex']"
    strategy = "import os\ndef strategy(search):\n"
    strategy += "    with search.unrolled(8 + int(os.environ['WAY'])) as it: it.minimize()"

    def function(f, reach):
        f.variables("", range(int(os.environ["WAY"])))
        return hits.encode(f, reach)

    entrants = [
        {"encoding": [*encodings, function]},
        {"prune": write("prune.py", prune)},
        {"strategy": write("strategy.py", strategy)},
    ]
    assert bench(entrants=entrants)[-1] == "12 of 12 runs to do"
    write("tuned.json", ""), write("rules/a.txt", ""), write("helper.py", "#")
    write("n.txt", 22), write("pruning.cfg", "#")
    Path("libmine.so").write_bytes(Path("libmine.so").read_bytes() + b"\0")
    set_number(2)
    monkeypatch.setenv("WAY", "1")
    remarks = bench(entrants=entrants)
    formulas = ("tool.py", "literal.py", "strategy.py", "function")
    assert causes(remarks) == {
        "optional.py": "tuned.json", "tries.py": "tuned.json", "globs.py": "a.txt",
        "library.py": "libmine.so", "database.py": "my data.db", "imports.py": "helper.py",
        "prune.py": "pruning.cfg", **dict.fromkeys(formulas, "the formulas of its trial"),
    }  # fmt: skip
    assert remarks[-1] == "11 of 12 runs to do"


def test_unchanged_code_resumes_whatever_it_writes(monkeypatch):
    busy = encoding(
        "busy.py",
        "os.path.exists('cache') or pathlib.Path('cache').write_text(str(time.time()))",
        "print(open('cache').read(), file=open('calls.log', 'a'))",
        "sqlite3.connect('calls.db').execute(f'pragma user_version = {os.getpid()}')",
        "os.system(f'echo {os.getpid()} > made.txt'), open('made.txt')",
        "with tempfile.TemporaryDirectory() as d: os.system(f'echo > {d}/a'), open(f'{d}/a')",
    )
    sets = encoding("sets.py", "f.variables('', range(ord(min({*'abcdefghijkl'}, key=hash))))")
    unsteady = encoding("unsteady.py", "f.variables('', range(os.getpid() % 999))")
    commands = [
        f"{script('a/logs.sh', 'echo $$ >> $1')} run.log .",
        f"{script('b/once.sh', 'test -f $1 || echo $$ > $1')} table.bin",
        script("c/plans.sh", "echo $$ > c/problem.pddl"),
    ]
    for to_do, hash_seed in ((12, "1"), (0, "2")):
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        remarks = bench(encoding=[busy, sets, unsteady], commands=commands, seeds=[0, 1])
        assert remarks[-1] == f"{to_do} of 12 runs to do"
        assert [text.split()[3] for text in remarks if "two trials" in text] == [unsteady]
    assert {run["outcome"] for run in records()} == {"solved"}


def test_equal_files_in_two_folders_are_two_entrants(shared_launcher):
    twins = [script(f"{folder}/peer.sh", "") for folder in "ab"]
    entrants = [{"oracle": True, "files": file} for file in (*twins, twins[0])]
    assert [bench(entrants=entrants)[-1] for _ in "12"] == [
        "2 of 2 runs to do",
        "0 of 2 runs to do",
    ]


def test_a_rebuilt_program_is_a_new_entrant(write, shared_launcher):
    write("make.sh", "cp src/solver $1"), write("wrapper.sh", "$1/solver")
    script("src/solver", "")
    commands = {"direct": "{out}/solver", "wrapped": "sh wrapper.sh {out}"}
    entrants = [
        {"build": "sh make.sh {out}", "command": each, "name": n} for n, each in commands.items()
    ]
    assert bench(entrants=entrants)[0] == "stored in r/code: make.sh and wrapper.sh"
    assert bench(entrants=entrants)[-1] == "0 of 2 runs to do"
    script("src/solver", "echo 5; exit")
    assert causes(bench(entrants=entrants)) == {"direct": "solver", "wrapped": "solver"}
    assert [run["outcome"] for run in records()] == ["solved", "solved", "wrong", "wrong"]


def test_a_command_s_answer_in_its_trial_is_part_of_it(write, shared_launcher):
    """As with `make run`, nothing names the file that decides what it does."""
    entrants = {"command": "sh -c 'sh hid*'", "name": "peer"}
    for text in ("echo 4", "echo 5", "echo 98", "echo 99", "exit 1"):
        write("hidden", text)
        remarks = bench(entrants=entrants)
        assert remarks[-1] == "1 of 1 runs to do"
    assert causes(remarks) == {"peer": "the answer of its trial"}
    write("hidden", "echo 4")
    assert bench(entrants=entrants)[-1] == "0 of 1 runs to do"


def test_an_answer_that_varies_does_not_count(write, shared_launcher):
    entrants = {"command": "sh -c 'echo $$'"}
    assert "two trials" in bench(entrants=entrants)[0]
    assert bench(entrants=entrants)[-1] == "0 of 1 runs to do"


def test_what_a_library_reads_as_it_is_imported_is_not_the_user_s(write, shared_launcher):
    Path("site-packages").mkdir()
    write("site-packages/fonts.py", "open('fontlist.json').close()\nload = lambda name: open(name)")
    write("fontlist.json", ""), write("table", "")
    lines = "import sys; sys.path.append('site-packages')", "import fonts; fonts.load('table')"
    assert bench(encoding=encoding("mine.py", *lines))[0].endswith("would lack table")
    write("fontlist.json", "rebuilt")
    assert bench(encoding="mine.py")[-1] == "0 of 1 runs to do"


def test_a_build_that_names_no_source_is_said_to_lack_them(shared_launcher):
    stored, _ = bench(entrants={"build": "true", "command": "echo 4"})
    assert stored.endswith("code: nothing; a rerun elsewhere would lack the sources of a build")


def test_two_builds_may_not_write_one_program():
    sources = script("a/solver", ""), script("b/solver", "# other")
    entrants = [{"build": f"cp {each} {{out}}", "command": "{out}/solver"} for each in sources]
    with pytest.raises(satcurl.UsageError, match=r"two builds write .*r/solver"):
        bench(entrants=entrants)


def edits_its_table(f, reach):
    Path("table").read_text()
    if reach.board.width > 5:
        subprocess.run("echo >> table", shell=True)
    return hits.encode(f, reach)


def edits_it_in_the_trial(f, reach):
    Path("table").read_text()
    subprocess.run("test -s table || echo >> table", shell=True)
    return hits.encode(f, reach)


def reads_it_late(board, limits):
    if board.width > 5:
        Path("table").read_text()
    return LEVELS["mutex"](board, limits)


@pytest.mark.parametrize(
    ("options", "command", "message"),
    [
        ({"encoding": edits_its_table}, "", "table was edited during the study"),
        ({"encoding": edits_it_in_the_trial}, "", "table was edited during the study"),
        ({"prune": reads_it_late}, "", "table, which its trial on a small board did not. List"),
        ({}, "$in_run && echo >> table", "table was edited during the study"),
        ({}, "$in_run && rm table", "table was edited during the study"),
        ({}, "test -s table || echo >> table", "table was edited during the study"),
        ({}, "echo '#' >> env.sh", "env.sh was edited during the study"),
        ({}, "$in_run && touch optional.cfg", "optional.cfg, which its trial"),
    ],
    ids=range(8),
)
def test_a_run_with_other_inputs_stops_the_study(options, command, message, write, shared_launcher):
    write("table", ""), write("env.sh", "")
    options = options or {
        "entrants": {"command": f"./{script('peer.sh', command)} table optional.cfg"}
    }
    with pytest.raises(satcurl.UsageError, match=message):
        bench(**options)
    assert not records()


def test_a_listed_file_may_be_read_on_any_board(write):
    Path("link").symlink_to(write("table", ""))
    assert bench(prune=reads_it_late, files=Path("link"))[-1] == "1 of 1 runs to do"


def test_a_run_is_done_again_if_an_input_was_edited_and_restored(write, shared_launcher):
    detour = "$in_run && mkdir once && echo 2 > $1 && echo 1 > $1 && echo 5 && exit"
    bench(entrants={"command": f"./{script('peer.sh', detour)} {write('n', '1' + os.linesep)}"})
    assert [run["throws"] for run in records()] == [4] and Path("once").exists()


def test_what_a_killed_trial_has_read_counts(write, monkeypatch):
    def hangs(f, reach):
        Path("table").read_text()
        time.sleep(600)

    monkeypatch.setattr(trial, "LEAST_SECONDS", 0)
    write("table", "")
    remarks = with_enough_time(
        lambda seconds: bench(encoding=hangs, time_limit=seconds),
        lambda remarks: "table" in remarks[-2],
    )
    assert "did not end with the same formulas" in remarks[0]
    assert records()[-1]["outcome"] == "timeout"


def formulas(extra, native=False, **options):
    """Of a plug-in file, with a line after the built-in encoding's constraints."""
    name, base = ("encode_cp", "table") if native else ("encode", "hits")
    file = Path(f"plugin{len(list(Path().iterdir()))}.py")
    lines = [f"from satcurl.encodings import {base}", f"def {name}(f, reach):"]
    lines += [f"    turns = {base}.{name}(f, reach); won = turns.won; {extra}; return turns"]
    file.write_text("\n".join(lines))
    return trial_formulas(Config(encoding=str(file), check="off", **options))


@pytest.mark.parametrize("level", LEVELS)
def test_the_hash_of_the_formulas_ignores_only_their_numbering(level):
    def with_clauses(order, last):
        extra = f"x = {{k: f.variable() for k in {order}}}; "
        extra += f"[f.clause([x[k], won[-k], {last}]) for k in {order}]"
        return formulas(extra, prune=level)

    first = with_clauses([1, 2], "x[1]")
    assert with_clauses([2, 1], "x[1]") == first != with_clauses([1, 2], "x[2]")


def test_also_for_cp_sat_s_own_models():
    def with_sum(order, weight):
        extra = f"x = {{k: f.new_int_var(0, k, str(id(k))) for k in {order}}}; "
        return formulas(extra + f"f.add(x[1] + {weight} * x[2] <= 3)", native=True)

    assert with_sum([2, 1], 2) == with_sum([1, 2], 2) != with_sum([1, 2], 3)


def test_a_function_may_chain_its_literals_in_any_order():
    def chained(seed, f, reach):
        turns = hits.encode(f, reach)
        ways = [way for throw in turns.direction for way in throw if way > 1]
        random.Random(seed).shuffle(ways)
        for pair in pairwise(ways):
            f.clause([*pair, f.variable()])
        return turns

    assert len({trial_formulas(Config(encoding=partial(chained, n))) for n in (1, 2)}) == 1
