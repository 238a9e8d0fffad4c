"""Finds the columns that may hold the money: by arithmetic, and only then by header."""

from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import permutations
from math import isclose

from savefold.baseline.columns.bystanders import bystanders
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.headers import MONEY, is_part_of_a_year
from savefold.baseline.columns.marks import names_earlier_balance
from savefold.baseline.columns.meters import (
    account_column,
    meter_column,
    month_column,
    period_columns,
    usage_column,
    usage_unit,
)
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import adds_up
from savefold.baseline.labels import is_total, says
from savefold.baseline.reading import Option
from savefold.baseline.series.names import mentions_any
from savefold.tables.currencies import currencies_in
from savefold.tables.frequency import times_a_year
from savefold.tables.numbers import gaps, quantity_and_unit
from savefold.tables.table import Cell
from savefold.tables.units import normal_unit
from savefold.tables.words import normalise_words, word_list

_NEARLY_ALL = 0.8
_ROWS_COMPARED = 2000
_CENT = 0.011
_MOST_NAMED = 4
_HIGHEST_TAX = 0.3


@dataclass(frozen=True)
class Layout:
    amount: Column | None
    quantity: Column | None = None
    price: Column | None = None
    basis: str = "header"
    """`arithmetic`, `header`, `answer` or `memory`."""
    passed_over: tuple[Column, ...] = ()
    """Other columns of money, which a notice names."""

    @property
    def money(self) -> Column:
        """The amounts, or the prices where no amounts are stated."""
        column = self.amount or self.price
        assert column
        return column

    @property
    def roles(self) -> dict[str, Column]:
        columns = {"quantity": self.quantity, "unit_price": self.price, "amount": self.amount}
        return {role: column for role, column in columns.items() if column}

    def option(self, grid: Grid, label: str = "") -> Option:
        columns = {role: grid.call(each) for role, each in self.roles.items()}
        return label or self._label(grid), {"columns": columns}

    def _label(self, grid: Grid) -> str:
        column, name = self.money, self.money.formula
        alone = sum(other.group == column.group and other.role == column.role for other in grid.columns) < 2
        if len(column.parts) > _MOST_NAMED:
            name = f"All {len(column.parts)} added together"
        elif column.group and column.role != "period" and alone and not column.parts:
            name = column.group
        label = f"{name} (column {column.letter})" if column.title else f"Column {column.letter}"
        return label if self.amount or not self.quantity else f"{label} x {self.quantity.formula}"


def possible_layouts(numeric: NumericColumns) -> list[Layout]:
    """Those that the table leaves open, without any that only repeats or sums up another."""
    distinct: dict[object, Layout] = {}
    layouts = _by_arithmetic(numeric)
    if len(layouts) != 1:
        layouts = _as_bills(numeric) or layouts or _by_header(numeric)
    layouts = [
        each for each in layouts if not (says(each.money.name, "discount") and each.money.role == "other")
    ] or layouts
    for layout in [_after_discount(numeric, each) for each in layouts]:
        # Two months with equal figures are twice the money.
        amount = layout.amount if layouts[1:] and not is_part_of_a_year(layout.money.name) else None
        distinct.setdefault(tuple(amount.cells) if amount else layout, layout)
    layouts = list(distinct.values())
    if len(layouts) == 2 and all(each.amount for each in layouts):
        for one, other in (layouts, layouts[::-1]):
            if not one.price and holds_subtotals(numeric, one.money, other.money):
                return [other]
    return _without_parts(numeric, layouts)


def _after_discount(numeric: NumericColumns, layout: Layout) -> Layout:
    """Of gross, discount and net, the net counts, also where nothing is left to pay."""
    for net in numeric.marks:
        if layout.amount and net.role in ("amount", "cost") and discount_between(numeric, layout.amount, net):
            others = (each for each in layout.passed_over if each is not net)
            return Layout(net, layout.quantity, None, layout.basis, (layout.amount, *others))
    return layout


