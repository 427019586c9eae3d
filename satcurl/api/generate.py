"""`satcurl.generate`."""

from collections.abc import Callable, Iterable
from typing import Any

from satcurl.api.common import PathLike, api_function, as_list, as_path, whole_number
from satcurl.errors import UsageError
from satcurl.lab.families.generator import generate_boards
from satcurl.puzzle.board import Board


@api_function
def generate(
    family: str | None = None,
    size: int | str | Iterable[int | str] = (),
    *,
    density: float | Iterable[float] = (),
    count: int | None = None,
    seed: int = 0,
    min_optimum: int | None = None,
    max_optimum: int | None = None,
    room: int | None = None,
    solvable: bool | None = None,
    weighted: bool | None = None,
    formula: PathLike | None = None,
    pigeonhole: bool = False,
    suite: str | None = None,
    output: PathLike | None = None,
    watch: Callable[[Board, int], None] = lambda board, total: None,
) -> list[Board]:
    """Seeded boards of a family ("random" unless given): `count` for each size and density.

    The options are those of `satcurl generate`. `suite` names a benchmark suite instead, which
    `family` may narrow. With `output`, the boards are also written to that contest file. `watch`
    is called with each board as it is made, and the number of boards.
    """
    numbers = {"count": count, "min_optimum": min_optimum, "max_optimum": max_optimum, "room": room}
    options: dict[str, Any] = {
        name: whole_number(value, name, 1) for name, value in numbers.items() if value is not None
    }
    flags = {"solvable": solvable, "weighted": weighted, "pigeonhole": pigeonhole}
    for name, flag in flags.items():
        if flag not in (True, False, None):
            raise UsageError(f"{name} must be True, False or None, not {flag!r}")
        if flag is not None:
            options[name] = bool(flag)
    if formula is not None:
        options["formula"] = str(as_path(formula, "formula"))
    options |= {"sizes": as_list(size), "densities": as_list(density)}
    options["seed"] = whole_number(seed, "seed")
    target = None if output is None else as_path(output, "output")
    return generate_boards(family, options, suite, target, watch)
