"""Scenes as PNG and animated GIF, with Pillow."""

import io
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from satcurl.errors import import_extra
from satcurl.pictures.scene import Boxes, Disc, Label, Point, Polygon, Scene, Shape, Stroke

Image, ImageDraw, ImageFont = (
    import_extra(f"PIL.{name}", "draw", "drawing PNG or GIF")
    for name in ("Image", "ImageDraw", "ImageFont")
)
# Pillow does not smooth edges, so pictures up to this many pixels are drawn large and scaled down.
SMOOTHED_PIXELS = 8_000_000


def to_png(scene: Scene) -> bytes:
    data = io.BytesIO()
    _image(scene).save(data, "PNG", compress_level=3)
    return data.getvalue()


def to_gif(frames: Iterable[tuple[Scene, int]]) -> bytes:
    """Each frame is a scene and the milliseconds for which it shows."""

    def images() -> Iterator[Any]:
        for scene, milliseconds in frames:
            image = _image(scene).quantize(256, Image.Quantize.FASTOCTREE)
            image.info["duration"] = milliseconds
            yield image

    data, rest = io.BytesIO(), images()
    next(rest).save(data, "GIF", save_all=True, append_images=rest, loop=0, optimize=False)
    return data.getvalue()


def _image(scene: Scene) -> Any:
    scale = 2 if scene.width * scene.height <= SMOOTHED_PIXELS else 1
    image = Image.new("RGB", (scene.width * scale, scene.height * scale), "white")
    pen = ImageDraw.Draw(image)
    for shape in scene.shapes:
        _draw(pen, shape, scale)
    return image.reduce(scale)


def _draw(pen: Any, shape: Shape, scale: int) -> None:
    def scaled(points: list[Point]) -> list[Point]:
        return [(x * scale, y * scale) for x, y in points]

    match shape:
        case Boxes(boxes, fill):
            for x, y, width, height in boxes:
                left, top = x * scale, y * scale
                right, bottom = left + width * scale - 1, top + height * scale - 1
                pen.rectangle((left, top, max(left, right), max(top, bottom)), fill)
        case Stroke(points, colour, width):
            pen.line(scaled(points), colour, max(1, round(width * scale)))
            for point in points:
                _draw(pen, Disc(point, width / 2 - 0.25, colour), scale)
        case Polygon(points, fill):
            pen.polygon(scaled(points), fill)
        case Disc((x, y), radius, fill):
            pen.ellipse(scaled([(x - radius, y - radius), (x + radius, y + radius)]), fill)
        case Label(at, text, size, colour, centred):
            anchor = "mm" if centred else "lm"
            pen.text(scaled([at])[0], text, colour, _font(round(size * scale)), anchor=anchor)


@lru_cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)
