"""Summarises a file that is an export: CSV or lines of JSON, also packed with gzip or zip, or Parquet."""

import csv
import io
import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO, NamedTuple

from savefold.baseline.billing.layouts import ExportHeader, export_header, json_header
from savefold.baseline.billing.resaved import as_delivered, header_of
from savefold.baseline.billing.summary import SUMMARY, ExportSummary, Wanted, unpacked
from savefold.baseline.billing.unpacking import Pipe, inside, unpacking
from savefold.common.errors import InputError
from savefold.tables.formats import MAX_EXPORT_BYTES, read_tables, suffix
from savefold.tables.formats.packed import DAMAGE
from savefold.tables.formats.parquet import DAMAGED, PARQUET
from savefold.tables.table import Table

Opener = Callable[[], IO[bytes]]
"""Gives the file from its start, as often as it is called."""

SUFFIXES = frozenset(("csv", "tsv", "gz", "zip", "parquet", "json", "jsonl", "ndjson"))
_LONGEST_HEADER = 1 << 18
_NUMBERED_UP_TO = 16 * 1024**2
"""Numbering rows keeps DuckDB to one thread."""


class _TextHeader(NamedTuple):
    header: ExportHeader
    separator: str
    """Empty for JSON."""


def summary_of(name: str, data: bytes, wanted: Wanted) -> ExportSummary | None:
    """The bytes are a file's own, or the summary that stands in for it."""
    if data.startswith(SUMMARY):
        return unpacked(data)
    return summarise(name, partial(io.BytesIO, data), len(data), wanted)


def is_export(name: str, data: bytes) -> bool:
    return data.startswith(SUMMARY) or may_be_export(name, partial(io.BytesIO, data))


def may_be_export(name: str, opener: Opener) -> bool:
    """Told from the first bytes, without DuckDB."""
    head = _head(opener) if suffix(name) in SUFFIXES else b""
    return head.startswith(PARQUET) or _text_header(head) is not None


def summarise(
    name: str, opener: Opener, size: int, wanted: Wanted, pipe: Pipe | None = None
) -> ExportSummary | None:
    """None if the file is no export. What is wrong with one that is becomes its summary's `problem`."""
    if not may_be_export(name, opener):
        return None
    from savefold.tables.engine import Unreadable

    try:
        text = _text_header(_head(opener))
        is_csv = text and text.separator
        with suppress(Unreadable):
            if not (is_csv and (wanted.decimal == "," or wanted.date_order)):
                with opener() as file, unpacking(file, size, pipe) as (content, unpacked_size):
                    return _summary(content, unpacked_size, text, wanted)
        if text is None:
            raise InputError(f"{DAMAGED[0]}, or a row lacks a valid date or amount", DAMAGED[1])
        if size > MAX_EXPORT_BYTES or not is_csv:
            raise InputError("a row is cut short, or lacks a valid date or amount", "Export the file again.")
        # The reader of all tables copes with what people do to a file, or names the row that is wrong.
        with opener() as whole:
            tables = read_tables(name, whole.read())
        return summarise_table(tables[0], wanted) if len(tables) == 1 else None
    except InputError as error:
        return _refused(error)


def summarise_table(table: Table, wanted: Wanted) -> ExportSummary | None:
    if not (found := header_of(table)):
        return None
    from savefold.baseline.billing.query import summarised
    from savefold.baseline.billing.scans import Scan, csv_scan
    from savefold.tables.engine import Unreadable, connected

    at, header = found
    try:
        data = as_delivered(table, at, header, wanted)
        rows = csv_scan(ExportHeader(header.layout, [*header.names, ""], header.places), ",")
        scan = Scan(header, rows.rows, rows.columns, f"{rows.columns[-1].sql}::BIGINT")
        with connected(io.BytesIO(data)) as connection:
            return summarised(connection, scan, wanted)
    except InputError as error:
        return _refused(error)
    except Unreadable:
        return _refused(
            InputError("it holds a row too long or a number too large to work with", "Correct it.")
        )


def _refused(error: InputError) -> ExportSummary:
    place = f"{error.place}: " if error.place else ""
    return ExportSummary(problem=f"{place}{InputError(error.cause, error.cure)}")


def _summary(
    file: IO[bytes], size: int | None, text: _TextHeader | None, wanted: Wanted
) -> ExportSummary | None:
    from savefold.baseline.billing.query import summarised
    from savefold.baseline.billing.scans import csv_scan, json_scan, parquet_scan
    from savefold.tables.engine import connected

    with connected(file) as connection:
        if text is None:
            scan = parquet_scan(connection)
        else:
            scan = csv_scan(*text) if text.separator else json_scan(text.header)
            if size and size <= _NUMBERED_UP_TO:
                scan = scan._replace(row_number=f"row_number() OVER () + {int(bool(text.separator))}")
        return summarised(connection, scan._replace(once=size is None), wanted) if scan else None


def _head(opener: Opener) -> bytes:
    """Of the file, or of the one text file that is packed in it. Damage is for the other readers to name."""
    with opener() as file, suppress(*DAMAGE):
        start = (content := inside(file)).read(_LONGEST_HEADER)
        return start if content is file else start.removeprefix(PARQUET)
    return b""


def _text_header(head: bytes) -> _TextHeader | None:
    line = head.partition(b"\n")[0].partition(b"\r")[0]
    if b"cost" not in line.lower():
        return None
    text = line.decode("utf-8-sig", "replace")
    separator = "" if text.startswith("{") else max(",;\t|", key=text.count)
    with suppress(csv.Error, ValueError, RecursionError):
        if separator:
            header = export_header([name.strip() for name in next(csv.reader([text], delimiter=separator))])
        else:
            header = json_header(json.loads(text))
        return _TextHeader(header, separator) if header else None
    return None
