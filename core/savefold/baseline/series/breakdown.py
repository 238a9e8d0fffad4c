"""Spend by month, and by supplier, service, meter or category."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import repeat
from operator import attrgetter

from savefold.baseline.lines import Baseline, Charge, Line
from savefold.baseline.series.yearly import YearlyCost
from savefold.common.values import Value
from savefold.common.words import counted
from savefold.tables.words import normalise_words

SHOWN = ("supplier", "service", "meter", "category")
UNNAMED = "Not stated"
_LARGEST = 12


class Spend(Value):
    name: str
    total: float
    yearly_cost: float | None = None


def by_month(baseline: Baseline) -> dict[str, float]:
    days: dict[date, Decimal] = defaultdict(Decimal)
    for line in () if baseline.questions else baseline.lines:
        if line.charges:
            for charge in line.charges:
                days[charge.start] += charge.amount
        elif line.date:
            days[line.date] += line.amount
    months: dict[str, Decimal] = defaultdict(Decimal)
    for day in sorted(days):
        months[day.isoformat()[:7]] += days[day]
    return {month: float(amount) for month, amount in months.items()}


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
    year = baseline.year or YearlyCost(baseline.lines)
    weights = {charge.row: year.weight(charge) for line in baseline.lines for charge in line.charges}
    return [
        line._replace(per="yearly", to_year=weights[line.id]) if line.id in weights else line
        for line in baseline.as_read
    ]


def breakdowns(baseline: Baseline) -> dict[str, tuple[Spend, ...]]:
    """Of the dated lines, in each way that parts them."""
    dated = [] if baseline.questions else [line for line in baseline.lines if line.charges or line.date]
    found = {}
    for by in SHOWN if dated else ():
        parts = _by_category(dated, baseline) if by == "category" else dated
        if len(groups := grouped((named(line, by), line) for line in parts)) > 1:
            spends = [_spend(name, lines, bool(baseline.series)) for name, lines in groups.items()]
            spends.sort(key=lambda each: (-(each.yearly_cost or 0), -each.total, each.name))
            if len(spends) > _LARGEST + 1:
                rest = [line for each in spends[_LARGEST:] for line in groups[each.name]]
                others = counted(len(spends) - _LARGEST, "other")
                spends[_LARGEST:] = [_spend(others, rest, bool(baseline.series))]
            found[by] = tuple(spends)
    return found


def _by_category(lines: Sequence[Line], baseline: Baseline) -> Iterator[Line]:
    """A line's rows may be booked under several categories. It is then parted between them."""
    booked = {row.id: row.category for row in baseline.rows if row.category}
    for line in lines:
        categories = list(map(booked.get, map(attrgetter("row"), line.charges), repeat(""))) if booked else []
        if not baseline.year or len(set(categories)) < 2:
            yield line
            continue
        parts: dict[str, list[Charge]] = defaultdict(list)
        for category, charge in zip(categories, line.charges, strict=True):
            parts[category].append(charge)
        for category, charges in parts.items():
            amount = sum((charge.amount for charge in charges), Decimal(0))
            yield baseline.year.scaled(
                line._replace(category=category, amount=amount, charges=tuple(charges))
            )


def _spend(name: str, lines: list[Line], yearly: bool) -> Spend:
    cost = round(math.fsum(line.cost for line in lines if line.per == "yearly"), 2) if yearly else None
    return Spend(name=name, total=float(sum(line.amount for line in lines)), yearly_cost=cost)
