"""What each line of a series costs month by month, so that one month can be compared with another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from functools import cached_property, partial
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from savefold.baseline.lines import Charge, Line
from savefold.baseline.series.months import month_number
from savefold.baseline.series.periods import MONTH, Coverage, Period
from savefold.baseline.series.yearly import Terms, YearlyCost
from savefold.common.coded import Array, Coded
from savefold.common.frame import Frame, Groups

_FEWEST_DAYS = 7
"""Less than a week of a month says too little about the rest."""


class MonthBilled(NamedTuple):
    """Usage that is billed by the day is scaled to a month of average length."""

    amount: float = 0
    quantity: float | None = None
    group: int = 0
    among: Groups[Charge] | None = None

    @property
    def charges(self) -> Sequence[Charge]:
        return () if self.among is None else self.among[self.group]

    @property
    def is_billed(self) -> bool:
        return self.among is not None


def charges_in(months: Sequence[MonthBilled]) -> Frame[Charge]:
    """Of some months of one line, of which at least one is billed."""
    groups = [each.group for each in months if each.is_billed]
    return next(each.among for each in months if each.among is not None).together(groups)


class Monthly:
    def __init__(self, lines: Iterable[Line], year: YearlyCost | None = None) -> None:
        """A caller that has the `year` of these lines spares working it out again."""
        self.lines, self._given = [line for line in lines if line.charges], year
        self._months: dict[bool, Mapping[str, Mapping[int, MonthBilled]]] = {}

    def of(self, line: Line, purchases: bool = False) -> Mapping[int, MonthBilled]:
        """Each month that its accounts have bills for, in order. Corrections are left out."""
        if purchases not in self._months:
            self._months[purchases] = self._of_all(("regular", "purchase") if purchases else ("regular",))
        return self._months[purchases].get(line.id, {})

    @cached_property
    def _year(self) -> YearlyCost:
        return self._given or YearlyCost(self.lines)

    @cached_property
    def _days(self) -> Mapping[str, Mapping[int, int]]:
        return {account: _days_by_month(year.covered) for account, year in self._year.accounts.items()}

    def _of_all(self, kinds: Sequence[str]) -> dict[str, dict[int, MonthBilled]]:
        charges, terms = self._year.charges, self._year.terms
        spreads = [self._spread(each) if each.kind in kinds else [] for each in terms.values]
        places, months, weights = _spread_out(spreads, terms.codes)
        groups = Groups.by(charges.frame[places], charges.owners[places], months)
        heads = groups.origins[groups.starts]
        keys, billed = months[heads].tolist(), _added(groups, weights[groups.origins])
        bounds = charges.owners[places[heads]].searchsorted(np.arange(len(charges) + 1)).tolist()
        found = {}
        for at, covered in self._covered(terms.test(lambda each: each.kind in kinds)).items():
            own = dict(
                zip(keys[bounds[at] : bounds[at + 1]], billed[bounds[at] : bounds[at + 1]], strict=True)
            )
            found[self.lines[at].id] = dict(
                zip(covered, map(own.get, covered, repeat(MonthBilled())), strict=True)
            )
        return found

    def _covered(self, chosen: Array) -> dict[int, list[int]]:
        """By the place of each line, the months of the accounts that its chosen charges are in."""
        accounts = self._year.terms.map(attrgetter("account"))[chosen]
        lines = Coded(range(len(self.lines)), self._year.charges.owners[chosen])
        found: dict[int, set[int]] = defaultdict(set)
        for at, account in Coded.zipped(lines, accounts).values:
            found[at].update(self._days.get(account, ()))
        return {at: sorted(months) for at, months in found.items()}

    def _spread(self, terms: Terms) -> list[tuple[int, float]]:
        when, account = terms.when, self._year.accounts.get(terms.account)
        if when.end and not when.since:
            period = Period(when.start, when.end)
        else:
            period = account.falls_in(when) if account else Period(when.start, when.start)
        month, covered = month_number(period.start), self._days.get(terms.account, {})
        so_far = account and account.is_mid_month and period.end == account.last and period.length < 2
        if (
            (period.length and not so_far)
            or not account
            or account.covered.by_month
            or terms.kind != "regular"
        ):
            months = max(period.length, 1)
            return [(month + later, 1 / months) for later in range(months)]
        days = Counter(month_number(period.start + timedelta(at)) for at in range(period.days))
        return [(own, n / period.days * MONTH / covered[own]) for own, n in days.items() if own in covered]


def _spread_out(spreads: Sequence[Sequence[tuple[int, float]]], codes: Array) -> tuple[Array, Array, Array]:
    """For each part of each charge: the charge's place, the part's month and its weight."""
    sizes = np.array(list(map(len, spreads)))
    counts = sizes[codes]
    places = np.repeat(np.arange(len(codes)), counts)
    parts = np.arange(len(places)) + (sizes.cumsum()[codes] - counts.cumsum())[places]
    flat = np.array([part for each in spreads for part in each], float).reshape(-1, 2)
    return places, flat[:, 0].astype(int)[parts], flat[:, 1][parts]


def _days_by_month(covered: Coverage) -> dict[int, int]:
    days = Counter(month_number(date.fromordinal(day)) for day in covered.days)
    fewest = MONTH / 2 if covered.by_month else _FEWEST_DAYS
    return {month: count for month, count in days.items() if count >= fewest}


def _added(groups: Groups[Charge], weights: Array) -> list[MonthBilled]:
    amounts, used = groups.sums(groups.frame.numbers("amount") * weights), groups.frame.numbers("quantity")
    measured = groups.counts(~np.isnan(used))
    sums = groups.sums(np.nan_to_num(used) * weights) if measured.any() else repeat(None)
    quantities = [total if count else None for total, count in zip(sums, measured.tolist(), strict=False)]
    fields = zip(amounts, quantities, range(len(groups)), repeat(groups), strict=False)
    # Building the tuples directly takes a third of the time that calling their class does.
    return list(map(partial(tuple.__new__, MonthBilled), fields))
