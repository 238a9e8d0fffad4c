"""Where two deliveries hold the same charges: a copy counts once, and the later replaces the earlier."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import combinations

from savefold.baseline.billing.usage import BilledUsage
from savefold.baseline.reading import exact
from savefold.baseline.series.delivery import Delivery, Entry, item_of
from savefold.baseline.series.months import month_name, month_number
from savefold.baseline.series.names import mentions_any
from savefold.common.problems import Notice
from savefold.tables.words import normalise_words

Slot = tuple[object, ...]
"""What a charge is for, and when. A later delivery may give it another amount."""

_MOST = 0.5
_NEARLY_ALL = 0.8
_SCRAP = 0.05
_FEWEST_SHARED = 3
"""Fewer rows that stand in two months' files are repeated payments, and no sign of overlapping exports."""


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


def _implied(entries: Sequence[Entry]) -> dict[str, str]:
    """A month's only account and only supplier are also those of a delivery that lacks their columns."""
    stated = {
        name: {getattr(charge, name) for line, charge in entries if not line.charges} - {""}
        for name in ("account", "supplier")
    }
    return {name: values.pop() if len(values) == 1 else "" for name, values in stated.items()}


@dataclass(eq=False)
class _Month:
    """One delivery's charges for one month of one account."""

    delivery: Delivery
    entries: list[Entry]
    last_of_all: date
    """The last day in the whole delivery."""
    is_all: bool
    usual_size: float
    """Of a charge in the whole delivery."""
    implied: Mapping[str, str] = field(default_factory=dict)
    dropped: set[int] = field(default_factory=set)
    is_outline: bool = False

    @cached_property
    def outline(self) -> "_Month":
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
        return _mean_size(self.entries)

    @cached_property
    def figures(self) -> Counter[tuple[date, object]]:
        return Counter((charge.start, charge.amount) for _, charge in self.entries)

    @cached_property
    def is_numbered(self) -> bool:
        """Its charges carry their own identity, so the same slot in another file is the same charge."""
        numbered = sum(bool(each.reference or each.resource or each.account) for _, each in self.entries)
        return self.delivery.is_export or numbered > _MOST * len(self.entries)

    @cached_property
    def own_name(self) -> frozenset[str]:
        """The words beside the month in its file's name, where nothing else could tell two accounts apart."""
        name = self.delivery.name
        return frozenset(name.stem.split() if name.names_month(self.first) and not self.is_numbered else ())

    @property
    def gone(self) -> bool:
        return len(self.dropped) == len(self.entries)


@dataclass
class Repeats:
    kept: dict[Delivery, list[Entry]] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    doubts: list[tuple[Delivery, Delivery]] = field(default_factory=list)
    """Pairs that hold the same charges with other amounts, where nothing shows which counts."""
    twins: set[frozenset[str]] = field(default_factory=set)
    """Pairs of names, such as `north` and `south`, whose files are equal in every month."""


def without_repeats(entries: Mapping[Delivery, list[Entry]], both_count: set[str]) -> Repeats:
    """`both_count` are the files that a person has said to add up."""
    if len(entries) == 1:
        return Repeats(dict(entries))
    found = Repeats()
    months: dict[tuple[int, str], list[_Month]] = defaultdict(list)
    for delivery, own in entries.items():
        groups: dict[tuple[int, str], list[Entry]] = defaultdict(list)
        for entry in own:
            groups[month_number(entry.charge.start), entry.charge.account * delivery.is_export].append(entry)
        last, size = max(entry.charge.start for entry in own), _mean_size(own) if len(groups) > 1 else 0
        for key, group in groups.items():
            months[key].append(_Month(delivery, group, last, len(groups) == 1, size))
    for rivals in months.values():
        implied = _implied([entry for each in rivals for entry in each.entries] if rivals[1:] else ())
        for each in rivals:
            each.implied = implied
    stems = Counter(
        stem for stem, _ in {(each.delivery.name.stem, key[0]) for key in months for each in months[key]}
    )
    apart = _accounts_apart(months.values(), both_count)
    replaced: dict[tuple[Delivery, Delivery, bool], list[Entry]] = defaultdict(list)
    for rivals in months.values():
        # The likeliest to be the latest comes first, so that most pairs need not be compared.
        rivals.sort(key=lambda each: (len(each.delivery.label), each.delivery.label))
        rivals.sort(key=lambda each: (each.delivery.name.version, each.last_of_all), reverse=True)
        doubts = []
        for one, other in combinations(rivals, 2):
            if one.gone or other.gone or both_count.issuperset((*one.delivery.files, *other.delivery.files)):
                continue
            if _other_resources(one, other) or _amends(one, other) or _amends(other, one):
                continue
            if frozenset((one.delivery.name.stem, other.delivery.name.stem)) in apart:
                continue
            if _match_only_in_outline(one, other):
                one, other = one.outline, other.outline
            if (equal := _are_equal(one, other)) and _parts_agree(one, other):
                earlier, later, places = other, one, list(range(len(other.entries)))
                if not (one.is_all == other.is_all or other.is_all or one.is_numbered or len(places) > 1):
                    continue
                if _named_apart(one, other) and not any(map(_named_as_copy, (one, other))):
                    found.twins.add(frozenset((one.delivery.name.stem, other.delivery.name.stem)))
            elif (same := _same_charges(one, other, stems)) is False:
                continue
            elif same is None or (order := _in_order(one, other)) is None:
                doubts.append((one, other))
                continue
            else:
                earlier, later = order
                places = list(_replaced(earlier, later))
            gone = [earlier.entries[at] for at in places if at not in earlier.dropped]
            earlier.dropped.update(places)
            replaced[earlier.delivery, later.delivery, equal] += gone
        found.doubts += [
            (one.delivery, other.delivery) for one, other in doubts if not (one.gone or other.gone)
        ]
    dropped = {id(entry) for gone in replaced.values() for entry in gone}
    found.kept = {each: [entry for entry in own if id(entry) not in dropped] for each, own in entries.items()}
    found.notices = [_notice(*key, gone, entries) for key, gone in replaced.items() if gone]
    return found


