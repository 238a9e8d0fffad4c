"""The column stage as a whole: what each column of a table means, and which rows are to be read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from savefold.baseline.answers import named_columns, stated_scale
from savefold.baseline.columns.alternatives import check_alternatives, chosen_rows
from savefold.baseline.columns.balances import without_balance
from savefold.baseline.columns.choice import answered_layout, find_layout
from savefold.baseline.columns.credits import credit_notes, with_expenses, with_signs
from savefold.baseline.columns.currency import currency_column, row_currencies, table_currency, table_scale
from savefold.baseline.columns.fiscal import fiscal_months
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.headers import MONEY
from savefold.baseline.columns.ignored import with_ignored_columns
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.meters import is_monthly, usage_unit
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.roles import text_roles
from savefold.baseline.columns.settlements import Settlements, check_unsigned_payments, settlements
from savefold.baseline.lines import HeaderMemory
from savefold.baseline.reading import Ambiguous
from savefold.baseline.series.names import DeliveryName, mentions_any
from savefold.bundle.data import ReadingInstructions
from savefold.common.text import plain
from savefold.common.values import DateOrder
from savefold.common.words import listed
from savefold.tables.dates import date_orders, dates_of, monthly_order, steady_order
from savefold.tables.words import normalise_words, word_list

_ALIKE = 5
"""Offers for the same work, or a budget and its outcome, are within this factor of each other."""
_FIGURES = ("quantity", "unit_price", "amount")


@dataclass(frozen=True)
class SettledColumns:
    grid: Grid
    layout: Layout
    given: Mapping[str, Column | None]
    """The columns that an answer names, by role."""
    roles: Mapping[str, Column]
    words: Sequence[Column]
    """The columns that make up a description."""
    chosen: Sequence[int]
    """The positions of the rows that an answer's `where` selects."""
    currencies: set[str]
    scale: Decimal
    date_order: DateOrder | None
    marks: Mapping[Column, str]
    """The decimal mark of each column of numbers."""
    settlements: Settlements

    @property
    def vague(self) -> bool:
        """Nothing but a header such as `Value` suggests that the figures are costs."""
        amount = self.layout.amount
        if self.layout.basis != "header" or not amount or self.layout.price or "supplier" in self.roles:
            return False
        dated = self.roles.get("date")
        taxed = any(each.role == "tax" and each.exact and each.numeric for each in self.grid.columns)
        used = self.layout.quantity and usage_unit(self.layout.quantity)
        if taxed or (used and dated and mentions_any(dated.name, "billed")):
            return False
        telling = any(
            column.role in ("description", "category", "code", *MONEY) and plain(column.name) != "name"
            for column in self.words
        )
        said = set(normalise_words(amount.name).split())
        return not telling and (amount.role == "period" or said <= set(word_list("headers")["vague"]))

    @property
    def learnt(self) -> dict[str, Mapping[str, str]]:
        """An answer's columns, to remember for other files with this header."""
        if self.layout.basis != "answer" or not self.grid.signature:
            return {}
        names = {role: self.grid.call(column) if column else "none" for role, column in self.given.items()}
        return {self.grid.signature: names}

    @property
    def chose_between_offers(self) -> bool:
        """Whether a column that the answer leaves aside is as good as its own."""

        def size(column: Column) -> Decimal:
            return sum(
                (abs(each) for each in column.numbers(self.marks.get(column, ".")) if each), Decimal(0)
            )

        named = (*self.given.values(), *self.layout.roles.values())
        taken = {part for column in named if column for part in (column, *column.parts)}
        others = (each for each in self.marks if each not in taken and each.role not in ("code", "date"))
        chosen = [size(column) for column in (self.layout.amount, self.layout.price) if column]
        return any(own / _ALIKE <= other <= own * _ALIKE for other in map(size, others) for own in chosen)

    def notices(self, scale: Decimal, costs: ReadingInstructions) -> Iterator[str]:
        layout = self.layout
        if layout.basis == "memory":
            columns = listed([f"{role} is `{self.grid.call(each)}`" for role, each in layout.roles.items()])
            yield f"its columns are read as was answered for another file with this header: {columns}."
        if layout.passed_over and layout.amount:
            others = listed([f"`{column.title}`" for column in layout.passed_over])
            yield f"the amounts are those of `{layout.amount.formula}`, not of {others}."
        if layout.money.net and layout.basis == "header":
            yield f"the refunds in `{layout.money.parts[1].title}` are taken off its costs."
        if layout.money.debited:
            yield "its expenses and checks are negative beside its bills, and are counted as costs."
        dates, fiscal = self.roles.get("date"), fiscal_months(self.grid.columns)
        if fiscal and (not dates or dates.texts == fiscal.dates):
            yield fiscal.notice
        if abs(scale) != 1 and scale != stated_scale(costs):
            yield f"it states its amounts in units of {abs(scale):,}, so they are multiplied by that."

    def open_dates(self) -> Iterator[str]:
        if not self.date_order and (dates := self.roles.get("date")) and (open_ := dates_of(dates.texts)[1]):
            yield (
                f"{min(map(str, open_))!r} in column {dates.letter} could have either the day or the month "
                "first, so such lines have no date. Give `date_order: day first` or `month first` in a "
                "`costs` concept."
            )


