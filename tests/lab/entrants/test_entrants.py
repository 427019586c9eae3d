"""What an entrant names is part of its identity, and a folder stores only that."""

import json
import os
import shutil
from pathlib import Path

import pytest

import satcurl
from satcurl.lab.bench.study_file import study_of_options
from satcurl.lab.entrants import hashes
from satcurl.lab.entrants.identity import Identity
from satcurl.lab.results.folder import read_results
from support import DATA, FOUR, ROOT, records

pytestmark = pytest.mark.usefixtures("shared_launcher")
MINE = """
import pathlib, sys
HERE = pathlib.Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "lib"))
import deep
(HERE / "early.json").read_text()

def encode(f, reach):
    from settings import N
    return deep.hits.encode(f, reach)
"""
FILES = {
    "lib/deep.py": "from satcurl.encodings import hits\n",
    "src/mine.py": MINE,
    "src/settings.py": "N, TOKEN = 1, 'private'",
    "src/early.json": "private",
    "src/b.txt": str(FOUR),
    "peer/peer.py": "import number\nfrom tool import (\n    part,\n)\nprint(number.FOUR)\n",
    "peer/number.py": "FOUR = 4\n",
    "peer/tool/__init__.py": "",
    "peer/tool/part.py": "",
    "peer/plot.py": "",
    "peer/any.sh": "cat *.lp",
    "peer/rules.lp": "",
    "peer/a.out": "\x7fELF libmine.so main.c",
    "peer/libmine.so": "",
    "peer/main.c": "",
    "peer/solver.py": (DATA / "dimacs_solver.py").read_text(),
    "sh/wrapper.sh": '#!/bin/sh\n. "$(dirname "$0")/env.sh"\necho 4\necho >> "${1:-calls.log}"\n',
    "sh/env.sh": "TOKEN=private\n",
    "sh/answer.txt": "4\n",
}
STUDY = """
boards = {file = "b.txt"}
entrants = [
    {encoding = "mine.py", files = ["*.json", "../lib/**", "settings.py"]},
    {backend = "external", solver_command = "{python} {dir}/../peer/solver.py"},
    {command = "{python} {dir}/../peer/peer.py", files = ["../peer/number.py", "../peer/tool/*"]},
    {command = "cat {out}/a", build = "cp sh/answer.txt {out}/a", files = "../sh/answer.txt"},
]
"""


@pytest.fixture(autouse=True)
def sources(in_empty_folder):
    for name, text in {**FILES, "src/study.toml": STUDY}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    for program in ("sh/wrapper.sh", "peer/a.out"):
        Path(program).chmod(0o755)


def identity(at_offset=False, **table):
    """As far as it is known without a trial."""
    [entrant] = study_of_options([], {"entrants": table}).entrants
    return Identity(entrant, Path("r").resolve(), {}, at_offset=at_offset)


def stored(folder="r"):
    return {file.name for file in Path(folder, "code").rglob("*") if file.is_file()}


def edit(file):
    with Path(file).open("a") as text:
        text.write("\n")


@pytest.mark.parametrize(
    ("table", "file"),
    [
        ({"encoding": "src/mine.py"}, "src/mine.py"),
        ({"encoding": "src/mine.py", "files": "sh/answer.txt"}, "sh/answer.txt"),
        ({"backend": "external", "solver_command": "{python} peer/solver.py"}, "peer/solver.py"),
        ({"backend": "external", "solver_command": "sh/wrapper.sh"}, "sh/env.sh"),
        ({"command": "{python} peer/peer.py"}, "peer/tool/part.py"),
        ({"command": "{python} peer/peer.py", "files": "sh/answer.txt"}, "peer/number.py"),
        ({"command": "{python} -m peer.peer"}, "peer/number.py"),
        ({"command": "sh -c 'cd .; sh sh/wrapper.sh'"}, "sh/env.sh"),
        ({"command": "sh -c 'echo $(cat sh/answer.txt)'"}, "sh/answer.txt"),
        ({"command": "wrapper.sh"}, "sh/env.sh"),
        ({"command": "true --rules=sh/answer.txt"}, "sh/answer.txt"),
        ({"command": "true", "files": "**/answer.*"}, "sh/answer.txt"),
        ({"command": "sh peer/any.sh"}, "peer/rules.lp"),
        ({"command": "peer/a.out"}, "peer/libmine.so"),
    ],
    ids=range(14),
)
def test_an_edit_to_a_named_file_makes_a_new_entrant(table, file, monkeypatch):
    monkeypatch.setenv("PATH", str(Path("sh").resolve()), prepend=os.pathsep)
    before, text = identity(**table).key, Path(file).read_text()
    for unrelated in ("src/b.txt", "src/notes.py", "sh/notes.sh.log", "peer/added.txt"):
        edit(unrelated)
    edit("peer/plot.py"), edit("peer/main.c")
    assert identity(**table).key == before
    edit(file)
    assert identity(**table).key != before
    Path(file).write_text(text)
    assert identity(**table).key == before


