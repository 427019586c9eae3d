"""Playing a plan under the rules."""

from typing import NamedTuple

from satcurl.puzzle.board import BRICK, GOAL, ICE, LETTERS, OUTSIDE, Board


class Move(NamedTuple):
    """One throw as played. `brick` is the brick that it broke, if any."""

    origin: int
    direction: int
    stop: int
    brick: int | None


class Replay(NamedTuple):
    """The throws that were played, and why they do not win (None if they do)."""

    moves: list[Move]
    fault: str | None


def replay(board: Board, plan: str) -> Replay:
    grid = bytearray(board.grid)
    stone = board.start
    moves: list[Move] = []

    def failed(number: int, why: str) -> Replay:
        return Replay(moves, f"throw {number} ({plan[number - 1]}) {why}")

    for number, letter in enumerate(plan, 1):
        if letter not in LETTERS:
            return failed(number, "is not one of U, R, D and L")
        if stone == board.goal:
            return failed(number, "comes after the stone has reached the goal")
        direction = LETTERS.index(letter)
        offset = board.offsets[direction]
        ahead = stone + offset
        if grid[ahead] == BRICK:
            return failed(number, f"from {place(board, stone)} aims at a brick that touches it")
        while grid[ahead] == ICE:
            ahead += offset
        if grid[ahead] == OUTSIDE:
            moves.append(Move(stone, direction, ahead, None))
            return failed(number, f"from {place(board, stone)} slides off the board")
        if grid[ahead] == GOAL:
            moves.append(Move(stone, direction, ahead, None))
        else:
            grid[ahead] = ICE
            moves.append(Move(stone, direction, ahead - offset, ahead))
        stone = moves[-1].stop
    if stone != board.goal:
        ends = f"after throw {len(plan)} the stone rests at {place(board, stone)}, not on the goal"
        return Replay(moves, ends)
    return Replay(moves, None)


def place(board: Board, cell: int) -> str:
    row, column = board.position(cell)
    return f"row {row + 1}, column {column + 1}"
