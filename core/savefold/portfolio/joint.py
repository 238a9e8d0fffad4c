"""Adds projects up draw by draw, so that no percentile is ever a sum of percentiles."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, get_args

import numpy as np

from savefold.common.values import Band, Per
from savefold.portfolio.project import PERS, SUMS, Part, Savings
from savefold.validate.combine import band
from savefold.validate.draws import DRAWS, Draws, rounded

KEPT = 2000
"""The same draws of each project are kept, in two bytes each, so that 10,000 projects stay quick to add."""

_PARTS: tuple[Part, ...] = get_args(Part)
_LEVELS = 65535
_HEAD = np.dtype([("per", "u1"), ("part", "u1"), ("low", "<f8"), ("step", "<f8")])


def pack(parts: Mapping[tuple[Per, Part], Draws]) -> bytes:
    """Each part is a head, and then its levels unless it is exact."""
    packed = []
    for (per, part), draws in sorted(parts.items()):
        kept = _thinned(draws) if np.ndim(draws) else np.array([draws])
        low, step = kept.min(), np.ptp(kept) / _LEVELS
        packed.append(np.array((PERS.index(per), _PARTS.index(part), low, step), _HEAD).tobytes())
        if step:
            packed.append(np.rint((kept - low) / step).astype("<u2").tobytes())
    return b"".join(packed)


def _thinned(draws: Draws) -> Draws:
    """The kept draws give the ranks, which tie a project to the others. All the draws give the amounts."""
    every = DRAWS // KEPT
    kept = np.empty(KEPT)
    kept[np.argsort(draws[:, : KEPT // 2], axis=None)] = np.sort(draws, axis=None)[every // 2 :: every]
    return kept


def _unpack(data: bytes) -> Iterator[tuple[Per, Part, float, Draws]]:
    start = 0
    while start < len(data):
        per, part, low, step = np.frombuffer(data, _HEAD, 1, start).item()
        start += _HEAD.itemsize
        yield PERS[per], _PARTS[part], low, np.frombuffer(data, "<u2", KEPT, start) * step if step else None
        start += 2 * KEPT if step else 0


class JointTotal:
    """The projects of one currency."""

    def __init__(self) -> None:
        self._rows: list[Savings] = []
        self._sums: dict[tuple[Per, Part], Draws] = {}
        self._uncertain: dict[tuple[Per, Part], set[int]] = {}

    def add(self, savings: Savings, packed: bytes) -> None:
        for per, part, low, above in _unpack(packed):
            self._sums[per, part] = self._sums.get((per, part), 0.0) + low
            if above is not None:
                self._sums[per, part] += above
                self._uncertain.setdefault((per, part), set()).add(len(self._rows))
        self._rows.append(savings)

    def fields(self) -> dict[str, Any]:
        """Those of `Savings`, but for the currency."""
        found: dict[str, Any] = {
            name: {per: self._band(name, per, parts) for per in PERS if self._has(per, parts)}
            for name, parts in SUMS.items()
        }
        found["realised"] = {
            per: rounded(math.fsum(row.realised.get(per, 0) for row in self._rows))
            for per in PERS
            if self._has(per, ("realised",))
        }
        return found

    def _has(self, per: Per, parts: Sequence[Part]) -> bool:
        return any((per, part) in self._sums for part in parts)

    def _band(self, name: str, per: Per, parts: Sequence[Part]) -> Band:
        if len(set().union(*(self._uncertain.get((per, part), ()) for part in parts))) > 1:
            return band(sum(self._sums.get((per, part), 0.0) for part in parts))
        # Exact amounts only shift the one uncertain project's band, which comes from all of its draws.
        bands = [each for row in self._rows if (each := getattr(row, name).get(per))]
        return Band(**{p: rounded(math.fsum(getattr(each, p) for each in bands)) for p in Band.model_fields})
