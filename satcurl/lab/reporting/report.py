"""A study's report: its findings, tables and figures, and the files that hold them."""

import base64
import os
import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from satcurl.errors import UsageError, check_name
from satcurl.lab.reporting.canvas import WIDTHS, Columns, PrintFigure
from satcurl.lab.reporting.comparison_tables import comparison_tables
from satcurl.lab.reporting.figures import Plot, Plotter
from satcurl.lab.reporting.findings import cautions, environments, findings
from satcurl.lab.reporting.latex import to_latex
from satcurl.lab.reporting.runs import printable
from satcurl.lab.reporting.selection import Selection
from satcurl.lab.reporting.table import to_csv
from satcurl.lab.reporting.tables import all_tables
from satcurl.runtime.files import write_atomically
from satcurl.runtime.parallel import ordered_map

FOLDER, PAGE = "report", "index.html"
_SUFFIXES: dict[Columns, str] = {2: "", 1: "_column"}
DRAWING_JOBS = 4
ABOVE_THE_FIGURES = (
    "comparison", "size", "rules", "propagation", "summary", "speedups", "seeds", "checks",
    "deciding", "key",
)  # fmt: skip


class Report:
    """`tables` maps names to data frames, and `figures` to Matplotlib figures."""

    def __init__(
        self,
        selection: Selection,
        folder: Path | None = None,
        pairs: Sequence[tuple[str, ...]] = (),
        all_pairs: bool = True,
    ) -> None:
        """`pairs` get scatter plots. `all_pairs` compares a few entrants with each other."""
        self._selection = selection
        if any(len(pair) != 2 for pair in pairs):
            raise UsageError(f"scatter must be a list of pairs of entrants, not {pairs!r}")
        self._check_entrants(*sum(pairs, ()))
        tables = all_tables(selection, all_pairs)
        if selection.comparison is not None and selection.comparison.blocks:
            tables = comparison_tables(selection.comparison, tables)
        self._tables = {table.name: table for table in tables}
        self._plotter = Plotter(selection)
        self._plots = {plot.name: plot for plot in self._plotter.plots(pairs)}
        self.page = (folder or selection.folders[0] / FOLDER) / PAGE
        self.tables: dict[str, pd.DataFrame] = {n: t.frame for n, t in self._tables.items()}
        self.findings = findings(selection, self.tables.get("speedups"))
        self.cautions = list(cautions(selection))
        self.alarms = [*selection.alarms, *selection.lost_boards]
        self.unchecked = int((selection.runs["verdict"] == "unchecked").sum())

    @property
    def ok(self) -> bool:
        """No answer is known to be wrong or disputed, and no board is lost. See `unchecked`."""
        return not self.alarms

    def remarks(self) -> Iterator[str]:
        """What a user must know even without opening the page."""
        selection = self._selection
        for count, what in (
            (len(selection.alarms), "wrong or disputed answer"),
            (len(selection.lost_boards), "missing or changed board file"),
            (self.unchecked, "unchecked answer"),
        ):
            if count:
                yield f"{count:,} {what}{'s' if count > 1 else ''}; see the page's top"
        if selection.unmeasured:
            yield f"left out, as they {selection.lack}: {', '.join(selection.unmeasured)}"

    @cached_property
    def figures(self) -> dict[str, PrintFigure]:
        return {name: self.figure(name) for name in self._plots}

    def figure(self, name: str, columns: Columns = 2) -> PrintFigure:
        """A new copy of a figure, as wide as one or two columns of a paper."""
        check_name("figure", name, self._plots)
        return _draw(self._plots[name], columns)

    def scatter(self, x: str, y: str, columns: Columns = 1) -> PrintFigure:
        """The costs of any two entrants, board by board."""
        self._check_entrants(x, y)
        return _draw(self._plotter.pair(x, y), columns)

    def __repr__(self) -> str:
        return "\n".join([*self.alarms, *self.findings, *self.cautions, printable(str(self.page))])

    def _repr_html_(self) -> str:
        leading = [n for n in ("cost_by_propagation", "cactus_all", "cactus") if n in self._plots]
        return self._render(
            "notebook.html", {name: self.figure(name).to_bytes("svg") for name in leading[:1]}
        )

    def write(self) -> None:
        """Replace an earlier report. Outside RESULTS/report, no other file is overwritten."""
        files: dict[str, str | bytes] = {}
        names = self._selection.short, self._selection.stems
        for name, table in self._tables.items():
            files |= {f"{name}.csv": to_csv(table.frame), f"{name}.tex": to_latex(table, *names)}
        plots = list(self._plots.values())
        drawn = dict(ChainMap(*ordered_map(_figure_files, plots, DRAWING_JOBS)))
        page = self._render("page.html", {name: drawn[f"{name}.svg"] for name in self._plots})
        # The page goes first, as it is the list of files that the next report may replace.
        files = {PAGE: page, **files, **drawn}
        folder, earlier = self.page.parent, _files_of(self.page)
        others = [name for name in files if name not in earlier and os.path.lexists(folder / name)]
        if others and folder.resolve() != (self._selection.folders[0] / FOLDER).resolve():
            raise UsageError(
                f"{folder / others[0]} is no part of an earlier report, and would be overwritten; "
                "choose another folder"
            )
        for name in earlier.difference(files):
            (folder / name).unlink(missing_ok=True)
        for name, content in files.items():
            write_atomically(folder / name, content)

    def _check_entrants(self, *labels: str) -> None:
        for label in labels:
            self._selection.check_entrant(label)

    def _render(self, template: str, images: dict[str, bytes]) -> str:
        selection, runs = self._selection, self._selection.runs
        shown = [table for table in self._tables.values() if not table.dull]
        context: dict[str, Any] = {
            "report": self,
            "title": printable(", ".join(each.resolve().name for each in selection.folders)),
            "alarms": {
                "Wrong or disputed answers": selection.alarms,
                "Missing or changed board files": selection.lost_boards,
            },
            "runs": len(runs),
            "boards": runs["board_hash"].nunique(),
            "entrants": len(selection.entrants),
            "unit": selection.unit,
            "environments": environments(runs),
            "leading": [table for table in shown if table.name in ABOVE_THE_FIGURES],
            "trailing": [table for table in shown if table.name not in ABOVE_THE_FIGURES],
            "dull": [table for table in self._tables.values() if table.dull],
            "figures": [
                (self._plots[n], base64.b64encode(svg).decode()) for n, svg in images.items()
            ],
        }
        loader = jinja2.PackageLoader(__package__, "templates")
        templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        return templates.get_template(template).render(context)


def _draw(plot: Plot, columns: Columns) -> PrintFigure:
    if columns not in WIDTHS:
        raise UsageError(f"a figure is 1 or 2 columns wide, not {columns!r}")
    return plot.figure(columns)


def _figure_files(plot: Plot) -> dict[str, bytes]:
    files = {}
    for columns, suffix in _SUFFIXES.items():
        figure = plot.figure(columns)
        files[f"{plot.name}{suffix}.pdf"] = figure.to_bytes("pdf")
        files[f"{plot.name}{suffix}.svg"] = figure.to_bytes("svg")
    return files


def _files_of(page: Path) -> set[str]:
    """The files of an earlier report, which are those that its page links to."""
    text = page.read_text("utf-8", "replace") if page.is_file() else ""
    if ": satcurl report</title>" not in text:
        return set()
    return {PAGE, *re.findall(r'<a href="([\w-]+\.(?:csv|tex|pdf|svg))">', text)}
