"""How steadily a line of a cloud export is used, from its latest hours or days."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from savefold.baseline.billing.layouts import bare
from savefold.baseline.billing.usage import STRAY_SHARE, BilledUsage, delivered_days
from savefold.baseline.lines import Charge, Line, SeriesPeriod

_WEEK, _LATEST_DAYS = 7, 28
_HOURS_A_WEEK = 168
_OUTAGES = 0.01
"""The share of hours that may lie below the floor, as a restart or a gap in the export does."""
_BUSY = 0.9
"""The full size is what this share of the hours with any use stay under."""
_MACHINE_HOURS = frozenset(("h", "hr", "hrs", "hour", "hours", "1hour", "instancehours", "instanceperhour"))


class Shown(NamedTuple):
    value: float
    how: str


class UsagePatterns:
    """A pattern takes a whole week to show."""

    def __init__(self, lines: Iterable[Line], series: SeriesPeriod) -> None:
        days: dict[str, set[date]] = defaultdict(set)
        for line in lines:
            for charge in _usage(line):
                if charge.end == charge.start and series.first <= charge.start <= series.last:
                    days[charge.account].add(charge.start)
        self._days = {account: _whole_weeks(sorted(own)) for account, own in days.items()}

    def usage_floor(self, line: Line) -> Shown | None:
        """The share of its yearly use that its lowest hour or day would come to, all year."""
        if not (days := self._latest_days(line)):
            return None
        if hours := _by_hour(line, days):
            floor, step, in_a_year = sorted(hours)[int(len(hours) * _OUTAGES)], "hour", 365 * 24
        else:
            floor, step, in_a_year = min(_by_day(line, days)), "day", 365
            if line.quantity and bare(line.unit) in _MACHINE_HOURS and round(floor) < 24:
                floor = 0  # Not one machine ran all day.
        whole = float(line.quantity or line.amount) * line.to_year
        share = math.floor(min(max(floor * in_a_year / whole, 0), 1) * 100 + 0.1) / 100 if whole > 0 else 0
        unit = line.unit if line.quantity else "in cost"
        how = f"its lowest {step} {_span(days)} had {floor:,.6g} {unit}".rstrip()
        return Shown(share, how + (", and a day's sum can hide lower hours" if step == "day" else ""))

    def weekly_hours(self, line: Line) -> Shown | None:
        """The hours a week at full size that its use comes to."""
        days = self._latest_days(line)
        if hours := _by_hour(line, days):
            used = sorted(filter(None, hours))
            share = math.fsum(hours) / len(hours) / used[int(len(used) * _BUSY)]
            how = f"it ran in {len(used):,} of the {len(hours):,} hours {_span(days)}"
            return Shown(round(min(share, 1) * _HOURS_A_WEEK), how)
        if not days or not line.quantity or bare(line.unit) not in _MACHINE_HOURS:
            return None
        daily = _by_day(line, days)
        recent = BilledUsage([charge for charge in _usage(line) if charge.start >= days[-1].replace(day=1)])
        named, fewest = len({each.resource for each in recent.resources()} - {""}), max(daily) / 24
        # Without a name for each machine, 36 hours a day may be any number of them.
        if named < fewest - 0.01 and not math.isclose(fewest, round(fewest), abs_tol=0.01):
            return None
        machines, mean = max(named, round(fewest), 1), math.fsum(daily) / len(daily)
        how = f"it ran {mean:,.4g} hours a day on {machines:,} machine{'s' * (machines > 1)} {_span(days)}"
        return Shown(min(round(mean * _WEEK / machines), _HOURS_A_WEEK), how)

    def _latest_days(self, line: Line) -> Sequence[date]:
        """Those that all of its accounts have been delivered for. None, if it is billed by longer periods."""
        charges = _usage(line)
        if not charges:
            return ()
        latest = max(charge.start for charge in charges) - timedelta(_LATEST_DAYS)
        accounts = {charge.account for charge in charges if charge.start >= latest}
        days = sorted(set.intersection(*(set(self._days.get(account, ())) for account in accounts)))
        if len(days) < _WEEK:
            return ()
        recent = [charge for charge in charges if (charge.end or charge.start) >= days[0]]
        longer = sum(abs(float(charge.amount)) for charge in recent if charge.end != charge.start)
        return () if longer > STRAY_SHARE * sum(abs(float(charge.amount)) for charge in recent) else days


def _usage(line: Line) -> list[Charge]:
    return [charge for charge in line.charges if charge.detail and charge.kind == "regular"]


def _whole_weeks(days: Sequence[date]) -> Sequence[date]:
    """The last day may be delivered in part, and so may the first."""
    delivered = delivered_days({day.toordinal() for day in days})
    recent = (days[-1] - timedelta(back) for back in range(_LATEST_DAYS + 1, -1, -1))
    days = [day for day in recent if day.toordinal() in delivered]
    days = days[1:-1] if len(days) >= _WEEK + 2 else days[:_WEEK]
    count = min(len(days) // _WEEK * _WEEK, _LATEST_DAYS)
    return days[len(days) - count :]


def _by_hour(line: Line, days: Sequence[date]) -> list[float]:
    """Empty if it was not billed by the hour on those days."""
    found = (
        BilledUsage([charge for charge in _usage(line) if charge.start >= days[0]]).hours() if days else {}
    )
    hours = [quantity for day in days for quantity in found.get(day, [0.0] * 24)]
    if not any(hours) or min(hours) < 0:
        return []
    return hours if math.fsum(hours) >= (1 - STRAY_SHARE) * math.fsum(_by_day(line, days)) else []


def _by_day(line: Line, days: Sequence[date]) -> list[float]:
    sums = dict.fromkeys(days, 0.0)
    for charge in _usage(line):
        if charge.start in sums:
            sums[charge.start] += float((charge.quantity or 0) if line.quantity else charge.amount)
    return list(sums.values())


def _span(days: Sequence[date]) -> str:
    return f"from {days[0]} to {days[-1]}"
