"""Lists of names, as they stand in a sentence."""

import math
from collections.abc import Iterable


def listed(names: Iterable[str], most: float = math.inf, separator: str = ", ") -> str:
    """Such as "a, b and c", or with more than `most` names, "a, b and 7 more"."""
    shown = list(names)
    if len(shown) > most + 1:
        shown = [*shown[: int(most)], f"{len(shown) - int(most):,} more"]
    return " and ".join(filter(None, [separator.join(shown[:-1]), *shown[-1:]]))
