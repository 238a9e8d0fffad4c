"""Plain lists of records with named columns, such as a price history."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from savefold.baseline.labels import is_plain_total
from savefold.common.errors import InputError
from savefold.tables.dates import dates_of
from savefold.tables.formats import read_tables
from savefold.tables.numbers import figure, gaps, is_blank, marks_in, numbers_of
from savefold.tables.table import Cell, Row, Table, columns_of, text_of, texts_of
from savefold.tables.words import normalise_words


@dataclass(frozen=True)
class Records:
    columns: Mapping[str, list[Any]]
    """Floats or None for numbers, dates or None for dates, else text. An absent column is missing."""
    rows: list[int]


def read_records(
    file: str,
    data: bytes,
    columns: Mapping[str, Sequence[str]],
    required: Collection[str],
    numbers: Collection[str],
    dates: Collection[str] = (),
    unreadable: float | None = None,
) -> Records:
    """`columns` gives each column's other names. The first sheet that has the required ones is read.

    Text in place of a number is an error, unless `unreadable` gives it a value and other rows have numbers.
    """
    table, header, places = _find_header(file, read_tables(file, data), columns, required)
    names = table.rows[header]
    kept = [
        at
        for at, row in enumerate(table.rows[header + 1 :], header + 1)
        if row != names and any(cell.strip() if isinstance(cell, str) else True for cell in row)
    ]
    while kept and _is_total_row(table.rows[kept[-1]]):
        kept.pop()
    body = [table.rows[at] for at in kept]
    rows = list(map(table.number, kept))
    cells = columns_of(body, len(names))
    if table.separator and len(cells) > len(names):
        for at, row in zip(rows, body, strict=True):
            if any(map(text_of, row[len(names) :])):
                cure = f"Put quotes around text that holds `{table.separator}`."
                raise InputError("it has more cells than the header", cure, file=file, place=f"row {at}")
    raw = {name: cells[at] for name, at in places.items()}
    marks = {name: marks_in(raw[name]) for name in raw if name in numbers}
    read: dict[str, list[Any]] = {}
    for name, column in raw.items():
        place = _RecordColumn(table, name, column, rows)
        if name in numbers:
            known = marks[name] - {"?"} or set().union(*marks.values()) - {"?"}
            read[name] = place.numbers(known, unreadable, name in required)
        else:
            read[name] = place.dates() if name in dates else list(texts_of(column))
    return Records(read, rows)


def _is_total_row(row: Row) -> bool:
    """Its only words are those of a total."""
    return is_plain_total(" ".join(text_of(cell) for cell in row if not figure(cell)))


def _find_header(
    file: str, tables: list[Table], columns: Mapping[str, Sequence[str]], required: Collection[str]
) -> tuple[Table, int, dict[str, int]]:
    best: dict[str, int] = {}
    for table in tables:
        for at, row in enumerate(table.rows[:100]):
            places = _places(row, columns)
            if places and all(name in places for name in required):
                return table, at, places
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
    rows: list[int]

    def _refuse(self, at: int, problem: str, cure: str) -> InputError:
        cause = f"`{self.name}` is {text_of(self.cells[at])[:60]!r}, which {problem}"
        return InputError(cause, cure, file=self.table.file, place=f"row {self.rows[at]}")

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

    def dates(self) -> list[date | None]:
        known, unsettled = dates_of(self.cells)
        values = list(map(known.get, self.cells))
        for at in gaps(values):
            if self.cells[at] in unsettled:
                problem = "could have either the day or the month first"
                raise self._refuse(at, problem, "Write the dates as 2024-01-31.")
            if not is_blank(self.cells[at]):
                raise self._refuse(at, "is not a date", "Write it as 2024-01-31.")
        return values
