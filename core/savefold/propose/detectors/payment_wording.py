"""What the wording of two payments of one amount says about whether both are due."""

import re
from collections import Counter
from functools import cache

from savefold.baseline.lines import Line
from savefold.baseline.payees import reference_of
from savefold.tables.dates import month_of
from savefold.tables.words import normalise_words, word_list

_CENTURY = re.compile(r"^(?:20(?=\d\d$)|0+)")


def wording_of(row: Line) -> frozenset[str]:
    return frozenset(_text(row).split())


def names_a_month(row: Line) -> bool:
    return any(map(month_of, wording_of(row)))


def worded_alike(one: Line, other: Line) -> bool:
    """One may have words added, such as `reminder`."""
    return _nested(_words(one), _words(other))


def for_different_parts(one: Line, other: Line) -> bool:
    return not _nested(_marks(one), _marks(other)) or one.quantity != other.quantity


def booked_differently(one: Line, other: Line) -> bool:
    booked = {(each.category, *map(each.attributes.get, ("section", "account"))) for each in (one, other)}
    comparable = one.source.file == other.source.file or _is_composed(one) == _is_composed(other)
    return comparable and (len(booked) > 1 or not worded_alike(one, other))


def worded_as_fees(first: Line, row: Line) -> bool:
    """As rent or instalments, and not for one and the same month."""
    one_month = _marks(first) == _marks(row) and names_a_month(row)
    return not one_month and bool(_regular().search(normalise_words(f"{row.description} {row.category}")))


@cache
def _regular() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(word_list('payments')['regular'])})\b")


def _is_composed(row: Line) -> bool:
    """A file with no description has one made of its other columns."""
    return bool(row.category) and row.category in row.description


def _text(row: Line) -> str:
    text = row.description.replace(row.supplier, "")
    if len(reference := reference_of(row)) > 2:
        text = text.replace(reference, "")
    return normalise_words(text)


def _words(row: Line) -> Counter[str]:
    return Counter(_text(row).split())


def _marks(row: Line) -> Counter[str]:
    """Numbers and months tell parts and periods apart, where an added `reminder` or `copy` does not."""
    ordinals = word_list("payments")["ordinals"]
    words = list(_words(row).elements())
    numbers = (_CENTURY.sub("", word) for word in words if word.isdecimal() or word in ordinals)
    return Counter([*numbers, *(str(month) for month in map(month_of, words) if month)])


def _nested(one: Counter[str], other: Counter[str]) -> bool:
    return one <= other or other <= one
