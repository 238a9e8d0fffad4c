"""Prices that were really agreed, read from files into columns."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from savefold.baseline.records import Records, read_records
from savefold.common.errors import InputError
from savefold.common.problems import Notice
from savefold.common.text import plain
from savefold.common.words import counted
from savefold.prices.items import Item, is_lump_sum, item_codes, may_share_code, wording, words
from savefold.tables.currencies import currency_code, money_word
from savefold.tables.units import normal_unit

MAX_ROWS = 1_500_000
MAX_BYTES = 300_000_000

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]
K = TypeVar("K", str, Item)

_REQUIRED = ("date", "project", "description", "unit", "quantity", "price")
_NUMBERS = ("quantity", "price", "estimate")
_UNREADABLE = -1.0
"""A word in place of a number, such as `withdrawn`, costs its row and not the file."""
_TEXTS = ("project", "description", "unit", "code", "currency")
_ROW = np.dtype(
    [(name, np.intp) for name in ("item", "day", "project", "file", "row")]
    + [(name, np.float64) for name in _NUMBERS]
    + [(name, object) for name in ("project_name", "description", "unit")]
)
_LUMP_SUM = np.dtype(
    [("day", np.intp), ("project", np.intp), ("price", np.float64), ("estimate", np.float64)]
)
_IS_LUMP_SUM = "is a lump sum or an allowance"


@dataclass(frozen=True)
class History:
    rows: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _ROW))
    """By item, newest first. `day` is a date's ordinal, and an unknown `estimate` is NaN."""
    items: Sequence[Item] = ()
    projects: Mapping[str, int] = field(default_factory=dict)
    codes: Mapping[tuple[str, str], str] = field(default_factory=dict)
    files: Sequence[str] = ()
    left_out: Mapping[str, int] = field(default_factory=dict)
    """How many rows are not used, by the reason."""
    notices: tuple[Notice, ...] = ()
    """About the rows that a person may want to correct."""
    lump_sums: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _LUMP_SUM))
    """Whole amounts. They are no comparables, but complete the contract of their day and project."""

    def where(self, keep: Flags) -> "History":
        return replace(self, rows=self.rows[keep])


def name_words(name: str) -> str:
    """A project's name as a folder, a title and a price history would all have it."""
    return " ".join(re.findall(r"[^\W_]+", plain(name)))


def is_among(project: str, names: Collection[str]) -> bool:
    """`names` are `name_words`. One of several words is also found with more around it, such as a year."""
    words = name_words(project)
    return any(
        words.replace(" ", "") == name.replace(" ", "") or (" " in name and f" {name} " in f" {words} ")
        for name in names
    )


def read_history(files: Mapping[str, bytes]) -> History:
    names = sorted(files)
    texts: dict[str, list[str]] = {name: [] for name in _TEXTS}
    parts, notices, left_out = [], [], dict[str, int]()
    lump_sums: set[tuple[int, str, float, float]] = set()
    for at, (file, records) in enumerate(_read_all({name: files[name] for name in names})):
        rows = _numbers(records)
        rows["file"] = at
        keep = np.ones(len(rows), bool)
        for reason, faulty, bad in _unusable(records, rows):
            if (gone := rows["row"][bad & keep]).size:
                left_out[reason] = left_out.get(reason, 0) + gone.size
                notices += [_notice(file, f"is left out because it {reason}", gone)] if faulty else []
            if reason == _IS_LUMP_SUM:
                lump_sums.update(_lump_sums(records, rows, bad))
            keep &= ~bad
        if (odd := rows["row"][keep & (np.array(records.columns.get("estimate", 0), float) < 0)]).size:
            notices.append(_notice(file, "counts without its `estimate`, which is no price", odd))
        parts.append(rows[keep])
        for name, column in texts.items():
            column += np.array(records.columns.get(name) or [""] * len(rows), object)[keep].tolist()
    rows = np.concatenate(parts or [np.empty(0, _ROW)])
    rows["project_name"], rows["description"], rows["unit"] = (texts[name] for name in _TEXTS[:3])
    projects, rows["project"] = _numbered(texts["project"], plain)
    codes = _codes(texts, rows["project"])
    spelt = list(zip(*(texts[name] for name in _TEXTS[1:]), strict=True))
    items, rows["item"] = _numbered(spelt, lambda cells: _item(cells, codes))
    ordered = _ordered_once(rows)
    if len(ordered) < len(rows):
        left_out["repeats another row"] = len(rows) - len(ordered)
    numbered = {name: at for at, name in enumerate(projects)}
    whole = sorted((day, numbered[name], *amounts) for day, name, *amounts in lump_sums if name in numbered)
    lumps = np.array(whole, _LUMP_SUM)
    lumps["estimate"][lumps["estimate"] == 0] = np.nan
    return History(ordered, items, numbered, codes, names, left_out, tuple(notices), lumps)


