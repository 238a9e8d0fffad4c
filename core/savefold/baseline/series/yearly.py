"""The yearly cost of a series: its latest twelve months or, where it is shorter, each account's run rate."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from statistics import median_high, median_low
from typing import NamedTuple

from savefold.baseline.billing.usage import undelivered
from savefold.baseline.lines import Charge, Line
from savefold.baseline.series.months import first_day, last_day, month_name, month_number
from savefold.baseline.series.own_rate import own_weights
from savefold.baseline.series.periods import (
    MONTH,
    YEAR,
    Coverage,
    Period,
    in_months,
    in_weeks,
    is_daily,
    paid_for,
    year_ending,
)

_STRAY_SHARE = 0.05
"""A first or last month with less than this share of a usual day's cost holds only late or early rows."""
_STRAY_ROWS = 0.25
_FAR_MONTHS = 24
_NEARLY_A_YEAR = 10
"""With fewer of the latest twelve months than this, their sum would not be a year's cost."""
_LATE_MONTHS = 2
"""An account whose bills are further behind the others' than this has ended."""
_MID_MONTH, _END_OF_MONTH = 15, 25


_When = tuple[date, date | None, date | None]
"""A charge's `start`, `end` and `since`."""
_when = attrgetter("start", "end", "since")


class _Billed(NamedTuple):
    amount: float
    charges: int
    files: Collection[tuple[str, str | None]]
    """With their sheets."""
    catches_up: bool
    """It is a longer bill of something that is billed monthly."""


