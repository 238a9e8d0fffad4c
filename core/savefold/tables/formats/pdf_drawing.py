"""How a PDF's page is drawn: its letters, the shapes around them, and what is struck through or raised."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from ctypes import addressof, c_double, c_float, c_int, c_uint
from itertools import repeat
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from savefold.tables.formats import pdf_calls as calls

# Lengths are in points, and colours run from 0 to 255.
_SMALLEST_TEXT = 2
_THINNEST_SHAPE = 3
LEAST_CONTRAST = 24
_RECTANGLE_SEGMENTS = 5
_MOST_SHAPES = 300
"""Of a drawing with more, only the latest count as lying behind or over its text."""
_DEEPEST_FORM = 15
_STRIKE_FROM, _STRIKE_TO = 0.3, 0.7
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

    def holds(self, other: "Box") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.bottom <= other.bottom and other.top <= self.top

    def meets(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.bottom < other.top and other.bottom < self.top

    def within(self, other: "Box") -> "Box":
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)


class PageObject(NamedTuple):
    raw: Any
    kind: int
    box: Box
    placing: Any
    """The matrix that places it, if it stands in a form."""

    @property
    def address(self) -> int:
        return addressof(self.raw.contents)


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
    whole, count = str(text.get_text_range()), text.count_chars()
    if len(whole) == count:
        return list(whole)
    return [chr(min(calls.letter_code(text.raw, at), 0x10FFFF)) for at in range(count)]


def origins_in(text: Any) -> Callable[[int], complex]:
    """Tells where the letter at a place stands."""
    point = (c_double * 2)()
    page, (x, y) = text.raw, calls.places_in(point)

    def origin(at: int) -> complex:
        calls.letter_origin(page, at, x, y)
        return complex(point[0], point[1])

    return origin


def raised_digits(text: Any, letters: list[str]) -> Iterator[int]:
    """The places of footnote marks that would become digits of the number beside them."""
    origin, whole = origins_in(text), "".join(letters)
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


def struck_letters(objects: Sequence[PageObject], text: Any) -> Iterator[int]:
    strikes = _strikes(objects)
    for at, address in letters_in(strikes, text):
        left, _, right, _ = text.get_charbox(at, loose=True)
        if any(rule.left <= (left + right) / 2 <= rule.right for rule in strikes[address]):
            yield at


def letters_in(inks: Container[int], text: Any) -> list[tuple[int, int]]:
    """The place of each letter that one of these inks draws, with that ink's address."""
    addresses = map(calls.letter_object, repeat(text.raw), range(text.count_chars() if inks else 0))
    return [(at, address) for at, address in enumerate(addresses) if address in inks]


def _strikes(objects: Sequence[PageObject]) -> dict[int, list[Box]]:
    """The lines through each ink. That of a table or a chart strikes nothing, as it runs on past the text."""
    paths = (each.box for each in objects if each.kind == raw.FPDF_PAGEOBJ_PATH)
    rules = [box for box in paths if box.top - box.bottom < _THINNEST_SHAPE <= box.right - box.left]
    rules = sorted(rules[-_MOST_SHAPES:], key=_level)
    levels = list(map(_level, rules))
    crossed: dict[Box, dict[int, Box]] = defaultdict(dict)
    for each in objects if rules else ():
        box = each.box
        if each.kind == raw.FPDF_PAGEOBJ_TEXT:
            low = bisect(levels, box.bottom + _STRIKE_FROM * (box.top - box.bottom))
            high = bisect(levels, box.bottom + _STRIKE_TO * (box.top - box.bottom))
            for rule in filter(box.meets, rules[low:high]):
                crossed[rule][each.address] = box
    strikes = defaultdict(list)
    for rule, inks in crossed.items():
        lefts, _, rights, _ = zip(*inks.values(), strict=True)
        if min(lefts) - _STRIKE_OVERHANG < rule.left and rule.right < max(rights) + _STRIKE_OVERHANG:
            for address in inks:
                strikes[address].append(rule)
    return strikes


def _level(rule: Box) -> float:
    return (rule.bottom + rule.top) / 2


def _clips(shape: Any) -> Iterator[Box]:
    """A shape is painted only inside all of these, whatever its own bounds are."""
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


def objects_of(parent: Any, placing: Any = None, depth: int = 0) -> list[PageObject]:
    """All that the library's page draws, in that order, with its forms taken apart."""
    count, get = (
        (raw.FPDFFormObj_CountObjects, calls.form_object)
        if depth
        else (raw.FPDFPage_CountObjects, calls.page_object)
    )
    objects, edges = [], (c_float * 4)()
    places = list(calls.places_in(edges))
    for each in map(get, repeat(parent), range(count(parent))):
        if (kind := calls.object_kind(each)) != raw.FPDF_PAGEOBJ_FORM:
            calls.object_bounds(each, *places)
            box = Box._make(placing.on_rect(*edges) if placing else edges[:])
            objects.append(PageObject(each, kind, box, placing))
        elif depth < _DEEPEST_FORM and raw.FPDFPageObj_GetMatrix(each, matrix := raw.FS_MATRIX()):
            own = PdfMatrix.from_raw(matrix)
            objects += objects_of(each, own.multiply(placing) if placing else own, depth + 1)
    return objects


def drawing_of(objects: Sequence[PageObject]) -> tuple[dict[int, Ink], list[Shape]]:
    inks: dict[int, Ink] = {}
    shapes: list[Shape] = []
    channels = (c_uint * 4)()
    places = list(calls.places_in(channels))
    size, matrix, filled, stroked = c_float(), raw.FS_MATRIX(), c_int(), c_int()

    def paint(each: Any, get: Any) -> tuple[Colour, int]:
        return (tuple(channels[:3]), channels[3]) if get(each, *places) else ((0, 0, 0), 255)

    for order, drawn in enumerate(objects):
        each, kind, box, placing = drawn
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            mode = calls.render_mode(each)
            outlined = mode in (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)
            colour, opacity = paint(each, calls.stroke_colour if outlined else calls.fill_colour)
            unseen = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or opacity < LEAST_CONTRAST
            # A full stop is low in any font, and some fonts state no true size. So both must be small.
            if min(box.top - box.bottom, box.right - box.left) < _SMALLEST_TEXT:
                raw.FPDFTextObj_GetFontSize(each, size)
                raw.FPDFPageObj_GetMatrix(each, matrix)
                whole = PdfMatrix.from_raw(matrix).multiply(placing or PdfMatrix())
                unseen |= abs(size.value * complex(whole.c, whole.d)) < _SMALLEST_TEXT
            inks[drawn.address] = Ink(order, box, None if unseen else colour)
        elif min(box.right - box.left, box.top - box.bottom) >= _THINNEST_SHAPE:
            if kind != raw.FPDF_PAGEOBJ_PATH:
                shapes.append(Shape(order, box, None, kind == raw.FPDF_PAGEOBJ_IMAGE))
            elif raw.FPDFPath_GetDrawMode(each, filled, stroked) and filled.value:
                is_plain = raw.FPDFPath_CountSegments(each) == _RECTANGLE_SEGMENTS
                solid = is_plain and not raw.FPDFPageObj_HasTransparency(each)
                colour, _ = paint(each, calls.fill_colour)
                for clip in _clips(each) if solid else ():
                    box = box.within(Box(*placing.on_rect(*clip)) if placing else clip)
                shapes.append(Shape(order, box, colour if solid else None, False))
    return inks, shapes[-_MOST_SHAPES:]
