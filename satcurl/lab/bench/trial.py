"""The unrecorded runs on a small board that fix the identity of an entrant with a user's code."""

import platform
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from satcurl.errors import UsageError
from satcurl.lab.bench.job import Job, Measured, Runner, pack_board
from satcurl.lab.bench.study import Study
from satcurl.lab.entrants.entrant import Entrant
from satcurl.lab.entrants.formulas import TRIAL_BOARD, TRIAL_THROWS
from satcurl.lab.entrants.identity import Identity
from satcurl.lab.entrants.inputs import NamedFiles
from satcurl.wording import listed

# A short time limit must not decide what a trial shows.
LEAST_SECONDS = 3.0


def identify(
    study: Study, folder: Path, runner: Runner, remark: Callable[[str], None]
) -> list[Identity]:
    """A trial is repeated to see if it shows the same, and writes the same files."""
    entrants, limits = study.entrants, study.limits

    def trials(numbers: Iterable[int]) -> dict[int, Measured]:
        results = {}

        def receive(measured: Measured) -> bool:
            results[measured.fields["key"]] = measured
            return True

        runner([_trial(n, entrants[n], folder, limits, watched(n)) for n in numbers], receive)
        return results

    def watched(n: int) -> list[str]:
        return NamedFiles(entrants[n], folder).watched

    def needs_repeating(n: int) -> bool:
        if first[n].fields["shown"] or entrants[n].has_plugins:
            return bool(first[n].fields["shown"])
        return bool(first[n].files.written or watched(n) - first[n].files.hashes.keys())

    first = trials(n for n, entrant in enumerate(entrants) if entrant.has_users_code)
    last = first | trials(filter(needs_repeating, first))
    identities, unsteady = [], []
    for n, entrant in enumerate(entrants):
        both = [first[n], last[n]] if n in first else []
        found = {trial.fields["shown"] for trial in both}
        shown = found.pop() if len(found) == 1 else None
        if both and not shown:
            unsteady.append(str(entrant))
        files = [trial.files for trial in both]
        identities.append(Identity(entrant, folder, limits, files, shown, bool(study.offsets)))
    if unsteady:
        remark(
            f"two trials of {listed(dict.fromkeys(unsteady))} did not end with the same "
            "formulas or answer, so only a change to a file or a value will make a new entrant"
        )
    return identities


def _trial(
    key: int, entrant: Entrant, folder: Path, limits: Mapping[str, float], watched: list[str]
) -> Job:
    config = entrant.options | dict(limits) | {"max_throws": TRIAL_THROWS, "seed": 0}
    config["time_limit"] = max(config["time_limit"], LEAST_SECONDS)
    fields = {"key": key, "config": config, "horizon_offset": None}
    return Job(fields, entrant, pack_board(TRIAL_BOARD), folder, watched, is_trial=True)


def passes_on_worker(job: Job, run: Callable[[Job], Measured | None]) -> bool:
    """Raises UsageError if this machine's trial differs from the bench's. False if it was lost."""
    assert job.for_worker
    limits = {name: job.fields["config"][name] for name in ("time_limit", "memory_limit")}
    trial = run(_trial(0, job.entrant, job.folder, limits, [])._replace(for_worker=job.for_worker))
    if trial is None:
        return False
    found, expected = set(trial.files.hashes.values()), job.for_worker
    missed = [str(path) for path, hashed in expected.read_in_trial.items() if hashed not in found]
    if missed or expected.shown not in (None, trial.fields["shown"]):
        other = "other formulas" if job.entrant.has_plugins else "another answer"
        cause = f"did not read {listed(missed)}" if missed else f"gave {other}"
        raise UsageError(
            f"on the worker {platform.node()}, the trial of {job.entrant} {cause}. List what it "
            "reads in `files` or with --file, open that by a relative path or from `__file__`, "
            "and give the workers the same environment"
        )
    return True
