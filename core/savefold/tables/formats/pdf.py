"""The text of a PDF, as lines of pieces with their places on the page."""

import math
import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from ctypes import c_double
from typing import Any, TypeVar

from savefold.common.errors import InputError
from savefold.tables.formats.align import LEADERS, Span, TextLine, beside, whole_figures
from savefold.tables.formats.layout import laid_out_tables
from savefold.tables.formats.pdf_drawing import letters_of, raised_digits, struck_letters
from savefold.tables.table import Contents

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

    box, matrix, x, y = raw.FS_RECTF(), raw.FS_MATRIX(), c_double(), c_double()

    def angle(at: int) -> int:
        raw.FPDFText_GetMatrix(page, at, matrix)
        return round(math.degrees(math.atan2(matrix.b, matrix.a)) / 10) * 10 % 360

    def drawn_apart(at: int) -> bool:
        return bytes(raw.FPDFText_GetTextObject(page, at)) != bytes(raw.FPDFText_GetTextObject(page, at - 1))

    guessed = {
        at for at, letter in enumerate(letters) if letter.isspace() and raw.FPDFText_IsGenerated(page, at)
    }
    spells_spaces = sum(map(str.isspace, letters)) > len(guessed) * 1.05
    drawn = [at for at in range(len(letters)) if at not in guessed and at not in left_out]
    # A page may lie on its side. Text at any other angle is a watermark or a note in the margin.
    upright = max((angles := Counter(map(angle, drawn[::20]))), key=angles.__getitem__, default=0)
    text, start, left, right, inked, previous, depth, height = "", 0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    for at in (*drawn, -1):
        raw.FPDFText_GetLooseCharBox(page, at, box)
        x0, x1, y0, y1 = box.left, box.right, -box.top, -box.bottom
        for _ in range(upright // 90):
            x0, x1, y0, y1 = -y1, -y0, x0, x1
        letter, gap = letters[at] if at >= 0 else "", x0 - right
        apart = gap > _KERNING * height
        if text and not (
            letter
            and abs(y1 - depth) < _SAME_LINE * height
            and (gap > -_KERNING * 2 * height or x0 == previous)
            and not (len(text) > _LONG_TEXT and letter.isdigit() and text[-1].isalpha() and drawn_apart(at))
            and (
                not apart
                or (
                    gap < _WORD_GAP * height
                    and (text[-1].isspace() or not spells_spaces or (len(text) > 1 and drawn_apart(at - 2)))
                )
            )
        ):
            if (text := " ".join(LEADERS.sub(" ", _UNPRINTABLE.sub("", text)).split())) and angle(
                start
            ) == upright:
                raw.FPDFText_GetCharOrigin(page, start, x, y)
                yield (-y.value, x.value, y.value, -x.value)[upright // 90], height, Span(left, inked, text)
            text = ""
        if not text:
            if letter.isspace():
                continue
            start, left, depth, height = at, x0, y1, y1 - y0
        text += f" {letter}" if apart else letter
        previous, right, inked = x0, x1, inked if letter.isspace() else x1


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
