"""The yearly cost of a series: its latest twelve months or, where it is shorter, each account's run rate."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from statistics import median_high, median_low
from typing import NamedTuple

from savefold.baseline.billing.usage import delivered_days, undelivered
from savefold.baseline.lines import Charge, Line
from savefold.baseline.series.months import first_day, last_day, month_name, month_number
from savefold.common.words import counted

_YEAR = 365
_MONTH = _YEAR / 12
_STRAY_SHARE = 0.05
"""A first or last month with less than this share of a usual day's cost holds only late or early rows."""
_STRAY_ROWS = 0.25
_FAR_MONTHS = 24
_NEARLY_A_YEAR = 10
"""With fewer of the latest twelve months than this, their sum would not be a year's cost."""
_LATE_MONTHS = 2
"""An account whose bills are further behind the others' than this has ended."""
_EVERY_DAY = 0.8
"""Payments on this share of all days, for a week or more, cover just those days and not whole months."""
_LONGEST_TERM = 3660
_DAYS_OFF_BEAT = 6
_MID_MONTH, _END_OF_MONTH = 15, 25


class Period(NamedTuple):
    start: date
    end: date

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    @property
    def length(self) -> int:
        """In months. It is 0 for hours, days and weeks."""
        return round(self.days / _MONTH)


class _Billed(NamedTuple):
    amount: float
    charges: int


@dataclass(frozen=True)
class Coverage:
    """The time that some charges of one length pay for."""

    days: frozenset[int]
    """As ordinals."""
    by_month: bool
    """They are bills for whole months, so that February counts as much as March."""

    @classmethod
    def of(cls, periods: Iterable[Period], daily: bool) -> "Coverage":
        spans = [(each.start.toordinal(), min(each.days, _LONGEST_TERM)) for each in periods]
        days = {day for start, count in spans for day in range(start, start + count)}
        return cls(frozenset(delivered_days(days) if daily else days), not daily)

    @cached_property
    def years(self) -> float:
        months = round(len(self.days) / _MONTH)
        whole = self.by_month and abs(len(self.days) - months * _MONTH) <= 3 + months / 2
        return months / 12 if whole and months else len(self.days) / _YEAR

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


