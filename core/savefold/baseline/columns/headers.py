"""Finds the header of a table, and says what its words mean."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache, lru_cache
from itertools import filterfalse, pairwise
from typing import NamedTuple

from savefold.tables.currencies import currencies_in, money_word, scale_in
from savefold.tables.dates import month_of, readings
from savefold.tables.frequency import times_a_year
from savefold.tables.numbers import figure, is_blank
from savefold.tables.table import Cell, Row, text_of
from savefold.tables.words import normalise_words, word_list

MONEY = frozenset(("amount", "cost", "price", "unit_price", "period"))
_SEARCHED_ROWS = 120
_BELOW = 13
"""How many rows below a header show which columns hold figures."""
_REMARK = re.compile(r"\([^)]*\)|\[[^]]*\]")
_YEAR = re.compile(r"\b(?:19[5-9]|20[0-6])\d\b|^(?:fy|q) \d\d?\b")
_MONTH = re.compile(r"20[1-3]\d(?:0[1-9]|1[0-2])|(?:0[1-9]|1[0-2])\.20[1-3]\d")
"""`202601` and `01.2026`, which look like figures."""
_PRICE_PER = re.compile(r"(?i)(?:price|cost|pris|preis|prix|precio|kr|[$€£]) ?/ ?(?!year|yr|month|år|jahr)\w")
_DIGITS = frozenset("0123456789")


class Meaning(NamedTuple):
    role: str = ""
    exact: bool = False


_ONLY_A_LABEL = ({Meaning("description", True)}, {Meaning("code", True)})


@cache
def _names() -> dict[str, str]:
    return {name: role for role, names in word_list("headers")["roles"].items() for name in names}


@lru_cache(maxsize=4096)
def meaning(header: str) -> Meaning:
    if (whole := _as_a_whole(header)).role:
        return whole
    header, words = header[:200], _telling_words(header)
    if times_a_year(" ".join(words), True) is not None and words != ["recurring"]:
        return Meaning("cost")
    return Meaning() if _is_use(header, words) else _by_its_parts(header, _without_compounds(words))


@lru_cache(maxsize=4096)
def _as_a_whole(header: str) -> Meaning:
    if "%" in header and not _says_with_or_without(normalise_words(header).split()):
        return Meaning("other")
    role = "unit_price" if _PRICE_PER.search(header[:200]) else _names().get(" ".join(_telling_words(header)))
    return Meaning(role, True) if role else Meaning()


def _telling_words(header: str) -> list[str]:
    words = normalise_words(_REMARK.sub(" ", header[:200]) or header[:200]).split()
    return list(filterfalse(money_word, words))


def _says_with_or_without(words: Sequence[str]) -> bool:
    return not set(words).isdisjoint(word_list("headers")["with_or_without"]) or any(
        first in ("pre", "post") and _names().get(second) == "tax" for first, second in pairwise(words)
    )


def _without_compounds(words: Sequence[str]) -> list[str]:
    ends = "|".join(word_list("headers")["compound_ends"])
    return re.sub(rf"(?<=\w{{3}})({ends})\b", r" \1", " ".join(words)).split()


def _by_its_parts(header: str, words: Sequence[str]) -> Meaning:
    """For a header that is not known as a whole."""
    found = [
        (len(name), role)
        for size in (1, 2, 3)
        for at in range(len(words) - size + 1)
        if len(name := " ".join(words[at : at + size])) > 2 and (role := _names().get(name))
        if not (at and size > 1 and f"{words[at - 1]} {words[at]}" in word_list("headers")["departments"])
    ]
    roles = {role for _, role in found} - ({"tax"} if _says_with_or_without(words) else set())
    if leading := _leading_role(roles, bool(words) and words[-1] in word_list("headers")["labels"]):
        return Meaning(leading)
    if _YEAR.search(normalise_words(header)) or (
        words and all(word.isdecimal() or month_of(word) for word in words[1:]) and month_of(words[0])
    ):
        return Meaning("period")
    if not roles - {"description"} and times_a_year(header) == 0:
        return Meaning("cost")
    if currencies_in(header):
        return Meaning("price", not words)
    return Meaning(max(found)[1] if found and roles - {"code", "tax", "status"} else "")


def _leading_role(roles: set[str], is_label: bool) -> str:
    """Of those that a header's words have. `Invoice amount` and `Material cost` are money."""
    ranked = ["other", "date", "tax", "unit_price", "quantity"]
    if not roles & MONEY:
        ranked += ["reference", "currency"] if is_label else ["description", "reference", "currency"]
    ranked += ["category"] if is_label else ["category", "amount", "cost", "price"]
    return next((role for role in ranked if role in roles), "label" if is_label else "")


