"""The text that a reader sees on each page of a PDF, in the order in which it was written."""

import re
from collections.abc import Iterator
from ctypes import c_float, c_int, c_uint, c_void_p, cast
from typing import Any, NamedTuple

from savefold.tables.formats.pdf import each_page

# Lengths are in points, and colours run from 0 to 255.
_SMALLEST_TEXT = 2
_THINNEST_SHAPE = 3
_LEAST_CONTRAST = 24
_RECTANGLE_SEGMENTS = 5
_MOST_SHAPES = 300
"""Of a drawing with more, only the latest count as lying behind or over its text."""
_DEEPEST_FORM = 15
_SCANNED_SHARE = 0.5
_WHITE = (255, 255, 255)
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")
"""The library's marks for one. It drops the line's end."""
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff]")

_Colour = tuple[int, ...]


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds_middle_of(self, other: "_Box") -> bool:
        x, y = (other.left + other.right) / 2, (other.bottom + other.top) / 2
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def meets(self, other: "_Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.bottom < other.top and other.bottom < self.top

    def within(self, other: "_Box") -> "_Box":
        return _Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)


class _Shape(NamedTuple):
    order: int
    box: _Box
    colour: _Colour | None
    """None unless it fills its box with one opaque colour."""
    is_image: bool


class _Ink(NamedTuple):
    """How one run of text is drawn."""

    order: int
    box: _Box
    colour: _Colour | None
    """None if it is not painted at all."""


def pdf_pages(file: str, data: bytes) -> list[str]:
    pages = each_page(file, data, _seen_text)
    return [_UNPRINTABLE.sub("", _LINE_END_HYPHEN.sub("-\n", page)).strip() + "\n" for page in pages]


def _seen_text(page: Any, text: Any, number: int) -> str:
    """Letters are judged one by one only on a page where some may be hidden, as that is slow."""
    from pypdfium2 import raw

    inks, shapes = _drawn(page)
    paper = _Box(*page.get_bbox())
    # A scan's recognised text lies unpainted over its picture, and is all that tells what the page shows.
    if any(shape.is_image and shape.box.area > _SCANNED_SHARE * paper.area for shape in shapes):
        unpainted = [address for address, ink in inks.items() if ink.colour is None]
        if len(unpainted) > _SCANNED_SHARE * len(inks):
            inks |= {address: inks[address]._replace(colour=(0, 0, 0)) for address in unpainted}
    doubtful = {
        address: (ink, near)
        for address, ink in inks.items()
        for near in [[shape for shape in shapes if shape.box.meets(ink.box)]]
        if not _is_seen(ink, ink.box, paper, near)
        or ink.box.within(paper) != ink.box
        or any(
            shape.colour and (shape.order > ink.order or _alike(shape.colour, ink.colour)) for shape in near
        )
    }
    if not doubtful:
        return str(text.get_text_range())
    letters = []
    for at in range(text.count_chars()):
        letter = chr(min(raw.FPDFText_GetUnicode(text.raw, at), 0x10FFFF))
        found = None if letter.isspace() else doubtful.get(_address(raw.FPDFText_GetTextObject(text.raw, at)))
        if not found or _is_seen(found[0], _Box(*text.get_charbox(at, loose=True)), paper, found[1]):
            letters.append(letter)
        elif letters[-1:] != [" "]:
            letters.append(" ")
    return re.sub(" +", " ", "".join(letters))


def _is_seen(ink: _Ink, place: _Box, paper: _Box, shapes: list[_Shape]) -> bool:
    """Not if it is unpainted, tiny, off the page, blacked out, or in the colour of what lies behind it."""
    if ink.colour is None or not paper.holds_middle_of(place):
        return False
    behind: _Colour | None = _WHITE
    for shape in shapes:
        if shape.box.holds_middle_of(place):
            if shape.order < ink.order:
                behind = shape.colour
            elif shape.colour:
                return False
    return not _alike(behind, ink.colour)


def _alike(one: _Colour | None, other: _Colour | None) -> bool:
    return bool(one and other and all(abs(a - b) < _LEAST_CONTRAST for a, b in zip(one, other, strict=True)))


def _address(pointer: Any) -> int:
    return cast(pointer, c_void_p).value or 0


def _clips(shape: Any) -> Iterator[_Box]:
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
            yield _Box(min(across), min(up), max(across), max(up))


def _drawn(page: Any) -> tuple[dict[int, _Ink], list[_Shape]]:
    from pypdfium2 import PdfMatrix, raw

    inks: dict[int, _Ink] = {}
    shapes: list[_Shape] = []
    edges, channels = [c_float() for _ in range(4)], [c_uint() for _ in range(4)]
    size, matrix, filled, stroked = c_float(), raw.FS_MATRIX(), c_int(), c_int()

    def objects(parent: Any, placing: Any, depth: int) -> Iterator[tuple[Any, int, Any]]:
        count, get = (
            (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
            if depth
            else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
        )
        for each in (get(parent, at) for at in range(count(parent))):
            if (kind := raw.FPDFPageObj_GetType(each)) != raw.FPDF_PAGEOBJ_FORM:
                yield each, kind, placing
            elif depth < _DEEPEST_FORM and raw.FPDFPageObj_GetMatrix(each, matrix):
                own = PdfMatrix.from_raw(matrix)
                yield from objects(each, own.multiply(placing) if placing else own, depth + 1)

    def paint(each: Any, get: Any) -> tuple[_Colour, int]:
        *colour, opacity = [channel.value for channel in channels] if get(each, *channels) else (0, 0, 0, 255)
        return tuple(colour), opacity

    for order, (each, kind, placing) in enumerate(objects(page.raw, None, 0)):
        raw.FPDFPageObj_GetBounds(each, *edges)
        bounds = [edge.value for edge in edges]
        box = _Box(*(placing.on_rect(*bounds) if placing else bounds))
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            mode = raw.FPDFTextObj_GetTextRenderMode(each)
            outlined = mode in (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_STROKE_CLIP)
            colour, opacity = paint(
                each, raw.FPDFPageObj_GetStrokeColor if outlined else raw.FPDFPageObj_GetFillColor
            )
            unseen = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or opacity < _LEAST_CONTRAST
            # A full stop is low in any font, and some fonts state no true size. So both must be small.
            if min(box.top - box.bottom, box.right - box.left) < _SMALLEST_TEXT:
                raw.FPDFTextObj_GetFontSize(each, size)
                raw.FPDFPageObj_GetMatrix(each, matrix)
                whole = PdfMatrix.from_raw(matrix).multiply(placing or PdfMatrix())
                unseen |= abs(size.value * complex(whole.c, whole.d)) < _SMALLEST_TEXT
            inks[_address(each)] = _Ink(order, box, None if unseen else colour)
        elif min(box.right - box.left, box.top - box.bottom) >= _THINNEST_SHAPE:
            if kind != raw.FPDF_PAGEOBJ_PATH:
                shapes.append(_Shape(order, box, None, kind == raw.FPDF_PAGEOBJ_IMAGE))
            elif raw.FPDFPath_GetDrawMode(each, filled, stroked) and filled.value:
                is_plain = raw.FPDFPath_CountSegments(each) == _RECTANGLE_SEGMENTS
                solid = is_plain and not raw.FPDFPageObj_HasTransparency(each)
                colour, _ = paint(each, raw.FPDFPageObj_GetFillColor)
                for clip in _clips(each) if solid else ():
                    box = box.within(_Box(*placing.on_rect(*clip)) if placing else clip)
                shapes.append(_Shape(order, box, colour if solid else None, False))
    return inks, shapes[-_MOST_SHAPES:]
