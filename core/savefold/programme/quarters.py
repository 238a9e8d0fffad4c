"""Quarters as people write them, as numbers that can be compared."""

import re
from collections.abc import Iterable

from savefold.bundle.data import Initiative
from savefold.common.problems import Question
from savefold.common.text import plain

_MARK = r"(?:quarter|qtr|kvartal|kv|q|k)\.?"
_YEAR = r"(?:fy ?|')?(?P<year>(?:19|2\d)\d\d|\d\d)"
_FULL_YEAR = r"(?P<year>(?:19|2\d)\d\d)"
_GAP = r"[ ,/._–-]"
_BEFORE, _AFTER = rf"{_MARK} ?(?P<quarter>[1-4])", rf"(?P<quarter>[1-4])(?:\.|st|nd|rd|th)? ?{_MARK}"
_SPELLINGS = (
    # Without a year, a programme may count its quarters on past the fourth.
    rf"(?:{_MARK} ?)?(?P<quarter>0?[1-9]|1\d|20)(?:\.0)?",
    _AFTER,
    rf"{_YEAR}{_GAP}*{_BEFORE}",
    rf"{_YEAR}{_GAP}+{_AFTER}",
    rf"{_BEFORE}(?:{_GAP}+|(?=fy|')){_YEAR}",
    rf"{_BEFORE}{_FULL_YEAR}",
    rf"{_AFTER}{_GAP}*{_YEAR}",
)
_FIRST_YEAR = 1900


def read_quarters(initiatives: Iterable[Initiative], questions: list[Question]) -> dict[str, int]:
    """By initiative, counted so that the next quarter is one more."""
    read = [(item, _parse(item.quarter)) for item in initiatives if item.quarter and item.quarter.strip()]
    years = {parsed[0] for _, parsed in read if parsed and parsed[0]}
    only_year, quarters = min(years, default=0), {}
    for item, parsed in read:
        if parsed and (parsed[0] or len(years) <= 1):
            quarters[item.id] = (parsed[0] or only_year) * 4 + parsed[1] - 1
            continue
        cause = "has no year, and the others lie in several years" if parsed else "cannot be read"
        message = (
            f"{item.concept_file}: the quarter `{str(item.quarter)[:60]}` {cause}. "
            f"Write it like `{only_year or 2027}-Q3`."
        )
        questions.append(Question(message=message, file=item.concept_file))
    return quarters


def quarter_name(quarter: int) -> str:
    year, part = divmod(quarter, 4)
    return f"{year}-Q{part + 1}" if year >= _FIRST_YEAR else f"Q{quarter + 1}"


def _parse(text: str) -> tuple[int, int] | None:
    """The year, or 0 where there is none, and the quarter."""
    for spelling in _SPELLINGS:
        if found := re.fullmatch(spelling, plain(text)):
            year = found.groupdict().get("year") or "0"
            return int(year) + (2000 if len(year) == 2 else 0), int(found["quarter"])
    return None
