"""How often a header or a cell says that an amount falls due."""

import re
from functools import cache, lru_cache

from savefold.tables.words import normalise_words, word_list


@cache
def _phrases() -> tuple[dict[str, int], re.Pattern[str]]:
    words = word_list("periods")
    times = {name: int(count) for count, names in words["times"].items() for name in names}
    for count, names in words["spans"].items():
        times |= {f"{per} {name}": int(count) for per in words["per"] for name in names}
    return times, re.compile(rf"\b(?:{'|'.join(sorted(times, key=len, reverse=True))})\b")


@lru_cache(maxsize=4096)
def times_a_year(text: str, alone: bool = False) -> int | None:
    """12 for `Cost/month` and 0 for `One-off`. `alone` allows no other words."""
    times, pattern = _phrases()
    words = normalise_words(text[:200].replace("/", " per "))
    if alone:
        return times.get(words)
    if has_word(pattern.sub("", words), "irregular"):
        return None
    phrases = set(pattern.findall(words))
    found = {times[phrase] for phrase in phrases - {"recurring"} or phrases}
    return found.pop() if len(found) == 1 else None


def period_of(amount: str) -> int | None:
    """12 for `$20/month`."""
    _, slash, span = amount.rpartition("/")
    return times_a_year(f"per {span}", True) if slash else None


def without_period(text: str) -> str:
    return _phrases()[1].sub("", normalise_words(text.replace("/", " per ")))


def has_word(text: str, kind: str) -> bool:
    return not set(normalise_words(text).split()).isdisjoint(word_list("periods")[kind])


@lru_cache(maxsize=4096)
def is_span(text: str) -> bool:
    """Whether a unit or a header counts time, as `Months` does and `Hours per month` does not."""
    named = any(times_a_year(f"per {word}", True) for word in normalise_words(text).split())
    return has_word(text, "duration") or (named and times_a_year(text) is None)
