"""Whether a table in a report shows that its figures are money. Hours, volumes and scores add up as well."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from savefold.baseline.columns.currency import currency_column
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.headers import MONEY, meaning
from savefold.baseline.labels import only_says, says
from savefold.baseline.reading import Reading
from savefold.baseline.sources.choices import has_cents, is_confirmed
from savefold.baseline.sources.facts import SENTENCE_END, facts_in
from savefold.tables.currencies import currencies_in, scale_in
from savefold.tables.numbers import Figure, figure
from savefold.tables.table import text_of
from savefold.tables.units import is_unit, normal_unit
from savefold.tables.words import normalise_words, word_list

_TWO_DECIMALS = re.compile(r"\d[.,]\d\d\)?$")
_IN_BRACKETS = re.compile(r"[(\[]([^)\]]+)")
_NAME = re.compile(r"[A-Z]+-?\d+")
_UNIT = re.compile(r"(?<!\d\s)\b(?:[^\W\d]{2,}|m[23²³])\b")
"""One that follows a figure is that figure's alone."""
_STATED = re.compile(r"(?:\b[^\W\d]+ ){1,4}(\d[\d., ]*\d|\d) ?([^\W\d]+[23]?)")
"""Such as `an area of 8000 m2`."""
_MEASURES = ("m2", "m3", "km", "kg", "ton", "tonne", "litre", "gallon", "hour", "kwh")
_SENTENCE = re.compile(r"[a-z]\.(?: [A-Z]|$)")
_IN_A_CURRENCY = re.compile(r" (?:in|i|en|em) ([A-Z]{3,4}\b|[€£$]|[Ee]uro|kroner|dollars|pounds)")
_NEAR = 4
"""How many sentences above a table, and rows at its end, speak for it."""
_TITLE_LINES, _TITLE_WORDS = 6, 8
_SHORT_DOCUMENT = 6000
"""Characters, or about two pages. What a longer one says somewhere tells nothing of a given table."""
_LARGE = 500
"""Scores and most counts stay below it, and the largest amount of an offer seldom does."""
_ROUND = 100


class Subject(NamedTuple):
    """What a document's own words say of all its tables."""

    sale: bool = False
    """It is titled as an offer, an estimate or an invoice, or is short and has the terms of one."""
    unexplained: bool = False
    """It says that its figures are in a currency, or is short and names no unit that they could be in."""
    long: bool = False
    """Only the words near a table can explain its figures."""


def subject_of(prose: str) -> Subject:
    lines = [line.strip() for line in prose[:_SHORT_DOCUMENT].splitlines() if line.strip()]
    titles = (x for x in lines[:_TITLE_LINES] if len(x.split()) <= _TITLE_WORDS and not _SENTENCE.search(x))
    titled = any(_holds(title, "money_words") for title in titles)
    in_money = any(
        currencies_in(found[1]) and _holds(prose[max(found.start() - 40, 0) : found.start()], "figure_words")
        for found in _IN_A_CURRENCY.finditer(prose)
    )
    if len(prose) > _SHORT_DOCUMENT:
        return Subject(titled, in_money, long=True)
    terms = any(says(line, "tax") or _holds(line, "sale_words") for line in lines)
    return Subject(titled or terms, in_money or not _names_a_measure(_without_stated(prose)))


def _without_stated(text: str, sizes: Sequence[Decimal] = ()) -> str:
    """`An area of 8000 m2` explains only that figure, unless a table has `sizes` like it."""

    def kept(found: re.Match[str]) -> str:
        stated = figure(found[1]) if is_unit(found[2]) else None
        is_apart = stated and not any(size / 2 <= stated.value <= size * 2 for size in sizes)
        return "" if is_apart else found[0]

    return _STATED.sub(kept, text)


def _names_a_measure(text: str) -> bool:
    units = (word for word in _UNIT.findall(text) if is_unit(word) and normal_unit(word) in _MEASURES)
    return any(units) or _holds(text, "measure_words")


def shows_money(
    grid: Grid, readings: Callable[[], Sequence[Reading]], subject: Subject, is_read: bool
) -> bool:
    """`readings` gives the ways to read it. Unless it `is_read`, they are guesses, and slow to try."""
    figures = {each: found for each in grid.columns if each.numeric and (found := _sizeable(each))}
    if is_read and any(each.currency for found in figures.values() for each in found):
        return True
    roles = {column.role for column in grid.columns if column.exact}
    if not figures or (not roles & {"description", "code"} and _has_one_figure(grid)):
        return False
    sentences = _sentences_above(grid)
    # The first is the document's title, unless it is prose. The last may be the table's own corner.
    headings = [*(each for each in sentences[:1] if not each.endswith(".")), *sentences[-2:]]
    if is_read and _is_named_as_money(grid, figures, sentences, headings):
        return True
    header = [*figures][-1].title
    if any(map(is_unit, _IN_BRACKETS.findall(header))) or _holds(header, "measure_words"):
        return False
    # `9.450` may be thousands.
    is_large = any(abs(x.value) >= _LARGE or x.mark == "?" for found in figures.values() for x in found)
    named = any(_holds(name, "money_words") for name in (grid.table.member or grid.table.file, header))
    if (subject.sale or named or _has_additions(grid)) and any(is_large or has_cents(x) for x in readings()):
        return True
    sizes = [abs(each.value) for found in figures.values() for each in found]
    if any(_holds(_without_stated(name, sizes), "measure_words") for name in headings):
        return False
    if is_read and any(map(_is_laid_out_as_costs, readings())):
        return True
    is_choice = all(each.role == "variant" for each in figures)
    if not is_large or not (is_choice or len(figures) == 1) or not readings():
        return False
    adds_up = any(map(is_confirmed, readings())) and any(
        says(each, "total") for each in _closing_labels(grid)
    )
    unexplained = subject.unexplained or (
        subject.long and adds_up and not _names_a_measure(_without_stated(" ".join(sentences), sizes))
    )
    is_estimate = adds_up and not any(size % _ROUND for size in sizes)
    return unexplained and (is_choice or _are_bare_totals([*figures][-1], adds_up, is_estimate))


