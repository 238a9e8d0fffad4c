"""A cloud provider's invoice or its payment, beside the export that holds the same month in detail."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial

import numpy as np

from savefold.baseline.billing.layouts import bare, known_provider
from savefold.baseline.reading import exact
from savefold.baseline.series.delivery import Delivery, Entry
from savefold.baseline.series.frames import months_in
from savefold.baseline.series.items import Item
from savefold.baseline.series.months import month_name, month_number
from savefold.baseline.series.names import mentions_any, without_dates
from savefold.baseline.series.retelling import (
    CENTS,
    MOST_TAX,
    Counting,
    Retelling,
    Sums,
    differ_by_tax,
    has_cents,
    labels_of,
    sums_by_month,
)
from savefold.common.coded import Array
from savefold.common.frame import Frame

Service = frozenset[str]

_MOST_ROWS = 500
"""A longer table is a list of payments, and no invoice."""
_CLOSE = 0.005
_YEAR = 12
_EARLY = 10
"""An invoice that is dated up to this day, and states no period, is for the month before."""


@dataclass(eq=False)
class _Cloud:
    """The exports of one billing account, or of all that a provider has here."""

    provider: str
    numbers: set[str] = field(default_factory=set)
    services: set[Service] = field(default_factory=set)
    exports: dict[int, dict[Delivery, list[Frame[Entry]]]] = field(default_factory=dict)
    sums: dict[int, Sums] = field(default_factory=dict)
    wordings: set[tuple[str, str]] = field(default_factory=set)
    """The names and items of the tables that have been found to bill it."""

    def add(self, export: Delivery, entries: Frame[Entry]) -> None:
        detail = entries[0].charge.detail
        self.numbers |= {bare(detail.account if detail else "")} - {""}
        self.services |= set(map(_service, {line.attributes.get("service", "") for line in export.lines}))
        for month, (net, gross) in sums_by_month(export, entries).items():
            before = self.sums.get(month, Sums(0, 0))
            self.sums[month] = Sums(before.net + net, before.gross + gross)
            self.exports.setdefault(month, {}).setdefault(export, []).append(entries)

    def by_service(self, month: int) -> dict[Service, float]:
        """Without tax."""
        found: dict[Service, float] = defaultdict(float)
        for own in (each for parts in self.exports[month].values() for each in parts):
            for line, charge in own[months_in(own) == month]:
                if line.category != "tax":
                    found[_service(line.attributes.get("service", ""))] += float(charge.amount)
        return found


@dataclass(eq=False)
class _Bill:
    """A table's rows for one month, or one of its payments."""

    delivery: Delivery
    rows: Array
    entries: Frame[Entry]
    month: int
    sums: Sums
    is_payment: bool = False

    @cached_property
    def months(self) -> tuple[int, ...]:
        """Those that it may be for, the likelier first."""
        charge, written = self.entries[0].charge, self.delivery.written
        if charge.since:
            return (month_number(charge.since),)
        has_day = charge.start.day > 1 or self.is_payment or bool(written and written.has_day)
        return (self.month, self.month - 1)[:: -1 if has_day and charge.start.day <= _EARLY else 1]

    @cached_property
    def number(self) -> str:
        return "" if self.is_payment else bare(self.entries[0].charge.account)

    @cached_property
    def wordings(self) -> set[tuple[str, str]]:
        return {(self.delivery.name.stem, item) for item in self.entries.coded("item").distinct()}

    @cached_property
    def sender(self) -> str:
        """The words that may name it."""
        if self.is_payment:
            return f"{self.entries[0].line.supplier} {self.entries[0].line.description}"
        suppliers = self.entries.coded("@supplier").distinct()
        return (
            "" if len(suppliers) > 1 else f"{self.delivery.name.path} {self.delivery.title} {min(suppliers)}"
        )

    @cached_property
    def by_service(self) -> dict[Service, float]:
        found: dict[Service, float] = defaultdict(float)
        for at, item in enumerate((items := self.entries.coded("item").compact()).values):
            amount = self.entries.numbers("amount")[items.codes == at].sum()
            found[_service(Item.with_key(item).words)] += amount
        return found

    def names(self, cloud: _Cloud) -> bool:
        return mentions_any(self.sender, "clouds") and known_provider(self.sender) == cloud.provider

    def hints_at(self, cloud: _Cloud) -> bool:
        """Its provider stands somewhere in it, under a name that may sell other things too."""
        words = f"{self.sender} {' '.join(item for _, item in sorted(self.wordings))}"
        return known_provider(words) == cloud.provider != ""

    def lists(self, cloud: _Cloud) -> bool:
        """Whether most of its money is for the exports' services. `Storage` alone may be a warehouse's."""
        named = [abs(amount) for each, amount in self.by_service.items() if each and each in cloud.services]
        telling = len(named) > 1 or self.hints_at(cloud)
        return not self.is_payment and telling and 2 * sum(named) > sum(map(abs, self.by_service.values()))

    def is_for_another_account(self, cloud: _Cloud) -> bool:
        """A reseller numbers its customers in its own way."""
        same_form = any(len(each) == len(self.number) for each in cloud.numbers)
        return same_form and self.number not in cloud.numbers

    def equals(self, cloud: _Cloud, month: int) -> bool:
        """Each row of an invoice is rounded. An amount alone proves it only to the cent."""
        if self.is_for_another_account(cloud):
            return False
        gaps = [(mine, abs(mine - theirs)) for mine in self.sums for theirs in cloud.sums[month]]
        if any(has_cents(mine) and gap <= CENTS for mine, gap in gaps):
            return True
        if any(gap <= _CLOSE * abs(mine) for mine, gap in gaps):
            return self.names(cloud) or self.lists(cloud)
        exported = cloud.by_service(month) if self.lists(cloud) else {}
        return differ_by_tax([(self.by_service.get(each, 0), amount) for each, amount in exported.items()])


