"""The layout of an explanation's text."""

import textwrap
from collections.abc import Sequence

from satcurl.pictures.terminal import printable
from satcurl.wording import shortened

WIDTH = 100
MOST_NAMES = 12


def paragraph(text: str, indent: str = "", width: int = WIDTH) -> str:
    """Wrapped at spaces only. Later lines are indented as far as the first."""
    return textwrap.fill(
        printable(text),
        width,
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    )


def some_of(names: Sequence[str], separator: str = ", ", most: int = MOST_NAMES) -> str:
    return separator.join(shortened(names, most))
