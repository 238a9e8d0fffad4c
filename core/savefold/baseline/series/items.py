"""What a row is a charge for, whichever month and invoice it stands in."""

from collections.abc import Set
from functools import lru_cache
from typing import NamedTuple

from savefold.baseline.lines import ChargeKind, Line
from savefold.baseline.series.names import mentions_any, without_dates
from savefold.tables.words import normalise_words, word_list


class Item(NamedTuple):
    """What stays the same from month to month: the meter, or the supplier and what was bought."""

    supplier: str = ""
    meter: str = ""
    words: str = ""
    unit: str = ""

    @property
    def key(self) -> str:
        """As one text, for a column."""
        return "\0".join([each.replace("\0", " ") for each in self])

    @classmethod
    def with_key(cls, key: str) -> "Item":
        return cls._make(key.split("\0"))


def differ(one: Set[str], other: Set[str]) -> bool:
    """Whether both state their meters, supplies or the like, and share none."""
    return bool(one and other) and one.isdisjoint(other)


def own_words(line: Line) -> str:
    """A row's description, less its invoice's and its meter's numbers."""
    text, known = line.description, line.attributes
    for number in (known.get("reference"), known.get("meter")):
        if number and number in text and (len(number) > 2 or number == text):
            text = text.replace(number, " ")
    return text


@lru_cache(maxsize=1 << 16)
def _item(supplier: str, meter: str, text: str, unit: str) -> Item:
    """A description may be made of several columns, in any order, with the supplier's or without."""
    supplier = normalise_words(supplier)
    words = set(without_dates(text).split()) - set(supplier.split())
    return Item(supplier, meter, " ".join(sorted(words)), unit)


def item_of(line: Line) -> Item:
    if line.charges:
        return Item(meter=line.id)
    known = line.attributes
    return _item(known.get("supplier", ""), known.get("meter", ""), own_words(line), line.unit)


@lru_cache(maxsize=1 << 16)
def kind_of(description: str) -> ChargeKind:
    if mentions_any(description, "correction"):
        return "correction"
    return "purchase" if mentions_any(description, "purchase") else "regular"


def is_worded_as_regular(text: str) -> bool:
    """As rent or a subscription is."""
    words = f" {normalise_words(text)} "
    return any(f" {each} " in words for each in word_list("payments")["regular"])