def _is_named_as_money(
    grid: Grid, columns: Iterable[Column], sentences: Sequence[str], headings: Sequence[str]
) -> bool:
    roles = {column.role for column in grid.columns if column.exact}
    return bool(
        any(_heads_money(each, is_recipe="unit" in roles and "quantity" not in roles) for each in columns)
        or {"quantity", "unit_price"} <= roles
        or currency_column(grid)
        or any(_names_currency(each) for each in sentences if not any(map(figure, each.split(" | "))))
        or _has_additions(grid)
        or any(_holds(name, "money_words") for name in (grid.table.member or grid.table.file, *headings))
    )


def _are_bare_totals(column: Column, adds_up: bool, is_estimate: bool) -> bool:
    """It is called a total or a value, or is added up and unnamed or round. A count is seldom either."""
    words, headers = normalise_words(column.title).split(), word_list("headers")
    if not words:
        return adds_up
    if is_estimate and column.role != "quantity" and not any(map(is_unit, words)):
        return True
    return words[-1] in (*headers["vague"], *headers["neutral"]) or only_says(column.title, "total")


def _sizeable(column: Column) -> list[Figure]:
    """Not a single digit, such as a risk's `Cost impact` or a script's `$1`, and no name such as `AMD64`."""
    figures = (figure(cell) for cell in column.sample if not _NAME.fullmatch(text_of(cell)))
    return [each for each in figures if each and abs(each.value) * column.scale not in range(10)]


def _has_one_figure(grid: Grid) -> bool:
    """Such as a section's number below a line of code that passes for a header."""
    return len(list(islice((cell for row in grid.rows for cell in row if figure(cell)), 2))) < 2


def _sentences_above(grid: Grid) -> list[str]:
    """The first and the nearest. One that states a price is about that price."""
    sentences = [each for title in grid.titles for each in SENTENCE_END.split(title)]
    return [each for each in (*sentences[:1], *sentences[1:][-_NEAR:]) if not facts_in("", each)]


def _heads_money(column: Column, is_recipe: bool) -> bool:
    """In a recipe, an `Amount` is in the unit beside it."""
    headers = word_list("headers")
    neutral = {*headers["vague"], *headers["neutral"], *(["amount"] if is_recipe else [])}
    words = set(normalise_words(column.title).split()) - neutral
    return (
        bool(currencies_in(column.title) if column.index else _names_currency(column.title))
        or _holds(column.title, "money_words")
        or any(meaning(word).role in MONEY - {"period"} and not currencies_in(word) for word in words)
    )


def _names_currency(text: str) -> bool:
    """Where a line starts, or in running text, a `$` by itself is as likely a shell's prompt."""
    named = currencies_in(text)
    return bool(named - {"$"} or (named and scale_in(text, True) > 1))


def _closing_labels(grid: Grid) -> list[str]:
    return [grid.label(at) for at in range(len(grid.rows))[-_NEAR:]]


def _has_additions(grid: Grid) -> bool:
    """Tax or contingency, or net and gross columns, which imply tax."""
    return (
        any(says(label, kind) for label in _closing_labels(grid) for kind in ("tax", "contingency"))
        or any(column.role == "tax" and column.exact for column in grid.columns)
        or {"netto", "brutto"} <= {normalise_words(column.name) for column in grid.columns}
    )


def _holds(text: str, kind: str) -> bool:
    words = normalise_words(text).split()
    return any(fnmatch.filter(words, pattern) for pattern in word_list("documents")[kind])


def _is_laid_out_as_costs(reading: Reading) -> bool:
    """In any language: a bill of quantities, a statement, or amounts with cents that arithmetic confirms."""
    for account in reading.accounts:
        uses = {use.role: use for use in account.columns}
        if {"quantity", "unit", "unit_price"} <= uses.keys():
            return True
        if (amounts := uses.get("amount")) and (account.total_confirmed or amounts.basis == "arithmetic"):
            texts = [text for text in map(text_of, amounts.cells) if text]
            if texts and all(map(_TWO_DECIMALS.search, texts)):
                return True
    return reading.statement
