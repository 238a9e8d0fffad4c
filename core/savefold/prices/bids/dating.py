"""When a tab's prices were agreed: by a column, a title or the file's name."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date

from savefold.baseline.reading import Ambiguous
from savefold.common.values import DateOrder
from savefold.common.words import listed
from savefold.prices.bids.tender import PriceInstructions, has_phrase
from savefold.tables.dates import dates_of, readings
from savefold.tables.table import Cell

_MONTH = r"[^\W\d_]{3,10}\.?"
_SPELLINGS = (
    re.compile(
        r"(?<!\d)(?:\d{4}([-/. _])\d\d?\1\d\d?|\d\d?([-/._])\d\d?\2(?:\d{4}|\d\d)|(?:19|20)\d{6})(?!\d)"
    ),
    re.compile(rf"(?<!\d)\d\d?(?:st|nd|rd|th|\.)?[ _-]{_MONTH},?[ _-]\d{{4}}(?!\d)"),
    re.compile(rf"{_MONTH}[ _-]\d\d?(?:st|nd|rd|th)?,?[ _-]\d{{4}}(?!\d)"),
    re.compile(rf"{_MONTH}[ _-]\d{{4}}(?!\d)|(?<![\d-])(?:19|20)\d\d-[01]\d(?![\d-])"),
)
"""The more exact come first."""


def _spelt_in(text: str) -> list[str]:
    for spelling in _SPELLINGS:
        found = (match[0].replace("_", "-") for match in spelling.finditer(text))
        if dates := [each for each in found if any(readings(each))]:
            return dates
    return []


def order_by_name(unsettled: Collection[Cell], file: str) -> DateOrder:
    """A date in the file's name shows whether the day or the month comes first."""
    named = set(dates_of(_spelt_in(file))[0].values())
    orders: tuple[DateOrder, ...] = ("day_first", "month_first")
    fitting = [each for each in orders if named & set(dates_of(unsettled, each)[0].values())]
    if len(fitting) == 1:
        return fitting[0]
    example = min(map(str, unsettled))
    raise Ambiguous(
        f"{example!r} could have either the day or the month first. Which is it?",
        [
            (f"It is {day}", {"date_order": order})
            for order, day in zip(orders, readings(example), strict=True)
        ],
    )


def settled(spellings: Collection[str], file: str, costs: PriceInstructions) -> Mapping[Cell, date]:
    """Each spelling's date."""
    dates, unsettled = dates_of(spellings, costs.date_order)
    return dates_of(spellings, order_by_name(unsettled, file))[0] if unsettled else dates


def file_date(file: str, titles: Sequence[str], costs: PriceInstructions) -> tuple[date | None, str]:
    """The date and where it stands. A title's bare date comes last, as it is often the day of printing."""
    for place, texts in _places(file, titles):
        spelt = [each for text in texts for each in _spelt_in(text)]
        days = sorted(set(settled(spelt, file, costs).values()))
        if len(days) > 1:
            raise Ambiguous(
                f"{place} has several dates: {listed(list(map(str, days)))}. When were its prices agreed?",
                [(f"On {day}", {"date": day}) for day in days],
            )
        if days:
            return days[0], place
    return None, ""


def _places(file: str, titles: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
    yield "its title", [text for text in titles if has_phrase(text, "opening")]
    yield "its name", [posixpath.basename(file)]
    yield "its title", titles
    yield "its folder's name", [posixpath.dirname(file)]
