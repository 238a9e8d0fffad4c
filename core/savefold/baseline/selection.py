"""The rows that an answer selects, and their currency."""

from collections.abc import Sequence

from savefold.baseline.answers import NoSuchColumn, matching_columns
from savefold.baseline.currencies import currencies_in, one_currency
from savefold.baseline.grid import Column, Grid
from savefold.baseline.layouts import Layout
from savefold.baseline.numbers import number
from savefold.baseline.reading import Ambiguous, listed
from savefold.baseline.words import fold
from savefold.bundle.data import Costs
from savefold.common.text import plain

_NOT_A_SIGN = str.maketrans("", "", "0123456789.,-() ")


def _same(text: str) -> object:
    """`1`, `1.0` and `01` are one rank."""
    return value if (value := number(text)) is not None else plain(text)


def chosen_rows(grid: Grid, costs: Costs, currencies: Sequence[str]) -> tuple[Sequence[int], set[Column]]:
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
    money = layout.money
    signs: Sequence[str] = ()
    if any(isinstance(cell, str) and cell for cell in money.sample):
        signs = "\n".join(money.texts).translate(_NOT_A_SIGN).split("\n")
    header = currencies_in(money.title) or (
        currencies_in(layout.price.title) if layout.price else frozenset()
    )
    if column and not header and not any(map(_currency, set(signs))):
        signs = column.texts
    each = {sign: _currency(sign) for sign in set(signs)}
    if signs and column and signs is column.texts:
        each = {sign: found or (sign.upper() if len(sign) == 3 else "") for sign, found in each.items()}
    found = one_currency(set(filter(None, each.values())))
    if len(found) > 1:
        return found, [each[sign] for sign in signs]
    if not found and layout.price and not header:
        header = frozenset().union(*(currencies_in(str(cell)) for cell in layout.price.sample))
    both = one_currency(found | header)
    return both if len(both) == 1 else found, ()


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
