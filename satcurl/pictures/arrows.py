"""A plan as numbered arrows: one still picture, or the frames of an animation."""

import math
from collections.abc import Iterator, Sequence

from satcurl.pictures.figure import DrawnBoard, DrawnMove, Figure
from satcurl.pictures.scene import Animation, Frame, Point, Scene, Shape, disc, polygon, stroke
from satcurl.pictures.sheet import (
    ICE_FILL,
    INK,
    RUBBLE_FILL,
    SMALL_CELL,
    STOP_FILL,
    WHITE,
    KeyEntry,
    Sheet,
    View,
    badge,
)

# Dark enough for white numbers, and distinct from one throw to the next.
COLOURS = ("#0b63b6", "#d1600a", "#7b3fb0", "#0a8085", "#b3266f", "#6b6b00")
HEADINGS = ((0, -1), (1, 0), (0, 1), (-1, 0))
STILL_PIXELS, MOVING_PIXELS = 2000, 1000
SMALL_SIDE, MOST_PANELS = 20, 12
TRAIL = 4
SLIDE_MS, REST_MS, END_MS = 70, 420, 2200
# What a throw adds to an animation for good, and what shows until the next throw ends.
Trail = tuple[list[Shape], list[Shape]]


def plan_picture(figure: Figure) -> Scene:
    moves = figure.moves
    panels = _panels(figure.board, moves)
    pixels = STILL_PIXELS if len(panels) == 1 else STILL_PIXELS * 3 // 4
    sheet = _sheet(figure, moves, len(panels), pixels)
    shapes: list[Shape] = []
    for view, panel in zip(sheet.views, panels):
        shapes += [*_ground(view, figure), view.squares(_broken(moves[: panel.start]), ICE_FILL)]
        shapes += _throws(view, moves, panel)
        if len(panels) > 1:
            shapes.append(view.caption(f"throws {panel.start + 1}-{panel.stop}"))
            shapes += _stone(view, view.centre(moves[panel.start].origin)) if panel.start else []
    return sheet.scene(shapes)


def plan_animation(figure: Figure) -> Animation:
    moves = figure.moves
    sheet = _sheet(figure, moves, 1, MOVING_PIXELS)
    (view,) = sheet.views
    trails = _short_trails(view, moves) if view.size >= SMALL_CELL else _whole_trails(view, moves)
    in_between = 3 if len(moves) <= 20 else 1 if len(moves) <= 45 else 0
    frames = [Frame([], _stone(view, view.centre(figure.board.start)), 2 * REST_MS)]
    before: list[Shape] = []
    for move, (lasting, passing) in zip(moves, trails):
        (x, y), (to_x, to_y) = view.centre(move.origin), view.centre(move.stop)
        for part in range(1, in_between + 1):
            share = part / (in_between + 1)
            stone = _stone(view, (x + (to_x - x) * share, y + (to_y - y) * share))
            frames.append(Frame([], before + stone, SLIDE_MS))
        frames.append(Frame(lasting, passing + _stone(view, (to_x, to_y)), REST_MS))
        before = passing
    frames[-1] = frames[-1]._replace(milliseconds=END_MS)
    return Animation(sheet.scene(_ground(view, figure) + view.start_and_goal()), frames)


def _short_trails(view: View, moves: Sequence[DrawnMove]) -> Iterator[Trail]:
    """Only the last few throws show, and the bricks of earlier ones are ice."""
    for done in range(1, len(moves) + 1):
        first = max(0, done - TRAIL)
        cleared = view.squares(_broken(moves[max(0, first - 1) : first]), ICE_FILL)
        yield [cleared], _throws(view, moves, range(first, done))


def _whole_trails(view: View, moves: Sequence[DrawnMove]) -> Iterator[Trail]:
    """Every throw stays. The badges that a new arrow covers are drawn again."""
    board = view.board
    badges = {cell: view.landmark(cell) for cell in (board.start, board.goal)}
    for number, (move, shift) in enumerate(zip(moves, _shifts(view, moves))):
        shapes = [view.squares(_broken([move]), RUBBLE_FILL), *_arrow(view, move, number, shift)]
        step = board.offsets[move.direction]
        for cell in range(move.origin, move.stop + step, step):
            shapes += badges.get(cell, [])
        if move.brick is not None:
            badges[move.brick] = _number(view, move, number)
            shapes += badges[move.brick]
        yield shapes, []


def _sheet(figure: Figure, moves: Sequence[DrawnMove], views: int, pixels: int) -> Sheet:
    text = [
        *figure.headline.splitlines(),
        *([f"Blue: {figure.stops_meaning}"] if figure.stops else []),
    ]
    focus = [*figure.stops, *(move.stop for move in moves)]
    return Sheet(figure.board, focus, views, text, pixels, views > 1, _key(moves, views))


