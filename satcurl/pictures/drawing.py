"""From a board, a plan or a result to a picture file."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from satcurl.errors import UsageError
from satcurl.pictures.plans import plan_frames, plan_picture
from satcurl.pictures.pruning import pruning_frames, pruning_picture
from satcurl.pictures.scene import Scene
from satcurl.pictures.svg import to_svg
from satcurl.puzzle.board import Board
from satcurl.reach.facts import Reach
from satcurl.runtime.files import write_atomically

if TYPE_CHECKING:
    from satcurl.solving.result import Result

SUFFIXES = (".svg", ".png", ".gif")
MOST_PRUNING_CELLS = 3_000_000


def check_format(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise UsageError(f"cannot draw {os.fspath(path)}: the name must end in .svg, .png or .gif")
    return suffix


def save_plan(board: Board, plan: str | None, headline: str, path: Path) -> None:
    subject = board, plan, headline
    _save(path, partial(plan_picture, *subject), partial(plan_frames, *subject))


def save_pruning(reach: Reach, headline: str, path: Path) -> None:
    if reach.horizon * reach.board.width * reach.board.height > MOST_PRUNING_CELLS:
        raise UsageError(
            f"the pruning picture is too large; the limit is {MOST_PRUNING_CELLS:,} cells x steps"
        )
    _save(path, partial(pruning_picture, reach, headline), partial(pruning_frames, reach, headline))


def plan_svg(board: Board, plan: str | None = None, headline: str = "") -> str:
    return to_svg(plan_picture(board, plan, headline))


def headline_of(result: "Result") -> str:
    if result.plan:
        proved = "the fewest" if result.decided else f"at least {result.lower_bound} needed"
        return f"{describe_plan(result.plan)} ({proved})"
    if result.decided:
        limit = result.config["max_throws"]
        return "No plan wins" + ("" if limit is None else f" within {limit} throws")
    return f"Undecided: {result.reason}"


def describe_plan(plan: str) -> str:
    groups = " ".join(plan[first : first + 10] for first in range(0, len(plan), 10))
    return f"{len(plan)} throw{'' if len(plan) == 1 else 's'}: {groups}"


def _save(
    path: Path, still: Callable[[], Scene], frames: Callable[[], Iterable[tuple[Scene, int]]]
) -> None:
    suffix = check_format(path)
    if suffix == ".svg":
        write_atomically(path, to_svg(still()))
        return
    from satcurl.pictures.raster import to_gif, to_png

    write_atomically(path, to_png(still()) if suffix == ".png" else to_gif(frames()))
