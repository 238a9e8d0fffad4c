"""What an export shows beyond a line's cost: its resources, and how steadily it is used."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import pairwise
from operator import add
from typing import NamedTuple

from savefold.baseline.lines import Charge, ItemDetail

STRAY_SHARE = 0.01
"""Rows for longer periods hide no pattern of hours or days while they are at most this share of the whole."""
_LONGEST_PAUSE, _NEARLY_EVERY_DAY = 7, 0.8
_SHARED = 0.25
"""A delivery that is repeated has more than this share of its resources and hours in the later one."""


class BilledResource(NamedTuple):
    """What one resource was billed for one line in one month."""

    month: str
    account: str
    account_name: str
    resource: str
    resource_name: str
    amount: float

    @property
    def member(self) -> str:
        """Its sub-account. Azure writes a subscription both as a path and as the last part of that."""
        return self.account.rpartition("/")[2].casefold()


class BilledUsage:
    """Only for the days and months of these charges: a later delivery may have replaced the others."""

    def __init__(self, charges: Sequence[Charge]) -> None:
        days: dict[ItemDetail, set[date]] = defaultdict(set)
        for charge in charges:
            if charge.detail:
                days[charge.detail].add(charge.start)
        self._days = days
        self._details = list({id(each.detail): each.detail for each in charges if each.detail}.values())

    def resources(self) -> Iterator[BilledResource]:
        for detail in self._details:
            months = {f"{day:%Y-%m}" for day in {day.replace(day=1) for day in self._days[detail]}}
            for month, *names, amount in json.loads(detail.resources):
                if month in months:
                    account, account_name, resource, resource_name = (name or "" for name in names)
                    yield BilledResource(month, account, account_name, resource, resource_name, amount)

    def hours(self) -> dict[date, list[float]]:
        """The quantity in each hour of each day. What was not billed by the hour is left out."""
        found: dict[date, list[float]] = {}
        for detail in self._details:
            for ordinal, hours in json.loads(detail.hours):
                if (day := date.fromordinal(ordinal)) in self._days[detail]:
                    found[day] = list(map(add, found[day], hours)) if day in found else hours
        return found

    def is_apart_from(self, other: "BilledUsage") -> bool:
        """Whether the two are for other accounts, other resources or other hours."""
        return _apart(self._resources, other._resources) or _apart(self._hours, other._hours)

    @cached_property
    def names_resources(self) -> bool:
        return any(each.resource for each in self.resources())

    @cached_property
    def _resources(self) -> set[object]:
        named = (each for each in self.resources() if each.account or each.resource)
        return {(each.member, each.resource.casefold()) for each in named}

    @cached_property
    def _hours(self) -> set[object]:
        used: dict[int, list[float]] = defaultdict(lambda: [0.0] * 24)
        for detail in self._details:
            for day, hours in json.loads(detail.hours):
                used[day] = list(map(add, used[day], hours))
        return {(day, hour) for day, hours in used.items() for hour in range(24) if hours[hour]}


def daily_cost(charges: Sequence[Charge]) -> float:
    return abs(float(sum(each.amount for each in charges))) / len({each.start for each in charges})


def delivered_days(billed: Collection[int]) -> set[int]:
    """As ordinals. A day without use is still a day of the bill, unless its whole month is missing.

    Nor is the rest of a month whose rows stop early, in bills that otherwise have rows nearly every day.
    """
    firsts = {day: day - date.fromordinal(day).day + 1 for day in range(min(billed), max(billed) + 1)}
    months = {firsts[day] for day in billed}
    days = {day for day, first in firsts.items() if first in months}
    whole = days.copy()
    for day, following in pairwise(sorted(billed)):
        if following - day > _LONGEST_PAUSE and firsts[following] == following:
            whole.difference_update(range(day + 1, following))
    return whole if len(billed) >= max(_NEARLY_EVERY_DAY * len(whole), _LONGEST_PAUSE * len(months)) else days


def undelivered(charges: Sequence[Charge]) -> float:
    """The share of the last day that hourly rows have not reached, judged by how far the day before went."""
    last = max(charge.start for charge in charges)
    reached: dict[int, int] = defaultdict(int)
    for detail in {charge.detail for charge in charges if charge.detail and (last - charge.start).days < 2}:
        for day, hours in json.loads(detail.hours)[-2:]:
            used = (hour for hour, quantity in enumerate(hours, 1) if quantity)
            reached[day] = max(reached[day], max(used, default=0))
    today, before = reached[last.toordinal()], reached[last.toordinal() - 1]
    return 1 - today / 24 if today and before == 24 else 0.0


def _apart(one: set[object], other: set[object]) -> bool:
    return bool(one and other) and len(one & other) <= _SHARED * min(len(one), len(other))
