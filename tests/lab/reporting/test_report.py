import copy
import csv
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest

import satcurl
from satcurl.lab.reporting.latex import to_latex
from satcurl.lab.reporting.report import Report
from satcurl.lab.reporting.selection import Selection
from satcurl.lab.reporting.short_names import LONGEST, short_names
from satcurl.lab.reporting.table import ReportTable
from satcurl.lab.reporting.tables import all_tables
from support import DATA

TEMPLATE = next(
    record
    for record in map(json.loads, (DATA / "results-v1/runs.jsonl").read_text().splitlines())
    if record["config"].get("backend") == "cpsat"
)
RELEASED_FIGURES = ["cactus", "profile", "scatter", "growth_optimum", "phases"]
RELEASED_TABLES = [
    "coverage", "speedups", "models", "coverage_by_gap", "entrants", "boards",
]  # fmt: skip
NO_PLAN = {"status": "unreachable", "throws": None, "plan": None, "lower_bound": 11}
TIMES = "\N{MULTIPLICATION SIGN}"
UNCHECKED = {"oracle": "out of budget"}
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def run(entrant, board, time, seed=0, limit=10, copy_number=0, config=None, **fields):
    """A solved run of 6 throws under a limit of 10 s, or a timeout if `time` is None."""
    record = copy.deepcopy(TEMPLATE)
    record["config"] |= {"time_limit": 10, "seed": seed, "max_throws": limit, **(config or {})}
    instance = f"{board:016x}-{copy_number}-{limit}"
    record |= {
        "key": f"{entrant}/{instance}/{seed}/{fields.get('horizon_offset')}", "entrant": entrant,
        "entrant_name": entrant, "position": ord(entrant[0]), "instance": instance,
        "board_hash": instance[:16], "family": "f", "time": time or 10, "cpu_seconds": time or 10,
    }  # fmt: skip
    if time is None:
        record |= {"outcome": "timeout", "status": "unknown", "throws": None, "plan": None}
        record |= {"oracle": "off", "lower_bound": 1}
    return record | fields


def store(runs, folder="r"):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "runs.jsonl").write_text("".join(json.dumps(record) + "\n" for record in runs))
    return folder


def unwritten(runs, baseline=None, **options):
    """Drawing every figure takes most of a report's time, so most tests write no files."""
    return Report(Selection([store(runs)], baseline=baseline, **options), all_pairs=not baseline)


@pytest.fixture
def undrawn(monkeypatch):
    """For tests of what is written where: each figure's files are empty."""
    endings = [".pdf", ".svg", "_column.pdf", "_column.svg"]
    monkeypatch.setattr(
        "satcurl.lab.reporting.report._figure_files",
        lambda plot: {plot.name + ending: b"" for ending in endings},
    )


def rows(report, table, *columns):
    frame = report.tables[table][list(columns)]
    return [tuple(None if pd.isna(v) else v for v in row) for row in frame.itertuples(index=False)]


def words(figure):
    return set(ElementTree.fromstring(figure.to_bytes("svg")).itertext())


def test_the_tables_hold_the_right_numbers():
    times = {"a": [4, 4, None], "b": [1, None, 2]}
    unpruned = {"config": {"prune": "none"}, "relaxed_bound": None}
    report = unwritten(
        run(entrant, board, time, seed, board_bound=6 - board, **unpruned)
        for entrant in times
        for board, time in enumerate(times[entrant])
        for seed in (0, 1)
    )
    # With two seeds, a row that counted failed runs would not add up to its boards.
    assert rows(report, "coverage", "entrant", "boards", "solved", "timeout", "PAR2 (s)") == [
        ("a", 3, 2, 1, 28 / 3),
        ("b", 3, 2, 1, 23 / 3),
        ("(virtual best)", 3, 3, None, 7 / 3),
    ]
    assert set(rows(report, "coverage_by_gap", "gap", "boards")) == {("0", 1), ("1-3", 2)}
    assert rows(report, "speedups", "family", "entrant", "boards", "censored", "speed-up") == [
        ("f", "b", 3, 2, pytest.approx((4 * 0.4 * 5) ** (1 / 3))),
        ("(gap above 0)", "b", 2, 2, pytest.approx((0.4 * 5) ** (1 / 2))),
    ]
    assert report.findings[-1] == "Unchecked answers: 0 of 8. No answer is wrong or disputed."


