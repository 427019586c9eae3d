"""Pictures of what pruning leaves at each step."""

from typing import NamedTuple

from satcurl.pictures.arrows import MOVING_PIXELS, STILL_PIXELS
from satcurl.pictures.figure import DrawnBoard
from satcurl.pictures.scene import Animation, Frame, Scene, Shape
from satcurl.pictures.sheet import STOP_FILL, Sheet, View

TARGET_FILL = "#f0932b"
LEGEND = "Blue: the stone may be here before the throw. Orange: the throw may break this brick."
STEP_MS = 700


class PrunedStep(NamedTuple):
    """For one throw, the cells that it may start from and the bricks that it may break."""

    throw: int
    origins: set[int]
    targets: set[int]


def pruning_picture(board: DrawnBoard, steps: list[PrunedStep], headline: str) -> Scene:
    pixels = STILL_PIXELS * (3 if len(steps) > 30 else 2) * 3 // 8
    text = [headline, LEGEND]
    sheet = Sheet(board, _focus(steps), len(steps), text, pixels, captions=True)
    shapes: list[Shape] = []
    for view, step in zip(sheet.views, steps):
        shapes += view.floor() + _facts(view, step)
    return sheet.scene(shapes)


def pruning_animation(board: DrawnBoard, steps: list[PrunedStep], headline: str) -> Animation:
    sheet = Sheet(board, _focus(steps), 1, [headline, LEGEND], MOVING_PIXELS, captions=True)
    (view,) = sheet.views
    frames = [Frame([], _facts(view, step), STEP_MS) for step in steps]
    return Animation(sheet.scene(view.floor()), frames)


def _focus(steps: list[PrunedStep]) -> set[int]:
    return {cell for step in steps for cell in step.origins}


def _count(step: PrunedStep) -> str:
    return f"throw {step.throw}: {len(step.origins)} cell{'' if len(step.origins) == 1 else 's'}"


def _facts(view: View, step: PrunedStep) -> list[Shape]:
    _, origins, targets = step
    # A broken brick's cell can be an origin too, and then shows both colours.
    halves = view.squares(targets & origins, STOP_FILL, share=0.5)
    painted = [view.squares(origins, STOP_FILL), view.squares(targets, TARGET_FILL), halves]
    return [*painted, *view.start_and_goal(), view.caption(_count(step))]
