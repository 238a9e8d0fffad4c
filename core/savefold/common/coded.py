"""A column that holds each distinct value once, so that Python works on the values and numpy on the rows."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T", covariant=True)
U = TypeVar("U")
Array = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Coded(Generic[T]):
    values: Sequence[T]
    """Some may stand in no row."""
    codes: Array
    """The place of each row's value."""

    @staticmethod
    def of(column: Iterable[U]) -> "Coded[U]":
        cells = list(column)
        values = list(dict.fromkeys(cells))
        if len(values) in (1, len(cells)):
            return Coded(values, np.arange(len(cells)) % max(len(values), 1))
        places = dict(zip(values, range(len(values)), strict=True))
        return Coded(values, np.fromiter(map(places.__getitem__, cells), np.intp, len(cells)))

    @staticmethod
    def same(value: U, count: int) -> "Coded[U]":
        return Coded([value], np.zeros(count, np.uint8))

    @staticmethod
    def joined(columns: Sequence["Coded[U]"]) -> "Coded[U]":
        merged = Coded.of(chain.from_iterable(each.values for each in columns))
        starts = np.cumsum([0, *(len(each.values) for each in columns)])
        parts = [merged.codes[start:][each.codes] for start, each in zip(starts, columns, strict=False)]
        return Coded(merged.values, np.concatenate(parts))

    @staticmethod
    def zipped(*columns: "Coded[Any]") -> "Coded[tuple[Any, ...]]":
        """Its values all occur, in the order of their first rows."""
        varied = [each.codes for each in columns if len(each.values) > 1]
        firsts, codes = numbered(*varied or [columns[0].codes])
        return Coded(list(zip(*(each.at(firsts) for each in columns), strict=True)), codes)

    def __getitem__(self, places: Array | slice) -> "Coded[T]":
        return Coded(self.values, self.codes[places])

    def at(self, places: Array) -> list[T]:
        if len(self.values) == 1:
            return [self.values[0]] * len(places)
        # Values that are read only when asked for come quicker all together.
        values = list(self.values) if 2 * len(places) > len(self.values) else self.values
        return list(map(values.__getitem__, self.codes[places].tolist()))

    def compact(self) -> "Coded[T]":
        """With only the values that occur, in the order of their first rows."""
        firsts, codes = numbered(self.codes)
        return Coded(self.at(firsts), codes)

    def counts(self) -> dict[T, int]:
        """In the order of their first rows."""
        own = self.compact()
        return dict(zip(own.values, np.bincount(own.codes).tolist(), strict=True))

    def distinct(self) -> set[T]:
        return set(map(self.values.__getitem__, np.flatnonzero(np.bincount(self.codes)).tolist()))

    def map(self, change: Callable[[T], U]) -> "Coded[U]":
        changed = Coded.of(map(change, self.values))
        return Coded(changed.values, changed.codes[self.codes])

    def numbers(self, number: Callable[[T], float], dtype: type = np.intp) -> Array:
        found: Array = np.fromiter(map(number, self.values), dtype, len(self.values))
        return found[self.codes]

    def test(self, holds: Callable[[T], Hashable]) -> Array:
        return self.numbers(lambda value: bool(holds(value)), bool)

    def where(self, chosen: Array, value: object) -> "Coded[T]":
        """With another value in the chosen rows."""
        column: Coded[Any] = Coded(
            [*self.values, value], np.where(chosen, np.intp(len(self.values)), self.codes)
        )
        return column.map(lambda same: same)


def numbered(*keys: Array) -> tuple[Array, Array]:
    """The first row of each combination of these whole numbers, in order, and each row's place among them."""
    key, count = combined(*keys), len(keys[0])
    size = int(key.max(initial=0)) + 1
    if size > 4 * count:
        key, size = np.unique(key, return_inverse=True)[1], count
    firsts = np.full(size, count)
    np.minimum.at(firsts, key, np.arange(count))
    found = np.sort(firsts[firsts < count])
    firsts[key[found]] = np.arange(len(found))
    return found, firsts[key]


def combined(*keys: Array) -> Array:
    """One number for each row, which sorts as these do. Each is whole, and spans no more than 32 bits."""
    whole, size = np.zeros(len(keys[0]), np.int64), 1
    for key in keys if len(whole) else ():
        least, most = int(key.min()), int(key.max())
        if most > least:
            whole, size = _within(whole, size, most - least + 1)
            whole *= most - least + 1
            whole += key
            whole -= least
            size *= most - least + 1
    return _within(whole, size, 2 * len(whole))[0]


def _within(key: Array, size: int, factor: int) -> tuple[Array, int]:
    """Closes the gaps between its numbers, if so many times the largest would not fit in 63 bits."""
    return (key, size) if size * factor < 2**63 else (np.unique(key, return_inverse=True)[1], len(key))


def in_order(*keys: Array) -> Array:
    """The rows' places, sorted by these whole numbers. It takes a fraction of a stable `argsort`'s time."""
    bits = len(keys[0]).bit_length()
    found: Array = np.sort(combined(*keys) << bits | np.arange(len(keys[0]))) & (1 << bits) - 1
    return found


def starts_of(ordered: Array) -> Array:
    """Where each run of equal numbers begins, and at last where they end."""
    changes = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    return np.concatenate(([0], changes, [len(ordered)])) if len(ordered) else np.zeros(1, np.intp)
