"""Which deliveries are one account's, so that together they say how long a time is covered."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np

from savefold.baseline.lines import Line
from savefold.baseline.series.delivery import Delivery, Entry, days_of
from savefold.baseline.series.frames import charges_of
from savefold.baseline.series.items import Item
from savefold.baseline.series.months import month_number
from savefold.common.coded import Coded
from savefold.common.frame import Frame
from savefold.tables.words import normalise_words

_MOST_HEIRS = 20
"""So many accounts that begin in one month are looked at, which keeps the time linear."""


@dataclass
class _Stream:
    """Files that follow each other."""

    name: str
    deliveries: list[Delivery] = field(default_factory=list)
    months: set[int] = field(default_factory=set)

    @cached_property
    def items(self) -> set[Item]:
        return {item for each in self.deliveries for item in each.items}

    @property
    def suppliers(self) -> set[str]:
        return {item.supplier for item in self.items}

    def continues(self, other: "_Stream") -> bool:
        """Names drift, and a month may come in parts. Two that run side by side are two accounts."""
        related = not self.items.isdisjoint(other.items) or bool(self.suppliers & other.suppliers - {""})
        ledgers = len(self.suppliers) > 1 and len(other.suppliers) > 1
        if self.months.isdisjoint(other.months):
            # The same things may come from another supplier from one month on.
            things = [{item.meter or item.words for item in each.items} for each in (self, other)]
            return related or len(self.months) == 1 or not things[0].isdisjoint(things[1])
        return len(self.months) == 1 and (related or ledgers)


def account_names(entries: Mapping[Delivery, Frame[Entry]]) -> dict[Delivery, str]:
    """For the charges that name no account of their own."""
    if len(entries) == 1:
        return dict.fromkeys(entries, "")
    months = {each: set(map(month_number, days_of(own))) for each, own in entries.items()}
    by_stem: dict[str, list[Delivery]] = defaultdict(list)
    for each in entries:
        by_stem[each.name.stem].append(each)
    streams: dict[tuple[str, str], _Stream] = {}
    for stem, files in sorted(by_stem.items()):
        sole = {each: _sole_supplier(entries[each]) for each in files}
        sharing = Counter(
            month
            for _, month in {(normalise_words(sole[each]), month) for each in files for month in months[each]}
        )
        apart = all(sole.values()) and max(sharing.values()) > 1
        for each in files:
            name = sole[each] if apart else stem
            stream = streams.setdefault((stem, normalise_words(name)), _Stream(name))
            stream.deliveries.append(each)
            stream.months |= months[each]
    kept: list[_Stream] = []
    for stream in sorted(streams.values(), key=lambda each: -len(each.months)):
        if main := next((other for other in kept if stream.continues(other)), None):
            main.deliveries += stream.deliveries
            main.months |= stream.months
            main.items |= stream.items
        else:
            kept.append(stream)
    return {
        each: name
        for stream in kept
        for name in (_stated_account(stream, entries) or (stream.name if kept[1:] else ""),)
        for each in stream.deliveries
    }


def _stated_account(stream: _Stream, entries: Mapping[Delivery, Frame[Entry]]) -> str:
    """An account's number may be printed on only some of its bills."""
    stated = {name for each in stream.deliveries for name in entries[each].coded("account").distinct()} - {""}
    return stated.pop() if len(stated) == 1 else ""


def under_latest_account(lines: list[Line]) -> list[Line]:
    """Where an account ends and a new one bills the same lines from then on, the two are one run of bills."""
    charges = charges_of(lines)
    accounts: Coded[str] = charges.frame.coded("account")
    if len(accounts.distinct()) < 2:
        return lines
    regular = np.flatnonzero(charges.frame.coded("kind").test("regular".__eq__))
    days: dict[str, set[date]] = defaultdict(set)
    for account, day in Coded.zipped(accounts[regular], charges.frame.coded("date")[regular]).values:
        days[account].add(day)
    billed = Coded.zipped(accounts[regular], Coded([line.id for line in lines], charges.owners[regular]))
    amounts = np.bincount(billed.codes, abs(charges.frame.numbers("amount")[regular]))
    money: dict[str, dict[str, float]] = defaultdict(dict)
    for (account, id), amount in zip(billed.values, amounts.tolist(), strict=True):
        money[account][id] = amount
    last = {account: max(own) for account, own in days.items()}
    largest = {account: max(own, key=own.__getitem__) for account, own in money.items()}
    begun: dict[tuple[str, int], list[tuple[date, str]]] = defaultdict(list)
    for account, own in days.items():
        begun[largest[account], month_number(min(own))].append((min(own), account))
    heirs: dict[str, str] = {}
    for account in sorted(last, key=lambda each: (last[each], each), reverse=True):
        found = (begun[largest[account], month_number(last[account]) + ahead] for ahead in (0, 1))
        later = [other for each in found for first, other in each[:_MOST_HEIRS] if first > last[account]]
        if len(later) == 1:
            heirs[account] = heirs.get(later[0], later[0])
    if not heirs:
        return lines
    accounts = accounts.map(lambda account: heirs.get(account, account))
    renamed = charges.frame.changed(lambda charge, own: charge._replace(account=own), account=accounts)
    return [line._replace(charges=own) for line, own in zip(lines, charges.of(renamed), strict=True)]


def _sole_supplier(entries: Frame[Entry]) -> str:
    suppliers = entries.coded("@supplier").distinct()
    return suppliers.pop() if len(suppliers) == 1 else ""
