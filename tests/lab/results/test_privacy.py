"""A results folder holds no home path and no host name that the user did not type."""

import platform
import shutil
from pathlib import Path

import pytest

from satcurl.lab.results.privacy import anonymous, host_id
from satcurl.lab.results.record import decode, encode
from support import DATA, FOUR, records

MINE = """
import helper
from satcurl.encodings import hits

def encode(f, reach, fails=False):
    return helper.fail() if fails else hits.encode(f, reach)
"""
STUDY = """
boards = {file = "b.txt"}
entrants = [
    {encoding = "mine.py", encoding_params = {fails = [false, true]}, files = "helper.py"},
    {command = "{python} {dir}/peer.py", files = ["number.py", "../../outside.txt"]},
    {command = "sh -c 'echo {dir} {out}; uname -n >&2'"},
    {command = "cat {out}/a", build = "cp {dir}/answer {out}/a", files = "answer"},
]
"""
FILES = {
    "b.txt": str(FOUR),
    "s.toml": STUDY,
    "mine.py": MINE,
    "helper.py": "def fail():\n    raise OSError(__file__)",
    "peer.py": "import number\nprint(number.FOUR)",
    "number.py": "FOUR = 4",
    "answer": "4",
    "../../outside.txt": "",
}


def test_only_whole_names_are_hidden(monkeypatch):
    monkeypatch.setenv("HOME", "/home/al")
    monkeypatch.setattr(platform, "node", lambda: "elm.example.org")
    hidden = anonymous("/home/al/a /home/al. /home/alice elm.example.org elm-1 helm")
    elm = host_id("elm.example.org")
    assert hidden == f"~/a ~. /home/alice {elm} {elm}-1 helm"
    assert host_id(elm) == elm != host_id("oak")
    monkeypatch.setenv("HOME", "/")
    assert anonymous("/ /a") == "/ /a"


def test_an_older_record_s_reason_is_read_without_the_home(monkeypatch):
    monkeypatch.setenv("HOME", "/home/al")
    old = records(DATA / "results-v4")[0] | {"reason": "/home/al/mine.py, line 2"}
    assert decode(encode(old)).reason == "~/mine.py, line 2"


@pytest.mark.slow
def test_a_study_in_a_home_folder_names_none_and_runs_again(cli, tmp_path, monkeypatch):
    def bench(source, folder):
        ran = cli("bench", source, "-o", folder, "-j", 1)
        for file in Path(folder).rglob("*"):
            assert "telltale" not in str(file)
            assert file.is_dir() or b"telltale" not in file.read_bytes(), file
        outcomes = [run["outcome"] for run in sorted(records(folder), key=lambda r: r["position"])]
        assert outcomes == ["solved", "crash", "solved", "crash", "solved"]
        return ran.err

    (project := tmp_path / "telltale" / "project").mkdir(parents=True)
    for name, text in FILES.items():
        (project / name).write_text(text)
    (tmp_path / "telltale-link").symlink_to("telltale")
    monkeypatch.setenv("HOME", str(tmp_path / "telltale-link"))
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.chdir(project)
    assert "OSError: ~/project/helper.py" in bench("s.toml", "r")
    host = host_id(platform.node())
    assert {run["machine"]["host"] for run in records()} == {host}
    assert any(f"\n{host}\n" in file.read_text() for file in Path("r/output").iterdir())
    assert "0 of 5 runs" in bench("r", "r")

    shutil.move("r", tmp_path / "telltale" / "moved")
    monkeypatch.chdir(project.parent)
    shutil.rmtree(project)
    bench("moved", "again")
    assert not list(Path("moved").rglob("*.pyc"))
    monkeypatch.setenv("HOME", str(tmp_path / "another"))
    assert cli("bench", "again", "-o", tmp_path / "theirs", "-j", 1).code == 0
    assert sum(run["outcome"] == "solved" for run in records(tmp_path / "theirs")) == 3
