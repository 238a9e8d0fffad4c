"""A document as the text that a person sees in it."""

import re
from collections.abc import Iterable
from typing import Literal

from savefold.common.errors import InputError
from savefold.common.values import Value
from savefold.tables.formats import MAX_DOCUMENT_BYTES, format_of, is_over, plain_text, suffix
from savefold.tables.formats.html_text import html_paragraphs
from savefold.tables.formats.pdf import read_pdf
from savefold.tables.formats.word import Paragraph, read_word, word_margins, word_paragraphs

MAX_CHARACTERS = 10_000_000
MAX_PLAIN_BYTES = 20 * 1024**2
"""For text files and web pages."""

_TITLE = re.compile(r"<title>([^<]*)", re.IGNORECASE)
_SPLIT = "Split it into smaller files."


class ExtractedText(Value):
    counted_in: Literal["pages", "paragraphs", "lines"] = "lines"
    pages: tuple[str, ...] = ()
    """Where the format has no fixed pages there is one, with a paragraph or a line on each of its lines."""
    headings: tuple[int, ...] = ()
    """Which paragraphs are headings, from 0."""
    margins: str = ""
    """Headers, footers, stamps and watermarks that are no part of the pages."""
    problem: str = ""
    """Why it has no text, and what to do."""


def extract_text(file: str, data: bytes) -> ExtractedText:
    try:
        text = _extract(file, data)
        if sum(map(len, text.pages)) > MAX_CHARACTERS:
            raise InputError(f"it is too large: the limit is {MAX_CHARACTERS:,} characters", _SPLIT)
        if not any(page.strip() for page in text.pages):
            if text.counted_in == "pages":
                raise InputError(
                    "it has no text, as with a scan", "Save it again with text recognition (OCR)."
                )
            raise InputError("it has no text")
    except InputError as error:
        return ExtractedText(problem=str(InputError(error.cause, error.cure)))
    return text


def _extract(file: str, data: bytes) -> ExtractedText:
    if (format := format_of(file, data)).name in ("gzip", "zip"):
        raise InputError("it is packed", "Unpack it.")
    read = format.read
    if is_over(data, limit := MAX_DOCUMENT_BYTES if read in (read_pdf, read_word) else MAX_PLAIN_BYTES):
        raise InputError(f"it is too large: the limit for its format is {limit:,} bytes", _SPLIT)
    if read is read_pdf:
        from savefold.tables.formats.pdf_text import pdf_pages  # It loads the library.

        pages = pdf_pages(file, data)
        margins = "".join(dict.fromkeys(page.margins for page in pages))
        return ExtractedText(counted_in="pages", pages=tuple(page.text for page in pages), margins=margins)
    if read is read_word:
        return _of_paragraphs(word_paragraphs(file, data)).but(margins=word_margins(file, data))
    text = plain_text(file, data)
    if "htm" in suffix(file) or text.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
        return _of_paragraphs(html_paragraphs(text)).but(margins="\n".join(_TITLE.findall(text)[:1]))
    return ExtractedText(pages=(text.replace("\r\n", "\n").replace("\r", "\n"),))


def _of_paragraphs(found: Iterable[Paragraph]) -> ExtractedText:
    paragraphs = list(found)
    return ExtractedText(
        counted_in="paragraphs",
        pages=("\n".join(paragraph.text for paragraph in paragraphs),),
        headings=tuple(at for at, paragraph in enumerate(paragraphs) if paragraph.is_heading),
    )
