"""Finds quantity x price = amount among columns, whatever their headers say."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from savefold.baseline.columns.grid import Column, Grid, spread
from savefold.tables.numbers import numbers_of
from savefold.tables.words import normalise_words, word_list

Figures = Mapping[Column, Sequence[float]]
"""The same sample of rows from each numeric column, scaled, with 0 for no number."""

_PROBES = 12
_QUANTITY_FIRST = {"quantity": 2, "unit_price": -2, "price": -2, "cost": -2, "amount": -1}


class Product(NamedTuple):
    quantity: Column
    price: Column
    amount: Column
    hits: int


def sample_figures(grid: Grid, marks: Mapping[Column, str]) -> Figures:
    rows = spread(len(grid.rows), 40 if sum(column.role != "code" for column in marks) <= 3 else 200)
    return {
        column: [
            float(value or 0) * column.scale for value in numbers_of([column.cells[at] for at in rows], mark)
        ]
        for column, mark in marks.items()
    }


def agrees(quantity: float, price: float, amount: float) -> bool:
    """Allows for each figure having been rounded for print, up to one per cent of the amount."""
    gap = abs(quantity * price - amount)
    if gap <= min(0.0101, abs(amount) / 20):
        return True
    slack = (
        0.0101
        + (amount % 1 == 0) / 2
        + (abs(quantity) * (price % 1 > 0) + abs(price) * (quantity % 1 > 0)) / 200
    )
    return gap <= min(slack, abs(amount) / 100)


def tally(figures: Figures, quantity: Column, price: Column, amount: Column) -> tuple[int, int, int]:
    """The rows that have all three figures, those that agree, and those that agree with no factor of 1."""
    rows = [row for row in zip(figures[quantity], figures[price], figures[amount], strict=True) if all(row)]
    hits = [row for row in rows if agrees(abs(row[0]), abs(row[1]), abs(row[2]))]
    return len(rows), len(hits), sum(row[0] != 1 != row[1] for row in hits)


def find_products(figures: Figures) -> list[Product]:
    """The best pair of factors for each column that is a product, left to right."""
    columns = [column for column in figures if not _is_no_term(column)][:120]
    best: dict[Column, tuple[tuple[int, ...], Product]] = {}
    for one, other, amount in _suggested(columns, figures):
        quantity, price = _in_order(one, other, figures)
        tested, hits, telling = tally(figures, quantity, price, amount)
        named = (quantity.role == "quantity") + (_QUANTITY_FIRST.get(price.role, 0) < 0)
        named += amount.role in ("amount", "cost")
        if "other" in (quantity.role, price.role) and named < 2:
            continue
        filled = sum(map(bool, figures[amount]))
        if named >= 2:
            sound = hits >= 0.5 * tested and (telling or quantity.role == "quantity")
        elif telling:
            sound = hits >= 0.7 * tested and hits >= 0.3 * filled and (hits > 1 or filled <= 2)
        else:
            ones = [set(figures[column]) <= {0, 1} for column in (quantity, amount)]
            sound = hits == tested >= 2 and amount.index > price.index and ones == [True, False]
        rank = (hits, named, amount.index > price.index, -abs(amount.index - price.index), quantity.index)
        if sound and (amount not in best or rank > best[amount][0]):
            best[amount] = rank, Product(quantity, price, amount, hits)
    for amount, (_, product) in list(best.items()):
        # A running total equals the product on its first row only.
        if any(other[:2] == product[:2] and other.hits > product.hits for _, other in best.values()):
            del best[amount]
    return _final(best, figures)


def _is_no_term(column: Column) -> bool:
    """`Year` is `Fiscal year` times a column of ones."""
    return column.role == "tax" or column.percent or (column.role == "variant" and column.exact)


def _suggested(columns: Sequence[Column], figures: Figures) -> list[tuple[Column, Column, Column]]:
    """Looks each product up among a row's own values, which avoids trying every three columns."""
    rows = [
        row for row in zip(*(figures[column] for column in columns), strict=True) if sum(map(bool, row)) > 2
    ]
    found: Counter[tuple[int, int, int]] = Counter()
    for at in spread(len(rows), _PROBES):
        values = sorted((abs(value), place) for place, value in enumerate(rows[at]) if value)
        for (one, first), (other, second) in combinations(values, 2):
            start = bisect_left(values, (one * other * 0.95, 0))
            for value, third in values[start : start + 12]:
                if third not in (first, second) and agrees(one, other, value):
                    found[min(first, second), max(first, second), third] += 1
    return [
        (columns[one], columns[other], columns[third]) for (one, other, third), _ in found.most_common(400)
    ]