def _accounts_apart(months: Iterable[Sequence[_Month]], both_count: set[str]) -> set[frozenset[str]]:
    """Pairs of names, such as `north` and `south`, that bill different amounts for the month that they name.

    They are two accounts, also in a month when their bills happen to be equal. So are two of which a
    person has once said that both count.
    """
    apart = set()
    for rivals in months:
        for one, other in combinations([each for each in rivals if each.own_name], 2):
            stems = frozenset((one.delivery.name.stem, other.delivery.name.stem))
            if stems not in apart and _named_apart(one, other):
                answered = both_count.issuperset((*one.delivery.files, *other.delivery.files))
                if answered or (one.amounts - other.amounts and other.amounts - one.amounts):
                    apart.add(stems)
    return apart


def _named_apart(one: _Month, other: _Month) -> bool:
    return bool(one.own_name - other.own_name and other.own_name - one.own_name)


def _named_as_copy(month: _Month) -> bool:
    return mentions_any(month.delivery.name.stem, "copies")


def _mean_size(entries: Sequence[Entry]) -> float:
    return float(sum(abs(entry.charge.amount) for entry in entries)) / len(entries)


def _amends(late: _Month, billed: _Month) -> bool:
    """Whether it holds only corrections or late scraps for a month, which add to that month's own bill."""
    if not (late.is_correction or late.size < _SCRAP * min(late.usual_size, billed.size)):
        return False
    if late.amounts <= billed.amounts:
        return False
    # Each later bill of a cloud may bring corrections of its own.
    two_bills = month_number(late.last_of_all) != month_number(billed.last_of_all)
    return not billed.is_correction or (two_bills and late.delivery.is_export and not billed.is_all)


def _are_equal(one: _Month, other: _Month) -> bool:
    """A copy may have been saved without its invoice or account numbers."""
    if one.is_numbered != other.is_numbered and len(one.entries) > 1:
        return one.figures == other.figures
    return one.amounts == other.amounts


def _is_reissued(one: _Month, other: _Month) -> bool:
    """A corrected bill may have other dates or another number, but not both."""
    marks = [
        [
            (
                (charge.reference, charge.supplier, charge.account),
                (charge.start, charge.account, item_of(line)),
            )
            for line, charge in each.entries
        ]
        for each in (one, other)
    ]
    known = {mark for pair in marks[0] for mark in pair if mark[0]}
    return sum(not known.isdisjoint(pair) for pair in marks[1]) >= _MOST * min(map(len, marks))


def _other_resources(one: _Month, other: _Month) -> bool:
    """Exports of two subscriptions, or parts not named so, bill the same items on the same days."""
    exports = one.delivery.is_export and other.delivery.is_export
    return exports and one.usage.is_apart_from(other.usage)


def _match_only_in_outline(one: _Month, other: _Month) -> bool:
    """A delivery may come again with more columns, or with tags that were set since."""
    if len(one.slot_set & other.slot_set) >= _MOST * min(len(one.slot_set), len(other.slot_set)):
        return False
    if one.delivery.is_export or other.delivery.is_export:
        if not (one.usage.names_resources and other.usage.names_resources):
            return False
    elif one.columns == other.columns:
        return False
    mine, theirs = one.outline.slot_set, other.outline.slot_set
    return len(mine & theirs) >= max(_FEWEST_SHARED, _NEARLY_ALL * min(len(mine), len(theirs)))


