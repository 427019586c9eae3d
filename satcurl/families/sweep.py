"""A sweep of one family over sizes and densities, optionally filtered by the optimum."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

from satcurl.api.solving import solve
from satcurl.errors import Stopped, UsageError, check_name
from satcurl.families.makers import FAMILIES
from satcurl.puzzle.board import MAX_SIDE, Board

MAX_CELLS = 100_000_000
_SIZE = re.compile(r"(\d{1,9})(?:x(\d{1,9}))?", re.IGNORECASE)
_NAME = re.compile(rf"({'|'.join(FAMILIES)})((?: \w+=\S+)+)")


@dataclass(frozen=True)
class Sweep:
    """`count` boards for each size and density. A board does not depend on the others."""

    family: str
    sizes: Sequence[str | int] = ()
    densities: Sequence[float] = ()
    count: int = 10
    seed: int = 0
    min_optimum: int | None = None
    max_optimum: int | None = None

    def __post_init__(self) -> None:
        check_name("family", self.family, FAMILIES)
        if self.count < 1:
            raise UsageError(f"count must be 1 or more, not {self.count}")
        if self.count * sum(width * height for (width, height), _ in self._points()) > MAX_CELLS:
            raise UsageError(f"the sweep is too large; the limit is {MAX_CELLS:,} cells in all")
        for density in self.densities:
            if not 0 <= density <= 1:
                raise UsageError(f"a density is a share of bricks from 0 to 1, not {density}")
        if self._filters() and self.family == "unsolvable":
            raise UsageError("unsolvable boards have no optimum to filter by")
        if self.max_optimum is not None and self.max_optimum < (self.min_optimum or 1):
            raise UsageError("the largest optimum must be at least 1, and at least the smallest")

    def __len__(self) -> int:
        return len(self._points()) * self.count

    def __iter__(self) -> Iterator[Board]:
        for ((width, height), density), index in product(self._points(), range(self.count)):
            name = f"{self.family} size={width}x{height} density={density:g}"
            name += f" seed={self.seed} index={index}"
            board = self._make(Random(name), width, height, density)
            board.name = name
            if self._filters():
                board.name += f" optimum={self.min_optimum or 1}..{self.max_optimum or ''}"
            yield board

    def _points(self) -> list[tuple[tuple[int, int], float]]:
        family = FAMILIES[self.family]
        sizes = [self._size(size) for size in self.sizes or [family.size]]
        return list(dict.fromkeys(product(sizes, self.densities or [family.density])))

    def _size(self, size: str | int) -> tuple[int, int]:
        if not (match := _SIZE.fullmatch(str(size))):
            raise UsageError(f"a size is a side such as 20, or WIDTHxHEIGHT, not {size!r}")
        width, height = int(match[1]), int(match[2] or match[1])
        largest = FAMILIES[self.family].largest_side or MAX_SIDE
        if width * height < 2 or max(width, height) > largest:
            raise UsageError(
                f"a {self.family} board has from 2 cells to {largest}x{largest}, not size {size}"
            )
        return width, height

    def _filters(self) -> bool:
        return self.min_optimum is not None or self.max_optimum is not None

    def _make(self, rng: Random, width: int, height: int, density: float) -> Board:
        family = FAMILIES[self.family]
        for _ in range(family.attempts):
            board = family.make(rng, width, height, density)
            if board and self._accepts(board):
                return board
        raise UsageError(
            f"{family.attempts} attempts gave no such {self.family} board of {width}x{height} at "
            f"density {density:g}; change the size or the density, or widen the optimum's range"
        )

    def _accepts(self, board: Board) -> bool:
        if not self._filters() and self.family != "deep":
            return True
        result = solve(board, self.max_optimum, check="off")
        if not result.decided:
            raise Stopped("memory", f"cannot find a generated board's optimum: {result.reason}")
        return (result.throws or 0) >= (self.min_optimum or 1)


def origin_of(board: Board) -> tuple[str, dict[str, str]] | None:
    """The family and parameters that a generated board carries in its name."""
    if not (match := _NAME.fullmatch(board.name or "")):
        return None
    return match[1], dict(pair.split("=", 1) for pair in match[2].split())