class AccountYear:
    """What one account's regular charges cover, and what makes a year of them."""

    def __init__(self, billed: Mapping[tuple[date, date | None], _Billed]) -> None:
        paid_for = _paid_for({start for start, end in billed if end is None})
        self._periods = {key: Period(key[0], key[1]) if key[1] else paid_for[key[0]] for key in billed}
        self._strays = _stray_months([(self._periods[key], each) for key, each in billed.items()])
        self.unfinished = _unfinished_month(billed, self._strays)
        lengths: dict[int, set[Period]] = defaultdict(set)
        money: dict[int, float] = defaultdict(float)
        for key, period in self._periods.items():
            if month_number(period.start) not in self._strays and key[0] not in self.unfinished:
                lengths[period.length].add(period)
                money[period.length] += abs(billed[key].amount)
        self._coverage = {length: Coverage.of(each, not length) for length, each in lengths.items()}
        # A fee for the whole month says nothing of how many days of usage have been delivered.
        telling = [length for length in money if money[length] >= _STRAY_SHARE * max(money.values())]
        self.covered = self._coverage[min(telling)]
        if all(end for _, end in billed):  # Usage that is summed up by month still accrues by the day.
            self.covered = self._coverage[min(telling)] = replace(self.covered, by_month=False)
        self.billed_months = self.covered.months
        self.last = self.covered.period.end
        self._billed_every = min(telling)

    def month_of(self, charge: Charge) -> int:
        """A payment that has slipped into the next month still pays for its own."""
        period = None if charge.end else self._periods.get((charge.start, None))
        return month_number(period.end if period else charge.start)

    def year_to(self, series: Period) -> Period | None:
        """The twelve months whose sum is its yearly cost, or None where it is scaled from its run rate."""
        behind = month_number(series.end) - month_number(self.last)
        if behind > _LATE_MONTHS + self._billed_every and series.days >= _YEAR:
            return _year_ending(series.end)
        year = _year_ending(self.last)
        within = sum(day >= year.start.toordinal() for day in self.covered.days)
        long_enough = self.covered.period.start <= year.start + timedelta(3)
        return year if long_enough and round(within / _MONTH) >= _NEARLY_A_YEAR else None

    def weight(self, start: date, end: date | None, year: Period | None) -> float:
        """How many times a regular charge counts in the yearly cost."""
        period = self._periods[start, end]
        if start in self.unfinished:
            return 0.0
        if period.length > 12:
            return _spread(period, year or _year_ending(self.last))
        if year:
            # The middle decides, as meters are not read on the same day each year.
            middle = period.start + timedelta(min(period.days, 31) // 2)
            return float(year.start <= middle and period.start <= year.end)
        if month_number(period.start) in self._strays:
            return 1.0
        return 1 / max(self._coverage[period.length].years, self.covered.years)


class YearlyCost:
    """Scales the lines of one series. Each line must have its charges."""

    def __init__(self, lines: Iterable[Line]) -> None:
        amounts: dict[tuple[str, date, date | None], list[float]] = defaultdict(list)
        others: list[Charge] = []
        daily: dict[str, list[Charge]] = defaultdict(list)
        for line in lines:
            for charge in line.charges:
                if charge.kind == "regular":
                    amounts[charge.account, charge.start, charge.end].append(float(charge.amount))
                    if charge.detail and charge.start == charge.end:
                        daily[charge.account].append(charge)
                else:
                    others.append(charge)
        billed: dict[str, dict[tuple[date, date | None], _Billed]] = defaultdict(dict)
        for (account, start, end), each in amounts.items():
            billed[account][start, end] = _Billed(math.fsum(each), len(each))
        self.accounts = {account: AccountYear(billed[account]) for account in sorted(billed)}
        covered = [day for each in self.accounts.values() for day in each.covered.period]
        covered = covered or [charge.start for charge in others]
        self.period = Period(min(covered), max(covered))
        self._years = {account: each.year_to(self.period) for account, each in self.accounts.items()}
        self._weights = {
            (account, start, end): self.accounts[account].weight(start, end, self._years[account])
            for account, start, end in amounts
        }
        self._other_kinds = {charge.kind for charge in others}
        for account, charges in daily.items():
            self._allow_for_part_day(account, undelivered(charges))

    def _allow_for_part_day(self, account: str, missing: float) -> None:
        """An export is delivered at any hour, and a run rate must not take its last day for a whole one."""
        days = len(self.accounts[account].covered.days)
        for key in self._weights if missing and not self._years[account] else ():
            if key[0] == account and key[1] == key[2] and self._weights[key] > 1:
                self._weights[key] *= days / (days - missing)

    def weight(self, charge: Charge) -> float:
        """How many times a charge counts in the yearly cost."""
        if charge.kind == "regular":
            return self._weights[charge.account, charge.start, charge.end]
        if charge.kind == "prepaid":
            return 0.0
        year = self._years.get(charge.account) or _year_ending(self.period.end)
        if charge.kind == "purchase" and charge.end and Period(charge.start, charge.end).length > 12:
            return _spread(Period(charge.start, charge.end), year)
        return float(charge.start >= year.start)

    def scaled(self, line: Line) -> Line:
        cost = math.fsum(float(charge.amount) * self.weight(charge) for charge in line.charges)
        return line._replace(per="yearly", to_year=cost / float(line.amount) if line.amount else 0.0)

    @cached_property
    def missing_months(self) -> Mapping[str, Sequence[str]]:
        """By account, the months between its first and its last that nothing covers."""
        gaps = {
            account: sorted(set(range(min(each.billed_months), max(each.billed_months))) - each.billed_months)
            for account, each in self.accounts.items()
        }
        return {account: list(map(month_name, months)) for account, months in gaps.items() if months}

    @property
    def method(self) -> str:
        """How the yearly cost was found, in words."""
        ways: dict[str, list[str]] = defaultdict(list)
        for account, each in self.accounts.items():
            if year := self._years[account]:
                way = f"the sum of the latest twelve months, {_dates(year)}"
                since = month_name(month_number(year.start))
                if gaps := [month for month in self.missing_months.get(account, ()) if month >= since]:
                    way += f", with nothing for {' and '.join(gaps)}"
            else:
                way = f"the run rate of {each.covered}, {_dates(each.covered.period)}, scaled to a year"
            ways[way].append(account)
        if len(ways) > 1:
            parts = [f"for {_some(accounts)}, {way}" for way, accounts in ways.items()]
            more = f"; and so on for {len(parts) - 6} more" if parts[6:] else ""
            text = f"Each account is taken by itself: {'; '.join(parts[:6])}{more}."
        else:
            text = f"It is {next(iter(ways), 'the sum of the latest twelve months')}."
        if any(each.unfinished for each in self.accounts.values()):
            text += " A last month whose payments stop early is left out until it is whole."
        if "prepaid" in self._other_kinds:
            text += " Commitments count at their amortised cost, in place of what was billed for them."
        if self._other_kinds - {"prepaid"}:
            text += " Corrections and one-time purchases are not scaled, and a purchase for several years is"
            text += " spread over them."
        return text


def _some(accounts: Sequence[str]) -> str:
    return (accounts[0] or "the rest") + (f" and {len(accounts) - 1:,} more" if accounts[1:] else "")


def _dates(period: Period) -> str:
    first, last = month_number(period.start), month_number(period.end)
    if period != (first_day(first), last_day(last)):
        return f"{period.start} to {period.end}"
    return month_name(first) + (f" to {month_name(last)}" if last > first else "")


def _year_ending(last: date) -> Period:
    month = month_number(last)
    if last == last_day(month):
        return Period(first_day(month - 11), last)
    return Period(last - timedelta(_YEAR - 1), last)


def _spread(term: Period, year: Period) -> float:
    """A year's share of what was paid for several years, while they last."""
    return 12 / term.length if term.end >= year.start else 0.0


def _is_daily(days: set[date]) -> bool:
    return len(days) >= max(7, _EVERY_DAY * Period(min(days), max(days)).days)


def _paid_for(days: set[date]) -> dict[date, Period]:
    """The time that payments stand for: their days, their months, or the months until the next is due."""
    if not days:
        return {}
    if _is_daily(days):
        return {day: Period(day, day) for day in days}
    if months := _one_a_month(sorted(days)):
        return {day: Period(first_day(month), last_day(month)) for day, month in months.items()}
    gaps = Counter(later - month for month, later in pairwise(sorted(set(map(month_number, days)))))
    step = min(gaps, default=1)
    usual = gaps[step] * 2 >= gaps.total() and (step in (3, 6, 12) or (step == 2 and gaps[step] > 1))
    step = step if usual else 1
    return {day: Period(first_day(month_number(day) - step + 1), last_day(month_number(day))) for day in days}


def _one_a_month(days: Sequence[date]) -> dict[date, int]:
    """Bills of 31 January, 1 March and 31 March are for three months. Empty unless they keep such a beat."""
    if any(abs((day - days[0]).days - at * _MONTH) > _DAYS_OFF_BEAT for at, day in enumerate(days)):
        return {}
    first = median_low(month_number(day) - at for at, day in enumerate(days))
    return {day: first + at for at, day in enumerate(days)}


def _unfinished_month(billed: Mapping[tuple[date, date | None], _Billed], strays: set[int]) -> set[date]:
    """The days of the last month, if its payments are few and stop early, unlike the other months'."""
    days: dict[int, list[date]] = defaultdict(list)
    for start, end in billed:
        if end:
            return set()
        if month_number(start) not in strays:
            days[month_number(start)].append(start)
    *whole, last = (days[month] for month in sorted(days))
    if len(whole) < 2 or _is_daily({day for day, _ in billed}):
        return set()
    *usual, count = (sum(billed[day, None].charges for day in month) for month in (*whole, last))
    early = max(last).day <= _MID_MONTH and median_low(max(month).day for month in whole) >= _END_OF_MONTH
    return set(last) if early and 2 * count <= median_low(usual) else set()


def _stray_months(billed: Sequence[tuple[Period, _Billed]]) -> set[int]:
    """Months at either end that hold a few small rows and no bill of their own."""
    money: dict[int, float] = defaultdict(float)
    charges: Counter[int] = Counter()
    periods: dict[int, set[Period]] = defaultdict(set)
    for period, each in billed:
        month = month_number(period.start)
        money[month] += abs(each.amount)
        charges[month] += each.charges
        periods[month].add(period)
    daily = {month: money[month] / min(sum(each.days for each in periods[month]), 31) for month in money}
    usual, rows = median_high(daily.values()), median_high(charges.values())
    strays: set[int] = set()
    for months in (sorted(money), sorted(money, reverse=True)):
        for month, following in pairwise(months):
            # A row years away from all others has a mistyped date, whatever its amount.
            odd = daily[month] < _STRAY_SHARE * usual or abs(following - month) > _FAR_MONTHS
            if following in strays or not odd or charges[month] > max(1, _STRAY_ROWS * rows):
                break
            strays.add(month)
    return strays