def _key(moves: Sequence[DrawnMove], views: int) -> list[KeyEntry]:
    def throw(at: Point) -> list[Shape]:
        x, y = at
        return _arrow_to((x + 11, y), [(x - 8, y)], (1, 0), COLOURS[0], 2.5)

    key: list[KeyEntry] = []
    if moves:
        key.append((throw, "a throw, from where the stone rests"))
    if _broken(moves):
        key.append(
            (lambda at: badge(at, 7, "n", COLOURS[0], True), "the brick that throw n breaks")
        )
    if views > 1:
        key.append((lambda at: [disc(at, 6, INK)], "the stone, as a panel begins"))
    return key


def _ground(view: View, figure: Figure) -> list[Shape]:
    radius = max(view.size * 0.22, 2)
    dots = [disc(view.centre(cell), radius, STOP_FILL) for cell in sorted(figure.stops)]
    return [*view.floor(), *dots]


def _broken(moves: Sequence[DrawnMove]) -> list[int]:
    return [move.brick for move in moves if move.brick is not None]


def _throws(view: View, moves: Sequence[DrawnMove], numbers: range) -> list[Shape]:
    """Arrows side by side in lanes, each with its number on the brick that it breaks."""
    shown = moves[numbers.start : numbers.stop]
    lines: list[Shape] = [view.squares([brick], RUBBLE_FILL) for brick in _broken(shown)]
    badges = view.start_and_goal()
    for number, move, shift in zip(numbers, shown, _shifts(view, shown)):
        lines += _arrow(view, move, number, shift)
        badges += _number(view, move, number)
    return lines + badges


def _stone(view: View, centre: Point) -> list[Shape]:
    radius = max(view.size * 0.2, 4)
    return [disc(centre, radius + 1.5, WHITE), disc(centre, radius, INK)]


def _panels(board: DrawnBoard, moves: Sequence[DrawnMove]) -> list[range]:
    """The throws of each panel. Only a long game that doubles back on a small board has several."""
    count = len(moves)
    if max(board.width, board.height) > SMALL_SIDE or count <= 10 or not any(_lanes(board, moves)):
        return [range(count)]
    panels = min(MOST_PANELS, math.ceil(count / max(6, min(board.width, board.height) * 3 // 4)))
    return [range(n * count // panels, (n + 1) * count // panels) for n in range(panels)]


def _lanes(board: DrawnBoard, moves: Sequence[DrawnMove]) -> list[int]:
    """For each throw, the first lane that no earlier one uses on any of its stretches."""
    # For each row and column, its lanes; for each lane, a bit per stretch between two cells.
    lines: dict[tuple[bool, int], list[int]] = {}
    lanes = []
    for move in moves:
        (row, column), (to_row, to_column) = board.position(move.origin), board.position(move.stop)
        line, ends = (row, (column, to_column)) if move.horizontal else (column, (row, to_row))
        low, high = min(ends) + 1, max(ends) + 1
        stretches = (1 << high) - (1 << low)
        taken = lines.setdefault((move.horizontal, line), [0])
        lanes.append(next(lane for lane, used in enumerate(taken) if not used & stretches))
        taken[lanes[-1]] |= stretches
        if taken[-1]:
            taken.append(0)
    return lanes


def _shifts(view: View, moves: Sequence[DrawnMove]) -> list[float]:
    """Lanes lie at 0, +1, -1, +2, ... spacings from the middle of the cells."""
    lanes = _lanes(view.board, moves)
    spacing = view.size * min(0.3, 0.8 / (1 + max(lanes, default=0)))
    return [(lane + 1) // 2 * (1 if lane % 2 else -1) * spacing for lane in lanes]


def _arrow(view: View, move: DrawnMove, number: int, shift: float) -> list[Shape]:
    colour, width = _colour(number), max(min(3, view.size / 2 + 1), view.size * 0.07)
    dx, dy = heading = HEADINGS[move.direction]
    shift_x, shift_y = (0.0, shift) if move.horizontal else (shift, 0.0)
    origin, (x, y) = view.centre(move.origin), view.centre(move.stop)
    # The tip stops at the brick's edge, or short of the goal's badge.
    reach = view.size * 0.45 if move.brick is not None else -view.badge_radius
    tip = x + shift_x + dx * reach, y + shift_y + dy * reach
    tail = [origin, (origin[0] + shift_x, origin[1] + shift_y)]
    return _arrow_to(tip, tail, heading, colour, width)


def _arrow_to(
    tip: Point, tail: list[Point], heading: Point, colour: str, width: float
) -> list[Shape]:
    (dx, dy), head = heading, width * 3
    base_x, base_y = tip[0] - dx * head, tip[1] - dy * head
    wing_x, wing_y = dy * head * 0.55, dx * head * 0.55
    wings = [(base_x + wing_x, base_y + wing_y), (base_x - wing_x, base_y - wing_y)]
    return [
        stroke([*tail, (base_x, base_y)], colour, width),
        polygon([tip, *wings], colour),
        disc(tail[0], width * 1.1, colour),
    ]


def _number(view: View, move: DrawnMove, number: int) -> list[Shape]:
    """Square like the brick, so that it is not taken for the stone."""
    if move.brick is None:
        return []
    return badge(view.centre(move.brick), view.badge_radius, str(number + 1), _colour(number), True)


def _colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]
