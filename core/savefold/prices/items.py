"""When two lines are the same item."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from savefold.common.packaged import packaged_yaml
from savefold.common.text import plain
from savefold.tables.units import normal_unit

_NUMBER = r"\.?\d+(?:[./-]\d+)*"
_TOKEN = re.compile(rf"[^\W\d_]+|(?<![^\W\d_]){_NUMBER}|\d+(?:[./-]\d+)*|[^\w\s,.;:()\[\]/–—-]")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d)")
_POSITION = re.compile(r"(?:l|ln|line|pos|post|item|row|no|nr|#)\W*\d+|0*\d{1,3}|0\d+|\d{1,2}(?:\.\d{1,2})+")
_AGREEMENT = 0.7


@cache
def words() -> Any:
    return packaged_yaml(__package__, "words.yaml")


class Item(NamedTuple):
    wording: str
    unit: str
    currency: str
    """Empty where it is not stated."""


@lru_cache(maxsize=1 << 15)
def wording(description: str) -> str:
    """Every word, size and sign in its order, without case, spacing, punctuation and cross-references."""
    text = re.sub(words()["place_remark"], "", plain(description))
    text = re.sub(words()["specification"], " ", text).strip() or text
    return " ".join(_TOKEN.findall(_DECIMAL_COMMA.sub(".", text)))


def sizes_in(text: str) -> list[str]:
    """The sizes and classes in a `wording`."""
    tokens = text.split()
    pairs = zip(["", *tokens], tokens, strict=False)
    return sorted(token for before, token in pairs if token[-1].isdigit() or before in words()["classes"])


def is_lump_sum(unit: str, quantity: float) -> bool:
    return normal_unit(unit) in words()["lump_units"] if unit else quantity == 1


def may_share_code(code: str, one: str, other: str) -> bool:
    """Whether two wordings under one code can be one item. Other sizes never are.

    A code that may be a mere position in a table proves nothing, so there the words must agree too.
    """
    mine, theirs = set(one.split()), set(other.split())
    if _sizes(mine - theirs) and _sizes(theirs - mine):
        return False
    return not _POSITION.fullmatch(code) or mine == theirs


def _sizes(tokens: set[str]) -> bool:
    return any(token[-1].isdigit() for token in tokens)


def item_codes(
    uses: Mapping[tuple[str, str, str], int], in_several: Container[str]
) -> Mapping[tuple[str, str], str]:
    """The usual wording of each (code, unit) that identifies an item.

    `uses` counts the projects of each (code, unit, wording). A code identifies an item if it is `in_several`
    projects for much the same thing, and if most codes behave like that.
    """
    by_code: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for (code, unit, text), projects in uses.items():
        by_code[code][unit, text] = projects
    found, agreeing, shared = {}, 0, 0
    for code, seen in by_code.items():
        if code in in_several:
            unit, usual = max(seen, key=lambda use: (seen[use], use))
            alike = sum(n for use, n in seen.items() if use[0] == unit and _alike(code, usual, use[1]))
            shared += seen.total()
            if alike >= _AGREEMENT * seen.total():
                found[code, unit] = usual
                agreeing += seen.total()
    return found if agreeing >= _AGREEMENT * shared else {}


def _alike(code: str, one: str, other: str) -> bool:
    return may_share_code(code, one, other) and not set(one.split()).isdisjoint(other.split())
