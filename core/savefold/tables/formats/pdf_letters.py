"""Where a page's letters stand. A report has millions, so they are measured and compared in bulk."""

import math
from array import array
from collections import Counter
from collections.abc import Set
from ctypes import byref
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from pypdfium2 import raw

from savefold.tables.formats import pdf_calls as calls

_TOUCHING = 0.05
"""In heights of the text. It is well below the gap that parts two words."""


class PlacedLetters:
    """Those that the page draws, in that order, turned upright. Distances run right and down."""

    def __init__(self, page: Any, letters: list[str], left_out: Set[int]) -> None:
        self._page = byref(page.contents)
        each = np.frombuffer("".join(letters).encode("utf-32-le", "surrogatepass"), "<U1")
        spaces = np.flatnonzero(np.char.isspace(each))
        guessed = spaces[np.fromiter(map(calls.is_generated, repeat(self._page), spaces.tolist()), bool)]
        self.spells_spaces = len(spaces) > len(guessed) * 1.05
        """Whether the spaces are in the file, and not the library's guess."""
        drawn = np.delete(np.arange(len(letters)), [*guessed.tolist(), *left_out])
        self.places: list[int] = drawn.tolist()
        """Each one's number in the library."""
        each = each[drawn]
        self.text = each.tobytes().decode("utf-32-le", "surrogatepass")
        # A page may lie on its side. Text at any other angle is a watermark or a note in the margin.
        angles = Counter(map(self.angle, self.places[:: max(20, len(drawn) // 40)]))
        self.upright = max(angles, key=angles.__getitem__, default=0)
        x0, x1, y0, y1 = _boxes(self._page, len(letters))[:, drawn]
        for _ in range(self.upright // 90):
            x0, x1, y0, y1 = -y1, -y0, x0, x1
        self.left, self.right, self.top, self.bottom = (array("d", x.tobytes()) for x in (x0, x1, y0, y1))
        runs_on = (
            (y0[1:] == y0[:-1])
            & (y1[1:] == y1[:-1])
            & (abs(x0[1:] - x1[:-1]) < _TOUCHING * (y1 - y0)[1:])
            & ~(np.char.isalpha(each[:-1]) & np.char.isdigit(each[1:]))
        )
        self.breaks: list[int] = [*(np.flatnonzero(~runs_on) + 1).tolist(), len(drawn)]
        """Where a new cell could start: at a gap, an overlap, another height, or a digit after a word."""

    def angle(self, place: int) -> int:
        calls.letter_matrix(self._page, place, byref(matrix := raw.FS_MATRIX()))
        return round(math.degrees(math.atan2(matrix.b, matrix.a)) / 10) * 10 % 360

    def is_drawn_apart(self, place: int) -> bool:
        """From the letter before it."""
        return bool(calls.letter_object(self._page, place) != calls.letter_object(self._page, place - 1))


def _boxes(page: Any, count: int) -> Any:
    boxes, places = _room_for(1 << count.bit_length())
    list(map(calls.letter_box, repeat(page), range(count), places))
    left, top, right, bottom = np.frombuffer(boxes, np.float32).reshape(-1, 4)[:count].T.astype(float)
    return np.array((left, right, -top, -bottom))


@cache
def _room_for(count: int) -> tuple[Any, list[Any]]:
    """Pointing at each box takes half as long as filling it. Only one page is read at a time."""
    boxes = (raw.FS_RECTF * count)()
    return boxes, list(calls.places_in(boxes))
