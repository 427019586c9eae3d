"""What pruning leaves at each step."""

from collections.abc import Iterator

from satcurl.pictures.plans import MOVING_PIXELS, STILL_PIXELS
from satcurl.pictures.scene import Scene, Shape
from satcurl.pictures.sheet import Sheet, View
from satcurl.reach.facts import Reach, Step

ORIGIN_FILL, TARGET_FILL = "#2f8be6", "#f0932b"
LEGEND = "Blue: the stone may be here before the throw. Orange: the throw may break this brick."
STEP_MS = 700


def pruning_picture(reach: Reach, headline: str) -> Scene:
    pixels = STILL_PIXELS * (3 if reach.horizon > 30 else 2) * 3 // 8
    sheet = Sheet(reach.board, _focus(reach), reach.horizon, [headline, LEGEND], pixels)
    shapes: list[Shape] = []
    for view, step in zip(sheet.views, reach):
        shapes += _facts(view, step)
        if reach.horizon > 1:
            shapes.append(view.caption(_count(step)))
    return sheet.scene(shapes)


def pruning_frames(reach: Reach, headline: str) -> Iterator[tuple[Scene, int]]:
    focus = _focus(reach)
    for step in reach:
        sheet = Sheet(reach.board, focus, 1, [headline, LEGEND, _count(step)], MOVING_PIXELS)
        yield sheet.scene(_facts(sheet.views[0], step)), STEP_MS


def _focus(reach: Reach) -> list[int]:
    return list({cell for step in reach for cell in step.origins})


def _count(step: Step) -> str:
    return f"throw {step.t + 1}: {len(step.origins)} cell{'' if len(step.origins) == 1 else 's'}"


def _facts(view: View, step: Step) -> list[Shape]:
    targets = {brick for brick, _ in step.hits}
    both = view.squares(targets.intersection(step.origins), ORIGIN_FILL)
    # A broken brick's cell can be an origin too, and then shows both colours.
    halves = both._replace(boxes=[(x, y, w / 2, h) for x, y, w, h in both.boxes])
    painted = [view.squares(step.origins, ORIGIN_FILL), view.squares(targets, TARGET_FILL), halves]
    return [*view.floor(), *painted, *view.start_and_goal()]