def cloud_invoices_among(counting: Counting) -> Iterator[Retelling]:
    tables = {each: own for each, own in counting.items() if not each.is_export}
    clouds = _clouds(counting) if tables else []
    bills = [bill for each, own in tables.items() if clouds for bill in _bills(each, own, clouds)]
    free = {each: np.ones(len(own), bool) for each, own in tables.items()}
    last = max((bill.months[0] for bill in bills), default=0)
    for find in (_by_amount, partial(_by_wording, last=last)):
        for bill in bills:
            if free[bill.delivery][bill.rows].all() and (found := find(bill, clouds)):
                free[bill.delivery] &= ~bill.rows
                yield found


def _clouds(counting: Counting) -> list[_Cloud]:
    found: dict[tuple[str, str | None], _Cloud] = {}
    for each, own in counting.items():
        if each.is_export:
            accounts = own.coded("account").compact()
            for at, account in enumerate(accounts.values):
                entries = own[accounts.codes == at]
                provider = known_provider(f"{account} {entries[0].charge.supplier}")
                for key in ((provider, account), (provider, None)):
                    found.setdefault(key, _Cloud(provider)).add(each, entries)
    return sorted(found.values(), key=lambda each: len(each.numbers))


def _bills(delivery: Delivery, entries: Frame[Entry], clouds: Sequence[_Cloud]) -> Iterator[_Bill]:
    months, amounts = months_in(entries), entries.numbers("amount")
    by_month = sums_by_month(delivery, entries) if len(entries) <= _MOST_ROWS else {}
    for month, sums in by_month.items():
        bill = _Bill(delivery, months == month, entries[months == month], month, sums)
        if len(by_month) == 1 or any(map(bill.lists, clouds)):
            yield bill
    providers = {each.provider for each in clouds} - {""}
    paid = entries.coded("item").test(lambda item: known_provider(item) in providers)
    for at in np.flatnonzero(paid)[:_MOST_ROWS].tolist():
        rows, sums = np.arange(len(entries)) == at, Sums(amounts[at], amounts[at])
        yield _Bill(delivery, rows, entries[at : at + 1], int(months[at]), sums, True)


def _by_amount(bill: _Bill, clouds: Sequence[_Cloud]) -> Retelling | None:
    for cloud in clouds:
        for month in bill.months:
            if month in cloud.sums and bill.equals(cloud, month):
                cloud.wordings |= bill.wordings
                return _billed_in(bill, cloud, month, True)
    return None


def _by_wording(bill: _Bill, clouds: Sequence[_Cloud], last: int) -> Retelling | None:
    """For one whose amount no export has. Exports a year before the `last` bill give no yearly cost."""
    month = bill.months[0]
    for cloud in sorted(clouds, key=lambda each: month not in each.sums):
        if bill.is_for_another_account(cloud):
            continue
        # One account may pay for licences too, and every host sells storage and bandwidth.
        is_own = bill.number in cloud.numbers and (bill.names(cloud) or bill.lists(cloud))
        follows = bill.wordings <= cloud.wordings and (len(bill.wordings) > 1 or bill.names(cloud))
        is_like = is_own or follows or (bill.lists(cloud) and bill.hints_at(cloud))
        if month not in cloud.sums and is_like and last - max(cloud.sums) < _YEAR:
            exports = list(dict.fromkeys(each for own in cloud.exports.values() for each in own))
            claim = f"bills the same cloud as {labels_of(exports)}"
            return Retelling(bill.delivery, np.zeros_like(bill.rows), exports, claim, True, bill.rows)
        if month in cloud.sums and bill.sums.net > 0 and not bill.is_payment:
            similar = 1 / MOST_TAX <= cloud.sums[month].net / bill.sums.net <= MOST_TAX
            if is_like or (similar and bill.names(cloud)):
                return _billed_in(bill, cloud, month, is_own and similar)
    return None


def _billed_in(bill: _Bill, cloud: _Cloud, month: int, is_sure: bool) -> Retelling:
    exports = list(cloud.exports[month])
    claim = f"bills what {labels_of(exports)} {'hold' if exports[1:] else 'holds'} for {month_name(month)}"
    own, theirs = exact(bill.entries.numbers("amount").sum()), exact(cloud.sums[month].gross)
    remark = "" if own == theirs else f"The export has {theirs}."
    return Retelling(bill.delivery, bill.rows, exports, claim, is_sure, None, remark)


@lru_cache(maxsize=4096)
def _service(name: str) -> Service:
    """With or without its provider's name."""
    return frozenset(word for word in without_dates(name).split() if not known_provider(word))
