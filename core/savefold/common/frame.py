"""A long sequence that is worked on by its columns. An item becomes an object only when it is asked for."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from itertools import groupby, pairwise
from typing import Any, Generic, TypeVar, cast, overload

import numpy as np

from savefold.common.coded import Array, Coded, combined, in_order, starts_of

T = TypeVar("T")
U = TypeVar("U")
Column = Coded[Any] | Array

_SINGLE_CALLS = 16
"""Making one item by itself takes about as long as making so many together."""
_EXACT_UNITS, _EXACT_DECIMALS = 2**50, 15
"""Within these, a float gives back the decimal number that it was made from."""


@dataclass(eq=False)
class _Source(Generic[T]):
    size: int
    column: Callable[[str], Column]
    items: Callable[[Array], list[T]]

    @cached_property
    def places(self) -> Array:
        return np.arange(self.size)


class Frame(Sequence[T]):
    """Columns go by name. Texts and dates are `coded`, and figures are `numbers`, with NaN for None.

    A slice, a mask or an array of places gives a view, which shares the columns and items of its source.
    """

    __slots__ = ("_places", "_source")

    def __init__(self, source: _Source[T], places: Array | None = None) -> None:
        self._source, self._places = source, places

    @staticmethod
    def of(items: Sequence[U], column: Callable[[Sequence[U], str], Column]) -> "Frame[U]":
        """Of objects that exist already. A column is taken from them when it is first needed."""
        if isinstance(items, Frame):
            return items
        columns = cache(lambda name: column(items, name))
        return Frame(_Source(len(items), columns, lambda at: list(map(items.__getitem__, at.tolist()))))

    @staticmethod
    def made(size: int, column: Callable[[str], Column], make: Callable[[Array], Iterable[U]]) -> "Frame[U]":
        """`make` gives the items at some places. Each is made once."""
        made: dict[int, U] = {}
        calls = 0

        def items(places: Array) -> list[U]:
            nonlocal calls
            wanted = places.tolist()
            if missing := [at for at in wanted if at not in made]:
                if (calls := calls + 1) * _SINGLE_CALLS > size:
                    missing = [at for at in range(size) if at not in made]
                made.update(zip(missing, make(np.array(missing)), strict=True))
            return list(map(made.__getitem__, wanted))

        return Frame(_Source(size, cache(column), items))

    @staticmethod
    def joined(frames: Iterable["Frame[U]"]) -> "Frame[U]":
        """Of at least one."""
        runs = (list(run) for _, run in groupby(frames, lambda each: each._source))
        parts = [Frame(x[0]._source, np.concatenate([y._at for y in x])) if x[1:] else x[0] for x in runs]
        parts = [each for each in parts if each] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *map(len, parts)])

        def column(name: str) -> Column:
            own: list[Any] = [each._column(name) for each in parts]
            return Coded.joined(own) if isinstance(own[0], Coded) else np.concatenate(own)

        def items(places: Array) -> list[U]:
            owners = starts.searchsorted(places, "right") - 1
            found = {
                at: iter(parts[at]._items(places[owners == at] - starts[at])) for at in set(owners.tolist())
            }
            return list(map(next, map(found.__getitem__, owners.tolist())))

        return Frame(_Source(int(starts[-1]), cache(column), items))

    def coded(self, name: str) -> Coded[Any]:
        return cast(Coded[Any], self._column(name))

    def numbers(self, name: str) -> Array:
        return cast(Array, self._column(name))

    def beside(self, **columns: Column) -> "Frame[T]":
        """With more columns, or with others under the same names."""
        column = cache(lambda name: columns[name] if name in columns else self._column(name))
        return Frame(_Source(len(self), column, self._items))

    def changed(self, change: Callable[..., U], **columns: Coded[Any]) -> "Frame[U]":
        """Each item is what `change` makes of the item here, and of its values in these further columns."""

        def make(places: Array) -> Iterator[U]:
            return map(change, self._items(places), *(each.at(places) for each in columns.values()))

        return Frame.made(len(self), self.beside(**columns)._source.column, make)

    def __len__(self) -> int:
        return self._source.size if self._places is None else len(self._places)

    @overload
    def __getitem__(self, at: int) -> T: ...
    @overload
    def __getitem__(self, at: slice | Array) -> "Frame[T]": ...
    def __getitem__(self, at: int | slice | Array) -> "T | Frame[T]":
        if isinstance(at, slice | np.ndarray):
            return Frame(self._source, self._at[at])
        return self._source.items(self._at[at, np.newaxis])[0]

    def __iter__(self) -> Iterator[T]:
        return iter(self._source.items(self._at))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and len(self) == len(other) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(tuple(self))

    @property
    def _at(self) -> Array:
        return self._source.places if self._places is None else self._places

    def _column(self, name: str) -> Column:
        column = self._source.column(name)
        return column if self._places is None else column[self._places]

    def _items(self, places: Array) -> list[T]:
        return self._source.items(places if self._places is None else self._places[places])


class Groups(Generic[T]):
    """Runs of a frame's items, none of them empty."""

    def __init__(self, frame: Frame[T], bounds: Array, origins: Array | None = None) -> None:
        """`origins` are the items' places in the frame that they were sorted from."""
        self.frame, self._bounds = frame, bounds
        self.origins = np.arange(len(frame)) if origins is None else origins
        self.starts, self.sizes = bounds[:-1], np.diff(bounds)

    @staticmethod
    def by(frame: Frame[U], *keys: Array, then: Array | None = None) -> "Groups[U]":
        """In the order of these whole numbers. Within a group, `then` sorts the items, or they stay."""
        key = combined(*keys)
        order = in_order(key) if then is None else in_order(key, then)
        return Groups(frame[order], starts_of(key[order]), order)

    @staticmethod
    def whole(frame: Frame[U]) -> "Groups[U]":
        return Groups(frame, np.array([0, len(frame)]))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, at: int) -> Frame[T]:
        return self.frame[self._bounds[at] : self._bounds[at + 1]]

    def together(self, groups: Sequence[int]) -> Frame[T]:
        """Some of them, in rising order."""
        if groups[-1] - groups[0] == len(groups) - 1:
            return self.frame[self._bounds[groups[0]] : self._bounds[groups[-1] + 1]]
        return Frame.joined(map(self.__getitem__, groups))

    def __iter__(self) -> Iterator[Frame[T]]:
        return (self.frame[start:end] for start, end in self.spans)

    def of(self, frame: Frame[U]) -> "Groups[U]":
        """The same runs of another frame."""
        return Groups(frame, self._bounds, self.origins)

    @cached_property
    def spans(self) -> Sequence[tuple[int, int]]:
        return list(pairwise(self._bounds.tolist()))

    @cached_property
    def owners(self) -> Array:
        """The group of each item."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def firsts(self) -> Frame[T]:
        return self.frame[self.starts]

    @property
    def lasts(self) -> Frame[T]:
        return self.frame[self._bounds[1:] - 1]

    def counts(self, chosen: Array) -> Array:
        found: Array = np.add.reduceat(chosen, self.starts, dtype=np.intp)
        return found

    def sums(self, numbers: Array) -> list[float]:
        """As `math.fsum` gives them, whatever the order of the numbers."""
        found: list[float] = (numbers[self.starts] + 0.0).tolist()  # A sum is never -0.0.
        each = np.ascontiguousarray(numbers).data
        for at in np.flatnonzero(self.sizes > 1).tolist():
            start, end = self.spans[at]
            found[at] = math.fsum(each[start:end])
        return found

    def exact_sums(self, name: str) -> list[Decimal]:
        """Of the items' field of that name. Its floats are a column, and so are their decimals."""
        decimals = np.maximum.reduceat(self.frame.numbers(f"{name} decimals"), self.starts)
        if decimals.min(initial=_EXACT_DECIMALS + 1) > _EXACT_DECIMALS:
            return [_exact_sum(each, name) for each in self]
        scales = 10.0 ** np.minimum(decimals, _EXACT_DECIMALS)
        units = np.rint(np.nan_to_num(self.frame.numbers(name)) * scales[self.owners])
        fit = (np.add.reduceat(abs(units), self.starts) < _EXACT_UNITS) & (decimals <= _EXACT_DECIMALS)
        sums = zip(np.add.reduceat(units, self.starts).tolist(), decimals.tolist(), fit.tolist(), strict=True)
        return [
            Decimal(int(total)).scaleb(-places) if fits else _exact_sum(self[at], name)
            for at, (total, places, fits) in enumerate(sums)
        ]


def _exact_sum(items: Iterable[object], name: str) -> Decimal:
    return sum((each for item in items if (each := getattr(item, name)) is not None), Decimal(0))
