"""Saving pictures in the format that the file's name asks for."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from satcurl.errors import UsageError
from satcurl.pictures.arrows import plan_animation, plan_picture
from satcurl.pictures.figure import DrawnBoard, Figure
from satcurl.pictures.pruned_steps import PrunedStep, pruning_animation, pruning_picture
from satcurl.pictures.scene import Animation, Scene
from satcurl.runtime.files import as_path, write_atomically

SUFFIXES = (".svg", ".pdf", ".png", ".gif")


def check_format(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise UsageError(f"cannot draw {path}: the name must end in .pdf, .svg, .png or .gif")
    return suffix


def save_figure(figure: Figure, path: str | os.PathLike[str]) -> None:
    _save(
        as_path(path, "a picture's name"),
        partial(plan_picture, figure),
        partial(plan_animation, figure),
    )


def save_pruning(board: DrawnBoard, steps: list[PrunedStep], headline: str, path: Path) -> None:
    subject = board, steps, headline
    _save(path, partial(pruning_picture, *subject), partial(pruning_animation, *subject))


def _save(path: Path, still: Callable[[], Scene], moving: Callable[[], Animation]) -> None:
    suffix = check_format(path)
    if suffix == ".svg":
        data = still().svg().encode()
    elif suffix == ".gif":
        from satcurl.pictures.gif import to_gif

        data = to_gif(moving())
    else:
        from satcurl.pictures.converter import to_pdf, to_png

        data = (to_pdf if suffix == ".pdf" else to_png)(still().svg())
    try:
        write_atomically(path, data)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
