"""A stretch of time that is written in one piece, such as `1 to 31 March 2026` or `Q1 2026`."""

import re
from functools import cache, lru_cache
from itertools import chain

from savefold.tables.dates import date_parts, may_have_month_first, month_of, readings
from savefold.tables.words import normalise_words, word_list

_LONGEST = 80


@lru_cache(maxsize=8192)
def span_of(text: str) -> tuple[str, str] | None:
    """Its first and its last day or month, each spelt as a date. The order of day and month is left open."""
    if len(text) > _LONGEST:
        return None
    text = _opening().sub("", re.sub(r"\(.*\)$|T\d\d:[\d:.]+Z?", "", text)).strip()
    splits = ((text[: cut.start()], text[cut.end() :]) for cut in _between().finditer(text))
    ends = (_ends(first.strip(), last.strip(), whole=text) for first, last in splits)
    return _part_of_a_year(text) or next(filter(None, ends), None)


@cache
def _opening() -> re.Pattern[str]:
    return re.compile(rf"(?i)^(?:{'|'.join(word_list('bills')['period_start'])})\s+")


@cache
def _between() -> re.Pattern[str]:
    return re.compile(rf"(?i)[-–—−~→/]|\.\.|\s(?:{'|'.join(word_list('bills')['period_end'])}|al?|à)\s")


def _part_of_a_year(text: str) -> tuple[str, str] | None:
    words = " ".join(date_parts(text))
    for kind, months in (("quarters", 3), ("half_years", 6)):
        name = f"(?:{'|'.join(word_list('bills')[kind])})"
        nth = rf"(?:{name} ([1-{12 // months}])|([1-{12 // months}]) {name})"
        if found := re.fullmatch(rf"{nth} ((?:20)?\d\d)|(20\d\d) {nth}", words):
            number, year = sorted(filter(None, found.groups()), key=len)
            last = int(number) * months
            return f"20{year[-2:]}-{last - months + 1:02}", f"20{year[-2:]}-{last:02}"
    return None


def _ends(first: str, last: str, whole: str) -> tuple[str, str] | None:
    start, end = date_parts(first), date_parts(last)
    if len(start) == len(end) and _in_order(first, last):
        return first, last
    if not start or any(readings(whole)):
        return None
    # What both ends share is written once: `Mar 1-31, 2026`, `1-31 Mar 2026`, `Dec 15 to Jan 14, 2026`.
    if month_of(start[0]) and not any(map(month_of, end)):
        end = [start[0], *end]
    if len(start) >= len(end) or not re.fullmatch(r"(?:20)?\d\d", end[-1]) or re.match(r"\d{4}", last):
        return None
    join = ("." if "." in last else "/").join
    shares_its_month = len(end) - len(start) > 1
    years = [end[-1]] if shares_its_month else [end[-1], f"{int(end[-1]) - 1:02}"]
    firsts = (join([*start, *end[len(start) : -1], year]) for year in years)
    return next(((each, join(end)) for each in firsts if _in_order(each, join(end))), None)


def _in_order(first: str, last: str) -> bool:
    if len(first) == len("45000") and first.isdecimal():  # Two readings of a meter, and no days' numbers.
        return False
    pairs = list(zip(readings(first), readings(last), strict=True))[: 2 if may_have_month_first(last) else 1]
    return any(start and end and start <= end for start, end in pairs)


def span_in(line: str) -> tuple[str, str] | None:
    """The one that follows a label such as `Billing period:`, in a line above a table."""
    words = line.replace("|", " | ").split()[:60]
    for at in range(len(words)):
        if _ends_in_a_label(" ".join(words[: at + 1])):
            rest = [word for word in words[at + 1 :] if word != "|"]
            texts = (" ".join(rest[:count]).strip(" :,.") for count in range(9, 0, -1))
            if found := next(filter(None, map(span_of, texts)), None):
                return found
    return None


def _ends_in_a_label(text: str) -> bool:
    """`Contract period` and `Discount valid from` do not say what a bill pays for."""
    lists, label = word_list("bills"), normalise_words(re.split(r"[\d|,;]|\s[-–]\s", text)[-1]).split()
    known = chain(lists["period"], lists["period_words"], lists["billed"], *lists["supplies"])
    return bool(label) and label[-1] in lists["period"] and set(label) <= set(known)
