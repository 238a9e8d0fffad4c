"""Plain lists of records with named columns, such as a price history."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice, takewhile, zip_longest
from typing import Any, NamedTuple

from savefold.baseline.labels import is_plain_total
from savefold.common.errors import InputError
from savefold.common.values import DateOrder
from savefold.tables.dates import dates_of
from savefold.tables.numbers import figure, gaps, is_blank, marks_in, numbers_of
from savefold.tables.table import BLOCK, Cell, Row, Table, check_size, text_of, texts_of
from savefold.tables.words import normalise_words


@dataclass(frozen=True)
class Records:
    columns: Mapping[str, list[Any]]
    """Floats or None for numbers, dates or None for dates, else text. An absent column is missing."""
    rows: list[int]


class UnsettledDates(InputError):
    def __init__(self, error: InputError, spellings: set[Cell]) -> None:
        super().__init__(error.cause, error.cure, file=error.file, place=error.place)
        self.spellings = spellings


class RecordHeader(NamedTuple):
    table: Table
    at: int
    names: Row
    places: dict[str, int]
    """Each known column's position."""


def read_records(
    header: RecordHeader,
    required: Collection[str],
    numbers: Collection[str],
    dates: Collection[str] = (),
    unreadable: float | None = None,
    date_order: DateOrder | None = None,
) -> Records:
    """Text for a number is an error, unless `unreadable` gives it a value and other rows have numbers."""
    table, (raw, rows) = header.table, _cells(header)
    distinct = {name: list(dict.fromkeys(cells)) for name, cells in raw.items()}
    marks = {name: marks_in(distinct[name]) for name in raw if name in numbers}
    read: dict[str, list[Any]] = {}
    for name, cells in distinct.items():
        column = _RecordColumn(table, name, cells, raw.pop(name), rows)
        values: Sequence[object]
        if name in numbers:
            known = marks[name] - {"?"} or set().union(*marks.values()) - {"?"}
            values = column.numbers(known, unreadable, name in required)
        else:
            values = column.dates(date_order) if name in dates else texts_of(cells)
        read[name] = list(map(dict(zip(cells, values, strict=True)).__getitem__, column.by_row))
    return Records(read, rows)


def _cells(header: RecordHeader) -> tuple[dict[str, list[Cell]], list[int]]:
    """A block at a time, and each distinct cell once, as a long list repeats most of its cells."""
    table, width = header.table, len(header.names)
    columns: dict[str, list[Cell]] = {name: [] for name in header.places}
    seen: dict[str, dict[Cell, Cell]] = {name: {} for name in header.places}
    rows: list[int] = []
    closing = 0
    source = (
        (at, row)
        for at, row in enumerate(islice(table.scan(), header.at + 1, None), header.at + 1)
        if row != header.names and any(cell.strip() if isinstance(cell, str) else True for cell in row)
    )
    while block := list(islice(source, BLOCK)):
        places, body = zip(*block, strict=True)
        cells = list(zip_longest(*body, fillvalue=""))
        for at, row in block if table.separator and len(cells) > width else ():
            if any(map(text_of, row[width:])) and not _is_total_row(row):
                cure = f"Put quotes around text that holds `{table.separator}`."
                place = f"row {table.number(at)}"
                raise InputError("it has more cells than the header", cure, file=table.file, place=place)
        for name, at in header.places.items():
            column = cells[at] if at < len(cells) else [""] * len(body)
            columns[name] += map(seen[name].setdefault, column, column)
        rows += map(table.number, places)
        totals = len(list(takewhile(_is_total_row, reversed(body))))
        closing = totals + closing * (totals == len(body))
        check_size(len(rows), len(columns), table.file)
    end = len(rows) - closing
    return {name: columns.pop(name)[:end] for name in header.places}, rows[:end]


def _is_total_row(row: Row) -> bool:
    """Its only words are those of a total."""
    return is_plain_total(" ".join(text_of(cell) for cell in row if not figure(cell)))


def find_header(
    file: str, tables: list[Table], columns: Mapping[str, Sequence[str]], required: Collection[str]
) -> RecordHeader:
    """`columns` gives each column's other names. The first sheet that has the required ones is taken."""
    best: dict[str, int] = {}
    for table in tables:
        for at, row in enumerate(islice(table.scan(), 100)):
            places = _places(row, columns)
            if places and all(name in places for name in required):
                return RecordHeader(table, at, row, places)
            best = max(best, places, key=len)
    missing = ", ".join(f"`{name}`" for name in required if name not in best)
    cure = f"Give it a header row with {', '.join(required)}."
    raise InputError(f"it has no column {missing}", cure, file=file)


def _places(row: Row, columns: Mapping[str, Sequence[str]]) -> dict[str, int]:
    """A column's own name wins over another name for it, and an exact name over one with a remark."""
    cells = [text_of(cell)[:100] for cell in row]
    spellings = [[_key(cell) for cell in cells], [_key(cell.partition("(")[0]) for cell in cells]]
    wanted = [(name, name) for name in columns] + [(name, each) for name in columns for each in columns[name]]
    places: dict[str, int] = {}
    for keys in spellings:
        for name, spelling in wanted:
            key = _key(spelling)
            if name not in places and key in keys and keys.index(key) not in places.values():
                places[name] = keys.index(key)
    return places


def _key(text: str) -> str:
    return normalise_words(text).replace(" ", "")


@dataclass(frozen=True)
class _RecordColumn:
    table: Table
    name: str
    cells: Sequence[Cell]
    """The distinct ones, in the order of their first rows."""
    by_row: Sequence[Cell]
    rows: list[int]

    def _refuse(self, at: int, problem: str, cure: str) -> InputError:
        cause = f"`{self.name}` is {text_of(self.cells[at])[:60]!r}, which {problem}"
        return InputError(
            cause, cure, file=self.table.file, place=f"row {self.rows[self.by_row.index(self.cells[at])]}"
        )

    def numbers(self, marks: set[str], unreadable: float | None, required: bool) -> list[float | None]:
        if len(marks) != 1:
            for at, cell in enumerate(self.cells):
                found = figure(cell)
                # Where commas part the cells, a comma inside a number groups its thousands.
                if found and found.mark == "?" and (marks or self.table.separator != ","):
                    problem = "could have either a decimal mark or a thousands separator"
                    raise self._refuse(at, problem, "Write the numbers without thousands separators.")
        values = numbers_of(self.cells, min(marks) if len(marks) == 1 else ".")
        floats = [None if value is None else float(value) for value in values]
        strict = unreadable is None or (required and not any(values))
        for at in gaps(values):
            if not is_blank(self.cells[at]):
                if strict:
                    raise self._refuse(at, "is not a number", "Correct it, or leave the cell empty.")
                floats[at] = unreadable
        return floats

    def dates(self, order: DateOrder | None) -> list[date | None]:
        known, unsettled = dates_of(self.cells, order)
        values = list(map(known.get, self.cells))
        for at in gaps(values):
            if self.cells[at] in unsettled:
                problem = "could have either the day or the month first"
                raise UnsettledDates(self._refuse(at, problem, "Write the dates as 2024-01-31."), unsettled)
            if not is_blank(self.cells[at]):
                raise self._refuse(at, "is not a date", "Write it as 2024-01-31.")
        return values
