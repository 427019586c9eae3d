import csv
import os
import re
import shutil
from pathlib import Path

import pytest

import satcurl
from made_up import NO_PLAN, TEMPLATE, UNCHECKED, rows, run, store, unwritten, words
from support import DATA

RELEASED_FIGURES = ["cactus", "profile", "scatter", "growth_optimum", "phases"]


RELEASED_TABLES = [
    "coverage", "speedups", "models", "coverage_by_gap", "entrants", "boards",
]  # fmt: skip


@pytest.fixture
def undrawn(monkeypatch):
    """For tests of what is written where: each figure's files are empty."""
    endings = [".pdf", ".svg", "_column.pdf", "_column.svg"]
    monkeypatch.setattr(
        "satcurl.lab.reporting.report._figure_files",
        lambda plot: {plot.name + ending: b"" for ending in endings},
    )


def test_an_unfinished_study_is_compared_on_shared_boards(undrawn):
    report = unwritten([run("a", 0, 1), run("a", 1, 9), run("b", 0, 2)])
    assert rows(report, "coverage", "entrant", "boards", "boards in PAR2", "PAR2 (s)") == [
        ("a", 2, 1, 1),
        ("b", 1, 1, 2),
        ("(virtual best)", 2, 1, 1),
    ]
    assert rows(report, "summary", "f (1) PAR2") == [(1,), (2,)]
    assert report.cautions[0].startswith("Unfinished: in f")
    nothing_shared = unwritten([run("a", 0, 1), run("b", 1, None)])
    nothing_shared.write()
    assert "cactus" not in nothing_shared.figures and "speedups" not in nothing_shared.tables


def test_a_released_folder_reports_whole(cli):
    shutil.copytree(DATA / "results-v1-study", "r")
    assert cli("report", "r").code == 1
    page = Path("r/report/index.html").read_text()
    assert "Runs: 23. Boards: 5. Entrants: 6." in page
    assert page.index("guess is wrong") < page.index("Unchecked answers") < page.index("<table>")
    assert not re.search(r'src="(?!data:)|<script|<link', page)
    files = {file.name for file in Path("r/report").iterdir()}
    assert files == {"index.html", *re.findall(r'href="([^#]+?)"', page)}
    assert files >= {f"{name}.{form}" for name in RELEASED_TABLES for form in ("csv", "tex")}
    for name in RELEASED_FIGURES:
        for suffix, points in (("", b"504"), ("_column", b"237.6")):
            pdf = Path(f"r/report/{name}{suffix}.pdf").read_bytes()
            assert b"/MediaBox [ 0 0 " + points in pdf and f"{name}{suffix}.svg" in files
            assert b"/FontFile2" in pdf and b"/Type3" not in pdf
    runs = satcurl.load_results("r")
    documented = ["label", "solved", "par2", "optimum", "gap", "conflicts", "config.seed"]
    assert len(runs[[*documented, "seconds.build", "outcome", "time", "cpu_seconds"]]) == 23


def test_a_folder_of_choice_loses_nothing(cli, write, undrawn):
    store(run(entrant, 0, 1, variables=0, **NO_PLAN) for entrant in "ab")
    Path("paper").mkdir()
    write("paper/boards.csv", "mine")
    refused = cli("report", "r", "-o", "paper", "--only", "a")
    assert refused.code == 2 and "boards.csv" in refused.err
    Path("paper/boards.csv").rename("paper/phases.pdf")
    assert cli("report", "r", "-o", "paper", "--scatter", "b", "a").out == "paper/index.html\n"
    assert Path("paper/scatter_b_vs_a_column.pdf").exists()
    satcurl.report("r", "paper", only="a")
    assert not list(Path("paper").glob("scatter*")) and not Path("r/report").exists()
    assert Path("paper/phases.pdf").read_text() == "mine"


def test_names_stay_text(undrawn):
    names = ["<b>a&b</b>", "_under_score", "=1+1", r"$\frac{x$ %#[^~", "bell\a"]
    family = os.fsdecode(b"=<i>M\xfcller")
    runs = [run(name, 0, 1, family=family, source=family, variables=0, **NO_PLAN) for name in names]
    folder = Path(store(runs, family), "report")
    report = satcurl.report(family)
    assert report.ok
    page = (folder / "index.html").read_text("utf-8")
    assert "<b>" not in page and "<i>" not in page and "&lt;b&gt;a&amp;b" in page
    with (folder / "summary.csv").open(newline="", encoding="utf-8") as file:
        head, *body = csv.reader(file)
    assert head[1] == "'=<i>M\ufffdller (1) solved" and "'=1+1" in [row[0] for row in body]
    assert set(names[:4]) <= words(report.figure("cactus"))


def test_a_missing_board_file_is_no_wrong_answer(cli, undrawn):
    store([run("a", 0, 1, format=2)])
    ran = cli("report", "r")
    assert ran.code == 1 and "1 missing or changed board file" in ran.err and "wrong" not in ran.err
    assert "Wrong or disputed" not in Path("r/report/index.html").read_text()


def test_tables_that_say_nothing_are_only_linked():
    page = unwritten([run("a", 0, 1)])._render("page.html", {})
    assert 'id="checks"' not in page and 'href="checks.csv"' in page
    assert 'id="checks"' in unwritten([run("a", 0, 1, **UNCHECKED)])._render("page.html", {})


def test_several_folders_give_one_report(cli, undrawn):
    elsewhere = {"machine": TEMPLATE["machine"] | {"host": "elsewhere"}}
    store([run("a", 0, 1), run("a", 1, 1)], "one")
    store([run("a", 1, 1), run("b", 0, 2, entrant_name="a", source_hash="f" * 16)], "two")
    store([run("b", 1, 2, **elsewhere)], "far")
    assert len(satcurl.load_results(["one", "two", "one"])) == 3
    assert "needs an output folder" in cli("report", "one", "two").err
    near = satcurl.report(["one", "two"], "near")
    assert len(near.tables["entrants"]) == 2 and "machines" not in repr(near)
    assert cli("report", "one", "two", "far", "-o", "all").code == 0
    page = Path("all/index.html").read_text()
    assert "Runs: 4." in page and "2 different machines" in page and "elsewhere" not in page


def test_mistakes(cli, write):
    assert "holds no runs.jsonl" in cli("report", ".").err
    write("runs.jsonl", '{"form')
    assert "no runs to report yet" in cli("report", ".").err
    report = unwritten([run("a", 0, 1)])
    wrong = [{"baseline": "z"}, {"only": 3}, {"scatter": ["a"]}, {"scatter": [("a", "z")]}]
    for options in [*wrong, {"clock": "sun"}, {"family": 3}, {"colour": 1}]:
        with pytest.raises(satcurl.UsageError):
            satcurl.report("r", **options)
    for arguments in (["pie"], ["cactus", 3]):
        with pytest.raises(satcurl.UsageError):
            report.figure(*arguments)
