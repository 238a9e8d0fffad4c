"""One spelling for each unit."""

import re
from functools import cache, lru_cache

from savefold.common.text import plain
from savefold.tables.words import word_list

_PER_MANY = re.compile(
    r"(?:^|\b(?:per|pr|pro|je|par|por)\.? ?|/ ?)(1[ .,]?000|100)(?![.,]?\d| ?%)", re.IGNORECASE
)


def _key(text: str) -> str:
    return plain(text).replace(".", "").replace(" ", "")


@cache
def _spellings() -> dict[str, str]:
    return {_key(other): unit for unit, others in word_list("units").items() for other in (unit, *others)}


@lru_cache(maxsize=4096)
def normal_unit(text: str) -> str:
    """`m³` and `cbm` are `m3`. A unit that is not known only loses its case."""
    return _spellings().get(_key(text)) or plain(text)


@lru_cache(maxsize=4096)
def priced_per(text: str) -> int:
    """100 for `Price per 100` or the unit `100 m`, and otherwise 1."""
    found = _PER_MANY.search(text)
    return int(re.sub(r"\D", "", found[1])) if found else 1


def is_unit(text: str) -> bool:
    return _key(text) in _spellings()
