"""Laying out one or more views of a board on a sheet, and the parts that every view has."""

import math
import textwrap
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sequence

from satcurl.pictures.figure import DrawnBoard
from satcurl.pictures.scene import Point, Scene, Shape, boxes, disc, label, tiles
from satcurl.pictures.terminal import describe_window, printable, window

ICE_FILL, GRID_FILL, BRICK_FILL, RUBBLE_FILL = "#f1f8fd", "#d5e4ef", "#93a1b0", "#eddfc4"
STOP_FILL, WHITE = "#2f8be6", "#ffffff"
INK, START_FILL, GOAL_FILL = "#1d2733", "#1b7f4b", "#c8322b"
# Among small cells, bricks recede so that the path stands out.
SMALL_CELL, PALE_BRICK_FILL = 24, "#c5ced7"
SMALLEST_RULED_CELL = 10  # smaller cells have no lines between them
PADDING, LINE_HEIGHT, TEXT_SIZE = 12, 20, 14
LETTER_WIDTH, SYMBOL_WIDTH = 0.57 * TEXT_SIZE, 28
NARROWEST_TEXT = 300
# A board with a longer side is cut down to the part that matters, unless it is drawn alone.
LARGEST_WHOLE_SIDE = 120
# A line of the key: how to draw a symbol around a point, and what it means.
KeyEntry = tuple[Callable[[Point], list[Shape]], str]


class View:
    """Some rows and columns of a board, placed at (x, y) with `size` pixels per cell."""

    def __init__(
        self, board: DrawnBoard, rows: range, columns: range, size: int, at: Point
    ) -> None:
        self.board, self.size = board, size
        self.badge_radius = max(min(size * 0.42, 10), size * 0.2, 2.5)
        self._rows, self._columns, (self._x, self._y) = rows, columns, at

    def centre(self, cell: int) -> Point:
        row, column = self.board.position(cell)
        return (
            self._x + (column - self._columns.start + 0.5) * self.size,
            self._y + (row - self._rows.start + 0.5) * self.size,
        )

    def caption(self, text: str) -> Shape:
        return label((self._x, self._y - LINE_HEIGHT / 2), text, TEXT_SIZE - 2, INK)

    def squares(self, cells: Iterable[int], fill: str, share: float = 1) -> Shape:
        """Fills that share of each cell, from the left."""
        side = self.size - 1 if self.size >= SMALLEST_RULED_CELL else self.size
        corners = ((x - self.size / 2, y - self.size / 2) for x, y in map(self.centre, cells))
        return boxes([(x, y, share * side, side) for x, y in corners], fill)

    def floor(self) -> list[Shape]:
        """Ice, bricks and the lines between cells."""
        size, x, y, columns = self.size, self._x, self._y, self._columns
        width, height = len(columns) * size, len(self._rows) * size
        rows = [self.board.brick_row(row, columns) for row in self._rows]
        shapes: list[Shape] = [
            boxes([(x - 1, y - 1, width + 2, height + 2)], GRID_FILL),
            boxes([(x, y, width, height)], ICE_FILL),
            tiles(x, y, rows, size, BRICK_FILL if size >= SMALL_CELL else PALE_BRICK_FILL),
        ]
        if size >= SMALLEST_RULED_CELL:
            upright = [(x + step - 1, y, 1.0, height) for step in range(size, width + 1, size)]
            level = [(x, y + step - 1, width, 1.0) for step in range(size, height + 1, size)]
            shapes.append(boxes([*upright, *level], GRID_FILL))
        return shapes

    def landmark(self, cell: int) -> list[Shape]:
        """The badge of the start or of the goal."""
        text, fill = ("S", START_FILL) if cell == self.board.start else ("G", GOAL_FILL)
        return badge(self.centre(cell), self.badge_radius, text, fill)

    def start_and_goal(self) -> list[Shape]:
        return self.landmark(self.board.start) + self.landmark(self.board.goal)


class Sheet:
    """`count` views in a grid under some text and a key, about `pixels` along the longer side."""

    def __init__(
        self,
        board: DrawnBoard,
        focus: Collection[int],
        count: int,
        text: list[str],
        pixels: int,
        captions: bool = False,
        key: Sequence[KeyEntry] = (),
    ) -> None:
        rows, columns = range(board.height), range(board.width)
        if focus and max(board.width, board.height) > LARGEST_WHOLE_SIDE:
            rows, columns = window(board, [board.start, board.goal, *focus])
            text = [*text, describe_window(rows, columns)]
        across = min(count, math.ceil(math.sqrt(1.5 * count * len(rows) / len(columns))))
        down = math.ceil(count / across)
        across = math.ceil(count / down)
        largest = 56 if count <= 9 else 40 if count <= 16 else 24
        size = max(1, min(largest, pixels // max(across * len(columns), down * len(rows))))
        caption = LINE_HEIGHT if captions else 0
        step_x = max(len(columns) * size, 110 if caption else 0) + PADDING
        step_y = len(rows) * size + PADDING + caption
        name = textwrap.shorten(printable(board.name or ""), 200)
        self._width = max(NARROWEST_TEXT if name or text else 0, PADDING + across * step_x)
        per_line = int((self._width - 2 * PADDING) / LETTER_WIDTH)
        self._heading: list[Shape] = []
        top = PADDING
        for line in (line for part in (name, *text) for line in _wrapped(part, per_line)):
            self._heading.append(label((PADDING, _middle(top)), line, TEXT_SIZE, INK))
            top += LINE_HEIGHT
        if key:
            top = self._add_key(key, top)
        self._height = top + down * step_y
        corners = (
            (PADDING + n % across * step_x, top + caption + n // across * step_y)
            for n in range(count)
        )
        self.views = [View(board, rows, columns, size, corner) for corner in corners]

    def scene(self, shapes: list[Shape]) -> Scene:
        return Scene(self._width, self._height, self._heading + shapes)

    def _add_key(self, key: Sequence[KeyEntry], top: int) -> int:
        """Lays the entries out in lines, wrapped like text. Returns the y below the last line."""
        left: float = PADDING
        for symbol, meaning in key:
            width = SYMBOL_WIDTH + 0.8 * LETTER_WIDTH * len(meaning) + PADDING
            if left + width > self._width:
                left, top = PADDING, top + LINE_HEIGHT
            words = label((left + SYMBOL_WIDTH, _middle(top)), meaning, TEXT_SIZE - 2, INK)
            self._heading += [*symbol((left + SYMBOL_WIDTH / 2 - 2, _middle(top))), words]
            left += width
        return top + LINE_HEIGHT + PADDING // 3


def badge(centre: Point, radius: float, text: str, fill: str, square: bool = False) -> list[Shape]:
    """A disc or a square with a white rim, and with a text if that could be read."""
    x, y = centre
    shapes: list[Shape] = [
        boxes([(x - r, y - r, 2 * r, 2 * r)], colour) if square else disc(centre, r, colour)
        for r, colour in ((radius + 1, WHITE), (radius, fill))
    ]
    if radius >= 5:
        size = radius * (1.25 if len(text) < 3 else 0.95)
        shapes.append(label(centre, text, size, WHITE, "middle"))
    return shapes


def _middle(top: int) -> float:
    return top + 0.4 * LINE_HEIGHT


def _wrapped(text: str, width: int) -> list[str]:
    has_ideographs = any(unicodedata.east_asian_width(each) in ("W", "F") for each in text)
    return textwrap.wrap(text, width // 2 if has_ideographs else width)
