"""What a generated board's name says: its family, its parameters and its optimum."""

import re

from satcurl.lab.families.catalog import FAMILIES
from satcurl.puzzle.board import Board

_OPTIMUM = re.compile(r"(?:^|\s)optimum=(-1|[1-9][0-9]{0,8})$")
_ORIGIN = re.compile(rf"({'|'.join(map(re.escape, FAMILIES))})((?: \w+=\S+)+)")


def known_optimum(board: Board) -> int | None:
    """The `optimum=N` that ends the board's name, or None if there is none.

    It holds with no throw limit, and is -1 if no number of throws wins.
    """
    match = _OPTIMUM.search(board.name or "")
    return int(match[1]) if match else None


def origin_of(board: Board) -> tuple[str, dict[str, str]] | None:
    """The family and the parameters that the board was generated from."""
    if not (match := _ORIGIN.fullmatch(_OPTIMUM.sub("", board.name or ""))):
        return None
    return match[1], dict(pair.split("=", 1) for pair in match[2].split())
