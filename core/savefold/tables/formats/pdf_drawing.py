"""How a PDF's page is drawn: its letters, the shapes around them, and what is struck through or raised."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_double, c_float, c_int, c_uint, c_void_p, cast
from typing import Any, NamedTuple

# Lengths are in points, and colours run from 0 to 255.
_SMALLEST_TEXT = 2
_THINNEST_SHAPE = 3
LEAST_CONTRAST = 24
_RECTANGLE_SEGMENTS = 5
_MOST_SHAPES = 300
"""Of a drawing with more, only the latest count as lying behind or over its text."""
_DEEPEST_FORM = 15
_STRIKE_ZONE = (0.3, 0.7)
"""The part of a text's height in which a line strikes it through, where a lower one underlines it."""
_STRIKE_OVERHANG = 8
_LEAST_RAISE, _WIDEST_DIGIT = 1, 10
_AFTER_A_BREAK = re.compile(r"\d\r\n(\d+)")
"""The library takes some raised marks for a new line."""
_NUMBER = re.compile(r"\d[\d.,]*\d")

Colour = tuple[int, ...]


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds_middle_of(self, other: "Box") -> bool:
        x, y = (other.left + other.right) / 2, (other.bottom + other.top) / 2
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def meets(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.bottom < other.top and other.bottom < self.top

    def within(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)


class Shape(NamedTuple):
    order: int
    box: Box
    colour: Colour | None
    """None unless it fills its box with one opaque colour."""
    is_image: bool


class Ink(NamedTuple):
    """How one run of text is drawn."""

    order: int
    box: Box
    colour: Colour | None
    """None if it is not painted at all."""


def letters_of(text: Any) -> list[str]:
    """One for each of the library's characters, which its own text need not be."""
    from pypdfium2 import raw

    whole, count = str(text.get_text_range()), text.count_chars()
    if len(whole) == count:
        return list(whole)
    return [chr(min(raw.FPDFText_GetUnicode(text.raw, at), 0x10FFFF)) for at in range(count)]


def raised_digits(text: Any, letters: list[str]) -> Iterator[int]:
    """The places of footnote marks that would become digits of the number beside them."""
    from pypdfium2 import raw

    x, y = c_double(), c_double()

    def origin(at: int) -> complex:
        raw.FPDFText_GetCharOrigin(text.raw, at, x, y)
        return complex(x.value, y.value)

    whole = "".join(letters)
    for mark in _AFTER_A_BREAK.finditer(whole):
        step = origin(mark.start(1)) - origin(mark.start())
        if _LEAST_RAISE < step.imag < 2 * step.real < 2 * _WIDEST_DIGIT:
            yield from range(*mark.span(1))
    for number in _NUMBER.finditer(whole):
        first, last = origin(number.start()), origin(number.end() - 1)
        # A number that lies on its side rises without going on.
        if _LEAST_RAISE < abs(last.imag - first.imag) < 2 * (last.real - first.real):
            line = min(first.imag, last.imag) + _LEAST_RAISE
            yield from (at for at in range(*number.span()) if origin(at).imag > line)


def struck_letters(page: Any, text: Any) -> Iterator[int]:
    strikes = _strikes(page)
    for at in range(text.count_chars() if strikes else 0):
        if rules := strikes.get(ink_of(text, at)):
            left, _, right, _ = text.get_charbox(at, loose=True)
            if any(rule.left <= (left + right) / 2 <= rule.right for rule in rules):
                yield at


def ink_of(text: Any, at: int) -> int:
    from pypdfium2 import raw

    return _address_of(raw.FPDFText_GetTextObject(text.raw, at))


def _strikes(page: Any) -> dict[int, list[Box]]:
    """The lines through each ink. That of a table or a chart strikes nothing, as it runs on past the text."""
    from pypdfium2 import raw

    objects = list(_objects(page.raw))
    paths = (_box_of(each, placing) for each, kind, placing in objects if kind == raw.FPDF_PAGEOBJ_PATH)
    rules = [box for box in paths if box.top - box.bottom < _THINNEST_SHAPE <= box.right - box.left]
    rules = sorted(rules[-_MOST_SHAPES:], key=_level)
    levels = list(map(_level, rules))
    crossed: dict[Box, dict[int, Box]] = defaultdict(dict)
    for each, kind, placing in objects if rules else ():
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            box = _box_of(each, placing)
            low, high = (bisect(levels, box.bottom + part * (box.top - box.bottom)) for part in _STRIKE_ZONE)
            for rule in filter(box.meets, rules[low:high]):
                crossed[rule][_address_of(each)] = box
    strikes = defaultdict(list)
    for rule, inks in crossed.items():
        lefts, _, rights, _ = zip(*inks.values(), strict=True)
        if min(lefts) - _STRIKE_OVERHANG < rule.left and rule.right < max(rights) + _STRIKE_OVERHANG:
            for address in inks:
                strikes[address].append(rule)
    return strikes


def _level(rule: Box) -> float:
    return (rule.bottom + rule.top) / 2


def _address_of(pointer: Any) -> int:
    return cast(pointer, c_void_p).value or 0


def _clips(shape: Any) -> Iterator[Box]:
    """A shape is painted only inside all of these, whatever its own bounds are."""
    from pypdfium2 import raw

    clip, x, y = raw.FPDFPageObj_GetClipPath(shape), c_float(), c_float()
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        segments = range(raw.FPDFClipPath_CountPathSegments(clip, path))
        points = [
            (x.value, y.value)
            for at in segments
            if raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, at), x, y)
        ]
        if points:
            across, up = zip(*points, strict=True)
            yield Box(min(across), min(up), max(across), max(up))


