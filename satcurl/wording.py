"""Lists of names, as they stand in a sentence."""

import math
from collections.abc import Iterable


def shortened(names: Iterable[str], most: float) -> list[str]:
    """The first `most` names, and then one entry such as "7 more"."""
    shown = list(names)
    if len(shown) > most + 1:
        return [*shown[: int(most)], f"{len(shown) - int(most):,} more"]
    return shown


def listed(names: Iterable[str], most: float = math.inf, separator: str = ", ") -> str:
    """Such as "a, b and c", or with more than `most` names, "a, b and 7 more"."""
    shown = shortened(names, most)
    return " and ".join(filter(None, [separator.join(shown[:-1]), *shown[-1:]]))