def _parts_agree(one: _Month, other: _Month) -> bool:
    names = one.delivery.name, other.delivery.name
    return names[0].part == names[1].part or not (names[0].part and names[1].part)


def _same_charges(one: _Month, other: _Month, stems: Mapping[str, int]) -> bool | None:
    """Whether they are two deliveries of one thing, and not two parts or accounts. None if it is unclear."""
    first, second = one.delivery.name, other.delivery.name
    if not _parts_agree(one, other):
        return False
    if first.stem == second.stem and first.version != second.version:
        if not one.is_numbered:
            suppliers = [{entry.charge.supplier for entry in each.entries} for each in (one, other)]
            return not suppliers[0].isdisjoint(suppliers[1])
        if not one.delivery.is_export and _is_reissued(one, other):
            return True
    shared = len(one.slot_set & other.slot_set)
    fewest = min(len(one.slot_set), len(other.slot_set))
    # Exports of the last thirty days overlap only at their ends.
    since = max(one.first, other.first)
    ends = [{slot for slot in each.slot_set if slot[0] >= since} for each in (one, other)]  # type: ignore[operator]
    if shared < _MOST * fewest and (shared < _FEWEST_SHARED or shared < _NEARLY_ALL * min(map(len, ends))):
        return False
    if one.is_numbered and other.is_numbered:
        return True
    equal = (one.amounts & other.amounts).total() / min(len(one.entries), len(other.entries))
    if first.stem == second.stem:
        # `store 101` and `store 102` may be two stores, as `export 1` and `export 2` may be one export.
        one_name = first.numbers == second.numbers or (first.is_stamped and second.is_stamped)
        return True if one_name or equal >= _NEARLY_ALL else None
    if equal < _MOST or (stems[first.stem] > 1 and stems[second.stem] > 1):
        return False
    longer = one.last_of_all != other.last_of_all and shared == fewest
    return True if equal == 1 or longer or (equal >= _NEARLY_ALL and shared > _FEWEST_SHARED) else None


def _in_order(one: _Month, other: _Month) -> tuple[_Month, _Month] | None:
    """The earlier and the later. When a file was saved says nothing, as copying changes that."""
    first, second = one.delivery.name, other.delivery.name
    signs: Sequence[tuple[object, object]] = (
        (first.version, second.version),
        (one.last_of_all, other.last_of_all),
        (other.amounts <= one.amounts, one.amounts <= other.amounts),
        (first.numbers, second.numbers) if first.stem == second.stem else (0, 0),
        (first.download, second.download),
    )
    for mine, theirs in signs:
        if mine != theirs:
            return (other, one) if mine > theirs else (one, other)  # type: ignore[operator]
    return None


def _replaced(earlier: _Month, later: _Month) -> Iterator[int]:
    """The places of the earlier's entries that the later speaks for."""
    reissued = later.is_all and earlier.is_all and later.delivery.name.version > earlier.delivery.name.version
    rolling = later.first > earlier.first and later.last_of_all > earlier.last_of_all and not reissued
    within = [
        at for at, entry in enumerate(earlier.entries) if not rolling or entry.charge.start >= later.first
    ]
    shared = [at for at in within if earlier.slots[at] in later.slot_set]
    if rolling and len(shared) < min(_FEWEST_SHARED, len(earlier.entries)):
        return
    if len(shared) >= _MOST * len(within) or len(later.entries) >= _NEARLY_ALL * len(within):
        yield from within
    elif later.is_all and not later.delivery.is_export:  # It corrects a few rows, and leaves the rest.
        yield from shared


def _notice(
    earlier: Delivery,
    later: Delivery,
    equal: bool,
    gone: Sequence[Entry],
    entries: Mapping[Delivery, list[Entry]],
) -> Notice:
    whole = len(gone) == len(entries[earlier])
    months = sorted({month_number(entry.charge.start) for entry in gone})
    period = month_name(months[0]) + (f" to {month_name(months[-1])}" if months[1:] else "")
    amount = exact(sum(entry.charge.amount for entry in gone))
    if equal and whole and len(gone) == len(entries[later]):
        message = f"{earlier.label} is a copy of {later.label}, so its money is counted once."
    elif equal:
        message = f"{earlier.label} repeats {later.label} for {period}, so {amount} is counted once."
    else:
        message = f"{later.label} is a later delivery for {period}, and replaces {amount} in {earlier.label}."
    return Notice(message=message, file=earlier.files[0])
