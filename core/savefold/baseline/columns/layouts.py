"""Settles which columns hold the money: by a person's answer, by arithmetic, and only then by header."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from savefold.baseline.columns.grid import Column, Grid, combined
from savefold.baseline.columns.headers import MONEY
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import adds_up
from savefold.baseline.labels import is_total, starts
from savefold.baseline.reading import Ambiguous, Option, Unpriced, listed
from savefold.tables.currencies import currencies_in
from savefold.tables.dates import month_of, readings
from savefold.tables.frequency import is_span, times_a_year
from savefold.tables.numbers import figure
from savefold.tables.table import Cell, text_of
from savefold.tables.words import fold, word_list

_NEARLY_ALL = 0.8
_ROWS_COMPARED = 2000
_STATEMENT_ROWS = 80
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
        return label or self._label(grid), {
            "columns": {role: grid.call(each) for role, each in self.roles.items()}
        }

    def _label(self, grid: Grid) -> str:
        column = self.money
        alone = sum(other.group == column.group and other.role == column.role for other in grid.columns) < 2
        name = column.group if column.group and column.role != "period" and alone else column.formula
        if column.parts:
            name = column.formula if len(column.parts) < 5 else f"All {len(column.parts)} added together"
        label = (
            f"{name} (column{'s' * bool(column.parts)} {column.letter})"
            if column.title
            else f"Column {column.letter}"
        )
        return label if self.amount or not self.quantity else f"{label} x {self.quantity.formula}"


def answered_layout(money: NumericColumns, given: Mapping[str, Column], basis: str) -> Layout:
    """Fills in what an answer leaves out."""
    amount, quantity, price = given.get("amount"), given.get("quantity"), given.get("unit_price")
    for product in money.products:
        if all(
            mine in (None, found) for mine, found in zip((quantity, price, amount), product, strict=False)
        ):
            return Layout(product.amount, product.quantity, product.price, basis)
    if amount is None and price is None:
        return replace(find_layout(money), quantity=quantity)
    quantity = quantity or (money.quantity if money.quantity not in (amount, price) else None)
    if amount is None and quantity is None:
        return Layout(price, basis=basis)
    return Layout(amount, quantity, price, basis)


def find_layout(money: NumericColumns) -> Layout:
    layouts = _by_arithmetic(money) or _by_header(money)
    if not layouts:
        raise _no_costs(money)
    distinct: dict[object, Layout] = {}
    for layout in layouts:
        key = tuple(layout.amount.cells) if layout.amount and len(layouts) > 1 else layout
        distinct.setdefault(key, layout)
    layouts = list(distinct.values())
    if len(layouts) == 2 and all(each.amount for each in layouts):
        pairs = zip(layouts, reversed(layouts), strict=True)
        layouts = [
            one for one, other in pairs if one.price or not holds_subtotals(money, one.money, other.money)
        ]
    layouts = _without_parts(money, layouts)
    if len(layouts) > 1:
        raise _which_figures(money, layouts)
    return layouts[0]


def _which_figures(money: NumericColumns, layouts: Sequence[Layout]) -> Ambiguous:
    grid, columns = money.grid, [layout.money for layout in layouts]
    dated = sum(any(map(str.isdigit, column.title)) for column in columns) >= max(len(columns) - 1, 2)
    # Two tables side by side each have their own descriptions.
    apart = any(
        each.sample and not each.numeric
        for each in grid.columns
        if columns[0].index < each.index < columns[-1].index and each.role in ("description", "code")
    )
    bidders = len({fold(column.name) for column in columns}) < 2 and not (dated or apart)
    converted = len({currencies_in(column.title) for column in columns}) > 1
    versions = any(
        set(fold(column.name).split()) & set(word_list("headers")["versions"]) for column in columns
    )
    summed = any(
        adds_up(one, [other for other in columns if other is not one], money.figures) for one in columns
    )
    # The years of an income statement are history, where those of a project's budget may add up.
    history = dated and any(
        starts(grid.label(at), "result") for at in range(min(len(grid.rows), _STATEMENT_ROWS))
    )
    options = [layout.option(grid) for layout in layouts]
    if (
        not (bidders or versions or summed or history or converted)
        and len({bool(each.amount) for each in layouts}) == 1
    ):
        whole, quantity = combined(columns, "+"), layouts[0].quantity
        added = Layout(whole) if layouts[0].amount else Layout(None, quantity, whole)
        options.insert(0 if all(map(_is_part_of_a_year, columns)) else len(options), added.option(grid))
    ask = (
        "Whose prices are"
        if bidders and len(set(columns)) > 1
        else "Which year or column is"
        if dated
        else "Which is"
    )
    return Ambiguous(f"{len(layouts)} sets of figures stand side by side. {ask} the baseline?", options)


def _is_part_of_a_year(column: Column) -> bool:
    words = fold(column.name).split()
    return any(map(month_of, words)) or "q" in words or any(readings(column.name))


def _by_arithmetic(money: NumericColumns) -> list[Layout]:
    used = {column for product in money.products for column in product[:3]}
    # A bid's total may be repeated on each of its rows.
    others = [column for column in _amounts(money) if column not in used and not _repeats(money, column)]
    layouts = [Layout(each.amount, each.quantity, each.price, "arithmetic") for each in money.products]
    if len(layouts) == 1 and layouts[0].amount:
        amount = layouts[0].amount
        rivals = [
            column for column in others if column.role == "amount" and not _is_unit_price(money, column)
        ]
        twins = [column for column in rivals if fold(column.name) == fold(amount.name)]
        whole = [column for column in rivals if is_total(column.name) and not is_total(amount.name)]
        taxed = [column for column in whole if _is_taxed(money, amount, column)]
        if not twins and whole == taxed and (amount.role in MONEY or not rivals):
            return [replace(layouts[0], passed_over=tuple(rivals))]
        others = rivals
    elif layouts:
        names = {fold(layout.amount.name) for layout in layouts if layout.amount}
        others = [column for column in others if fold(column.name) in names or is_total(column.name)]
        others = [column for column in others if not _is_unit_price(money, column)]
    return layouts and layouts + [Layout(column, layouts[0].quantity) for column in others]


def _amounts(money: NumericColumns) -> list[Column]:
    named = money.named("amount", "cost", "period")
    return [column for column in named if not column.holds_identifiers] or named


def _repeats(money: NumericColumns, column: Column) -> bool:
    first, *others = money.figures[column]
    return bool(first) and set(others) == {first}


def _is_unit_price(money: NumericColumns, column: Column) -> bool:
    """A `Total` of the unit prices for material and labour."""
    return adds_up(column, [product.price for product in money.products], money.figures)


def _is_taxed(money: NumericColumns, net: Column, gross: Column) -> bool:
    """Whether a tax column, or one fixed rate, lies between two columns."""
    if any(adds_up(gross, [net, tax], money.figures) for tax in money.named("tax")):
        return True
    pairs = [(one, other) for one, other in zip(money.figures[net], money.figures[gross], strict=True) if one]
    ratios = {round(other / one, 2) for one, other in pairs}
    says_so = any(
        word in fold(gross.title).split() for word in ("incl", "inkl", "ttc", "gross", "brutto", "vat", "mva")
    )
    return says_so and bool(ratios) and all(1 <= ratio <= 1 + _HIGHEST_TAX for ratio in ratios)


def is_restated(money: NumericColumns, amount: Column, other: Column) -> bool:
    """Whether a column gives the same money with tax, in another currency, or for another length of time."""
    currencies = [currencies_in(column.title) for column in (amount, other)]
    converted = all(currencies) and currencies[0] != currencies[1]
    same = money.figures[amount] == money.figures[other]
    return same or converted or _is_taxed(money, amount, other) or _makes_a_year(money, other, amount)


def _by_header(money: NumericColumns) -> list[Layout]:
    quantity, prices = money.quantity, money.named("unit_price", "price")
    amounts = _amounts(money) or ([] if quantity else money.named("price"))
    amounts = [column for column in amounts if column not in money.credits] or amounts
    if not amounts and not quantity:
        amounts = [column for column in prices if times_a_year(column.title)]
    measures = [column for column in money.named("") if column.counts_things]
    if not amounts and not quantity and len(prices) == len(measures) == 1:
        return [Layout(None, measures[0], prices[0])]
    if not amounts and not prices:
        amounts = [column for column in money.named("", "reference") if column.has_currency]
    if quantity and not prices and len(amounts) == 1 and amounts[0].role in ("cost", ""):
        return _each_or_in_all(money, quantity, amounts[0])
    if quantity and not amounts:
        if len(prices) == 1 and prices[0].role == "price":
            return _each_or_in_all(money, quantity, prices[0])[:1]
        # Bidders' names alone may head their prices.
        if not prices and any(column.role == "unit" for column in money.grid.columns):
            return []
        return [Layout(None, quantity, price) for price in prices]
    prices = [price for price in prices if price not in amounts]
    if quantity and len(prices) == 1 and [column.role for column in amounts] != ["cost"]:
        amounts = [column for column in amounts if column.role == "amount"] or amounts
    price = prices[0] if len(prices) == 1 and len(amounts) == 1 else None
    return [Layout(amount, quantity, price) for amount in amounts]


def _each_or_in_all(money: NumericColumns, quantity: Column, column: Column) -> list[Layout]:
    """`Cost` beside a quantity may be for one or for all. A printed total tells which."""
    each, in_all = Layout(None, quantity, column), Layout(column, quantity)
    counts, values = quantity.numbers(money.mark(quantity)), column.numbers(money.mark(column))
    rows = [(count, value) for count, value in zip(counts, values, strict=True) if count and value]
    printed = {value for count, value in zip(counts, values, strict=True) if count is None}
    if all(count == 1 for count, _ in rows) or sum(value for _, value in rows) in printed:
        return [in_all]
    if sum(count * value for count, value in rows) in printed:
        return [each]
    # One item in two quantities has the same price of one each time, but not the same amount.
    words = [other.cells for other in money.grid.columns if not other.numeric and not other.holds_dates]
    seen: dict[tuple[Cell, ...], tuple[Decimal, Decimal]] = {}
    votes: Counter[Layout | None] = Counter()
    for at in range(min(len(counts), _ROWS_COMPARED)):
        if (count := counts[at]) and (value := values[at]):
            earlier, was = seen.setdefault(tuple(cells[at] for cells in words), (count, value))
            if count != earlier:
                in_step = abs(value * earlier - was * count) <= abs(was * count) / 1000
                votes[in_all if in_step else each if value == was else None] += 1
    proved = [layout for layout in (each, in_all) if votes[layout] > _NEARLY_ALL * votes.total()]
    return proved or ([in_all, each] if is_span(quantity.name) else [each, in_all])


def holds_subtotals(money: NumericColumns, column: Column, lines: Column) -> bool:
    """Accountants set subtotals in a column of their own, which has few figures and the same sum."""
    outer, inner = (list(filter(None, each.numbers(money.mark(each)))) for each in (column, lines))
    return len(outer) < len(inner) and any(
        abs(float(sum(outer)) - times * float(sum(inner))) < 1 for times in (1, 2, 3)
    )


def _without_parts(money: NumericColumns, layouts: list[Layout]) -> list[Layout]:
    """Of net, tax and gross the net counts. Of parts, or months, and their sum, the sum."""
    amounts = [layout.amount for layout in layouts if layout.amount]
    if len(layouts) < 2 or len(amounts) < len(layouts):
        return layouts
    for layout, amount in zip(layouts, amounts, strict=True):
        others = [column for column in amounts if column is not amount]
        if all(_is_taxed(money, amount, other) for other in others):
            return [replace(layout, passed_over=tuple(others))]
        if times_a_year(amount.title) == 1 and all(_makes_a_year(money, other, amount) for other in others):
            return [replace(layout, passed_over=tuple(others))]
        unnamed = money.named("")
        if (
            amount.role != "period"
            and not all(other.role == "period" and not _is_part_of_a_year(other) for other in others)
            and any(adds_up(amount, parts, money.figures) for parts in (others, others + unnamed))
            and (is_total(amount.title) or layouts[0].basis == "arithmetic")
        ):
            return [layout]
    return layouts


def _makes_a_year(money: NumericColumns, part: Column, year: Column) -> bool:
    times = times_a_year(part.title) or 0
    pairs = zip(money.figures[part], money.figures[year], strict=True)
    return times > 1 and all(abs(one * times - whole) <= times for one, whole in pairs if one)


def _no_costs(money: NumericColumns) -> Ambiguous:
    grid = money.grid
    roles = {column.role for column in grid.columns if column.exact}
    if not grid.rows:
        return Ambiguous("it has a header but no rows. Fill it in, or remove it.", weak=True)
    unknown = money.named("", "unit_price", "price", "other")
    if (roles & {"quantity", "unit"} and not unknown) or (roles & MONEY and not money.named(*MONEY, "")):
        message = (
            "it has no prices or amounts, so it is an unpriced form. Fill them in, or add the priced file."
        )
        return Unpriced(message, weak=True)
    unknown = unknown or money.named("label", "quantity")
    unknown = [column for column in unknown if not column.holds_identifiers] or unknown
    factors = [money.quantity] if money.quantity else unknown[:1] if len(unknown) == 2 else []
    unknown.sort(key=lambda column: _likeness_to_amounts(money, column), reverse=True)
    products = [Layout(None, one, other) for one in factors for other in unknown if other is not one]
    layouts = [
        Layout(column)
        for column in unknown
        if not (products and (column.role == "unit_price" or column.counts_things))
    ]
    priced = (money.quantity and money.quantity.exact) or any(
        column.role == "unit_price" for column in unknown
    )
    layouts = products + layouts if priced else layouts + products
    message = (
        f"which column holds the amounts? No header or arithmetic shows it. {_samples(grid.columns, grid)}"
    )
    return Ambiguous(message, [layout.option(grid) for layout in layouts], weak=True)


def _likeness_to_amounts(money: NumericColumns, column: Column) -> tuple[bool, bool, bool, int]:
    cents = any(value % 1 for value in money.figures[column])
    return column.role != "other", column.has_currency, cents, column.index


def _samples(columns: Sequence[Column], grid: Grid) -> str:
    at = next((at for at, row in enumerate(grid.rows[:50]) if any(map(figure, row))), None)
    if at is None:
        return "It has no numbers."
    cells = [
        f"{column.letter}{grid.numbers[at]} ({column.title[:40] or 'no header'}) is {text[:40]!r}"
        for column in columns
        if (text := text_of(column.cells[at]))
    ]
    return f"For example, {listed(cells, 12)}."
