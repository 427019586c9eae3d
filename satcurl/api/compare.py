"""`satcurl.compare`: ask encodings the same questions, and say which wins and why."""

from contextlib import nullcontext
from typing import Any

from satcurl.api.bench import bench
from satcurl.api.common import Boards, PathLike, api_function, as_list, as_path, is_path
from satcurl.errors import UsageError, import_extra
from satcurl.lab.bench.study_file import read_study
from satcurl.lab.comparing.comparison import Comparison
from satcurl.lab.comparing.defaults import BOARDS, SECONDS_ON_BOARDS, encodings_to_compare
from satcurl.lab.comparing.lineup import with_limits_joined
from satcurl.puzzle.reader import read
from satcurl.runtime.machine import usable_cores
from satcurl.runtime.scratch import scratch_folder


@api_function
def compare(
    source: Boards | None = None,
    output: PathLike | None = None,
    *,
    why: bool = False,
    **options: Any,
) -> Comparison:
    """Ask each `encoding` to refute one throw fewer than each board's optimum, and to find a plan.

    Without `source` it uses a fixed set of boards. Without `encoding` it takes the built-in ones,
    and a single one stands beside the default. The options are those of `bench`.

    `why=True` also finds what each encoding fails to infer, and puts that into `.why`.
    With `output`, the runs are kept in that results folder, which resumes and can be reported.
    Wrong answers are results: see `.ok`.
    """
    if why:
        import_extra("pysat", "sat", "compare --why")
    if source is None:
        source, options = read(BOARDS), {"time_limit": SECONDS_ON_BOARDS, **options}
    if not _is_a_comparison(source):
        given = [] if options.get("encoding") is None else as_list(options["encoding"])
        idle = True in as_list(options.get("idle"))
        options |= {"encoding": encodings_to_compare(given, idle), "compare": True}
    kept = None if output is None else as_path(output, "output")
    with nullcontext(kept) if kept else scratch_folder() as folder:
        summary = bench(source, folder, **options)
        results, keys = with_limits_joined(summary.results), {run.key for run in summary.records}
        records = [run for run in results.records if run.compared and run.key in keys]
        comparison = Comparison(results, records, summary.left_out, folder=kept)
        if why:
            from satcurl.lab.inference.why import Investigation

            investigation = Investigation(comparison, summary.entrants_by_key, results.board)
            comparison.why = investigation.findings(options.get("jobs") or usable_cores())
        return comparison


def _is_a_comparison(source: Boards) -> bool:
    """Whether this is a study file or a results folder, which says by itself what to run."""
    only = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if not is_path(only):
        return False
    path = as_path(only, "source")
    if path.suffix.lower() == ".toml" and not read_study(path).compare:
        raise UsageError(f"{path} is no comparison; add compare = true at its top, or use bench")
    return path.suffix.lower() == ".toml" or path.is_dir()
