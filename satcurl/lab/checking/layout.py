"""The layout of an explanation's text."""

import textwrap
from collections.abc import Sequence

WIDTH = 100
MOST_NAMES = 24


def paragraph(text: str, indent: str = "") -> str:
    """Wrapped at spaces only. Later lines are indented as far as the first."""
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    )


def some_of(names: Sequence[str], separator: str = ", ") -> str:
    if len(names) > MOST_NAMES + 1:
        names = [*names[:MOST_NAMES], f"{len(names) - MOST_NAMES:,} more"]
    return separator.join(names)
