"""Boards that random ones seldom resemble, and on which shortcuts fail."""

from collections.abc import Iterator
from random import Random

from satcurl.lab.checking.sketch import Sketch
from satcurl.lab.families.makers import random_board
from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle import fewest_throws
from satcurl.puzzle.oracle_check import CONTEST_SIDE, CONTEST_THROWS

# Every shortest plan rests on the start three times. No plan can do so more often on any cell,
# since the stone stops there at most once along its row and once along its column.
THIRD_STOPS = [
    Board(["..G..", "..#..", "#.S##", ".#...", "...#."]),
    Board(["...G.", "..##.", "#..S#", "...#.", ".#.#."]),
    Board(["......", "...#..", "G.#...", "......", "#.S##.", "..#..."]),
]
# Found by hill climbing: it takes 10 throws, and has over 100,000 sequences of fewer.
LARGE_TREE = Board("""
    .#G######.###.######
    ###.#.#.###..#..#..#
    ####....#.....####.#
    ..#..##....##....#.#
    #.#......#.........#
    #.#.###....#..#.#..#
    ##.#.....####...#.##
    #......##.##...##.##
    ###.##.......#.####.
    #.#......#....#.#...
    #.#.##.#..S.###.#..#
    ##..#.....#.......##
    ##.#..#.#.#....#...#
    ##.#..###...#..#.##.
    #..#.#.....###.###..
    #...###..........##.
    #.#..##.###.###...#.
    #.###.#......#.#####
    ###...#.#..#.######.
    ..#.##.###.###..#.#.
""")
# After the throw D, the stone must not wait on row 3, column 1: the later steps do not list the
# brick beside it, though they list other cells of that row and that column.
WAITING_TRAP = Board(["S.....#", "..#....", ".#..#G.", "#......", "...#...", "#......"])
# Found by hill climbing: a throw crosses up to four broken bricks, and a plan would win by sliding
# through a brick that still stands among broken ones.
LONG_CROSSINGS = [
    Board(["....S..#", "#.......", "#..####G", ".#......"]),
    Board(["...#S.", "......", "#.#...", "..###G", ".#.#.."]),
]
STRIP_ROWS, STRIP_DENSITY, STRIPS_TO_CHOOSE_FROM = (1, 6), (0.03, 0.3), 60


def two_walls(distance: int) -> Board:
    """The stone can stop on two cells so far apart, and only one is in line with the goal.

    The bricks of the second row only allow longer plans, in which a wall could be hit twice.
    """
    return Board(["#" + ".S".ljust(distance + 1, ".") + "#", ".G".ljust(distance + 1, ".") + "##"])


def long_slides() -> Iterator[Board]:
    """Slides to the goal or a brick, as the first or second throw; and bouncing between walls."""
    for last in (CONTEST_SIDE // 2, CONTEST_SIDE - 2, CONTEST_SIDE - 1):
        for start, turn in (((1, 0), []), ((0, 0), [(2, 0)])):
            for goal, wall in (((1, last), []), ((0, last - 1), [(1, last)])):
                sketch = Sketch.around(start, goal, turn + wall)
                yield sketch.board()
                yield sketch._replace(rows=[*range(CONTEST_SIDE)]).board()
    for depth in range(1, CONTEST_THROWS // 2 + 1):
        yield Board([("G" + "#" * depth + "S").ljust(CONTEST_SIDE - depth, ".") + "#" * depth])


def sparse_strips(rng: Random, count: int) -> Iterator[Board]:
    """Most such boards are won at once or never, so each is the longest game among several."""
    for _ in range(count):
        rows, density = rng.randint(*STRIP_ROWS), rng.uniform(*STRIP_DENSITY)
        strips = (
            random_board(rng, CONTEST_SIDE, rows, density) for _ in range(STRIPS_TO_CHOOSE_FROM)
        )
        yield max(strips, key=lambda strip: fewest_throws(strip, CONTEST_THROWS) or 0)
