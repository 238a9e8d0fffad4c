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
from typing import Any, NamedTuple

import numpy as np

from savefold.baseline.billing.usage import undelivered
from savefold.baseline.lines import Charge, ChargeKind, Line
from savefold.baseline.series.beats import Beats
from savefold.baseline.series.frames import charges_of
from savefold.baseline.series.month_so_far import Accrual, accruals, last_days_of_use
from savefold.baseline.series.months import first_day, last_day, month_name, month_number
from savefold.baseline.series.own_rate import own_weights
from savefold.baseline.series.periods import (
    MONTH,
    YEAR,
    Coverage,
    Period,
    When,
    in_months,
    in_weeks,
    is_daily,
    paid_for,
    year_ending,
)
from savefold.common.coded import Coded
from savefold.common.frame import Frame, Groups

_STRAY_SHARE = 0.05
"""A first or last month with less than this share of a usual day's cost holds only late or early rows."""
_STRAY_ROWS = 0.25
_FAR_MONTHS = 24
_NEARLY_A_YEAR = 10
"""With fewer of the latest twelve months than this, their sum would not be a year's cost."""
_LATE_MONTHS = 2
"""An account whose bills are further behind the others' than this has ended."""
_MID_MONTH, _END_OF_MONTH = 15, 25


class _Billed(NamedTuple):
    amount: float
    charges: int
    files: Collection[tuple[str, str | None]]
    """With their sheets."""
    catches_up: bool
    """It is a longer bill of something that is billed monthly."""


class AccountYear:
    """What one account's regular charges cover, and what makes a year of them."""

    def __init__(self, billed: Mapping[When, _Billed], used_to: date | None = None) -> None:
        """`used_to` is the last day of an export's use."""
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
        # An export that sums up its use by month has a shorter row for the month so far.
        self._monthly = {
            key
            for key, each in billed.items()
            if each.catches_up or (exported and key.start != key.end and not self._periods[key].length)
        }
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
            if used_to and month_number(used_to) == month_number(self.covered.period.end):
                self.covered = self.covered.until(used_to)
        self.is_mid_month = exported and self.covered.period.end != last_day(
            month_number(self.covered.period.end)
        )
        # Bills from 31 January and from 2 March leave no gap, although none is dated in February.
        self.billed_months = self.covered.months | {
            month_number(since + (end - since) / 2)
            for start, end, since in billed
            if since and end and start in (since, end) and Period(since, end).length == 1
        }
        self.last = self.covered.period.end
        self.billed_every = min(telling)
        self.dated_to = min(self.last, last_day(month_number(max(when.start for when in billed))))
        """Earlier than `last` where it is billed ahead."""

    def _length(self, key: When) -> int:
        """The months from one such bill to the next."""
        return 1 if key in self._monthly else self._periods[key].length

    def period_of(self, when: When) -> Period:
        return self._periods[when]

    def falls_in(self, key: When) -> Period:
        """The time that a table's charge is set against other months in.

        A payment that has slipped into the next month still pays for its own. A quarter's bill stays in one
        month, or the months since the last one would seem to be free.
        """
        if key in self._periods and self._length(key) < 2:
            return self._periods[key]
        return Period(key.start, key.start)

    def has_ended(self, series: Period) -> bool:
        return month_number(series.end) - month_number(self.last) > _LATE_MONTHS + self.billed_every

    def year_to(self, series: Period) -> Period | None:
        """The twelve months whose sum is its yearly cost, or None where it is scaled from its run rate."""
        if self.has_ended(series) and series.days >= YEAR:
            return year_ending(series.end)
        year = year_ending(self.last)
        within = sum(day >= year.start.toordinal() for day in self.covered.days)
        long_enough = self.covered.period.start <= year.start + timedelta(3)
        return year if long_enough and round(within / MONTH) >= _NEARLY_A_YEAR else None

    def weight(self, key: When, year: Period | None) -> float:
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

    def weight_mid_month(self, key: When, accrual: Accrual, year: Period | None) -> float:
        """For an export's row for a month, where its use stops within the last one."""
        period = self._periods[key]
        if self._length(key) != 1 or month_number(period.start) in self._strays or period.start > self.last:
            return self.weight(key, year)
        # Beside use that is billed by the day, a row of use for the whole month is a fee.
        so_far = accrual == "with use" or (accrual == "use" and self.billed_every > 0)
        if year:
            days = Period(period.start, min(period.end, self.last)) if so_far else period
            return max(Period(max(days.start, year.start), min(days.end, year.end)).days, 0) / days.days
        if so_far:
            return 1 / max(self._coverage[1].until(self.last).years, self.covered.years)
        return self.weight(key, year)


