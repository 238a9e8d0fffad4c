"""The registry of formats, which turns a file into tables of raw cells."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from savefold.common.errors import InputError
from savefold.common.text import decode
from savefold.tables.formats.delimited import delimited_table
from savefold.tables.formats.gaeb import read_gaeb
from savefold.tables.formats.layout import fixed_width_tables
from savefold.tables.formats.markup import html_prose, html_tables, markdown_tables
from savefold.tables.formats.packed import GZIP, ZIP, Room, holds, unpacked, without_gz
from savefold.tables.formats.parquet import PARQUET, read_parquet
from savefold.tables.formats.pdf import read_pdf
from savefold.tables.formats.ubl import read_ubl
from savefold.tables.formats.word import read_word
from savefold.tables.formats.workbook import read_workbook
from savefold.tables.formats.xml import parse_xml
from savefold.tables.table import Contents, Table

__all__ = [
    "FORMATS",
    "MAX_DOCUMENT_BYTES",
    "Format",
    "Table",
    "format_named",
    "format_of",
    "holds_only_text",
    "in_place_of_oversized",
    "is_document",
    "is_in_report",
    "is_over",
    "plain_text",
    "read_document",
    "read_tables",
    "suffix",
]

MAX_DOCUMENT_BYTES = 100 * 1024**2
MAX_WORKBOOK_BYTES = 900 * 1024**2
MAX_EXPORT_BYTES = 2 * 1024**3

_OVERSIZED = b"\0oversized "
_XML_START = 20_000
_HTML = re.compile(r"<(?:html|tr|body)[\s>]", re.IGNORECASE)


@dataclass(frozen=True)
class Format:
    """One kind of file. Its reader imports any heavy library itself, so that listing the formats is cheap."""

    name: str
    suffixes: tuple[str, ...]
    read: Callable[[str, bytes], Contents]
    document: bool = True
    """A document may hold no costs, and is then passed over. A spreadsheet is expected to hold some."""
    max_bytes: int = MAX_DOCUMENT_BYTES
    recognises: Callable[[bytes], bool] = lambda data: False
    """Whether the content is of this format, whatever the file is called."""


def _starts(*marks: bytes) -> Callable[[bytes], bool]:
    return lambda data: data.startswith(marks)


def plain_text(file: str, data: bytes) -> str:
    text = decode(data, file).lstrip("\ufeff") if data else ""
    if "\0" in text:
        raise InputError("it is not text, or it is still being written", "Save it again.", file=file)
    return text


def _read_markdown(file: str, data: bytes) -> Contents:
    text = plain_text(file, data)
    return Contents(
        markdown_tables(file, text) + (html_tables(file, text) if _HTML.search(text) else []), text
    )


def _read_page(file: str, data: bytes) -> Contents:
    text = plain_text(file, data)
    if _HTML.search(text):
        return Contents(html_tables(file, text), html_prose(text))
    table, regular = delimited_table(file, text)
    return Contents([table]) if regular else Contents(fixed_width_tables(file, text), text)


def _read_export(file: str, data: bytes) -> Contents:
    text = plain_text(file, data)
    if text[:200].lstrip().startswith("<") and _HTML.search(text):
        return Contents(html_tables(file, text), html_prose(text))
    table, _ = delimited_table(file, text)
    return Contents([table]) if table.separator else Contents(fixed_width_tables(file, text) or [table], text)


def _read_xml(file: str, data: bytes) -> Contents:
    start = data[:_XML_START].replace(b"\0", b"")
    read = read_gaeb if b"GAEB" in start else read_ubl if b"specification:ubl:" in start else None
    if read and (contents := read(file, parse_xml(file, data))).tables:
        return contents
    cause = "it is in a format that is not read, as it is no UBL invoice and no GAEB bill of quantities"
    raise InputError(cause, "If it holds costs, save them as CSV or XLSX.", file=file)


def _read_packed(file: str, data: bytes) -> Contents:
    """The tables of all the files inside. Where there are several files, each names its tables."""
    inside: dict[str, Contents] = {}
    remarks, unread = [], []
    for path, content in unpacked(
        file, data, Room(file, data, MAX_EXPORT_BYTES), _is_read_when_packed, _is_packed
    ):
        if content is None:
            unread.append(path)
            continue
        try:
            inside[f"{path} ({len(inside)})" if path in inside else path] = _read_as(path, file, content)
        except InputError as error:
            if not is_document(path):
                raise InputError(
                    error.cause, error.cure, file=file, place=f"{path} {error.place}".strip()
                ) from None
            remarks.append(f"{path} is not read: {InputError(error.cause, error.cure)}")
    if unread:
        remarks.append(f"{len(unread)} of its files, such as {unread[0]}, are in formats that are not read.")
    tables = [
        replace(table, sheet=f"{path} {table.sheet or ''}".strip(), member=path) if len(inside) > 1 else table
        for path, contents in inside.items()
        for table in contents.tables
    ]
    remarks += [f"{path}: {remark}" for path, contents in inside.items() for remark in contents.remarks]
    return Contents(tables, "\n".join(contents.prose for contents in inside.values()), remarks)


def _is_packed(name: str, data: bytes) -> bool:
    return format_of(name, data).read is _read_packed


def _is_read_when_packed(path: str) -> bool:
    """A table in a note is only context."""
    return (named := format_named(path)) is not None and named.read is not _read_markdown


_EXPORT = Format("CSV", ("csv", "tsv", "tab", "psv"), _read_export, False, MAX_EXPORT_BYTES)
FORMATS = (
    Format("gzip", ("gz",), _read_packed, max_bytes=MAX_WORKBOOK_BYTES, recognises=_starts(GZIP)),
    Format("Word", ("docx", "docm"), read_word, recognises=holds("word/document")),
    Format(
        "workbook",
        ("xlsx", "xlsm", "xlsb", "ods"),
        read_workbook,
        document=False,
        max_bytes=MAX_WORKBOOK_BYTES,
        recognises=lambda data: (
            data.startswith(b"\xd0\xcf\x11\xe0") or holds("xl/workbook", "content.xml")(data)
        ),
    ),
    Format("zip", ("zip",), _read_packed, max_bytes=MAX_WORKBOOK_BYTES, recognises=_starts(ZIP)),
    Format("Parquet", ("parquet",), read_parquet, False, MAX_WORKBOOK_BYTES, _starts(PARQUET)),
    Format("GAEB with prices", ("x82", "x84", "x85", "x86"), _read_xml, document=False),
    Format("UBL or GAEB", ("xml", "ubl", "x81", "x83"), _read_xml),
    Format("PDF", ("pdf",), read_pdf, recognises=_starts(b"%PDF-")),
    Format("Markdown", ("md", "markdown"), _read_markdown),
    Format("text or web page", ("txt", "text", "prn", "html", "htm", "xhtml"), _read_page),
    # An `.xls` that is not recognised as a workbook is a web page or text, as many programs export it.
    Format("export", ("xls",), _read_export, document=False, max_bytes=MAX_WORKBOOK_BYTES),
    _EXPORT,
)
"""A file is read by the first that has its suffix or recognises its content, and otherwise as CSV."""


def suffix(file: str) -> str:
    return file.rpartition(".")[2].lower()


def format_named(file: str) -> Format | None:
    """The format that a file's name promises."""
    return next((each for each in FORMATS if suffix(file) in each.suffixes), None)


