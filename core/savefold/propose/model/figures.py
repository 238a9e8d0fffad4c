"""Whether a quote holds a fact's figure: as a whole number, in the file's own format, with a fitting unit."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from savefold.bundle.document import Passage
from savefold.catalogue.schema import Fact
from savefold.common.text import plain
from savefold.tables.currencies import currencies_in, money_word, one_currency, scale_in
from savefold.tables.dates import month_of
from savefold.tables.frequency import times_a_year
from savefold.tables.numbers import Figure, figure
from savefold.tables.units import is_unit, normal_unit
from savefold.tables.words import normalise_words

_SPACE = "[ \xa0\u202f\u2009'’]"
_NUMBER = re.compile(
    rf"(?<![\d.,])(?:\d{{1,3}}(?:{_SPACE}\d{{3}})+(?![\d%])|\d+)(?:[.,]\d+)*|(?<![\w.,])\.\d+", re.ASCII
)
_NO_QUANTITY_BEFORE = re.compile(
    r"(?:[^\W\d]|\d[/:]|[^\W\d]-|(?<![\w%] )(?<![\w%])[-−–]|[^\W\d] [-−–]|[§#] ?"
    r"|\b(?:page|section|clause|table|figure|item|chapter|appendix|no\.) )\Z",
    re.IGNORECASE,
)
"""What makes a number negative, or part of a code, a date or a reference."""
_NO_QUANTITY_AFTER = re.compile(
    r"[/:]\d|-\d\d-\d|(?:st|nd|rd|th)\b|[eE][-+]?\d|[²³]| ?[‰¼-¾]|\s(?:hundred|dozen)\b"
)
_PER_CENT = re.compile(r"\s*(?:%|per ?cent|pct\b|pro[sz]ent|procent|pour ?cent|por ?ci?ento)", re.IGNORECASE)
_PER_CENT_LABEL = re.compile(r"[(\[]%[)\]]|\b(?:in|i|en) %|\| % \|")
_SIGN_BEFORE = re.compile(r"(?:[A-Z]{0,2}\$|[€£¥₹]|\b[A-Z]{3,4}|\b[Kk]r\.?|\bRs\.?)\s*\Z")
_WORDS_AFTER = re.compile(r"(?:,-)?[\s-]*(°\s?[CF]|[$€£¢]|[^\W\d]+[23]?(?!\w))\.?(?:\s+([^\W\d]+|[$€£]))?")
_PER = re.compile(
    r"(?:(/\s*|\b(?:per|pr\.?|pro|par|por|je)\s+)|\b(?:a|each|every|i|im)\s+)(?=([^\W\d]+)(?:\s+([^\W\d]+))?)"
)
_LABEL_WORD = re.compile(r"(?<!\d\s)(?<![\w°])(?:°[CF]|[^\W\d]+[23]?)")
_BRACKETED = re.compile(r"[(\[]([^\d)\]]+[23]?)[)\]]")
_OWN_LABEL = re.compile(rf"{_BRACKETED.pattern}[ |:]*\Z")
_YEAR = re.compile(r"(?:19|20)\d\d")
_CLAUSE_END = re.compile(r"\d|[.,;] |\b(?:and|or|but)\b")
_PROOF = re.compile(
    r"\d[.,]\d{3}[.,]\d|\d[.,]\d\d?\s?(?:%|[€£$]|kr\b|[km]?[Wm]h?[23²³]?\b)|[€£$]\s?\d+[.,]\d\d\b"
)
_ENGLISH = re.compile(r"\b(?:the|and|of|is|are|with)\b", re.IGNORECASE)

_PERIODS = {365: "day", 52: "week", 26: "fortnight", 12: "month", 4: "quarter", 2: "half year", 1: "year"}
"""By the times a year."""
_COUNTS = ("each", "set", "seat", "licence", "lump sum", "dollar")
_MORE_UNITS = {
    **dict.fromkeys(("w", "watt", "watts"), "watt"),
    **dict.fromkeys(("kw", "kilowatt", "kilowatts"), "kw"),
    **dict.fromkeys(("°c", "celsius", "degree", "degrees", "grader", "grad", "kelvin"), "celsius"),
    **dict.fromkeys(("cent", "cents", "ct", "¢", "øre", "öre", "p", "pence"), "cent"),
    **dict.fromkeys(("°f", "degreesf", "degreesfahrenheit", "fahrenheit"), "fahrenheit"),
    **dict.fromkeys(("mw", "megawatt", "megawatts"), "mw"),
    **dict.fromkeys(("amp", "amps", "ampere", "amperes"), "ampere"),
    **{unit: unit for unit in ("mwh", "gwh", "wh", "kva", "hp", "mm", "cm", "minutes", "therm")},
    **{
        unit: unit for unit in ("lux", "lumen", "lumens", "v", "volts", "kv", "hz", "bar", "kpa", "mpa", "db")
    },
    **dict.fromkeys(("annum", "året"), "year"),
    **dict.fromkeys(("uken", "uka"), "week"),
}
_KINDS_OF_TIME = ("calendar", "working", "business", "operating", "running")
_BEFORE_A_YEAR = ("in", "since", "during", "year", "i", "siden", "im", "jahr", "seit", "en", "depuis", "em")
_BEFORE_ANY_NUMBER = ("from", "until", "by", "of", "before", "after", "fra", "til", "von", "bis")
_PLAIN_WORDS = ("an", "time", "a", "no", "st", "un", "des", "mes", "tag")
"""Units in some language, and in English far more often not."""


class Meaning(NamedTuple):
    """What a figure must be given in."""

    type: str
    unit: str
    per: str
    currency: str | None

    @classmethod
    def of(cls, name: str, fact: Fact, line_unit: str, currency: str | None) -> "Meaning":
        """A fact says its unit in its name or first word, as `peak_kw` and "hours lit in a year" do."""
        words = re.findall(r"\w+", means := plain(fact.means))
        named = (word for word in (*name.split("_"), *words[:1]) if len(word) > 1)
        unit = next(filter(None, map(_unit, named)), _unit(line_unit) if fact.by_line else "")
        per = next(filter(None, map(_unit, re.findall(r"\b(?:a|one|per|each) (\w+)", means))), "")
        return cls(fact.type, unit if fact.type == "number" else "", per, currency)

    def __str__(self) -> str:
        words = {"share": "a share", "money": f"an amount in {self.currency or 'money'}"}
        what = words.get(self.type, f"a number in the unit {self.unit}" if self.unit else "a count")
        return f"{what}, per {self.per}" if self.per else what


def holds_figure(passage: Passage, value: float, meaning: Meaning, whole: str) -> bool:
    """`whole` is the file's text, which shows whether `1,200` has a decimal mark."""
    return any(math.isclose(found, value, rel_tol=1e-9) for found in _figures(passage, meaning, whole))


