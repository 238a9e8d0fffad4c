"""What each line of a series costs month by month, so that one month can be compared with another."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from savefold.baseline.lines import Charge, Line
from savefold.baseline.series.months import month_number
from savefold.baseline.series.periods import MONTH, Coverage, Period
from savefold.baseline.series.yearly import YearlyCost

_FEWEST_DAYS = 7
"""Less than a week of a month says too little about the rest."""


class MonthBilled(NamedTuple):
    """Usage that is billed by the day is scaled to a month of average length."""

    amount: float = 0
    quantity: float | None = None
    charges: Sequence[Charge] = ()


class Monthly:
    def __init__(self, lines: Iterable[Line], year: YearlyCost | None = None) -> None:
        """A caller that has the `year` of these lines spares working it out again."""
        self.lines = [line for line in lines if line.charges]
        self._months: dict[tuple[str, bool], dict[int, MonthBilled]] = {}
        self._spreads: dict[object, list[tuple[int, float]]] = {}
        self._accounts = accounts = (year or YearlyCost(self.lines)).accounts if self.lines else {}
        self._daily = {account for account, year in accounts.items() if not year.covered.by_month}
        self._days = {account: _days_by_month(year.covered) for account, year in accounts.items()}

    def of(self, line: Line, purchases: bool = False) -> Mapping[int, MonthBilled]:
        """Each month that its accounts have bills for, in order. Corrections are left out."""
        if (line.id, purchases) not in self._months:
            self._months[line.id, purchases] = self._of(line, purchases)
        return self._months[line.id, purchases]

    def _of(self, line: Line, purchases: bool) -> dict[int, MonthBilled]:
        parts: dict[int, list[tuple[Charge, float]]] = defaultdict(list)
        accounts = set()
        for charge in line.charges:
            if charge.kind == "regular" or (purchases and charge.kind == "purchase"):
                accounts.add(charge.account)
                key = charge.account, charge.start, charge.end, charge.since, charge.kind
                if key not in self._spreads:
                    self._spreads[key] = self._spread(charge)
                for month, weight in self._spreads[key]:
                    parts[month].append((charge, weight))
        covered = sorted({month for account in accounts for month in self._days.get(account, ())})
        return {month: _added(parts[month]) if month in parts else MonthBilled() for month in covered}

    def _spread(self, charge: Charge) -> list[tuple[int, float]]:
        account, covered = self._accounts.get(charge.account), self._days.get(charge.account, {})
        if charge.end and not charge.since:
            period = Period(charge.start, charge.end)
        else:
            period = account.falls_in(charge) if account else Period(charge.start, charge.start)
        month = month_number(period.start)
        if period.length or charge.account not in self._daily or charge.kind != "regular":
            months = max(period.length, 1)
            return [(month + later, 1 / months) for later in range(months)]
        days = Counter(month_number(period.start + timedelta(at)) for at in range(period.days))
        return [(own, n / period.days * MONTH / covered[own]) for own, n in days.items() if own in covered]


def _days_by_month(covered: Coverage) -> dict[int, int]:
    days = Counter(month_number(date.fromordinal(day)) for day in covered.days)
    fewest = MONTH / 2 if covered.by_month else _FEWEST_DAYS
    return {month: count for month, count in days.items() if count >= fewest}


def _added(parts: Sequence[tuple[Charge, float]]) -> MonthBilled:
    if len(parts) == 1:  # Most months have one bill, and this takes a third of the time.
        ((charge, weight),) = parts
        used = None if charge.quantity is None else float(charge.quantity) * weight
        return MonthBilled(float(charge.amount) * weight, used, [charge])
    quantities = [float(charge.quantity) * weight for charge, weight in parts if charge.quantity is not None]
    return MonthBilled(
        math.fsum([float(charge.amount) * weight for charge, weight in parts]),
        math.fsum(quantities) if quantities else None,
        [charge for charge, _ in parts],
    )