def is_document(file: str) -> bool:
    named = format_named(without_gz(file)) or format_named(file)
    return named is not None and named.document


def is_in_report(table: Table) -> bool:
    """Whether a table stands in a PDF, a Word file, a web page or running text."""
    named = format_named(without_gz(table.member or table.file))
    return named is not None and named.read in (read_pdf, read_word, _read_page) and not table.separator


def holds_only_text(file: str, data: bytes, largest_plain: int) -> str:
    """The name of its format, if that is one whose cells are all plain strings. Else nothing."""
    found = format_of(file, data)
    is_plain = found.read is _read_page and len(data) <= largest_plain
    return found.name if is_plain or found.read in (read_pdf, read_word) else ""


def in_place_of_oversized(file: str, size: int) -> bytes | None:
    """What stands for a PDF or Word file that no reader would take, so that nobody need load or keep it."""
    named = format_named(file)
    too_large = named and named.read in (read_pdf, read_word) and size > named.max_bytes
    return _OVERSIZED + b"%d" % size if too_large else None


def is_over(data: bytes, limit: int) -> bool:
    return len(data) > limit or data.startswith(_OVERSIZED)


def read_tables(file: str, data: bytes) -> list[Table]:
    return read_document(file, data).tables


def read_document(file: str, data: bytes) -> Contents:
    return _read_as(file, file, data)


def format_of(name: str, data: bytes) -> Format:
    named = format_named(name)
    return next((each for each in FORMATS if each is named or each.recognises(data)), _EXPORT)


def _read_as(name: str, file: str, data: bytes) -> Contents:
    found = format_of(name, data)
    if is_over(data, found.max_bytes):
        cause = f"it is too large: the limit for its format is {found.max_bytes:,} bytes"
        raise InputError(cause, "Save its cost table alone, as CSV.", file=file)
    return found.read(file, data)
