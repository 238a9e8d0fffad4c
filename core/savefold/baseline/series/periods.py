"""The days that a charge pays for: those that its bill states, or else those that the dates' beat shows."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, lru_cache
from itertools import pairwise
from operator import attrgetter
from statistics import median_low
from typing import NamedTuple, get_args

from savefold.baseline.billing.usage import delivered_days
from savefold.baseline.series.months import first_day, last_day, month_number
from savefold.common.values import DateOrder
from savefold.common.words import counted
from savefold.tables.dates import may_have_month_first, readings
from savefold.tables.words import normalise_words

YEAR = 365
MONTH = YEAR / 12
_WEEK = 7
_FEWEST_WEEKS = 3
_EVERY_DAY = 0.8
"""Payments on this share of all days, for a week or more, cover just those days and not whole months."""
_LONGEST_TERM = 3660
_DAYS_OFF_BEAT = 6


class When(NamedTuple):
    """A charge's dates."""

    start: date
    end: date | None = None
    since: date | None = None


class Period(NamedTuple):
    start: date
    end: date

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    @property
    def length(self) -> int:
        """In months. It is 0 for hours, days and weeks."""
        return round(self.days / MONTH)

    def share_in(self, year: "Period") -> float:
        """Of a period of several months, by whole months."""
        shared = Period(max(self.start, year.start), min(self.end, year.end))
        return max(shared.length, 0) / self.length


@dataclass(frozen=True)
class Coverage:
    """The time that some charges of one length pay for."""

    days: frozenset[int]
    """As ordinals."""
    by_month: bool
    """They are bills for whole months, so that February counts as much as March."""

    @classmethod
    def of(cls, periods: Iterable[Period], by_month: bool, daily: bool = False) -> "Coverage":
        """Among `daily` charges, a day without any is covered too."""
        spans = [(each.start.toordinal(), min(each.days, _LONGEST_TERM)) for each in periods]
        days = {day for start, count in spans for day in range(start, start + count)}
        return cls(frozenset(delivered_days(days) if daily else days), by_month)

    def until(self, last: date) -> "Coverage":
        """In days, where that cuts it short."""
        days = frozenset(day for day in self.days if day <= last.toordinal())
        return Coverage(days, False) if days and days != self.days else self

    @cached_property
    def years(self) -> float:
        months = round(len(self.days) / MONTH)
        whole = self.by_month and abs(len(self.days) - months * MONTH) <= 3 + months / 2
        return months / 12 if whole and months else len(self.days) / YEAR

    @cached_property
    def period(self) -> Period:
        return Period(date.fromordinal(min(self.days)), date.fromordinal(max(self.days)))

    @cached_property
    def months(self) -> frozenset[int]:
        return frozenset(month_number(date.fromordinal(day)) for day in self.days)

    def __str__(self) -> str:
        if self.by_month and math.isclose(months := self.years * 12, round(months)):
            return counted(round(months), "month")
        return counted(len(self.days), "day")


def whole_months(last: int, count: int) -> Period:
    return Period(first_day(last - count + 1), last_day(last))


def year_ending(last: date) -> Period:
    month = month_number(last)
    return whole_months(month, 12) if last == last_day(month) else Period(last - timedelta(YEAR - 1), last)


@lru_cache(maxsize=1 << 14)
def stated_period(
    start: str | None, end: str | None, days: str | None, dated: date, by_month: bool, order: DateOrder | None
) -> Period | None:
    """From a row's cells. Its `days` run up to its date, which `by_month` names only a month."""
    order = order or (None if may_have_month_first(end or "") else "day_first")
    if not order:  # The wrong order makes a day of `01/02/2026` to `01/03/2026`.
        both = (stated_period(start, end, days, dated, by_month, each) for each in get_args(DateOrder))
        return max(filter(None, both), key=attrgetter("days"), default=None)
    first, last = (readings(text or "")[order == "month_first"] for text in (start, end))
    if last and end and (len(normalise_words(end).split()) == 2 or (len(end) == 6 and end.isdecimal())):
        last = last_day(month_number(last))
    whole = (days or "").removesuffix(".0")
    if whole.isdecimal() and len(whole) < 4 and (count := int(whole)):
        months = round(count / MONTH)
        if first:
            last = first + timedelta(min(count - 1, (date.max - first).days))
        elif by_month and not last and months and abs(count - months * MONTH) <= _DAYS_OFF_BEAT:
            return whole_months(month_number(dated), months)
        else:
            last = last or (last_day(month_number(dated)) if by_month else dated)
            first = last - timedelta(count - 1)
    if not (first and last and 0 <= (last - first).days < _LONGEST_TERM):
        return None
    # A period that is years from its bill has a mistyped date.
    return Period(first, last) if (first - dated).days < YEAR and (dated - last).days < 2 * YEAR else None


def in_months(dated: date, stated: Period) -> Period:
    """A bill for several months, among those that are known by their dates: it runs from or to its own."""
    ahead = dated - stated.start < stated.end - dated
    return whole_months(month_number(dated) + (stated.length - 1) * ahead, stated.length)


def in_weeks(payments: Mapping[date, int], files: Collection[Period]) -> dict[date, Period]:
    """Each day's week or fortnight, if each file holds one or the payments repeat so. Otherwise empty."""
    first, last = min(payments).toordinal(), max(payments).toordinal()
    counts = {day.toordinal(): count for day, count in payments.items()}

    def periods(start: int, step: int) -> dict[date, Period]:
        firsts = {day: day - timedelta((day.toordinal() - start) % step) for day in payments}
        return {day: Period(own, own + timedelta(step - 1)) for day, own in firsts.items()}

    if len(files) >= max(_FEWEST_WEEKS, _EVERY_DAY * (last - first) / _WEEK):
        for weeks in (periods(first - back, _WEEK) for back in range(_WEEK)):
            held = {weeks[each.start] for each in files if weeks[each.start] == weeks[each.end]}
            if len(held) == len(files):
                return weeks
    for step in (_WEEK, 2 * _WEEK) if last - first < YEAR - MONTH else ():
        again = [counts.get(day + step) == count for day, count in counts.items() if day + step <= last]
        if last - first >= _FEWEST_WEEKS * step and sum(again) > _EVERY_DAY * len(again):
            return periods(first, step)
    return {}


def is_daily(days: set[date]) -> bool:
    return len(days) >= max(7, _EVERY_DAY * Period(min(days), max(days)).days)


def paid_for(days: set[date]) -> dict[date, Period]:
    """The time that payments stand for: their days, their months, or the months until the next is due."""
    if not days:
        return {}
    if is_daily(days):
        return {day: Period(day, day) for day in days}
    if months := _one_a_month(sorted(days)):
        return {day: whole_months(month, 1) for day, month in months.items()}
    gaps = Counter(later - month for month, later in pairwise(sorted(set(map(month_number, days)))))
    step = min(gaps, default=1)
    usual = gaps[step] * 2 >= gaps.total() and (step in (3, 6, 12) or (step == 2 and gaps[step] > 1))
    step = step if usual else 1
    return {day: whole_months(month_number(day), step) for day in days}


def _one_a_month(days: Sequence[date]) -> dict[date, int]:
    """Bills of 31 January, 1 March and 31 March are for three months. Empty unless they keep such a beat."""
    if any(abs((day - days[0]).days - at * MONTH) > _DAYS_OFF_BEAT for at, day in enumerate(days)):
        return {}
    first = median_low(month_number(day) - at for at, day in enumerate(days))
    return {day: first + at for at, day in enumerate(days)}
