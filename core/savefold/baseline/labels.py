"""What the words on a row say about it. Arithmetic has the last word."""

import re
import string
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from savefold.tables.currencies import money_word
from savefold.tables.frequency import without_period
from savefold.tables.table import BLOCK
from savefold.tables.words import normalise_words, word_list

ADD_ONS = ("tax", "contingency", "markup")
_TELLING = (
    *ADD_ONS,
    "total",
    "credit",
    "refund",
    "balance",
    "payment",
    "statistic",
    "of_which",
    "option",
    "optional",
    "rate",
    "income",
    "result",
)

_NOT_WORDS = (string.punctuation + string.digits).encode()
_WORDS_ONLY = bytes.maketrans(_NOT_WORDS, b" " * len(_NOT_WORDS))
_FIGURES = re.compile(r"[\d%#]+ ?")
_LOSS = re.compile(r"\b(income|earnings|profit) (?:loss|expense)\b|\bloss (?=income|earnings|profit)")


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(word_list('rows')[kind], key=len, reverse=True))})\b")


@lru_cache(maxsize=4096)
def says(label: str, kind: str) -> bool:
    return bool(_pattern(kind).search(normalise_words(label)))


def starts(label: str, kind: str) -> bool:
    return bool(_pattern(kind).match(_LOSS.sub(r"\1", normalise_words(label)).removeprefix("total ")))


def bounds(label: str, kind: str) -> bool:
    """Whether the label starts or ends with such a word, figures apart."""
    text = _FIGURES.sub("", normalise_words(label)).strip()
    return any(not found.start() or found.end() == len(text) for found in _pattern(kind).finditer(text))


def only_says(label: str, *kinds: str) -> bool:
    return any(says(label, kind) for kind in kinds) and not own_words(label, *kinds)


def own_words(label: str, *kinds: str) -> set[str]:
    """What is left of a label without figures, currencies, fillers and the words of these kinds."""
    text = normalise_words(label)
    for kind in kinds:
        text = _pattern(kind).sub("", text)
    dull = {*word_list("rows")["fillers"], *word_list("headers")["with_or_without"]}
    return {
        word for word in text.split() if word not in dull and not word.isdecimal() and not money_word(word)
    }


@lru_cache(maxsize=4096)
def is_total(label: str) -> bool:
    return says(label, "total") and not says(label, "not_total")


@lru_cache(maxsize=4096)
def is_plain_total(label: str) -> bool:
    """`Total excl. VAT` is; `Total cleaning` may be a service."""
    return is_total(label) and not own_words(label, "total", *ADD_ONS)


def is_final_total(label: str) -> bool:
    """It says that it is of everything, as `Total per month` does and `Subtotal` does not."""
    return is_plain_total(without_period(label)) and not says(label, "partial")


def is_like_income(label: str) -> bool:
    return bounds(label, "inflow") and not any(says(label, kind) for kind in ("outflow", "tax", "charge"))


def is_payment(label: str) -> bool:
    return says(label, "payment") and not own_words(label, "payment", "reduction")


@lru_cache(maxsize=4096)
def add_on(label: str, loosely: bool = False) -> str:
    """`tax`, `markup`, `contingency` or nothing. `Overhead sign` is none, unless it is read loosely."""
    if is_total(label) and set(normalise_words(label).split()) & set(word_list("headers")["with_or_without"]):
        return ""
    for kind in ADD_ONS:
        if says(label, kind) and (
            loosely or kind == "contingency" or not own_words(label, "total", *ADD_ONS)
        ):
            return kind
    return "markup" if loosely and "%" in label and not says(label, "credit") else ""


@cache
def _keys() -> frozenset[bytes]:
    longest = (max(phrase.split(), key=len) for kind in _TELLING for phrase in word_list("rows")[kind])
    return frozenset(word.encode() for word in longest if len(word) > 1)


@cache
def _keys_in_other_scripts() -> list[str]:
    return [key.decode() for key in _keys() if not key.isascii()]


def mentions(texts: Sequence[str]) -> list[int]:
    """The rows that may have telling words. It looks at many at once, for speed."""
    blocks = range(0, len(texts), BLOCK)
    return [start + at for start in blocks for at in _mentions(texts[start : start + BLOCK], _keys())]


def _mentions(texts: Sequence[str], keys: frozenset[bytes]) -> list[int]:
    joined = "\n".join(texts).lower()
    lines = set[int]()
    if not joined.isascii():
        for word in filter(joined.__contains__, _keys_in_other_scripts()):
            lines.update(at for at, line in enumerate(joined.split("\n")) if word in line)
        joined = unicodedata.normalize("NFKD", joined.replace("ø", "o").replace("æ", "ae"))
    words = joined.encode("ascii", "ignore").translate(_WORDS_ONLY)
    if found := keys.intersection(words.split()):
        lines.update(at for at, line in enumerate(words.split(b"\n")) if not found.isdisjoint(line.split()))
    return sorted(lines)
