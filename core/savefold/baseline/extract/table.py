"""A grid of raw cells, whatever format it came from."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

from savefold.common.errors import InputError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 60_000_000
BLOCK = 500
"""Rows handled at a time. A block stays in the processor's cache, which keeps large tables linear."""

Cell = str | int | float | bool | date | datetime | time | timedelta
Row = Sequence[Cell]


@dataclass(frozen=True, eq=False)
class Table:
    file: str
    sheet: str | None
    scan: Callable[[], Iterable[Row]]
    """The rows one at a time, for a file too large to hold as cells."""
    separator: str = ""
    hidden: bool = False
    caption: str = ""
    """Text that stands just before the table, which may give its scale or currency."""
    numbers: Sequence[int] = ()
    """The line of the file that each row stands on, where that is not simply its position."""

    @cached_property
    def rows(self) -> Sequence[Row]:
        """Rows may differ in length. An empty cell is an empty string."""
        rows: list[Row] = []
        source, width = iter(self.scan()), 0
        while batch := list(islice(source, 50_000)):
            rows += batch
            width = max(width, max(map(len, batch)))
            check_size(len(rows), width, self.file)
        return rows

    def number(self, index: int) -> int:
        return self.numbers[index] if self.numbers else index + 1


def check_size(rows: int, columns: int, file: str) -> None:
    for count, limit, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            cure = "Split it, or delete what lies outside the table."
            raise InputError(f"it is too large: the limit is {limit:,} {noun}", cure, file=file)


def text_of(cell: Cell) -> str:
    """A cell as text, spelt the same whether a workbook or a CSV file held it."""
    if isinstance(cell, str):
        return " ".join(unicodedata.normalize("NFC", cell).split())
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    return str(cell)


def columns_of(rows: Sequence[Row], width: int = 0) -> list[list[Cell]]:
    """At least `width` columns, with short rows filled out."""
    columns: list[list[Cell]] = [[] for _ in range(max([width, *map(len, rows)]))]
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        for column, cells in zip_longest(columns, zip_longest(*block, fillvalue="")):
            column.extend(cells or [""] * len(block))
    return columns


def join_cells(separator: str, cells: Sequence[Any]) -> str:
    """Raises TypeError unless every cell is text."""
    return separator.join([separator.join(cells[at : at + BLOCK]) for at in range(0, len(cells), BLOCK)])


def texts_of(cells: Sequence[Cell]) -> Sequence[str]:
    """`text_of` for a whole column, most of which need no change."""
    try:
        joined = join_cells("|", cells)
    except TypeError:
        return list(map(text_of, cells))
    tidy = joined.isprintable() and unicodedata.is_normalized("NFC", joined)
    if tidy and not any(gap in f"|{joined}|" for gap in ("  ", " |", "| ")):
        return cells  # type: ignore[return-value]
    return list(map(text_of, cells))


def letter(column: int) -> str:
    """A column's name in a spreadsheet: 0 is A."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
