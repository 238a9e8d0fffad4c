"""Meters and items whose bills cover other days than the rest of their account's, such as a quarter."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from statistics import median_low
from typing import TYPE_CHECKING

from savefold.baseline.lines import Charge, Line
from savefold.baseline.series.months import month_number
from savefold.baseline.series.periods import Coverage, Period, paid_for, year_ending

if TYPE_CHECKING:
    from savefold.baseline.series.yearly import AccountYear

_Supply = list[list[Charge]]
"""The regular charges of each of a meter's lines, or of one item."""


def own_weights(
    lines: Iterable[Line], accounts: Mapping[str, "AccountYear"], years: Mapping[str, Period | None]
) -> Iterator[tuple[Charge, float]]:
    """How many times each of their charges counts in the yearly cost."""
    supplies: dict[str, dict[str, _Supply]] = defaultdict(lambda: defaultdict(list))
    for line in lines:
        last = line.charges[-1] if line.charges else None
        if last and last.row and (last.resource or last.since):
            by_account = defaultdict(list)
            for charge in line.charges:
                if charge.kind == "regular":
                    by_account[charge.account].append(charge)
            for account, charges in by_account.items():
                supplies[account][last.resource or line.id].append(charges)
    for account, own in supplies.items():
        main = [max(supply, key=len) for supply in own.values()]
        # A meter that begins after another has stopped may have replaced it.
        handover = max(each[0].start for each in main) > min(each[-1].start for each in main)
        for supply, bills in zip(own.values(), main, strict=True):
            yield from _weights(supply, bills, accounts[account], bool(years[account]), handover)


def _weights(
    supply: _Supply, bills: Sequence[Charge], account: "AccountYear", has_year: bool, handover: bool
) -> Iterator[tuple[Charge, float]]:
    """`bills` are those of its main line. Nothing is yielded where the account's time holds for it."""
    months = month_number(bills[-1].start) - month_number(bills[0].start)
    stated = any(each.since for each in bills)
    if (has_year or not stated) and 2 * len(bills) > months + 2:
        return  # It is billed monthly, which is quicker to see here than from its periods.
    periods = _periods(bills)
    cycle = median_low(each.length for each in periods)
    # An item with a few days, such as a hotel stay, is not paid for all year round.
    shortest = 2 if has_year or not stated else int(not bills[-1].resource)
    if not shortest <= cycle <= 12:
        return
    whole, step = account.covered.period, max(cycle, 1)
    late = month_number(account.period_of(bills[0]).start) - month_number(whole.start) >= step
    behind = month_number(whole.end) - month_number(account.period_of(bills[-1]).end)
    may_join = bool(bills[-1].resource) and not handover
    if behind >= step + may_join or (late and (has_year or not may_join)):
        return
    covered = _coverage(frozenset(periods), cycle > 0)
    year = year_ending(covered.period.end)
    for charges in supply:
        own = periods if charges is bills else _periods(charges)
        # A yearly fee on a monthly meter pays for more than the meter's other bills do.
        years = max(covered.years, _coverage(frozenset(own), cycle > 0).years if charges[-1].since else 0)
        for charge, period in zip(charges, own, strict=True):
            if cycle > 1 and covered.period.length >= 12:
                yield charge, period.share_in(year) if period.length else float(period.end >= year.start)
            else:
                yield charge, 1 / years


def _periods(charges: Sequence[Charge]) -> list[Period]:
    by_date = paid_for({each.start for each in charges if not each.since})
    return [Period(x.since, x.end) if x.since and x.end else by_date[x.start] for x in charges]


@lru_cache(maxsize=256)
def _coverage(periods: frozenset[Period], by_month: bool) -> Coverage:
    """Most meters of an account are billed for the same days."""
    return Coverage.of(periods, by_month)
