"""Which deliveries are one account's, so that together they say how long a time is covered."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, reduce
from operator import or_

import numpy as np

from savefold.baseline.lines import Line
from savefold.baseline.payees import one_spelling, payee_named, payee_of
from savefold.baseline.series.delivery import Delivery, Entry, days_of
from savefold.baseline.series.frames import charges_of
from savefold.baseline.series.items import Item, differ, item_of
from savefold.baseline.series.months import month_number
from savefold.baseline.series.names import mentions_any, supplies_in, without_dates
from savefold.common.coded import Coded
from savefold.common.frame import Frame
from savefold.tables.words import normalise_words

_MOST_HEIRS = 20
"""So many accounts that begin in one month are looked at, which keeps the time linear."""
_LONGEST_HANDOVER = 62
"""In days, from the last bill of one system to the first of the next."""
_ANY_FOLDER = ("any_costs", "any_folder", "billed", "invoice", "receipt")
_SHARED_WORDS = 0.5
_ROUGHLY, _NEAR = 0.5, 0.85
"""The smaller monthly cost as a share of the larger: with that share of words in common, and without."""


@dataclass
class _Stream:
    """Files that follow each other."""

    name: str
    entries: dict[Delivery, Frame[Entry]] = field(default_factory=dict)
    days: set[date] = field(default_factory=set)
    months: set[int] = field(default_factory=set)
    subject: str = ""
    """Its folder, if that is named for what is bought."""

    @cached_property
    def items(self) -> set[Item]:
        return {item for each in self.entries for item in each.items}

    @cached_property
    def suppliers(self) -> set[str]:
        return {item.supplier for item in self.items}

    @cached_property
    def meters(self) -> set[str]:
        return {item.meter for item in self.items} - {""}

    def take_in(self, other: "_Stream") -> None:
        """In a time that depends only on the other's size."""
        worded = self._worded_supplies and other._worded_supplies
        self._worded_supplies = self._worded_supplies | other._worded_supplies if worded else set()
        self._named_supplies |= other._named_supplies
        self._things |= other._things
        self.subject = self.subject if self.subject == other.subject else ""
        self.suppliers |= other.suppliers
        self.meters |= other.meters
        self.items |= other.items
        self.entries |= other.entries
        self.days |= other.days
        self.months |= other.months

    def continues(self, other: "_Stream") -> bool:
        """Names drift, and a month may come in parts. Two that run side by side are two accounts."""
        related = not self.items.isdisjoint(other.items) or bool(self.suppliers & other.suppliers - {""})
        ledgers = len(self.suppliers) > 1 and len(other.suppliers) > 1
        if differ(self._supplies, other._supplies) or (not related and differ(self.meters, other.meters)):
            return False
        if self.months.isdisjoint(other.months):
            # The same things may come from another supplier from one month on.
            if related or len(self.months) == 1 or not self._things.isdisjoint(other._things):
                return True
        elif len(self.months) == 1:
            return related or ledgers
        old, new = sorted((self, other), key=lambda each: min(each.days))
        return new._takes_over_from(old)

    def _takes_over_from(self, old: "_Stream") -> bool:
        """A new billing system may change the files' name, the columns, every word and the billing day."""
        last, first = max(old.days), min(self.days)
        if not 0 < (first - last).days <= _LONGEST_HANDOVER:
            return False
        if differ(old.meters, self.meters):
            return False
        less, more = sorted((old._monthly_cost, self._monthly_cost))
        if less >= _ROUGHLY * more and self.subject and self.subject == old.subject:
            return True
        payees = [set(map(payee_named, each.suppliers - {""})) for each in (old, self)]
        if all(payees):
            spelling = one_spelling(payees[0] | payees[1])
            return not {spelling[each] for each in payees[0]}.isdisjoint(spelling[each] for each in payees[1])
        words = [{x for item in each.items for x in item.words.split() if len(x) > 3} for each in (old, self)]
        shared = len(words[0] & words[1]) >= max(_SHARED_WORDS * min(map(len, words)), 1)
        return less >= (_ROUGHLY if shared else _NEAR) * more

    @cached_property
    def _things(self) -> set[str]:
        return {item.meter or item.words for item in self.items}

    @property
    def _supplies(self) -> set[str]:
        return self._named_supplies or self._worded_supplies

    @cached_property
    def _named_supplies(self) -> set[str]:
        return {supply for file in self.entries for supply in file.supplies}

    @cached_property
    def _worded_supplies(self) -> set[str]:
        """Empty unless every item names one."""
        is_worded = all(supplies_in(item.words) for item in self.items)
        return {supply for item in self.items for supply in supplies_in(item.words)} if is_worded else set()

    @property
    def _monthly_cost(self) -> float:
        return sum(float(own.numbers("amount").sum()) for own in self.entries.values()) / len(self.months)


