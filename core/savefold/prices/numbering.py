"""Gives values numbers, so that arrays can hold them."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

H = TypeVar("H", bound=Hashable)


def numbered(values: Iterable[H]) -> tuple[list[H], NDArray[np.intp]]:
    """The distinct values, and each value's place among them."""
    places: dict[H, int] = {}
    found = np.fromiter((places.setdefault(value, len(places)) for value in values), np.intp)
    return list(places), found
