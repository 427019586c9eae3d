"""Writing the report's files."""

import base64
import io
import warnings
from collections.abc import Collection
from pathlib import Path

import jinja2
import matplotlib
import pandas as pd

from satcurl.errors import check_name
from satcurl.reporting import formats
from satcurl.reporting.data import Results
from satcurl.reporting.figures import MOST_PANELS, STYLE, Plotter
from satcurl.reporting.tables import all_tables
from satcurl.runtime.files import write_atomically

MOST_ALARMS = 50


def write_report(
    folder: Path, baseline: str | None, exclude: Collection[str], only: Collection[str]
) -> tuple[Path, int]:
    """The page's path, and the number of wrong or disputed answers."""
    results = Results(folder, exclude, only)
    if baseline is not None:
        check_name("entrant", baseline, results.entrants)
    boards, target = results.per_board(), folder / "report"
    tables = [table for table in all_tables(results, boards, baseline) if len(table.frame)]
    files: dict[str, str | bytes] = {}
    for table in tables:
        files[f"{table.name}.csv"] = formats.to_csv(table.frame)
        files[f"{table.name}.tex"] = formats.to_latex(table.frame)
    figures = []
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        for plot in Plotter(boards, results.entrants, baseline or results.entrants[0]).plots():
            for form, no_date in (("pdf", {"CreationDate": None}), ("svg", {"Date": None})):
                data = io.BytesIO()
                plot.figure.savefig(data, format=form, dpi=200, metadata=no_date)
                plot.figure.set_layout_engine("none")  # laid out once, for both formats
                files[f"{plot.name}.{form}"] = data.getvalue()
            figures.append((plot, base64.b64encode(data.getvalue()).decode()))
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    files["index.html"] = templates.get_template("page.html").render(
        title=folder.resolve().name,
        runs=len(results.runs),
        boards=results.runs["instance"].nunique(),
        entrants=len(results.entrants),
        alarms=[alarm.text for alarm in results.alarms[:MOST_ALARMS]],
        more_alarms=len(results.alarms) - MOST_ALARMS,
        cautions=_cautions(results, boards),
        environments=_environments(results.runs),
        tables=tables,
        figures=figures,
        formats=formats,
    )
    for name, content in files.items():
        write_atomically(target / name, content)
    # These are the files that a report may lack, and one from an earlier report would mislead.
    for stem in ("scatter", "phases", "speedups", "models", "models_by_gap"):
        for suffix in ("pdf", "svg", "csv", "tex"):
            if f"{stem}.{suffix}" not in files:
                (target / f"{stem}.{suffix}").unlink(missing_ok=True)
    return target / "index.html", len(results.alarms)


def _cautions(results: Results, boards: pd.DataFrame) -> list[str]:
    runs, cautions = results.runs, []
    done = boards.groupby(["group", "label"]).size().groupby("group")
    if uneven := list(done.min().index[done.min() < boards.groupby("group")["instance"].nunique()]):
        cautions.append(
            f"Unfinished: in {', '.join(uneven)}, entrants have not all run the same boards, so "
            "their coverage and PAR2 are not comparable yet. Speed-ups use shared boards only."
        )
    if len(runs.drop_duplicates(["config.time_limit", "config.memory_limit"])) > 1:
        cautions.append("Entrants ran under different limits, and PAR2 depends on the limit.")
    if len(_environments(runs)) > 1:
        cautions.append("Runs come from more than one kind of machine or set of versions.")
    if boards["group"].nunique() > MOST_PANELS:
        cautions.append(f"Figures show the first {MOST_PANELS} families; tables show all.")
    return cautions


def _environments(runs: pd.DataFrame) -> list[str]:
    columns = [c for c in runs if c.startswith(("versions.", "machine.")) and c != "machine.host"]
    return [
        ", ".join(
            f"{name.partition('.')[2]} {formats.cell_text(value)}"
            for name, value in row.dropna().items()
        )
        for _, row in runs[columns].dropna(how="all").drop_duplicates().iterrows()
    ]
