"""An amount as an expert types it. It has no column to show its decimal mark, so any doubt is an error.

The form has the same rules in `amount.js`. One table in `tests/pages/test_amounts.py` holds the two together.
"""

import math
import re
from collections.abc import Collection

_PARTS = re.compile(r"([^0-9]*)([0-9](?:[0-9., ']*[0-9])?)([^0-9]*)")
READS_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = re.compile(
    r"(\d+|[1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:([.,])(\d+))?",
)
SCALES = {
    0: ("",),
    3: ("k", "thousand", "tusen", "tausend", "tsd"),
    6: ("m", "mn", "mill", "million", "millions", "millioner", "millionen", "mio"),
    9: ("bn", "mrd", "milliard", "milliarde", "milliarder", "milliarden"),
}
"""By their zeros. A `billion` is left out, as it has twelve in Norwegian and German."""
_BESIDE = (
    "has something beside the number that is not the project's currency or a scale such as k, M, mill or Mio"
)
_UNREADABLE = "is not one amount; write it like 12500.50, 12 500,50 or 12.5k"


def read_amount(text: str, signs: Collection[str], decimals: int = 2) -> float:
    """`signs` are the currencies that may stand beside it. Raises `ValueError` with the cause."""
    tidy = " ".join(text.lower().replace("−", "-").replace("’", "'").split())
    parts = _PARTS.fullmatch(re.sub(r"(?<=[0-9])([.,])-", r"\g<1>00", tidy))
    if not parts:
        raise ValueError(f"{text[:60]!r} {_UNREADABLE}")
    before, digits, after = (part.strip() for part in parts.groups())
    sign = re.sub("^-|-$", "", before, count=1)
    currencies = {"", *signs}
    zeros, number = _zeros(after, currencies), _NUMBER.fullmatch(digits)
    if zeros is None or sign.strip() not in currencies:
        cause = _BESIDE
    elif READS_TWO_WAYS.fullmatch(digits):
        whole = digits[:-4] + digits[-3:]
        cause = f"could have a thousands separator or a decimal mark; write {whole}, or give fewer decimals"
    elif not number or (number[3] and number[3] == number[2]):
        cause = _UNREADABLE
    elif len(number[4] or "") > decimals + zeros:
        cause = f"has too many decimals; give {decimals} at most"
    else:
        size = float(f"{re.sub('[^0-9]', '', number[1])}.{number[4] or 0}e{zeros}")
        return size if sign == before else 0 - size
    raise ValueError(f"{text[:60]!r} {cause}")


def _zeros(after: str, currencies: Collection[str]) -> int | None:
    """What follows the digits may be a scale, and then a currency."""
    for zeros, words in SCALES.items():
        rests = (after.removeprefix(word) for word in words if after.startswith(word))
        if any(rest.removeprefix(".").removeprefix(" ") in currencies for rest in rests):
            return zeros
    return None


def shown_limit(limit: float) -> float:
    """Amounts from 100 up are shown without cents. A limit that was rounded up would itself be refused."""
    return limit if limit < 100 else math.floor(limit)
