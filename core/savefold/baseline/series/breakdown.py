"""Spend by month, and by supplier, service, meter or category."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from operator import attrgetter

from savefold.baseline.lines import Baseline, Charge, Line, Spend
from savefold.baseline.series.frames import charges_of, months_in
from savefold.baseline.series.months import month_name, month_number
from savefold.baseline.series.yearly import YearlyCost
from savefold.common.coded import numbered
from savefold.common.frame import Groups
from savefold.common.words import counted
from savefold.tables.words import normalise_words

SHOWN = ("supplier", "service", "meter", "category")
UNNAMED = "Not stated"
_LARGEST = 12


def by_month(baseline: Baseline) -> dict[str, float]:
    lines = () if baseline.questions else baseline.lines
    days: dict[date, Decimal] = defaultdict(Decimal)
    for line in lines:
        if line.date and not line.charges:
            days[line.date] += line.amount
    months: dict[int, Decimal] = defaultdict(Decimal)
    for day, amount in days.items():
        months[month_number(day)] += amount
    if lasting := [line for line in lines if line.charges]:
        for _, month, amount in _monthly_sums(Groups.whole(charges_of(lasting).frame)):
            months[month] += amount
    return {month_name(month): float(months[month]) for month in sorted(months)}


def each_by_month(lines: Sequence[Line]) -> list[dict[str, float]]:
    """Of lines that have charges."""
    found: list[dict[str, float]] = [{} for _ in lines]
    for at, month, amount in _monthly_sums(charges_of(lines)) if lines else ():
        found[at][month_name(month)] = float(amount)
    return found


def _monthly_sums(charges: Groups[Charge]) -> Iterator[tuple[int, int, Decimal]]:
    """Each with its group and its month."""
    parts = Groups.by(charges.frame, charges.owners, months_in(charges.frame))
    owners, months = charges.owners[parts.origins[parts.starts]], months_in(parts.firsts)
    return zip(owners.tolist(), months.tolist(), parts.exact_sums("amount"), strict=True)


def named(line: Line, by: str) -> str:
    """A line's supplier, service, category or the like. A cloud's provider is its supplier."""
    if by == "category":
        return line.category
    return line.attributes.get(by) or (line.attributes.get("provider", "") if by == "supplier" else "")


def grouped(lines: Iterable[tuple[str, Line]]) -> dict[str, list[Line]]:
    """By name. Names that differ only in case or punctuation are one, under their commonest spelling."""
    spellings: dict[str, list[Line]] = defaultdict(list)
    for name, line in lines:
        spellings[name].append(line)
    first: dict[str, str] = {}
    groups: dict[str, list[Line]] = defaultdict(list)
    for name in sorted(spellings, key=lambda name: (-len(spellings[name]), name)):
        groups[first.setdefault(normalise_words(name) or name, name or UNNAMED)] += spellings[name]
    return groups


def scaled_rows(baseline: Baseline) -> Sequence[Line]:
    """The baseline as it was read, with each row of a series scaled as it counts in the yearly cost."""
    if not baseline.rows:
        return baseline.lines
    year = baseline.year or YearlyCost([line for line in baseline.lines if line.charges])
    weights = dict(zip(map(attrgetter("row"), year.charges.frame), year.weights.tolist(), strict=True))
    return [
        line._replace(per="yearly", to_year=weights[line.id]) if line.id in weights else line
        for line in baseline.as_read
    ]


def breakdowns(baseline: Baseline) -> dict[str, tuple[Spend, ...]]:
    """Of the dated lines, in each way that parts them."""
    dated = [] if baseline.questions else [line for line in baseline.lines if line.charges or line.date]
    found = {}
    for by in SHOWN if dated else ():
        parts = _by_category(dated, baseline.year) if by == "category" and baseline.year else dated
        if len(groups := grouped((named(line, by), line) for line in parts)) > 1:
            spends = [_spend(name, lines, bool(baseline.series)) for name, lines in groups.items()]
            spends.sort(key=lambda each: (-(each.yearly_cost or 0), -each.total, each.name))
            if len(spends) > _LARGEST + 1:
                rest = [line for each in spends[_LARGEST:] for line in groups[each.name]]
                others = counted(len(spends) - _LARGEST, "other")
                spends[_LARGEST:] = [_spend(others, rest, bool(baseline.series))]
            found[by] = tuple(spends)
    return found


def _by_category(lines: Sequence[Line], year: YearlyCost) -> Iterator[Line]:
    """A line's rows may be booked under several categories. It is then parted between them."""
    charges, lasting = year.charges, [line for line in lines if line.charges]
    categories = charges.frame.coded("category")
    firsts, codes = numbered(charges.owners, categories.codes)
    parted: dict[str, list[Line]] = defaultdict(list)
    if len(firsts) > len(charges):
        groups = Groups.by(charges.frame, codes)
        sums = zip(
            charges.owners[firsts].tolist(), categories.at(firsts), groups.exact_sums("amount"), strict=True
        )
        parts = [lasting[at]._replace(category=category, amount=amount) for at, category, amount in sums]
        for part in year.scaled(parts, groups):
            parted[part.id].append(part)
    for line in lines:
        yield from parted[line.id] if parted[line.id][1:] else (line,)


def _spend(name: str, lines: list[Line], yearly: bool) -> Spend:
    cost = round(math.fsum(line.cost for line in lines if line.per == "yearly"), 2) if yearly else None
    return Spend(name=name, total=float(sum(line.amount for line in lines)), yearly_cost=cost)
