"""An animation as GIF. Only the part of a frame that changes is drawn and stored."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from satcurl.errors import import_extra
from satcurl.pictures.converter import PURPOSE, Image, to_pixels
from satcurl.pictures.scene import Animation, Scene, Shape

# Pillow's `save` takes whole frames and compares them, which costs the whole picture per frame.
GifImagePlugin = import_extra("PIL.GifImagePlugin", "draw", PURPOSE)
ImageChops = import_extra("PIL.ImageChops", "draw", PURPOSE)
ImageColor = import_extra("PIL.ImageColor", "draw", PURPOSE)
PixelBox = tuple[int, int, int, int]  # left, top, right, bottom


def to_gif(animation: Animation) -> bytes:
    palette = _palette(animation)
    parts: list[bytes] = []
    for patch, box, milliseconds in _patches(animation):
        indexed = patch.quantize(palette=palette, dither=Image.Dither.NONE)
        if not parts:
            parts += GifImagePlugin.getheader(indexed, info={"loop": 0})[0]
        # Disposal 1 leaves each patch in place under the next.
        parts += GifImagePlugin.getdata(indexed, box[:2], duration=milliseconds, disposal=1)
    return b"".join([*parts, b";"])


def _patches(animation: Animation) -> Iterator[tuple[Any, PixelBox, int]]:
    """For each frame: the pixels that may have changed, their place, and the duration."""
    scene = animation.background
    box = 0, 0, scene.width, scene.height
    settled = to_pixels(scene.svg())
    before: list[Shape] | None = None
    for lasting, passing, milliseconds in animation.frames:
        if before is not None:
            came = [shape for shape in passing if shape not in before]
            went = [shape for shape in before if shape not in passing]
            box = _box_around([*lasting, *came, *went], scene)
        patch = _painted(settled.crop(box), box, lasting)
        settled.paste(patch, box)
        yield _painted(patch, box, passing), box, milliseconds
        before = passing


def _painted(patch: Any, box: PixelBox, shapes: list[Shape]) -> Any:
    """The pixels of this box, with the shapes on top.

    vl-convert gets the colours of a transparent layer's edges wrong. So the shapes are drawn on
    black and on white, and the difference is how much of the patch shows through.
    """
    if not shapes:
        return patch
    layer = Scene(patch.width, patch.height, shapes)
    on_black, on_white = (to_pixels(layer.svg(box[:2], paper)) for paper in ("black", "white"))
    showing = ImageChops.multiply(patch, ImageChops.subtract(on_white, on_black))
    return ImageChops.add(on_black, showing)


def _box_around(shapes: list[Shape], scene: Scene) -> PixelBox:
    xs, ys = zip(*([point for shape in shapes for point in shape.extremes] or [(0, 0)]))
    (left, right), (top, bottom) = _span(xs, scene.width), _span(ys, scene.height)
    return left, top, right, bottom


def _span(values: Sequence[float], size: int) -> tuple[int, int]:
    """At least one pixel, inside the picture, with a margin for smoothed edges."""
    low = min(max(0, math.floor(min(values)) - 1), size - 1)
    return low, max(low + 1, min(size, math.ceil(max(values)) + 2))


def _palette(animation: Animation) -> Any:
    """One for all frames, so that patches show no seams: each colour, fading to white."""
    groups = [animation.background.shapes]
    groups += [frame.lasting + frame.passing for frame in animation.frames]
    colours = sorted({shape.colour for shapes in groups for shape in shapes})
    shades = 255 // len(colours)
    blends = [
        [round(value + (255 - value) * shade / shades) for value in ImageColor.getrgb(colour)]
        for colour in colours
        for shade in range(shades)
    ]
    # Pillow matches colours by their top six bits, so a shade too near white would replace it.
    values = [value for blend in blends if min(blend) < 248 for value in blend]
    palette = Image.new("P", (1, 1))
    palette.putpalette([255, 255, 255, *values])
    return palette