class AccountYear:
    """What one account's regular charges cover, and what makes a year of them."""

    def __init__(self, billed: Mapping[_When, _Billed]) -> None:
        payments: Counter[date] = Counter()
        files: dict[object, list[date]] = defaultdict(list)
        for (start, end, since), each in billed.items():
            if since or not end:
                payments[start] += each.charges
                for file in each.files:
                    files[file].append(start)
        exported = not payments
        spans = [Period(min(days), max(days)) for days in files.values()]
        weeks = {} if exported or is_daily(set(payments)) else in_weeks(payments, spans)
        by_date = weeks or paid_for(set(payments))
        self._periods = {key: _period(*key, by_date) for key in billed}
        self._catching_up = {key for key, each in billed.items() if each.catches_up}
        self._strays = _stray_months([(self._periods[key], each) for key, each in billed.items()])
        by_dates = not weeks and all(since or not end for _, end, since in billed)
        self.unfinished = _unfinished_month(payments, self._strays) if by_dates else set()
        lengths: dict[int, set[Period]] = defaultdict(set)
        money: dict[int, float] = defaultdict(float)
        for key, period in self._periods.items():
            if month_number(period.start) not in self._strays and key[0] not in self.unfinished:
                lengths[self._length(key)].add(period)
                money[self._length(key)] += abs(billed[key].amount)
        self._coverage = {n: Coverage.of(each, n > 0, daily=not (n or weeks)) for n, each in lengths.items()}
        # A fee for the whole month says nothing of how many days of usage have been delivered.
        telling = [length for length in money if money[length] >= _STRAY_SHARE * max(money.values())]
        self.covered = self._coverage[min(telling)]
        if exported:  # Usage that is summed up by month still accrues by the day.
            self.covered = self._coverage[min(telling)] = replace(self.covered, by_month=False)
        # Bills from 31 January and from 2 March leave no gap, although none is dated in February.
        self.billed_months = self.covered.months | {
            month_number(since + (end - since) / 2)
            for start, end, since in billed
            if since and end and start in (since, end) and Period(since, end).length == 1
        }
        self.last = self.covered.period.end
        self._billed_every = min(telling)

    def _length(self, key: _When) -> int:
        """The months from one such bill to the next."""
        return 1 if key in self._catching_up else self._periods[key].length

    def period_of(self, charge: Charge) -> Period:
        return self._periods[_when(charge)]

    def falls_in(self, charge: Charge) -> Period:
        """The time that a table's charge is set against other months in.

        A payment that has slipped into the next month still pays for its own. A quarter's bill stays in one
        month, or the months since the last one would seem to be free.
        """
        key = _when(charge)
        if key in self._periods and self._length(key) < 2:
            return self._periods[key]
        return Period(charge.start, charge.start)

    def year_to(self, series: Period) -> Period | None:
        """The twelve months whose sum is its yearly cost, or None where it is scaled from its run rate."""
        behind = month_number(series.end) - month_number(self.last)
        if behind > _LATE_MONTHS + self._billed_every and series.days >= YEAR:
            return year_ending(series.end)
        year = year_ending(self.last)
        within = sum(day >= year.start.toordinal() for day in self.covered.days)
        long_enough = self.covered.period.start <= year.start + timedelta(3)
        return year if long_enough and round(within / MONTH) >= _NEARLY_A_YEAR else None

    def weight(self, key: _When, year: Period | None) -> float:
        """How many times a regular charge counts in the yearly cost."""
        period, (start, end, since) = self._periods[key], key
        if start in self.unfinished:
            return 0.0
        if period.length > 12:
            return _spread(period, year or year_ending(self.last))
        if year and since and end and period.length > 1:
            named = start == first_day(month_number(end))  # `June, 61 days` is June's bill.
            return float(start >= year.start) if named else period.share_in(year)
        if year:
            # The middle decides, as meters are not read on the same day each year.
            middle = period.start + timedelta(min(period.days, 31) // 2)
            return float(year.start <= middle and period.start <= year.end)
        if month_number(period.start) in self._strays:
            return 1.0
        return 1 / max(self._coverage[self._length(key)].years, self.covered.years)


class YearlyCost:
    """Scales the lines of one series. Each line must have its charges."""

    def __init__(self, lines: Iterable[Line]) -> None:
        lines = list(lines)
        regular: dict[tuple[str, date, date | None, date | None], list[Charge]] = defaultdict(list)
        catching_up: set[tuple[str, _When]] = set()
        others: list[Charge] = []
        daily: dict[str, list[Charge]] = defaultdict(list)
        for line in lines:
            catching_up.update(_catching_up(line))
            for charge in line.charges:
                if charge.kind == "regular":
                    regular[charge.account, charge.start, charge.end, charge.since].append(charge)
                    if charge.detail and charge.start == charge.end:
                        daily[charge.account].append(charge)
                else:
                    others.append(charge)
        billed: dict[str, dict[_When, _Billed]] = defaultdict(dict)
        for (account, start, end, since), own in regular.items():
            when, amount = (start, end, since), math.fsum(map(attrgetter("amount"), own))
            files = {(each.source.file, each.source.sheet) for each in (own[0], own[-1])}
            billed[account][when] = _Billed(amount, len(own), files, (account, when) in catching_up)
        self.accounts = {account: AccountYear(billed[account]) for account in sorted(billed)}
        covered = [day for each in self.accounts.values() for day in each.covered.period]
        covered = covered or [charge.start for charge in others]
        self.period = Period(min(covered), max(covered))
        self._years = {account: each.year_to(self.period) for account, each in self.accounts.items()}
        self._weights = {key: self.accounts[key[0]].weight(key[1:], self._years[key[0]]) for key in regular}
        self._own = {
            charge.row: weight
            for charge, weight in own_weights(lines, self.accounts, self._years)
            if not math.isclose(weight, self._weights[charge.account, *_when(charge)])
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
            if self._own and charge.row in self._own:
                return self._own[charge.row]
            return self._weights[charge.account, charge.start, charge.end, charge.since]
        if charge.kind == "prepaid":
            return 0.0
        year = self._years.get(charge.account) or year_ending(self.period.end)
        if charge.kind == "purchase" and charge.end:
            term = Period(charge.since or charge.start, charge.end)
            if term.length > 12:
                return _spread(term, year)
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
        if self._own:
            text += " A meter or item whose bills cover other days is taken over its own."
        if any(each.unfinished for each in self.accounts.values()):
            text += " A last month whose payments stop early is left out until it is whole."
        if "prepaid" in self._other_kinds:
            text += " Commitments count at their amortised cost, in place of what was billed for them."
        if self._other_kinds - {"prepaid"}:
            text += " Corrections and one-time purchases are not scaled, and a purchase for several years is"
            text += " spread over them."
        return text


def _period(start: date, end: date | None, since: date | None, by_date: Mapping[date, Period]) -> Period:
    """Meters are read on different days, so an account's time goes by the dates of its tables' rows."""
    if end and not since:
        return Period(start, end)
    if since and end and Period(since, end).length > 1:
        return in_months(start, Period(since, end))
    return by_date[start]


def _catching_up(line: Line) -> list[tuple[str, _When]]:
    stated = filter(attrgetter("since"), line.charges)
    longer = [x for x in stated if x.since and x.end and (x.end - x.since).days + 1 > 1.5 * MONTH]
    return [(x.account, _when(x)) for x in longer] if 2 * len(longer) <= len(line.charges) else []


def _some(accounts: Sequence[str]) -> str:
    return (accounts[0] or "the rest") + (f" and {len(accounts) - 1:,} more" if accounts[1:] else "")


def _dates(period: Period) -> str:
    first, last = month_number(period.start), month_number(period.end)
    if period != (first_day(first), last_day(last)):
        return f"{period.start} to {period.end}"
    return month_name(first) + (f" to {month_name(last)}" if last > first else "")


def _spread(term: Period, year: Period) -> float:
    """A year's share of what was paid for several years, while they last."""
    return 12 / term.length if term.end >= year.start else 0.0


def _unfinished_month(payments: Mapping[date, int], strays: set[int]) -> set[date]:
    """The days of the last month, if its payments are few and stop early, unlike the other months'."""
    days: dict[int, list[date]] = defaultdict(list)
    for start in payments:
        if month_number(start) not in strays:
            days[month_number(start)].append(start)
    if len(days) < 3 or is_daily(set(payments)):
        return set()
    *whole, last = (days[month] for month in sorted(days))
    *usual, count = (sum(payments[day] for day in month) for month in (*whole, last))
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
