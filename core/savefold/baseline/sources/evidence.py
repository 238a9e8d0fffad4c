"""Whether a table in a report shows that its figures are money. Hours, volumes and scores add up as well."""

import fnmatch
import re
from collections.abc import Sequence
from itertools import islice

from savefold.baseline.columns.currency import currency_column
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.headers import MONEY, meaning
from savefold.baseline.labels import says
from savefold.baseline.reading import Reading
from savefold.baseline.sources.facts import SENTENCE_END, facts_in
from savefold.tables.currencies import currencies_in, scale_in
from savefold.tables.numbers import Figure, figure
from savefold.tables.table import text_of
from savefold.tables.units import is_unit
from savefold.tables.words import normalise_words, word_list

_TWO_DECIMALS = re.compile(r"\d[.,]\d\d\)?$")
_IN_BRACKETS = re.compile(r"[(\[]([^)\]]+)")
_NAME = re.compile(r"[A-Z]+-?\d+")
_NEAR = 4
"""How many sentences above a table, and rows at its end, speak for it."""


def shows_money(grid: Grid, readings: Sequence[Reading]) -> bool:
    """`readings` are the ways in which it can be read."""
    figures = {each: found for each in grid.columns if each.numeric and (found := _sizeable(each))}
    if any(each.currency for found in figures.values() for each in found):
        return True
    roles = {column.role for column in grid.columns if column.exact}
    if not figures or (not roles & {"description", "code"} and _has_one_figure(grid)):
        return False
    is_recipe = "unit" in roles and "quantity" not in roles
    sentences = _sentences_above(grid)
    # The first is the document's title, unless it is prose. The last may be the table's own corner.
    headings = [*(each for each in sentences[:1] if not each.endswith(".")), *sentences[-2:]]
    if (
        any(_heads_money(each, is_recipe) for each in figures)
        or {"quantity", "unit_price"} <= roles
        or currency_column(grid)
        or any(_names_currency(each) for each in sentences if not any(map(figure, each.split(" | "))))
        or _has_additions(grid)
        or any(_holds(name, "money_words") for name in (grid.table.member or grid.table.file, *headings))
    ):
        return True
    header = [*figures][-1].title
    is_measured = any(map(is_unit, _IN_BRACKETS.findall(header))) or any(
        _holds(name, "measure_words") for name in (header, *headings)
    )
    return not is_measured and any(map(_is_laid_out_as_costs, readings))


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


def _has_additions(grid: Grid) -> bool:
    """Tax or contingency, or net and gross columns, which imply tax."""
    closing = [grid.label(at) for at in range(len(grid.rows))[-_NEAR:]]
    return (
        any(says(label, kind) for label in closing for kind in ("tax", "contingency"))
        or any(column.role == "tax" and column.exact for column in grid.columns)
        or {"netto", "brutto"} <= {normalise_words(column.name) for column in grid.columns}
    )


def _holds(text: str, kind: str) -> bool:
    words = normalise_words(text).split()
    return any(fnmatch.filter(words, pattern) for pattern in word_list("headers")[kind])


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
