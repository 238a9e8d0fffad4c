"""The columns of rows and of charges. A table's charges have their rows' columns, and a few of their own."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any
from zlib import crc32

import numpy as np

from savefold.baseline.lines import Charge, Line
from savefold.baseline.payees import invoice_of
from savefold.baseline.series.items import item_of, kind_of
from savefold.baseline.series.months import month_number
from savefold.baseline.series.periods import When
from savefold.common.coded import Array, Coded
from savefold.common.frame import Column, Frame, Groups
from savefold.common.values import digest

_TOO_MANY = 99
"""Decimals. With so many, exact sums are taken from the objects."""
_encoded = methodcaller("encode", "utf-8", "surrogatepass")


def checksum(text: str) -> int:
    """Stands for a text that differs in nearly every row. It is 0 for an empty one."""
    return crc32(_encoded(text))


def checksums(texts: Iterable[str]) -> Array:
    return np.fromiter(map(crc32, map(_encoded, texts)), np.uint32)


def _floats(name: str, items: Sequence[Any]) -> Array:
    return np.array([math.nan if x is None else float(x) for x in map(attrgetter(name), items)], float)


def _decimals(numbers: Iterable[Decimal | None]) -> Array:
    exponents = [0 if each is None else each.as_tuple().exponent for each in numbers]
    return np.array(np.clip(-np.array(exponents, int), 0, _TOO_MANY), np.uint8)


def _field(name: str, items: Sequence[Any]) -> Coded[Any]:
    return Coded.of(map(attrgetter(name), items))


OF_ROWS: Mapping[str, Callable[[Sequence[Line]], Column]] = {
    **{name: partial(_floats, name) for name in ("amount", "quantity", "unit_price")},
    "amount decimals": lambda rows: _decimals(map(attrgetter("amount"), rows)),
    "quantity decimals": lambda rows: _decimals(row.quantity or None for row in rows),
    "id checksum": lambda rows: checksums(map(attrgetter("id"), rows)),
    "code checksum": lambda rows: checksums(map(attrgetter("code"), rows)),
    "invoice checksum": lambda rows: checksums(map(invoice_of, rows)),
    "item": lambda rows: Coded.of(map(item_of, rows)).map(attrgetter("key")),
    "kind": lambda rows: _field("description", rows).map(kind_of),
    "attributes": lambda rows: Coded.of(map(tuple, map(attrgetter("attributes"), rows))),
    "file": partial(_field, "source.file"),
    "sheet": partial(_field, "source.sheet"),
    "row": lambda rows: np.array([row.source.row or 0 for row in rows], np.uint32),
    "has charges": lambda rows: np.array([bool(row.charges) for row in rows], bool),
}
"""These are kept with a bill's reading. Each other field is a column too, and so is `@` with an attribute."""

_OF_CHARGES: Mapping[str, Callable[[Sequence[Charge]], Column]] = {
    **{name: partial(_floats, name) for name in ("amount", "quantity")},
    "amount decimals": lambda charges: np.full(len(charges), _TOO_MANY, np.uint8),
    "quantity decimals": lambda charges: np.full(len(charges), _TOO_MANY, np.uint8),
    "id checksum": lambda charges: checksums(map(attrgetter("row"), charges)),
    "date": partial(_field, "start"),
    "when": lambda charges: Coded.of(map(attrgetter("start", "end", "since"), charges)).map(When._make),
    "file": partial(_field, "source.file"),
    "sheet": partial(_field, "source.sheet"),
    "category": lambda charges: Coded.same("", len(charges)),
    "has detail": lambda charges: np.array([bool(charge.detail) for charge in charges], bool),
}


def _of_rows(rows: Sequence[Line], name: str) -> Column:
    if name == "origin":  # With its number, it says all that a row holds.
        return Coded.same(digest(repr(rows)), len(rows))
    if name.startswith("@"):
        return Coded.of([row.attributes.get(name[1:], "") for row in rows])
    return OF_ROWS[name](rows) if name in OF_ROWS else _field(name, rows)


def charge_column(charges: Sequence[Charge], name: str) -> Column:
    return _OF_CHARGES[name](charges) if name in _OF_CHARGES else _field(name, charges)


def as_rows(lines: Sequence[Line]) -> Frame[Line]:
    return Frame.of(lines, _of_rows)


def charges_of(lines: Sequence[Line]) -> Groups[Charge]:
    """A group for each of these lines, which must have charges."""
    parts: list[Sequence[Charge]] = [[]]
    for line in lines:
        if isinstance(line.charges, Frame):
            parts.append(line.charges)
        elif isinstance(parts[-1], list):
            parts[-1] += line.charges
        else:
            parts.append(list(line.charges))
    frame = Frame.joined(Frame.of(each, charge_column) for each in parts)
    return Groups(frame, np.cumsum([0, *(len(line.charges) for line in lines)]))


def days_in(frame: Frame[Any]) -> Array:
    """As ordinals, with 0 for a row without a date."""
    return frame.coded("date").numbers(lambda day: day.toordinal() if day else 0)


def months_in(frame: Frame[Any]) -> Array:
    return frame.coded("date").numbers(month_number)
