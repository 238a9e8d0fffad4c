"""A grid of raw cells, whatever format it came from."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from savefold.common.errors import InputError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 60_000_000
BLOCK = 500
"""Rows handled at a time. A block stays in the processor's cache, which keeps large tables linear."""

Cell = str | int | float | bool | date | datetime | time | timedelta
Row = Sequence[Cell]


class CellFormat(NamedTuple):
    """How a workbook shows a number. The cell itself always holds the whole value."""

    text: str = ""
    """What is shown beside the digits, such as `€`, `kr` or `TEUR`."""
    divisor: int = 1
    """1,000 where 17,450,000 is shown as 17,450."""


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
    formats: Callable[[int], Mapping[int, CellFormat]] = lambda column: {}
    """The formats in a column by row, for the numbers whose format has text or a divisor."""
    signed: bool = False
    """Whether the format itself says that its negative amounts are credits."""
    member: str = ""
    """The file that holds it, in a zip of several."""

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


class Contents(NamedTuple):
    """What a file holds."""

    tables: list[Table]
    prose: str = ""
    remarks: Sequence[str] = ()
    """What the file holds and its tables do not, for people to know."""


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


class Cells(list[Cell]):
    """A column that also holds each block as one text, so that a search need not visit every cell."""

    def __init__(self) -> None:
        self.joined: list[str | None] = []


def columns_of(rows: Sequence[Row], width: int = 0) -> list[Cells]:
    """At least `width` columns, with short rows filled out."""
    columns = [Cells() for _ in range(max(width, max(map(len, rows), default=0)))]
    for start in range(0, len(rows), BLOCK):
        block = rows[start : start + BLOCK]
        for column, found in zip_longest(columns, zip_longest(*block, fillvalue="")):
            cells = found or [""] * len(block)
            column.extend(cells)
            column.joined.append(_joined(cells))
    return columns


def joined_blocks(cells: Sequence[Cell]) -> Iterable[str | None]:
    """Each block with a cell on each line, or None if some cell is not one line of text."""
    if isinstance(cells, Cells):
        return cells.joined
    return (_joined(cells[at : at + BLOCK]) for at in range(0, len(cells), BLOCK))


def _joined(cells: Sequence[Any]) -> str | None:
    try:
        text = "\n".join(cells)
    except TypeError:
        return None
    return text if text.count("\n") == len(cells) - 1 else None


class _Packed(Sequence[Cell]):
    def __init__(self, blocks: Sequence[str], size: int) -> None:
        self._blocks, self._size = blocks, size
        self._open: tuple[int, list[str]] = -1, []

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, at: Any) -> Any:
        block, place = divmod(range(self._size)[at], BLOCK)
        if (opened := self._open)[0] != block:
            opened = self._open = block, self._blocks[block].split("\n")
        return opened[1][place]


def packed(cells: Sequence[Cell]) -> Sequence[Cell]:
    """The same cells, to look up one at a time, in far less memory where all are text."""
    blocks = [block for block in joined_blocks(cells) if block is not None]
    return _Packed(blocks, len(cells)) if len(blocks) * BLOCK >= len(cells) else cells


def texts_of(cells: Sequence[Cell]) -> Sequence[str]:
    """`text_of` for a whole column, most of which need no change."""
    if all(block is not None and _is_tidy(block) for block in joined_blocks(cells)):
        return cells  # type: ignore[return-value]
    return list(map(text_of, cells))


def _is_tidy(block: str) -> bool:
    text = f"|{block}|".replace("\n", "|")
    spaced = " " in text and any(gap in text for gap in ("  ", " |", "| "))
    return not spaced and text.isprintable() and unicodedata.is_normalized("NFC", text)


def letter(column: int) -> str:
    """A column's name in a spreadsheet: 0 is A."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
