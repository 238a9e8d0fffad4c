"""Numbers as people and spreadsheets spell them."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cache, lru_cache
from itertools import compress, count
from operator import is_
from typing import NamedTuple

from savefold.tables.currencies import currencies_in, money_word, words_in
from savefold.tables.frequency import period_of
from savefold.tables.table import BLOCK, Cell, joined_blocks, text_of
from savefold.tables.units import is_unit
from savefold.tables.words import word_list

_SAME = str.maketrans(
    "−–—‐‑\xa0\u202f\u2009'’\t\r\n０１２３４５６７８９．，", "-" * 5 + " " * 8 + "0123456789.,"
)
_PARTS = re.compile(
    r"(\D*?)((?:(?<![a-z])[.,])?\d(?:[\d., ]*\d)?)(e[-+]?\d\d?)?(\D*)", re.ASCII | re.IGNORECASE
)
_PLAIN = re.compile(r"\d{1,15}(?:\.\d\d?)?", re.ASCII)
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}(?:([., ])\d{3})(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WITH_UNIT = re.compile(r"[x×]? ?(.*?\d) ?(?:[x×]|([^\W\d].*))?")
_NO_CENTS = re.compile(r"^[,.:]-+|^/-")
_UNUSUAL = {
    mark: re.compile(
        rf"\n(?!-?(?:\d{{1,15}}|[1-9]\d{{0,2}}(?:[{other} ]\d{{3}}){{1,4}})(?:[{mark}]\d{{1,20}})?\n)[^\n]+",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_GARBLED = re.compile("â(?=£)|\ufffd|ï¿½|â(?= )")
"""What a wrong code page leaves of a currency sign or a no-break space."""
_LARGEST = 10**18


class Figure(NamedTuple):
    value: Decimal
    mark: str = ""
    """The decimal mark that this spelling proves, or `?` where it reads either way, as `1,200` does."""
    currency: str | None = None
    percent: bool = False
    scaled: bool = False
    """Whether it has a scale of its own, as `15k` does."""


def figure(cell: Cell, mark: str = ".") -> Figure | None:
    """`mark` is the decimal mark to assume where the spelling itself does not show it."""
    if isinstance(cell, str):
        return _spelt(cell, mark) if 0 < len(cell) < 64 else None
    if type(cell) in (int, float) and isinstance(cell, int | float) and math.isfinite(cell):
        # A spreadsheet shows 15 digits; the rest is noise from binary arithmetic.
        return Figure(Decimal(f"{cell:.15g}")) if abs(cell) < _LARGEST else None
    return None


def number(cell: Cell, mark: str = ".") -> Decimal | None:
    found = figure(cell, mark)
    return found.value if found else None


def quantity_and_unit(cell: Cell, mark: str) -> tuple[Decimal | None, str]:
    """Reads `3 pcs`, `3x` and `x3`."""
    parts = _WITH_UNIT.fullmatch(text_of(cell))
    if parts and (not parts[2] or is_unit(parts[2]) or parts[2].isalpha()):
        return number(parts[1], mark), parts[2] or ""
    return None, ""


@lru_cache(maxsize=8192)
def _spelt(text: str, mark: str) -> Figure | None:
    if _PLAIN.fullmatch(text):
        return Figure(Decimal(text), "." if "." in text else "")
    parts = _PARTS.fullmatch(text.translate(_SAME).strip())
    affixes = parts and _affixes(parts[1], parts[4])
    if not parts or not affixes:
        return None
    # Beside a currency, `42, 000` is one amount and not a list.
    digits = parts[2].replace(", ", ",") if affixes[1] else parts[2]
    last = max(digits.rfind("."), digits.rfind(","))
    if _EITHER.fullmatch(digits) and not _NO_CENTS.match(parts[4]):
        proof, point = "?", last if digits[last] == mark else -1
    elif last >= 0 and (digits.count(digits[last]) > 1 or _NO_CENTS.match(parts[4])):
        proof, point = "," if digits[last] == "." else ".", -1
    else:
        proof, point = digits[last] if last >= 0 else "", last
    whole, fraction = (digits[:point], digits[point + 1 :]) if point >= 0 else (digits, "")
    if not _GROUPED.fullmatch(whole) or " " in fraction:
        return None
    factor, currency, percent = affixes
    value = Decimal(f"{re.sub('[., ]', '', whole) or 0}.{fraction}{parts[3] or ''}") * factor
    return Figure(value + 0, proof, currency, percent, abs(factor) > 1) if abs(value) < _LARGEST else None


@lru_cache(maxsize=1024)
def _affixes(before: str, after: str) -> tuple[int, str | None, bool] | None:
    """The factor, currency and per cent sign around a number, or None if other text stands there."""
    after = _NO_CENTS.sub("", after)
    if period_of(after) is not None and currencies_in(before + after):
        after = after.rpartition("/")[0]
    text = _GARBLED.sub("", f"{before} {after}".lower().replace("â‚¬", "€"))
    if text.count("(") != text.count(")") or text.count("-") > 1:
        return None
    factor = -1 if "-" in text or ("(" in before and ")" in after) else 1
    currency, letters, prefixes = None, word_list("money")["letters"], word_list("money")["prefixes"]
    words = words_in(text)
    for word in words:
        if found := money_word(word):
            currency, factor = found[0] or currency, factor * found[1]
        elif word.upper() in currencies_in(before) | currencies_in(after):
            currency = word.upper()
        elif word in letters and word in after.lower() and (word == "k" or len(words) > 1):
            factor *= int(letters[word])
        elif (prefix := before.strip(" (-~")) in prefixes and len(words) == 1:
            currency = prefixes[prefix]
        elif word == "cr":
            factor = -abs(factor)
        elif word not in ("dr", "de") or word in before.lower():
            return None
        text = text.replace(word, "", 1)
    return None if text.strip(' ()+-%.*="~≈') else (factor, currency, "%" in after)


def is_blank(cell: Cell) -> bool:
    """Empty, or what people write for nothing: a dash, `n/a`, a line to fill in."""
    if not isinstance(cell, str):
        return False
    text = cell.translate(_SAME).strip(" -_.,$€£").lower()
    return not text or text in _blanks() or bool(money_word(text))


@lru_cache(maxsize=1)
def _blanks() -> frozenset[str]:
    return frozenset(word.strip(".") for kind in ("blanks", "unknown") for word in word_list("money")[kind])


def marks_in(cells: Iterable[Cell]) -> set[str]:
    """The decimal marks that a column proves, with `?` if some cell reads either way."""
    marks: set[str] = set()
    proofs = 0
    for cell in cells:
        if not isinstance(cell, str) or not ("." in cell or "," in cell):
            continue
        if not ("?" in marks and _EITHER.fullmatch(cell)) and (found := figure(cell)):
            marks.add(found.mark)
            proofs += found.mark != "?"
            if proofs > 30:
                break
    return marks - {""}


def numbers_of(cells: Sequence[Cell], mark: str, shared: bool = False) -> list[Decimal | None]:
    """`number` for a whole column. The usual spellings are converted together, which is far quicker.

    `shared` makes one value for each spelling, which saves time and memory where values repeat.
    """
    make = cache(Decimal) if shared else Decimal
    values: list[Decimal | None] = []
    for start, text in zip(count(0, BLOCK), joined_blocks(cells)):
        if text is None:
            values += [
                make(f"{cell:.15g}") if type(cell) is float and abs(cell) < _LARGEST else number(cell, mark)
                for cell in cells[start : start + BLOCK]
            ]
        else:
            values += _block_of_numbers(
                text, cells[(start + min(start + BLOCK, len(cells))) // 2], mark, make
            )
    return values


def _block_of_numbers(
    block: str, middle: Cell, mark: str, make: Callable[[str], Decimal]
) -> list[Decimal | None]:
    text = f"\n{block}\n"
    text = text.replace("\xa0", " ").replace("\u202f", " ")
    usual = _PARTS.fullmatch(str(middle).translate(_SAME))
    if usual and (_affixes(usual[1], usual[4]) or (0,))[0] == 1 and "." not in usual[1]:
        text = text.replace(f"\n{usual[1]}", "\n").replace(f"{usual[4]}\n", "\n")
    text = _UNUSUAL[mark].sub("\n", text).replace(" ", "").replace("," if mark == "." else ".", "")
    spelt = text.replace(",", ".").split("\n")[1:-1]
    if "\n\n" not in text:
        return list(map(make, spelt))
    values = [make(each) if each else None for each in spelt]
    cells = block.split("\n")
    for at in gaps(values):
        values[at] = number(cells[at], mark)
    return values


def gaps(values: Sequence[object]) -> list[int]:
    """Where a column holds None."""
    return list(compress(count(), map(is_, values, [None] * len(values))))
