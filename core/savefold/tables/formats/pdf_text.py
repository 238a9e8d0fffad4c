"""The text that a reader sees on each page of a PDF, in the order in which it was written."""

import re
from typing import Any

from savefold.tables.formats.pdf import each_page
from savefold.tables.formats.pdf_drawing import (
    LEAST_CONTRAST,
    Box,
    Colour,
    Ink,
    Shape,
    drawing_of,
    ink_of,
    letters_of,
    raised_digits,
    struck_letters,
)
from savefold.tables.formats.word import RAISED

_SCANNED_SHARE = 0.5
_WHITE = (255, 255, 255)
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")
"""The library's marks for one. It drops the line's end."""
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff]")


def pdf_pages(file: str, data: bytes) -> list[str]:
    pages = each_page(file, data, _seen_text)
    return [_UNPRINTABLE.sub("", _LINE_END_HYPHEN.sub("-\n", page)).strip() + "\n" for page in pages]


def _seen_text(page: Any, text: Any, number: int) -> str:
    """Letters are judged one by one only on a page where some may be hidden, as that is slow."""
    inks, shapes = drawing_of(page)
    paper = Box(*page.get_bbox())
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
    letters = letters_of(text)
    for at in raised_digits(text, letters):
        letters[at] = letters[at].translate(RAISED)
    unseen = set(struck_letters(page, text))
    for at, letter in enumerate(letters if doubtful else ()):
        found = None if letter.isspace() else doubtful.get(ink_of(text, at))
        if found and not _is_seen(found[0], Box(*text.get_charbox(at, loose=True)), paper, found[1]):
            unseen.add(at)
    for at in unseen:
        letters[at] = " "
    return re.sub(" +", " ", "".join(letters))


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


def _alike(one: Colour | None, other: Colour | None) -> bool:
    return bool(one and other and all(abs(a - b) < LEAST_CONTRAST for a, b in zip(one, other, strict=True)))
