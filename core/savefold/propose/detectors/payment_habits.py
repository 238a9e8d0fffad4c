"""How each supplier is usually paid, which tells a slip from a practice."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

import numpy as np

from savefold.baseline.lines import Line
from savefold.baseline.payees import invoice_of, payee_named, payee_of
from savefold.baseline.series.frames import checksum, days_in
from savefold.common.coded import Array, Coded, combined, in_order, starts_of
from savefold.common.frame import Frame, Groups
from savefold.propose.detectors.payment_wording import wording_of

CLOSE_DAYS = 21
"""Payments that are further apart may well be a monthly fee."""
HABIT = 3
"""This many alike are a practice, not a slip."""
_SLIP = 0.25
_BY_CHANCE = 20
"""A supplier with so many amounts that come again is paid often enough for some to be equal by chance."""


class Rhythm(NamedTuple):
    days: Sequence[date]
    is_habit: bool
    """Whether they often come close together."""
    usual: int
    """The days from one payment to the next, or 0 if they keep to no rhythm."""

    @classmethod
    def of(cls, paid: Iterable[date]) -> "Rhythm":
        days = sorted(paid)
        gaps = [(later - day).days for day, later in pairwise(days)]
        far = [gap for gap in gaps if gap > CLOSE_DAYS]
        is_habit = len(gaps) - len(far) >= (max(HABIT, len(far) / 2) if far else HABIT - 1)
        return cls(days, is_habit, _steady(gaps if is_habit else far))

    def has_one_too_many(self, first: date, last: date) -> bool:
        """Between the payments before and after these days. One that makes up for a late one is none."""
        around = self.days[max(bisect_left(self.days, first) - 1, 0) : bisect_right(self.days, last) + 1]
        return (around[-1] - around[0]).days < (len(around) - 1.5) * self.usual

    def is_broken(self, first: date, again: date) -> bool:
        return 2 * (again - first).days < self.usual and self.has_one_too_many(first, again)


class _Amounts(NamedTuple):
    """How many different amounts a supplier is paid."""

    once: int
    again: int


class Habits:
    """Each is worked out when a pair of payments first needs it."""

    def __init__(self, rows: Frame[Line]) -> None:
        self._rows = rows
        self._rhythms: dict[str, Mapping[frozenset[str], Rhythm]] = {}

    def has_standing_reference(self, row: Line) -> bool:
        """Whether it names a contract or an account, and not one invoice, as it comes back on many dates."""
        return (payee_of(row), checksum(invoice_of(row))) in self._standing

    def has_usual_amounts(self, row: Line) -> bool:
        """Whether its supplier is often paid an amount again, as with list prices or payment in halves."""
        once, again = self._amounts[payee_of(row)]
        return again >= max(HABIT, min(once, _BY_CHANCE))

    def has_varying_amounts(self, row: Line) -> bool:
        return self._amounts[payee_of(row)].once >= HABIT

    def are_in_unlike_invoices(self, one: Line, other: Line) -> bool:
        """Whether each is one of several rows of an invoice, and those come to different sums."""
        sums = {self._invoice_sums.get((payee_of(row), checksum(invoice_of(row)))) for row in (one, other)}
        return len(sums) == 2 and None not in sums

    def days_since(self, row: Line) -> int:
        """How long the payments go on after this one."""
        return (self._last_day - (row.date or self._last_day)).days

    def are_regular_bills(self, first: Line, row: Line) -> bool:
        """Whether each takes its turn among bills whose amount changes, as those for a telephone do."""
        payee = payee_of(first)
        if payee not in self._rhythms:
            self._rhythms[payee] = _rhythms_by_wording(self._paid_to[payee])
        rhythm = self._rhythms[payee].get(wording_of(first))
        if not (rhythm and rhythm.usual and row.date) or row.date not in rhythm.days:
            return False
        return not rhythm.has_one_too_many(row.date, row.date)

    @cached_property
    def _paid(self) -> Frame[Line]:
        return self._rows[self._rows.numbers("amount") > 0]

    @cached_property
    def _payees(self) -> Coded[str]:
        return self._paid.coded("@supplier").map(payee_named)

    @cached_property
    def _paid_to(self) -> Mapping[str, Frame[Line]]:
        payees = self._payees.compact()
        return dict(zip(payees.values, Groups.by(self._paid, payees.codes), strict=True))

    @cached_property
    def _standing(self) -> set[tuple[str, int]]:
        payees, invoices, days = self._payees, self._paid.numbers("invoice checksum"), days_in(self._paid)
        known = np.flatnonzero((invoices > 0) & (days > 0))
        dated = known[_tally(payees.codes[known], invoices[known], days[known])[0]]
        firsts, dates = _tally(payees.codes[dated], invoices[dated])
        again = np.count_nonzero(dates > 1)
        standing = dated[firsts[dates >= (2 if again >= HABIT and 2 * again > len(dates) else HABIT)]]
        return set(zip(payees.at(standing), invoices[standing].tolist(), strict=True))

    @cached_property
    def _invoice_sums(self) -> Mapping[tuple[str, int], float]:
        """Of the invoices that have several rows."""
        payees, invoices = self._payees, self._paid.numbers("invoice checksum")
        _, firsts, codes, rows = np.unique(
            combined(payees.codes, invoices), return_index=True, return_inverse=True, return_counts=True
        )
        several = (rows > 1) & (invoices[firsts] > 0)
        keys = zip(payees.at(firsts[several]), invoices[firsts[several]].tolist(), strict=True)
        sums = np.bincount(codes, self._paid.numbers("amount"))[several].round(2)
        return dict(zip(keys, sums.tolist(), strict=True))

    @cached_property
    def _amounts(self) -> Mapping[str, _Amounts]:
        payees, amounts = self._payees, np.unique(self._paid.numbers("amount"), return_inverse=True)[1]
        firsts, times = _tally(payees.codes, amounts)
        once, again = (
            np.bincount(payees.codes[firsts[x]], minlength=len(payees.values))
            for x in (times == 1, times > 1)
        )
        return dict(zip(payees.values, map(_Amounts, once.tolist(), again.tolist()), strict=True))

    @cached_property
    def _last_day(self) -> date:
        return date.fromordinal(days_in(self._rows).max())


def _tally(*keys: Array) -> tuple[Array, Array]:
    """The first row of each combination of these numbers, and how many rows have it."""
    key = combined(*keys)
    order = in_order(key)
    bounds = starts_of(key[order])
    return order[bounds[:-1]], np.diff(bounds)


def _rhythms_by_wording(rows: Iterable[Line]) -> Mapping[frozenset[str], Rhythm]:
    days = defaultdict(list)
    for row in rows:
        if row.date:
            days[wording_of(row)].append(row.date)
    return {wording: Rhythm.of(paid) for wording, paid in days.items()}


def _steady(gaps: Sequence[int]) -> int:
    usual = median_high(gaps) if gaps else 0
    kept = sum(abs(gap - usual) <= usual * _SLIP for gap in gaps)
    return usual if kept >= max(2, 0.6 * len(gaps)) else 0
