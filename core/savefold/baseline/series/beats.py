"""Items in tables that are paid at a beat: those that come every few months, and those that stopped."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from savefold.baseline.lines import Line
from savefold.baseline.series.frames import days_in
from savefold.baseline.series.items import is_worded_as_regular
from savefold.baseline.series.months import month_number
from savefold.baseline.series.names import mentions_any, supplies_in
from savefold.baseline.series.periods import MONTH, Period
from savefold.common.coded import Array, Coded, in_order, numbered, starts_of
from savefold.common.frame import Frame
from savefold.tables.dates import month_of
from savefold.tables.words import normalise_words

if TYPE_CHECKING:
    from savefold.baseline.series.yearly import YearlyCost

_STEPS = (2, 3, 6)
_QUARTER = 3
_STEADY = 0.9
"""An item's smallest payment as a share of its largest."""
_HABIT, _LONG_HABIT = 3, 6
"""So many payments show a beat by their dates alone, and so many a fee, whatever their amounts."""


class Beats:
    """A run is one line's regular charges in one account, and a payment is those of one day."""

    def __init__(self, lines: Sequence[Line], year: "YearlyCost") -> None:
        self._lines, self._times, self._terms, charges = lines, year.accounts, year.terms, year.charges
        tabled = np.array([line.has_rows for line in lines], bool)[charges.owners]
        # A list may go on with zeros for what is cancelled. A meter's bill for nothing is still a bill.
        metered = np.array(["meter" in line.attributes for line in lines], bool)[charges.owners]
        billed = tabled & (metered | (charges.frame.numbers("amount") != 0))
        self._places = places = np.flatnonzero(billed & year.terms.test(lambda x: x.kind == "regular"))
        frame, accounts = charges.frame[places], year.terms.map(attrgetter("account"))[places]
        heads, self._runs = numbered(charges.owners[places], accounts.codes)
        self._owners, self._accounts = charges.owners[places[heads]], accounts[heads]
        days = days_in(frame)
        firsts, payments = numbered(self._runs, days)
        order = in_order(self._runs[firsts], days[firsts])
        self._days = days[firsts][order]
        self._amounts = np.bincount(payments, frame.numbers("amount"))[order]
        self._bounds = starts_of(self._runs[firsts][order])
        self._counts = np.diff(self._bounds)

    def seldom(self, years: Mapping[str, Period | None]) -> Array:
        """How many times each charge counts, where its item's beat says so. It is 0 for the others.

        Without it, three quarters' rent in seven months would make five quarters a year.
        """
        found = np.zeros(len(self._terms.codes))
        if not len(self._places):
            return found
        first = self._of_accounts(lambda name: month_number(self._times[name].covered.period.start))
        last = self._of_accounts(lambda name: month_number(self._times[name].last))
        scaled = self._of_accounts(lambda name: not years[name]) > 0
        stated = np.bincount(self._runs, self._terms.test(lambda x: x.when.since)[self._places]) > 0
        shortest, longest = self._gaps
        steps = np.where(self._counts > 1, longest, _QUARTER)
        throughout = (self._months[0] - first < steps) & (last - self._months[1] < steps)
        even = (self._counts == 1) | ((shortest == longest) & np.isin(steps, _STEPS))
        weights = np.zeros(len(steps))
        for run in np.flatnonzero(scaled & ~stated & throughout & even).tolist():
            if self._keeps_its_beat(run, steps[run]):
                weights[run] = 12 / (steps[run] * self._counts[run])
        found[self._places] = weights[self._runs]
        return found

    def _keeps_its_beat(self, run: int, step: int) -> bool:
        line, count = self._lines[self._owners[run]], self._counts[run]
        if count == 1:
            return is_worded_as_regular(line.description) and _is_for_a_quarter(line)
        # Payments that are two months apart by chance are common, so they need one more.
        enough = _HABIT + (step < _QUARTER)
        is_fee = _are_steady(self._payments(run)) or is_worded_as_regular(line.description)
        return bool(count + is_fee >= enough)

    def stopped(self) -> Iterator[tuple[Line, int]]:
        """Lines that kept a beat and have missed it while their accounts went on, with their last months."""
        if not len(self._places):
            return
        (shortest, longest), (firsts, lasts) = self._gaps, self._months
        billed_to = self._of_accounts(lambda name: month_number(self._times[name].last))
        alone = np.bincount(self._owners)[self._owners] == 1
        steps = np.maximum(longest, 1)
        regular = (lasts > firsts) & (longest <= np.maximum(shortest, 1) + 1)
        for run in np.flatnonzero(alone & regular & (billed_to - lasts > steps)).tolist():
            line, name = self._lines[self._owners[run]], self._accounts.values[self._accounts.codes[run]]
            if self._was_a_fee(run, line):
                end = line.charges[-1].end
                paid_to = max(lasts[run], month_number(end) if end else 0)
                if sum(month > paid_to for month in self._times[name].billed_months) > steps[run]:
                    yield line, int(lasts[run])

    def _was_a_fee(self, run: int, line: Line) -> bool:
        """Other purchases pause by chance, and a supply may be out of season."""
        *earlier, last = amounts = self._payments(run)
        if last > _HABIT * max(earlier):  # It has been paid ahead.
            return False
        if is_worded_as_regular(line.description):
            return True
        if self._months[1][run] - self._months[0][run] < _HABIT - 1 or len(amounts) < _HABIT:
            return False
        lasting = len(amounts) >= _LONG_HABIT and not supplies_in(line.description)
        return lasting or "meter" in line.attributes or _are_steady(amounts[-_HABIT:])

    def _payments(self, run: int) -> list[float]:
        return list(map(float, self._amounts[self._bounds[run] : self._bounds[run + 1]]))

    def _of_accounts(self, number: Callable[[str], int]) -> Array:
        return self._accounts.compact().numbers(number)

    @cached_property
    def _months(self) -> tuple[Array, ...]:
        """Of each run's first and last payment."""
        ends = self._days[self._bounds[:-1]], self._days[self._bounds[1:] - 1]
        return tuple(
            Coded.of(x.tolist()).numbers(lambda day: month_number(date.fromordinal(day))) for x in ends
        )

    @cached_property
    def _gaps(self) -> tuple[Array, Array]:
        """Each run's shortest and longest, in months. Both mean nothing for a single payment."""
        gaps = np.rint(np.diff(self._days, prepend=0) / MONTH).astype(int)
        starts = self._bounds[:-1]
        gaps[starts] = gaps[np.minimum(starts + 1, len(gaps) - 1)]
        return np.minimum.reduceat(gaps, starts), np.maximum.reduceat(gaps, starts)


def _are_steady(amounts: Sequence[float]) -> bool:
    return min(amounts) >= _STEADY * max(amounts)


def _is_for_a_quarter(line: Line) -> bool:
    """Its row says so, as `Rent Q1` and `Rent Jan-Mar` do. The line's own description has lost the dates."""
    texts = line.charges.coded("description").distinct() if isinstance(line.charges, Frame) else ()
    for text in texts:
        months = [
            month for word in normalise_words(text).split() if word.isalpha() and (month := month_of(word))
        ]
        if mentions_any(text, "quarterly") or (months[1:] and (months[1] - months[0]) % 12 == _QUARTER - 1):
            return True
    return False
