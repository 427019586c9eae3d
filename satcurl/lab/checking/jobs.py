"""Checking on several cores, with the findings of a single job.

Jobs can disturb each other: they share the memory, slow each other down, and may write the same
temporary file. So only their passes count, and from the first trouble on, one job works alone.
"""

import mmap
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from typing import TypeVar

from satcurl.errors import SatcurlError
from satcurl.runtime.parallel import jobs_at_once, ordered_map

Item = TypeVar("Item")
Value = TypeVar("Value")
# The other jobs get so long to end their items, as code that is killed may leave a lock behind.
SECONDS_TO_FINISH = 5


def as_if_alone(
    work: Callable[[Item], Iterable[Value]],
    items: Sequence[Item],
    jobs: int,
    is_trouble: Callable[[Value], object],
) -> Generator[Value, None, None]:
    """The values of each item, in order. An error counts as trouble too."""
    done = 0
    if jobs_at_once(jobs, len(items)) > 1:
        # The jobs share these: a flag for each item that is at work, and one that stops them.
        busy, stop = mmap.mmap(-1, len(items)), mmap.mmap(-1, 1)

        def attempt(number: int) -> list[Value] | None:
            busy[number], values = True, []
            try:
                for value in () if stop[0] else work(items[number]):
                    if is_trouble(value):
                        return None
                    values.append(value)
            except SatcurlError:
                return None
            finally:
                busy[number] = False
            return values

        with closing(ordered_map(attempt, range(len(items)), jobs)) as attempts:
            while values := next(attempts, None):
                yield from values
                done += 1
            stop[0], until = True, time.monotonic() + SECONDS_TO_FINISH
            while any(busy[:]) and time.monotonic() < until:
                time.sleep(0.01)
    for item in items[done:]:
        yield from work(item)
