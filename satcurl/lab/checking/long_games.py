"""Games of any length with so few positions that search lists their plans."""

from collections.abc import Iterator
from random import Random

from satcurl.lab.checking.sketch import Place, Sketch, after_throws, orientations
from satcurl.lab.checking.truth import shortest_plan
from satcurl.puzzle.board import Board


def corridor(throws: int) -> Board:
    return Board(["S." + "#" * (throws - 1) + "G"])


def remaining_games(board: Board) -> Iterator[Board]:
    """What is left along a shortest plan: a game of each optimum from 1 to the board's own."""
    plan = shortest_plan(board)
    return (after_throws(board, plan[:played]) for played in reversed(range(len(plan))))


def long_game(rng: Random, knotty: Board, throws: int) -> Board:
    """A forced way of at least so many throws, and then a room with the bricks of `knotty`.

    The way goes down some stairs and back up through the first brick that it broke, so a model
    must remember that brick for long. In the room, at its last steps, it has choices to get wrong.

                  #
                  ^ > > > > > > room
              S > #
                v ^
                v > > # #
                # ^   v
                  ^   v
                # < < <
                      #
    """
    bricks: list[Place] = [(0, 2)]
    row, column = 0, 1
    while len(bricks) < throws:
        down, right = rng.randint(2, 6), rng.randint(2, 6)
        bricks += [(row + 3 + step, column) for step in range(down)]
        row += down + 1
        bricks += [(row, column + 3 + step) for step in range(right)]
        column += right + 1
    room = _hardest_entry(knotty)
    top, left = -len(room.rows) - 1, column + 3
    bricks += [(row + 4, column), (row + 3, 1), (top + room.start[0] - 1, 2)]
    goal, *inside = ((top + r, left + c) for r, c in [room.goal, *room.bricks])
    return rng.choice(orientations(Sketch.around((0, 0), goal, bricks + inside).board()))


def _hardest_entry(board: Board) -> Sketch:
    """The board, turned and entered along a row from the left so that the game is longest."""
    rooms = [
        sketch._replace(columns=[-2, -1, *sketch.columns], start=(row, -2))
        for sketch in map(Sketch.of, orientations(board))
        for row in sketch.rows
    ]
    return max(rooms, key=lambda room: len(shortest_plan(room.board())))
