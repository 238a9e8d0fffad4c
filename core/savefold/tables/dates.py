"""Dates as people and spreadsheets spell them."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import pairwise

from savefold.common.values import DateOrder
from savefold.tables.table import Cell, text_of
from savefold.tables.words import normalise_words, word_list

_CLOCK = re.compile(r"[T ,]+\d{1,2}:\d\d.*")
_SHORT_MONTH = re.compile(r"[A-Za-z]{3}-[12]\d")
"""`Mar-26`, as spreadsheets show a month."""
_FILLERS = frozenset(("de", "of", "st", "nd", "rd", "th", "er"))
_FEWEST_STEPS = 5
_UNEVEN = 1.6
"""A monthly bill may be for 24 days or for 38."""


@lru_cache(maxsize=8192, typed=True)
def readings(cell: Cell) -> tuple[date | None, date | None]:
    """The date with the day first, and with the month first. They differ only as `01/02/2024` does."""
    if isinstance(cell, date):
        day = cell.date() if isinstance(cell, datetime) else cell
        return day, day
    text = _CLOCK.sub("", text_of(cell)[:60])
    parts = date_parts(text)
    figures = [part for part in parts if part.isdecimal()]
    found = None
    if len(parts) == 1 and figures:
        if len(text) == 8:
            found = _date(text[:4], text[4:6], text[6:])
        elif len(text) == 6 and text[:3] in ("199", "200", "201", "202", "203"):
            found = _date(text[:4], text[4:], "1")
        elif len(text) == 5 and 20_000 < int(figures[0]) < 70_000:  # A spreadsheet's day number.
            found = date(1899, 12, 30) + timedelta(int(figures[0]))
    elif len(figures) == len(parts) == 3:
        first, second, third = figures
        if len(first) == 4:
            found = _date(first, second, third)
        else:
            return _date(third, second, first), _date(third, first, second)
    elif len(figures) == len(parts) == 2 and len(figures[0]) == 4 and "-" in text:
        found = _date(figures[0], figures[1], "1")
    elif len(figures) == len(parts) == 2 and re.fullmatch(r"\d\d?[/-]20\d\d", text):
        found = _date(figures[1], figures[0], "1")
    elif len(parts) <= 4 and (months := [month for part in parts if (month := month_of(part))]):
        # `mar 3 mars 2026` begins with its weekday, where `Mar 1 to Mar 31` has no year.
        if len(figures) == 2 and (len(months) == 1 or max(map(len, figures)) == 4):
            year, day_of_month = figures if len(figures[0]) == 4 else figures[::-1]
            found = _date(year, str(months[-1]), day_of_month)
        elif len(figures) == 1 and len(parts) == 2 and (len(figures[0]) == 4 or _SHORT_MONTH.fullmatch(text)):
            found = _date(figures[0], str(months[-1]), "1")
    return found, found


def date_parts(text: str) -> list[str]:
    return [part for part in normalise_words(text).split() if part not in _FILLERS]


def named_month(text: str) -> date | None:
    """Where a month is expected. Elsewhere, `Jan 26`, `01.2026` and `2026/1` may be other things."""
    parts = [part for part in date_parts(text) if part != "m"]
    if len(parts) != 2:
        return None
    year, month = parts if parts[0].isdecimal() and len(parts[0]) == 4 else parts[::-1]
    named = month_of(month)
    plausible = re.fullmatch(r"20\d\d|[12]\d" if named else r"20\d\d", year)
    return _date(year, str(named or month), "1") if plausible else None


def month_of(word: str) -> int | None:
    return next((at for at, names in enumerate(word_list("months"), 1) if word in names), None)


def _date(year: str, month: str, day: str) -> date | None:
    try:
        full = int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 70 else 1900)
        return date(full, int(month), int(day)) if len(year) in (2, 4) and full >= 1900 else None
    except (ValueError, OverflowError):
        return None


def date_orders(cells: Iterable[Cell]) -> set[DateOrder]:
    """The orders that some date proves, as `13/02/2024` does."""
    proofs = (first for first, second in map(readings, set(cells)) if bool(first) != bool(second))
    return {"day_first" if first else "month_first" for first in proofs}


def may_have_month_first(text: str) -> bool:
    """No country that writes its dates with points puts the month first."""
    return "." not in text


def steady_order(cells: Iterable[Cell]) -> set[DateOrder]:
    """The orders under which the dates come at even steps, as a meter's bills do."""
    return {order for order, days in _both_ways(cells) if _is_steady(days)}


def monthly_order(cells: Iterable[Cell]) -> set[DateOrder]:
    """The orders under which the dates all fall on one day of their months."""
    return {
        order
        for order, days in _both_ways(cells)
        if len({day.day for day in days}) == 1 and (days[1:] or days[0].day == 1)
    }


def _both_ways(cells: Iterable[Cell]) -> list[tuple[DateOrder, Sequence[date]]]:
    both = {(first, second) for first, second in map(readings, set(cells)) if first and second}
    orders: tuple[DateOrder, ...] = ("day_first", "month_first")
    return list(zip(orders, zip(*both, strict=True), strict=False))


def _is_steady(days: Iterable[date]) -> bool:
    steps = [later - earlier for earlier, later in pairwise(sorted(days))]
    return len(steps) >= _FEWEST_STEPS and max(steps) <= _UNEVEN * min(steps)


def dates_of(cells: Iterable[Cell], order: DateOrder | None = None) -> tuple[dict[Cell, date], set[Cell]]:
    """Each spelling's date, and the spellings whose order of day and month the column does not settle."""
    both = {cell: readings(cell) for cell in set(cells)}
    orders = {order} if order else date_orders(both)
    day_first, month_first = "day_first" in orders, "month_first" in orders
    dates, unsettled = {}, set()
    for cell, (first, second) in both.items():
        # No country that writes its dates with points puts the month first.
        by_custom = not month_first and str(cell).count(".") > 1
        if first and second and first != second and day_first == month_first and not by_custom:
            unsettled.add(cell)
        elif day := (second or first) if month_first else (first or second):
            dates[cell] = day
    return dates, unsettled
