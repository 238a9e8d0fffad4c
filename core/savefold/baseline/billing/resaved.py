"""An export that a person has opened and saved again, written back in the spellings that providers use."""

import csv
import io
import re
from collections.abc import Iterator
from datetime import date, datetime, time
from decimal import Decimal, InvalidOperation
from itertools import islice

from savefold.baseline.billing.layouts import DATES, FIGURES, ExportHeader, export_header
from savefold.baseline.billing.summary import Wanted
from savefold.common.errors import InputError
from savefold.tables.dates import date_orders, dates_of
from savefold.tables.numbers import is_blank, marks_in, number
from savefold.tables.table import MAX_ROWS, Cell, Row, Table, check_size, text_of

_CLOCK = re.compile(r"[T ,](\d{1,2}):(\d\d)(?::\d\d(?:\.\d+)?)?\s*(?:([AP])M)?", re.IGNORECASE)
_AGAIN = "Export the file again."


def header_of(table: Table) -> tuple[int, ExportHeader] | None:
    for at, row in enumerate(islice(table.scan(), 10)):
        if any("cost" in str(cell).lower() for cell in row) and (
            found := export_header([*map(text_of, row)])
        ):
            return at, found
    return None


def as_delivered(table: Table, at: int, header: ExportHeader, wanted: Wanted) -> bytes:
    """CSV with one more column, for each row's number."""
    figures = {header.places[each] for each in FIGURES if each in header.places}
    figures |= {header.named(wanted.amount)} if wanted.amount else set()
    terms = (
        header.find(name)
        for types in header.layout.amortised.values()
        for names in types.values()
        for name in names
    )
    figures |= {place for place in terms if place is not None}
    dates = {header.places[each] for each in DATES if each in header.places}
    mark = wanted.decimal or _decimal_mark(table, at, header)
    moments = _moments({row[place] for _, row in _rows(table, at, header) for place in dates}, header, wanted)
    written = io.BytesIO()
    text = io.TextIOWrapper(written, encoding="utf-8", errors="replace", newline="")
    writer = csv.writer(text)
    writer.writerow(range(len(header.names) + 1))
    for line, row in _rows(table, at, header):
        cells = [cell if isinstance(cell, str) else text_of(cell) for cell in row]
        for place in figures:
            cells[place] = str(_figure(row[place], mark, line))
        for place in dates:
            cells[place] = moments.get(row[place], "")
        if not (
            cells[header.places["start"]] or cells[header.places.get("billing_start", -1)] in moments.values()
        ):
            cause = f"the period that it covers cannot be read, as row {line} has no clear date"
            raise InputError(cause, "Write its dates as 2024-01-31.")
        writer.writerow([*cells, line])
    text.flush()
    return written.getvalue()


def _rows(table: Table, at: int, header: ExportHeader) -> Iterator[tuple[int, Row]]:
    width, billed, start = len(header.names), header.places["billed"], header.places["start"]
    items = list(header.item_places.values())
    for line, row in enumerate(islice(table.scan(), at + 1, None), at + 2):
        if line > MAX_ROWS:
            check_size(line, 1, table.file)
        if len(row) != width or row[billed] in ("", header.names[billed]):
            if not any(map(text_of, row)) or [*map(text_of, row)] == header.names:
                continue
            if any(row[width:]) or len(row) <= billed:
                raise InputError(f"row {line} has {len(row)} cells, where the header has {width}", _AGAIN)
            row = [*row[:width], *[""] * (width - len(row))]
        # A row with no date and at most a label is a total that someone has added below the others.
        if row[start] or len({place for place in items if row[place]}) > 1:
            yield line, row


def _decimal_mark(table: Table, at: int, header: ExportHeader) -> str:
    """Exports have no thousands separators, so `1.125` and `1,125` each show theirs."""
    places = [header.places[each] for each in ("billed", "effective") if each in header.places]
    cells = [
        row[place] for row in islice(table.scan(), at + 1, at + 200) for place in places if place < len(row)
    ]
    marks = marks_in(cells)
    if marks == {"?"} and table.separator != ",":
        marks = {mark for mark in ".," if any(mark in cell for cell in cells if isinstance(cell, str))}
    marks -= {"?"}
    return min(marks) if len(marks) == 1 else "," if table.separator == ";" else "."


def _figure(cell: Cell, mark: str, line: int) -> Decimal:
    try:
        value = Decimal(cell) if type(cell) is str and (mark == "." or "." not in cell[-4:-3]) else None
    except InvalidOperation:
        value = None
    if value is None or not value.is_finite() or value.adjusted() > 17:
        value = number(cell, mark)
    if value is None and not is_blank(cell):
        raise InputError(f"row {line} has {text_of(cell)[:40]!r} where a number belongs", _AGAIN)
    return value or Decimal(0)


def _moments(cells: set[Cell], header: ExportHeader, wanted: Wanted) -> dict[Cell, str]:
    order = wanted.date_order or (None if date_orders(cells) else header.layout.date_order)
    return {cell: _moment(cell, day) for cell, day in dates_of(cells, order)[0].items()}


def _moment(cell: Cell, day: date) -> str:
    clock = cell.time() if isinstance(cell, datetime) else time()
    if isinstance(cell, str) and (found := _CLOCK.search(cell)):
        hour = int(found[1]) % 12 + 12 * (found[3] in "Pp") if found[3] else int(found[1])
        clock = time(min(hour, 23), min(int(found[2]), 59))
    return datetime.combine(day, clock).isoformat(" ", "seconds")