def _in_order(left: Column, right: Column, figures: Figures) -> tuple[Column, Column]:
    """Arithmetic cannot tell the quantity from the price, so headers, currency signs and cents do."""

    def like_quantity(column: Column) -> tuple[int, bool, bool]:
        whole = all(value % 1 == 0 for value in figures[column])
        return (
            _QUANTITY_FIRST.get(column.role, 0),
            not column.has_currency,
            whole and set(figures[column]) <= {0, 1},
        )

    return (right, left) if like_quantity(right) > like_quantity(left) else (left, right)


def _final(best: Mapping[Column, tuple[tuple[int, ...], Product]], figures: Figures) -> list[Product]:
    """Drops steps on the way to an amount, such as length x width = quantity."""
    kept = []
    for rank, product in best.values():
        later = [
            (other_rank, other)
            for other_rank, other in best.values()
            if product.amount in (other.quantity, other.price) and 2 * other.hits > product.hits
        ]
        # Where the quantity is 1, price and amount each look like the product of the other.
        mirrored = [
            other_rank for other_rank, other in later if other.amount in (product.quantity, product.price)
        ]
        converted = product.amount.role == "amount" and all(
            len(set(figures[other.quantity]) - {0}) == 1 and other.quantity.role != "quantity"
            for _, other in later
        )
        is_step = not converted and len(later) > len(mirrored)
        measured = (
            product.amount.role == "quantity"
            or normalise_words(product.amount.name) in word_list("bills")["counts"]
        )
        if not is_step and not measured and all(rank > other for other in mirrored):
            kept.append(product)
    return sorted(kept, key=lambda product: product.amount.index)


def adds_up(total: Column, parts: Sequence[Column], figures: Figures) -> bool:
    if len(parts) < 2:
        return False
    sums = map(sum, zip(*(figures[part] for part in parts), strict=True))
    rows = [(value, added) for value, added in zip(figures[total], sums, strict=True) if value and added]
    hits = sum(abs(value - added) <= _rounding(value, added, len(parts)) for value, added in rows)
    return hits >= 0.8 * len(rows) > 0


def _rounding(total: float, added: float, parts: int) -> float:
    """Parts that are printed without cents may each be off by a half."""
    halves = 0 if total % 1 or added % 1 else min(parts / 2, abs(total) / 50)
    return max(0.011 * parts, halves, abs(total) / 1000)


def is_adjusted(figures: Figures, quantity: Column, price: Column, amount: Column) -> Column | None:
    """The column, such as a discount or a number of months, that takes quantity x price to the amount."""
    for column in figures:
        if column in (quantity, price, amount):
            continue
        rows = zip(figures[quantity], figures[price], figures[amount], figures[column], strict=True)
        off = [(q * p, a, x) for q, p, a, x in rows if q and p and a and not agrees(q, p, a)]
        hits = sum(
            any(
                agrees(1, result, a)
                for result in (
                    base * x,
                    base / (x or 1),
                    base + x,
                    base - x,
                    *(base * (1 + x * k) for k in (1, -1, 0.01, -0.01)),
                )
            )
            for base, a, x in off
        )
        if hits >= 0.8 * len(off) > 0:
            return column
    return None
