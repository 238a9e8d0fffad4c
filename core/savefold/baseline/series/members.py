"""Which files are bills that add up, and not versions of an estimate that happen to hold dates."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from savefold.baseline.reading import Ambiguous, Reading
from savefold.baseline.series.delivery import ORDERS, Delivery, date_order_of, deliveries_in
from savefold.baseline.series.downloads import are_in_turn
from savefold.baseline.series.months import month_number
from savefold.baseline.series.partners import Clue, Partners
from savefold.bundle.data import Project
from savefold.common.coded import numbered
from savefold.common.values import DateOrder
from savefold.tables.units import normal_unit

_MOST = 0.5
_MONTHS_OF_A_HABIT = 3
_DAYS_APART = 3
_WEEK = 7
_LEAP = 4 / 3
_SIZES = frozenset(map(normal_unit, ("m", "m2", "m3", "t", "kg", "lf", "sf", "sy", "cy", "ton")))


def bills_among(by_file: Mapping[str, Reading], project: Project) -> dict[Delivery, DateOrder | None]:
    """Each with the order of its days and months, where that is known."""
    planned = "stage" in project.model_fields_set and project.stage in ("estimate", "quoted")
    running = project.recurs == "yearly" or project.stage == "operating"
    found = list(deliveries_in(by_file))
    refused = {
        file
        for each in found
        if each.has_versions or (planned and not running and not each.is_billed)
        for file in each.files
    }
    orders = date_order_of([each for each in found if refused.isdisjoint(each.files)])
    months = {each: each.months(order or "day_first") for each, order in orders.items() if not each.is_billed}
    # Where nothing says that two files are bills, their names and dates must show it.
    unsure = sorted(months, key=lambda each: (min(months[each]), each.label))
    by_month = defaultdict(list)
    for each in unsure:
        by_month[min(months[each])].append(each)
    stems = Counter(stem for stem, _ in {(each.name.stem, min(months[each])) for each in unsure})
    signs = _Signs(months, {stem for stem, count in stems.items() if count >= _MONTHS_OF_A_HABIT}, running)
    versions = [each for pair in pairwise(unsure) if not signs.add_up(*pair) for each in pair]
    versions += [each for group in by_month.values() for each in signs.versions_among(group)]
    refused |= {file for each in versions for file in each.files}
    refused |= {file for each in _quarters_among_months(list(orders)) for file in each.files}
    return {each: order for each, order in orders.items() if refused.isdisjoint(each.files)}


@dataclass(frozen=True)
class _Signs:
    """What names and dates show of files that do not say that they are bills."""

    months: Mapping[Delivery, set[int]]
    habits: Set[str]
    """The names under which files come month after month."""
    running: bool

    def add_up(self, one: Delivery, other: Delivery) -> bool:
        if not _share_items(one, other):
            return True
        if _named_by_month(one) and _named_by_month(other):
            # An estimate may be saved under each month's name too, but then it has more of a name than that.
            return self.running or not (one.name.stem and _is_estimate(one, other))
        if are_in_turn(one, other) and not _is_estimate(one, other):
            return True
        habit = self._is_habit(one) and self._is_habit(other)
        if self.months[one].isdisjoint(self.months[other]):
            return one.name.version == other.name.version and (habit or _follows(one, other, self.running))
        return (habit and one.name.stem != other.name.stem) or _goes_on(one, other) or _goes_on(other, one)

    def versions_among(self, group: Sequence[Delivery]) -> Iterator[Delivery]:
        """Of files that begin in one month, those that do not add up with all the others."""
        partners = Partners(group, self._clues() if group[1:] else ())
        for at, each in enumerate(group):
            if not all(self.add_up(group[min(at, x)], group[max(at, x)]) for x in partners.of(at)):
                yield each

    def _clues(self) -> list[Clue[Delivery]]:
        """Two files of one month add up unless one of these holds."""
        unnamed = cache(lambda each: not _named_by_month(each))
        priced = cache(lambda each: not self.running and _is_priced(each))
        return [
            Clue(_item_words, lambda x: priced(x) and bool(x.lines[0].code)),
            Clue(_sizes, priced),
            Clue(_item_words, lambda x: unnamed(x) and not self._is_habit(x)),
            Clue(_item_words, unnamed, lambda x: not self._is_habit(x)),
            Clue(lambda x: product([x.name.stem], _item_words(x)), unnamed),
        ]

    def _is_habit(self, delivery: Delivery) -> bool:
        return delivery.name.stem in self.habits


def _quarters_among_months(deliveries: Sequence[Delivery]) -> list[Delivery]:
    """A quarter's file with the very items of a month's may be the sum of its months."""
    whole = {each: each.written for each in deliveries if not each.is_export and not each.spellings}
    quarters = [each for each, written in whole.items() if written and written.is_quarter]
    monthly = {each.items for each in whole if each not in quarters} if quarters else ()
    return [each for each in quarters if each.items in monthly]


def _is_estimate(one: Delivery, other: Delivery) -> bool:
    return _is_priced(one) and bool(one.lines[0].code or _same_work(one, other))


def _same_work(one: Delivery, other: Delivery) -> bool:
    """What is used differs from month to month, where the size of a piece of work stays."""
    return len(_sizes(one) & _sizes(other)) >= _MOST * len(one.lines)


def _sizes(delivery: Delivery) -> set[tuple[str, object]]:
    return {(line.description, line.quantity) for line in delivery.lines if normal_unit(line.unit) in _SIZES}


def _item_words(delivery: Delivery) -> set[str]:
    return {item.words for item in delivery.items}


def _share_items(one: Delivery, other: Delivery) -> bool:
    items = [_item_words(each) for each in (one, other)]
    return len(items[0] & items[1]) >= _MOST * min(map(len, items))


def _is_priced(delivery: Delivery) -> bool:
    quantities, prices = (np.nan_to_num(delivery.lines.numbers(name)) for name in ("quantity", "unit_price"))
    return bool(np.logical_and(quantities, prices).mean() > _MOST)


def _named_by_month(delivery: Delivery) -> bool:
    """A day in the name of a file whose rows have no dates may be the day that it was saved."""
    if not delivery.spellings:
        return bool(delivery.name.date and not delivery.name.date.has_day)
    return any(delivery.name.names_month(day) for order in ORDERS for day in delivery.days(order).values())


def _follows(one: Delivery, other: Delivery, running: bool) -> bool:
    """Whether files of different months each hold a month's days, or are dated on the same day of theirs."""
    if all(
        len(each.spellings) > 1 and min(len(each.months(order)) for order in ORDERS) == 1
        for each in (one, other)
    ):
        return True
    days = [max(each.days("day_first").values()).day for each in (one, other)]
    regular = abs(days[0] - days[1]) <= _DAYS_APART and not _is_priced(one)
    return one.name.stem == other.name.stem and (running or regular)


