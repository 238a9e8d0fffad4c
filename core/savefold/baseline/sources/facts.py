"""Amounts stated in prose. They are cited, and never added to the total."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from savefold.baseline.lines import StatedAmount
from savefold.tables.currencies import currency_code, currency_codes, money_word, words_in
from savefold.tables.numbers import figure

MAX_FACTS_PER_FILE = 200

_NUMBER = re.compile(
    r"(?<![\d.,])\d{1,3}(?:[ \xa0\u202f]\d{3})+(?:[.,]\d+)?(?!\d)|(?<![\d.,])\d+(?:[.,]\d+)*"
)
_DIGIT = re.compile(r"\d")
_BEFORE = re.compile(r"(?:[A-Z]{0,2}\$|[€£¥₹]|\b[A-Z]{3,4}|\b[Kk]r\.?|\bRs\.?)\s?$")
_AFTER = re.compile(r"(?:,-)?\s?([^\W\d]+\.?|[$€£])(?:\s(?:de\s)?([^\W\d]+|[$€£]))?")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-ZÀ-Þ])")
_TABLE_ROW = re.compile(r"^\s*\||\S(?: {3,}|\.{4,})\S*\s*\d")


def facts_in(file: str, text: str) -> list[StatedAmount]:
    return list(islice(_facts(file, text[:2_000_000]), MAX_FACTS_PER_FILE))


def _facts(file: str, text: str) -> Iterator[StatedAmount]:
    for place, line in enumerate(text.splitlines(), 1):
        if _DIGIT.search(line) and _may_name_money(line) and not _TABLE_ROW.search(line[:300]):
            for sentence in SENTENCE_END.split(line):
                yield from _amounts(sentence, file, place)


def _may_name_money(line: str) -> bool:
    """Much quicker than reading each number, and most lines of a report name none."""
    return any(map(_names_currency, line.split()))


@lru_cache(1 << 15)
def _names_currency(text: str) -> bool:
    return any(money_word(word) or word.upper() in currency_codes() for word in words_in(text))


def _amounts(sentence: str, file: str, place: int) -> Iterator[StatedAmount]:
    for found in _NUMBER.finditer(sentence):
        before = _BEFORE.search(sentence[max(found.start() - 6, 0) : found.start()])
        sign = before[0] if before and money_word(before[0].strip(". \xa0").lower()) else ""
        after = _AFTER.match(sentence, found.end())
        words = [word for word in (after.groups() if after else ()) if word]
        for count in range(len(words), -1, -1):
            written = f"{sign}{found[0]} {' '.join(words[:count])}"
            if (amount := figure(written)) and amount.currency:
                currency = currency_code(amount.currency)
                if amount.mark == "?" and not count > 1 and "." in found[0]:
                    amount = figure(written, ",") or amount
                cited = sentence[max(found.start() - 200, 0) : found.end() + 200].strip()
                yield StatedAmount(
                    text=cited, amount=float(amount.value), currency=currency, file=file, line=place
                )
                break
