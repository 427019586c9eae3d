"""Shrinking a failing board, in large steps first, until nothing more can be taken away."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, product
from typing import TypeVar

from satcurl.lab.checking.long_games import corridor
from satcurl.lab.checking.sketch import MOTIONS, OF_SQUARES, Sketch, after_throws
from satcurl.lab.checking.truth import shortest_plan
from satcurl.puzzle.board import Board
from satcurl.puzzle.oracle_check import CONTEST_THROWS
from satcurl.puzzle.replay import replay

Case = TypeVar("Case")
Failure = TypeVar("Failure")
Item = TypeVar("Item")


def shrink(
    case: Case,
    failure: Failure,
    simpler: Callable[[Case], Iterable[Case]],
    fails: Callable[[Case], Failure | None],
    cost: Callable[[Case], float],
    budget: float,
) -> tuple[Failure, bool]:
    """The failure of the smallest case found, and whether no simpler one was left untried."""
    tried = {case}
    while True:
        for candidate in simpler(case):
            if candidate in tried:
                continue
            if (budget := budget - cost(candidate)) < 0:
                return failure, False
            tried.add(candidate)
            if found := fails(candidate):
                case, failure = candidate, found
                break
        else:
            return failure, True


def chunks(items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    """All the items, then their halves, their quarters and so on, down to single ones."""
    size = len(items)
    while size:
        yield from (items[first : first + size] for first in range(0, len(items), size))
        size = (size + 1) // 2 if size > 1 else 0


def simpler_boards(board: Board) -> Iterator[Board]:
    """Shorter games, and boards with fewer rows, columns or bricks."""
    sketch = Sketch.of(board)
    ends, bricks = (sketch.start, sketch.goal), sorted(sketch.bricks)
    rows = [row for row in sketch.rows if all(row != end[0] for end in ends)]
    columns = [column for column in sketch.columns if all(column != end[1] for end in ends)]
    yield Sketch.around(*ends, bricks).board()
    # A fault may need a symmetry, which only changes on all sides at once keep.
    symmetries = _symmetries(sketch)
    for motions in [symmetries, *([motion] for motion in symmetries)] if symmetries else []:
        yield from _symmetric_changes(sketch, motions, rows, columns)
    yield from _shorter_games(board)
    yield from (_without(sketch, some, ()) for some in chunks(rows))
    yield from (_without(sketch, (), some) for some in chunks(columns))
    yield from (sketch._replace(bricks=sketch.bricks - {*some}).board() for some in chunks(bricks))


def _symmetries(sketch: Sketch) -> list[str]:
    """The motions that leave the bricks as they are. A single line of cells has none to keep."""
    if min(len(sketch.rows), len(sketch.columns)) == 1:
        return []
    return [
        motion
        for motion in MOTIONS
        if (len(sketch.rows) == len(sketch.columns) or motion not in OF_SQUARES)
        and all(sketch.image(brick, motion) in sketch.bricks for brick in sketch.bricks)
    ]


def _symmetric_changes(
    sketch: Sketch, motions: list[str], rows: list[int], columns: list[int]
) -> Iterator[Board]:
    """Without one of the rows, columns or bricks, and without its images."""
    lines = chain(
        (product([row], sketch.columns) for row in rows),
        (product(sketch.rows, [column]) for column in columns),
    )
    for line in lines:
        images = sketch.orbit(line, motions)
        yield _without(
            sketch,
            [row for row in rows if images.issuperset(product([row], sketch.columns))],
            [column for column in columns if images.issuperset(product(sketch.rows, [column]))],
        )
    for brick in sorted(sketch.bricks):
        yield sketch._replace(bricks=sketch.bricks - sketch.orbit([brick], motions)).board()


def _shorter_games(board: Board) -> Iterator[Board]:
    """The game without its first throws, or with the goal in place of a brick that it breaks."""
    plan = shortest_plan(board)
    moves, sketch = replay(board, plan).moves, Sketch.of(board)
    # If only the game's length matters, this saves a long way down.
    if len(plan) > CONTEST_THROWS and min(board.width, board.height) > 1:
        yield corridor(len(plan))
    cut = len(plan) // 2
    while cut:
        yield after_throws(board, plan[:cut])
        goal = board.position(moves[-1 - cut].brick or board.goal)
        yield sketch._replace(goal=goal, bricks=sketch.bricks - {goal}).board()
        cut //= 2


def _without(sketch: Sketch, rows: Sequence[int], columns: Sequence[int]) -> Board:
    return sketch._replace(
        rows=sorted({*sketch.rows} - {*rows}), columns=sorted({*sketch.columns} - {*columns})
    ).board()
