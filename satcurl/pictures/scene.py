"""A picture as a list of shapes, which svg.py and raster.py each know how to draw."""

from typing import NamedTuple

Point = tuple[float, float]


class Boxes(NamedTuple):
    boxes: list[tuple[float, float, float, float]]  # x, y, width, height
    fill: str


class Stroke(NamedTuple):
    points: list[Point]
    colour: str
    width: float


class Polygon(NamedTuple):
    points: list[Point]
    fill: str


class Disc(NamedTuple):
    centre: Point
    radius: float
    fill: str


class Label(NamedTuple):
    at: Point  # the middle of the text's height, at its centre or at its left end
    text: str
    size: float
    colour: str
    centred: bool = True


Shape = Boxes | Stroke | Polygon | Disc | Label


class Scene(NamedTuple):
    width: int
    height: int
    shapes: list[Shape]
