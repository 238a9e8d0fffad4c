"""A bill's total may hold what was still owed on the last one, which is no new cost."""

import re
from dataclasses import replace
from itertools import combinations, product

from savefold.baseline.columns.grid import Column, combined
from savefold.baseline.columns.headers import MONEY
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.marks import names_earlier_balance
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import adds_up
from savefold.baseline.labels import is_total
from savefold.baseline.reading import Provable
from savefold.baseline.series.names import mentions_any
from savefold.tables.words import normalise_words

_MOST_COLUMNS = 12
_MOST_PARTS = 4
_ARREARS = re.compile(r"(?<!\w in )\barrears\b")


def without_balance(numeric: NumericColumns, layout: Layout) -> Layout:
    """The charges that make up the rest of the total take its place."""
    if not (total := _total_beside_balance(numeric, layout)):
        return layout
    if amount := new_charges(numeric, layout):
        return replace(layout, amount=amount, price=None, passed_over=(total,))
    if mentions_any(total.name, "owed") and (charges := _charges(numeric, layout)):
        options = [
            replace(layout, amount=each, price=None).option(numeric.grid) for each in (*charges, total)
        ]
        balance = _balances(numeric)[0]
        raise Provable(f"`{total.title}` may hold `{balance.title}`. Which are the new costs?", options)
    return layout


def new_charges(numeric: NumericColumns, layout: Layout) -> Column | None:
    """Those that give the layout's amount together with a balance, less what was paid of it."""
    if not (total := _total_beside_balance(numeric, layout)):
        return None
    balances, paid, charges = _balances(numeric), _paid(numeric, total), _charges(numeric, layout)
    figures = {**numeric.figures, **{each: [-abs(x) for x in numeric.figures[each]] for each in paid}}
    # A statement may give the balance both before and after the payments.
    owed = dict.fromkeys((tuple(balances), *((each,) for each in balances[:_MOST_PARTS])))
    for size, carried, less in product(range(1, _MOST_PARTS + 1), owed, dict.fromkeys((paid, ()))):
        for parts in combinations(charges, size):
            if adds_up(total, [*parts, *carried, *less], figures):
                return combined(parts, "+") if parts[1:] else parts[0]
    return None


def _balances(numeric: NumericColumns) -> list[Column]:
    """Back pay is `Arrears` too, and `Calls in arrears` are charges."""
    payroll = any(mentions_any(each.name, "wages") for each in numeric.marks)
    return [
        each
        for each in numeric.marks
        if names_earlier_balance(each.name) or (not payroll and _ARREARS.search(normalise_words(each.name)))
    ]


def _total_beside_balance(numeric: NumericColumns, layout: Layout) -> Column | None:
    balances, total = _balances(numeric), layout.amount
    if not total or total.parts or total in balances or not any(any(numeric.figures[x]) for x in balances):
        return None
    return total if mentions_any(total.name, "owed") or is_total(total.name) else None


def _paid(numeric: NumericColumns, total: Column | None) -> tuple[Column, ...]:
    return tuple(each for each in numeric.marks if each != total and mentions_any(each.name, "paid"))


def _charges(numeric: NumericColumns, layout: Layout) -> list[Column]:
    others = (layout.amount, layout.quantity, *_balances(numeric), *_paid(numeric, layout.amount))
    return [
        each
        for each in numeric.named("", "tax", *MONEY)
        if each not in others and not (each.holds_identifiers or mentions_any(each.name, "owed"))
    ][:_MOST_COLUMNS]
