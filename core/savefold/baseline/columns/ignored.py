"""Columns that a layout ignores, although they could change its total: factors and more money."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, product

from savefold.baseline.columns.credits import with_refunds
from savefold.baseline.columns.grid import Column, Grid, combined, constant
from savefold.baseline.columns.layouts import Layout, discount_between, holds_subtotals, is_restated
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import adds_up
from savefold.baseline.labels import is_total, says
from savefold.baseline.reading import Ambiguous, Provable
from savefold.baseline.series.names import mentions_any
from savefold.common.words import listed
from savefold.tables.frequency import has_word, is_span, times_a_year
from savefold.tables.units import priced_per

_PRICE_UNITS = {0, 1, 10, 100, 1000, 10_000}
_OVERLAP = 0.2
"""A column fills the gaps of another if no more than this share of its rows have a figure in both."""
_NEAR = 0.5
_TRIFLE = 0.005


def with_ignored_columns(numeric: NumericColumns, layout: Layout) -> Layout:
    layout = with_refunds(numeric, _before_tax(numeric, layout))
    used = {part for column in layout.roles.values() for part in (column, *column.parts)}
    unused = [
        column
        for column in numeric.named("", "amount", "cost", "price", "quantity", "other", percents=True)
        if column not in used and not column.holds_identifiers and not says(column.name, "tax")
    ]
    if layout.amount:
        parts = [column for column in unused if mentions_any(column.name, "billed_amounts")]
        held = parts if parts[1:] and adds_up(layout.amount, parts, numeric.figures) else []
        _check_more_money(numeric, layout, [column for column in unused if column not in held])
        _check_counts(numeric.grid, layout, unused)
    elif layout.price and (others := list(_other_prices(numeric, layout, layout.price, unused))):
        raise Provable(
            f"it states no amounts, and they may not be simply `{layout.price.title}` x the quantity. "
            "How are they worked out?",
            [each.option(numeric.grid, label) for label, each in (*others, ("Quantity x price", layout))],
        )
    return layout


def _before_tax(numeric: NumericColumns, layout: Layout) -> Layout:
    """Under any header, the net is the column that a tax column takes to the amount."""
    grid, gross = numeric.grid, layout.amount
    if not gross or gross.parts or layout.price:
        return layout
    # The tax on wages is a part of their cost.
    if any(mentions_any(column.name, "wages") for column in grid.columns):
        return layout
    for net, tax in product(numeric.named("", "tax", "other"), numeric.named("tax")):
        taxed = {
            each: list(compress(numeric.figures[each], numeric.figures[tax])) for each in (net, tax, gross)
        }
        larger = sum(map(abs, taxed[net])) > sum(map(abs, taxed[tax]))
        if gross in (net, tax) or not (larger and adds_up(gross, [net, tax], taxed)):
            continue
        before = replace(layout, amount=net, passed_over=(gross, *layout.passed_over))
        rows = enumerate(zip(*(each.numbers(numeric.mark(each)) for each in (net, gross)), strict=True))
        if any(whole and not part and not is_total(grid.label(at)) for at, (part, whole) in rows):
            message = f"`{net.title}` is `{gross.title}` before tax, but some rows lack it. Which counts?"
            raise Provable(message, [layout.option(grid), before.option(grid)])
        return before
    return layout


def _other_prices(
    numeric: NumericColumns, layout: Layout, price: Column, unused: Sequence[Column]
) -> Iterator[tuple[str, Layout]]:
    for unit in numeric.grid.columns:
        if unit.role == "unit" and not unit.numeric and any(priced_per(text) > 1 for text in set(unit.texts)):
            divided = combined((price, unit), "/")
            yield f"Each price is for as many as `{unit.title}` says", replace(layout, price=divided)
    if (count := priced_per(price.title)) > 1:
        divided = combined((price, constant(count, len(price.cells))), "/")
        yield f"Each price is for {count:,}", replace(layout, price=divided)
    for column in unused:
        yield from _prices_with(column, numeric, layout, price)


def _prices_with(
    column: Column, numeric: NumericColumns, layout: Layout, price: Column
) -> Iterator[tuple[str, Layout]]:
    """What an unused column may do to the price."""

    def priced(operator: str) -> Layout:
        return replace(layout, price=combined((price, column), operator))

    def on_the_amount(operator: str, quantity: Column) -> Layout:
        return Layout(combined((combined((price, quantity), "*"), column), operator), quantity)

    name, quantity = f"`{column.formula}`", None if column.percent else layout.quantity
    if says(column.name, "credit"):
        yield f"Less {name}, as a percentage", priced("less")
        if quantity:
            yield f"Less {name}, as an amount", on_the_amount("-", quantity)
    elif says(column.name, "markup"):
        yield f"Plus {name}, as a percentage", priced("plus")
    elif column.role == "quantity" or (is_span(column.name) and not times_a_year(price.title)):
        yield f"Times {name} as well", priced("*")
        if not is_span(column.name):
            yield f"{name} is the quantity", replace(layout, quantity=column)
    elif {0, 1} < {0, 1, *numeric.figures[column]} <= _PRICE_UNITS and not column.percent:
        yield f"Each price is for as many as {name} says", priced("/")
    elif quantity and (column.has_currency or says(column.name, "charge")):
        yield f"Plus {name}", on_the_amount("+", quantity)


def _check_more_money(numeric: NumericColumns, layout: Layout, unused: Sequence[Column]) -> None:
    """What stands to the left of an amount is taken to be in it already."""
    grid, amount = numeric.grid, layout.money
    later = [each for each in unused if each.index > amount.index and each not in numeric.credits]
    charges = [each for each in later if says(each.name, "charge") and not each.percent]
    gross = [x for x in layout.passed_over if discount_between(numeric, x, amount)]
    more = [x for x in unused if x in charges or (x not in gross and _fills_gaps(numeric, x, amount))]
    given = [discount_between(numeric, each, amount) for each in gross]
    discounts = [each for each in later if says(each.name, "credit") and each not in given]
    changed = [combined((amount, *more), "+")] if more else []
    changed += [combined((amount, each), "less" if each.percent else "-") for each in discounts]
    rivals = [each for each in layout.passed_over if not says(each.name, "derived")]
    rivals += [each for each in unused if not layout.price and _runs_beside(numeric, each, amount)]
    rivals = [each for each in rivals if each not in more and not is_restated(numeric, amount, each)]
    if changed or rivals:
        names = listed([f"`{each.formula}`" for each in (*more, *discounts, *rivals)])
        options = [Layout(each, layout.quantity).option(grid) for each in (*changed, *rivals)]
        options.insert(len(changed), layout.option(grid, f"`{amount.formula}` alone"))
        message = f"{names} may hold money that `{amount.formula}` leaves out. Which is the baseline?"
        raise (Ambiguous if changed else Provable)(message, options)


def _check_counts(grid: Grid, layout: Layout, unused: Sequence[Column]) -> None:
    """Any number beside a `Price` may be its quantity, and a count of users or the like beside a `Cost`."""
    amount = layout.money
    counts = [each for each in unused if not (each.role or each.percent or each.has_currency)]
    if not (amount.role == "price" and amount.exact):
        counts = [each for each in counts if has_word(each.name, "things")]
    if counts and amount.role in ("cost", "price") and not layout.quantity:
        options = [Layout(None, count, amount).option(grid) for count in counts]
        message = f"`{amount.title}` may be the price of one, or of the whole row. Which is it?"
        raise Provable(message, [*options, layout.option(grid, f"`{amount.title}` alone")])


def _runs_beside(numeric: NumericColumns, column: Column, amount: Column) -> bool:
    """Whether a column under an unknown header is about as large as the amounts, as another version is."""
    if column.role or column.percent or column.counts_things or amount.parts or is_total(amount.name):
        return False
    pairs = [pair for pair in zip(numeric.figures[column], numeric.figures[amount], strict=True) if all(pair)]
    near = sum(abs(one - other) < _NEAR * abs(other) for one, other in pairs)
    return near > max(1, (1 - _OVERLAP) * len(pairs))


def _fills_gaps(numeric: NumericColumns, column: Column, amount: Column) -> bool:
    """Whether a column has its figures where the amounts have none, as estimates beside quotes do."""
    if column.role in ("quantity", "other", "price") or column.percent or amount.parts or not column.index:
        return False
    pairs = [pair for pair in zip(numeric.figures[column], numeric.figures[amount], strict=True) if pair[0]]
    alone = [value for value, other in pairs if not other]
    return (
        len(alone) >= (1 - _OVERLAP) * (len(pairs) - 1)
        and sum(map(abs, alone)) > _TRIFLE * sum(map(abs, numeric.figures[amount]))
        and not holds_subtotals(numeric, column, amount)
    )
