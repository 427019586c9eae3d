"""`satcurl.report` and `satcurl.load_results`: what results folders hold."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from satcurl.api.common import PathLike, api_function, as_list, as_path
from satcurl.errors import UsageError, import_extra

if TYPE_CHECKING:
    import pandas

    from satcurl.lab.reporting.report import Report
    from satcurl.lab.reporting.selection import Clock


@api_function
def report(
    results: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    baseline: str | None = None,
    only: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    family: str | Iterable[str] = (),
    scatter: Iterable[tuple[str, str]] = (),
    clock: "Clock | None" = None,
) -> "Report":
    """Write the report on a folder of results, into `output` or else RESULTS/report.

    Several folders give one report, which needs an `output`. Entrants are named by their labels.
    `scatter` lists pairs that get a scatter plot of their own. `clock` ranks by "wall" time (the
    default), "cpu" time, the "solver"'s own time, or "conflicts" (the default for a comparison).
    Wrong or disputed answers raise nothing: see `Report.ok`.
    """
    _import_matplotlib()
    for library in ("jinja2", "pandas", "scipy"):
        import_extra(library, "report", "report")
    from satcurl.lab.reporting.report import Report
    from satcurl.lab.reporting.selection import Selection

    folders = _folders(results)
    if output is None and len(folders) > 1:
        raise UsageError("a report on several folders needs an output folder; give -o FOLDER")
    target = None if output is None else as_path(output, "output")
    pairs = [tuple(as_list(pair)) for pair in as_list(scatter)]
    chosen = Selection(folders, as_list(exclude), as_list(only), as_list(family), clock, baseline)
    made = Report(chosen, target, pairs, all_pairs=baseline is None)
    made.write()
    return made


@api_function
def load_results(folder: PathLike | Iterable[PathLike]) -> "pandas.DataFrame":
    """The runs in one or several folders that `satcurl bench` wrote, one row each."""
    from satcurl.lab.reporting.runs import run_frame
    from satcurl.lab.results.folder import read_results

    return run_frame(read_results(*_folders(folder)))


def _import_matplotlib() -> None:
    """Its import fails if MPLBACKEND names a back end that is not installed. Reports need none."""
    backend = None if "matplotlib" in sys.modules else os.environ.pop("MPLBACKEND", None)
    try:
        matplotlib = import_extra("matplotlib", "report", "report")
    finally:
        if backend is not None:
            os.environ["MPLBACKEND"] = backend
    if backend:
        with suppress(ValueError):
            matplotlib.rcParams["backend"] = backend  # for the host's own figures


def _folders(given: PathLike | Iterable[PathLike]) -> list[Path]:
    if not (folders := [as_path(folder, "results") for folder in as_list(given)]):
        raise UsageError("give at least one folder of results")
    return folders
