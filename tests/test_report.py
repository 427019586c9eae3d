import copy
import csv
import json
import math
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from satcurl.reporting.statistics import compare, holm
from support import DATA

TEMPLATE = next(
    record
    for record in map(json.loads, (DATA / "results-v1/runs.jsonl").read_text().splitlines())
    if record["config"].get("backend") == "cpsat"
)
FIGURES = ["cactus", "profile", "scatter", "growth_size", "growth_optimum", "phases"]
TABLES = [
    "coverage",
    "speedups",
    "models",
    "coverage_by_gap",
    "models_by_gap",
    "entrants",
    "boards",
]


def run(entrant, board, time, seed=0, **fields):
    """A solved run of 6 throws under a limit of 10 s, or a timeout if `time` is None."""
    record = copy.deepcopy(TEMPLATE)
    record["config"] |= {"time_limit": 10, "seed": seed}
    record |= {
        "key": f"{entrant}/{board}/{seed}", "entrant": entrant, "entrant_name": entrant,
        "position": ord(entrant[0]), "instance": f"{board}-0-10", "board_hash": str(board),
        "family": "f", "time": time or 10, "board_bound": 6, "relaxed_bound": 6,
    }  # fmt: skip
    if time is None:
        record |= {"outcome": "timeout", "status": "unknown", "throws": None, "plan": None}
    return record | fields


@pytest.fixture
def report(cli):
    def write_and_report(runs, *options):
        Path("r").mkdir(exist_ok=True)
        Path("r/runs.jsonl").write_text("".join(json.dumps(record) + "\n" for record in runs))
        return cli("report", "r", *options).code, Path("r/report/index.html").read_text()

    return write_and_report


def table(name):
    with Path(f"r/report/{name}.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def test_the_tables_hold_the_right_numbers(report):
    times = {"a": [4, 4, None], "b": [1, None, 2]}
    runs = [
        run(entrant, board, time, seed, board_bound=6 - board, relaxed_bound=None)
        for entrant in times
        for board, time in enumerate(times[entrant])
        for seed in (0, 1)
    ]
    code, page = report(runs)
    assert code == 0 and "No answer is wrong" in page
    coverage = {
        row["entrant"]: (row["solved"], float(row["PAR2 (s)"])) for row in table("coverage")
    }
    assert coverage == {
        "a": ("2.0", 28 / 3),
        "b": ("2.0", 23 / 3),
        "(virtual best)": ("3.0", 7 / 3),
    }
    assert {(row["gap"], row["boards"]) for row in table("coverage_by_gap")} == {
        ("0", "1"),
        ("1-3", "2"),
    }
    whole, beyond_pruning = table("speedups")
    assert (whole["entrant"], whole["boards"], whole["censored"]) == ("b", "3", "2")
    assert float(whole["speed-up"]) == pytest.approx((4 * 0.4 * 5) ** (1 / 3))
    assert (beyond_pruning["family"], beyond_pruning["boards"]) == ("(gap above 0)", "2")
    expected = [f"{name}.{form}" for name in FIGURES for form in ("pdf", "svg")]
    expected += [f"{name}.{form}" for name in TABLES for form in ("csv", "tex")]
    assert {file.name for file in Path("r/report").iterdir()} == {"index.html", *expected}
    assert not re.search(r'src="(?!data:)|<script|<link', page)


def test_names_stay_text(report):
    names = ["<b>a&b</b>", "_under_score", "=1+1", r"$\frac{x$ %#[^~"]
    code, page = report(run(name, n, 1 + n, family="=<i>_") for name in names for n in (0, 1))
    assert code == 0 and "<b>" not in page and "<i>" not in page and "&lt;b&gt;a&amp;b" in page
    assert {row["entrant"] for row in table("entrants")} == {*names, "'=1+1"} - {"=1+1"}
    assert table("coverage")[0]["family"] == "'=<i>_"
    assert set(names) <= set(ElementTree.parse("r/report/cactus.svg").getroot().itertext())
    latex = Path("r/report/entrants.tex").read_text()
    assert r"\textless{}b\textgreater{}a\&b" in latex and r"\_under\_score" in latex
    if shutil.which("pdflatex"):
        body = "".join(rf"\input{{r/report/{name}}}\par " for name in TABLES)
        Path("t.tex").write_text(
            r"\documentclass{article}\usepackage{booktabs}\begin{document}"
            + body
            + r"\end{document}"
        )
        assert (
            subprocess.run(["pdflatex", "-halt-on-error", "t"], capture_output=True).returncode == 0
        )


def test_an_unfinished_study_with_a_dispute(report):
    liar = run("b", 0, 1, status="unreachable", throws=None, plan=None, lower_bound=11)
    runs = [run("a", 0, 1), run("a", 1, 1), liar, run("c", 2, None, family="g")]
    code, page = report(runs)
    assert code == 1 and "Unfinished: in f" in page
    assert page.index("a says 6, b says -1 within 10") < page.index("<table>")
    assert [row["wrong"] for row in table("coverage") if row["entrant"] == "b"] == ["1"]
    assert report(runs, "--exclude", "b", "--exclude", "a")[0] == 0
    assert not Path("r/report/scatter.svg").exists()
    assert report(runs, "--only", "b")[0] == 0
    assert [row[:2] for row in Path("r/report/entrants.csv").read_text().splitlines()[1:]] == ["b,"]


def test_nothing_to_report(cli):
    assert "holds no runs.jsonl" in cli("report", ".").err
    Path("runs.jsonl").write_text('{"form')
    assert "no runs to report yet" in cli("report", ".").err


def test_a_clear_speed_up():
    found = compare(np.ones(8), np.array([2.0, 8.0] * 4), limit=10)
    assert found.speedup == pytest.approx(4) and 2 < found.low < 4 < found.high < 8
    assert (found.faster, found.slower, found.reading, found.p) == (8, 0, "", 2 / 2**8)


def test_timeouts_are_censored():
    found = compare(np.array([1, 1, math.inf]), np.array([10.0, math.inf, math.inf]), limit=10)
    assert (found.boards, found.censored, found.reading) == (2, 2, "at least")
    assert found.speedup == pytest.approx(10) and math.isnan(found.low)


def test_equal_entrants_are_seldom_told_apart():
    rng = np.random.default_rng(1)
    found = [compare(*rng.lognormal(size=(2, 30)), limit=3) for _ in range(200)]
    assert sum(each.p < 0.05 for each in found) <= 15
    assert 175 <= sum(each.low < 1 < each.high for each in found) < 200


def test_the_correction_for_many_comparisons():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