def _lump_sums(
    records: Records, rows: NDArray[np.void], lump: Flags
) -> Iterator[tuple[int, str, float, float]]:
    """The day, the project, and the agreed and estimated amounts. An unknown estimate is 0."""
    at = np.flatnonzero(lump & ~np.isnan(rows["price"]))
    quantity = np.nan_to_num(rows["quantity"][at], nan=1)
    agreed, estimated = (np.nan_to_num(quantity * rows[name][at]).tolist() for name in ("price", "estimate"))
    projects = (plain(records.columns["project"][place]) for place in at.tolist())
    return zip(rows["day"][at].tolist(), projects, agreed, estimated, strict=True)


def _read_all(files: Mapping[str, bytes]) -> Iterator[tuple[str, Records]]:
    """Line breaks are counted first, so that a text file past the limit is refused without being read."""
    size, count = sum(map(len, files.values())), 0
    for file, data in files.items():
        if size <= MAX_BYTES and count + data.count(b"\n") <= MAX_ROWS + 1:
            records = read_records(
                file, data, words()["columns"], _REQUIRED, _NUMBERS, ("date",), _UNREADABLE
            )
            if (count := count + len(records.rows)) <= MAX_ROWS:
                yield file, records
                continue
        limits = f"the limits are {MAX_ROWS:,} rows and {MAX_BYTES:,} bytes in all"
        raise InputError(f"the price history is too large: {limits}", "Remove the oldest years.", file=file)


def _numbers(records: Records) -> NDArray[np.void]:
    rows = np.zeros(len(records.rows), _ROW)
    rows["row"] = records.rows
    rows["day"] = [day.toordinal() if isinstance(day, date) else 0 for day in records.columns["date"]]
    for name in _NUMBERS:
        values = np.array(records.columns.get(name, np.nan), float)
        rows[name] = np.where(values > 1e-12, values, np.nan)
    return rows


def _unusable(records: Records, rows: NDArray[np.void]) -> list[tuple[str, bool, Flags]]:
    """Each reason to leave a row out, whether it is a fault in the file, and the rows that it holds for."""
    units, descriptions = records.columns["unit"], records.columns["description"]
    lump = {unit: is_lump_sum(unit, 0) for unit in set(units)}
    unmeasured = ~np.fromiter(map(bool, units), bool) & (rows["quantity"] == 1)
    named = {text: bool(wording(text)) for text in set(descriptions)}
    return [
        (_IS_LUMP_SUM, False, np.fromiter(map(lump.get, units), bool) | unmeasured),
        ("has no price above zero", True, np.isnan(rows["price"])),
        ("has no quantity above zero", True, np.isnan(rows["quantity"])),
        ("has no description", True, ~np.fromiter(map(named.get, descriptions), bool)),
        ("has no date", True, rows["day"] == 0),
    ]


def _notice(file: str, remark: str, rows: Ints) -> Notice:
    more = f", and {counted(rows.size - 1, 'other row')} like it" if rows.size > 1 else ""
    return Notice(message=f"{file}: row {rows[0]} {remark}{more}.", file=file)


def _numbered(values: Sequence[Hashable], key: Callable[[Any], K]) -> tuple[list[K], Ints]:
    """The distinct keys in order, and each value's place among them."""
    keys = {value: key(value) for value in set(values)}
    distinct = sorted(set(keys.values()))
    place = {each: at for at, each in enumerate(distinct)}
    places = {value: place[each] for value, each in keys.items()}
    return distinct, np.fromiter(map(places.get, values), np.intp, len(values))


def _codes(texts: Mapping[str, list[str]], projects: Ints) -> Mapping[tuple[str, str], str]:
    uses = zip(texts["code"], texts["unit"], texts["description"], projects.tolist(), strict=True)
    return item_codes(
        (plain(code), normal_unit(unit), wording(text), project) for code, unit, text, project in uses if code
    )


def _item(cells: tuple[str, str, str, str], codes: Mapping[tuple[str, str], str]) -> Item:
    text, unit = wording(cells[0]), normal_unit(cells[1])
    code, currency = plain(cells[2]), plain(cells[3]).strip(".")
    if (usual := codes.get((code, unit))) and may_share_code(code, usual, text):
        text = usual
    sign = (money_word(currency) or (None,))[0]
    return Item(text, unit, (currency_code(sign) or "") if sign else currency.upper())


def _ordered_once(rows: NDArray[np.void]) -> NDArray[np.void]:
    """In an order that the files' own order does not affect. A copied file or row counts once."""
    keys = [rows["price"], rows["quantity"], rows["project"], -rows["day"], rows["item"]]
    order = np.lexsort([rows["estimate"], *keys])
    fresh = np.zeros(len(rows), bool)
    fresh[:1] = True
    for key in keys:
        fresh[1:] |= np.diff(key[order]) != 0
    return rows[order[fresh]]
