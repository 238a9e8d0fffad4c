"""XLSX, XLSB, XLS and ODS."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from savefold.common.errors import InputError
from savefold.tables.formats.appearance import (
    Appearance,
    column_index,
    ods_appearance,
    xls_appearances,
    xlsx_appearance,
    xlsx_formats,
)
from savefold.tables.formats.packed import Room
from savefold.tables.formats.xml import parse_xml
from savefold.tables.table import Contents, Table, check_size

MAX_UNPACKED_BYTES = 3 * 1024**3

_REPEATED = re.compile(r"""-repeated=["'](\d{1,18})""")
_ODS_NOTABLE = re.compile(
    r"-repeated=.\d\d|-spanned=|:formula=|<number:(?:text|curr|perc)|display-factor|:currency="
)
# Only cells beyond column Z or row 99,999 can make a sheet too large.
_FAR_CELL = re.compile(r"""r=["']([A-Z]{2,3}|[A-Z](?=\d{6}))(\d+)["'](?![^<>]*/>)""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b")
_CITED_TEXT = re.compile(r"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})""")
_LONG_TEXT = 500


def read_workbook(file: str, data: bytes) -> Contents:
    import python_calamine as calamine

    try:
        zipped = data.startswith(b"PK")
        # This runs first, because the reader sets memory aside for the whole rectangle that a sheet spans.
        appearances = _Archive(file, data).appearances() if zipped else {}
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        appearances = appearances if zipped else xls_appearances(data)
        tables = []
        for each in book.sheets_metadata:
            if each.typ == calamine.SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(each.name, load_merged_cells=not zipped)
                appearance = appearances.get(each.name, Appearance())
                appearance.merged += () if zipped else sheet.merged_cell_ranges or ()
                tables.append(
                    _table(file, sheet, appearance, each.visible != calamine.SheetVisibleEnum.Visible)
                )
        return Contents(tables)
    except calamine.PasswordError:
        raise InputError("it is protected by a password", "Save a copy without one.", file=file) from None
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # A panic in the Rust reader is not an `Exception`.
        cause = "it is not a workbook that can be read: it is damaged, or still being written"
        raise InputError(cause, "Open it and save it again as XLSX or CSV.", file=file) from None


def _table(file: str, sheet: Any, appearance: Appearance, hidden: bool) -> Table:
    from python_calamine import CellError

    last_row, last_column = sheet.end or (0, 0)
    check_size(last_row + 1, last_column + 1, file)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for index, row in enumerate(rows):
        # `#REF!` must stay visible: read as an empty cell, its row would drop out of the total unseen.
        if CellError in map(type, row):
            rows[index] = [cell.value if isinstance(cell, CellError) else cell for cell in row]
    appearance.apply(rows, file)
    return Table(
        file, sheet.name, lambda: rows, hidden=hidden, formats=lambda at: appearance.formats.get(at, {})
    )


class _Archive:
    """One pass over a zipped workbook, which checks its size and gathers what the reader does not give."""

    def __init__(self, file: str, data: bytes) -> None:
        self.file, self.zip = file, zipfile.ZipFile(io.BytesIO(data))
        self.room = Room(file, data, MAX_UNPACKED_BYTES)
        self.room.take(sum(member.file_size for member in self.zip.infolist()))

    def part(self, ending: str) -> bytes:
        return next(
            (self.zip.read(name) for name in self.zip.namelist() if name.lower().endswith(ending)), b"<none/>"
        )

    def appearances(self) -> dict[str, Appearance]:
        if "content.xml" in self.zip.namelist():
            content = self.zip.read("content.xml").decode()
            styles = content.partition("<office:body")[0] + self.part("styles.xml").decode()
            divisor = min(map(int, re.findall(r'display-factor="(\d{1,13})', styles)), default=1)
            sheets = re.split(r"<table:table\s", content)[1:] if _ODS_NOTABLE.search(content) else []
            return {
                html.unescape(sheet.partition('table:name="')[2].partition('"')[0]): ods_appearance(
                    self.ods_cells(sheet), divisor
                )
                for sheet in sheets
            }
        book, links, style_sheet = (
            parse_xml(self.file, self.part(name))
            for name in ("workbook.xml", "workbook.xml.rels", "/styles.xml")
        )
        members = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
        names = {members.get(sheet.get("id")): sheet.get("name", "") for sheet in book.iter("sheet")}
        formats, recalculates = xlsx_formats(style_sheet), book.find("calcPr[@fullCalcOnLoad]") is not None
        # XLSX stores a text once, and the reader copies it for each cell that has it.
        sizes = map(len, _SHARED_TEXT.split(self.part("sharedstrings.xml"))[1:])
        long_texts = {at: size for at, size in enumerate(sizes) if size > _LONG_TEXT}
        return {
            names.get(member.rpartition("/")[2], member): xlsx_appearance(
                self.xlsx_chunks(member, long_texts), formats, recalculates
            )
            for member in self.zip.namelist()
            if "worksheets/" in member and member.endswith(".xml")
        }

    def xlsx_chunks(self, member: str, long_texts: dict[int, int]) -> Iterator[str]:
        """A sheet's XML in pieces that end between rows."""
        rows, columns, rest = 1, 1, b""
        with self.zip.open(member) as sheet:
            while data := rest + sheet.read(1 << 22):
                end = data.rfind(b"row>") + 4 if b"row>" in data else len(data)
                chunk, rest = data[:end].decode(errors="replace"), data[end:]
                chunk = chunk.replace("<x:", "<").replace("</x:", "</") if "</x:" in chunk[-20:] else chunk
                far = _FAR_CELL.findall(chunk)
                columns = max([columns, *(column_index(name) + 1 for name, _ in far)])
                rows = max([rows, *(int(row) for _, row in far[-1:])])
                check_size(rows, columns, self.file)
                if long_texts:
                    self.room.take(sum(long_texts.get(int(at), 0) for at in _CITED_TEXT.findall(chunk)))
                yield chunk

    def ods_cells(self, sheet: str) -> Iterator[tuple[range, range, str]]:
        """Each filled cell and where it stands. ODS writes a repeat once, and the reader spells it out."""
        rows = range(0)
        for row in re.split(r"<table:table-row[\s>]", sheet)[1:]:
            opening, *cells = re.split(r"<table:(?:covered-)?table-cell\b", row)
            rows, columns = _next_places(rows, opening), range(0)
            for cell in cells:
                columns = _next_places(columns, cell)
                if "office:value" in cell or ":formula=" in cell:
                    check_size(rows.stop, columns.stop, self.file)
                    self.room.take((len(rows) * len(columns) - 1) * len(cell))
                    yield rows, columns, cell


def _next_places(last: range, element: str) -> range:
    found = _REPEATED.search(element)
    return range(last.stop, last.stop + (int(found[1]) if found else 1))
