"""Holding back the garbage collector. Models are many small objects with no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

RARELY = 10_000, 20, 100


@contextmanager
def collecting_rarely() -> Iterator[None]:
    before = gc.get_threshold()
    # The host program may have switched it off, and another thread may be holding it back.
    ours = 0 < before[0] < RARELY[0]
    if ours:
        gc.set_threshold(*RARELY)
    try:
        yield
    finally:
        if ours:
            gc.set_threshold(*before)
