"""A file's reading as bytes for the cache. Lines are stored in columns, with each distinct value once."""

import datetime
from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain, repeat
from typing import Any, NamedTuple

from pydantic import ConfigDict, TypeAdapter

from savefold.baseline.lines import Account, Line, Source, StatedAmount
from savefold.baseline.reading import Reading, Remark


class FileReading(NamedTuple):
    reading: Reading
    amounts: Sequence[StatedAmount]
    remarks: Sequence[str]


class _Head(NamedTuple):
    """All of a reading but its lines, and the distinct values of each of their columns."""

    accounts: list[Account]
    notices: list[Remark]
    currencies: set[str]
    printed: list[Decimal]
    vague: bool
    statement: bool
    sections: Sequence[str]
    learnt: dict[str, Mapping[str, str]]
    choices: frozenset[str]
    amounts: Sequence[StatedAmount]
    remarks: Sequence[str]
    columns: list[tuple[int, list[Any]]]


_HEAD = TypeAdapter(_Head, config=ConfigDict(defer_build=True))
_OF_READING = _Head._fields[: _Head._fields.index("amounts")]
_SPELT: Mapping[str, Callable[[str], object]] = {
    "amount": Decimal,
    "quantity": Decimal,
    "unit_price": Decimal,
    "date": datetime.date.fromisoformat,
}
"""These are stored as text, so 1.50 stays apart from 1.5."""
_PLAIN = tuple(name for name in Line._fields if name not in ("source", "attributes", "charges"))
_COLUMNS = (*_PLAIN, *Source._fields, "attribute names", "attribute values")


def packed(read: FileReading) -> bytes:
    """It must have lines, with no charges. The raw cells are left out, as only `inspect` shows them."""
    reading = read.reading
    columns: dict[str, Sequence[Any]] = dict(zip(Line._fields, zip(*reading.lines, strict=True), strict=True))
    columns |= zip(Source._fields, zip(*columns["source"], strict=True), strict=True)
    columns |= {name: [None if each is None else str(each) for each in columns[name]] for name in _SPELT}
    columns["attribute names"] = list(map(tuple, columns["attributes"]))
    columns["attribute values"] = list(chain.from_iterable(each.values() for each in columns["attributes"]))
    places = array("I")
    distinct = [_distinct(columns[name], places) for name in _COLUMNS]
    accounts = [
        each._replace(columns=tuple(use._replace(cells=()) for use in each.columns), rows=())
        for each in reading.accounts
    ]
    own: dict[str, Any] = {name: getattr(reading, name) for name in _OF_READING} | {"accounts": accounts}
    head = _Head(**own, amounts=read.amounts, remarks=read.remarks, columns=distinct)
    try:
        return b"\n".join((_HEAD.dump_json(head), places.tobytes()))
    except ValueError:  # A damaged cell may hold half a character, which JSON cannot.
        return b""


def _distinct(column: Sequence[Hashable], places: "array[int]") -> tuple[int, list[Any]]:
    """Adds each value's place among them to `places`, unless all are the same."""
    found = {value: at for at, value in enumerate(dict.fromkeys(column))}
    if len(found) > 1:
        places.extend(map(found.__getitem__, column))
    return len(column), list(found)


def unpacked(data: bytes) -> FileReading:
    text, _, rest = data.partition(b"\n")
    head, places = _HEAD.validate_json(text), memoryview(rest).cast("I")
    columns: dict[str, Iterable[Any]] = {}
    for name, (count, values) in zip(_COLUMNS, head.columns, strict=True):
        if name in _SPELT:
            values = [each and _SPELT[name](each) for each in values]
        if len(values) > 1:
            columns[name], places = map(values.__getitem__, places[:count]), places[count:]
        else:
            columns[name] = values * count
    columns["source"] = _each(Source, columns)
    # Each `zip` stops with its names, and leaves the further values to the next line.
    texts = repeat(iter(columns["attribute values"]))
    columns["attributes"] = map(dict, map(zip, columns["attribute names"], texts))
    columns["charges"] = repeat(())
    reading = Reading(list(_each(Line, columns)), **{name: getattr(head, name) for name in _OF_READING})
    return FileReading(reading, head.amounts, head.remarks)


def _each(kind: Any, columns: Mapping[str, Iterable[Any]]) -> Iterator[Any]:
    """Building the tuples directly takes a third of the time that calling their class does."""
    return map(partial(tuple.__new__, kind), zip(*map(columns.__getitem__, kind._fields), strict=False))
