"""Whether a table in a report shows that its figures are money. Hours, volumes and scores add up as well."""

import re
from collections.abc import Sequence
from itertools import islice

from savefold.baseline.columns.currency import currency_column
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.headers import MONEY, meaning
from savefold.baseline.reading import Reading
from savefold.baseline.sources.facts import SENTENCE_END, facts_in
from savefold.tables.currencies import currencies_in
from savefold.tables.numbers import figure
from savefold.tables.table import text_of
from savefold.tables.words import normalise_words, word_list

_TWO_DECIMALS = re.compile(r"\d[.,]\d\d\)?$")
_NEAR = 4
"""How many sentences above a table, and rows at its end, speak for it."""


def shows_money(grid: Grid, readings: Sequence[Reading]) -> bool:
    """`readings` are the ways in which it can be read."""
    # Single digits are scores, such as a risk's `Cost impact`.
    figures = [each for each in grid.columns if each.numeric and max(map(len, each.texts)) > 1]
    roles = {column.role for column in grid.columns if column.exact}
    if any(each.has_currency for each in figures):
        return True
    if not roles & {"description", "code"} and _has_one_figure(grid):
        return False
    is_recipe = "unit" in roles and "quantity" not in roles
    closing = [grid.label(at) for at in range(len(grid.rows))[-_NEAR:]]
    return (
        any(_heads_money(each, is_recipe) for each in figures)
        or {"quantity", "unit_price"} <= roles
        or bool(roles & {"tax", "currency"} or currency_column(grid))
        or any(map(_names_money, (grid.table.member or grid.table.file, *_headings(grid))))
        or any(meaning(label).role == "tax" for label in closing)
        or any(map(_is_laid_out_as_costs, readings))
    )


def _has_one_figure(grid: Grid) -> bool:
    """Such as a section's number below a line of code that passes for a header."""
    return len(list(islice((cell for row in grid.rows for cell in row if figure(cell)), 2))) < 2


def _heads_money(column: Column, is_recipe: bool) -> bool:
    """In a recipe, an `Amount` is in the unit beside it."""
    headers = word_list("headers")
    neutral = {*headers["vague"], *headers["neutral"], *(["amount"] if is_recipe else [])}
    words = set(normalise_words(column.title).split())
    return _names_money(column.title) or any(
        meaning(word).role in MONEY - {"period"} for word in words - neutral
    )


def _headings(grid: Grid) -> list[str]:
    """The first and the nearest sentences around a table. One that states a price is about that price."""
    sentences = [each for title in grid.titles for each in SENTENCE_END.split(title)]
    return [each for each in (*sentences[:1], *sentences[-_NEAR:]) if not facts_in(grid.table.file, each)]


def _names_money(text: str) -> bool:
    stems = tuple(word_list("headers")["money_stems"])
    words = normalise_words(text).split()
    return bool(currencies_in(text)) or any(word.startswith(stems) or word.endswith(stems) for word in words)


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