def discount_between(numeric: NumericColumns, gross: Column, net: Column) -> Column | None:
    figures = numeric.figures
    for each in numeric.marks if gross in figures and net in figures and net is not gross else ():
        if each not in (gross, net) and says(each.name, "discount") and any(figures[each]):
            rows = zip(figures[gross], figures[each], figures[net], strict=True)
            if all(isclose(abs(x) - abs(less), abs(y), abs_tol=_CENT) for x, less, y in rows):
                return each if net.cells.count("") <= gross.cells.count("") else None
    return None


def _by_arithmetic(numeric: NumericColumns) -> list[Layout]:
    idle = bystanders(numeric) if numeric.products else set()
    products = [product for product in numeric.products if product.amount not in idle]
    used = {column for product in products for column in product[:3]}
    # A bid's total may be repeated on each of its rows.
    others = [column for column in _amounts(numeric) if column not in used and not _repeats(numeric, column)]
    layouts = [Layout(each.amount, each.quantity, each.price, "arithmetic") for each in products]
    if len(layouts) == 1 and layouts[0].amount:
        amount = layouts[0].amount
        rivals = [
            column for column in others if column.role == "amount" and not _is_unit_price(numeric, column)
        ]
        twins = [column for column in rivals if normalise_words(column.name) == normalise_words(amount.name)]
        whole = [column for column in rivals if is_total(column.name) and not is_total(amount.name)]
        taxed = [column for column in whole if _is_taxed(numeric, amount, column)]
        if not twins and whole == taxed and (amount.role in MONEY or not rivals):
            return [replace(layouts[0], passed_over=tuple(rivals))]
        others = rivals
    elif layouts:
        names = {normalise_words(layout.amount.name) for layout in layouts if layout.amount}
        others = [
            column for column in others if normalise_words(column.name) in names or is_total(column.name)
        ]
        others = [column for column in others if not _is_unit_price(numeric, column)]
    return layouts and layouts + [Layout(column, layouts[0].quantity) for column in others]


def _amounts(numeric: NumericColumns) -> list[Column]:
    named = numeric.named("amount", "cost", "period")
    named = [column for column in named if not column.holds_identifiers] or named
    idle = bystanders(numeric)
    return [column for column in named if column not in idle]


def _with_currency(numeric: NumericColumns) -> list[Column]:
    return [column for column in numeric.named("", "reference") if column.has_currency]


def _lone_credits(numeric: NumericColumns) -> list[Column]:
    """A credit note may head its only money `Credit amount`. The `Credits` of a course are none."""
    roles = {column.role for column in numeric.grid.columns}
    booked = not roles.isdisjoint(("supplier", "reference"))
    found = [each for each in numeric.credits if booked or each.has_currency or " " in each.name]
    return [] if roles & MONEY else found


def _repeats(numeric: NumericColumns, column: Column) -> bool:
    first, *others = numeric.figures[column]
    return bool(first) and set(others) == {first}


def _is_unit_price(numeric: NumericColumns, column: Column) -> bool:
    """A `Total` of the unit prices for material and labour."""
    return adds_up(column, [product.price for product in numeric.products], numeric.figures)


def _is_taxed(numeric: NumericColumns, net: Column, gross: Column) -> bool:
    """Whether a tax column, or one fixed rate, lies between two columns."""
    taxes = numeric.named("tax")
    if any(adds_up(gross, [net, *some], numeric.figures) for some in (taxes, *([tax] for tax in taxes))):
        return True
    pairs = [
        (one, other) for one, other in zip(numeric.figures[net], numeric.figures[gross], strict=True) if one
    ]
    ratios = {round(other / one, 2) for one, other in pairs}
    words, lists = set(normalise_words(gross.title).split()), word_list("headers")
    says_so = not words.isdisjoint(lists["with_tax"]) and words.isdisjoint(lists["without_tax"])
    return says_so and bool(ratios) and all(1 <= ratio <= 1 + _HIGHEST_TAX for ratio in ratios)


