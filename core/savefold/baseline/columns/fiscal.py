"""Months that are named beside a fiscal year, such as `FY2026` or `2025/26`."""

import re
from calendar import month_name
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from savefold.baseline.columns.grid import Column
from savefold.baseline.series import months as numbered
from savefold.tables.dates import month_of
from savefold.tables.words import normalise_words, word_list

_YEAR = 12
_LABEL = re.compile(r"(?:fy )?(?:20)?(\d\d)(?: (?:20)?(\d\d))?")

_Month = tuple[int, int]
"""The year in which its fiscal year ends, and its place in the calendar from 0."""


@dataclass(frozen=True)
class FiscalMonths:
    years: Column
    months: Column

    @cached_property
    def _rows(self) -> list[_Month | None]:
        pairs = list(zip(self.years.texts, self.months.texts, strict=True))
        known = {pair: _month(*pair) for pair in set(pairs)}
        return [known[pair] for pair in pairs]

    @cached_property
    def _named(self) -> list[_Month]:
        return list(dict.fromkeys(filter(None, self._rows)))

    @cached_property
    def _start(self) -> int | None:
        """The first month that leaves no gap between the months, or else the one that keeps their order."""
        spans_two = any(found[2] for text in set(self.years.texts) if (found := _label(text)))
        dated = {start: [_number(each, start) for each in self._named] for start in range(spans_two, _YEAR)}
        fitting = [start for start, own in dated.items() if _are_even(sorted(own))]
        # A whole year that runs from January to December may only have been sorted so.
        ordered = [start for start in fitting if start and _are_even(dated[start])]
        for starts in (fitting, ordered):
            if len({tuple(dated[start]) for start in starts}) == 1:
                return starts[0]
        return None

    @property
    def dates(self) -> list[str]:
        """Each row's month. There are none unless the rows show when the fiscal year begins."""
        if (start := self._start) is None:
            return []
        return [numbered.month_name(_number(row, start)) if row else "" for row in self._rows]

    @property
    def notice(self) -> str:
        if self._start is None:
            return (
                f"its rows do not show when the fiscal year in `{self.years.title}` begins, so they have no "
                "dates and there is no yearly cost. Add a column with the date or the calendar year."
            )
        at, first = next((at, row) for at, row in enumerate(self._rows) if row)
        year = _number(first, self._start) // _YEAR
        return (
            f"by the order of its months, `{self.months.texts[at]}` of `{self.years.texts[at]}` is taken for "
            f"{month_name[first[1] + 1]} {year}. If that is wrong, add a column with the calendar year."
        )


def fiscal_months(columns: Sequence[Column]) -> FiscalMonths | None:
    """A month's number is not taken, as it may count from the fiscal year's start."""
    lists = word_list("bills")
    named = [(normalise_words(column.name), column) for column in columns]
    years = [
        column
        for name, column in named
        if name in lists["fiscal_years"] or (name in lists["years"] and not column.numeric)
    ]
    found = (
        FiscalMonths(each, column) for each in years for name, column in named if name in lists["months"]
    )
    return next((each for each in found if len({month for _, month in each._named}) > 1), None)


def _label(text: str) -> re.Match[str] | None:
    return _LABEL.fullmatch(normalise_words(text))


def _month(year: str, month: str) -> _Month | None:
    """`FY2026` is named for the year in which it ends."""
    label, place = _label(year), month_of(normalise_words(month))
    return (2000 + int(label[2] or label[1]), place - 1) if label and place else None


def _number(month: _Month, start: int) -> int:
    year, place = month
    return (year - (0 < start <= place)) * _YEAR + place


def _are_even(months: Iterable[int]) -> bool:
    steps = {later - earlier for earlier, later in pairwise(months)}
    return len(steps) == 1 and abs(steps.pop()) <= _YEAR / 4
