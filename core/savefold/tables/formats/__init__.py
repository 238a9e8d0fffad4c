"""Files to tables of raw cells."""

import re

from savefold.common.errors import InputError
from savefold.common.text import decode
from savefold.tables.formats.delimited import delimited_table
from savefold.tables.formats.layout import fixed_width_tables, laid_out_tables, pdf_lines
from savefold.tables.formats.markup import html_tables, html_text, markdown_tables
from savefold.tables.formats.workbook import workbook_tables
from savefold.tables.table import Table

__all__ = ["DOCUMENTS", "SPREADSHEETS", "Table", "read_document", "read_tables", "suffix"]

SPREADSHEETS = frozenset(("csv", "tsv", "tab", "psv", "xlsx", "xlsm", "xlsb", "xls", "ods"))
DOCUMENTS = frozenset(("txt", "text", "prn", "md", "markdown", "html", "htm", "xhtml", "pdf"))
MAX_DOCUMENT_BYTES = 100 * 1024**2

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_HTML = re.compile(r"<(?:html|tr|body)[\s>]", re.IGNORECASE)


def suffix(file: str) -> str:
    return file.rpartition(".")[2].lower()


def read_tables(file: str, data: bytes) -> list[Table]:
    return read_document(file, data)[0]


def read_document(file: str, data: bytes) -> tuple[list[Table], str]:
    """A file's tables and its prose. Content counts before the name, since many an `.xls` is a web page."""
    kind = suffix(file)
    if data.startswith(_WORKBOOK) or kind in ("xlsx", "xlsm", "xlsb", "ods"):
        return workbook_tables(file, data), ""
    if kind in DOCUMENTS and len(data) > MAX_DOCUMENT_BYTES:
        cause = f"it is too large: the limit for a document is {MAX_DOCUMENT_BYTES:,} bytes"
        raise InputError(cause, "Save its cost table as CSV.", file=file)
    if kind == "pdf" or data.startswith(b"%PDF-"):
        lines = pdf_lines(file, data)
        return laid_out_tables(file, lines), "\n".join(" ".join(span.text for span in line) for line in lines)
    text = decode(data, file).lstrip("\ufeff") if data else ""
    if "\0" in text:
        raise InputError("it is not text, or it is still being written", "Save it again.", file=file)
    if kind in ("md", "markdown"):
        return markdown_tables(file, text) + (html_tables(file, text) if _HTML.search(text) else []), text
    if (kind in DOCUMENTS or text[:200].lstrip().startswith("<")) and _HTML.search(text):
        return html_tables(file, text), html_text(text)
    table, regular = delimited_table(file, text)
    if regular or (kind not in DOCUMENTS and table.separator):
        return [table], ""
    return fixed_width_tables(file, text) or ([] if kind in DOCUMENTS else [table]), text