def test_the_lead_table_and_the_findings():
    times = {("a", "f"): 2, ("a", "g"): None, ("b", "f"): 3, ("b", "g"): 1, ("c", "f"): 4}
    report = unwritten(
        run(entrant, ord(family) * 100 + board, time, family=family)
        for (entrant, family), time in times.items()
        for board in range(12)
    )
    columns = ["f (12) PAR2", "g (12) solved", "all families (24) solved"]
    assert rows(report, "summary", "entrant", *columns) == [
        ("a", 2, 0, 12),
        ("b", 3, 12, 24),
        ("c", 4, None, None),
    ]
    latex = to_latex(all_tables(Selection(["r"]))[0], {})
    assert r"a & \textbf{12} & \textbf{2} & 0 & 20 & 12 & 11 \\" in latex
    assert report.findings[0].endswith("ran every family, b solved the most, 24 of 24 boards.")
    assert "Significantly faster than a: b (in g)." in report.findings
    assert "Significantly slower than a: b (in f); c (in f)." in report.findings
    assert "c" not in words(report.figure("cactus_all")) and not report.cautions


def test_unchecked_answers_are_counted_and_never_vouched_for():
    runs = [run("a", 0, 1), run("a", 1, 1, **UNCHECKED), run("b", 1, 1, **UNCHECKED)]
    runs += [run("b", 2, 1, **UNCHECKED), run("b", 3, None)]
    report = unwritten(runs)
    assert rows(report, "checks", "entrant", "no answer", "checked", "unchecked") == [
        ("a", 0, 1, 1),
        ("b", 1, 0, 2),
    ]
    assert report.findings[-1].startswith("Unchecked answers: 3 of 4 (b: 2, a: 1).")
    assert "No answer is wrong" not in report._repr_html_() and report.unchecked == 3
    assert unwritten([run("a", 0, None)]).findings[-1] == "No run gave an answer."