class _Accounts:
    """Streams, each joined to the first that it continues. A set of them is a number with a bit for each."""

    def __init__(self) -> None:
        self.streams: list[_Stream] = []
        self._holders: dict[tuple[str, Hashable], int] = defaultdict(int)

    def add(self, stream: _Stream) -> None:
        at = next((x for x in self._candidates(stream) if stream.continues(self.streams[x])), None)
        if at is None:
            at = len(self.streams)
            self.streams.append(stream)
        else:
            self.streams[at].take_in(stream)
        marks: dict[str, Iterable[Hashable]] = {
            "item": stream.items,
            "supplier": stream.suppliers - {""},
            "meter": stream.meters,
            "has meters": [bool(stream.meters)],
            "month": stream.months,
            "first": [min(stream.months)],
            "last": [max(stream.months)],
        }
        for kind, values in marks.items():
            for value in values:
                self._holders[kind, value] |= 1 << at

    def _candidates(self, stream: _Stream) -> Iterator[int]:
        """In order, the places of all but those that run beside it or have other meters."""
        related = self._with("item", stream.items) | self._with("supplier", stream.suppliers)
        found = ~self._with("month", stream.months)
        if len(stream.months) > 1:
            found |= self._with("last", [min(stream.months)]) | self._with("first", [max(stream.months)])
        else:
            found |= related if len(stream.suppliers) == 1 else ~found
        if stream.meters:
            found &= related | self._with("meter", stream.meters) | ~self._with("has meters", [True])
        found &= (1 << len(self.streams)) - 1
        while found:
            yield (found & -found).bit_length() - 1
            found &= found - 1

    def _with(self, kind: str, values: Iterable[Hashable]) -> int:
        return reduce(or_, (self._holders.get((kind, value), 0) for value in values), 0)


def account_names(entries: Mapping[Delivery, Frame[Entry]]) -> dict[Delivery, str]:
    """For the charges that name no account of their own."""
    if len(entries) == 1:
        return dict.fromkeys(entries, "")
    days = {each: days_of(own).keys() for each, own in entries.items()}
    months = {each: set(map(month_number, own)) for each, own in days.items()}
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
            name = sole[each] if apart else " ".join(dict.fromkeys(stem.split()))
            stream = streams.setdefault((stem, normalise_words(name)), _Stream(name))
            stream.entries[each] = entries[each]
            stream.days |= days[each]
            stream.months |= months[each]
    if len(streams) == 1:
        return dict.fromkeys(entries, _stated_account(*streams.values()))
    _name_subjects(streams.values())
    accounts = _Accounts()
    for stream in sorted(streams.values(), key=lambda each: -len(each.months)):
        accounts.add(stream)
    return {
        each: name
        for stream in accounts.streams
        for name in (_stated_account(stream) or (stream.name if len(accounts.streams) > 1 else ""),)
        for each in stream.entries
    }


def _stated_account(stream: _Stream) -> str:
    """An account's number may be printed on only some of its bills."""
    stated = {name for own in stream.entries.values() for name in own.coded("account").distinct()} - {""}
    return stated.pop() if len(stated) == 1 else ""


def under_latest_account(lines: list[Line]) -> list[Line]:
    """Where an account ends and a new one bills the same things from then on, they are one run of bills."""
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
    by_id = {line.id: line for line in lines}
    marks = {account: _marks(by_id[max(own, key=own.__getitem__)]) for account, own in money.items()}
    begun: dict[tuple[str, int], list[tuple[date, str]]] = defaultdict(list)
    for account, own in days.items():
        for mark in marks[account]:
            begun[mark, month_number(min(own))].append((min(own), account))
    heirs: dict[str, str] = {}
    for account in sorted(last, key=lambda each: (last[each], each), reverse=True):
        for mark in marks[account]:
            found = (begun[mark, month_number(last[account]) + ahead] for ahead in (0, 1))
            later = [other for each in found for first, other in each[:_MOST_HEIRS] if first > last[account]]
            if len(later) == 1:
                heirs.setdefault(account, heirs.get(later[0], later[0]))
    if not heirs:
        return lines
    accounts = accounts.map(lambda account: heirs.get(account, account))
    renamed = charges.frame.changed(lambda charge, own: charge._replace(account=own), account=accounts)
    return [line._replace(charges=own) for line, own in zip(lines, charges.of(renamed), strict=True)]


def _marks(line: Line) -> list[str]:
    """What an account's largest line may share with its heir's, the surest first."""
    if not line.has_rows or "meter" in line.attributes:
        return [line.id]
    words = item_of(line._replace(charges=())).words
    # One supplier may bill gas on one account and power on another.
    supplier = payee_of(line) and " ".join(("from", payee_of(line), *sorted(supplies_in(words))))
    return list(filter(None, (line.id, words and f"for {words}", supplier)))


def _name_subjects(streams: Collection[_Stream]) -> None:
    """`cleaning/` is for one thing. `invoices/` is not, nor is a folder where bills run side by side."""
    folders = [{without_dates(x.name.path.rpartition("/")[0]) for x in each.entries} for each in streams]
    billing = Counter(
        (folder, month)
        for stream, own in zip(streams, folders, strict=True)
        for folder in own
        for month in stream.months
    )
    shared = Counter(folder for (folder, _), count in billing.items() if count > 1)
    for stream, (folder, *others) in zip(streams, folders, strict=True):
        words = [word for word in folder.split() if word.isalpha() and word != "fy"]
        if not others and shared[folder] < 2:
            named = any(not any(mentions_any(word, kind) for kind in _ANY_FOLDER) for word in words)
            stream.subject = folder if named else ""


def _sole_supplier(entries: Frame[Entry]) -> str:
    suppliers = entries.coded("@supplier").distinct()
    return suppliers.pop() if len(suppliers) == 1 else ""
