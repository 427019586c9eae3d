"""The kinds of cell, and what rows of them need to make a board."""

from collections.abc import Sequence

from satcurl.errors import InputError

ICE, BRICK, START, GOAL, OUTSIDE = range(5)
DRAWING = ".#SG"
MAX_SIDE = 2000


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise InputError(
            f"a board of {width} x {height} is too large; the limit is {MAX_SIDE} x {MAX_SIDE}"
        )


def check_rows(rows: Sequence[bytes]) -> None:
    """A board is a rectangle with one start and one goal."""
    if not rows:
        raise InputError("the board is empty")
    check_size(len(rows[0]), len(rows))
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(f"row {number} has {len(row)} cells, but row 1 has {len(rows[0])}")
    cells = b"".join(rows)
    for kind, name in ((START, "start"), (GOAL, "goal")):
        if (count := cells.count(kind)) != 1:
            found = f"{count} {name}s" if count else f"no {name}"
            raise InputError(f"the board has {found}; it needs one ({kind} or {DRAWING[kind]})")
