"""What a file's name and title say: its date, its version, and which other files it follows."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from savefold.baseline.series.months import first_day, last_day, month_number
from savefold.bundle.names import original_name
from savefold.common.values import DateOrder
from savefold.tables.dates import month_of, readings
from savefold.tables.words import normalise_words, word_list

_YEAR = r"(?:19[89]\d|20[0-6]\d)"
_PART_OF_A_YEAR = re.compile(rf"\bq [1-4]\b|\b{_YEAR} m \d\d\b")
_SUFFIXES = re.compile(r"(?:\.(?:[a-z]{2,4}|parquet|snappy))+(?=$|/| )", re.IGNORECASE)
_SMALLEST_STAMP = 10**8
"""Such as seconds since 1970, or a date with its time."""
_LABEL_BEFORE = 4
"""So many words before a date say what it is."""


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(word_list('bills')[kind], key=len, reverse=True))})\b")


def mentions_any(text: str, kind: str) -> bool:
    return bool(_pattern(kind).search(normalise_words(text)))


def supplies_in(text: str) -> frozenset[str]:
    """Each by the first of its names."""
    words = set(normalise_words(text).split())
    return frozenset(names[0] for names in word_list("bills")["supplies"] if words.intersection(names))


def is_credit_note(path: str, title: str) -> bool:
    text = f"{path.rpartition('/')[2]} {title}"
    return mentions_any(text, "correction") or mentions_any(text, "credit_note")


def is_only_a_credit_note(path: str, title: str) -> bool:
    """`Credit note for invoice 17` is one, and `Invoice 18, after credit note` is none."""
    for text in map(normalise_words, (*title.splitlines(), path.rpartition("/")[2])):
        credit, bill = (_pattern(kind).search(text) for kind in ("credit_note", "billed"))
        if credit or bill:
            return bool(credit and (not bill or credit.start() < bill.start()))
    return False


@cache
def _dates() -> re.Pattern[str]:
    """Over normalised words, in which every separator is one space."""
    month = "|".join(name for names in word_list("months") for name in names)
    day, number = r"(?:[0-2]?\d|3[01])", r"(?:0[1-9]|1[0-2])"
    nth = rf"{day}(?: st| nd| rd| th)?"
    return re.compile(
        rf"\b(?:(?P<day>{_YEAR} {number} [0-3]\d|{_YEAR}{number}[0-3]\d|{day} {day} {_YEAR}"
        rf"|{nth} (?:{month}) {_YEAR}|(?:{month}) {nth} {_YEAR})"
        rf"|(?P<month>{_YEAR} ?{number}|{number} {_YEAR}|{_YEAR} (?:{month})|(?:{month}) (?:{_YEAR}|[12]\d))"
        rf"|(?P<quarter>{_YEAR} q [1-4]|q [1-4] {_YEAR}))\b"
    )


class WrittenDate(NamedTuple):
    day_first: datetime.date
    month_first: datetime.date
    """The same, unless it is spelt as `01/02/2024` is."""
    has_day: bool
    is_quarter: bool = False

    def taken(self, order: DateOrder | None) -> datetime.date:
        return self.month_first if order == "month_first" else self.day_first


def _written(found: re.Match[str]) -> WrittenDate | None:
    if found["day"]:
        first, second = readings(found[0])
        one, other = first or second, second or first
        return WrittenDate(one, other, True) if one and other else None
    parts = found[0].split() if " " in found[0] else [found[0][:4], found[0][4:]]
    year = next((part for part in parts if len(part) == 4 and part.isdecimal()), f"20{parts[-1]}")
    rest = next(part for part in parts if part not in (year, "q"))
    month = month_of(rest) or int(rest) * (3 if found["quarter"] else 1)
    return WrittenDate(first := datetime.date(int(year), month, 1), first, False, bool(found["quarter"]))


def _dates_in(words: str) -> Iterator[tuple[str, WrittenDate]]:
    """Each with the words that stand before it."""
    start = 0
    for found in _dates().finditer(words):
        if written := _written(found):
            yield " ".join(words[start : found.start()].split()[-_LABEL_BEFORE:]), written
        start = found.end()


def periods_in(words: str) -> Iterator[tuple[re.Match[str], datetime.date, datetime.date]]:
    """Each day, month or quarter that normalised words name, with its first and its last day."""
    for found in _dates().finditer(words):
        if written := _written(found):
            day, month = written.day_first, month_number(written.day_first)
            first = first_day(month - 2) if found["quarter"] else day
            yield found, first, day if written.has_day else last_day(month)


def _title_dates(title: str) -> Iterator[tuple[bool, WrittenDate]]:
    """Each with whether it is a period's. When it falls due does not date a bill."""
    for line in title.splitlines():
        for label, written in _dates_in(normalise_words(line)):
            if not mentions_any(label, "not_the_date"):
                yield mentions_any(label, "period"), written


def title_date(title: str) -> WrittenDate | None:
    """The period that it names, or else its own date."""
    return max(_title_dates(title), key=lambda each: each[0], default=(False, None))[1]


def when_billed(written: WrittenDate, title: str) -> WrittenDate:
    """A quarter stands for its last month, or for its first where the bill is dated ahead."""
    dates = _title_dates(title) if written.is_quarter else ()
    own = next((each for is_period, each in dates if each.has_day and not is_period), None)
    first = month_number(written.day_first) - 2
    if own and all(month_number(day) in (first - 1, first) for day in own[:2]):
        return written._replace(day_first=first_day(first), month_first=first_day(first))
    return written