def _goes_on(earlier: Delivery, later: Delivery) -> bool:
    """Whether the later repeats the earlier and goes on from its last day, which may have been cut short."""
    old, new = (
        Counter((line.date, line.description, line.amount) for line in each.lines)
        for each in (earlier, later)
    )
    if old == new:
        return True
    last = max((day for day, _, _ in old if day), default=None)
    added = [day for day, _, _ in new - old]
    if last is None or not old & new or _is_priced(earlier) or any(day != last for day, _, _ in old - new):
        return False
    if not all(day and day >= last for day in added) or not any(day and day > last for day in added):
        return False
    return (
        later.items <= earlier.items or min((day - last).days for day in added if day and day > last) <= _WEEK
    )


def recurs_within(delivery: Delivery) -> bool:
    """Whether one file is a series: most of its rows are for things that come back in other months."""
    lines = delivery.lines
    known, running = lines[0].attributes, lines[0].per == "yearly"
    fewest = 2 if running or "meter" in known else _MONTHS_OF_A_HABIT
    if len({month_number(day) for day in lines.coded("date").distinct() if day}) < fewest:
        return False
    if lines.coded("to_year").distinct() != {1} or not (
        delivery.is_billed or running or not lines[0].unit_price
    ):
        return False
    # A ledger's descriptions vary, where its suppliers do not.
    ledger = "reference" in known and "supplier" in known
    things = lines.coded("@supplier" if ledger else "item").codes
    months = lines.coded("date").numbers(lambda day: month_number(day) if day else 0)
    firsts = numbered(things, months)[0]
    counts = np.bincount(things[firsts], months[firsts] > 0)
    return bool((counts[things] > 1).mean() >= _MOST)


def may_be_phases(delivery: Delivery, project: Project) -> bool:
    """Nothing shows that it holds bills, each item has one amount a month, and those run as a job's do.

    A job has suppliers too, and may be on a water main. So these signs only ask for a clearer shape.
    """
    lines = delivery.lines
    running = lines[0].per == "yearly" or project.stage == "operating"
    if running or delivery.is_billed or not (delivery.spellings and recurs_within(delivery)):
        return False
    months = lines.coded("date").numbers(lambda day: month_number(day) if day else 0)
    rows, columns = (np.unique(each, return_inverse=True)[1] for each in (lines.coded("item").codes, months))
    if len(numbered(rows, columns)[0]) < len(lines):
        return False
    amounts = np.zeros((rows.max() + 1, columns.max() + 1))
    amounts[rows, columns] = np.abs(lines.numbers("amount"))
    if delivery.supplies:
        # Heating swells and fades with the winter, but does not stop.
        return _swell_and_fade(amounts, lowest=0)
    return _swell_and_fade(amounts, lowest=_MOST) or (not lines[0].supplier and _mostly_leap(amounts))


def _swell_and_fade(amounts: NDArray[np.float64], lowest: float) -> bool:
    """The months' sums are uneven, and most of the money is in rows that never rise again after a fall."""
    steps, sums = np.diff(amounts), amounts.sum(axis=0)
    again = (np.logical_or.accumulate(steps < 0, axis=1) & (steps > 0)).any(axis=1)
    passing = ~again & (amounts.min(axis=1) <= lowest * amounts.max(axis=1))
    low = amounts <= _MOST * amounts.max(axis=1, keepdims=True)
    if low.any(axis=1).sum() < 2 and not (low[:, 0] & low[:, -1]).any():
        return False  # One item that begins, ends or is cut makes no phases.
    return bool(sums.max() > _LEAP * sums.min() and amounts[passing].sum() > _MOST * sums.sum())


def _mostly_leap(amounts: NDArray[np.float64]) -> bool:
    rows, columns = amounts.nonzero()
    billed = amounts[rows, columns]
    pairs = np.stack([billed[:-1], billed[1:]])[:, np.diff(rows) == 0]
    return bool((pairs.max(axis=0) > _LEAP * pairs.min(axis=0)).sum() > _MOST * pairs.shape[1])


def bills_or_phases() -> Ambiguous:
    return Ambiguous(
        "its costs are spread over months. Do they come back year after year, or are they paid once?",
        [("They come back", {"recurs": "yearly"}), ("They are paid once", {"recurs": "once"})],
    )
