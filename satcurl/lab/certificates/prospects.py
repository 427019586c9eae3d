"""A guess at whether `prove` can certify an answer. `solve` calls it, so it imports little."""

from satcurl.puzzle.board import BRICK, Board

# Bricks times throws, up to which a proof took about a minute and 2 GiB at most.
MOST_WORK = 1_500_000
# The same if the horizon allows every brick to be broken, as the backward pass then prunes little.
MOST_WORK_WITHOUT_LIMIT = 350_000
# A board counts as separate rooms if the bricks of a row span at most this fraction of the width,
# on average. Rooms are proved one by one, so there can be any number of them.
MOST_SPAN_OF_A_ROOM = 1 / 16


def likely_provable(board: Board, throws: int | None, max_throws: int | None) -> bool:
    """`throws` is the answer at that throw limit, or None for -1."""
    horizon = throws or board.throw_limit(max_throws)
    most = MOST_WORK if horizon <= board.brick_count else MOST_WORK_WITHOUT_LIMIT
    if board.brick_count * horizon <= most:
        return True
    spans = sum(row.rfind(BRICK) - row.find(BRICK) for row in board.rows())
    return spans <= MOST_SPAN_OF_A_ROOM * board.width * board.height