def test_certified_answers_are_shown():
    folder = Path(store(run("a", board, 1, **UNCHECKED) for board in range(3)))
    # The second certificate stops a throw short of the answer.
    lines = [
        {"format": 1, "board_hash": f"{board:016x}", "no_plan_within": throws, "certificate": "c"}
        for board, throws in ((0, 5), (1, 4))
    ]
    (folder / "certified.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    report = Report(Selection([folder]))
    assert rows(report, "checks", "checked", "unchecked", "certified") == [(1, 2, 1)]
    assert rows(report, "answers", "answer") == [("certified",), ("unchecked",), ("unchecked",)]
    assert report.findings[-1].endswith("Certified: 1.")


def test_entrants_that_are_left_out_still_check_the_others():
    runs = [run("a", 0, 1, **UNCHECKED), run("b", 0, 1, **NO_PLAN, **UNCHECKED)]
    runs.append(run("oracle", 0, 1, kind="oracle", plan=None))
    alone = unwritten(runs, only=["a"])
    assert alone.ok and alone.unchecked == 0
    assert not unwritten(runs, only=["b"]).ok


def test_excluding_an_entrant_ends_its_disputes():
    guess = run("b", 0, 1, kind="command", plan=None, throws=5, lower_bound=5, **UNCHECKED)
    runs = [run("a", 0, 1, **UNCHECKED), guess]
    assert rows(unwritten(runs), "checks", "disputed") == [(1,), (1,)]
    assert not unwritten(runs, only=["a"]).ok
    assert unwritten(runs, exclude=["b"]).ok


def test_each_model_is_compared_with_the_baseline_on_the_boards_that_both_solved():
    runs = [run("a", board, 1, variables=100 * 10**board) for board in range(3)]
    runs += [run("b", 0, 1, variables=150), *(run("b", n, None, variables=20) for n in (1, 2))]
    runs += [run("c", board, 1, variables=100 * 20**board) for board in range(3)]
    runs += [run("d", board, None) for board in range(3)]
    assert rows(unwritten(runs), "models", "entrant", "boards", "variables", "variables ratio") == [
        ("a", 3, 1000, 1),
        ("b", 1, 150, pytest.approx(1.5)),
        ("c", 3, 2000, pytest.approx(2)),
    ]
    assert rows(unwritten(runs, "b"), "models", "against", "boards") == [("b", 1)] * 3
    assert "models" not in unwritten(runs, "d").tables


def printed(name, **options):
    return to_latex({t.name: t for t in all_tables(Selection(["r"], **options))}[name], {})


def test_a_censored_speed_up_has_one_end_in_every_format():
    runs = [run("a", n, 1 + n / 7) for n in range(6)]
    runs += [run("b", n, None if n else 3) for n in range(6)]
    report = unwritten(runs)
    ((reading, low, high),) = rows(report, "speedups", "reading", "95% from", "to")
    assert (reading, low) == ("at most", None) and high == pytest.approx(0.2426, abs=1e-4)
    assert r"$\le$0.17 & $\le$0.25 &" in printed("speedups")
    assert ">≤0.25</td>" in report._render("page.html", {})
    ((low, high),) = rows(unwritten(runs, "b"), "speedups", "95% from", "to")
    assert low == pytest.approx(1 / 0.2426, abs=0.01) and high is None


def test_a_median_with_a_failed_seed_is_not_taken_for_the_limit():
    runs = [run("a", 0, 1, seed) for seed in (0, 1)] + [run("b", 0, 2), run("b", 0, None, 1)]
    assert rows(unwritten(runs), "speedups", "reading", "speed-up") == [
        ("at most", pytest.approx(1 / 6))
    ]


def test_ranking_by_conflicts(cli):
    def counted(entrant, board, time, *conflicts):
        return run(entrant, board, time, calls=[{"conflicts": n} for n in conflicts])

    runs = [counted("a", 0, 1, 30, 10), counted("a", 1, 1, 0), counted("a", 2, 1, 50)]
    # The timeout came too early to show that b needs more conflicts than a.
    runs += [counted("b", 0, 5, 10), counted("b", 1, 5, 0), counted("b", 2, None, 7)]
    runs += [run("c", 0, 1, calls=[{}]), run("e", 0, None, calls=[{}])]
    runs += [run("d", 0, 1, kind="command", plan=None)]
    report = unwritten(runs, clock="conflicts")
    assert rows(report, "summary", "entrant", "f (3) PAR2") == [("a", 90 / 3), ("b", 110 / 3)]
    assert rows(report, "speedups", "boards", "faster", "speed-up") == [(1, 1, pytest.approx(4))]
    assert report.cautions == ["Left out, as they count no conflicts: c, d, e."]
    assert next(report.remarks()).endswith("no conflicts: c, d, e")
    for name in ("cactus", "scatter"):
        shown = " ".join(words(report.figure(name)))
        assert "conflicts" in shown and "limit" not in shown
    for option in ("--baseline", "--only"):
        refused = cli("report", "r", "--clock", "conflicts", option, "c")
        assert refused.code == 2 and "conflicts" in refused.err


def test_chosen_families(cli):
    runs = [run("a", ord(family), 1, family=family) for family in "fgh"]
    report = unwritten([*runs, run("b", ord("g"), 1, family="g")], family=["f", "h"])
    assert rows(report, "deciding", "family", "entrant") == [("f", "a"), ("h", "a")]
    assert rows(report, "checks", "entrant", "runs") == [("a", 2)]
    assert "choose from f, g, h" in cli("report", "r", "--family", "z").err
    assert "have no runs" in cli("report", "r", "--family", "f", "--only", "b").err


def test_long_names_get_short_ones_and_a_key():
    options = ["hits/cpsat/mutex", "direct/cpsat/mutex", "hits/glucose/mutex", "hits/cpsat/forward"]
    names = [*options, "direct", "a planner (blind)", "a planner (LM-cut)"]
    names += [f"{'x' * 20}{n}{'y' * 20}" for n in range(3)]
    short = short_names(names)
    assert [short[name] for name in options[2:]] == ["glucose", "forward"]
    labels = {short.get(name, name) for name in names}
    assert len(labels) == len(names) and max(map(len, labels)) <= LONGEST
    report = unwritten(run(name, 0, 1) for name in options)
    assert ("glucose", options[2]) in rows(report, "key", "short name", "stands for")
    assert "glucose" in words(report.figure("cactus"))
    latex = to_latex(all_tables(Selection(["r"]))[0], short)
    assert latex.index("glucose & ") < latex.index("glucose & hits/glucose/mutex")


def test_a_score_has_the_same_decimals_in_every_family():
    store([run("a", 0, 0.0001), run("a", 1, 2, family="g"), run("b", 1, 0.25, family="g")])
    assert re.findall(r"\d\.\d+", printed("summary").partition("midrule")[2]) == [
        "0.001", "2.000", "1.000", "0.250",
    ]  # fmt: skip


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


@pytest.mark.parametrize(
    "repeat",
    [
        lambda n: {"limit": 10 + n},
        lambda n: {"copy_number": n},
        lambda n: {"copy_number": n, "family": f"f{n}"},
        lambda n: {"horizon_offset": n, "config": {"max_throws": 6 + n}},
    ],
    ids=["throw limits", "copies", "families", "offsets"],
)
def test_a_board_is_one_sample(repeat):
    report = unwritten(
        run(entrant, board, time, **repeat(n))
        for entrant, time in (("a", 2), ("b", 1))
        for board in range(4)
        for n in range(3)
    )
    assert set(rows(report, "speedups", "boards", "faster", "significant")) == {(4, 4, "no")}
    assert set(rows(report, "coverage", "boards")) == {(4,)}
    assert "4 of 4 boards" in report.findings[1]


def test_runs_that_got_a_share_of_a_core():
    runs = [run("a", n, 4, cpu_seconds=1.72) for n in (0, 1)]
    runs += [run("b", 0, 3.44), run("b", 1, None, cpu_seconds=4.3)]
    by_wall, by_cpu = unwritten(runs), unwritten(runs, clock="cpu")
    assert "3 of the 4 runs" in by_wall.cautions[0] and "43%" in by_wall.cautions[0]
    assert rows(by_cpu, "summary", "f (2) PAR2") == [(1.72,), (11.72,)]
    # The timeout shows only that b needs more than the 4.3 s that it got.
    assert rows(by_cpu, "speedups", "speed-up") == [(pytest.approx((0.5 * 0.4) ** 0.5),)]
    assert "CPU seconds" in words(by_cpu.figure("cactus"))


def test_what_did_the_deciding():
    def call(shortest, horizon, answer="plan", **more):
        return {
            "shortest": shortest,
            "horizon": horizon,
            "answer": answer,
            "objective": True,
        } | more

    emptied = [call(5, 5, "no plan", narrow=True), call(5, 5, "no plan", variables=1), call(6, 6)]
    low = {"relaxed_bound": 2, "board_bound": 2}
    report = unwritten(
        [
            run("a", 0, 1, calls=[call(6, 6)]),
            run("a", 1, 1, calls=[call(2, 4, "no plan"), call(5, 8)], **low),
            run("a", 2, 1, calls=[call(2, 5, "no plan"), call(6, 8, objective=False)], **low),
            run("a", 3, 1, calls=[], decided_by="bound", relaxed_bound=None, **NO_PLAN),
            run("a", 4, None, known_optimum=9, **low),
            run("a", 5, 1, calls=emptied, **low),
        ]
    )
    assert rows(report, "deciding", "boards", "by pruning", "by solver", "objective") == [
        (6, 3, 2, 1)
    ]
    assert rows(report, "answers", "optimum", "bound", "decided by", "objective", "answer") == [
        (6, 6, "pruning", "no", "checked"),
        (6, 2, "solver", "yes", "checked"),
        (6, 2, "solver", "no", "checked"),
        (-1, None, "pruning", "", "checked"),
        (9, 2, "", "", "none"),
        (6, 6, "pruning", "no", "checked"),
    ]
    assert rows(report, "answers", "decided by, for a")[:2] == [("pruning",), ("solver",)]


def test_the_gap_agrees_with_what_decided():
    def call(horizon, answer, **flags):
        return {"shortest": 3, "horizon": horizon, "answer": answer, **flags}

    idle = {"calls": [call(9, "plan", idle=True)], "relaxed_bound": None, "board_bound": 2}
    exact_leg = [call(3, "refined", part=True), call(3, "plan", part=True)]
    runs = [
        run("a", 0, 1, **idle),
        run("a", 1, 1, **idle),
        run("b", 1, 1, calls=[call(5, "no plan")], relaxed_bound=4, board_bound=2),
        run("a", 2, 1, calls=exact_leg, relaxed_bound=None, board_bound=2, **NO_PLAN),
    ]
    assert satcurl.load_results(store(runs))[["decider", "gap"]].to_numpy().tolist() == [
        ["solver", "unknown"],
        ["solver", "1-3"],
        ["solver", "1-3"],
        ["pruning", "bound proves -1"],
    ]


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


def test_figures_can_be_read_in_print():
    names = [f"entrant {n}/" + "long/" * n for n in [*range(24), 300]]
    report = unwritten(run(name, n, [1, None][n]) for name in names for n in (0, 1))
    with matplotlib.rc_context({"text.usetex": True, "font.size": 3}):
        cactus = report.figure("cactus", columns=1)
        assert "time limit 10 s" in words(cactus)
    curves = cactus.legends[0].legend_handles
    assert len({(line.get_color(), line.get_marker()) for line in curves}) == len(names)
    assert len({(line.get_marker(), line.get_linestyle()) for line in curves[:6]}) == 6
    scatter = report.scatter(names[24], names[23])
    assert {"failed", "limit 10 s"} <= words(scatter) and "<svg" in scatter._repr_svg_()
    for figure in (cactus, scatter, report.figure("scatter_4", 1), report.figure("phases", 1)):
        drawn, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
        assert min(drawn.min) > -0.02 and drawn.x1 < width + 0.02 and drawn.y1 < height + 0.02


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


def compile_latex(tables, short, options, *wrappers):
    texts = [to_latex(table, short) for table in tables]
    assert not any(re.search(r"\\tiny|box", text) for text in texts)
    body = "".join(wrapper % text + "\n\\clearpage\n" for wrapper in wrappers for text in texts)
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}\pagestyle{{empty}}"
    Path("t.tex").write_text(f"{preamble}\\begin{{document}}\n{body}\\end{{document}}", "utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "t"], capture_output=True)
    assert done.returncode == 0 and not re.search(b"Overfull|too large", done.stdout), done.stdout


@needs_latex
def test_latex_tables_fit_a_page():
    letters = "".join(map(chr, [*range(0x21, 0x7F), *range(0xA0, 0x190), 0x4E2D]))
    names = [letters[n : n + 30] for n in range(0, len(letters), 30)]
    names += [f"{n}" + "hits/cpsat/W" * (n % 5) for n in range(9)]
    runs = [
        run(name, n, 0.001 + n, family=f"family_{n}" * n, variables=10**n)
        for name in names
        for n in range(1, 8)
    ]
    selection = Selection([store(runs)])
    tables = [table for table in all_tables(selection) if table.name != "coverage_by_gap"]
    floats = [rf"\begin{{{kind}}}\caption{{A}}%s\end{{{kind}}}" for kind in ("table", "table*")]
    compile_latex(tables, selection.short, "12pt", floats[0])
    compile_latex(tables, selection.short, "twocolumn", "%s", *floats)


@needs_latex
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_commands_are_shown_as_typed():
    typed = r"""{python} --a=~/x_y^2 "it's" 'a b' 'C:\d' $H&#%<|>`?`"""
    command = ["{python}", "--a=~/x_y^2", "it's", "a b", r"C:\d", "$H&#%<|>`?`"]
    report = unwritten([run("a", 0, 1, kind="command", config={"command": command})])
    assert rows(report, "entrants", "settings") == [(typed,)]
    frame = report.tables["entrants"][["entrant", "settings"]]
    compile_latex([ReportTable("t", "", "", frame, prose="settings", typed=True)], {}, "10pt", "%s")
    printed = subprocess.run(["pdftotext", "-raw", "t.pdf", "-"], capture_output=True).stdout
    assert typed in printed.decode()


def test_switches_are_among_an_entrant_s_settings():
    report = unwritten([run("a", 0, 1, config={"split": False})])
    assert "split=false" in report.tables["entrants"]["settings"][0]


def test_a_study_with_no_conflicts_has_no_ratios_and_says_why():
    runs = [run(entrant, n, 1, calls=[{"conflicts": 0}]) for entrant in "ab" for n in range(6)]
    report = unwritten(runs, clock="conflicts")
    assert "speedups" not in report.tables and list(report.figures) == ["phases"]
    assert report.findings[0].startswith("On 6 of 6 boards, two or more entrants took 0 conflicts")
    assert "presolve" in report.findings[0]
    assert rows(report, "models", "conflicts", "conflicts ratio") == [(0, None)] * 2


def test_sizes_are_in_one_unit_and_of_models_for_one_question():
    def sized(entrant, variables, constraints, amo=None, idle=False, **fields):
        call = {"shortest": 6, "horizon": 6, "answer": "plan", "idle": idle}
        sizes = {"variables": variables, "constraints": constraints}
        return run(entrant, 0, 1, config={"amo": amo}, calls=[call | sizes], **sizes, **fields)

    runs = [sized("a", 100, 50), sized("b", 200, 10), sized("c", 10, 10, model="native")]
    runs += [sized("d", 10, 10, idle=True), sized("e", 300, 900, "mixed")]
    runs += [sized("f", 600, 450, "mixed")]
    ratios = "entrant", "variables ratio", "clauses ratio"
    on_cpsat, on_sat = (rows(unwritten(runs, base), "models", *ratios) for base in "ae")
    assert on_cpsat == [("a", 1, None), ("b", 2, None), *((name, None, None) for name in "cdef")]
    assert on_sat[-3:] == [("d", None, None), ("e", 1, 1), ("f", 2, 0.5)]
    assert "constr" not in printed("models")


def test_an_entrant_that_is_quick_on_few_boards_does_not_rank_first():
    quick = [run("b", board, 0.001 if board < 2 else None) for board in range(4)]
    findings = unwritten([*(run("a", board, 5) for board in range(4)), *quick]).findings
    assert findings[1].replace(TIMES, "x") == (
        "Ranking by boards solved and then by seconds, as ratios to a: a x1.00, b ≥x0.020."
    )


def test_the_page_opens_with_the_ranking_and_knows_when_boards_are_too_few():
    def findings(boards):
        times = {"a": 1, "b": 5, "c": 0.5}
        return unwritten(run(e, n, times[e]) for e in times for n in range(boards)).findings

    few, enough = findings(6), findings(7)
    assert few[0].replace(TIMES, "x") == (
        "Ranking by seconds, as ratios to a: c x0.50, a x1.00, b x5.00."
    )
    assert few[2].startswith("The boards are too few") and "it takes 7, and there are 6" in few[2]
    assert enough[2].startswith("Significant differences: 3 of 3")


def test_a_run_at_a_fixed_horizon_shows_only_what_happened():
    found = {"status": "feasible", "lower_bound": 2, "relaxed_bound": 2, "horizon_offset": 0}
    report = unwritten([run("a", 0, 1, config={"split": True, "idle": True}, **found)])
    assert rows(report, "deciding", "by solver", "by pruning") == [(1, 0)]
    assert "split=false idle=false" in report.tables["entrants"]["settings"][0]


def test_what_satcurl_adds_to_a_name_is_never_cut():
    endings = [", at optimum-1", ", limit none, at optimum", " (no idle steps) (source 12ab34)"]
    assert short_names([f"knotty{ending}" for ending in endings]) == {}
    long = [f"my own very long name{ending}" for ending in endings]
    assert list(short_names(long).values()) == [f"my own very…{ending}" for ending in endings]
    asked = {"family": "fifteen letters", "horizon_offset": -1, "config": {"max_throws": 5}}
    report = unwritten([run("a", 0, 1, **asked, **NO_PLAN)])
    assert "fifteen letters, at optimum-1" in words(report.figure("cactus"))
    assert "fifteen letters, at optimum-1" in printed("coverage")


def test_names_that_the_font_lacks_can_be_told_apart():
    report = unwritten(run(name, 0, 1) for name in ("直接", "行", "Müller"))
    assert {"no. 1", "no. 2", "Müller"} <= words(report.figure("cactus"))
    assert dict(rows(report, "key", "stands for", "short name")).keys() == {"直接", "行"}
    assert "cannot draw" in report.cautions[0]


def test_a_missing_board_file_is_no_wrong_answer(cli, undrawn):
    store([run("a", 0, 1, format=2)])
    ran = cli("report", "r")
    assert ran.code == 1 and "1 missing or changed board file" in ran.err and "wrong" not in ran.err
    assert "Wrong or disputed" not in Path("r/report/index.html").read_text()


def test_ranking_by_the_time_of_the_solver():
    runs = [run("a", 0, 1, seconds={"solve": 0.5}), run("b", 0, 2, seconds={"solve": 0.1})]
    report = unwritten([*runs, run("c", 0, 1, kind="command", plan=None)], clock="solver")
    assert rows(report, "speedups", "entrant", "speed-up") == [("b", pytest.approx(5))]
    assert report.cautions == ["Left out, as they have no solver's time: c."]


def test_the_spread_over_seeds():
    times = [(1, 4), (1, 9), (2, None)]
    report = unwritten(run("a", n, times[n][seed], seed) for n in range(3) for seed in (0, 1))
    (row,) = rows(report, "seeds", "boards", "best seed", "worst seed", "widest spread")
    assert row == pytest.approx((2, 1, 6, 9))
    assert "seeds" not in unwritten([run("a", 0, 1)]).tables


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