def title_number(title: str, kind: str) -> str:
    """The number that follows `Invoice no` or `Account number`."""
    labels = "|".join(r"\W*".join(map(re.escape, name.split())) for name in word_list("bills")[kind])
    found = re.search(
        rf"(?i)\b(?:{labels})[ .:#|]+((?:[a-z]{{1,8}}[-/]){{0,2}}[a-z]{{0,6}}[-/]?\d[\w/-]{{2,}})", title
    )
    return found[1] if found and not _dates().fullmatch(normalise_words(found[1])) else ""


def without_dates(text: str) -> str:
    """`Rent, March 2026` is the same item as `Rent April`."""
    words = _PART_OF_A_YEAR.sub(" ", _dates().sub(" ", normalise_words(text))).split()
    return " ".join(word for word in words if not _is_month(word))


@cache
def _month_words() -> frozenset[str]:
    # These are far more often other words.
    return frozenset(name for names in word_list("months") for name in names) - {"set", "out", "des", "ago"}


def _is_month(word: str) -> bool:
    return word in _month_words()


def _joined_to_next(found: re.Match[str]) -> str:
    """`New York` is not the new York. The word is joined to the next, so that it marks no version."""
    following = found.string[found.end() :].split()[:1]
    named = any(
        word.isalpha() and not _is_month(word) and not mentions_any(word, "billed") for word in following
    )
    return f"{found[0]}_" if named else found[0]


@dataclass(frozen=True)
class DeliveryName:
    path: str

    @cached_property
    def _words(self) -> str:
        parts = (normalise_words(original_name(part)) for part in _SUFFIXES.sub("", self.path).split("/"))
        return " ".join(_pattern("also_in_names").sub(_joined_to_next, part) for part in parts).replace(
            "_ ", ""
        )

    @cached_property
    def date(self) -> WrittenDate | None:
        """The file's own name goes before its folders, and they may hold the year: `2026/bills/march.pdf`."""
        plain = self._numbered("version").sub(" ", self._numbered("part").sub(" ", self._words))
        leaf = normalise_words(original_name(_SUFFIXES.sub("", self.path.rpartition("/")[2])))
        leaf = self._numbered("version").sub(" ", self._numbered("part").sub(" ", leaf))
        year = re.search(rf"\b{_YEAR}\b", plain)
        month = next((word for word in plain.split()[::-1] if _is_month(word)), None)
        for words in (leaf, plain, f"{month} {year[0]}" if month and year else ""):
            # A month in words is what the file is for, where a stamp beside it is when it was made.
            found = sorted(
                _dates().finditer(words), key=lambda each: (each["month"] or "0").replace(" ", "").isdecimal()
            )
            for written in filter(None, map(_written, found)):
                return written
        return None

    @cached_property
    def month_alone(self) -> int | None:
        """The month of `january.csv`, whose year is not in its path."""
        months = (month_of(word) for word in self._words.split()[::-1] if _is_month(word))
        return None if self.date else next(months, None)

    def in_year_of(self, title: str) -> WrittenDate | None:
        years = set(re.findall(rf"\b{_YEAR}\b", title))
        if not self.month_alone or len(years) != 1:
            return None
        return WrittenDate(first := datetime.date(int(years.pop()), self.month_alone, 1), first, False)

    def names_month(self, day: datetime.date) -> bool:
        """Also in ways that are too short to date a file by themselves, as `2603` and `mar` are."""
        if self.date:
            return any((each.year, each.month) == (day.year, day.month) for each in self.date[:2])
        words = self._words.split()
        return f"{day:%y%m}" in words or day.month in map(month_of, filter(_is_month, words))

    @staticmethod
    def _numbered(kind: str) -> re.Pattern[str]:
        return re.compile(rf"{_pattern(kind).pattern} (\d+|[a-f])\b(?: of \d+)?")

    @cached_property
    def part(self) -> str:
        found = self._numbered("part").search(self._words)
        return found[1].lstrip("0") or "0" if found else ""

    @cached_property
    def version(self) -> tuple[int, int]:
        """Rises with `draft`, nothing and `corrected`, and with `v1` and `v2`."""
        found = self._numbered("version").search(self._words)
        word = mentions_any(self._words, "later") - mentions_any(self._words, "earlier")
        return word, int(found[1][:9], 16 if found[1].isalpha() else 10) if found else 1

    @cached_property
    def download(self) -> int:
        """A browser numbers a file that it fetches again."""
        found = re.search(r"\((\d{1,3})\)$", _SUFFIXES.sub("", self.path))
        return int(found[1]) if found else 0

    @cached_property
    def numbers(self) -> tuple[int, ...]:
        """A later delivery has a later date or time in its name."""
        return tuple(int(word[:20]) for word in self._words.split() if word.isdecimal())

    @cached_property
    def is_stamped(self) -> bool:
        """Its numbers tell the time. Others may be a site's or a bill's."""
        return bool(self.date) or any(number >= _SMALLEST_STAMP for number in self.numbers)

    @cached_property
    def stem(self) -> str:
        """What is the same for every month and version. Numbers stay where they cannot be the month."""
        words = self._numbered("version").sub(" ", self._numbered("part").sub(" ", self._words))
        words = without_dates(_pattern("earlier").sub(" ", _pattern("later").sub(" ", words)))
        dated = self.date or self.month_alone
        short = (
            word
            for word in words.split()
            if not word.isdecimal() or (dated and not re.fullmatch(_YEAR, word))
        )
        return " ".join(short)


def undated_text(text: str) -> str:
    """A row's description as it was written, less its dates."""
    kept = set(without_dates(text).split())
    words = [
        word
        for word in text.split()
        if not (own := normalise_words(word).split()) or not kept.isdisjoint(own)
    ]
    return " ".join(words).strip(" ,-:")
