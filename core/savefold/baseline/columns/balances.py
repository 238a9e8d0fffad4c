"""A bill's total may hold what was still owed on the last one, which is no new cost."""

from dataclasses import replace
from itertools import combinations, product

from savefold.baseline.columns.grid import Column, combined
from savefold.baseline.columns.headers import MONEY
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import adds_up
from savefold.baseline.labels import is_total
from savefold.baseline.reading import Provable
from savefold.baseline.series.names import mentions_any

_MOST_COLUMNS = 12
_MOST_PARTS = 4


def _balances(numeric: NumericColumns) -> list[Column]:
    return [each for each in numeric.marks if mentions_any(each.name, "balances")]


def paid_of_balance(numeric: NumericColumns) -> list[Column]:
    return [each for each in numeric.marks if mentions_any(each.name, "paid")] if _balances(numeric) else []


def without_balance(numeric: NumericColumns, layout: Layout) -> Layout:
    """The charges that make up the rest of the total take its place."""
    balances, total = _balances(numeric), layout.amount
    paid = [each for each in paid_of_balance(numeric) if each != total]
    if not total or total.parts or not any(any(numeric.figures[each]) for each in balances):
        return layout
    if not (mentions_any(total.name, "owed") or is_total(total.name)):
        return layout
    charges = [
        each
        for each in numeric.named("", "tax", *MONEY)
        if each not in (total, layout.quantity, *balances, *paid)
        and not (each.holds_identifiers or mentions_any(each.name, "owed"))
    ][:_MOST_COLUMNS]
    figures = {**numeric.figures, **{each: [-abs(x) for x in numeric.figures[each]] for each in paid}}
    for size, carried in product(range(1, _MOST_PARTS + 1), ([*balances, *paid], balances)):
        for parts in combinations(charges, size):
            if adds_up(total, [*parts, *carried], figures):
                amount = combined(parts, "+") if parts[1:] else parts[0]
                return replace(layout, amount=amount, price=None, passed_over=(total,))
    if charges and mentions_any(total.name, "owed"):
        options = [
            replace(layout, amount=each, price=None).option(numeric.grid) for each in (*charges, total)
        ]
        raise Provable(f"`{total.title}` may hold `{balances[0].title}`. Which are the new costs?", options)
    return layout
