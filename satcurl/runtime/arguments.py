"""Arguments that take one value or several."""

from collections.abc import Iterable, Mapping
from typing import Any


def is_several(value: object) -> bool:
    """Several values may come in any iterable, such as a set or a generator."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def as_list(value: Any) -> list[Any]:
    return list(value) if is_several(value) else [value]