def is_restated(numeric: NumericColumns, amount: Column, other: Column) -> bool:
    """Whether a column gives the same money with tax, in another currency, or for another length of time."""
    currencies = [currencies_in(column.title) for column in (amount, other)]
    converted = all(currencies) and currencies[0] != currencies[1]
    same = numeric.figures[amount] == numeric.figures[other]
    same = same or bool(discount_between(numeric, other, amount))
    return same or converted or _is_taxed(numeric, amount, other) or _makes_a_year(numeric, other, amount)


def _by_header(numeric: NumericColumns) -> list[Layout]:
    quantity, prices = numeric.quantity, numeric.named("unit_price", "price")
    amounts = _amounts(numeric) or ([] if quantity else numeric.named("price"))
    amounts = [column for column in amounts if column not in numeric.credits] or amounts
    if not amounts and not quantity:
        amounts = [each for each in prices if times_a_year(each.title) or "amount" in each.name.lower()]
    measures = [column for column in numeric.named("") if column.counts_things]
    if not amounts and not quantity and len(prices) == len(measures) == 1:
        return [Layout(None, measures[0], prices[0])]
    if not amounts and not prices:
        amounts = _with_currency(numeric) or _lone_credits(numeric)
    if quantity and not prices and len(amounts) == 1 and amounts[0].role in ("cost", ""):
        return _each_or_in_all(numeric, quantity, amounts[0])
    if quantity and not amounts:
        has_units = any(column.role == "unit" for column in numeric.grid.columns)
        if len(prices) == 1 and prices[0].role == "price":
            # Beside a unit, a price is for one. In a shopping list it is as often for the whole row.
            return _each_or_in_all(numeric, quantity, prices[0])[: 1 if has_units else 2]
        # Bidders' names alone may head their prices.
        if not prices and has_units:
            return []
        return [Layout(None, quantity, price) for price in prices]
    prices = [price for price in prices if price not in amounts]
    if quantity and len(prices) == 1 and [column.role for column in amounts] != ["cost"]:
        amounts = [column for column in amounts if column.role == "amount"] or amounts
    price = prices[0] if len(prices) == 1 and len(amounts) == 1 else None
    return [Layout(amount, quantity, price) for amount in amounts]


def _as_bills(numeric: NumericColumns) -> list[Layout]:
    """A bill's cost is for all that was used, and its days are no quantity. Empty for any other table."""
    columns = numeric.grid.columns
    uses = any(map(usage_unit, numeric.marks))
    metered = meter_column(columns) or (uses and period_columns(columns, metered=False))
    if not (metered or usage_column(numeric.marks)):
        return []
    billed = [each for each in numeric.named("") if mentions_any(each.name, "billed_amounts")]
    amounts = _amounts(numeric) or billed or _with_currency(numeric)
    amounts = [column for column in amounts if column not in numeric.credits] or amounts
    usage = usage_column(each for each in numeric.marks if each not in amounts and each.role not in MONEY)
    if usage is None:
        whole = _whole_bill(numeric, amounts)
        plain = len(whole) == 1 and (amounts[1:] or not numeric.named("unit_price", "price"))
        return [Layout(whole[0])] if metered and plain else []
    dated = any(column.role == "date" or column.holds_dates for column in columns)
    if not (
        metered
        or month_column(numeric.grid, columns)
        or (dated and (account_column(columns) or usage_unit(usage) or mentions_any(usage.name, "counts")))
    ):
        return []
    return [Layout(column, usage) for column in _whole_bill(numeric, amounts)]


def _whole_bill(numeric: NumericColumns, amounts: list[Column]) -> list[Column]:
    """The column that holds the other charges, before tax if it can be. All of them where none does."""
    taxes = numeric.named("tax")
    if any(names_earlier_balance(column.name) for column in numeric.marks):
        amounts = [column for column in amounts if not mentions_any(column.name, "owed")] or amounts
    for column in amounts:
        others = (each for each in amounts if each is not column)
        parts = [each for each in others if not _is_taxed(numeric, column, each)]
        if parts[1:] and any(adds_up(column, some, numeric.figures) for some in (parts, parts + taxes)):
            return [column]
    # A bill often states its standing charge and its total, and leaves out the cost of its use.
    rest = [column for column in amounts if not mentions_any(column.name, "fixed_charges")]
    taxed = any(_is_taxed(numeric, net, gross) for net, gross in permutations(rest, 2))
    return rest if taxed or any(is_total(column.name) for column in rest) else amounts


