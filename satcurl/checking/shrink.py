"""Shrinking a failing board, in large steps first, until nothing more can be taken away."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from satcurl.checking.sketch import MOTIONS, Sketch, after_throws
from satcurl.checking.truth import shortest_plan
from satcurl.puzzle.board import Board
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
    """Shorter games, and boards with fewer lines or bricks, also ones that keep a symmetry."""
    yield from _shorter_games(board)
    sketch = Sketch.of(board)
    ends = sketch.start, sketch.goal
    rows = [row for row in sketch.rows if all(row != end[0] for end in ends)]
    columns = [column for column in sketch.columns if all(column != end[1] for end in ends)]
    bricks = sorted(sketch.bricks)
    tight = Sketch.around(*ends, bricks)
    yield tight.board()
    yield from (_without(sketch, some, ()) for some in chunks(rows))
    yield from (_without(sketch, (), some) for some in chunks(columns))
    yield from (sketch._replace(bricks=sketch.bricks - {*some}).board() for some in chunks(bricks))

    symmetries = [m for m in MOTIONS if {sketch.image(b, m) for b in bricks} == sketch.bricks]
    for motions in [*([motion] for motion in symmetries), symmetries]:
        if any("diagonal" in m or "quarter" in m for m in motions) and board.width != board.height:
            continue
        lines = [[(row, column) for column in sketch.columns] for row in rows]
        lines += [[(row, column) for row in sketch.rows] for column in columns]
        for line in lines if motions else []:
            images = sketch.orbit(line, motions)
            yield _without(
                sketch,
                [row for row in rows if all((row, c) in images for c in sketch.columns)],
                [column for column in columns if all((r, column) in images for r in sketch.rows)],
            )
        for brick in bricks if motions else []:
            yield sketch._replace(bricks=sketch.bricks - sketch.orbit([brick], motions)).board()


def _shorter_games(board: Board) -> Iterator[Board]:
    """The game without its first throws, or with the goal in place of a brick that it breaks."""
    plan = shortest_plan(board)
    moves, sketch = replay(board, plan).moves, Sketch.of(board)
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
