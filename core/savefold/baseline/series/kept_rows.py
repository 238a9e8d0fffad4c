"""The rows of a series, found by their ids without making each of them."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from savefold.baseline.identity import content_id, with_ids
from savefold.baseline.lineage import PART_SIZE
from savefold.baseline.lines import Line
from savefold.baseline.series.frames import as_rows, charges_of, checksum, checksums, days_in
from savefold.common.coded import Array, in_order, starts_of
from savefold.common.frame import Frame, Groups
from savefold.common.values import digest


class _ById(Mapping[str, Line]):
    """The line for each place in a frame, by the id in that field of its item."""

    def __init__(self, frame: Frame[Any], field: str, line_at: Callable[[int], Line]) -> None:
        self._frame, self._id_of, self._line_at = frame, attrgetter(field), line_at

    @cached_property
    def _index(self) -> tuple[Sequence[int], Sequence[int]]:
        own = self._frame.numbers("id checksum")
        order = in_order(own)
        return own[order].data, order.data

    def __getitem__(self, id: str) -> Line:
        (sums, places), wanted = self._index, checksum(id)
        for at in range(bisect_left(sums, wanted), bisect_left(sums, wanted + 1)) if id else ():
            if self._id_of(self._frame[places[at]]) == id:
                return self._line_at(places[at])
        raise KeyError(id)

    def __iter__(self) -> Iterator[str]:
        return filter(None, map(self._id_of, self._frame))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class KeptRows:
    def __init__(self, rows: Sequence[Line], lines: Sequence[Line]) -> None:
        self._rows, self._lines = as_rows(rows), lines
        self.by_id: Mapping[str, Line] = _ById(self._rows, "id", self._rows.__getitem__)

    @cached_property
    def line_of_row(self) -> Mapping[str, Line]:
        lines = [line for line in self._lines if line.charges]
        charges = charges_of(lines)
        return _ById(charges.frame, "row", lambda at: lines[charges.owners[at]])

    @cached_property
    def as_read(self) -> Sequence[Line]:
        others = [line for line in self._lines if not line.has_rows]
        return Frame.joined((self._rows, as_rows(others)))

    @property
    def parts(self) -> Mapping[str, Sequence[Line]]:
        """For their history, each by a stamp that changes with anything in it."""
        rows, origins = self._rows, self._rows.coded("origin")
        ids = rows.numbers("id checksum")
        bounds = np.union1d(starts_of(origins.codes), np.flatnonzero(ids % PART_SIZE == 0))
        parts, marks = Groups(rows, bounds), (rows.numbers("row"), ids, days_in(rows).astype(np.uint32))
        return {
            digest(origin, *(each[start:end].tobytes() for each in marks))[:20]: rows[start:end]
            for origin, (start, end) in zip(origins.at(parts.starts), parts.spans, strict=True)
        }


def with_row_ids(
    lines: Sequence[Line], rows: Frame[Line], taken: Collection[str]
) -> tuple[Sequence[Line], Sequence[str]]:
    """The lines with their ids, and for each row the id that it gets in place of its own, or an empty one."""
    others = (name for line in lines for name in (line.id, line.code, content_id(line)))
    places = _may_clash(rows, checksums(("", *taken, *others)))
    clashing = list(rows[places])
    named = with_ids([*lines, *clashing], taken)
    ids = [""] * len(rows)
    for at, old, new in zip(places.tolist(), clashing, named[len(lines) :], strict=True):
        if new.id != old.id:
            ids[at] = new.id
    return named[: len(lines)], ids


def _may_clash(rows: Frame[Line], others: Array) -> Array:
    """A row that lost its code to a twin in its own file still spends that code."""
    ids, codes = rows.numbers("id checksum"), rows.numbers("code checksum")
    spent = (codes != 0) & (codes != ids)
    named = np.sort(np.concatenate((ids, np.unique(codes[spent]), np.unique(others))))
    twice = np.unique(named[1:][named[1:] == named[:-1]])
    return np.flatnonzero(np.isin(ids, twice) | (spent & np.isin(codes, twice)))
