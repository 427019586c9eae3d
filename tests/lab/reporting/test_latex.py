import re
import shutil
import subprocess
from pathlib import Path

import pytest

from made_up import asked, failed, rows, run, store, unwritten
from satcurl.lab.reporting.latex import to_latex
from satcurl.lab.reporting.selection import Selection
from satcurl.lab.reporting.table import ReportTable
from satcurl.lab.reporting.tables import all_tables

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def compile_latex(tables, selection, options, *wrappers):
    names = (selection.short, selection.stems) if selection else ({},)
    texts = [to_latex(table, *names) for table in tables]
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
    compile_latex(tables, selection, "12pt", floats[0])
    compile_latex(tables, selection, "twocolumn", "%s", *floats)


@needs_latex
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_commands_are_shown_as_typed():
    typed = r"""{python} --a=~/x_y^2 "it's" 'a b' 'C:\d' $H&#%<|>`?`"""
    command = ["{python}", "--a=~/x_y^2", "it's", "a b", r"C:\d", "$H&#%<|>`?`"]
    report = unwritten([run("a", 0, 1, kind="command", config={"command": command})])
    assert rows(report, "entrants", "settings") == [(typed,)]
    frame = report.tables["entrants"][["entrant", "settings"]]
    compile_latex(
        [ReportTable("t", "", "", frame, prose="settings", typed=True)], None, "10pt", "%s"
    )
    printed = subprocess.run(["pdftotext", "-raw", "t.pdf", "-"], capture_output=True).stdout
    assert typed in printed.decode()


@needs_latex
def test_a_comparison_s_tables_fit_with_their_captions():
    names = ["a_#$%&\\", '"', "W" * 40]
    runs = [
        asked(name, n, offset, 10**n, family=f"family_{n}" * n)
        for name in names
        for n in range(1, 6)
        for offset in (-1, 0)
    ]
    report = unwritten([*runs[:-1], failed(runs[-1])])
    table = r"\begin{table}\caption{A}%s\end{table}"
    compile_latex(report._tables.values(), report._selection, "twocolumn", table)
