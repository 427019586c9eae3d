"""The boards that crosscheck uses. Each kind opens with boards that are quick and varied."""

from collections.abc import Iterable, Iterator
from itertools import chain, cycle, filterfalse, islice, zip_longest
from random import Random
from typing import NamedTuple

from satcurl.lab.checking.extremes import (
    LARGE_TREE,
    LONG_CROSSINGS,
    THIRD_STOPS,
    WAITING_TRAP,
    long_slides,
    sparse_strips,
    two_walls,
)
from satcurl.lab.checking.long_games import corridor, long_game, remaining_games
from satcurl.lab.checking.sketch import orientations
from satcurl.lab.checking.symmetric import symmetric_boards
from satcurl.lab.families.batch import Batch
from satcurl.lab.families.makers import every_board, random_board
from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.oracle_check import CONTEST_SIDE, CONTEST_THROWS

TINY_SIZES = [
    (2, 1), (1, 2), (3, 1), (1, 3), (2, 2), (4, 1), (1, 4), (5, 1), (1, 5), (3, 2), (2, 3),
]  # fmt: skip
# Corridors give a game of every optimum up to this.
LONGEST_CORRIDOR = 24
LONG_GAMES = [20, 55, 120, 300]
# Powers of two, as a coordinate with too few bits confuses cells that are so far apart.
WALL_DISTANCES = [16, 32, 64]
RELAY_STAGES, RELAY_ROOM = [3, 8], 4


class Suite(NamedTuple):
    name: str
    boards: list[Board]
    max_throws: int | None
    own: bool = False  # the user's boards
    opening: int = 0  # how many boards are tried before the next suite gets a turn; 0 is all


def suites(count: int, seed: int) -> Iterator[Suite]:
    """`count` random boards, and the other kinds in proportion. Each is made in its turn."""
    rng = Random(seed)
    yield Suite("tiny", _mixed(_tiny(), 2), None, opening=50)
    boards = _in_turns(
        _mixed([_random(rng, 3, 7) for _ in range(count)], 3),
        _in_turns(*(orientations(two_walls(each))[::4] for each in WALL_DISTANCES)),
        orientations(WAITING_TRAP),
        _in_turns(*(orientations(each)[::4] for each in LONG_CROSSINGS)),
    )
    boards += _contest_sized(rng, 1 + count // 40)
    yield Suite("random", boards, CONTEST_THROWS, opening=16)
    boards = list(symmetric_boards(rng, 1 + count // 200))
    Random(seed).shuffle(boards)
    yield Suite("symmetric", boards, CONTEST_THROWS, opening=4)
    yield Suite("unsolvable", _small("unsolvable", 1 + count // 40, seed), None, opening=1)

    knotty = _small("knotty", 1 + count // 100, seed)
    boards = _in_turns(
        map(corridor, range(CONTEST_THROWS, LONGEST_CORRIDOR + 1)),
        [long_game(rng, room, throws) for room, throws in zip(cycle(knotty), LONG_GAMES)],
        knotty,
        Batch("relay", RELAY_STAGES, count=1 + count // 400, seed=seed, room=RELAY_ROOM),
    )
    yield Suite("long games", boards, None, opening=2)


def contest_suites(count: int, seed: int) -> Iterator[Suite]:
    """Boards for a contest solution, all within the contest's limits."""
    rng = Random(seed)
    yield Suite("tiny", [board for board in _tiny() if fits_the_contest(board)], CONTEST_THROWS)
    games = [*map(corridor, range(1, CONTEST_THROWS + 3))]
    for board in _small("knotty", 1 + count // 100, seed):
        games += islice(remaining_games(board), CONTEST_THROWS - 2, CONTEST_THROWS + 2)
    yield Suite("near the limit", _turned(games), CONTEST_THROWS)
    yield Suite("third stops", _turned(THIRD_STOPS), CONTEST_THROWS)
    yield Suite("long slides", _turned(long_slides()), CONTEST_THROWS)
    # Sizes go up and down, so that what a program keeps from a larger board shows.
    boards = [_random(rng, 2, rng.choice([5, 8, 12])) for _ in range(3 * count)]
    yield Suite("random", boards, CONTEST_THROWS)
    yield Suite("full size", _contest_sized(rng, 1 + count // 4), CONTEST_THROWS)
    yield Suite("sparse strips", _turned(sparse_strips(rng, 1 + count // 4)), CONTEST_THROWS)
    yield Suite("large search trees", _turned([LARGE_TREE]), CONTEST_THROWS)


def fits_the_contest(board: Board) -> bool:
    return board.width >= 2 and max(board.width, board.height) <= CONTEST_SIDE


def _turned(boards: Iterable[Board]) -> list[Board]:
    """In every orientation that the contest allows, since a program's four directions differ."""
    turned = dict.fromkeys(each for board in boards for each in orientations(board))
    return list(filter(fits_the_contest, turned))


def _tiny() -> list[Board]:
    return [board for size in TINY_SIZES for board in every_board(*size)]


def _mixed(boards: list[Board], throws: int) -> list[Board]:
    """Smallest first, but every other board is one that takes so many throws or more to win.

    Such boards are few, and they show the most faults.
    """
    boards = sorted(boards, key=lambda board: board.width * board.height)
    is_long = {board: (fewest_throws(board, CONTEST_THROWS) or 0) >= throws for board in boards}
    return _in_turns(filterfalse(is_long.get, boards), filter(is_long.get, boards))


def _in_turns(*kinds: Iterable[Board]) -> list[Board]:
    return [board for board in chain(*zip_longest(*kinds)) if board is not None]


def _random(rng: Random, smallest: int, largest: int) -> Board:
    width, height = rng.randint(smallest, largest), rng.randint(smallest, largest)
    return random_board(rng, width, height, rng.uniform(0.25, 0.65))


def _contest_sized(rng: Random, count: int) -> list[Board]:
    shapes = cycle([(CONTEST_SIDE, CONTEST_SIDE), (CONTEST_SIDE, 9), (9, CONTEST_SIDE)])
    return [random_board(rng, *shape, rng.uniform(0.1, 0.5)) for shape in islice(shapes, count)]


def _small(family: str, count: int, seed: int) -> list[Board]:
    return list(Batch(family, ["5x5", "6x5"], count=count, seed=seed))
