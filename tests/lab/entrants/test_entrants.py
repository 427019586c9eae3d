"""An entrant is new when its inputs change, and a folder keeps only what the user named."""

import json
import os
import shutil
from pathlib import Path

import pytest

import satcurl
from satcurl.lab.bench.study_file import study_of_options
from satcurl.lab.entrants import hashes
from satcurl.lab.entrants.identity import Roster
from support import DATA, EXAMPLE, FOUR, ROOT, records

ELSEWHERE = "import sys, pathlib\nHERE = pathlib.Path(__file__).parent\n"
ELSEWHERE += "sys.path.insert(0, str(HERE.parent / 'lib'))\n"
MINE = """
import deep
(HERE / "early.json").read_text()

def encode(f, reach):
    import late
    return deep.hits.encode(f, reach)
"""
# It reads data from beside it and from the working folder, and keeps a cache and a log.
BUSY = """
import os, pathlib, sqlite3, time
from satcurl.encodings import hits

def encode(f, reach):
    pause = float(pathlib.Path(__file__).with_name("pause.txt").read_text())
    open("here.txt").close()
    if not os.path.exists("cache"):
        pathlib.Path("cache").write_text(str(time.time()))
    print(open("cache").read(), file=open("calls.log", "a"))
    with sqlite3.connect("calls.db") as calls:
        calls.execute(f"create table t{time.time_ns()} (a)")
    time.sleep(pause)
    return hits.encode(f, reach)
"""
FILES = {
    "lib/deep.py": "from satcurl.encodings import hits\n",
    "src/mine.py": ELSEWHERE + MINE,
    "src/late.py": "",
    "src/early.json": "private",
    "src/busy.py": BUSY,
    "src/pause.txt": "0",
    "here.txt": "",
    "src/b.txt": str(FOUR),
    "peer/peer.py": "import number\nprint(number.FOUR)\n",
    "peer/number.py": "FOUR = 4\n",
    "peer/tool/__init__.py": "",
    "peer/tool/part.py": "",
    "peer/solver.py": (DATA / "dimacs_solver.py").read_text(),
    "sh/wrapper.sh": '#!/bin/sh\n. "$(dirname "$0")/env.sh"\necho 4\necho >> "${1:-calls.log}"\n',
    "sh/env.sh": "TOKEN=private\n",
    "sh/answer.txt": "4\n",
}
STUDY = """
boards = {file = "b.txt"}
entrants = [
    {encoding = "mine.py", files = "early.json"},
    {backend = "external", solver_command = "{python} {dir}/../peer/solver.py"},
    {command = "{python} {dir}/../peer/peer.py", files = "../peer/number.py"},
    {command = "cat {out}/a", build = "cp sh/answer.txt {out}/a", files = "../sh/answer.txt"},
]
"""


@pytest.fixture(autouse=True)
def sources(in_empty_folder):
    for name, text in {**FILES, "src/study.toml": STUDY}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    Path("sh/wrapper.sh").chmod(0o755)


def enrolled(**table):
    """The entrant as a bench into the folder `r` would know it before any run."""
    [entrant] = study_of_options([], {"entrants": table}).entrants
    roster = Roster(Path("r"), lambda text: None)
    found = roster.enrol(entrant, {})
    roster.save()
    return found


def runs_to_do(**options):
    remarks = []
    satcurl.bench([FOUR], "r", **{"jobs": 1, **options}, remark=remarks.append)
    return int(remarks[-1].split()[0])


def kept():
    return {file.name for file in Path("r/code").rglob("*") if file.is_file()}


def edit(file):
    with Path(file).open("a") as text:
        text.write("\n")


@pytest.mark.parametrize(
    ("table", "file"),
    [
        ({"encoding": "src/mine.py"}, "lib/deep.py"),
        ({"encoding": "src/mine.py"}, "src/early.json"),
        ({"encoding": "src/mine.py", "files": "sh/answer.txt"}, "sh/answer.txt"),
        ({"backend": "external", "solver_command": "{python} peer/solver.py"}, "peer/solver.py"),
        ({"backend": "external", "solver_command": "sh/wrapper.sh"}, "sh/env.sh"),
        ({"command": "{python} peer/peer.py"}, "peer/tool/part.py"),
        ({"command": "{python} -m peer.peer"}, "peer/number.py"),
        ({"command": "sh -c 'cd .; sh sh/wrapper.sh'"}, "sh/env.sh"),
        ({"command": "wrapper.sh"}, "sh/env.sh"),
        ({"command": "true --rules=sh/answer.txt"}, "sh/answer.txt"),
        ({"command": "true", "files": "sh/answer.txt"}, "sh/answer.txt"),
    ],
    ids=range(11),
)
def test_an_edit_to_an_input_makes_a_new_entrant(table, file, monkeypatch):
    monkeypatch.setenv("PATH", str(Path("sh").resolve()), prepend=os.pathsep)
    before, text = enrolled(**table).identity, Path(file).read_text()
    for unrelated in ("src/b.txt", "src/notes.py", "sh/notes.sh.log", "peer/added.txt"):
        edit(unrelated)
    assert enrolled(**table).identity == before
    edit(file)
    assert enrolled(**table).identity != before
    Path(file).write_text(text)
    assert enrolled(**table).identity == before


