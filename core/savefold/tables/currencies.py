"""Currencies and scales, in cells, headers and titles."""

import re
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.core import get_global
from babel.numbers import get_currency_precision, get_decimal_symbol

from savefold.tables.units import is_unit
from savefold.tables.words import word_list

HUNDREDTH = Decimal("0.01")

_WORD = re.compile(r"[^\W\d_]{0,3}\$[a-z]{0,2}\b|[^\W\d_]{0,3}\$|[kmt]?[£¥฿₠-₿](?:[kmb]n?\b)?|[^\W\d_]+")
_CODE_APART = re.compile(r"[(\[]([A-Z]{3})[)\]]|^(?:.*[a-z].* |[\W\d]*)([A-Z]{3})[\W\d]*$")
_THOUSANDS = re.compile(
    r"(?:^|[(\[]|\b(?:in|i|en|em|hele) |[$€£] ?|\b(?:nok|usd|eur|gbp|kr)\.? ?)(?:['’]?000['’]?s?)(?![\d.,])"
    r"|(?:[(\[]|\b(?:in|i|en|em|hele) |\bx ?)(?:[a-z$€£]{1,3} ?)?1[ .,]?000s?(?![\d.,]\d| ?(?:m\d|[a-z]{7}))"
    r"|(?:^|[^\d\s] )1[ .]?000 ?(?:kr|nok|eur|€)\w*\W*$|['’]000"
    r"|\(k\)|\ben miles\b|\bmiles de (?:euros|pesos|d.lares|€|\$)"
)
_CODE_AND_THOUSAND = re.compile(r"(?:^|^\w+,? )(?:nok|sek|dkk|usd|eur) ?1 ?000$")
_ABOUT_SHARES = re.compile(r"(?<!and )\b(?:shares?|units)(?: data| amounts)? in \w+|\bexcept\b[^$|]*")
_BEFORE_SCALE = frozenset(("in", "i", "en", "em", "hele"))
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_BESIDE_WHOLE = re.compile(
    r"(?i)(?:\b(?:and|og|och|et|y)|&|(?:\bat|@) ?[\d.,]+)[ .,/(]*$"
    r"|(?:\b(?:kr|kroner|kronor|pounds|dollars|rs)|[£$€])[ .,/]*$"
)
_ABBREVIATED = ("kr.", "rs.")

_LAST_YEAR_OF_OLD_MONEY = 2015
"""Currencies that were withdrawn by then, such as DEM, are likelier to be words than money."""


class MoneyCustom(NamedTuple):
    decimals: int
    mark: str
    """The decimal mark where the currency is at home."""


@cache
def currency_codes() -> frozenset[str]:
    uses = (use for territory in get_global("territory_currencies").values() for use in territory)
    return frozenset(
        code for code, _, end, tender in uses if tender and (not end or end[0] > _LAST_YEAR_OF_OLD_MONEY)
    )


@cache
def money_custom(code: str) -> MoneyCustom | None:
    """A code begins with its country. The euro has many, and most of them write a decimal comma."""
    if code not in currency_codes():
        return None
    try:
        mark = get_decimal_symbol(Locale.parse("de" if code == "EUR" else f"und_{code[:2]}"))
    except UnknownLocaleError:
        return None
    return MoneyCustom(get_currency_precision(code), mark)


@cache
def _currencies() -> dict[str, str]:
    money, codes = word_list("money"), currency_codes()
    symbols = {sign.lower(): code for code, sign in Locale("en").currency_symbols.items() if code in codes}
    signs = {sign: code for code, signs in money["signs"].items() for sign in signs}
    known = {code.lower(): code for code in codes} | symbols | signs
    return {word: code for word, code in known.items() if word not in money["ordinary_words"]}


@cache
def all_signs() -> frozenset[str]:
    """Every way to write a currency beside an amount, in lower case."""
    return frozenset((*_currencies(), *map(str.lower, currency_codes()), *_ABBREVIATED))


@lru_cache(maxsize=256)
def signs_of(currency: str | None) -> tuple[str, ...]:
    """Those of `all_signs` that can mean this currency."""
    if not currency:
        return ()
    meant = {currency, *(sign for sign, codes in word_list("money")["shared"].items() if currency in codes)}
    signs = {currency.lower(), *(sign for sign, code in _currencies().items() if code in meant)}
    return tuple(sorted(signs | {sign for sign in _ABBREVIATED if sign[:-1] in signs}))


@cache
def _scales() -> dict[str, int]:
    return {word: int(scale) for scale, words in word_list("money")["scales"].items() for word in words}


