"""Where jobs run: on local cores, or on a Dask cluster."""

import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from satcurl.errors import SatcurlError, Stopped, UsageError, import_extra
from satcurl.experiments.launcher import run_job, stop_launchers
from satcurl.experiments.records import failure
from satcurl.experiments.store import Record

Job = dict[str, Any]
Runner = Callable[[Iterable[Job], Callable[[Record], None]], None]
JOBS_ON_THE_CLUSTER = 2000
CONNECT_SECONDS = 10


@contextmanager
def local_runner(jobs: int) -> Iterator[Runner]:
    threads = ThreadPoolExecutor(jobs)
    try:
        yield lambda work, keep: _run_all(threads, 2 * jobs, work, keep, Future.result)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        stop_launchers()


@contextmanager
def cluster_runner(address: str) -> Iterator[Runner]:
    distributed = import_extra("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None

    def outcome(future: "Future[Record]") -> Record:
        try:
            return future.result()
        except distributed.KilledWorker:
            # Dask has already tried the job again on other workers.
            return dict(vars(future)["job"]["record"] | failure("crash", "its workers died"))
        except SatcurlError:
            raise
        except Exception as error:
            raise Stopped(
                "crash",
                f"the cluster failed ({type(error).__name__}: {error}). The results so far are "
                "safe. The scheduler and the workers need this version of satcurl",
            ) from None

    with client:
        executor = client.get_executor(pure=False)
        yield lambda work, keep: _run_all(executor, JOBS_ON_THE_CLUSTER, work, keep, outcome)


def _run_all(
    executor: Executor,
    at_once: int,
    jobs: Iterable[Job],
    keep: Callable[[Record], None],
    outcome: Callable[["Future[Record]"], Record],
) -> None:
    finished: queue.SimpleQueue[Future[Record]] = queue.SimpleQueue()
    pending = 0
    try:
        for job in jobs:
            future = executor.submit(run_job, job)
            vars(future)["job"] = job
            future.add_done_callback(finished.put)
            pending += 1
            while pending >= at_once or not finished.empty():
                keep(outcome(finished.get()))
                pending -= 1
        for _ in range(pending):
            keep(outcome(finished.get()))
    except KeyboardInterrupt:
        while not finished.empty():
            keep(outcome(finished.get()))
        raise
