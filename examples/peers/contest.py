"""What the Python peers share: the contest's input and output. It needs nothing from satcurl."""

import sys
from collections.abc import Callable, Iterator

Grid = list[list[int]]


class GaveUp(Exception):
    """The solver ended with neither an optimum nor a proof that there is no plan."""


def throw_limit(text: str) -> int:
    """A number, or none for no limit."""
    return sys.maxsize if text == "none" else int(text)


def answer_boards(fewest_throws: Callable[[Grid, int], int], max_throws: int) -> None:
    """Print the answer to each board on standard input. Exit with 3 at the first without one."""
    for grid in _grids():
        # Every throw but the last removes a brick.
        longest = sum(row.count(1) for row in grid) + 1
        try:
            print(fewest_throws(grid, min(max_throws, longest)), flush=True)
        except (GaveUp, MemoryError, OSError) as error:
            print(f"gave up: {str(error) or 'out of memory'}", file=sys.stderr)
            sys.exit(3)


def _grids() -> Iterator[Grid]:
    numbers = map(int, sys.stdin.read().split())
    for width in iter(lambda: next(numbers, 0), 0):
        yield [[next(numbers) for _ in range(width)] for _ in range(next(numbers))]