class Terms(NamedTuple):
    """Charges that share these count alike."""

    account: str
    when: When
    kind: ChargeKind


def terms_of(charges: Frame[Charge]) -> Coded[Terms]:
    found = Coded.zipped(*map(charges.coded, Terms._fields))
    return Coded(list(map(Terms._make, found.values)), found.codes)


class YearlyCost:
    """Scales the lines of one series. Each line must have its charges."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.charges = charges = charges_of(lines)
        self.terms = terms = terms_of(charges.frame)
        billed = _billed(charges, terms)
        accrual = accruals(lines, charges.owners)
        used_to = last_days_of_use(terms, accrual)
        self.accounts = {name: AccountYear(billed[name], used_to.get(name)) for name in sorted(billed)}
        if accounts := self.accounts.values():
            self.period = Period(min(each.covered.period.start for each in accounts), _reached(accounts))
        else:
            days = [each.when.start for each in terms.values]
            self.period = Period(min(days), max(days))
        self._years = {account: each.year_to(self.period) for account, each in self.accounts.items()}
        self._other_kinds = {each.kind for each in terms.values} - {"regular"}
        self.weights = terms.numbers(self._weight, float)
        """How many times each charge counts in the yearly cost."""
        self._allow_for_part_months(accrual)
        self.beats = Beats(lines, self)
        seldom = self.beats.seldom(self._years)
        self._has_own = not np.allclose(seldom[seldom > 0], self.weights[seldom > 0])
        self.weights = np.where(seldom > 0, seldom, self.weights)
        for at, weight in own_weights(lines, charges, terms, self.accounts, self._years):
            if not math.isclose(weight, self.weights[at]):
                self.weights[at], self._has_own = weight, True
        self._allow_for_part_days()

    def accounts_of(self, lines: Iterable[Line]) -> list[AccountYear]:
        """Those in which they were last billed."""
        names = {line.charges[-1].account for line in lines if line.charges}
        return [self.accounts[name] for name in names & self.accounts.keys()]

    def billed_to(self, lines: Iterable[Line]) -> date:
        """The last day of their own accounts' bills. Others may be ahead or behind."""
        own = self.accounts_of(lines) if len(self.accounts) > 1 else []
        return _reached(own) if own else self.period.end

    def _weight(self, terms: Terms) -> float:
        account, when, kind = terms
        if kind == "regular":
            return self.accounts[account].weight(when, self._years[account])
        if kind in ("prepaid", "outline"):
            return float(kind == "outline" and self._fills_a_gap(month_number(when.start)))
        year = self._years.get(account) or year_ending(self.period.end)
        if kind == "purchase" and when.end:
            term = Period(when.since or when.start, when.end)
            if term.length > 12:
                return _spread(term, year)
        return float(when.start >= year.start)

    def _fills_a_gap(self, month: int) -> bool:
        """Its bills are in an account that lacks its month, or else the one that it pays for.

        Nothing says in which, so each of them must be a sum of twelve months that take that month in.
        """
        for each in (month, month - 1):
            if years := [self._years[x] for x, own in self.accounts.items() if each not in own.billed_months]:
                return all(year and year.start <= first_day(each) <= year.end for year in years)
        return False

    def _allow_for_part_months(self, accrual: Coded[Accrual]) -> None:
        chosen = self.terms.test(
            lambda x: (
                x.kind == "regular" and x.when.start != x.when.end and self.accounts[x.account].is_mid_month
            )
        )

        def weight(pair: tuple[Any, ...]) -> float:
            (account, when, _), own = pair
            return self.accounts[account].weight_mid_month(when, own, self._years[account])

        if chosen.any():
            self.weights[chosen] = Coded.zipped(self.terms[chosen], accrual[chosen]).numbers(weight, float)

    def _allow_for_part_days(self) -> None:
        """An export is delivered at any hour, and a run rate must not take its last day for a whole one."""
        daily = self.terms.test(
            lambda x: x.kind == "regular" and x.when.start == x.when.end and not self._years[x.account]
        )
        if not daily.any():
            return
        charges, accounts = self.charges.frame, self.terms.map(attrgetter("account"))
        for at, account in enumerate(accounts.values):
            own = daily & (accounts.codes == at)
            used = list(charges[own & charges.numbers("has detail")])
            if used and (missing := undelivered(used)):
                days = len(self.accounts[account].covered.days)
                self.weights[own & (self.weights > 1)] *= days / (days - missing)

    def scaled(self, lines: Sequence[Line], charges: Groups[Charge]) -> list[Line]:
        """Each with a group of the series' charges, which are those or have been sorted from them."""
        costs = charges.sums(charges.frame.numbers("amount") * self.weights[charges.origins])
        return [
            line._replace(
                per="yearly", to_year=cost / float(line.amount) if line.amount else 0.0, charges=own
            )
            for line, cost, own in zip(lines, costs, charges, strict=True)
        ]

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
        if self._has_own:
            text += " A meter or item whose bills cover other days is taken over its own."
        if any(each.unfinished for each in self.accounts.values()):
            text += " A last month whose payments stop early is left out until it is whole."
        if "prepaid" in self._other_kinds:
            text += " Commitments count at their amortised cost, in place of what was billed for them."
        if self._other_kinds - {"prepaid", "outline"}:
            text += " Corrections and one-time purchases are not scaled, and a purchase for several years is"
            text += " spread over them."
        return text


