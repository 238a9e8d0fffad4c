"""A bill's total may hold what was still owed on the last one, which is no new cost."""

from dataclasses import replace
from itertools import combinations

from savefold.baseline.columns.grid import combined
from savefold.baseline.columns.headers import MONEY
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import adds_up
from savefold.baseline.labels import is_total
from savefold.baseline.reading import Provable
from savefold.baseline.series.names import mentions_any

_MOST_COLUMNS = 12
_MOST_PARTS = 4


def without_balance(numeric: NumericColumns, layout: Layout) -> Layout:
    """The charges that make up the rest of the total take its place."""
    balances = [each for each in numeric.marks if mentions_any(each.name, "balances")]
    total = layout.amount
    if not total or total.parts or not any(any(numeric.figures[each]) for each in balances):
        return layout
    if not (mentions_any(total.name, "owed") or is_total(total.name)):
        return layout
    charges = [
        each
        for each in numeric.named("", "tax", *MONEY)
        if each not in (total, layout.quantity, *balances)
        and not (each.holds_identifiers or mentions_any(each.name, "owed"))
    ][:_MOST_COLUMNS]
    for size in range(1, _MOST_PARTS + 1):
        for parts in combinations(charges, size):
            if adds_up(total, [*parts, *balances], numeric.figures):
                amount = combined(parts, "+") if parts[1:] else parts[0]
                return replace(layout, amount=amount, price=None, passed_over=(total,))
    if charges and mentions_any(total.name, "owed"):
        options = [
            replace(layout, amount=each, price=None).option(numeric.grid) for each in (*charges, total)
        ]
        raise Provable(f"`{total.title}` may hold `{balances[0].title}`. Which are the new costs?", options)
    return layout
