"""Takes a question apart: which costs it is about, for what time, and how it wants them grouped."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from savefold.baseline.lines import Baseline
from savefold.baseline.series.months import first_day, last_day, month_number
from savefold.baseline.series.names import periods_in
from savefold.baseline.series.periods import Period
from savefold.common.packaged import packaged_yaml
from savefold.tables.dates import month_of
from savefold.tables.words import normalise_words

TIMES = ("day", "month", "quarter", "year")
_USUAL_TOP = 10
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_BEFORE_A_TIME = r"in|for|during|from|since|between|and|to|through|until|before|after|of"
_MARK = "\0"
_PARTING = re.compile("[,;&+]")
_NAME_THE_MONTHS = "does not say which months are meant. Name them, as in `from April 2025 to March 2026`."
_REFUSED = {
    r"\b(?:go|goes|going|gone|went|is|are) (?:up|down)\b": (
        "asks for more than a sum. Ask `by month` or `by year`."
    ),
    r"\b(?:fy\b|(?:fiscal|financial) year|h [12]\b|(?:first|second) half)": _NAME_THE_MONTHS,
    r"\b(?:over|under|exceeding|at least|at most) \d+\b(?! (?:day|week|month|quarter|year))(?<!\b20\d\d)": (
        "chooses by amount, which cannot be done. Ask for the largest, as in `top 20 payments`."
    ),
    r"\b(?:second|third|fourth|fifth|\d+ (?:nd|rd|th)) (?:largest|biggest|highest|most|smallest|lowest)": (
        "asks for one place in a ranking. Ask for the ranking, as in `top 5 suppliers`."
    ),
}
"""Without them the rest of a question could be answered, but it would be another question."""


class Unanswerable(Exception):
    """Its message says why, and what could be asked instead."""


class SumRequest(NamedTuple):
    subject: str
    """The words that say which costs. It is empty for all of them."""
    periods: tuple[Period, ...] = ()
    by: str = ""
    top: int | None = None
    smallest_first: bool = False

    @property
    def is_plain(self) -> bool:
        return not (self.periods or self.by)


@cache
def _words() -> Any:
    return packaged_yaml(__package__, "question_words.yaml")


def _any_of(name: str) -> str:
    return "|".join(_words()[name].split())


def _count(word: str) -> int:
    return int(word[:6]) if word.isdecimal() else int(_words()["counts"].split().index(word)) + 1


def request_in(question: str, baseline: Baseline, latest: date | None) -> SumRequest:
    """`latest` is the last day with costs, from which `last month` and `in March` are reckoned."""
    ids = [
        token
        for raw in question.split()
        if (token := raw.strip("?!.,;:\"'")) in baseline.by_id and not token.isalnum()
    ]
    rest = " ".join(raw for raw in question.split() if raw.strip("?!.,;:\"'") not in ids)
    words = " , ".join(map(normalise_words, _PARTING.split(re.sub(r",(?= ?\d{4}\b)", "", rest))))
    described = " ".join({normalise_words(f"{line.description} {line.supplier}") for line in baseline.lines})
    own = frozenset(described.split())
    pairs = zip(["", *words.split()], words.split(), [*words.split()[1:], ""], strict=False)
    for before, word, after in pairs:
        named = word in own and (f"{before} {word}" in described or f"{word} {after}" in described)
        if word in _words()["not_a_sum"].split() and not named:
            raise Unanswerable(
                f'"{word}" asks for more than a sum. What can be answered is what something costs, in a '
                "period, by month, supplier or the like, and which are the largest."
            )
    for pattern, cause in _REFUSED.items():
        if (found := re.search(pattern, words)) and found[0] not in described:
            raise Unanswerable(f'"{found[0]}" {cause}')
    if (years := re.search(r"\b20(\d\d)/(\d\d)\b(?!/)", rest)) and int(years[2]) == int(years[1]) + 1:
        raise Unanswerable(f'"{years[0]}" {_NAME_THE_MONTHS}')
    words, periods = _periods(words, latest, own)
    suppliers = normalise_words(" ".join({line.supplier for line in baseline.lines})).split()
    words, request = _grouping(words, own, suppliers)
    if not periods and not request.by:
        return SumRequest(question)
    subject = (word for word in words.split() if word not in _words()["shaping"].split())
    return request._replace(subject=" ".join((*subject, *ids)), periods=periods)


def _grouping(words: str, own: frozenset[str], suppliers: list[str]) -> tuple[str, SumRequest]:
    groups = {word: by for by, names in _words()["groups"].items() for word in names}
    group, count = "|".join(groups), rf"\d+|{_any_of('counts')}"
    extreme = f"{_any_of('largest')}|{_any_of('smallest')}"
    words = re.sub(
        r"\b(?:by|in) (?:total )?(?:spend|spending|costs?|amount|value)\b|\bper (?:year|annum)\b", " ", words
    )
    if regular := re.search(r"\b(month|quarter)ly (?=spend|costs?|totals?|breakdown)", words):
        words = words.replace(regular[0], f"by {regular[1]} ")
    words = re.sub(rf"^who\b(?!.*\b(?:{group})\b)", "which supplier", " ".join(words.split()))
    ranked = re.search(rf"\b(?:({count}) )?({extreme})\b(?: ({count})\b)?", words)
    if (
        ranked
        and ranked[2] in own
        and not (ranked[1] or ranked[3] or re.search(rf"{ranked[2]} (?:{group})\b", words))
    ):
        ranked = None  # As in `top soil`.
    asked = list(
        re.finditer(
            rf"\b(?:by|per|each|every|which|what) (?:expense |cost )?({group})\b(?: (?:and|,) ({group})\b)?",
            words,
        )
    )
    asked = [
        found
        for found in asked
        if ranked or not re.match(r"what|(?:each|every) year|which (?:cost|line|item)", found[0])
    ]
    if ranked and not asked:
        named = sorted(re.finditer(rf"\b({group})\b()", words), key=lambda found: groups[found[1]] == "item")
        asked = named[:1]
    if ranked and (what := re.match(rf" ({group})\b()", words[ranked.end() :])) and groups[what[1]] != "item":
        asked = asked if any(groups[found[1]] == groups[what[1]] for found in asked) else [*asked, what]
    if len({groups[word] for found in asked for word in found.groups() if word}) > 1:
        raise Unanswerable("It asks for two groupings at once. Ask for one, such as `by month for Acme`.")
    if not asked and (unknown := re.search(r"\bby (\w+)", words)) and unknown[1] not in suppliers:
        raise Unanswerable(
            f"The costs cannot be grouped by {unknown[1]}. Try supplier, category, item or month."
        )
    if not asked and not ranked:
        return words, SumRequest("")
    for found in (*asked, *filter(None, (ranked,))):
        words = words.replace(found[0], " ", 1)
    by = groups[asked[0][1]] if asked else "item"
    if not ranked:
        return words, SumRequest("", by=by)
    number = ranked[1] or ranked[3]
    one = bool(asked) and not asked[0][1].endswith("s")
    top = _count(number) if number else 1 if one else _USUAL_TOP
    return words, SumRequest("", by=by, top=top, smallest_first=ranked[2] in _words()["smallest"].split())


def _periods(words: str, latest: date | None, own: frozenset[str]) -> tuple[str, tuple[Period, ...]]:
    found: list[tuple[int, Period]] = []
    for start, end, period in _spans(words, latest or date(2000, 12, 31), own):
        if _MARK not in words[start:end]:
            found.append((start, period))
            words = words[:start] + _MARK * (end - start) + words[end:]
    if not found:
        return words, ()
    if latest is None:
        raise Unanswerable("The cost lines have no dates, so nothing can be said of a period.")
    periods = [period for _, period in sorted(found)]
    words = re.sub(f"{_MARK}+", _MARK, words)
    if len(periods) == 2 and re.search(
        f"between {_MARK} and {_MARK}|{_MARK} (?:(?:to|through|until|till) )?{_MARK}", words
    ):
        first, last = periods
        # In `from January to March 2025`, January is that year's.
        years = max(0, -((month_number(last.start) - month_number(first.start)) // 12))
        periods = [
            Period(first_day(month_number(first.start) - 12 * years) if years else first.start, last.end)
        ]
    elif len(periods) == 1 and (side := re.search(f"(since|from|after|before|until|up to) {_MARK}", words)):
        start, end = (day.toordinal() for day in periods[0])
        first_, last_ = {
            "after": (end + 1, None),
            "before": (None, start - 1),
            "until": (None, end),
            "up to": (None, end),
        }.get(side[1], (start, None))
        periods = [
            Period(
                date.fromordinal(first_) if first_ else date.min,
                date.fromordinal(last_) if last_ else date.max,
            )
        ]
    return re.sub(rf"(?:\b(?:{_BEFORE_A_TIME}|till|up to) )?{_MARK}", " ", words), tuple(periods)


def _spans(words: str, latest: date, own: frozenset[str]) -> Iterator[tuple[int, int, Period]]:
    """Each time that the words name, with its place in them. The surest come first."""
    now = month_number(latest)

    def months(first: int, last: int) -> Period:
        return Period(first_day(max(first, 12)), last_day(last))

    for found, start, end in periods_in(words):
        yield *found.span(), Period(start, end)
    count = rf"\d+|{_any_of('counts')}"
    for found in re.finditer(
        rf"\b(?:the )?(?:last|past|latest|previous) (?:({count}) )?(month|quarter|year|week|day)s?\b", words
    ):
        number = max(_count(found[1]) if found[1] else 1, 1)
        if found[2] in _MONTHS_IN:
            yield *found.span(), months(now - number * _MONTHS_IN[found[2]] + 1, now)
        else:
            days = number * (7 if found[2] == "week" else 1)
            yield *found.span(), Period(date.fromordinal(max(latest.toordinal() - days + 1, 1)), latest)
    for found in re.finditer(r"\bthis (month|quarter|year)\b|\b(?:(month|year) to date|ytd)\b", words):
        yield *found.span(), months(now - now % _MONTHS_IN[found[1] or found[2] or "year"], now)
    for found in re.finditer(r"\bq ([1-4])\b", words):
        first = now - (now - 3 * (int(found[1]) - 1)) % 12
        yield *found.span(), months(first, first + 2)
    for found in re.finditer(r"\w+", words):
        led = re.search(rf"\b(?:{_BEFORE_A_TIME}) $", words[: found.start()])
        if re.fullmatch(r"(?:19|20)\d\d", found[0]) and (led or found[0] not in own):
            yield *found.span(), months(int(found[0]) * 12, int(found[0]) * 12 + 11)
        elif (month := month_of(found[0])) and (led or (len(found[0]) > 3 and found[0] not in own)):
            yield *found.span(), months(last := now - (now - month + 1) % 12, last)
