"""Chooses one layout, by a person's answer or because no other is possible, or else asks which."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from savefold.baseline.columns.balances import new_charges
from savefold.baseline.columns.grid import Column, Grid, combined
from savefold.baseline.columns.headers import MONEY, is_part_of_a_year, versions_in
from savefold.baseline.columns.layouts import Layout, possible_layouts
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import adds_up
from savefold.baseline.labels import is_total, says, starts
from savefold.baseline.reading import Ambiguous, Provable, Unpriced
from savefold.common.words import listed
from savefold.tables.currencies import currencies_in
from savefold.tables.frequency import times_a_year
from savefold.tables.numbers import figure
from savefold.tables.table import text_of
from savefold.tables.words import normalise_words

_STATEMENT_ROWS = 80


def answered_layout(numeric: NumericColumns, given: Mapping[str, Column], basis: str) -> Layout:
    """Fills in what an answer leaves out."""
    amount, quantity, price = given.get("amount"), given.get("quantity"), given.get("unit_price")
    for product in numeric.products:
        pairs = zip((quantity, price, amount), product, strict=False)
        if all(mine in (None, found) for mine, found in pairs):
            return Layout(product.amount, product.quantity, product.price, basis)
    if amount is None and price is None:
        return replace(find_layout(numeric), quantity=quantity)
    quantity = quantity or (numeric.quantity if numeric.quantity not in (amount, price) else None)
    if amount is None and quantity is None:
        return Layout(price, basis=basis)
    return Layout(amount, quantity, price, basis)


def find_layout(numeric: NumericColumns) -> Layout:
    layouts = possible_layouts(numeric)
    if layouts[1:]:
        # A statement's total is explained by its other columns, which are no rivals to it.
        layouts = [each for each in layouts if new_charges(numeric, each)] or layouts
    if len(layouts) != 1:
        raise _which_figures(numeric, layouts) if layouts else _which_column(numeric)
    return layouts[0]


def _which_figures(numeric: NumericColumns, layouts: Sequence[Layout]) -> Ambiguous:
    grid, columns = numeric.grid, [layout.money for layout in layouts]
    if len(set(columns)) == 1:
        message = f"`{columns[0].title}` may be the price of one, or of the whole row. Which is it?"
        return Provable(message, [layout.option(grid) for layout in layouts])
    dated = sum(any(map(str.isdigit, column.title)) for column in columns) >= max(len(columns) - 1, 2)
    # Two tables side by side each have their own descriptions, where bidders share them.
    between = [each for each in grid.columns if columns[0].index < each.index < columns[-1].index]
    apart = any(each.role in ("description", "code") and not each.numeric for each in between)
    bidders = len({normalise_words(each.name) for each in columns}) == 1 < len(set(columns)) and not (
        dated or apart
    )
    # The years of an income statement are history, where those of a project's budget may add up.
    labels = map(grid.label, range(min(len(grid.rows), _STATEMENT_ROWS)))
    history = dated and any(starts(label, "result") for label in labels)
    options = [layout.option(grid) for layout in layouts]
    if not (bidders or history) and (added := _added_up(numeric, layouts)):
        months = all(is_part_of_a_year(each.name) for each in columns)
        set_up = any(times_a_year(each.title) == 0 for each in columns)
        options.insert(0 if months or set_up else len(options), added.option(grid))
    ask = "Whose prices are" if bidders else "Which year or column is" if dated else "Which is"
    return Ambiguous(f"{len(layouts)} sets of figures stand side by side. {ask} the baseline?", options)


def _added_up(numeric: NumericColumns, layouts: Sequence[Layout]) -> Layout | None:
    """The sum of the columns, unless that would be absurd."""
    columns = [layout.money for layout in layouts]
    # A total, or what has been paid, is not more money than the columns beside it.
    terms = [each for each in columns if not (is_total(each.name) or says(each.name, "derived"))] or columns
    if (
        len(terms) < 2
        or len({(bool(each.amount), currencies_in(each.money.title)) for each in layouts}) > 1
        or any(versions_in(each.name) for each in columns)
        or any(adds_up(one, [each for each in terms if each is not one], numeric.figures) for one in columns)
    ):
        return None
    whole = combined(terms, "+")
    return Layout(whole) if layouts[0].amount else Layout(None, layouts[0].quantity, whole)


def _which_column(numeric: NumericColumns) -> Ambiguous:
    grid = numeric.grid
    roles = {column.role for column in grid.columns if column.exact}
    if not grid.rows:
        return Ambiguous("it has a header but no rows. Fill it in, or remove it.", weak=True)
    unknown = numeric.named("", "unit_price", "price", "other")
    if (roles & {"quantity", "unit"} and not unknown) or (roles & MONEY and not numeric.named(*MONEY, "")):
        cure = "Fill them in, or add the priced file."
        return Unpriced(f"it has no prices or amounts, so it is an unpriced form. {cure}", weak=True)
    message = f"which column holds the amounts? No header or arithmetic shows it. {_samples(grid)}"
    # `Option A` and `Reference design` say whose figures they are, and not what they count.
    loose = {column.role for column in grid.columns} - roles - {"date", "tax"}
    others = numeric.named("variant", "supplier", *loose)
    guesses = _guesses(numeric, unknown or numeric.named("label", "quantity") or others)
    return Ambiguous(message, [layout.option(grid) for layout in guesses], weak=True)


def _guesses(numeric: NumericColumns, columns: Sequence[Column]) -> list[Layout]:
    """The likeliest first. Codes, unit prices and counts are not added up."""

    def likeness_to_amounts(column: Column) -> tuple[bool, bool, bool, int]:
        cents = any(value % 1 for value in numeric.figures[column])
        return column.role != "other", column.has_currency, cents, column.index

    grid, quantity = numeric.grid, numeric.quantity
    columns = [column for column in columns if not column.holds_identifiers] or columns
    factors = [quantity] if quantity else columns[:1] if len(columns) == 2 else []
    ranked = sorted(columns, key=likeness_to_amounts, reverse=True)
    products = [Layout(None, one, other) for one in factors for other in ranked if other is not one]
    amounts = [
        each for each in ranked if not (products and (each.role == "unit_price" or each.counts_things))
    ]
    if (quantity and quantity.exact) or any(column.role == "unit_price" for column in columns):
        return [*products, *map(Layout, amounts)]
    layouts = [*map(Layout, amounts), *products]
    terms = [
        each for each in numeric.named("", "label") if not (each.holds_identifiers or each.counts_things)
    ]
    if len(terms) > 1:
        # A table with a row for each month has its kinds of cost side by side.
        months = all(is_part_of_a_year(text_of(cell)) for cell in grid.columns[0].sample)
        layouts.insert(0 if months or len(grid.rows) == 1 else len(layouts), Layout(combined(terms, "+")))
    return layouts


def _samples(grid: Grid) -> str:
    at = next((at for at, row in enumerate(grid.rows[:50]) if any(map(figure, row))), None)
    if at is None:
        return "It has no numbers."
    cells = [
        f"{column.letter}{grid.numbers[at]} ({column.title[:40] or 'no header'}) is {text[:40]!r}"
        for column in grid.columns
        if (text := text_of(column.cells[at]))
    ]
    return f"For example, {listed(cells, most=12)}."
