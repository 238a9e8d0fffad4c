"""Which billing accounts of exports are one. A month may lack the number, or respell the biller."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import groupby

from savefold.baseline.billing.layouts import bare, known_provider
from savefold.baseline.billing.shares import divided
from savefold.baseline.billing.usage import BilledUsage, daily_cost
from savefold.baseline.lines import Charge
from savefold.baseline.series.delivery import Delivery, Entry, as_entries
from savefold.common.frame import Frame

_SHARED_DAYS = 0.25
"""A month's export may reach a little into the next. Accounts that share more days run side by side."""


@dataclass(eq=False)
class _BillingAccount:
    name: str
    number: str
    charges: list[Charge] = field(default_factory=list)
    services: set[str] = field(default_factory=set)
    days: set[date] = field(default_factory=set)
    """Also those of the names that have been found to be its own."""

    @cached_property
    def biller(self) -> str:
        name = self.name.removesuffix(self.number)
        return known_provider(name) or bare(name)

    @cached_property
    def usage(self) -> BilledUsage:
        return BilledUsage(self.charges)

    @cached_property
    def members(self) -> set[str]:
        return set(_by_member(self.charges)) - {""}

    @cached_property
    def daily_cost(self) -> float:
        return daily_cost(self.charges) or 1e-9

    def belongs_to(self, other: "_BillingAccount") -> bool:
        same_biller = self.biller == other.biller or not (self.biller and other.biller)
        same_number = bool(self.number) and self.number == other.number
        renumbered = bool(self.number) and not same_number
        if not same_biller and known_provider(self.biller) and known_provider(other.biller):
            return False
        if len(self.days & other.days) > _SHARED_DAYS * min(len(self.days), len(other.days)):
            # Only the same month, delivered again, is the same account.
            return same_biller and (same_number or not (renumbered or self.usage.is_apart_from(other.usage)))
        if same_number or self.members & other.members:
            return True
        if renumbered or (self.members and other.members):
            return False
        return same_biller or not self.services.isdisjoint(other.services)


def under_one_name(entries: Mapping[Delivery, Frame[Entry]]) -> dict[Delivery, Frame[Entry]]:
    """Each charge of an export, under the latest name of its account that has a number."""
    named: dict[str, _BillingAccount] = {}
    for line, charge in (entry for each, own in entries.items() if each.is_export for entry in own):
        if charge.detail and charge.kind == "regular":
            if not (account := named.get(charge.account)):
                account = named[charge.account] = _BillingAccount(charge.account, charge.detail.account)
            account.charges.append(charge)
            account.services.add(line.attributes.get("service", ""))
            account.days.add(charge.start)
    kept: list[_BillingAccount] = []
    owners: dict[str, list[_BillingAccount]] = {}
    for account in sorted(named.values(), key=lambda x: (bool(x.number), max(x.days), x.name), reverse=True):
        if found := [other for other in kept if account.belongs_to(other)]:
            owners[account.name] = found
            for other in found:
                other.days |= account.days
        else:
            kept.append(account)
    return {
        each: as_entries(list(_moved(own, owners))) if owners and each.is_export else own
        for each, own in entries.items()
    }


def _moved(entries: Sequence[Entry], owners: Mapping[str, Sequence[_BillingAccount]]) -> Iterator[Entry]:
    """A month without numbers may hold several accounts. Each gets what its sub-accounts were billed."""
    for (name, detail), group in groupby(entries, lambda entry: (entry.charge.account, entry.charge.detail)):
        if not detail or name not in owners:
            yield from group
            continue
        own = list(group)
        weights: dict[str, float] = defaultdict(float)
        for member, amount in (_by_member([entry.charge for entry in own]) or {"": 1}).items():
            holders = [each for each in owners[name] if member in each.members] or owners[name]
            for each in holders:
                weights[each.name] += (amount or 1e-9) * each.daily_cost / sum(x.daily_cost for x in holders)
        for line, charge in own:
            yield from (Entry(line, part._replace(account=to)) for to, part in divided(charge, weights))


def _by_member(charges: Sequence[Charge]) -> dict[str, float]:
    """By sub-account."""
    found: dict[str, float] = defaultdict(float)
    for each in BilledUsage(charges).resources():
        found[each.member] += abs(each.amount)
    return found
