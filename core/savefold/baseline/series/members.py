"""Which files are bills that add up, and not versions of an estimate that happen to hold dates."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise

from savefold.baseline.reading import Reading
from savefold.baseline.series.delivery import Delivery, date_order_of, deliveries_in, item_of
from savefold.baseline.series.months import month_number
from savefold.bundle.data import Project
from savefold.common.values import DateOrder

_MOST = 0.5
_MONTHS_OF_A_HABIT = 3


def bills_among(by_file: Mapping[str, Reading], project: Project) -> dict[Delivery, DateOrder | None]:
    """Each with the order of its days and months, where that is known."""
    planned = "stage" in project.model_fields_set and project.stage in ("estimate", "quoted")
    running = project.recurs == "yearly" or project.stage == "operating"
    found = list(deliveries_in(by_file))
    refused = {
        file
        for each in found
        if each.is_estimate or (planned and not running and not each.is_billed)
        for file in each.files
    }
    orders = date_order_of([each for each in found if refused.isdisjoint(each.files)])
    months = {each: each.months(order or "day_first") for each, order in orders.items() if not each.is_billed}
    unsure = sorted(months, key=lambda each: (min(months[each]), each.label))
    by_month = defaultdict(list)
    for each in unsure:
        by_month[min(months[each])].append(each)
    pairs = [*pairwise(unsure), *(pair for group in by_month.values() for pair in combinations(group, 2))]
    stems = Counter(stem for stem, _ in {(each.name.stem, min(months[each])) for each in unsure})
    for one, other in pairs:
        if _may_be_versions(
            one,
            other,
            months,
            running or min(stems[one.name.stem], stems[other.name.stem]) >= _MONTHS_OF_A_HABIT,
        ):
            refused |= {*one.files, *other.files}
    return {each: order for each, order in orders.items() if refused.isdisjoint(each.files)}


def _may_be_versions(
    one: Delivery, other: Delivery, months: Mapping[Delivery, set[int]], running: bool
) -> bool:
    """For two files of which nothing says that they are bills."""
    items = [{item[2] for item in each.items} for each in (one, other)]
    if len(items[0] & items[1]) < _MOST * min(map(len, items)):
        return False
    named = all(
        any(map(each.name.names_month, each.days(order).values()))
        for each in (one, other)
        for order in ("day_first",)
    )
    priced = all(
        2 * sum(bool(line.quantity and line.unit_price) for line in each.lines) > len(each.lines)
        for each in (one, other)
    )
    if named and not any(
        each.name.date and each.name.date.has_day and not each.spellings for each in (one, other)
    ):
        return priced and not running and bool(one.lines[0].code)
    if months[one].isdisjoint(months[other]):
        spread = all(len(each.spellings) > 1 and len(months[each]) == 1 for each in (one, other))
        undated_rows = not (one.spellings and other.spellings)
        return one.name.version != other.name.version or not (
            running or (spread if priced else not undated_rows)
        )
    rows = [
        Counter((line.attributes.get("date"), line.description, line.amount) for line in each.lines)
        for each in (one, other)
    ]
    if rows[0] == rows[1]:
        return False
    # An export that has only grown is a later delivery. So might a priced estimate be, but that is asked.
    grown = (rows[0] <= rows[1] or rows[1] <= rows[0]) and one.spellings.keys() != other.spellings.keys()
    return not (
        running and one.name.stem != other.name.stem and one.name.version == other.name.version and not priced
    ) and (priced or not grown)


def recurs_within(delivery: Delivery, running: bool) -> bool:
    """Whether one file is a series: most of its rows are for things that come back in other months."""
    lines = delivery.lines
    known = lines[0].attributes
    fewest = 2 if running or "meter" in known else _MONTHS_OF_A_HABIT
    if len({month_number(day) for day in {line.date for line in lines} if day}) < fewest:
        return False
    if any(line.to_year != 1 for line in lines) or not (
        delivery.is_billed or running or not lines[0].unit_price
    ):
        return False
    # A ledger's descriptions vary, where its suppliers do not.
    ledger = "reference" in known and "supplier" in known
    things: Sequence[object] = [line.supplier if ledger else item_of(line) for line in lines]
    dated = {(thing, line.date) for thing, line in zip(things, lines, strict=True)}
    months = Counter(thing for thing, _ in {(thing, month_number(day)) for thing, day in dated if day})
    return sum(months[thing] > 1 for thing in things) >= _MOST * len(lines)
