"""Where jobs run: on local cores, or on a Dask cluster.

A job whose launcher or worker is lost is tried again, and in the end left without a record.
"""

import contextlib
import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeAlias

from satcurl.errors import SatcurlError, Stopped, UsageError, import_extra
from satcurl.lab.bench.job import Job, Measured, Runner
from satcurl.lab.bench.launcher import Launchers, run_on_worker

Pending: TypeAlias = "Future[Measured | None]"
JOBS_ON_THE_CLUSTER = 2000
QUIET_SECONDS = 2
TRIES = 3


@contextlib.contextmanager
def local_runner(jobs: int) -> Iterator[Runner]:
    threads, launchers = ThreadPoolExecutor(jobs), Launchers()
    try:
        yield partial(
            _run_all, lambda job: threads.submit(launchers.run, job), 2 * jobs, Future.result
        )
    finally:
        launchers.close()
        threads.shutdown(cancel_futures=True)


@contextlib.contextmanager
def cluster_runner(
    address: str, jobs: int | None, remark: Callable[[str], None]
) -> Iterator[Runner]:
    distributed = import_extra("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    waiting = False

    def look_for_workers() -> None:
        nonlocal waiting
        with contextlib.suppress(Exception):  # a lost scheduler shows in the jobs' outcomes
            was_waiting, waiting = waiting, not client.nthreads()
            if waiting and not was_waiting:
                remark(f"waiting for workers; start one with: dask worker {address}")

    def outcome(future: Pending) -> Measured | None:
        try:
            return future.result()
        except distributed.KilledWorker:
            return None
        except SatcurlError:
            raise
        except Exception as error:
            raise Stopped(
                "crash",
                f"the cluster failed ({type(error).__name__}: {error}). The results so far are "
                "safe. The scheduler and the workers need this version of satcurl",
            ) from None

    with client:
        submit = partial(client.get_executor(pure=False).submit, run_on_worker)
        at_once = jobs or JOBS_ON_THE_CLUSTER
        yield partial(_run_all, submit, at_once, outcome, when_quiet=look_for_workers)


def _run_all(
    submit: Callable[[Job], Pending],
    at_once: int,
    outcome: Callable[[Pending], Measured | None],
    jobs: Iterable[Job],
    receive: Callable[[Measured], bool],
    when_quiet: Callable[[], None] = lambda: None,
) -> None:
    finished: queue.SimpleQueue[Pending] = queue.SimpleQueue()
    pending: dict[Pending, tuple[Job, int]] = {}
    lost: list[Job] = []

    def start(job: Job, tries: int) -> None:
        pending[future := submit(job)] = job, tries
        future.add_done_callback(finished.put)

    def collect() -> None:
        try:
            future = finished.get(timeout=QUIET_SECONDS)
        except queue.Empty:
            return when_quiet()
        job, tries = pending.pop(future)
        if (measured := outcome(future)) is not None and receive(measured):
            return
        if tries < TRIES:
            start(job, tries + 1)
        else:
            lost.append(job)

    try:
        for job in jobs:
            start(job, 1)
            while len(pending) >= at_once or not finished.empty():
                collect()
        while pending:
            collect()
    except KeyboardInterrupt:
        while not finished.empty():
            collect()
        raise
    if lost:
        raise Stopped(
            "crash",
            f"{len(lost):,} of the runs lost their workers and have no result. The others are "
            "safe; run the same command again",
        )