def _reached(accounts: Collection[AccountYear]) -> date:
    """Rent or a premium that is paid ahead does not put the more frequent bills behind."""
    often = max(min(each.billed_every for each in accounts), 1)
    return max(each.last if each.billed_every <= often else each.dated_to for each in accounts)


def _period(start: date, end: date | None, since: date | None, by_date: Mapping[date, Period]) -> Period:
    """Meters are read on different days, so an account's time goes by the dates of its tables' rows."""
    if end and not since:
        return Period(start, end)
    if since and end and Period(since, end).length > 1:
        return in_months(start, Period(since, end))
    return by_date[start]


def _billed(charges: Groups[Charge], terms: Coded[Terms]) -> dict[str, dict[When, _Billed]]:
    """The regular charges, by their account and their dates."""
    longer = terms.test(
        lambda x: x.when.since and x.when.end and Period(x.when.since, x.when.end).days > 1.5 * MONTH
    )
    seldom = 2 * charges.counts(longer) <= charges.sizes
    catching_up = {each[:2] for each in terms[longer & seldom[charges.owners]].distinct()}
    groups = Groups.by(charges.frame, terms.codes)
    every = np.arange(len(groups))
    firsts, lasts = (
        Coded.zipped(x.coded("file"), x.coded("sheet")).at(every) for x in (groups.firsts, groups.lasts)
    )
    amounts = groups.sums(groups.frame.numbers("amount"))
    found: dict[str, dict[When, _Billed]] = defaultdict(dict)
    for each, amount, count, *files in zip(
        terms.values, amounts, groups.sizes.tolist(), firsts, lasts, strict=True
    ):
        if each.kind == "regular":
            found[each.account][each.when] = _Billed(amount, count, set(files), each[:2] in catching_up)
    return found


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
