from contextlib import contextmanager
from pathlib import Path

import pytest
from msgspec.structs import replace

from satcurl.lab.bench.study import Study
from satcurl.lab.bench.trial import identify
from satcurl.lab.bench.workers import local_runner
from satcurl.lab.entrants.entrant import command_entrant


@pytest.fixture(scope="module")
def started_runner():
    with local_runner(1) as runner:
        # Its launcher starts now. Within a bench it would inherit the lock on the results folder.
        limits = {"time_limit": 60, "memory_limit": 1000}
        study = Study([], [command_entrant("true", "", Path())], [0], (), limits)
        identify(study, Path("r"), runner, print)
        yield runner


@pytest.fixture
def shared_launcher(started_runner, monkeypatch):
    """Benches share one launcher, as starting it costs more than their runs.

    It keeps the environment that it started with, as a Dask worker does.
    """

    def needs_its_own(job):
        return job.entrant.functions or job.entrant.native

    def here(job):
        return job._replace(entrant=replace(job.entrant, cwd=job.entrant.cwd or str(Path.cwd())))

    @contextmanager
    def sharing(jobs):
        def run(jobs, receive):
            jobs = list(jobs)
            started_runner([here(job) for job in jobs if not needs_its_own(job)], receive)
            own(filter(needs_its_own, jobs), receive)

        with local_runner(1) as own:
            yield run

    monkeypatch.setattr("satcurl.lab.bench.bench.local_runner", sharing)