def _objects(parent: Any, placing: Any = None, depth: int = 0) -> Iterator[tuple[Any, int, Any]]:
    """Each with its kind, and with the matrix that places it if it stands in a form."""
    from pypdfium2 import PdfMatrix, raw

    count, get = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if depth
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    for each in (get(parent, at) for at in range(count(parent))):
        if (kind := raw.FPDFPageObj_GetType(each)) != raw.FPDF_PAGEOBJ_FORM:
            yield each, kind, placing
        elif depth < _DEEPEST_FORM and raw.FPDFPageObj_GetMatrix(each, matrix := raw.FS_MATRIX()):
            own = PdfMatrix.from_raw(matrix)
            yield from _objects(each, own.multiply(placing) if placing else own, depth + 1)


def _box_of(each: Any, placing: Any) -> Box:
    from pypdfium2 import raw

    edges = c_float(), c_float(), c_float(), c_float()
    raw.FPDFPageObj_GetBounds(each, *edges)
    bounds = [edge.value for edge in edges]
    return Box(*(placing.on_rect(*bounds) if placing else bounds))


def drawing_of(page: Any) -> tuple[dict[int, Ink], list[Shape]]:
    from pypdfium2 import PdfMatrix, raw

    inks: dict[int, Ink] = {}
    shapes: list[Shape] = []
    channels = [c_uint() for _ in range(4)]
    size, matrix, filled, stroked = c_float(), raw.FS_MATRIX(), c_int(), c_int()

    def paint(each: Any, get: Any) -> tuple[Colour, int]:
        *colour, opacity = [channel.value for channel in channels] if get(each, *channels) else (0, 0, 0, 255)
        return tuple(colour), opacity

    for order, (each, kind, placing) in enumerate(_objects(page.raw)):
        box = _box_of(each, placing)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            mode = raw.FPDFTextObj_GetTextRenderMode(each)
            outlined = mode in (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)
            colour, opacity = paint(
                each, raw.FPDFPageObj_GetStrokeColor if outlined else raw.FPDFPageObj_GetFillColor
            )
            unseen = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or opacity < LEAST_CONTRAST
            # A full stop is low in any font, and some fonts state no true size. So both must be small.
            if min(box.top - box.bottom, box.right - box.left) < _SMALLEST_TEXT:
                raw.FPDFTextObj_GetFontSize(each, size)
                raw.FPDFPageObj_GetMatrix(each, matrix)
                whole = PdfMatrix.from_raw(matrix).multiply(placing or PdfMatrix())
                unseen |= abs(size.value * complex(whole.c, whole.d)) < _SMALLEST_TEXT
            inks[_address_of(each)] = Ink(order, box, None if unseen else colour)
        elif min(box.right - box.left, box.top - box.bottom) >= _THINNEST_SHAPE:
            if kind != raw.FPDF_PAGEOBJ_PATH:
                shapes.append(Shape(order, box, None, kind == raw.FPDF_PAGEOBJ_IMAGE))
            elif raw.FPDFPath_GetDrawMode(each, filled, stroked) and filled.value:
                is_plain = raw.FPDFPath_CountSegments(each) == _RECTANGLE_SEGMENTS
                solid = is_plain and not raw.FPDFPageObj_HasTransparency(each)
                colour, _ = paint(each, raw.FPDFPageObj_GetFillColor)
                for clip in _clips(each) if solid else ():
                    box = box.within(Box(*placing.on_rect(*clip)) if placing else clip)
                shapes.append(Shape(order, box, colour if solid else None, False))
    return inks, shapes[-_MOST_SHAPES:]
