"""The text that a reader sees on each page of a PDF, in the order in which it was written."""

import re
from collections.abc import Iterator
from ctypes import sizeof
from functools import lru_cache
from typing import Any, NamedTuple

from pypdfium2 import raw

from savefold.tables.formats.pdf import each_page
from savefold.tables.formats.pdf_drawing import (
    LEAST_CONTRAST,
    Box,
    Colour,
    Ink,
    Shape,
    drawing_of,
    letters_in,
    letters_of,
    objects_of,
    raised_digits,
    struck_letters,
)
from savefold.tables.formats.word import RAISED

_SCANNED_SHARE = 0.5
_WHITE = (255, 255, 255)
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")
"""The library's marks for one. It drops the line's end."""
_SPACED_HYPHEN = re.compile(r" (?<=[^\W\d] )-\r\n")
_LONGEST_STAMP = 1000
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff]")


class Page(NamedTuple):
    text: str
    margins: str
    """What cannot be quoted but may be a stamp, such as a pale watermark."""


def pdf_pages(file: str, data: bytes) -> list[Page]:
    return each_page(file, data, _page)


def _page(page: Any, text: Any, number: int) -> Page:
    letters = letters_of(text)
    for at in raised_digits(text, letters):
        letters[at] = letters[at].translate(RAISED)
    for at in _gaps_before_hyphens(text, letters):
        letters[at] = ""
    unseen = _unseen(page, text, letters)
    left_out = "".join(letters[at] if at - 1 in unseen else f"\n{letters[at]}" for at in sorted(unseen))
    for at in unseen:
        letters[at] = " "
    return Page(_tidy("".join(letters)), _tidy("\n".join((left_out, *_stamps(page)))))


def _tidy(text: str) -> str:
    return _UNPRINTABLE.sub("", _LINE_END_HYPHEN.sub("-\n", re.sub("  +", " ", text))).strip() + "\n"


def _gaps_before_hyphens(text: Any, letters: list[str]) -> list[int]:
    """Justified text may set a line's last hyphen a little apart, and the library then guesses a space."""
    gaps = (found.start() for found in _SPACED_HYPHEN.finditer("".join(letters)))
    return [at for at in gaps if raw.FPDFText_IsGenerated(text.raw, at) == 1]


def _stamps(page: Any) -> Iterator[str]:
    """The words of the stamps and text boxes that a viewer has put on the page."""
    for at in range(raw.FPDFPage_GetAnnotCount(page.raw)):
        note = raw.FPDFPage_GetAnnot(page.raw, at)
        if raw.FPDFAnnot_GetSubtype(note) in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_FREETEXT):
            for key in (b"Name", b"Subj", b"Contents"):
                words = (raw.FPDF_WCHAR * _LONGEST_STAMP)()
                raw.FPDFAnnot_GetStringValue(note, key, words, sizeof(words))
                yield bytes(words).decode("utf-16-le", "ignore").rstrip("\0")
        raw.FPDFPage_CloseAnnot(note)


def _unseen(page: Any, text: Any, letters: list[str]) -> set[int]:
    """Letters are judged one by one only on a page where some may be hidden, as that is slow."""
    objects = objects_of(page.raw)
    inks, shapes = drawing_of(objects)
    paper = Box(*page.get_bbox())
    # A scan's recognised text lies unpainted over its picture, and is all that tells what the page shows.
    if any(shape.is_image and shape.box.area > _SCANNED_SHARE * paper.area for shape in shapes):
        unpainted = [address for address, ink in inks.items() if ink.colour is None]
        if len(unpainted) > _SCANNED_SHARE * len(inks):
            inks |= {address: inks[address]._replace(colour=(0, 0, 0)) for address in unpainted}
    doubtful = {}
    for address, ink in inks.items():
        near = [shape for shape in shapes if shape.box.meets(ink.box)]
        if (
            not paper.holds(ink.box)
            or not _is_seen(ink, ink.box, paper, near)
            or any(x.colour and (x.order > ink.order or _alike(x.colour, ink.colour)) for x in near)
        ):
            doubtful[address] = near
    unseen = set(struck_letters(objects, text))
    for at, address in letters_in(doubtful, text):
        if not letters[at].isspace():
            place = Box(*text.get_charbox(at, loose=True))
            if not _is_seen(inks[address], place, paper, doubtful[address]):
                unseen.add(at)
    return unseen


def _is_seen(ink: Ink, place: Box, paper: Box, shapes: list[Shape]) -> bool:
    """Not if it is unpainted, tiny, off the page, blacked out, or in the colour of what lies behind it."""
    if ink.colour is None or not paper.holds_middle_of(place):
        return False
    behind: Colour | None = _WHITE
    for shape in shapes:
        if shape.box.holds_middle_of(place):
            if shape.order < ink.order:
                behind = shape.colour
            elif shape.colour:
                return False
    return not _alike(behind, ink.colour)


@lru_cache
def _alike(one: Colour | None, other: Colour | None) -> bool:
    return bool(one and other and all(abs(a - b) < LEAST_CONTRAST for a, b in zip(one, other, strict=True)))
