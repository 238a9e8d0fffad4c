"""Meters and items whose bills cover other days than the rest of their account's, such as a quarter."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter
from statistics import median_low
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from savefold.baseline.lines import Charge, Line
from savefold.baseline.series.months import month_number
from savefold.baseline.series.periods import Coverage, Period, When, paid_for, year_ending
from savefold.common.coded import Coded
from savefold.common.frame import Groups

if TYPE_CHECKING:
    from savefold.baseline.series.yearly import AccountYear, Terms


class _Bills(NamedTuple):
    """The regular charges of a line, in one account."""

    places: Sequence[int]
    dates: Sequence[When]


def own_weights(
    lines: Sequence[Line],
    charges: Groups[Charge],
    terms: Coded["Terms"],
    accounts: Mapping[str, "AccountYear"],
    years: Mapping[str, Period | None],
) -> Iterator[tuple[int, float]]:
    """The places of their charges, each with how many times it counts in the yearly cost."""
    lasts = [line.charges[-1] for line in lines]
    wanted = np.array([bool(last.row and (last.resource or last.since)) for last in lasts])
    chosen = np.flatnonzero(wanted[charges.owners] & terms.test(lambda each: each.kind == "regular"))
    owned = Coded.zipped(
        Coded(range(len(lines)), charges.owners[chosen]), terms.map(attrgetter("account"))[chosen]
    )
    groups = Groups.by(charges.frame[chosen], owned.codes)
    order = chosen[groups.origins]
    places, dates = order.data, terms.map(attrgetter("when")).at(order)
    supplies: dict[str, dict[tuple[str, bool], list[_Bills]]] = defaultdict(lambda: defaultdict(list))
    for (at, account), (start, end) in zip(owned.values, groups.spans, strict=True):
        meter = lasts[at].resource
        supplies[account][meter or lines[at].id, bool(meter)].append(
            _Bills(places[start:end], dates[start:end])
        )
    for account, own in supplies.items():
        main = list(map(_main_bills, own.values()))
        # A meter that begins after another has stopped may have replaced it.
        handover = max(each[0].start for each in main) > min(each[-1].start for each in main)
        for ((_, metered), supply), bills in zip(own.items(), main, strict=True):
            yield from _weights(supply, bills, accounts[account], bool(years[account]), metered, handover)


def _main_bills(supply: Sequence[_Bills]) -> Sequence[When]:
    """Those of its longest line, and of any that bills in its stead under other words."""
    main, *others = sorted((each.dates for each in supply), key=len, reverse=True)
    for dates in others:
        if all(each.since for each in dates) and {x.since for x in main}.isdisjoint(x.since for x in dates):
            lengths = {each.length for each in _periods(main)}
            if lengths.issuperset(each.length for each in _periods(dates)):
                main = sorted((*main, *dates), key=attrgetter("start"))
    return main


def _weights(
    supply: Sequence[_Bills],
    bills: Sequence[When],
    account: "AccountYear",
    has_year: bool,
    metered: bool,
    handover: bool,
) -> Iterator[tuple[int, float]]:
    """Of a meter's lines or of one item. `bills` are those of its main line.

    Nothing is yielded where the account's time holds for it.
    """
    months = month_number(bills[-1].start) - month_number(bills[0].start)
    stated = any(each.since for each in bills)
    if (has_year or not stated) and 2 * len(bills) > months + 2:
        return  # It is billed monthly, which is quicker to see here than from its periods.
    periods = _periods(bills)
    cycle = median_low(each.length for each in periods)
    # An item with a few days, such as a hotel stay, is not paid for all year round.
    shortest = 2 if has_year or not stated else int(not metered)
    if not shortest <= cycle <= 12:
        return
    whole, step = account.covered.period, max(cycle, 1)
    late = month_number(account.period_of(bills[0]).start) - month_number(whole.start) >= step
    behind = month_number(whole.end) - month_number(account.period_of(bills[-1]).end)
    may_join = metered and not handover
    if behind >= step + may_join or (late and (has_year or not may_join)):
        return
    covered = _coverage(frozenset(periods), cycle > 0)
    year = year_ending(covered.period.end)
    for places, charges in supply:
        own = periods if charges is bills else _periods(charges)
        # A yearly fee on a monthly meter pays for more than the meter's other bills do.
        years = max(covered.years, _coverage(frozenset(own), cycle > 0).years if charges[-1].since else 0)
        for at, period in zip(places, own, strict=True):
            if cycle > 1 and covered.period.length >= 12:
                yield at, period.share_in(year) if period.length else float(period.end >= year.start)
            else:
                yield at, 1 / years


def _periods(charges: Sequence[When]) -> list[Period]:
    by_date = paid_for({each.start for each in charges if not each.since})
    return [Period(x.since, x.end) if x.since and x.end else by_date[x.start] for x in charges]


@lru_cache(maxsize=256)
def _coverage(periods: frozenset[Period], by_month: bool) -> Coverage:
    """Most meters of an account are billed for the same days."""
    return Coverage.of(periods, by_month)
