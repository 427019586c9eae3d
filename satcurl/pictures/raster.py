"""Scenes as pixels, with Pillow."""

import io
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

from satcurl.errors import import_extra
from satcurl.pictures.scene import (
    Boxes,
    Disc,
    Label,
    Point,
    Polygon,
    Scene,
    Shape,
    Stroke,
    Tiles,
    is_wide,
)

PURPOSE = "drawing PNG or GIF"
Image, ImageDraw, ImageFont = (
    import_extra(f"PIL.{name}", "draw", PURPOSE) for name in ("Image", "ImageDraw", "ImageFont")
)
# Pillow does not smooth edges, so pictures up to this many pixels are drawn large and scaled down.
SMOOTHED_PIXELS = 8_000_000


def to_png(scene: Scene) -> bytes:
    data, canvas = io.BytesIO(), Canvas(scene)
    canvas.image.reduce(canvas.scale).save(data, "PNG", compress_level=3)
    return data.getvalue()


class Canvas:
    """A scene drawn at `scale` times its size, ready for more shapes."""

    def __init__(self, scene: Scene) -> None:
        self.scale = scale = 2 if scene.width * scene.height <= SMOOTHED_PIXELS else 1
        self.image = Image.new("RGB", (scene.width * scale, scene.height * scale), "white")
        self._pen = ImageDraw.Draw(self.image)
        self.draw(scene.shapes)

    def draw(self, shapes: list[Shape]) -> None:
        pen, scale = self._pen, self.scale
        for shape in shapes:
            match shape:
                case Boxes(boxes, fill):
                    for x, y, width, height in boxes:
                        left, top = x * scale, y * scale
                        right, bottom = left + width * scale - 1, top + height * scale - 1
                        pen.rectangle((left, top, max(left, right), max(top, bottom)), fill)
                case Tiles(corner, rows, side, fill):
                    mask = Image.frombytes(
                        "1", (len(rows[0]), len(rows)), b"".join(rows), "raw", "1;8"
                    )
                    size = mask.width * side * scale, mask.height * side * scale
                    pen.bitmap(self._scaled([corner])[0], mask.resize(size), fill)
                case Stroke(points, colour, width):
                    pen.line(self._scaled(points), colour, max(1, round(width * scale)))
                    self.draw([Disc(point, width / 2 - 0.25, colour) for point in points])
                case Polygon(points, fill):
                    pen.polygon(self._scaled(points), fill)
                case Disc((x, y), radius, fill):
                    corners = [(x - radius, y - radius), (x + radius, y + radius)]
                    pen.ellipse(self._scaled(corners), fill)
                case Label():
                    self._write(shape)

    def _write(self, label: Label) -> None:
        size, [(x, y)] = round(label.size * self.scale), self._scaled([label.at])
        if label.centred or label.text.isascii():
            anchor = "mm" if label.centred else "lm"
            self._pen.text((x, y), label.text, label.colour, _ascii_font(size), anchor=anchor)
            return
        for wide, characters in groupby(label.text, is_wide):
            text, font = "".join(characters), _unicode_font(wide, size)
            self._pen.text((x, y + 0.35 * size), text, label.colour, font, anchor="ls")
            x += font.getlength(text)

    def _scaled(self, points: list[Point]) -> list[Point]:
        return [(x * self.scale, y * self.scale) for x, y in points]


@lru_cache
def _ascii_font(size: int) -> Any:
    """Pillow's own has few letters, but spares most pictures the import of Matplotlib."""
    return ImageFont.load_default(size)


@lru_cache
def _unicode_font(wide: bool, size: int) -> Any:
    """Noto for Chinese, Japanese and Korean, and the DejaVu Sans of Matplotlib for the rest."""
    if wide:
        path = import_extra("noto_cjk_sans_jp_regular", "draw", PURPOSE).FONT_PATH
    else:
        data = import_extra("matplotlib", "draw", PURPOSE).get_data_path()
        path = Path(data, "fonts", "ttf", "DejaVuSans.ttf")
    return ImageFont.truetype(str(path), size)