def _each_or_in_all(numeric: NumericColumns, quantity: Column, column: Column) -> list[Layout]:
    """`Cost` beside a quantity may be for one or for all. A printed total tells which."""
    each, in_all = Layout(None, quantity, column), Layout(column, quantity)
    counts, values = list(quantity.numbers(numeric.mark(quantity))), column.numbers(numeric.mark(column))
    for at in gaps(counts):
        counts[at] = quantity_and_unit(quantity.cells[at], numeric.mark(quantity))[0]
    rows = [(count, value) for count, value in zip(counts, values, strict=True) if count and value]
    printed = {value for count, value in zip(counts, values, strict=True) if count is None}
    if all(count == 1 for count, _ in rows) or sum(value for _, value in rows) in printed:
        return [in_all]
    if sum(count * value for count, value in rows) in printed:
        return [each]
    # If one item costs twice as much in twice the quantity, that is not the price of one.
    words = [other.cells for other in numeric.grid.columns if not other.numeric and not other.holds_dates]
    seen: dict[tuple[Cell, ...], tuple[Decimal, Decimal]] = {}
    in_step = []
    for at in range(min(len(counts), _ROWS_COMPARED)):
        if (count := counts[at]) and (value := values[at]):
            earlier, was = seen.setdefault(tuple(cells[at] for cells in words), (count, value))
            if count != earlier:
                in_step.append(isclose(value / count, was / earlier, rel_tol=0.001))
    if sum(in_step) > _NEARLY_ALL * len(in_step):
        return [in_all]
    return [in_all, each] if normal_unit(quantity.name) in ("day", "week", "month") else [each, in_all]


def holds_subtotals(numeric: NumericColumns, column: Column, lines: Column) -> bool:
    """Accountants set subtotals in a column of their own, which has few figures and the same sum."""
    outer, inner = (list(filter(None, each.numbers(numeric.mark(each)))) for each in (column, lines))
    return len(outer) < len(inner) and any(
        abs(float(sum(outer)) - times * float(sum(inner))) < 1 for times in (1, 2, 3)
    )


def _without_parts(numeric: NumericColumns, layouts: list[Layout]) -> list[Layout]:
    """Of net, tax and gross the net counts. Of parts, or months, and their sum, the sum."""
    amounts = [layout.amount for layout in layouts if layout.amount]
    if len(layouts) < 2 or len(amounts) < len(layouts):
        return layouts
    for layout, amount in zip(layouts, amounts, strict=True):
        others = [column for column in amounts if column is not amount]
        if all(_is_taxed(numeric, amount, other) for other in others):
            return [replace(layout, passed_over=tuple(others))]
        if times_a_year(amount.title) == 1 and all(_makes_a_year(numeric, other, amount) for other in others):
            return [replace(layout, passed_over=tuple(others))]
        unnamed = numeric.named("")
        # A column for each service may be headed by any word.
        before = [each for each in numeric.marks if each.index < amount.index]
        ways = (others, others + unnamed, *([before] if set(others) <= set(before) else []))
        if (
            amount.role != "period"
            and not all(other.role == "period" and not is_part_of_a_year(other.name) for other in others)
            and any(adds_up(amount, parts, numeric.figures) for parts in ways)
            and (is_total(amount.title) or layouts[0].basis == "arithmetic")
        ):
            return [layout]
    return layouts


def _makes_a_year(numeric: NumericColumns, part: Column, year: Column) -> bool:
    times = times_a_year(part.title) or 0
    pairs = zip(numeric.figures[part], numeric.figures[year], strict=True)
    return times > 1 and all(abs(one * times - whole) <= times for one, whole in pairs if one)
