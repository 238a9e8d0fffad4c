"""One spelling for each unit."""

from functools import cache, lru_cache

from savefold.common.text import plain
from savefold.tables.words import word_list


def _key(text: str) -> str:
    return plain(text).replace(".", "").replace(" ", "")


@cache
def _spellings() -> dict[str, str]:
    return {_key(other): unit for unit, others in word_list("units").items() for other in (unit, *others)}


@lru_cache(maxsize=4096)
def normal_unit(text: str) -> str:
    """`m³` and `cbm` are `m3`. A unit that is not known only loses its case."""
    return _spellings().get(_key(text)) or plain(text)


def is_unit(text: str) -> bool:
    return _key(text) in _spellings()