def test_a_project_may_move_with_its_results():
    before = enrolled(encoding="src/mine.py").identity
    for folder in ("src", "lib"):
        shutil.move(folder, f"moved/{folder}")
    assert enrolled(encoding="moved/src/mine.py").identity == before


@pytest.mark.parametrize(
    ("part", "changes"),
    [("reach", [1, 1, 0]), ("backends", [1, 1, 0]), ("exporting", [0, 1, 0]), ("cli", [0, 0, 0])],
)
def test_so_does_an_edit_to_satcurl(part, changes, monkeypatch):
    shutil.copytree(ROOT / "satcurl", "copy", ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(hashes, "PACKAGE", Path("copy"))
    monkeypatch.setattr(hashes, "own_code", hashes.own_code.__wrapped__)
    tables = {}, {"command": "{python} -m satcurl solve"}, {"command": "true"}
    before = [enrolled(**table).identity for table in tables]
    edit(f"copy/{part}/__init__.py")
    assert [enrolled(**table).identity != old for table, old in zip(tables, before)] == changes


def test_what_a_run_reads_is_an_input_and_what_it_writes_is_not():
    shutil.copytree("src", "twin")
    assert runs_to_do(encoding=["src/busy.py", "twin/busy.py"], seeds=[0, 1]) == 4
    Path("cache").write_text("anew")
    edit("twin/pause.txt")
    assert runs_to_do(encoding=["src/busy.py", "twin/busy.py"], seeds=[0, 1]) == 2
    edit("here.txt")
    assert runs_to_do(encoding="src/busy.py") == 1
    assert kept() == {"busy.py"}


def test_also_if_the_run_is_killed():
    Path("src/pause.txt").write_text("600")
    assert runs_to_do(encoding="src/busy.py", time_limit=0.2) == 1
    assert "/pause.txt" in Path("r/entrants.json").read_text()
    assert records()[0]["outcome"] == "timeout"


def test_a_command_s_neighbours_and_output_stay_out_of_the_folder():
    entrants = [{"command": "sh/wrapper.sh run.log"}, {"encoding": "src/mine.py"}]
    assert [runs_to_do(entrants=entrants, seeds=[0, 1], jobs=2) for _ in range(2)] == [4, 0]
    assert kept() == {"wrapper.sh", "mine.py", "deep.py", "late.py"}
    assert not any(b"private" in f.read_bytes() for f in Path("r").rglob("*") if f.is_file())


def test_a_new_name_needs_no_rerun():
    assert runs_to_do(entrants={"oracle": True}) == 1
    assert runs_to_do(entrants={"oracle": True, "name": "Log"}) == 0
    assert list(satcurl.load_results("r")["label"]) == ["Log"]


def test_the_code_that_entrants_share():
    assert enrolled(encoding="breaktime", idle=False).head()["uses"] == [
        "checkpoints",
        "encoding breaktime",
        "encoding hits",
        "pruning",
    ]
    borrowed = enrolled(encoding="src/mine.py", prune="none", strategy="windows").head()["uses"]
    assert "encoding hits" in borrowed and not {"pruning", "checkpoints"} & set(borrowed)
    for peer, on_satcurl in (("asp.py", False), ("asp_pruned.py", True)):
        uses = enrolled(command=["{python}", str(ROOT / "examples" / "peers" / peer)]).head()[
            "uses"
        ]
        assert "file asp.py" in uses and ("satcurl" in uses) == on_satcurl


def test_a_script_that_is_edited_halfway_stops_the_study():
    Path("sh/env.sh").write_text('echo "# again" >> sh/env.sh\n')
    with pytest.raises(satcurl.UsageError, match=r"env\.sh was edited during the study"):
        satcurl.bench(EXAMPLE, "r", entrants={"command": "sh/wrapper.sh"}, jobs=1)
    assert not records()


def test_a_folder_runs_again_after_its_sources_are_gone(cli):
    assert cli("bench", "src/study.toml", "-o", "r", "-j", 1).code == 0
    for folder in ("src", "lib", "peer", "sh"):
        shutil.rmtree(folder)
    Path("r").rename("moved")
    assert Path("moved/studies/1.toml").read_text() == STUDY
    ran = cli("bench", "moved", "-o", "new", "-j", 1)
    assert "runs the code that is stored in moved" in ran.err.splitlines()[0]
    assert [run["throws"] for run in records("new")] == [4] * 4
    shutil.rmtree("moved")
    assert "0 of 4 runs" in cli("bench", "new", "-o", "new").err
    Path("new/studies/1.json").write_text('{"format": 2}')
    assert "1.json: the stored study is damaged" in cli("bench", "new", "-o", "other").err


def test_a_folder_with_studies_of_format_1_opens_whole_and_runs_again(cli):
    stored = DATA / "results-v2"
    old = satcurl.load_results(stored)
    assert list(old["verdict"]) == ["checked"] * 5
    ran = cli("bench", stored, "-o", "r", "-j", 1)
    assert ran.code == 0 and "left out cell" in ran.err
    sizes = {
        json.dumps(run["config"].get("encoding_params")): run["variables"] for run in records()
    }
    assert sizes['{"spare": 2}'] == sizes['{"spare": 0}'] + 2
    assert [run["throws"] for run in records()] == [4] * 4
