"""The text of a PDF, as lines of pieces with their places on the page."""

import math
import re
import threading
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import closing
from ctypes import c_double
from typing import TYPE_CHECKING, Any, TypeVar

from savefold.common.errors import InputError
from savefold.tables.formats.align import LEADERS, Span, TextLine, beside, whole_figures
from savefold.tables.formats.layout import laid_out_tables
from savefold.tables.formats.pdf_drawing import letters_of, raised_digits, struck_letters
from savefold.tables.table import Contents

if TYPE_CHECKING:
    from savefold.tables.formats.pdf_letters import PlacedLetters

T = TypeVar("T")

MAX_PDF_PAGES = 1_000
MAX_PAGE_CHARACTERS = 100_000

# Distances are in heights of the text.
_KERNING = 0.11
_WORD_GAP = 0.5
_OVERRUN = 4
_SAME_LINE = 0.35
_SPACE = 0.7
"""The widest space, in widths of a letter, unless all letters are equally wide."""
_LONG_TEXT = 20
"""Characters after which a text may have run on to end just where the next cell's figure starts."""

_UNPRINTABLE = re.compile("[\\0-\\x08\\ud800-\\udfff\\ufffe]")
_PARTED_FIGURE = re.compile(r"\D{0,4}\d{1,3}(?: \d{3})*\|\d{3}(?:\D.*)?|.*\d\|(?:[€$£%]|kr\.?|zł|Kč)")
_PDFIUM = threading.Lock()
"""The library must not be entered by two threads at once."""


def each_page(file: str, data: bytes, read: Callable[[Any, Any, int], T]) -> list[T]:
    """`read` is given the library's page, its text and its number from 0."""
    import pypdfium2

    pages = []
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            for number in range(len(document)):
                with closing(document[number]) as page:
                    text = page.get_textpage()
                    if len(document) > MAX_PDF_PAGES or text.count_chars() > MAX_PAGE_CHARACTERS:
                        limit = f"{MAX_PDF_PAGES:,} pages of {MAX_PAGE_CHARACTERS:,} characters"
                        cure = "Save the pages that matter as a file of their own."
                        raise InputError(f"it is too large: the limit is {limit}", cure, file=file)
                    pages.append(read(page, text, number))
    except pypdfium2.PdfiumError as error:
        locked = error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD
        why = "it is encrypted and locked" if locked else "it is damaged, locked or still being written"
        cause = f"it is not a PDF that can be read: {why}"
        raise InputError(cause, "Save it again, without a password.", file=file) from None
    return pages


def read_pdf(file: str, data: bytes) -> Contents:
    lines: list[TextLine] = []
    each_page(
        file, data, lambda page, text, at: lines.extend(_lines(_counted_pieces(page, text), at, len(lines)))
    )
    if not lines:
        raise InputError("it has no text, as with a scan", "Add its figures as a spreadsheet.", file=file)
    prose = "\n".join(" ".join(span.text for span in line.spans) for line in lines)
    return Contents(laid_out_tables(file, lines), prose)


def _counted_pieces(page: Any, text: Any) -> list[tuple[float, float, Span]]:
    """Without a footnote's mark or a struck-through price, which would run into the figure beside it."""
    letters = letters_of(text)
    left_out = {*raised_digits(text, letters), *struck_letters(page, text)}
    return list(_pieces(text.raw, letters, left_out))


def _pieces(page: Any, letters: list[str], left_out: set[int]) -> Iterator[tuple[float, float, Span]]:
    """Each run of text with its depth and height, in the order of drawing, which parts overprinted texts.

    Cells may stand as close as words do. Where the page spells its spaces out, only words have one,
    except that the library drops the spaces from text that is drawn letter by letter.
    """
    from pypdfium2 import raw

    from savefold.tables.formats.pdf_letters import PlacedLetters

    placed, x, y, at = PlacedLetters(page, letters, left_out), c_double(), c_double(), 0
    while at < len(placed.text):
        if placed.text[at].isspace():
            at += 1
            continue
        start, (left, _, top, depth) = placed.places[at], placed.boxes[at].tolist()
        text, right, at = _piece(placed, at, depth, depth - top)
        text = " ".join(LEADERS.sub(" ", _UNPRINTABLE.sub("", text)).split())
        if text and placed.angle(start) == placed.upright:
            raw.FPDFText_GetCharOrigin(page, start, x, y)
            level = (-y.value, x.value, y.value, -x.value)[placed.upright // 90]
            yield level, depth - top, Span(left, right, text)


def _piece(placed: "PlacedLetters", at: int, depth: float, height: float) -> tuple[str, float, int]:
    """The text that starts at this letter, its right edge, and the letter that follows it."""
    text, inked = "", at
    while True:
        end = placed.breaks[bisect(placed.breaks, at)]
        text += (run := placed.text[at:end])
        inked = at + len(run.rstrip()) - 1 if run.strip() else inked
        at = end
        if at == len(placed.text) or (joint := _joint(placed, at, text, depth, height)) is None:
            return text, placed.boxes.item(inked, 1), at
        text += joint


def _joint(placed: "PlacedLetters", at: int, text: str, depth: float, height: float) -> str | None:
    """What stands between a text and its next letter: nothing or a space. None if it starts another."""
    (previous, right, _, _), (left, _, _, bottom) = placed.boxes[at - 1 : at + 1].tolist()
    gap, place = left - right, placed.places[at]
    if abs(bottom - depth) >= _SAME_LINE * height or (gap <= -2 * _KERNING * height and left != previous):
        return None
    runs_into_a_figure = len(text) > _LONG_TEXT and placed.text[at].isdigit() and text[-1].isalpha()
    if runs_into_a_figure and placed.is_drawn_apart(place):
        return None
    if gap <= _KERNING * height:
        return ""
    is_space = gap < _WORD_GAP * height and (
        text[-1].isspace() or not placed.spells_spaces or (len(text) > 1 and placed.is_drawn_apart(place - 2))
    )
    return " " if is_space else None


def _lines(pieces: list[tuple[float, float, Span]], page: int, count: int) -> list[TextLine]:
    lines: list[TextLine] = []
    for depth, height, span in sorted(pieces):
        if not lines or depth - lines[-1].depth > _SAME_LINE * min(height, lines[-1].height):
            lines.append(TextLine([], count + len(lines) + 1, page, depth, height))
        lines[-1].spans.append(span)
    return [line._replace(spans=whole_figures(_side_by_side(line))) for line in lines]


def _side_by_side(line: TextLine) -> list[Span]:
    first, *others = sorted(line.spans)
    spans = [first]
    for span in others:
        left, right, text = spans[-1]
        gap, letter = span.left - right, (span.right - span.left) / len(span.text)
        spaced = 0 < gap < _SPACE * letter or math.isclose(gap, letter, rel_tol=0.02)
        if span.left - left < line.height and gap < 0:  # A text is printed twice to look bold.
            spans[-1] = Span(
                left, max(right, span.right), text if text == span.text else beside(text, span.text)
            )
        elif spaced and _PARTED_FIGURE.fullmatch(
            f"{text}|{span.text}"
        ):  # The library drops a lone no-break space.
            spans[-1] = Span(left, span.right, f"{text} {span.text}")
        else:  # A text that is too long for its cell runs on under the next.
            spans[-1:] = (
                Span(left, right if gap >= 0 else min(span.left, left + _OVERRUN * line.height), text),
                span,
            )
    return spans
