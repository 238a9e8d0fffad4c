"""An amount as an expert types it. It has no column to show its decimal mark, so any doubt is an error.

The form has the same rules in `verdict.js`. One table in `tests/pages/test_form.py` holds the two together.
"""

import math
import re
from collections.abc import Collection

_PARTS = re.compile(r"([^0-9]*)([0-9](?:[0-9., ']*[0-9])?)([^0-9]*)")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_NUMBER = re.compile(
    r"(\d+|[1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:([.,])(\d+))?",
)
_ZEROS = {"": 0, "k": 3, "m": 6}
_UNREADABLE = "is not one amount; write it like 12500.50, 12 500,50 or 12.5k"


def read_amount(text: str, signs: Collection[str]) -> float:
    """`signs` are the currencies that may stand beside it. Raises `ValueError` with the cause."""
    tidy = " ".join(text.lower().replace("−", "-").replace("’", "'").split())
    parts = _PARTS.fullmatch(re.sub(r"(?<=[0-9])([.,])-", r"\g<1>00", tidy))
    if not parts:
        raise ValueError(f"{text[:60]!r} {_UNREADABLE}")
    before, digits, after = (part.strip() for part in parts.groups())
    sign = re.sub("^-|-$", "", before, count=1)
    scale = after[:1] if after[:1] in _ZEROS and after not in signs else ""
    number = _NUMBER.fullmatch(digits)
    if any(word and word not in signs for word in (sign.strip(), after.removeprefix(scale).strip())):
        cause = "has something beside the number that is not k, M or the project's currency"
    elif _EITHER.fullmatch(digits):
        cause = "could have a thousands separator or a decimal mark; write it like 1200 or 1.20"
    elif not number or (number[3] and number[3] == number[2]):
        cause = _UNREADABLE
    elif len(number[4] or "") > 2 + _ZEROS[scale]:
        cause = "has too many decimals; give two at most"
    else:
        size = float(f"{re.sub('[^0-9]', '', number[1])}.{number[4] or 0}e{_ZEROS[scale]}")
        return size if sign == before else 0 - size
    raise ValueError(f"{text[:60]!r} {cause}")


def shown_limit(limit: float) -> float:
    """Amounts from 100 up are shown without cents. A limit that was rounded up would itself be refused."""
    return limit if limit < 100 else math.floor(limit)
