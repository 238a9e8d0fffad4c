"""The rows that an answer selects, and their currency."""

from collections.abc import Sequence
from itertools import zip_longest

from savefold.baseline.answers import NoSuchColumn, matching_columns
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.reading import Ambiguous, listed
from savefold.bundle.data import ReadingInstructions
from savefold.common.text import plain
from savefold.tables.currencies import currencies_in, one_currency
from savefold.tables.numbers import number
from savefold.tables.table import joined_blocks
from savefold.tables.words import fold, word_list

_NOT_A_SIGN = str.maketrans("", "", "0123456789.,-() ")


def _same(text: str) -> object:
    """`1`, `1.0` and `01` are one rank."""
    return value if (value := number(text)) is not None else plain(text)


def chosen_rows(
    grid: Grid, costs: ReadingInstructions, currencies: Sequence[str]
) -> tuple[Sequence[int], set[Column]]:
    """The positions that `where` selects, and the columns that it names."""
    rows: Sequence[int] = range(len(grid.rows))
    used = set()
    for name, values in costs.where.items():
        if fold(name) == "currency" and currencies:
            texts = currencies
        else:
            columns = matching_columns(grid, name)
            if len(columns) != 1:
                raise NoSuchColumn(grid, name, costs, columns)
            texts = columns[0].texts
            used.add(columns[0])
        present = list(dict.fromkeys(texts))
        keys = {text: _same(text) for text in present}
        for value in values:
            if _same(value) not in keys.values():
                raise Ambiguous(
                    f"no row has `{name}: {value}`, as {costs.concept_file} asks. "
                    f"That column holds: {listed(list(filter(None, present)), 30)}."
                )
        wanted = set(map(_same, values))
        rows = [at for at in rows if keys[texts[at]] in wanted]
    return rows, used


def row_currencies(layout: Layout, column: Column | None) -> tuple[set[str], Sequence[str]]:
    """The currencies of the amounts and, where there are several, each row's."""
    price = layout.price
    header = currencies_in(layout.money.title) or currencies_in(price.title if price else "")
    by_row = _signs(layout.money)
    if not header and column and not any(map(_is_certain, set(by_row))):
        codes = {
            text: _currency(text) or (text.upper() if len(text) == 3 else "") for text in set(column.texts)
        }
        by_row = [codes[text] or sign for text, sign in zip_longest(column.texts, by_row, fillvalue="")]
    if not header and price and not any(by_row):
        by_row = _signs(price)
    found = one_currency(set(by_row) - {""})
    if len(found) > 1:
        return found, by_row
    both = one_currency(found | header)
    return both if len(both) == 1 else found, ()


def _signs(column: Column) -> Sequence[str]:
    """The currency that each cell names."""
    if not any(isinstance(cell, str) and cell for cell in column.sample):
        return ()
    if all(
        block is not None and not block.translate(_NOT_A_SIGN).strip()
        for block in joined_blocks(column.cells)
    ):
        return ()
    signs = "\n".join(column.texts).translate(_NOT_A_SIGN).split("\n")
    currencies = {sign: _currency(sign) for sign in set(signs)}
    return list(map(currencies.__getitem__, signs)) if any(currencies.values()) else ()


def _is_certain(currency: str) -> bool:
    """`$` and `kr` leave it to a currency column to say which."""
    return bool(currency) and currency not in word_list("money")["shared"]


def _currency(sign: str) -> str:
    return min(currencies_in(sign), default="") if len(sign) < 12 else ""


def check_one_currency(currencies: Sequence[str], rows: Sequence[int]) -> set[str]:
    found = one_currency({currencies[at] for at in rows} - {""})
    if len(found) > 1:
        raise Ambiguous(
            f"its amounts are in {listed(sorted(found))}, and currencies are never added together. "
            "Convert them to one, or choose the rows in one currency.",
            [(f"The rows in {each}", {"where": {"currency": (each,)}}) for each in sorted(found)],
        )
    return found