def _figures(passage: Passage, meaning: Meaning, whole: str) -> Iterator[float]:
    """Numbers are read with what stands around the quote, which may stop short of their end or unit."""
    text, start = f"{passage.before}{passage.text}{passage.after}", len(passage.before)
    for number in _NUMBER.finditer(text):
        if start <= number.start() and number.end() <= start + len(passage.text):
            before, after = text[max(number.start() - 60, 0) : number.start()], text[number.end() :][:60]
            found = _read(before, number[0], after, whole)
            if found and not (found.currency or _unit_after(after)) and _is_date(before, number[0], after):
                continue
            if found and meaning.type == "share" and _PER_CENT_LABEL.search(text, 0, number.start()):
                found = _under_per_cent(found, after, passage.text)
            if found and _fits(found, before, after, meaning, passage.text):
                yield float(found.value) / (100 if found.percent else 1)


def _is_date(before: str, digits: str, after: str) -> bool:
    """A year or a day of the month, as in "built in 2019" and "on 14 March", but not in "12 may stay"."""
    last, following = re.search(r"(\w+),? \Z", before), re.match(r"\.? ([^\W\d]+)", after)
    previous, word = normalise_words(last[1]) if last else "", following[1] if following else ""
    if _YEAR.fullmatch(digits):
        dated = month_of(previous) or re.search(r"[A-Z][a-z]+ \d\d?, \Z", before)
        return bool(dated or previous in _BEFORE_A_YEAR or (previous in _BEFORE_ANY_NUMBER and not word))
    month = (word.istitle() or len(word) > 3) and month_of(normalise_words(word))
    return digits.isdecimal() and int(digits[:3]) <= 31 and bool(month or (month_of(previous) and not word))


def _under_per_cent(found: Figure, after: str, quote: str) -> Figure | None:
    """Below a label such as `Share (%)`, 0.5 is no half. The quote must show the label."""
    if found.percent:
        return found
    is_bare = not (found.currency or found.scaled or _unit_after(after.partition("\n")[0]))
    return found._replace(percent=True) if is_bare and _PER_CENT_LABEL.search(quote) else None


def _read(before: str, digits: str, after: str, whole: str) -> Figure | None:
    """With its per cent sign, or its currency and scale."""
    signed = _SIGN_BEFORE.search(before)
    sign = signed[0].strip() if signed and money_word(signed[0].strip().rstrip(".").lower()) else ""
    if _NO_QUANTITY_AFTER.match(after) or _NO_QUANTITY_BEFORE.search(
        before.rstrip().removesuffix(sign) if sign else before
    ):
        return None
    if (bare := figure(digits)) is None or not (mark := _decimal_mark(whole) if bare.mark == "?" else "."):
        return None
    if _PER_CENT.match(after):
        return figure(f"{digits}%", mark)
    words = [word for word in following.groups() if word] if (following := _WORDS_AFTER.match(after)) else []
    spellings = (f"{sign} {digits} {' '.join(words[:count])}" for count in range(len(words), -1, -1))
    return next(filter(None, (figure(spelling, mark) for spelling in spellings)), None)