def _is_use(header: str, words: Sequence[str]) -> bool:
    """`Total kWh` and `Net consumption` are no money."""
    bills = word_list("bills")
    rest = set(words).difference(word_list("headers")["vague"])
    return (
        set() < rest < set(words)
        and rest <= {*bills["usage"], *bills["usage_units"]}
        and not currencies_in(header)
    )


def is_part_of_a_year(name: str) -> bool:
    words = normalise_words(name).split()
    return any(map(month_of, words)) or "q" in words or any(readings(name))


def versions_in(name: str) -> set[str]:
    """Words such as `Budget` and `Actual`."""
    return set(normalise_words(name).split()) & set(word_list("headers")["versions"])


class Header(NamedTuple):
    top: int
    """The index of its first row. What stands above is the title."""
    body: int
    """The index of the first row below it."""
    names: Sequence[str]
    groups: Sequence[str]
    """What stands above each name and may span several, such as a bidder or a year."""


def _is_figure(cell: Cell) -> bool:
    """A year may head a column."""
    found = figure(cell)
    return (
        bool(found)
        and not _YEAR.fullmatch(text_of(cell).rstrip("*"))
        and text_of(cell).strip("$€£'’") != "000"
    )


def _words(row: Row) -> dict[int, str]:
    """The filled cells of a row that could be a header."""
    figures = list(filter(_is_figure, row))
    if len(set(figures)) == len(figures) > 2 and all(_MONTH.fullmatch(text_of(cell)) for cell in figures):
        figures = []
    if any(not isinstance(cell, str) or cell[-3:] != "000" or scale_in(cell) == 1 for cell in figures):
        return {}
    words = {at: text for at, cell in enumerate(row) if (text := text_of(cell))}
    # `Rent, NOK 1000` is a line, where `Item, NOK 1000` is a header.
    if figures and {meaning(text) for text in words.values() if not figure(text)} not in _ONLY_A_LABEL:
        return {}
    bare = [text.rstrip("*") for text in words.values()]
    years = {int(text) for text in bare if len(text) == 4 and _YEAR.fullmatch(text) and text.isdecimal()}
    # `Rent, 2000` is a line, where `Item, 2024` and `In thousands, 2000, 1999` are headers.
    if years and not any(year + 1 in years for year in years):
        others = [text for text in bare if not text.isdecimal()]
        if 2000 in years or not all(
            meaning(text).exact or scale_in(text) > 1
            for text in others
            if len(others) < 3 or not month_of(normalise_words(text))
        ):
            return {}
    return words


def _roles(words: dict[int, str]) -> set[str]:
    return {meaning(text).role for text in words.values() if len(text) < 60} - {"", "label", "other"}


def _is_sure(words: dict[int, str]) -> bool:
    # Most rows that are tried are prose, whose parts are slow to look up.
    if len(words) < 2 or not any(_as_a_whole(text).exact for text in words.values()):
        return False
    exact = {meaning(text).role for text in words.values() if meaning(text).exact}
    return bool(
        exact & MONEY and exact & {"description", "quantity", "code", "unit_price"} and len(exact) > 1
    )


