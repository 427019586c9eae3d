"""Boards of one family over sizes and densities, optionally filtered by the optimum."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cache
from itertools import product
from numbers import Real
from pathlib import Path
from random import Random
from typing import NamedTuple
from urllib.parse import quote

from satcurl.errors import InputError, Stopped, UsageError, check_name
from satcurl.lab.families import gates, makers, networks
from satcurl.lab.families.dimacs import read_cnf
from satcurl.lab.families.grids import ORIENTATIONS, Built, oriented
from satcurl.lab.families.searches import can_be_won
from satcurl.puzzle.board import MAX_SIDE, Board
from satcurl.puzzle.oracle import OutOfBudget
from satcurl.solving.config import Config
from satcurl.solving.solver import Solver

DEFAULT_COUNT, DEFAULT_ROOM = 10, 7
MAX_CELLS = 100_000_000
MAX_CLIMBED_SIDE = 24
# With this many cells a long game takes too long to search, so hill climbing finds only short ones.
KNOTTY_TOO_LARGE = 16 * 16
SMALLEST_ROOM, LARGEST_ROOM = 3, 16
_SIZE = re.compile(r"(\d{1,9})(?:x(\d{1,9}))?", re.IGNORECASE)


class Family(NamedTuple):
    summary: str
    size: int
    density: float | None
    attempts: int
    options: Sequence[str] = ("densities",)  # those that it takes, apart from the common ones
    unit: str = ""  # what its size counts, unless that is a side


_GATES_OPTIONS = ("solvable", "weighted", "formula", "pigeonhole")
FAMILIES = {
    "random": Family("bricks, start and goal anywhere, as in the contest", 20, 0.3, 5000),
    "deep": Family("dense and solvable, from one corner to the opposite", 30, 0.6, 500),
    "knotty": Family("hill-climbed for a long game on a small grid", 7, 0.6, 30),
    "unsolvable": Family("no number of throws wins, though a relaxed game does", 7, 0.6, 30),
    "relay": Family("knotty rooms in series", 4, None, 30, ("room",), "stages"),
    "ladder": Family("knotty rooms in a network of two lanes", 3, None, 30, ("room",), "layers"),
    "gates": Family("a CNF formula as a board", 8, None, 300, _GATES_OPTIONS, "variables"),
}
_GRID_MAKERS: dict[str, Callable[[Random, int, int, float], Board | None]] = {
    "random": makers.random_board,
    "deep": makers.deep,
    "knotty": makers.knotty,
    "unsolvable": makers.unsolvable,
}
_NETWORKS = {"relay": networks.relay, "ladder": networks.ladder}
_Attempt = Callable[[Random], Board | Built | None]


class _Recipe(NamedTuple):
    parameters: str  # as they stand in the board's name
    cells: int
    attempt: _Attempt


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
        unsolvable = self.family == "unsolvable" or self.solvable is False or self.pigeonhole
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
            yield self._make(recipe, name)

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
                raise UsageError(f"{option} can be set for {', '.join(takers)}, not {self.family}")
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
        read = _sides if self.family in _GRID_MAKERS else self._number
        sizes = map(read, self.sizes or [family.size])
        return list(dict.fromkeys(product(sizes, self.densities or [family.density or 0])))

    def _number(self, size: str | int) -> tuple[int]:
        if not re.fullmatch(r"\d{1,9}", str(size)) or not int(size):
            unit = "holes" if self.pigeonhole else FAMILIES[self.family].unit
            raise UsageError(f"the size of {self.family} is a number of {unit}, not {size!r}")
        return (int(size),)

    def _recipe(self, size: tuple[int, ...], density: float, index: int) -> _Recipe:
        if self.family in _NETWORKS:
            return _network(self.family, size[0], DEFAULT_ROOM if self.room is None else self.room)
        if self.pigeonhole:
            return _pigeonhole(size[0], bool(self.weighted))
        if self.family == "gates":
            in_turn = index % 2 == 0 or self._filters()
            solvable = in_turn if self.solvable is None else self.solvable
            weighted = (index % 4 in (1, 2)) if self.weighted is None else self.weighted
            return _gates(size[0], solvable, weighted)
        return _grid(self.family, size[0], size[1], float(density))

    def _make(self, recipe: _Recipe, name: str) -> Board:
        rng, attempts = Random(name), FAMILIES[self.family].attempts
        for _ in range(attempts):
            made = recipe.attempt(rng)
            if isinstance(made, Built) and self._in_range(made.optimum):
                return _named(made, name)
            if isinstance(made, Board) and self._accepts(made):
                made.name = name
                if self._filters():
                    made.name += f" optimum={self.min_optimum or 1}..{self.max_optimum or ''}"
                return made
        raise UsageError(
            f"{attempts} attempts gave no such {self.family} board with {recipe.parameters}; "
            "change these, or widen the optimum's range"
        )

    def _in_range(self, optimum: int) -> bool:
        least, most = self.min_optimum or 1, self.max_optimum or optimum
        return not self._filters() or least <= optimum <= most

    def _accepts(self, board: Board) -> bool:
        if self._filters():
            return self._in_range(_solved(board, self.max_optimum))
        if self.family != "deep":
            return True
        try:
            return can_be_won(board)
        except OutOfBudget:
            return _solved(board, None) > 0

    def _board_of_formula(self, path: str) -> Board:
        cnf = read_cnf(path)
        if (rows := gates.gates_height(cnf.variables, len(cnf.clauses))) > MAX_SIDE:
            raise InputError(
                f"{path}: {cnf.variables:,} variables and {len(cnf.clauses):,} clauses need "
                f"{rows:,} rows (4 and 2 each); a board has at most {MAX_SIDE}"
            )
        board, optimum = gates.from_formula(cnf, bool(self.weighted))
        name = f"gates formula={quote(os.fsencode(Path(path).name))}"
        name += f" weighted={_yes(bool(self.weighted))} seed={self.seed}"
        return _named(Built(oriented(board, self.seed % ORIENTATIONS), optimum), name)


def _sides(size: str | int) -> tuple[int, int]:
    if not (match := _SIZE.fullmatch(str(size))):
        raise UsageError(f"a size is a side such as 20, or WIDTHxHEIGHT, not {size!r}")
    return int(match[1]), int(match[2] or match[1])


def _grid(family: str, width: int, height: int, density: float) -> _Recipe:
    size = f"{width}x{height}"
    if family == "knotty" and width * height >= KNOTTY_TOO_LARGE:
        raise UsageError(
            f"a knotty board has fewer cells than 16x16, as larger ones come out easy, not {size}; "
            "for large hard boards, generate relay"
        )
    largest = MAX_CLIMBED_SIDE if family in ("knotty", "unsolvable") else MAX_SIDE
    if width * height < 2 or max(width, height) > largest:
        raise UsageError(f"a {family} board has from 2 cells to {largest}x{largest}, not {size}")
    return _Recipe(
        f"size={size} density={density:g}",
        width * height,
        lambda rng: _GRID_MAKERS[family](rng, width, height, density),
    )


def _network(family: str, layers: int, room: int) -> _Recipe:
    if not SMALLEST_ROOM <= room <= LARGEST_ROOM:
        raise UsageError(f"a room's side is from {SMALLEST_ROOM} to {LARGEST_ROOM}, not {room}")
    # MAX_SIDE layers are already too many, so a larger network need not be built to refuse it.
    network = _NETWORKS[family](min(layers, MAX_SIDE))
    return _within_limit(
        f"size={layers} room={room}",
        *networks.network_sides(network, room),
        lambda rng: networks.from_network(rng, network, room),
    )


def _gates(variables: int, solvable: bool, weighted: bool) -> _Recipe:
    side = gates.gates_height(variables, round(gates.CLAUSES_PER_VARIABLE * variables))
    return _within_limit(
        f"size={variables} solvable={_yes(solvable)} weighted={_yes(weighted)}",
        side,
        side,
        lambda rng: gates.gates(rng, variables, solvable, weighted),
    )


def _pigeonhole(holes: int, weighted: bool) -> _Recipe:
    side = gates.pigeonhole_height(holes)
    return _within_limit(
        f"size={holes} pigeonhole=yes weighted={_yes(weighted)}",
        side,
        side,
        lambda rng: gates.pigeonhole(rng, holes, weighted),
    )


def _within_limit(parameters: str, width: int, height: int, attempt: _Attempt) -> _Recipe:
    if max(width, height) > MAX_SIDE:
        raise UsageError(
            f"a board with {parameters} is too large; the limit is {MAX_SIDE} x {MAX_SIDE}"
        )
    return _Recipe(parameters, width * height, attempt)


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"


def _named(built: Built, name: str) -> Board:
    built.board.name = f"{name} optimum={built.optimum}"
    return built.board


@cache
def _solver(max_throws: int | None) -> Solver:
    return Solver(Config(max_throws, check="off"))


def _solved(board: Board, max_throws: int | None) -> int:
    """The optimum, or -1. It is exact, so the choice of boards does not depend on the pruning."""
    result = _solver(max_throws).solve(board)
    if not result.decided:
        raise Stopped(
            str(result.stopped_by),
            f"a {board.width} x {board.height} board is too large to solve in this machine's "
            "memory; choose a smaller size",
        )
    return int(result.answer)
