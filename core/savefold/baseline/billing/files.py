"""Summarises a file that is an export: CSV or Parquet, as it is or packed with gzip or zip."""

import csv
import gzip
import io
import struct
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO

from savefold.baseline.billing.layouts import ExportHeader, export_header
from savefold.baseline.billing.resaved import as_delivered, header_of
from savefold.baseline.billing.summary import SUMMARY, ExportSummary, Wanted, unpacked
from savefold.common.errors import InputError
from savefold.tables.formats import MAX_EXPORT_BYTES, MAX_WORKBOOK_BYTES, read_tables, suffix
from savefold.tables.formats.packed import DAMAGE, GZIP, ZIP, is_hidden, unpacking_limit
from savefold.tables.formats.parquet import DAMAGED, PARQUET
from savefold.tables.table import Table

Opener = Callable[[], IO[bytes]]
"""Gives the file from its start, as often as it is called."""

MAX_STREAMED_BYTES = 64 * 1024**3
SUFFIXES = frozenset(("csv", "tsv", "gz", "zip", "parquet"))
_LONGEST_HEADER = 1 << 18
_NUMBERED_UP_TO = 16 * 1024**2
"""Numbering rows keeps DuckDB to one thread."""
_ZIP_NAME_LENGTHS = 26
"""Where a member's header says how long its name and its extra field are."""
_GZIP_HEADER = GZIP + bytes([8, 0, 0, 0, 0, 0, 0, 255])


@dataclass(frozen=True)
class _ExportStream:
    open: Opener
    size: int
    header: ExportHeader | None = None
    """None for Parquet, whose header only DuckDB can read."""
    separator: str = ""
    gzipped: bool = False


def summary_of(name: str, data: bytes, wanted: Wanted) -> ExportSummary | None:
    """The bytes are a file's own, or the summary that stands in for it."""
    if data.startswith(SUMMARY):
        return unpacked(data)
    return summarise(name, partial(io.BytesIO, data), len(data), wanted)


def may_be_export(name: str, opener: Opener) -> bool:
    """Told from the first bytes, without DuckDB."""
    head = _head(opener) if suffix(name) in SUFFIXES else b""
    return head.startswith(PARQUET) or _csv_header(head) is not None


def summarise(name: str, opener: Opener, size: int, wanted: Wanted) -> ExportSummary | None:
    """None if the file is no export. What is wrong with one that is becomes its summary's `problem`."""
    if not may_be_export(name, opener):
        return None
    from savefold.tables.engine import Unreadable

    try:
        stream = _stream(opener, size)
        with suppress(Unreadable):
            if stream.header is None or not (wanted.decimal == "," or wanted.date_order):
                return _summary(stream, wanted)
        if stream.header is None:
            raise InputError(f"{DAMAGED[0]}, or a row lacks a valid date or amount", DAMAGED[1])
        if size > MAX_EXPORT_BYTES:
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
    from savefold.baseline.billing.query import Scan, csv_scan, summarised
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


def _summary(stream: _ExportStream, wanted: Wanted) -> ExportSummary | None:
    from savefold.baseline.billing.query import Scan, csv_scan, parquet_columns, summarised
    from savefold.tables.engine import FILE, connected

    row_number = "row_number() OVER () + 1" if _unpacked_size(stream) <= _NUMBERED_UP_TO else "NULL::BIGINT"
    with stream.open() as file, connected(file) as connection:
        if stream.header:
            scan = csv_scan(stream.header, stream.separator, stream.gzipped, row_number)
            return summarised(connection, scan, wanted)
        columns = parquet_columns(connection)
        if not (header := export_header(list(columns))):
            return None
        return summarised(connection, Scan(header, f"read_parquet({FILE})", [*columns.values()]), wanted)


def _head(opener: Opener) -> bytes:
    """Of the file, or of the one CSV file that is packed in it. Damage is for the other readers to name."""
    with opener() as file, suppress(*DAMAGE):
        start = file.read(_LONGEST_HEADER)
        file.seek(0)
        if start.startswith(GZIP):
            start = gzip.GzipFile(fileobj=file).read(_LONGEST_HEADER)
        elif start.startswith(ZIP):
            archive = zipfile.ZipFile(file)
            start = archive.open(member).read(_LONGEST_HEADER) if (member := _only_member(archive)) else b""
        else:
            return start
        return start.removeprefix(PARQUET)
    return b""


def _only_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo | None:
    members = [each for each in archive.infolist() if not each.is_dir() and not is_hidden(each.filename)]
    usable = len(members) == 1 and members[0].compress_type == zipfile.ZIP_DEFLATED
    return members[0] if usable and members[0].compress_size <= MAX_WORKBOOK_BYTES else None


def _stream(opener: Opener, size: int) -> _ExportStream:
    if not (first := _csv_header(_head(opener))):
        return _ExportStream(opener, size)
    with opener() as file:
        start = file.read(len(ZIP))
        if start == ZIP and (member := _only_member(zipfile.ZipFile(file))):
            data = _as_gzip(file, member)
            return _ExportStream(partial(io.BytesIO, data), len(data), *first, gzipped=True)
    return _ExportStream(opener, size, *first, gzipped=start.startswith(GZIP))


def _as_gzip(archive: IO[bytes], member: zipfile.ZipInfo) -> bytes:
    """DuckDB reads no zip, but gzip is the same packed bytes between another header and a checksum."""
    archive.seek(member.header_offset + _ZIP_NAME_LENGTHS)
    archive.seek(sum(struct.unpack("<HH", archive.read(4))), io.SEEK_CUR)
    checksum = struct.pack("<II", member.CRC, member.file_size % 2**32)
    return b"".join((_GZIP_HEADER, archive.read(member.compress_size), checksum))


def _unpacked_size(stream: _ExportStream) -> int:
    """DuckDB would unpack without limit, and take a file that is cut off for a whole one."""
    if not stream.gzipped:
        return stream.size
    size, limit = 0, unpacking_limit(stream.size, MAX_STREAMED_BYTES)
    try:
        with stream.open() as file, gzip.GzipFile(fileobj=file) as unpacking:
            while size <= limit and (block := unpacking.read(1 << 20)):
                size += len(block)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError("it cannot be unpacked: it is damaged or still being written", DAMAGED[1]) from None
    if size > limit:
        cause = f"it is too large when unpacked: the limit is {limit:,} bytes"
        raise InputError(cause, "Unpack it, or export it as Parquet.")
    return size


def _csv_header(head: bytes) -> tuple[ExportHeader, str] | None:
    line = head.partition(b"\n")[0].partition(b"\r")[0]
    if b"cost" not in line.lower():
        return None
    text = line.decode("utf-8-sig", "replace")
    separator = max(",;\t|", key=text.count)
    with suppress(csv.Error):
        if header := export_header([name.strip() for name in next(csv.reader([text], delimiter=separator))]):
            return header, separator
    return None
