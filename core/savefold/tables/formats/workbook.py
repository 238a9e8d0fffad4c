"""XLSX, XLSB, XLS and ODS."""

import io
import re
import zipfile
from typing import Any

from savefold.common.errors import InputError
from savefold.tables.table import Contents, Row, Table, check_size

MAX_UNPACKED_BYTES = 3 * 1024**3
MAX_PACKING_RATIO = 200
"""Real sheets pack 5 to 30 times. It applies above `_SMALL` only."""
_SMALL = 64 * 1024**2

_REPEATED = re.compile(rb"""-repeated=["'](\d{1,18})""")
# Only cells beyond column Z or row 99,999 can make a sheet too large.
_FAR_CELL = re.compile(rb"""r=["']([A-Z]{2,3}|[A-Z](?=\d{6}))(\d+)["'](?![^<>]*/>)""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b")
_CITED_TEXT = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})""")
_LONG_TEXT = 500


def read_workbook(file: str, data: bytes) -> Contents:
    import python_calamine as calamine

    try:
        if data.startswith(b"PK"):
            _check_archive(file, data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        tables = [
            _table(
                file,
                book.get_sheet_by_name(sheet.name, load_merged_cells=False),
                sheet.visible != calamine.SheetVisibleEnum.Visible,
            )
            for sheet in book.sheets_metadata
            if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        return Contents(tables)
    except calamine.PasswordError:
        raise InputError("it is protected by a password", "Save a copy without one.", file=file) from None
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # A panic in the Rust reader is not an `Exception`.
        cause = "it is not a workbook that can be read: it is damaged, or still being written"
        raise InputError(cause, "Open it and save it again as XLSX or CSV.", file=file) from None


def _table(file: str, sheet: Any, hidden: bool) -> Table:
    from python_calamine import CellError

    last_row, last_column = sheet.end or (0, 0)
    check_size(last_row + 1, last_column + 1, file)
    rows: list[Row] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for index, row in enumerate(rows):
        # `#REF!` must stay visible: read as an empty cell, its row would drop out of the total unseen.
        if CellError in map(type, row):
            rows[index] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
    return Table(file, sheet.name, lambda: rows, hidden=hidden)


def _check_archive(file: str, data: bytes) -> None:
    """Runs first, because the reader sets memory aside for the whole rectangle that a sheet spans."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limit = min(MAX_UNPACKED_BYTES, max(_SMALL, MAX_PACKING_RATIO * len(data)))
        if size > limit:
            raise _too_large(file, size, limit)
        if "content.xml" in archive.namelist():
            _check_repeats(file, archive.read("content.xml"), limit)
        long_texts = _long_texts(archive)
        for member in archive.infolist():
            if "worksheets/" in member.filename and member.filename.endswith(".xml"):
                rows = columns = 1
                with archive.open(member) as sheet:
                    while chunk := sheet.read(1 << 22):
                        far = _FAR_CELL.findall(chunk)
                        columns = max([columns, *map(_column_number, {name for name, _ in far})])
                        rows = max([rows, *(int(row) for _, row in far[-1:])])
                        check_size(rows, columns, file)
                        if long_texts:
                            size += sum(long_texts.get(int(at), 0) for at in _CITED_TEXT.findall(chunk))
                            if size > limit:
                                raise _too_large(file, size, limit)


def _long_texts(archive: zipfile.ZipFile) -> dict[int, int]:
    """Their sizes by number. XLSX stores a text once, and the reader copies it for each cell that has it."""
    return {
        at: len(text)
        for name in archive.namelist()
        if name.lower().endswith("sharedstrings.xml")
        for at, text in enumerate(_SHARED_TEXT.split(archive.read(name))[1:])
        if len(text) > _LONG_TEXT
    }


def _check_repeats(file: str, content: bytes, limit: int) -> None:
    """ODS writes a repeated row or cell once, and the reader spells each repeat out."""
    size = 0
    for sheet in re.split(rb"<table:table\s", content) if re.search(rb"-repeated=.\d\d", content) else ():
        rows = 0
        for row in re.split(rb"<table:table-row\b", sheet)[1:]:
            opening, *cells = re.split(rb"<table:(?:covered-)?table-cell\b", row)
            rows += _repeats(opening)
            columns = 0
            for cell in cells:
                columns += _repeats(cell)
                if b"office:value" in cell:
                    check_size(rows, columns, file)
                    size += _repeats(opening) * _repeats(cell) * len(cell)
    if size > limit:
        raise _too_large(file, size, limit)


def _repeats(element: bytes) -> int:
    found = _REPEATED.search(element)
    return int(found[1]) if found else 1


def _too_large(file: str, size: int, limit: int) -> InputError:
    cause = f"it is too large when unpacked: {size:,} bytes, where the limit is {limit:,}"
    return InputError(cause, "Save the cost table alone, or as CSV.", file=file)


def _column_number(name: bytes) -> int:
    return sum((code - ord("A") + 1) * 26**place for place, code in enumerate(reversed(name)))
