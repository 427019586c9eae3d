"""From a request for boards to the boards."""

from collections.abc import Callable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from satcurl.errors import UsageError
from satcurl.lab.families import suites
from satcurl.lab.families.batch import Batch
from satcurl.puzzle.board import Board
from satcurl.puzzle.writer import check_cells_fit, write_boards


def generate_boards(
    family: str | None,
    options: Mapping[str, Any],
    suite: str | None,
    output: Path | None,
    watch: Callable[[Board, int], None],
) -> list[Board]:
    """The boards of one Batch with these options, or those of a suite. They also go to `output`."""
    implies_gates = options.get("formula") is not None or options.get("pigeonhole")
    batch = Batch(family or ("gates" if implies_gates else "random"), **options)
    if suite is not None and batch.given_options():
        raise UsageError("a suite fixes its boards; only a family can be chosen with it")
    batches = [batch] if suite is None else suites.suite(suite, [family] if family else [])
    if output:
        check_cells_fit(sum(each.cells() for each in batches if each.family != "gates"))
    boards, total = [], sum(map(len, batches))
    for board in chain.from_iterable(batches):
        boards.append(board)
        watch(board, total)
    if output:
        write_boards(boards, output)
    return boards