def _figure_columns(rows: Sequence[Row]) -> set[int]:
    found = [columns for row in rows if (columns := {at for at, cell in enumerate(row) if figure(cell)})]
    return {at for at in set().union(*found) if sum(at in columns for columns in found) >= len(found) / 3}


def _first_header(rows: Sequence[Row]) -> int | None:
    best, best_score, figures_above = None, 0.0, 0
    for at, row in enumerate(rows[:_SEARCHED_ROWS]):
        words = _words(row)
        if len(words) > 2 and _is_sure(words) and (best is None or not figures_above or best_score < 6):
            return at
        if not words:
            figures_above += best is not None and any(map(_is_figure, row))
            if figures_above > 8 and best_score >= 6:
                break
            continue
        below = _figure_columns(rows[at + 1 : at + _BELOW])
        covered = below & set(words)
        if (covered and len(covered) >= len(below) / 2 and (len(words) > 1 or _roles(words))) or _is_sure(
            words
        ):
            named = sum(meaning(words[column]).role in MONEY for column in covered)
            score = min(len(words), 8) + 2 * len(_roles(words)) + 2 * min(named, 3)
            # Once figures have begun, only a much better row is a header rather than an unpriced line.
            if score > best_score + 3 * bool(figures_above):
                best, best_score, figures_above = at, score, 0
    return best


def _header(rows: Sequence[Row], at: int, floor: int) -> Header:
    """Joins the rows of a header that has several."""
    figures = _figure_columns(rows[at + 1 : at + 15])
    top = last = at
    while last + 1 < len(rows) and last - at < 2 and _continues(_words(rows[last + 1]), figures, rows[last]):
        last += 1
    for above in range(at - 1, max(floor, at - 9) - 1, -1):
        words = {column: text_of(cell) for column, cell in enumerate(rows[above]) if text_of(cell)}
        over = [column for column in words if column >= min(figures - {0}, default=1)]
        if over and not any(_is_figure(rows[above][column]) or words[column][-1] == ":" for column in over):
            names = [text for text in _words(rows[at]).values() if meaning(text).role in MONEY]
            if len(set(names)) < len(names) or (above == at - 1 and (len(over) > 1 or _roles(words))):
                top = above
                break
    layers = [[text_of(cell) for cell in rows[index]] for index in sorted({top, *range(at, last + 1)})]
    width = max(map(len, layers))
    if top < at - 1:
        layers[0] = [
            text if column >= min(figures - {0}, default=1) else "" for column, text in enumerate(layers[0])
        ]
    layers = [layer + [""] * (width - len(layer)) for layer in layers]
    names, groups, group = [], [], ""
    for stack in zip(*layers, strict=True):
        filled = [text for text in stack if text]
        joined = " ".join(filled)
        if (
            len(filled) < 2
            or meaning(joined).exact
            or (len(names) in figures and not meaning(filled[-1]).role)
        ):
            spans = len(filled) == 1 and stack[-1] and not stack[0] and len(names) > min(figures, default=0)
            names.append(joined)
            if not spans:
                group = "" if meaning(joined).exact else " ".join(filled[:-1])
            groups.append(group if spans else "")
        else:
            group = " ".join(filled[:-1])
            names.append(filled[-1])
            groups.append(group)
    body = last + 1
    below = next((row for row in range(body, min(body + 3, len(rows))) if any(rows[row])), None)
    if below and _numbers_the_columns(rows[below]):
        body = below + 1
    return Header(at if top < at - 1 else top, body, names, groups)


def _continues(words: dict[int, str], figures: set[int], above: Row) -> bool:
    """Whether a row of words is the lower half of a header, rather than an unpriced line."""
    over = [text for column, text in words.items() if column in figures and column]
    if len(over) == 1 and 0 in words and text_of(above[0]) and _is_loose_amount(over[0]):
        return False
    return any(
        meaning(text).role or currencies_in(text) or "000" in text or isinstance(readings(text)[0], date)
        for text in over
    ) or (len(over) > 1 and not any(map(is_blank, over)) and 0 not in words)