@lru_cache(maxsize=32_768)
def money_word(word: str) -> tuple[str | None, int] | None:
    """The currency and scale that one lower-case word gives: `mnok` is NOK in millions."""
    if word in _currencies():
        return _currencies()[word], 1
    if word in _scales():
        return None, _scales()[word]
    for letters, scale in (*word_list("money")["letters"].items(), ("bn", 10**9)):
        if word.startswith(letters) and word[len(letters) :] in _currencies():
            return _currencies()[word[len(letters) :]], int(scale)
        if word.endswith(letters) and word[: -len(letters)] in ("$", "€", "£", "us$", "nok", "usd", "eur"):
            return _currencies()[word[: -len(letters)]], int(scale)
    return None


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@lru_cache(maxsize=4096)
def currencies_in(text: str) -> frozenset[str]:
    """A code that is also a word, as `TRY` is, counts where its capitals or brackets set it apart."""
    apart = currency_codes().intersection(code for pair in _CODE_APART.findall(text[:400]) for code in pair)
    named = (found[0] for word in words_in(text) if (found := money_word(word)) and found[0])
    return frozenset((*named, *(code for code in apart if not is_unit(code))))


@lru_cache(maxsize=4096)
def scale_in(text: str, title: bool = False) -> int:
    """The scale that a header or title declares. `Spend over £1 million` declares none."""
    text = _ABOUT_SHARES.sub("", " ".join(text.lower().split()))
    if _THOUSANDS.search(text) or (not title and _CODE_AND_THOUSAND.search(text)):
        return 1000
    words = list(_WORD.finditer(text))
    for at, word in enumerate(words):
        currency, scale = money_word(word[0]) or (None, 1)
        if scale == 1:
            continue
        before = text[: word.start()].rstrip()
        after_figure = re.search(r"\d$", before) and not re.search(r"\b(19|20)\d\d$", before)
        after_figure = after_figure or re.split(r"[ -]", before)[-1] in word_list("money")["counts"]
        if after_figure or re.match(r" ?(?!(19|20)\d\d\b)\d", text[word.end() :]):
            continue
        beside = [other[0] for other in words[max(at - 1, 0) : at + 3]]
        declared = before.endswith("(") or beside[0] in _BEFORE_SCALE or currencies_in(" ".join(beside))
        if currency or declared or not (title or len(word[0]) < 6):
            return scale
    return 1


@cache
def _ways_to_say_hundredths() -> list[re.Pattern[str]]:
    long, short = ("|".join(word_list("money")[kind]) for kind in ("hundredths", "short_hundredths"))
    roles = word_list("headers")["roles"]
    money = "|".join(name for role in ("amount", "cost", "price", "unit_price") for name in roles[role])
    # Without brackets it must follow the name of the money, or `Amount, no cents` would be in cents.
    named, taxed = rf"(?:^|\b(?:{money}|beløp),?[ _])", r",? (?:in[ck]|e[xk])"
    ways = (
        rf"(?:[(\[_]|\b(?:in|i|en|em) )(?:(?:euro?|usd?) )?({long})"
        r"(?![^\W_]| (?:are )?(?:omitted|rounded|dropped))",
        rf"{named}({long})(?:$|[)\]/]| per | \(|{taxed})",
        rf"[(\[]({short})(?:[)\]](?! ?=)|{taxed})",
        rf"\bin ({short})(?:$|[)\]]|{taxed})",
        rf"(?<![\w/])((?:{long}|{short})(?:/| per )(?:kwh|l|litre|min|m3|therm))\b",
        rf"[(\[]((?:{short})(?:/| per )(?:unit|day|mile))\b",
        rf"(?=.{{2}}){named}(p)$",
    )
    return [re.compile(way, re.IGNORECASE) for way in ways]


@lru_cache(maxsize=4096)
def hundredths_in(header: str) -> str:
    """The word by which a header says that it is in cents or the like. `Pounds and pence` is not."""
    text = _CAMEL.sub(" ", header[:200].replace("(GBp)", "(pence)")).strip()
    matches = filter(None, (way.search(text) for way in _ways_to_say_hundredths()))
    return next((found[1] for found in matches if not _BESIDE_WHOLE.search(text[: found.start(1)])), "")


def one_currency(found: set[str], stated: str | None = None) -> set[str]:
    """The distinct currencies. A shared sign such as `kr` yields to a code that uses it."""
    shared = word_list("money")["shared"]
    codes = {code for code in found | {stated or ""} if code and code not in shared}
    return codes | {sign for sign in found if sign in shared and not codes & set(shared[sign])}


def is_shared_sign(currency: str) -> bool:
    return currency in word_list("money")["shared"]


def currency_code(currency: str) -> str | None:
    """`$` alone is taken for US dollars. `kr` alone names no currency."""
    return "USD" if currency == "$" else None if is_shared_sign(currency) else currency
