"""The families of boards. Each is declared once, as an entry of FAMILIES."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import NamedTuple

from satcurl.errors import UsageError
from satcurl.lab.families import gates, makers, networks
from satcurl.lab.families.grids import Built
from satcurl.puzzle.board import MAX_SIDE, Board

DEFAULT_ROOM, SMALLEST_ROOM, LARGEST_ROOM = 7, 3, 16
MAX_CLIMBED_SIDE = 24
# With this many cells a long game takes too long to search, so hill climbing finds only short ones.
KNOTTY_TOO_LARGE = 16 * 16
Attempt = Callable[[Random], Board | Built | None]


class Order(NamedTuple):
    """What one board is asked to be. A family reads only the options that it takes."""

    family: str
    size: tuple[int, ...]  # a width and a height, or one number
    density: float
    room: int | None
    solvable: bool
    weighted: bool
    pigeonhole: bool


class Recipe(NamedTuple):
    parameters: str  # as they stand in the board's name
    cells: int
    attempt: Attempt


class Family(NamedTuple):
    summary: str
    recipe: Callable[[Order], Recipe]
    size: int
    density: float | None = None
    attempts: int = 30
    options: Sequence[str] = ("densities",)  # those that it takes, apart from the common ones
    unit: str = ""  # what its size counts, unless that is a side
    solvable: bool | None = None  # True drops the attempts that cannot be won; False says none can


def _grid(
    maker: Callable[[Random, int, int, float], Board | None], order: Order, largest: int = MAX_SIDE
) -> Recipe:
    width, height = order.size
    size = f"{width}x{height}"
    if width * height < 2 or max(width, height) > largest:
        raise UsageError(
            f"a {order.family} board has from 2 cells to {largest}x{largest}, not {size}"
        )
    return Recipe(
        f"size={size} density={order.density:g}",
        width * height,
        lambda rng: maker(rng, width, height, order.density),
    )


def _knotty(order: Order) -> Recipe:
    width, height = order.size
    if width * height >= KNOTTY_TOO_LARGE:
        raise UsageError(
            "a knotty board has fewer cells than 16x16, as larger ones come out easy, "
            f"not {width}x{height}; for large hard boards, generate relay"
        )
    return _grid(makers.knotty, order, MAX_CLIMBED_SIDE)


def _network(layout: Callable[[int], list[networks.RoomLayer]], order: Order) -> Recipe:
    layers, room = order.size[0], DEFAULT_ROOM if order.room is None else order.room
    if not SMALLEST_ROOM <= room <= LARGEST_ROOM:
        raise UsageError(f"a room's side is from {SMALLEST_ROOM} to {LARGEST_ROOM}, not {room}")
    # MAX_SIDE layers are already too many, so a larger network need not be built to refuse it.
    network = layout(min(layers, MAX_SIDE))
    return _within_limit(
        f"size={layers} room={room}",
        *networks.network_sides(network, room),
        lambda rng: networks.from_network(rng, network, room),
    )


def _gates(order: Order) -> Recipe:
    size, weighted = order.size[0], order.weighted
    attempt: Attempt
    if order.pigeonhole:
        sort, side = "pigeonhole=yes", gates.pigeonhole_height(size)
        attempt = partial(gates.pigeonhole, holes=size, weighted=weighted)
    else:
        sort = f"solvable={yes_or_no(order.solvable)}"
        side = gates.gates_height(size, round(gates.CLAUSES_PER_VARIABLE * size))
        attempt = partial(gates.gates, variables=size, solvable=order.solvable, weighted=weighted)
    return _within_limit(f"size={size} {sort} weighted={yes_or_no(weighted)}", side, side, attempt)


def _within_limit(parameters: str, width: int, height: int, attempt: Attempt) -> Recipe:
    if max(width, height) > MAX_SIDE:
        raise UsageError(
            f"a board with {parameters} is too large; the limit is {MAX_SIDE} x {MAX_SIDE}"
        )
    return Recipe(parameters, width * height, attempt)


def yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"


# fmt: off
FAMILIES = {
    "random": Family(
        "bricks, start and goal anywhere, as in the contest",
        partial(_grid, makers.random_board), size=20, density=0.3, attempts=5000,
    ),
    "deep": Family(
        "dense and solvable, from one corner to the opposite",
        partial(_grid, makers.deep), size=30, density=0.6, attempts=500, solvable=True,
    ),
    "knotty": Family("hill-climbed for a long game on a small grid", _knotty, size=7, density=0.6),
    "unsolvable": Family(
        "no number of throws wins, though a relaxed game does",
        partial(_grid, makers.unsolvable, largest=MAX_CLIMBED_SIDE),
        size=7, density=0.6, solvable=False,
    ),
    "relay": Family(
        "knotty rooms in series",
        partial(_network, networks.relay), size=4, options=["room"], unit="stages",
    ),
    "ladder": Family(
        "knotty rooms in a network of two lanes",
        partial(_network, networks.ladder), size=3, options=["room"], unit="layers",
    ),
    "gates": Family(
        "a CNF formula as a board", _gates, size=8, attempts=300,
        options=["solvable", "weighted", "formula", "pigeonhole"], unit="variables",
    ),
}
# fmt: on
