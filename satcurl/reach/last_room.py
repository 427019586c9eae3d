"""The last room: bricks around the goal that few lines lead to, and the game on them alone.

In that game the room's bricks are exact, and every other brick counts as both there and gone. The
stone is *away* at the start and after it hits another brick; from there it can be thrown at the
room from any cell on which it could then rest.

Soundness. Follow a real plan, and forget all bricks outside the room. Each throw is then one of the
throws below, whichever bricks make up the room. So no plan is shorter than that game's shortest.
"""

from collections.abc import Iterator
from functools import cache

from satcurl.puzzle.board import BRICK, DIRECTIONS, DOWN, GOAL, OUTSIDE, RIGHT, UP, Board
from satcurl.reach.facts import Reach, Step, Throw
from satcurl.runtime.limits import Limits

# A room with more bricks is hardly easier than its board, and more doors make its bound too low.
MOST_BRICKS, SHARE_OF_BRICKS, MOST_DOORS = 64, 0.2, 4
AWAY = 0  # as a throw's origin or target; no stone or brick is ever on this cell
RowOrColumn = tuple[int, int]  # a row (RIGHT) or a column (DOWN), and its number


def last_room(board: Board) -> set[int]:
    """The bricks of the last room, or none if the board has no such room.

    A line through the goal or the room is a door until the room holds all the bricks on it and
    beside it. The door that takes the fewest bricks is closed first, and the room with the most
    bricks per door is kept.
    """

    @cache
    def bricks_along(line: RowOrColumn) -> set[int]:
        d, number = line
        length = board.width if d == RIGHT else board.height
        beside = (number - 1, number, number + 1)
        places = ((n, i) if d == RIGHT else (i, n) for n in beside for i in range(length))
        return {cell for place in places if board.grid[cell := board.cell(*place)] == BRICK}

    def lines_through(cell: int) -> Iterator[RowOrColumn]:
        return zip((RIGHT, DOWN), board.position(cell))

    room: set[int] = set()
    best, best_ratio = set(room), 0.0
    doors = set(lines_through(board.goal))
    while doors:
        room |= min((bricks_along(door) - room for door in sorted(doors)), key=len)
        if len(room) > min(MOST_BRICKS, SHARE_OF_BRICKS * board.brick_count):
            break
        lines = {line for cell in (board.goal, *room) for line in lines_through(cell)}
        doors = {line for line in lines if not bricks_along(line) <= room}
        if 0 < len(doors) <= MOST_DOORS and len(room) / len(doors) > best_ratio:
            best, best_ratio = set(room), len(room) / len(doors)
    return best


def room_throws(board: Board, room: set[int]) -> list[Throw]:
    """Every throw of the game on the room's bricks, that from AWAY to AWAY included."""
    targets = [*sorted(room), board.goal]
    throws = [Throw(AWAY, UP, (), AWAY)]
    throws += [each for t in targets for d in DIRECTIONS for each in _way_in(board, room, t, d)]
    stops = set()
    for throw in throws:
        if throw.target in room:
            stop = throw.target - board.offsets[throw.direction]
            if stop not in stops:
                stops.add(stop)
                throws += [each for d in DIRECTIONS for each in _throws(board, room, stop, d)]
    return throws


class RoomReach(Reach):
    """The game on the room's bricks, unrolled for the encoding `throws`.

    `opening` has the first step at which some entrances can be hit; the others can from step 1. An
    encoding knows no "away", so each step has a cell for it beyond the board, among bricks.
    """

    def __init__(
        self,
        board: Board,
        throws: list[Throw],
        opening: dict[int, int],
        horizon: int,
        limits: Limits,
    ) -> None:
        self._throws: list[list[Throw]] = []
        steps, origins, broken = [], {board.start}, set[int]()
        away, last_opening = board.start, max(opening.values())
        for t in range(horizon):
            made, away_after = [], (t + 2) * len(board.grid)
            for origin, d, crossed, target in throws:
                cell = away if origin == AWAY else origin
                is_here = cell in origins and (t > 0 or origin == AWAY)
                if not is_here or not broken.issuperset(crossed):
                    continue
                if target != AWAY and t >= opening.get(target, 1):
                    made.append(Throw(cell, d, crossed, target))
                # Throws from away to away only pass the time until all entrances are open.
                elif target == AWAY and (origin != AWAY or t < last_opening):
                    made.append(Throw(cell, d, crossed, away_after + board.offsets[d]))
            ends = {(throw.target, throw.direction) for throw in made}
            wins = {end for end in ends if end[0] == board.goal}
            stops = {brick - board.offsets[d] for brick, d in ends - wins}
            steps.append(Step(t, origins, ends - wins, (), wins, stops))
            self._throws.append(made)
            broken.update(brick for brick, _ in ends)
            origins, away = stops, away_after
        super().__init__(board, steps, limits)

    def throws(self, step: Step) -> list[Throw]:
        return self._throws[step.t]


def _way_in(board: Board, room: set[int], target: int, d: int) -> Iterator[Throw]:
    """Throws from the nearest cell of the line on which the stone can be away."""
    grid, offset = board.grid, board.offsets[d]
    stop = target if target == board.goal else target - offset
    cell, crossed = target - offset, []
    while grid[cell] not in (OUTSIDE, GOAL):
        if cell in room:
            crossed.append(cell)
        neighbours = (cell + each for each in board.offsets)
        beside_another = any(grid[other] == BRICK and other not in room for other in neighbours)
        if cell != stop and (beside_another or cell == board.start):
            yield Throw(AWAY, d, tuple(crossed), target)
            return
        cell -= offset


def _throws(board: Board, room: set[int], origin: int, d: int) -> Iterator[Throw]:
    grid, offset = board.grid, board.offsets[d]
    cell, has_left = origin + offset, False
    crossed: list[int] = []
    while grid[cell] not in (OUTSIDE, GOAL):
        if cell in room:
            if cell - offset != origin:
                yield Throw(origin, d, tuple(crossed), cell)
            crossed.append(cell)
        elif grid[cell] == BRICK and cell - offset != origin and not has_left:
            has_left = True
            yield Throw(origin, d, tuple(crossed), AWAY)
        cell += offset
    if cell == board.goal:
        yield Throw(origin, d, tuple(crossed), cell)
