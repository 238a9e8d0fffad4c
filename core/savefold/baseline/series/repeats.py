"""Where two deliveries hold the same charges: a copy counts once, and the later replaces the earlier."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

import numpy as np

from savefold.baseline.reading import exact
from savefold.baseline.series.comparison import (
    Compared,
    Naming,
    Relation,
    clues_among,
    compare,
    may_be_two_sites,
    stems_of,
)
from savefold.baseline.series.delivered_month import DeliveredMonth, implied_by, mean_size
from savefold.baseline.series.delivery import Delivery, Entry, days_of
from savefold.baseline.series.months import month_name, month_number
from savefold.baseline.series.partners import Partners
from savefold.common.coded import Coded
from savefold.common.frame import Frame, Groups
from savefold.common.problems import Notice


@dataclass
class Repeats:
    kept: dict[Delivery, Frame[Entry]] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    doubts: list[tuple[Delivery, Delivery]] = field(default_factory=list)
    """Pairs that hold the same charges with other amounts, where nothing shows which counts."""
    twins: set[frozenset[str]] = field(default_factory=set)
    """Pairs of names, such as `north` and `south`, whose files are equal in every month."""


def without_repeats(entries: Mapping[Delivery, Frame[Entry]], both_count: set[str]) -> Repeats:
    """`both_count` are the files that a person has said to add up."""
    covered = {each: set(map(month_number, days_of(own))) for each, own in entries.items()}
    named = {(each.name.stem, month) for each, months in covered.items() for month in months}
    contested = _contested_months(entries, covered)
    naming = Naming(contested, Counter(stem for stem, _ in named), both_count)
    found = Repeats(dict(entries))
    replaced: dict[tuple[Delivery, Delivery, Relation], list[int]] = defaultdict(list)
    for rivals in contested:
        doubts = []
        for relation, later, earlier, places in _comparisons(rivals, naming):
            if relation is Relation.DOUBT:
                doubts.append((later, earlier))
            elif relation is Relation.COPY and may_be_two_sites(later, earlier):
                found.twins.add(stems_of(later, earlier))
            if gone := earlier.drop(places):
                replaced[earlier.delivery, later.delivery, relation] += gone
        # A third delivery may have replaced one of the two.
        found.doubts += [
            (one.delivery, other.delivery) for one, other in doubts if not (one.gone or other.gone)
        ]
    dropped: dict[Delivery, list[int]] = defaultdict(list)
    for (each, _, _), gone in replaced.items():
        dropped[each] += gone
    for each, gone in dropped.items():
        found.kept[each] = entries[each][np.delete(np.arange(len(entries[each])), gone)]
    found.notices = [
        _notice(*key, entries[key[0]][np.array(gone)], entries) for key, gone in replaced.items()
    ]
    return found


def _contested_months(
    entries: Mapping[Delivery, Frame[Entry]], covered: Mapping[Delivery, set[int]]
) -> list[list[DeliveredMonth]]:
    """The deliveries of each month that has several. An export's accounts are taken one by one."""
    counts = Counter(month for months in covered.values() for month in months)
    by_month: dict[tuple[int, str], list[DeliveredMonth]] = defaultdict(list)
    for delivery, own in entries.items():
        if all(counts[month] == 1 for month in covered[delivery]):
            continue
        accounts = own.coded("account") if delivery.is_export else Coded.same("", len(own))
        keys = Coded.zipped(own.coded("date").map(month_number), accounts)
        groups = Groups.by(own, keys.codes)
        last, size = max(days_of(own)), mean_size(own) if len(groups) > 1 else 0
        for key, group, (start, end) in zip(keys.values, groups, groups.spans, strict=True):
            places = groups.origins[start:end]
            by_month[key].append(DeliveredMonth(delivery, group, places, last, len(groups) == 1, size))
    contested = [rivals for rivals in by_month.values() if rivals[1:]]
    for rivals in contested:
        implied = implied_by([entry for each in rivals for entry in each.entries])
        for each in rivals:
            each.implied = implied
    return contested


def _comparisons(rivals: Sequence[DeliveredMonth], naming: Naming) -> Iterator[Compared]:
    """The likeliest to be the latest comes first, so that most are gone before they would be compared."""
    ordered = sorted(rivals, key=lambda each: (len(each.delivery.label), each.delivery.label))
    # Of two copies, the one that is named for their month counts.
    ordered.sort(
        key=lambda each: (
            each.delivery.name.version,
            each.last_of_all,
            each.delivery.name.names_month(each.first),
        ),
        reverse=True,
    )
    partners = Partners(ordered, clues_among(ordered, naming))
    for at, one in enumerate(ordered):
        for place in () if one.gone else sorted(partners.of(at)):
            if place > at and not (one.gone or ordered[place].gone):
                yield compare(one, ordered[place], naming)


def _notice(
    earlier: Delivery,
    later: Delivery,
    relation: Relation,
    gone: Frame[Entry],
    entries: Mapping[Delivery, Frame[Entry]],
) -> Notice:
    whole, equal = len(gone) == len(entries[earlier]), relation is Relation.COPY
    months = sorted(set(map(month_number, days_of(gone))))
    period = month_name(months[0]) + (f" to {month_name(months[-1])}" if months[1:] else "")
    amount = exact(Groups.whole(gone.changed(attrgetter("charge"))).exact_sums("amount")[0])
    if equal and whole and len(gone) == len(entries[later]):
        message = f"{earlier.label} is a copy of {later.label}, so its money is counted once."
    elif equal:
        message = f"{earlier.label} repeats {later.label} for {period}, so {amount} is counted once."
    else:
        message = f"{later.label} is a later delivery for {period}, and replaces {amount} in {earlier.label}."
    return Notice(message=message, file=earlier.files[0])
