"""Rows of one delivery that tell the money of others again, in less detail, and what shows that they do."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.series.delivery import Delivery, Entry
from savefold.baseline.series.frames import months_in
from savefold.baseline.series.months import month_name
from savefold.common.coded import Array
from savefold.common.frame import Frame
from savefold.common.words import listed

Counting = Mapping[Delivery, Frame[Entry]]
"""What counts of each delivery."""

MOST_TAX = 1.28
"""An amount with tax is at most so many times the amount without."""
CENTS = 0.025


class Retelling(NamedTuple):
    delivery: Delivery
    repeated: Array
    """For each of its entries, whether the originals hold that money."""
    originals: Sequence[Delivery]
    claim: str
    """What it is to them, such as `sums up a.csv and b.csv`."""
    is_sure: bool = True
    further: Array | None = None
    """Its entries for the same costs in months that the originals lack."""
    remark: str = ""
    run: Sequence[Delivery] = ()
    """The monthly files that it is one of, where the same holds for them all."""


class Sums(NamedTuple):
    """One person notes a bill with its tax, and another without."""

    net: float
    gross: float


def sums_by_month(delivery: Delivery, entries: Frame[Entry]) -> dict[int, Sums]:
    if delivery.is_export:
        taxes = {line.id for line in delivery.lines if line.category == "tax"}
        is_tax = entries.coded("item").test(taxes.__contains__)
    else:
        is_tax = entries.coded("category").test("tax".__eq__)
    months, places = np.unique(months_in(entries), return_inverse=True)
    amounts = entries.numbers("amount")
    net, gross = (np.bincount(places, each).tolist() for each in (amounts * ~is_tax, amounts))
    if len(months) == 1 and len(entries) == len(delivery.lines):
        left_out = (row for account in delivery.accounts for row in account.left_out)
        gross[0] += sum(float(row.amount or 0) for row in left_out if row.reason == RowKind.TAX.value)
    return dict(zip(months.tolist(), map(Sums, net, gross), strict=True))


def has_cents(amount: float) -> bool:
    """Round amounts are equal by chance far more often."""
    return round(amount * 100) % 50 != 0


def differ_by_tax(pairs: Collection[tuple[float, float]]) -> bool:
    """Whether the first of each pair is the second with one rate of tax. That takes different amounts."""
    net = sum(other for _, other in pairs)
    ratio = sum(one for one, _ in pairs) / net if net else 0
    return (
        len({round(other) for _, other in pairs} - {0}) > 1
        and 1 < ratio <= MOST_TAX
        and all(abs(one - ratio * other) <= CENTS for one, other in pairs)
    )


def labels_of(deliveries: Sequence[Delivery]) -> str:
    return listed([each.label for each in deliveries], most=3)


def months_named(months: Iterable[int]) -> str:
    first, *later = ordered = sorted(set(months))
    if len(later) > 1 and later[-1] - first == len(later):
        return f"{month_name(first)} to {month_name(later[-1])}"
    return listed(list(map(month_name, ordered)))
