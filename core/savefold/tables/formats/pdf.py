"""The text of a PDF, as lines of pieces with their places on the page."""

import math
import re
import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, TypeVar

from savefold.common.errors import InputError
from savefold.tables.formats.align import SAME_LINE, Span, TextLine, beside, whole_figures
from savefold.tables.formats.layout import laid_out_tables
from savefold.tables.table import Contents

T = TypeVar("T")

MAX_PDF_PAGES = 1_000
MAX_PAGE_CHARACTERS = 100_000

_OVERRUN = 4
"""In heights of the text."""
_SPACE = 0.7
"""The widest space, in widths of a letter, unless all letters are equally wide."""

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
    from savefold.tables.formats.pdf_pieces import pieces_of  # It loads the library.

    lines: list[TextLine] = []
    each_page(file, data, lambda page, text, at: lines.extend(_lines(pieces_of(page, text), at, len(lines))))
    if not lines:
        raise InputError("it has no text, as with a scan", "Add its figures as a spreadsheet.", file=file)
    prose = "\n".join(" ".join(span.text for span in line.spans) for line in lines)
    return Contents(laid_out_tables(file, lines), prose)


def _lines(pieces: Iterable[tuple[float, float, Span]], page: int, count: int) -> list[TextLine]:
    lines: list[TextLine] = []
    for depth, height, span in sorted(pieces):
        if not lines or depth - lines[-1].depth > SAME_LINE * min(height, lines[-1].height):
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