def settle_columns(
    numeric: NumericColumns, costs: ReadingInstructions, remembered: HeaderMemory
) -> SettledColumns:
    grid = numeric.grid
    given, layout = _layout(numeric, costs, remembered)
    numeric.check_marks([layout.amount] if layout.amount and not layout.price else [*layout.roles.values()])
    roles, words = text_roles(grid, layout, {role: given[role] for role in given if role not in _FIGURES})
    by_row = row_currencies(
        grid,
        layout,
        given["currency"] if "currency" in given else roles.get("currency") or currency_column(grid),
    )
    chosen, selectors = chosen_rows(grid, costs, by_row)
    currencies = table_currency(grid, layout, by_row, chosen, costs.currency)
    check_alternatives(grid, layout, roles, words, chosen, selectors)
    if not costs.negative:
        marking = [
            each for each in grid.columns if not each.numeric and [each] != words and each not in selectors
        ]
        costs = costs.but(
            negative=credit_notes(grid, layout.money.numbers(numeric.mark(layout.money)), marking)
        )
    scale = table_scale(grid, layout.money, costs)
    layout = with_signs(grid, layout, costs)
    layout = with_expenses(grid, layout, layout.money.numbers(numeric.mark(layout.money)))
    paid = settlements(grid, layout.money.numbers(numeric.mark(layout.money)), chosen, scale < 0)
    known = paid.sure | paid.doubtful
    check_unsigned_payments(grid, [at for at in chosen if at not in known] if known else chosen, selectors)
    return SettledColumns(
        grid,
        layout,
        given,
        roles,
        words,
        chosen,
        currencies,
        scale,
        costs.date_order or _date_order(grid, roles),
        numeric.marks,
        paid,
    )


def _date_order(grid: Grid, roles: Mapping[str, Column]) -> DateOrder | None:
    """The order that the lines' dates prove, or else the other dates, their steps or the file's name."""
    if not (dates := roles.get("date")):
        return None
    columns = [*grid.columns, *(roles[role] for role in ("period_start", "period_end") if role in roles)]
    others = (text for column in columns if column.holds_dates for text in column.texts)
    orders = date_orders(dates.texts) or date_orders(others) or steady_order(dates.texts)
    if len(orders) != 1 and dates_of(dates.texts)[1] and is_monthly(dates, roles.get("meter")):
        orders = monthly_order(dates.texts)
    if len(orders) != 1 and dates_of(dates.texts)[1]:
        orders = _named_orders(DeliveryName(grid.table.member or grid.table.file), dates)
    return orders.pop() if len(orders) == 1 else None


def _named_orders(name: DeliveryName, dates: Column) -> set[DateOrder]:
    """Those that put most of the dates in the month that the file is named for."""
    orders: tuple[DateOrder, ...] = ("day_first", "month_first")
    days = {order: dates_of(dates.texts, order)[0].values() for order in orders}
    return {order for order, own in days.items() if 2 * sum(map(name.names_month, own)) > len(own)}


def _layout(
    numeric: NumericColumns, costs: ReadingInstructions, remembered: HeaderMemory
) -> tuple[Mapping[str, Column | None], Layout]:
    given, basis = named_columns(numeric.grid, costs), "answer"
    if not given and (known := remembered.get(numeric.grid.signature)):
        try:
            if find_layout(numeric).basis == "arithmetic":
                known = {role: name for role, name in known.items() if role not in _FIGURES}
        except Ambiguous:
            pass
        given, basis = named_columns(numeric.grid, costs.but(columns=known)), "memory"
    figures = {role: column for role in _FIGURES if (column := given.get(role))}
    layout = (
        answered_layout(numeric, figures, basis)
        if figures
        else without_balance(numeric, with_ignored_columns(numeric, find_layout(numeric)))
    )
    if layout.amount and any(role in given and not given[role] for role in ("quantity", "unit_price")):
        layout = replace(layout, price=None, quantity=None)
    return given, layout
