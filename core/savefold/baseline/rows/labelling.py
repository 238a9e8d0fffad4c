"""One way to read a table's rows, and the claims that rules make about them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from savefold.baseline.rows.kinds import BESIDE, COUNTED, RowKind
from savefold.baseline.rows.table import Rows

Labels = Mapping[int, RowKind]
_HALF_CENT = 0.0051
_MOST_ROUNDING = 1 / 2000


class Weight(Enum):
    LIKELY = auto()
    """Holds, unless a printed total needs the rows as lines."""
    DOUBTFUL = auto()
    """A printed total decides, or else a person."""
    POSSIBLE = auto()
    """Holds only if a printed total needs it."""
    OFFERED = auto()
    """Would explain a printed total, but nothing else speaks for it, so a person decides."""


class RowClaim(NamedTuple):
    weight: Weight
    labels: Labels
    covers: Mapping[int, range] = {}
    """The rows that each total among them adds up."""


def claim(weight: Weight, kind: RowKind, positions: Iterable[int]) -> RowClaim:
    return RowClaim(weight, dict.fromkeys(positions, kind))


@dataclass(frozen=True, eq=False)
class Labelling:
    rows: Rows
    fixed: Labels
    """What an answer or a trial has settled, which no rule may change."""
    labels: Labels
    """A row without a label is a line."""
    covers: Mapping[int, range] = field(default_factory=dict)
    claims: tuple[RowClaim, ...] = ()

    def heeding(self, claims: Iterable[RowClaim]) -> "Labelling":
        """With the likely claims applied, and the others kept for the choice."""
        labels, covers, kept = dict[int, RowKind](), dict[int, range](), list[RowClaim]()
        for each in claims:
            if free := {at: kind for at, kind in each.labels.items() if at not in self.fixed}:
                kept.append(each._replace(labels=free))
            if each.weight is Weight.LIKELY:
                labels |= free
                covers |= each.covers
        if not (kept or covers):
            return self
        labels, covers = {**self.labels, **labels}, {**self.covers, **covers}
        return replace(self, labels=labels, covers=covers, claims=(*self.claims, *kept))

    def kind(self, at: int) -> RowKind:
        return self.labels.get(at, RowKind.LINE)

    def of(self, *kinds: RowKind) -> list[int]:
        return sorted(at for at, kind in self.labels.items() if kind in kinds)

    def free(self, positions: Iterable[int]) -> list[int]:
        return sorted(at for at in positions if at not in self.labels)

    @cached_property
    def totals(self) -> list[int]:
        return self.of(RowKind.TOTAL)

    @cached_property
    def excluded(self) -> frozenset[int]:
        return frozenset(at for at, kind in self.labels.items() if kind not in COUNTED)

    @cached_property
    def counted(self) -> list[float]:
        """What each row adds to the total."""
        values = self.rows.values.copy()
        for at, kind in self.labels.items():
            values[at] = {RowKind.LINE: values[at], RowKind.CREDIT: -abs(values[at])}.get(kind, 0)
        return values

    @cached_property
    def above(self) -> list[float]:
        """The sum of the lines above each row, and at the end that of them all."""
        return list(accumulate(self.counted, initial=0.0))

    @cached_property
    def lines_above(self) -> list[int]:
        return list(accumulate(map(bool, self.counted), initial=0))

    @cached_property
    def beside_above(self) -> list[float]:
        values = [0.0] * len(self.rows)
        for at in self.of(*BESIDE):
            values[at] = (
                -abs(self.rows.values[at]) if self.kind(at) is RowKind.PAYMENT else self.rows.values[at]
            )
        return list(accumulate(values, initial=0.0))

    @cached_property
    def proven(self) -> bool:
        """Every total adds up its rows, and one of them all the lines."""
        whole = range(len(self.rows))
        return all(at in self.covers for at in self.totals) and any(
            self.adds_up(at, whole) for at in self.totals
        )

    def sum(self, span: range) -> float:
        return self.above[span.stop] - self.above[span.start]

    def size(self, span: range) -> int:
        return self.lines_above[span.stop] - self.lines_above[span.start]

    def equal(self, printed: float, added: float, lines: int = 1) -> bool:
        """Allows for each of the lines having been rounded for print."""
        rounding = min(self.rows.step * (lines + 1) / 2, abs(printed) * _MOST_ROUNDING) if lines else 0
        return abs(printed - added) <= max(_HALF_CENT, rounding) + abs(printed) * 1e-12

    def adds_up(self, at: int, span: range) -> bool:
        return bool(size := self.size(span)) and self.equal(self.rows.values[at], self.sum(span), size)


def is_sharp(value: float) -> bool:
    """Too many digits to be equal to a sum by chance."""
    text = f"{abs(value):.2f}"
    return len(text.replace(".", "").strip("0")) >= (4 if text.endswith(".00") else 3)


def is_near(one: float, other: float, share: float) -> bool:
    return abs(one - other) <= abs(other) * share
