"""Finds the columns that are headed by months or quarters, and the words that speak for them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.labels import is_total
from savefold.baseline.series.months import month_number
from savefold.baseline.series.names import periods_in
from savefold.tables.dates import month_of, named_month, readings
from savefold.tables.numbers import figure
from savefold.tables.table import text_of
from savefold.tables.words import normalise_words

YEAR = 12
_YEARS = re.compile(r"\b(20\d\d)(?: (\d\d)\b)?")
_QUARTER = re.compile(r"\bq ([1-4])\b")


class MonthColumn(NamedTuple):
    column: Column
    month: int
    """As `month_number` counts it. Where the header has no year, the table's first year is 0."""
    length: int
    """3 for a quarter."""
    measure: str
    """What else its header says, such as `Budget` or `kWh`."""

    @property
    def has_year(self) -> bool:
        return self.month > 100 * YEAR


def month_columns(grid: Grid) -> dict[str, list[MonthColumn]]:
    """By measure, those that follow each other. `Mar 2025` beside `Mar 2026` is a comparison."""
    # A year that stands over all the months may be a fiscal one, so it counts as a part of the title.
    own_years = len({year for column in grid.columns for year in years_in(column.group)}) > 1
    for month_first in (False, True):
        found = [each for column in grid.columns if (each := _headed(column, month_first, own_years))]
        shortest = min((each.length for each in found), default=0)
        by_measure = defaultdict(list)
        for each in found:
            if each.length == shortest:
                by_measure[each.measure].append(each)
        runs = {measure: _with_years(run) for measure, run in by_measure.items()}
        if any(map(_follow_each_other, runs.values())):
            return runs
    return {}


def _headed(column: Column, month_first: bool, own_years: bool) -> MonthColumn | None:
    group = normalise_words(column.group)
    group = group if own_years or any(map(month_of, group.split())) else _YEARS.sub("", group)
    if not column.name.isdecimal() and (
        day := readings(column.name)[month_first] or named_month(column.name)
    ):
        return MonthColumn(column, month_number(day), 1, _YEARS.sub("", group).strip())
    words = f"{group} {normalise_words(column.name)}"
    for found, first, last in periods_in(words):
        length = month_number(last) - month_number(first) + 1
        return MonthColumn(column, month_number(first), length, " ".join(words.replace(found[0], "").split()))
    months = [word for word in words.split() if month_of(word)]
    if len(months) == 1:
        measure = " ".join(word for word in words.split() if word not in months)
        return MonthColumn(column, (month_of(months[0]) or 1) - 1, 1, measure)
    if quarter := _QUARTER.search(words):
        return MonthColumn(column, 3 * int(quarter[1]) - 3, 3, " ".join(_QUARTER.sub("", words).split()))
    return None


def _with_years(run: Sequence[MonthColumn]) -> list[MonthColumn]:
    """A month without a year is the next of its name after the one on its left."""
    dated = [run[0]]
    for each in run[1:]:
        before = dated[-1].month
        dated.append(
            each if each.has_year else each._replace(month=before + 1 + (each.month - before - 1) % YEAR)
        )
    return dated


def _follow_each_other(run: Sequence[MonthColumn]) -> bool:
    steps = [later - month for month, later in pairwise(sorted(each.month for each in run))]
    return bool(steps) and min(steps) == median_low(steps) == run[0].length and max(steps) < YEAR


def years_in(text: str) -> set[int]:
    """`2025/26` names two."""
    found = set()
    for year, next_one in _YEARS.findall(normalise_words(text)):
        found |= {int(year), *([int(year) + 1] if next_one == f"{(int(year) + 1) % 100:02}" else [])}
    return found


def names_of(grid: Grid) -> list[str]:
    """What speaks for the whole table, the nearest first."""
    table = grid.table
    folders = (table.member or table.file).split("/")[::-1]
    return [*grid.titles[::-1], grid.columns[0].name, table.sheet or "", *folders]


def only_year(grid: Grid) -> str:
    """The one year that the table's names give. With a month beside it, that may be when it was billed."""
    words = normalise_words(" ".join(names_of(grid)))
    years = years_in(words)
    return str(min(years)) if len(years) == 1 and not any(periods_in(words)) else ""


def headings(grid: Grid, months: Sequence[MonthColumn]) -> Iterator[str]:
    """For each row, the last one above it that has a single cell, and that under no month."""
    heading = ""
    for at, row in enumerate(grid.rows):
        texts = list(filter(None, map(text_of, row)))
        if len(texts) == 1 and not any(each.column.texts[at] for each in months):
            # A meter without bills is no heading. One has an empty row or the header beside it.
            around = [*grid.rows[at - 1 : at], *grid.rows[at + 1 : at + 2]] if at else [()]
            if any(not any(map(figure, each)) for each in around) or is_total(grid.label(at - 1)):
                heading = texts[0]
        yield heading