def _is_loose_amount(text: str) -> bool:
    """`2000` or `about $1,000`, as against `NOK 1000` or `Plan 2027`."""
    named = scale_in(text) > 1 or _YEAR.search(normalise_words(text)) or any(readings(text))
    digits = r"\b[1-9]" if currencies_in(text) else r"[1-9][\d., ]\d"
    return text.isdecimal() or bool(re.search(digits, text) and not named)


def _numbers_the_columns(row: Row) -> bool:
    texts = [text.strip("()") for cell in row if (text := text_of(cell))]
    return len(texts) > 3 and texts[:4] == ["1", "2", "3", "4"]


def find_headers(rows: Sequence[Row]) -> Iterator[Header]:
    """The header of each table on a sheet, top to bottom. A table without one gets an empty header."""
    first = _first_header(rows)
    if first is None:
        yield Header(0, 0, (), ())
        return
    header = _header(rows, first, 0)
    yield header
    key = max(
        _money_columns(header.names) or _figure_columns(rows[header.body : header.body + _BELOW]), default=0
    )
    wordy = [
        at
        for at, row in enumerate(rows)
        if len(row) <= key
        or (type(cell := row[key]) is str and cell[-1:] not in _DIGITS and _DIGITS.isdisjoint(cell))
    ]
    # A header with a digit, such as `Budget 2026`, is only looked for below a row without an amount.
    for at in sorted({*wordy, *(at + 1 for at in wordy)} - {len(rows)}):
        if at >= header.body and _heads_a_table(rows, at):
            later = _header(rows, at, at - 1 if not any(map(_is_figure, rows[at - 1])) else at)
            if _is_another_table(rows, header, later):
                header = later
                yield header


def _heads_a_table(rows: Sequence[Row], at: int) -> bool:
    """In any language, words over every column of figures and below an empty row are a header."""
    words = _words(rows[at])
    if len(words) < 2 or _is_sure(words):
        return len(words) > 1
    if not any(
        figure(cell) for row in rows[at + 1 : at + 3] for column, cell in enumerate(row) if column in words
    ):
        return False
    below = _figure_columns(rows[at + 1 : at + _BELOW])
    named = any(meaning(words.get(column, "")).role in MONEY for column in below)
    return (
        max(below, default=0) > 0 and below <= set(words) and (named or not any(map(text_of, rows[at - 1])))
    )


def _is_another_table(rows: Sequence[Row], header: Header, later: Header) -> bool:
    """Sections that keep their money in the same columns, and mean the same by it, are one table."""
    titles = [
        text for row in rows[max(later.top - 1, header.body) : later.body] for text in _words(row).values()
    ]
    if any(meaning(text).role == "variant" and text not in header.names for text in titles):
        return True  # It is headed `Option B` or the like.
    before, after = (_money_columns(each.names) for each in (header, later))
    if before and after:
        kinds = [_kind_of_money(header.names[before[-1]]), _kind_of_money(later.names[after[-1]])]
        return before != after or any(
            one and other and one != other for one, other in zip(*kinds, strict=True)
        )
    above = _figure_columns(rows[header.body : min(header.body + _BELOW, later.top)])
    return header.names != later.names and above != _figure_columns(rows[later.body : later.body + _BELOW])


def _kind_of_money(name: str) -> tuple[object, ...]:
    words = normalise_words(name)
    years, month = _YEAR.findall(words), month_of(words)
    return currencies_in(name), scale_in(name), [times_a_year(name) or 0], years, month, versions_in(name)


def _money_columns(names: Sequence[str]) -> list[int]:
    return [at for at, name in enumerate(names) if meaning(name).role in MONEY]
