"""Applying a function to many items in child processes, with results in input order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Generic, TypeVar

from satcurl.errors import SatcurlError, UsageError
from satcurl.runtime.limits import cap_default_allowance, default_allowance_mib
from satcurl.runtime.machine import usable_cores

if TYPE_CHECKING:
    from satcurl.runtime.children import Child

Item = TypeVar("Item")
Value = TypeVar("Value")
Done = tuple[list[Value], SatcurlError | None]  # the values of a chunk, and what cut it short
LARGEST_CHUNK = 32


def jobs_at_once(jobs: int, items: int) -> int:
    """At most one per core, as more would use up each other's time limits."""
    if not hasattr(jobs, "__index__") or jobs < 1:
        raise UsageError(f"jobs must be 1 or more, not {jobs!r}")
    if min(jobs, items) <= 1 or not hasattr(os, "fork"):
        return 1
    return min(jobs, items, usable_cores())


def ordered_map(
    work: Callable[[Item], Value], items: Sequence[Item], jobs: int
) -> Generator[Value, None, None]:
    """The jobs share the free memory, and only their values are pickled.

    Closing the generator ends the children at once.
    """
    if (jobs := jobs_at_once(jobs, len(items))) == 1:
        return (work(item) for item in items)

    def in_children() -> Generator[Value, None, None]:
        with Pool[int, Value](lambda number: work(items[number]), jobs) as pool:
            yield from pool.map(range(len(items)))

    return in_children()


class Pool(ExitStack, Generic[Item, Value]):
    """So many children, which do `work` on the items of one `map` after the other."""

    def __init__(self, work: Callable[[Item], Value], jobs: int) -> None:
        from satcurl.runtime.children import Child

        def run_chunk(chunk: Sequence[Item]) -> Done[Value]:
            """An error comes after the values before it, so that none of them is lost."""
            cap_default_allowance(share)
            values: list[Value] = []
            try:
                values.extend(map(work, chunk))
            except SatcurlError as error:
                return values, error
            return values, None

        super().__init__()
        share = default_allowance_mib(jobs)
        with ExitStack() as started:
            self._children = [started.enter_context(Child(run_chunk)) for _ in range(jobs)]
            self.push(started.pop_all())

    def map(self, items: Sequence[Item]) -> Iterator[Value]:
        """The items and their values are pickled."""
        from satcurl.runtime.process import receive

        idle = list(self._children)
        # Items go in chunks, as one message per item would cost more than a small board does.
        size = max(1, min(LARGEST_CHUNK, len(items) // (32 * len(idle))))
        chunks = range(0, len(items), size)
        waiting = deque(chunks)
        finished: dict[int, Done[Value]] = {}
        busy: dict[Child[Done[Value]], int] = {}
        for first in chunks:
            while first not in finished:
                while idle and waiting:
                    busy[child := idle.pop()] = chunk = waiting.popleft()
                    child.request(items[chunk : chunk + size])
                receive(busy, 1)
                for child in [each for each in busy if each.replies or each.usage]:
                    chunk = busy.pop(child)
                    try:
                        finished[chunk] = child.reply()
                        idle.append(child)
                    except SatcurlError as death:
                        finished[chunk] = [], death
            values, error = finished.pop(first)
            yield from values
            if error:
                raise error