def test_so_do_two_files_that_swap_their_contents():
    def after_writing(first, second):
        Path("src/n").write_text(first), Path("lib/n").write_text(second)
        return identity(command="cat src/n lib/n").key

    assert after_writing("1", "2") != after_writing("2", "1")


def test_a_project_may_move_with_its_results():
    before = identity(encoding="src/mine.py", files="lib/*").key
    for folder in ("src", "lib"):
        shutil.move(folder, f"moved/{folder}")
    assert identity(encoding="moved/src/mine.py", files="moved/lib/*").key == before


def test_an_edit_to_satcurl_counts_for_those_that_run_it(monkeypatch):
    shutil.copytree(ROOT / "satcurl", "copy", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "encodings", "encodings")
    monkeypatch.setattr(satcurl.encodings, "__path__", [str(Path("encodings").resolve())])
    monkeypatch.setattr(hashes, "PACKAGE", Path("copy"))
    monkeypatch.setattr(hashes, "own_code", hashes.own_code.__wrapped__)
    entrants = {
        "hits": {},
        "offset": {"at_offset": True},
        "direct": {"encoding": "direct"},
        "mine": {"encoding": "src/mine.py", "files": "lib/deep.py"},
        "satcurl": {"command": "{python} -m satcurl solve"},
        "true": {"command": "true"},
    }
    changes = {
        "copy/reach/__init__.py": "hits offset direct mine satcurl",
        "copy/exporting/__init__.py": "satcurl",
        "copy/cli/__init__.py": "",
        "copy/lab/comparing/propagation.py": "offset",
        "copy/lab/comparing/defaults.py": "",
        "copy/lab/bench/measure.py": "hits offset direct mine satcurl true",
        "encodings/hits.py": "hits offset mine satcurl",
        "encodings/direct.py": "direct satcurl",
        "encodings/added.py": "satcurl",
    }
    keys = {name: identity(**table).key for name, table in entrants.items()}
    for file, changed in changes.items():
        edit(file)
        before, keys = keys, {name: identity(**table).key for name, table in entrants.items()}
        assert [name for name in keys if keys[name] != before[name]] == changed.split(), file
    Path("copy/kit.py").rename("copy/moved.py")
    with pytest.raises(satcurl.SatcurlError, match=r"kit\.py is missing"):
        identity()


def test_every_listed_part_of_satcurl_exists():
    assert all(map(hashes.own_code, (hashes.ORACLE, hashes.EXPORTING, hashes.GENERATING)))


def test_only_what_the_user_named_is_stored(cli):
    commands = "--command", "sh/wrapper.sh run.log", "--command", "sh -c '. sh/env.sh && echo 4'"
    bench = "bench", "src/b.txt", "-o", "r", "--encoding", "src/mine.py", *commands, "-j", 1
    assert (
        "stored in r/code: mine.py and wrapper.sh; "
        "a rerun elsewhere would lack deep.py, early.json, settings.py and env.sh\n"
    ) in cli(*bench).err
    assert stored() == {"mine.py", "wrapper.sh"}
    assert not any(b"private" in f.read_bytes() for f in Path("r").rglob("*") if f.is_file())
    assert "0 of 3 runs" in cli("bench", "r", "-o", "r", "-j", 1).err
    shutil.rmtree("lib")
    ran = cli("bench", "r", "-o", "again", "-j", 1)
    assert "left out src/mine.py: it needs deep.py" in ran.err and len(records("again")) == 2


def test_the_option_file_adds_to_entrants_with_a_user_s_code(cli):
    def bench(*options):
        return cli("bench", "src/b.txt", "-o", "r", "-j", 1, *options)

    entrants = "--command", "echo 4", "--file", "**/answer.txt"
    assert "stored in r/code: answer.txt\n" in bench(*entrants).err
    assert "0 of 2 runs" in bench(*entrants).err  # the pattern skips the copy
    edit("sh/answer.txt")
    assert "1 of 2 runs" in bench(*entrants).err
    assert "there are none" in bench("--file", "sh/answer.txt").err
    assert "is not a file, and matches none" in bench(*entrants, "--file", "*.cfg").err
    assert "write sh/**" in bench(*entrants, "--file", "sh").err


