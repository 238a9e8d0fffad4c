"""How each supplier is usually paid, which tells a slip from a practice."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple

from savefold.baseline.lines import Baseline, Line
from savefold.baseline.payees import invoice_of, payee_of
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

    def __init__(self, baseline: Baseline) -> None:
        self._baseline = baseline
        self._rhythms: dict[str, Mapping[frozenset[str], Rhythm]] = {}

    @cached_property
    def standing_references(self) -> set[tuple[str, str]]:
        """Those that name a contract or an account, and not one invoice, as they come back on many dates."""
        paid = {(payee, invoice_of(row), row.date) for payee, rows in self._paid.items() for row in rows}
        dates = Counter((payee, invoice) for payee, invoice, day in paid if invoice and day)
        again = {key for key, count in dates.items() if count > 1}
        if len(again) >= HABIT and 2 * len(again) > len(dates):
            return again
        return {key for key in again if dates[key] >= HABIT}

    def has_usual_amounts(self, row: Line) -> bool:
        """Whether its supplier is often paid an amount again, as with list prices or payment in halves."""
        once, again = self._amounts[payee_of(row)]
        return again >= max(HABIT, min(once, _BY_CHANCE))

    def has_varying_amounts(self, row: Line) -> bool:
        return self._amounts[payee_of(row)].once >= HABIT

    def days_since(self, row: Line) -> int:
        """How long the payments go on after this one."""
        return (self._last_day - (row.date or self._last_day)).days

    def are_regular_bills(self, first: Line, row: Line) -> bool:
        """Whether each takes its turn among bills whose amount changes, as those for a telephone do."""
        payee = payee_of(first)
        if payee not in self._rhythms:
            self._rhythms[payee] = _rhythms_by_wording(self._paid[payee])
        rhythm = self._rhythms[payee].get(wording_of(first))
        if not (rhythm and rhythm.usual and row.date) or row.date not in rhythm.days:
            return False
        return not rhythm.has_one_too_many(row.date, row.date)

    @cached_property
    def _paid(self) -> Mapping[str, Sequence[Line]]:
        found = defaultdict(list)
        for row in self._baseline.as_read:
            if row.amount > 0:
                found[payee_of(row)].append(row)
        return found

    @cached_property
    def _amounts(self) -> Mapping[str, _Amounts]:
        found = {}
        for payee, rows in self._paid.items():
            times = list(Counter(row.amount for row in rows).values())
            found[payee] = _Amounts(times.count(1), len(times) - times.count(1))
        return found

    @cached_property
    def _last_day(self) -> date:
        return max(row.date for row in self._baseline.as_read if row.date)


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
