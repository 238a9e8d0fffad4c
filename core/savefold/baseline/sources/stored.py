"""A bill's reading as bytes for the cache. Its rows are stored as arrays, which load at once."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain, repeat, starmap
from typing import Any, NamedTuple

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from savefold.baseline.lines import Account, Line, Source, StatedAmount
from savefold.baseline.reading import Reading, Remark
from savefold.baseline.series.frames import OF_ROWS, as_rows
from savefold.common.coded import Array, Coded
from savefold.common.frame import Column, Frame
from savefold.common.values import digest


class FileReading(NamedTuple):
    reading: Reading
    amounts: Sequence[StatedAmount]
    remarks: Sequence[str]


class _Head(NamedTuple):
    """All of a reading but its lines, and where their arrays are."""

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
    size: int
    origin: str
    arrays: dict[str, tuple[str, int, int]]
    """The type, length and offset of each."""


class _Spelling(NamedTuple):
    write: Callable[[Any], str] = str
    read: Callable[[str], Any] = str


_HEAD = TypeAdapter(_Head, config=ConfigDict(defer_build=True))
_OF_READING = _Head._fields[: _Head._fields.index("amounts")]
_FIGURES = ("amount", "quantity", "unit_price")
"""Beside their floats, these are stored as they were written, so 1.50 stays apart from 1.5."""
_PLAIN = tuple(name for name in Line._fields if name not in ("source", "attributes", "charges", *_FIGURES))
_SPELLINGS = {
    **{f"written {name}": _Spelling(read=lambda text: Decimal(text) if text else None) for name in _FIGURES},
    "date": _Spelling(
        lambda day: str(day or ""), lambda text: datetime.date.fromisoformat(text) if text else None
    ),
    "to_year": _Spelling(repr, float),
    "sheet": _Spelling(lambda name: name or "", lambda text: text or None),
    "attributes": _Spelling(" ".join, lambda text: tuple(text.split())),
}
_FEW_VALUES = 2_000
"""A column with more reads each only when it is asked for."""


def packed(read: FileReading) -> bytes:
    """It must have lines, with no charges. The raw cells are left out, as only `inspect` shows them."""
    reading, rows = read.reading, as_rows(read.reading.lines)
    accounts = [
        each._replace(columns=tuple(use._replace(cells=()) for use in each.columns), rows=())
        for each in reading.accounts
    ]
    own: dict[str, Any] = {name: getattr(reading, name) for name in _OF_READING} | {"accounts": accounts}
    data, places = bytearray(), {}
    try:
        for name, array in chain.from_iterable(starmap(_arrays, _columns(rows))):
            places[name] = array.dtype.str, len(array), len(data)
            data += array.tobytes()
        origin = digest(repr(places), bytes(data))
        head = _Head(
            **own, amounts=read.amounts, remarks=read.remarks, size=len(rows), origin=origin, arrays=places
        )
        return b"\n".join((_HEAD.dump_json(head), data))
    except ValueError:  # A damaged cell may hold half a character, which UTF-8 cannot.
        return b""


def _columns(rows: Frame[Line]) -> Iterator[tuple[str, Column]]:
    for name in (*OF_ROWS, *_PLAIN, *(f"@{name}" for name in _attribute_names(rows.coded("attributes")))):
        yield name, rows.coded(name)
    lines = list(rows)
    for name, at in ((name, Line._fields.index(name)) for name in _FIGURES):
        yield f"written {name}", Coded.of(["" if line[at] is None else str(line[at]) for line in lines])


def _attribute_names(names: Coded[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for each in sorted(names.values, key=len, reverse=True) for name in each))


def _arrays(name: str, column: Column) -> Iterator[tuple[str, Array]]:
    """A number that is the same in all rows is stored once, and codes that only count up are left out."""
    if not isinstance(column, Coded):
        yield name, column[:1] if column.tobytes() == column[:1].tobytes() * len(column) else column
        return
    texts = list(map(_SPELLINGS[name].write, column.values)) if name in _SPELLINGS else column.values
    yield f"{name}:text", np.frombuffer("".join(texts).encode(), np.uint8)
    yield f"{name}:lengths", _narrow(np.fromiter(map(len, texts), np.intp))
    if len(texts) not in (1, len(column.codes)):
        yield f"{name}:codes", _narrow(column.codes)


def _narrow(numbers: Array) -> Array:
    return numbers.astype(np.min_scalar_type(numbers.max()))


def unpacked(data: bytes) -> FileReading:
    stored = _StoredRows(data)
    head, rows = stored.head, Frame.made(stored.head.size, stored.column, stored.lines)
    reading = Reading(rows, **{name: getattr(head, name) for name in _OF_READING})
    return FileReading(reading, head.amounts, head.remarks)


def with_origin(lines: Sequence[Line], data: bytes) -> Frame[Line]:
    """Lines that have just been packed are known by the same origin as when they are unpacked."""
    return as_rows(lines).beside(origin=_StoredRows(data).column("origin"))


class _Texts(Sequence[Any]):
    def __init__(self, text: str, lengths: Array, read: Callable[[str], Any]) -> None:
        self._text, self._read = text, read
        self._starts = np.concatenate(([0], np.cumsum(lengths, dtype=np.intp))).data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, at: Any) -> Any:
        return self._read(self._text[self._starts[at] : self._starts[at + 1]])

    def __iter__(self) -> Iterator[Any]:
        return map(self._read, map(self._text.__getitem__, map(slice, self._starts, self._starts[1:])))


class _StoredRows:
    def __init__(self, data: bytes) -> None:
        end = data.index(b"\n")
        self.head, self._data = _HEAD.validate_json(data[:end]), memoryview(data)[end + 1 :]
        self._columns: dict[str, Any] = {}

    def column(self, name: str) -> Any:
        # A cached method would make a cycle, and the arrays would wait for the garbage collector.
        if name not in self._columns:
            self._columns[name] = self._column(name)
        return self._columns[name]

    def _array(self, name: str) -> Array:
        return np.frombuffer(self._data, *self.head.arrays[name])

    def _column(self, name: str) -> Column:
        size, arrays = self.head.size, self.head.arrays
        if name in arrays:
            return self._array(name).copy() if arrays[name][1] == size else self._array(name).repeat(size)
        if name == "origin" or (name.startswith("@") and f"{name}:text" not in arrays):
            return Coded.same(self.head.origin if name == "origin" else "", size)
        text, read = str(self._array(f"{name}:text").data, "utf-8"), _SPELLINGS.get(name, _Spelling()).read
        values = _Texts(text, self._array(f"{name}:lengths"), read)
        if len(values) == 1:
            return Coded.same(values[0], size)
        codes = self._array(f"{name}:codes") if len(values) < size else np.arange(size, dtype=np.uint32)
        return Coded(list(values) if len(values) <= _FEW_VALUES else values, codes)

    def lines(self, places: Array) -> Iterator[Line]:
        def cells(name: str) -> list[Any]:
            found: list[Any] = self.column(name).at(places)
            return found

        fields: dict[str, Iterable[Any]] = {name: cells(name) for name in _PLAIN}
        fields |= {name: cells(f"written {name}") for name in _FIGURES}
        numbers = [number or None for number in self.column("row")[places].tolist()]
        fields["source"] = _each(Source, cells("file"), numbers, cells("sheet"))
        names = _attribute_names(self.column("attributes"))
        texts = zip(*(cells(f"@{name}") for name in names), strict=True) if names else repeat(())
        fields["attributes"] = [
            known if own == names else {name: known[name] for name in own}
            for own, known in zip(
                cells("attributes"), map(dict, map(zip, repeat(names), texts)), strict=False
            )
        ]
        fields["charges"] = repeat(())
        return _each(Line, *map(fields.__getitem__, Line._fields))


def _each(kind: Any, *fields: Iterable[Any]) -> Iterator[Any]:
    """Building the tuples directly takes a third of the time that calling their class does."""
    return map(partial(tuple.__new__, kind), zip(*fields, strict=False))