def test_a_new_name_needs_no_rerun():
    first = satcurl.bench([FOUR], "r", entrants={"oracle": True})
    again = satcurl.bench([FOUR], "r", entrants={"oracle": True, "name": "Log"})
    assert again.records == first.records and [row.entrant for row in again.rows] == ["Log"]


def test_an_entrant_under_two_names_runs_twice():
    entrants = [{"oracle": True, "name": name} for name in "aba"]
    assert sorted(row.entrant for row in satcurl.bench([FOUR], "r", entrants=entrants).rows) == [
        *"ab"
    ]


def test_the_code_that_entrants_share():
    def uses(**table):
        return identity(**table).record_fields["uses"]

    assert uses(encoding="breaktime", idle=False) == [
        "checkpoints", "encoding breaktime", "encoding hits", "pruning"
    ]  # fmt: skip
    borrowed = uses(encoding="src/mine.py", files="lib/deep.py", prune="none", strategy="windows")
    assert "encoding hits" in borrowed and not {"pruning", "checkpoints"} & set(borrowed)
    for peer, on_satcurl in (("asp.py", False), ("asp_pruned.py", True)):
        parts = uses(command=["{python}", str(ROOT / "examples" / "peers" / peer)])
        assert "file asp.py" in parts and ("satcurl" in parts) == on_satcurl


def test_a_folder_runs_again_after_its_sources_are_gone(cli):
    assert "lack" not in cli("bench", "src/study.toml", "-o", "r", "-j", 1).err
    for folder in ("src", "lib", "peer", "sh"):
        shutil.rmtree(folder)
    Path("r").rename("moved")
    assert Path("moved/studies/1.toml").read_text() == STUDY
    ran = cli("bench", "moved", "-o", "new", "-j", 1)
    assert "runs the code that is stored in moved" in ran.err.splitlines()[0]
    assert [run["throws"] for run in records("new")] == [4] * 4
    shutil.rmtree("moved")
    assert "0 of 4 runs" in cli("bench", "new", "-o", "new", "-j", 1).err
    Path("new/studies/1.json").write_text('{"format": 2}')
    assert "1.json: the stored study is damaged" in cli("bench", "new", "-o", "other").err


def test_a_rerun_finds_a_listed_file_that_the_trial_did_not_open(cli, write):
    write("wide.txt", "S.....G")
    write("table.txt", "1")
    write(
        "late.py",
        "from satcurl.encodings import hits\n"
        "def encode(f, reach):\n"
        "    if reach.board.width > 6:\n"
        "        open('table.txt').close()\n"
        "    return hits.encode(f, reach)\n",
    )
    cli("bench", "wide.txt", "--encoding", "late.py", "--file", "table.txt", "-o", "first", "-j", 1)
    Path("table.txt").unlink()
    assert cli("bench", "first", "-o", "r", "-j", 1).code == 0
    assert [run["throws"] for run in records()] == [1]


def verdicts(folder):
    results = read_results(folder)
    return {
        results.labels[run.entrant]: results.assessment(run).standing for run in results.records
    }


def test_a_folder_with_studies_of_format_1_opens_whole_and_runs_again(cli):
    assert list(verdicts(DATA / "results-v2").values()) == ["checked"] * 5
    ran = cli("bench", DATA / "results-v2", "-o", "r", "-j", 1)
    assert ran.code == 0 and "left out cell" in ran.err
    sizes = {
        json.dumps(run["config"].get("encoding_params")): run["variables"] for run in records()
    }
    assert sizes['{"spare": 2}'] == sizes['{"spare": 0}'] + 2
    assert [run["throws"] for run in records()] == [4] * 4


def test_a_folder_with_studies_of_format_2_opens_whole_and_runs_again(cli):
    """Its encoding reads a module and a table only on boards that are wider than a trial's."""

    def size_in(folder):
        return next(r["variables"] for r in records(folder) if "mine.py" in r["config"].values())

    shutil.copytree(DATA / "results-v3", "old")
    assert list(verdicts("old").values()) == ["checked"] * 3
    ran = cli("bench", "old", "-o", "r", "-j", 1)
    assert ran.code == 0 and "mine.py runs without the original table.txt" in ran.err
    assert [run["throws"] for run in records()] == [4] * 3
    assert stored() == {"mine.py", "encoding.py"}

    shutil.copytree(next(Path("old/code").glob("*/wide.py")).parent, "study")
    Path("study/table.txt").write_text("2\n")
    Path("old/studies/2.json").unlink()
    study = Path("old/studies/1.json")
    study.write_text(study.read_text().replace("/nowhere", str(Path.cwd())))
    assert cli("bench", "old", "-o", "in place", "-j", 1).code == 0
    assert size_in("in place") == size_in("r") + 4