def _fits(found: Figure, before: str, after: str, meaning: Meaning, quote: str) -> bool:
    unit = "" if found.currency or found.scaled else _unit_after(after)
    is_plain = not (found.percent or found.currency or unit or _is_labelled_with_a_unit(quote))
    if meaning.type == "share":
        return found.percent or (0 < found.value < 1 and is_plain)
    if found.percent or not _is_per(meaning.per, before, after, quote):
        return False
    if meaning.type == "number" and not meaning.unit:
        return is_plain
    if meaning.type == "money":
        named = {found.currency} if found.currency else _currencies_in_labels(quote)
        if not (found.currency or found.scaled) and scale_in(quote) > 1:
            return False
        return not unit and bool(named) and len(one_currency(named, meaning.currency)) == 1
    if found.currency or unit:
        return not found.currency and unit == meaning.unit
    # In a table, the unit stands in a label and beside no figure.
    own_label = _OWN_LABEL.search(before)
    return meaning.unit in (_units_in(own_label[1] if own_label else "") or _units_in(quote))


def _is_per(wanted: str, before: str, after: str, quote: str) -> bool:
    """The file must say so, since no list holds every other period or unit that a figure could be for."""
    following = _CLAUSE_END.split(after.lower())[0]
    if not wanted:
        return not _per(following)
    for clause in (following, _CLAUSE_END.split(before.lower())[-1]):
        if (per := _per(clause)) or any(marker for marker, _, _ in _PER.findall(clause)):
            return per == wanted
    named = _units_in(quote) | {_per(quote.lower())}
    return wanted in named and (wanted not in _PERIODS.values() or len(named & {*_PERIODS.values()}) == 1)


def _units_in(labels: str) -> set[str]:
    return set(map(_unit, _LABEL_WORD.findall(labels))) - {""}


def _unit_after(after: str) -> str:
    if not (following := _WORDS_AFTER.match(after)):
        return ""
    first, second = following[1], following[2] or ""
    return _unit(second if first.lower() in _KINDS_OF_TIME else f"{first} {second}") or _unit(first)


def _is_labelled_with_a_unit(quote: str) -> bool:
    """As in `Power (W) | 58`. Among several figures, nothing tells which one a label is for."""
    if len(_NUMBER.findall(_BRACKETED.sub("", quote))) > 1:
        return False
    return any(each == "%" or _unit(each) or currencies_in(each) for each in _BRACKETED.findall(quote))


def _currencies_in_labels(quote: str) -> set[str]:
    """One that stands beside another figure says nothing of this one."""
    for number in reversed(list(_NUMBER.finditer(quote))):
        before, after = quote[: number.start()], quote[number.end() :]
        if (other := _read(before, "1", after, "")) and other.currency:
            quote = _SIGN_BEFORE.sub("", before) + re.sub(r"\A(?:,-)?\s*\S+", "", after)
    signs = (money_word(word.lower()) for word in re.findall(r"[A-Z]{3}|[$€£]|\bkr\b", quote))
    return set(currencies_in(quote)) or {each[0] for each in signs if each and each[0]}


def _per(clause: str) -> str:
    for marker, first, second in _PER.findall(clause):
        if marker.startswith("/") and first == "a":
            return "year"
        if unit := _unit(f"{first} {second}") or _unit(first):
            return unit
    return _PERIODS.get(365 if "daily" in clause else times_a_year(clause) or 0, "")


def _unit(word: str) -> str:
    """Nothing for a word that is no unit, or only counts things."""
    word = plain(word)
    if known := _MORE_UNITS.get(word.replace(" ", "")):
        return known
    unit = normal_unit(word) if is_unit(word) and word not in _PLAIN_WORDS else ""
    return "" if unit in _COUNTS else unit


def _decimal_mark(text: str) -> str:
    """By the file's other figures, or else by its language. Nothing if neither tells."""
    proofs = (_NUMBER.search(found[0]) for found in islice(_PROOF.finditer(text), 200))
    marks = Counter(_mark_in(proof[0]) for proof in proofs if proof)
    for mark, other in (".,", ",."):
        if marks[mark] > 3 * marks[other]:
            return mark
    start = text[:20_000]
    return "." if not marks and len(_ENGLISH.findall(start)) > len(start.split()) / 50 else ""


def _mark_in(digits: str) -> str:
    marks = re.findall("[.,]", digits)
    return {".": ",", ",": "."}[marks[0]] if marks[1:] else marks[0]
