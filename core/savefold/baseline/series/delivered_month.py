"""One delivery's charges for one month, in the forms that two deliveries are compared in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from savefold.baseline.billing.usage import BilledUsage
from savefold.baseline.series.delivery import Delivery, Entry
from savefold.baseline.series.items import item_of
from savefold.common.coded import Array
from savefold.common.frame import Frame
from savefold.tables.words import normalise_words, word_list

Slot = tuple[object, ...]
"""What a charge is for, and when. A later delivery may give it another amount."""

MOST = 0.5


def _slot(entry: Entry, implied: Mapping[str, str]) -> Slot:
    line, charge = entry
    if line.charges or not (charge.reference or charge.resource):
        return charge.start, charge.account, charge.reference, charge.resource, *item_of(line)
    account, supplier = charge.account or implied["account"], charge.supplier or implied["supplier"]
    return charge.start, account, charge.reference, charge.resource, normalise_words(supplier)


def _outline(entry: Entry) -> Slot:
    """What stays of a slot when an export gains a tag, or a table a column."""
    line, charge = entry
    if line.charges:
        known = line.attributes
        return charge.start, known.get("sku"), known.get("region"), line.description.partition(" (")[0]
    return charge.start, normalise_words(charge.supplier), charge.resource, charge.amount


def implied_by(entries: Sequence[Entry]) -> dict[str, str]:
    """A month's only account and only supplier are also those of a delivery that lacks their columns."""
    stated = {
        name: {getattr(charge, name) for line, charge in entries if not line.charges} - {""}
        for name in ("account", "supplier")
    }
    return {name: values.pop() if len(values) == 1 else "" for name, values in stated.items()}


@dataclass(eq=False)
class DeliveredMonth:
    """One delivery's charges for one month of one account."""

    delivery: Delivery
    entries: Frame[Entry]
    places: Array
    """Theirs among the delivery's."""
    last_of_all: date
    """The last day in the whole delivery."""
    is_all: bool
    usual_size: float
    """Of a charge in the whole delivery."""
    implied: Mapping[str, str] = field(default_factory=dict)
    dropped: set[int] = field(default_factory=set)
    is_outline: bool = False

    @cached_property
    def outline(self) -> "DeliveredMonth":
        """The same month, with coarser slots. What is dropped from one is dropped from both."""
        return replace(self, is_outline=True)

    @cached_property
    def columns(self) -> tuple[bool, bool]:
        """Whether it states references, and descriptions."""
        references = any(charge.reference for _, charge in self.entries)
        return references, any(item_of(line).words for line, _ in self.entries)

    @cached_property
    def slots(self) -> list[Slot]:
        return [_outline(each) if self.is_outline else _slot(each, self.implied) for each in self.entries]

    @cached_property
    def slot_set(self) -> frozenset[Slot]:
        return frozenset(self.slots)

    @cached_property
    def amounts(self) -> Counter[tuple[Slot, object]]:
        return Counter(
            (slot, entry.charge.amount) for slot, entry in zip(self.slots, self.entries, strict=True)
        )

    @cached_property
    def usage(self) -> BilledUsage:
        return BilledUsage([entry.charge for entry in self.entries])

    @cached_property
    def first(self) -> date:
        return min(entry.charge.start for entry in self.entries)

    @cached_property
    def is_correction(self) -> bool:
        return all(charge.amount < 0 or charge.kind == "correction" for _, charge in self.entries)

    @cached_property
    def size(self) -> float:
        return mean_size(self.entries)

    @cached_property
    def figures(self) -> Counter[tuple[date, object]]:
        return Counter((charge.start, charge.amount) for _, charge in self.entries)

    @cached_property
    def is_numbered(self) -> bool:
        """Its charges carry their own identity, so the same slot in another file is the same charge."""
        numbered = sum(bool(each.reference or each.resource or each.account) for _, each in self.entries)
        return self.delivery.is_export or numbered > MOST * len(self.entries)

    @cached_property
    def own_name(self) -> frozenset[str]:
        """The words beside the month in its file's name, where no invoice or meter could tell bills apart."""
        name = self.delivery.name
        marked = sum(bool(each.reference or each.resource) for _, each in self.entries)
        is_marked = self.delivery.is_export or marked > MOST * len(self.entries)
        return frozenset(name.stem.split() if name.names_month(self.first) and not is_marked else ())

    @cached_property
    def units(self) -> frozenset[str]:
        """What its use is metered in."""
        units = (normalise_words(unit) for unit in {charge.unit for _, charge in self.entries})
        return frozenset(units).intersection(word_list("bills")["usage_units"])

    def drop(self, places: Sequence[int]) -> list[int]:
        """Returns where those of these entries that had still counted are among the delivery's."""
        gone: list[int] = self.places[[at for at in places if at not in self.dropped]].tolist()
        self.dropped.update(places)
        return gone

    @property
    def gone(self) -> bool:
        return len(self.dropped) == len(self.entries)


def mean_size(entries: Frame[Entry]) -> float:
    return float(abs(entries.numbers("amount")).mean())
