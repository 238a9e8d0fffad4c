"""An item stays the same when a later bill rewords or retags it. Its past goes with it to its latest line."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from operator import attrgetter

from savefold.baseline.billing.layouts import bare, known_provider
from savefold.baseline.billing.shares import divided
from savefold.baseline.billing.usage import BilledResource, BilledUsage, daily_cost
from savefold.baseline.lines import Charge, ItemDetail, Line, Succession
from savefold.baseline.series.lasting import with_charges

Resource = tuple[str, str]
"""A sub-account and a resource in it. Either is empty where the export does not name it."""

_PRICE = re.compile(r"[$€£]\s?[\d.,]+|(?<![\w.])\d+[.,]\d+(?!\w)|\b(USD|EUR|GBP)\b")
_MOST_ALIKE = 200
"""So many lines with one SKU, wording or service are compared each with each, which keeps the time linear."""
_FOLLOWED = 0.25
"""The share of a line's last month that must turn up under another tag, for the rest to follow."""
_ROUGHLY = 0.5
_SMALL = 0.1
"""A line that joins one this much larger is a drift in that line's cost, and stays by itself."""
_NEARLY_ALL = 0.99
"""Of what a line was billed since a day, for its resources to account for it."""


@dataclass(eq=False)
class _Label:
    """A line as it was read, with the charges that it has now."""

    line: Line
    id: str
    confidential: bool
    charges: list[Charge]
    days: set[date]
    former: dict[str, date] = field(default_factory=dict)
    changed: bool = False

    @cached_property
    def words(self) -> frozenset[str]:
        """Those of the provider's own description, less any price."""
        known, text = self.line.attributes, self.line.description.partition(": ")[2] or self.line.description
        text = text.rpartition(" (")[0] if "region" in known or "environment" in known else text
        return frozenset(_PRICE.sub("", text).casefold().split())

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """Use under a commitment is not the same item as use on demand."""
        usual = {"pricing_category": "Standard", "charge_category": "Usage"}
        names = (*usual, "commitment", "commitment_status")
        return tuple(bare(self.line.attributes.get(name, usual.get(name, ""))) for name in names)

    @cached_property
    def billed(self) -> dict[Resource, dict[str, float]]:
        """By month."""
        found: dict[Resource, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for each in BilledUsage(self.charges).resources():
            found[_resource(each)][each.month] += abs(each.amount)
        return dict(found)

    @cached_property
    def months(self) -> set[tuple[int, int]]:
        """Those in which it was billed under this label."""
        return {(each.start.year, each.start.month) for each in self.line.charges if each.kind == "regular"}

    def says(self, name: str) -> str:
        return bare(self.line.attributes.get(name, ""))

    def differs_from(self, other: "_Label", name: str) -> bool:
        """Only if both state it."""
        return self.says(name) not in ("", other.says(name)) and bool(other.says(name))

    @cached_property
    def provider(self) -> str:
        return known_provider(self.line.attributes.get("provider", ""))

    def holds(self, charges: list[Charge]) -> None:
        self.charges, self.changed = sorted(charges, key=attrgetter("start")), True
        self.days = {each.start for each in charges if each.kind == "regular"}
        vars(self).pop("billed", None)


def under_latest_label(
    lines: Sequence[Line], confidential: Collection[str]
) -> tuple[list[Line], list[Succession]]:
    """A line keeps the id of its first label, and has the description and tags of its latest."""
    labels = {
        at: _Label(line, line.id, line.source.file in confidential, list(line.charges), days)
        for at, line in enumerate(lines)
        if not line.has_rows
        and line.charges[0].detail
        and (days := {x.start for x in line.charges if x.kind == "regular"})
    }
    alike = _alike(list(labels.values()))
    begun = {label: min(label.days) for label in alike}
    for old in sorted(alike, key=lambda each: (max(each.days), each.id)):
        last = max(old.days)
        _hand_over(old, [new for new in alike[old] if new.days and max(new.days) > last], begun)
    for new in sorted(alike, key=lambda each: (begun[each], each.id)):
        for old in alike[new]:
            if old.days and new.days and min(old.days) < begun[new] <= max(old.days):
                _branch_off(old, new, begun[new])
    changed = {at: each for at, each in labels.items() if each.changed}
    found = [
        with_charges(line, changed[at].charges)._replace(id=changed[at].id) if at in changed else line
        for at, line in enumerate(lines)
        if at not in changed or changed[at].charges
    ]
    return found, [
        Succession(former=id, line=each.id, day=day)
        for each in changed.values()
        for id, day in sorted(each.former.items())
        if each.charges and id != each.id
    ]


def _alike(labels: Sequence[_Label]) -> dict[_Label, list[_Label]]:
    """For each, the others that may bill the same item."""
    if len({(min(each.days), max(each.days)) for each in labels}) < 2:
        return {}
    groups: dict[object, list[_Label]] = defaultdict(list)
    without_sku = {each.says("service") for each in labels if not each.says("sku")}
    for each in labels:
        service = each.says("service")
        for sign in (each.says("sku"), each.words, service in without_sku and (service, each.line.unit)):
            if sign:
                groups[each.confidential, each.terms, sign].append(each)
    found: dict[_Label, dict[_Label, None]] = defaultdict(dict)
    for group in groups.values():
        for one in group if 1 < len(group) <= _MOST_ALIKE else ():
            found[one] |= {other: None for other in group if other is not one and _same_item(one, other)}
    return {each: list(others) for each, others in found.items() if others}


def _same_item(one: _Label, other: _Label) -> bool:
    if one.differs_from(other, "region") or len({one.provider, other.provider} - {""}) > 1:
        return False
    # Another kind of export has other names for both, and begins with a month.
    renamed = one.differs_from(other, "sku") or one.differs_from(other, "service")
    return not renamed or (one.words == other.words and one.months.isdisjoint(other.months))


def _likeness(one: _Label, other: _Label) -> float:
    """1 where nothing but a price or a tag differs."""
    if one.says("sku") and one.says("sku") == other.says("sku"):
        return 1.0
    return len(one.words & other.words) / max(len(one.words | other.words), 1)


def _hand_over(old: _Label, later: Sequence[_Label], begun: dict[_Label, date]) -> None:
    """Gives a line that has stopped to those that bill its resources since."""
    first, last = min(old.days), max(old.days)
    fresh = [
        new
        for new in later
        if not any(first < day < last for day in new.days) and 2 * len(old.days & new.days) <= len(old.days)
    ]
    # A tier of a price, such as the first 50 TB, gives way to the next within every month.
    fresh = [new for new in fresh if new.words == old.words or not old.months <= new.months]
    if not (others := [new for new in later if new in fresh or _retagged(old, new)]):
        return
    heirs = {resource: _holders(old, resource, others, fresh) for resource in old.billed}
    weights: dict[_Label, float] = defaultdict(float)
    for resource, months in old.billed.items():
        for new, share in heirs[resource].items():
            weights[new] += share * months.get(f"{last:%Y-%m}", 0)
    whole = sum(months.get(f"{last:%Y-%m}", 0) for months in old.billed.values())
    if not any(resource for _, resource in old.billed) and any(_retagged(old, new) for new in weights):
        # Where no resource is named, only a like cost shows that they are the same machines.
        costs = daily_cost(old.charges), sum(daily_cost(new.charges) for new in weights)
        if min(costs) < _ROUGHLY * max(costs):
            return
    if not weights or sum(weights.values()) < _FOLLOWED * whole:
        # Machines come and go, so the very same item needs none in common.
        same = [new for new in fresh if not _retagged(old, new) and _likeness(old, new) == 1]
        if not (same := [new for new in same if begun[new] >= last]):
            return
        weights[min(same, key=lambda new: (begun[new], new.id))] += whole
    main = max(weights, key=lambda new: (weights[new], new.id))
    if main not in fresh and daily_cost(old.charges) < _SMALL * daily_cost(main.charges):
        return
    _move(old, {resource: own or {main: 1.0} for resource, own in heirs.items()}, main, date.max, last)
    if begun[old] < begun[main]:
        main.former[main.id], main.id, begun[main] = last, old.id, begun[old]


def _holders(
    old: _Label, resource: Resource, others: Sequence[_Label], fresh: Sequence[_Label]
) -> dict[_Label, float]:
    """Those that have taken it over, with their shares."""
    last, found = max(old.billed[resource]), {}
    for new in others:
        months = new.billed.get(resource, {})
        since = [month for month in months if month >= last]
        if new in fresh:
            taken = bool(resource[1]) or _likeness(old, new) == 1
        else:
            # Unless it was billed under both tags at once, it has moved.
            apart = old.days.isdisjoint(new.days)
            apart = apart or _NEARLY_ALL * months.get(last, 0) <= _cost_since(new, max(old.days))
            taken = bool(resource[1]) and _likeness(old, new) == 1 and apart
        if since and taken:
            found[new] = months[min(since)] or 1e-9
    best = max((_likeness(old, new) for new in found), default=0)
    found = {new: amount for new, amount in found.items() if _likeness(old, new) == best}
    return {new: amount / sum(found.values()) for new, amount in found.items()}


def _branch_off(old: _Label, new: _Label, day: date) -> None:
    """Some of a line's resources get a tag that no line had before."""
    if not _retagged(old, new) or _likeness(old, new) < 1:
        return
    month = f"{day:%Y-%m}"
    moved = {
        resource: {new: 1.0}
        for resource, months in old.billed.items()
        if resource[1] and resource in new.billed and max(months) <= month
    }
    stayed = (months.get(month, 0) for resource, months in old.billed.items() if resource not in moved)
    if moved and sum(stayed) >= _NEARLY_ALL * _cost_since(old, day):
        _move(old, moved, old, day, day)


def _move(
    old: _Label, heirs: Mapping[Resource, Mapping[_Label, float]], rest: _Label, until: date, day: date
) -> None:
    """A summary has no days for each resource, so each day is shared out as its month is."""
    parts: dict[_Label, list[Charge]] = defaultdict(list)
    months: dict[tuple[int, str], list[Charge]] = defaultdict(list)
    for charge in old.charges:
        months[id(charge.detail), charge.month].append(charge)
    for charges in months.values():
        rows: dict[_Label, list[BilledResource]] = defaultdict(list)
        for billed in BilledUsage(charges).resources():
            for to, share in heirs.get(_resource(billed), {rest: 1.0}).items():
                rows[to].append(billed._replace(amount=billed.amount * share))
        weights = {to: sum(abs(each.amount) for each in own) for to, own in rows.items()}
        if len(weights) < 2 and until == date.max:
            parts[next(iter(weights), rest)] += charges
            continue
        after = sum(abs(float(each.amount)) for each in charges if each.start >= until)
        weights[old] = max(weights.get(old, 0) - after, 0)
        whole = sum(weights.values())
        weights = weights if whole else {rest: 1.0}
        details = {
            to: _shared(charges[0].detail, rows[to], weight / (whole or 1), until, to is old)
            for to, weight in {old: 0.0, **weights}.items()
        }
        for charge in charges:
            for to, part in divided(charge, weights if charge.start < until else {old: 1.0}):
                parts[to].append(part._replace(detail=details[to]))
    old.holds(parts.pop(old, []))
    for to, charges in parts.items():
        to.holds([*charges, *to.charges])
        to.former |= {**old.former, old.id: day}


def _shared(detail: ItemDetail | None, rows: object, share: float, until: date, stays: bool) -> ItemDetail:
    assert detail
    hours = [
        [day, [hour * (share if day < until.toordinal() else stays) for hour in own]]
        for day, own in json.loads(detail.hours)
    ]
    return detail._replace(resources=json.dumps(rows), hours=json.dumps(hours))


def _resource(billed: BilledResource) -> Resource:
    return ("", billed.resource.casefold()) if billed.resource else (billed.member, "")


def _cost_since(label: _Label, day: date) -> float:
    """From that day to the end of its month."""
    month = f"{day:%Y-%m}"
    return sum(abs(float(each.amount)) for each in label.charges if each.start >= day and each.month == month)


def _retagged(one: _Label, other: _Label) -> bool:
    return one.line.attributes.get("environment") != other.line.attributes.get("environment")
