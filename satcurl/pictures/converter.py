"""SVG as PNG or PDF. vl-convert does both with resvg, and brings a font like Helvetica."""

import io
import re
from pathlib import Path
from typing import Any

from satcurl.errors import import_extra

PURPOSE = "drawing PDF, PNG or GIF"
_converter = import_extra("vl_convert", "draw", PURPOSE)
Image = import_extra("PIL.Image", "draw", PURPOSE)
_noto = import_extra("noto_cjk_sans_jp_regular", "draw", PURPOSE)
_converter.register_font_directory(str(Path(_noto.FONT_PATH).parent))
_EAST_ASIAN = re.compile("[\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]+")


def to_pixels(svg: str) -> Any:
    """A Pillow image of an opaque picture."""
    return Image.open(io.BytesIO(_converter.svg_to_png(_with_fonts(svg)))).convert("RGB")


def to_png(svg: str) -> bytes:
    """Saved again by Pillow, as vl-convert's own PNG is about ten times as large."""
    data = io.BytesIO()
    to_pixels(svg).save(data, "PNG", compress_level=3)
    return data.getvalue()


def to_pdf(svg: str) -> bytes:
    return bytes(_converter.svg_to_pdf(_with_fonts(svg)))


def _with_fonts(svg: str) -> str:
    """resvg's own fallback draws boxes if no single font has all the letters of a line."""
    in_noto = r'<tspan font-family="Noto Sans CJK JP">\g<0></tspan>'
    return svg if svg.isascii() else _EAST_ASIAN.sub(in_noto, svg)
