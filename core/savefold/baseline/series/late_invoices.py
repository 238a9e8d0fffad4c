"""Monthly files whose rows are dated over several months, as the invoices that were paid in a month are."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import date
from itertools import pairwise
from operator import attrgetter
from statistics import median_low

import numpy as np

from savefold.baseline.series.delivery import Delivery, Entry, days_of
from savefold.baseline.series.frames import months_in
from savefold.baseline.series.months import first_day, last_day, month_number
from savefold.baseline.series.periods import Period, When, in_weeks, is_daily
from savefold.baseline.sources.files import Files
from savefold.common.coded import numbered
from savefold.common.frame import Frame

_HISTORY = 2
"""A file with so many times the usual rows holds its earlier months in full."""
_HABIT = 3


def in_month_of_file(tables: Mapping[Delivery, Frame[Entry]], files: Files) -> dict[Delivery, Frame[Entry]]:
    """Those files' entries, with each charge in its file's month. The rows keep their own dates."""
    by_stem: dict[str, dict[Delivery, Frame[Entry]]] = defaultdict(dict)
    for each, own in tables.items():
        if each.spellings and not any(when.end for when in own.coded("when").distinct()):
            by_stem[each.name.stem][each] = own
    found: dict[Delivery, Frame[Entry]] = {}
    for run in by_stem.values():
        if months := _months_of_files(run):
            found |= {each: _moved(run[each], month) for each, month in months.items()}
            first = min(months, key=months.__getitem__)
            files.notice(
                first.files[0],
                f"{first.label} and the monthly files after it each hold rows dated in other months. "
                "Each row counts in the month of its file.",
            )
    return found


def _months_of_files(run: Mapping[Delivery, Frame[Entry]]) -> dict[Delivery, int]:
    """Empty unless there is a file for each month, and most of them reach into other months."""
    regular = {
        each: own[own.coded("kind").test("regular".__eq__)] for each, own in run.items() if len(run) > 1
    }
    days = {each: days_of(own) for each, own in regular.items() if own}
    spans = {each: Period(min(own), max(own)) for each, own in days.items()}
    if 2 * sum(month_number(x.start) < month_number(x.end) for x in spans.values()) <= max(len(spans), 2):
        return {}
    if 2 * sum(_holds_months(regular[each]) for each in spans) > len(spans):
        return {}
    named = {each: _named_month(each, span) for each, span in spans.items()}
    months = {each: month or month_number(spans[each].end) for each, month in named.items()}
    steps = [later - month for month, later in pairwise(sorted(months.values()))]
    # Two files whose rows end in one month may well be two months' files.
    if median_low(steps) != 1 or (0 in steps and not all(named.values())) or _cover_their_days(days, spans):
        return {}
    usual = median_low(len(regular[each]) for each in spans)
    history = {
        each
        for each, span in spans.items()
        if len(regular[each]) >= _HISTORY * usual and span.length > _HISTORY
    }
    first = min(months, key=months.__getitem__)
    return {each: month for each, month in months.items() if each is not first or each not in history}


def _holds_months(entries: Frame[Entry]) -> bool:
    """Most of its rows are for items that it bills month after month, as one meter's history is."""
    items = entries.coded("item").codes
    months = np.bincount(items[numbered(items, months_in(entries))[0]])
    return bool(2 * (months[items] >= _HABIT).sum() > len(items))


def _named_month(delivery: Delivery, span: Period) -> int | None:
    """A day in a name may be when the file was made."""
    named, last = delivery.name.date, month_number(span.end)
    if named and not named.has_day and not named.is_quarter:
        return month_number(named.day_first)
    if alone := delivery.name.month_alone:
        return last + (alone - span.end.month + 6) % 12 - 6
    return None


def _cover_their_days(days: Mapping[Delivery, Mapping[date, int]], spans: Mapping[Delivery, Period]) -> bool:
    """Statements that run from one mid-month to the next, with payments every day or week, need no month."""
    if any(later.start < span.end for span, later in pairwise(sorted(spans.values()))):
        return False
    payments = sum(map(Counter, days.values()), Counter[date]())
    return is_daily(set(payments)) or bool(in_weeks(payments, spans.values()))


def _moved(entries: Frame[Entry], month: int) -> Frame[Entry]:
    first, last = first_day(month), last_day(month)
    when = entries.coded("when").map(lambda own: When(min(max(own.start, first), last)))
    moved = entries.changed(lambda x, own: Entry(x.line, x.charge._replace(start=own.start)), when=when)
    return moved.beside(date=when.map(attrgetter("start")))
