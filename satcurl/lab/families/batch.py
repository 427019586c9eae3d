"""Boards of one family over sizes and densities, optionally filtered by the optimum."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from itertools import product
from numbers import Real
from pathlib import Path
from random import Random
from urllib.parse import quote

from satcurl.errors import InputError, Stopped, UsageError, check_name
from satcurl.lab.families import gates
from satcurl.lab.families.budget import PER_CELL, Budget, is_solvable, optimum
from satcurl.lab.families.catalog import FAMILIES, Order, Recipe, yes_or_no
from satcurl.lab.families.dimacs import read_cnf
from satcurl.lab.families.grids import ORIENTATIONS, UNSOLVABLE, Built, oriented
from satcurl.puzzle.board import MAX_SIDE, Board
from satcurl.wording import listed

DEFAULT_COUNT = 10
MAX_CELLS = 100_000_000
_SIZE = re.compile(r"(\d{1,9})(?:x(\d{1,9}))?", re.IGNORECASE)


@dataclass(frozen=True)
class Batch:
    """`count` boards for each size and density. A board does not depend on the others.

    Where `solvable` or `weighted` is None, random `gates` boards take turns at being so.
    """

    family: str
    sizes: Sequence[str | int] = ()
    densities: Sequence[float] = ()
    count: int | None = None
    seed: int = 0
    min_optimum: int | None = None
    max_optimum: int | None = None
    room: int | None = None
    solvable: bool | None = None
    weighted: bool | None = None
    formula: str | None = None
    pigeonhole: bool = False

    def __post_init__(self) -> None:
        check_name("family", self.family, FAMILIES)
        self._check_options_apply()
        if self._count() < 1:
            raise UsageError(f"count must be 1 or more, not {self.count}")
        for density in self.densities:
            if not isinstance(density, Real) or not 0 <= float(density) <= 1:
                raise UsageError(f"a density is a share of bricks from 0 to 1, not {density!r}")
        if self.pigeonhole and self.solvable:
            raise UsageError("no pigeonhole board is solvable")
        unsolvable = False in (FAMILIES[self.family].solvable, self.solvable) or self.pigeonhole
        if self._filters() and unsolvable:
            raise UsageError("unsolvable boards have no optimum to filter by")
        if self.max_optimum is not None and self.max_optimum < (self.min_optimum or 1):
            raise UsageError("the largest optimum must be at least 1, and at least the smallest")
        if self.cells() > MAX_CELLS:
            raise UsageError(f"the batch is too large; the limit is {MAX_CELLS:,} cells in all")

    def __len__(self) -> int:
        return len(self._points()) * self._count()

    def __iter__(self) -> Iterator[Board]:
        if self.formula is not None:
            yield self._board_of_formula(self.formula)
            return
        for (size, density), index in product(self._points(), range(self._count())):
            recipe = self._recipe(size, density, index)
            name = f"{self.family} {recipe.parameters} seed={self.seed} index={index}"
            try:
                yield self._make(recipe, name)
            except Stopped as stopped:
                raise Stopped(stopped.cause, f"{name}: {stopped}") from None

    def cells(self) -> int:
        """The cells of all the boards. For `gates` it may be too high."""
        return self._count() * sum(self._recipe(*point, index=0).cells for point in self._points())

    def given_options(self) -> list[str]:
        return [
            field.name
            for field in fields(Batch)[1:]
            if getattr(self, field.name) not in (field.default, [])
        ]

    def _check_options_apply(self) -> None:
        for option in self.given_options():
            takers = [name for name, family in FAMILIES.items() if option in family.options]
            if takers and self.family not in takers:
                raise UsageError(f"{option} can be set for {listed(takers)}, not {self.family}")
            if self.formula is not None and option not in ("formula", "weighted", "seed"):
                raise UsageError(f"a formula gives one board, so {option} cannot be set with it")

    def _count(self) -> int:
        if self.count is None:
            return DEFAULT_COUNT if self.formula is None else 1
        return self.count

    def _filters(self) -> bool:
        return self.min_optimum is not None or self.max_optimum is not None

    def _points(self) -> list[tuple[tuple[int, ...], float]]:
        family = FAMILIES[self.family]
        read = self._number if family.unit else _sides
        sizes = map(read, self.sizes or [family.size])
        return list(dict.fromkeys(product(sizes, self.densities or [family.density or 0])))

    def _number(self, size: str | int) -> tuple[int]:
        if not re.fullmatch(r"\d{1,9}", str(size)) or not int(size):
            unit = "holes" if self.pigeonhole else FAMILIES[self.family].unit
            raise UsageError(f"the size of {self.family} is a number of {unit}, not {size!r}")
        return (int(size),)

    def _recipe(self, size: tuple[int, ...], density: float, index: int) -> Recipe:
        solvable, weighted = self.solvable, self.weighted
        if solvable is None:
            solvable = index % 2 == 0 or self._filters()
        if weighted is None:
            weighted = index % 4 in (1, 2) and not self.pigeonhole
        order = Order(
            self.family, size, float(density), self.room, solvable, weighted, self.pigeonhole
        )
        return FAMILIES[self.family].recipe(order)

    def _make(self, recipe: Recipe, name: str) -> Board:
        rng, attempts, budget = Random(name), FAMILIES[self.family].attempts, Budget()
        for _ in range(attempts):
            budget.spend(PER_CELL * recipe.cells)
            made = recipe.attempt(rng)
            if isinstance(made, Built) and self._in_range(made.optimum):
                return _named(made, name)
            if isinstance(made, Board) and self._accepts(made, budget):
                made.name = name
                if self._filters():
                    made.name += f" optimum={self.min_optimum or 1}..{self.max_optimum or ''}"
                return made
        raise UsageError(
            f"{name}: {attempts} attempts gave no such board; "
            "change the parameters, or widen the optimum's range"
        )

    def _in_range(self, throws: int) -> bool:
        least, most = self.min_optimum or 1, self.max_optimum or throws
        return not self._filters() or least <= throws <= most

    def _accepts(self, board: Board, budget: Budget) -> bool:
        if self.max_optimum:
            return self._in_range(optimum(board, self.max_optimum, budget))
        if not self.min_optimum:
            return not FAMILIES[self.family].solvable or is_solvable(board, budget)
        # The optimum itself may be far harder to find than that it is high enough.
        too_few = self.min_optimum - 1
        return optimum(board, too_few, budget) == UNSOLVABLE and is_solvable(board, budget)

    def _board_of_formula(self, path: str) -> Board:
        cnf = read_cnf(path)
        if (rows := gates.gates_height(cnf.variables, len(cnf.clauses))) > MAX_SIDE:
            raise InputError(
                f"{path}: {cnf.variables:,} variables and {len(cnf.clauses):,} clauses need "
                f"{rows:,} rows (4 and 2 each); a board has at most {MAX_SIDE}"
            )
        board, throws = gates.from_formula(cnf, bool(self.weighted))
        name = f"gates formula={quote(os.fsencode(Path(path).name))}"
        name += f" weighted={yes_or_no(bool(self.weighted))} seed={self.seed}"
        return _named(Built(oriented(board, self.seed % ORIENTATIONS), throws), name)


def _sides(size: str | int) -> tuple[int, int]:
    if not (match := _SIZE.fullmatch(str(size))):
        raise UsageError(f"a size is a side such as 20, or WIDTHxHEIGHT, not {size!r}")
    return int(match[1]), int(match[2] or match[1])


def _named(built: Built, name: str) -> Board:
    built.board.name = f"{name} optimum={built.optimum}"
    return built.board
