"""Applying a function to many items in worker processes, with results in input order."""

from collections.abc import Callable, Generator, Sequence
from typing import Any, TypeVar

from satcurl.errors import SatcurlError, Stopped

Item = TypeVar("Item")
Value = TypeVar("Value")
LARGEST_CHUNK = 32
# Of a worker process. A forked worker inherits both, so that only positions need to be sent.
_work: Callable[[Any], Any]
_items: Sequence[Any]


def ordered_map(
    work: Callable[[Item], Value], items: Sequence[Item], jobs: int
) -> Generator[Value, None, None]:
    """Closing the generator ends the workers at once."""
    jobs = min(jobs, len(items))
    if jobs <= 1:
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    from satcurl.runtime.processes import kill_descendants

    # Chunks spare millisecond boards the cost of a message each.
    size = max(1, min(LARGEST_CHUNK, len(items) // (32 * jobs)))
    chunks = [slice(first, first + size) for first in range(0, len(items), size)]
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(work, items))
    try:
        for values, error in pool.map(_run_chunk, chunks):
            yield from values
            if error:
                raise error
    except BrokenProcessPool:
        raise Stopped("crash", "a worker process died, perhaps for lack of memory") from None
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            kill_descendants(worker.pid)
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[Any], Any], items: Sequence[Any]) -> None:
    from satcurl.runtime.processes import become_worker

    global _work, _items
    become_worker()
    _work, _items = work, items


def _run_chunk(chunk: slice) -> tuple[list[Any], SatcurlError | None]:
    """An error comes after the values before it, so that none of them is lost."""
    values: list[Any] = []
    try:
        values.extend(map(_work, _items[chunk]))
    except SatcurlError as error:
        return values, error
    return values, None
