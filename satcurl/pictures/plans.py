"""A plan as numbered arrows: one still picture, or the frames of an animation."""

import math
from collections.abc import Iterator

from satcurl.pictures.scene import Disc, Point, Polygon, Scene, Shape, Stroke
from satcurl.pictures.sheet import INK, SMALL_CELL, Sheet, View
from satcurl.puzzle.board import LEFT, RIGHT, Board
from satcurl.puzzle.replay import Move, replay

# Dark enough for white numbers, and distinct from one throw to the next.
COLOURS = ("#0b63b6", "#d1600a", "#7b3fb0", "#0a8085", "#b3266f", "#6b6b00")
HEADINGS = ((0, -1), (1, 0), (0, 1), (-1, 0))
STILL_PIXELS, MOVING_PIXELS = 2000, 1000
SMALL_SIDE, MOST_PANELS = 20, 12
TRAIL = 4
SLIDE_MS, REST_MS, END_MS = 70, 420, 2200


def plan_picture(board: Board, plan: str | None, headline: str) -> Scene:
    moves = replay(board, plan).moves if plan else []
    panels = _panels(board, moves)
    pixels = STILL_PIXELS if len(panels) == 1 else STILL_PIXELS * 3 // 4
    sheet = Sheet(board, _focus(moves), len(panels), [headline], pixels)
    shapes: list[Shape] = []
    for view, panel in zip(sheet.views, panels):
        shapes += _throws(view, moves, panel)
        if len(panels) > 1:
            shapes.append(view.caption(f"throws {panel.start + 1}-{panel.stop}"))
            shapes += _stone(view, view.centre(moves[panel.start].origin)) if panel.start else []
    return sheet.scene(shapes)


def plan_frames(board: Board, plan: str | None, headline: str) -> Iterator[tuple[Scene, int]]:
    """The stone slides with its last few throws behind it, or on a large board with all."""
    moves = replay(board, plan).moves if plan else []
    sheet = Sheet(board, _focus(moves), 1, [headline], MOVING_PIXELS)
    (view,) = sheet.views

    def frame(done: int, stone: Point) -> Scene:
        trail = range(max(0, done - TRAIL) if view.size >= SMALL_CELL else 0, done)
        return sheet.scene(_throws(view, moves, trail) + _stone(view, stone))

    yield frame(0, view.centre(board.start)), 2 * REST_MS
    in_between = 3 if len(moves) <= 20 else 1 if len(moves) <= 45 else 0
    for done, move in enumerate(moves):
        (x, y), (to_x, to_y) = view.centre(move.origin), view.centre(move.stop)
        for part in range(1, in_between + 1):
            share = part / (in_between + 1)
            yield frame(done, (x + (to_x - x) * share, y + (to_y - y) * share)), SLIDE_MS
        yield frame(done + 1, (to_x, to_y)), END_MS if done + 1 == len(moves) else REST_MS


def _focus(moves: list[Move]) -> list[int]:
    return [move.stop for move in moves]


def _broken(moves: list[Move]) -> list[int]:
    return [move.brick for move in moves if move.brick is not None]


def _throws(view: View, moves: list[Move], numbers: range) -> list[Shape]:
    earlier, shown = moves[: numbers.start], moves[numbers.start : numbers.stop]
    return view.floor(_broken(shown), _broken(earlier)) + _arrows(view, shown, numbers)


def _stone(view: View, centre: Point) -> list[Shape]:
    radius = max(view.size * 0.2, 4)
    return [Disc(centre, radius + 1.5, "#ffffff"), Disc(centre, radius, INK)]


def _panels(board: Board, moves: list[Move]) -> list[range]:
    """Runs of throws. A long game that doubles back on a small board gets a panel for each."""
    count = len(moves)
    if max(board.width, board.height) > SMALL_SIDE or count <= 10 or not any(_lanes(board, moves)):
        return [range(count)]
    panels = min(MOST_PANELS, math.ceil(count / max(6, min(board.width, board.height) * 3 // 4)))
    return [range(n * count // panels, (n + 1) * count // panels) for n in range(panels)]


def _lanes(board: Board, moves: list[Move]) -> list[int]:
    """For each throw, the first lane that no earlier one uses on any of its stretches."""
    taken: dict[tuple[int, int], set[int]] = {}
    lanes = []
    for move in moves:
        step = abs(board.offsets[move.direction])
        low, high = sorted((move.origin, move.stop))
        stretches = [taken.setdefault((cell, step), set()) for cell in range(low, high, step)]
        lanes.append(min(set(range(len(moves))).difference(*stretches)))
        for stretch in stretches:
            stretch.add(lanes[-1])
    return lanes


def _arrows(view: View, moves: list[Move], numbers: range) -> list[Shape]:
    """Arrows side by side in lanes, each with its number on the brick that it breaks."""
    lanes = _lanes(view.board, moves)
    width = max(min(3, view.size / 2 + 1), view.size * 0.07)
    spacing = view.size * min(0.3, 0.8 / (1 + max(lanes, default=0)))
    # Lanes lie at 0, +1, -1, +2, ... spacings from the middle of the cells.
    shifts = [(lane + 1) // 2 * (1 if lane % 2 else -1) * spacing for lane in lanes]
    lines: list[Shape] = []
    badges = view.start_and_goal()
    for number, move, shift in zip(numbers, moves, shifts):
        colour = COLOURS[number % len(COLOURS)]
        (dx, dy), head = HEADINGS[move.direction], width * 3
        shift_x, shift_y = (0.0, shift) if move.direction in (LEFT, RIGHT) else (shift, 0.0)
        origin, (x, y) = view.centre(move.origin), view.centre(move.stop)
        # The tip stops at the brick's edge, or short of the goal's badge.
        reach = view.size * 0.45 if move.brick is not None else -view.badge_radius
        tip_x, tip_y = x + shift_x + dx * reach, y + shift_y + dy * reach
        base_x, base_y = tip_x - dx * head, tip_y - dy * head
        tail = origin[0] + shift_x, origin[1] + shift_y
        wing_x, wing_y = dy * head * 0.55, dx * head * 0.55
        wings = [(base_x + wing_x, base_y + wing_y), (base_x - wing_x, base_y - wing_y)]
        lines += [
            Stroke([origin, tail, (base_x, base_y)], colour, width),
            Polygon([(tip_x, tip_y), *wings], colour),
            Disc(origin, width * 1.1, colour),
        ]
        if move.brick is not None:
            badges += view.badge(move.brick, str(number + 1), colour)
    return lines + badges
