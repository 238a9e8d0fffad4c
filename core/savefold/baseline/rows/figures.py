"""Reads each row's quantity, price and amount."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import compress, count, repeat
from operator import mul, ne

from savefold.baseline.columns.grid import Column
from savefold.baseline.columns.headers import MONEY, meaning
from savefold.baseline.columns.meters import usage_unit
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import agrees
from savefold.baseline.labels import is_total
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.table import Rows, RowWords
from savefold.tables.currencies import money_word, scale_in
from savefold.tables.numbers import figure, gaps, is_blank, quantity_and_unit
from savefold.tables.table import Cell, text_of
from savefold.tables.units import is_unit, normal_unit
from savefold.tables.words import word_list

Numbers = list[Decimal | None]
_NULLS = frozenset(("NA", "NULL", "NaN", "nan", "None", "null", "#N/A"))
"""What programs write in each cell of a row that holds nothing."""
_ZERO, _HALF_CENT = Decimal(0), Decimal("0.005")
_LONGEST_UNIT = 5


def read_rows(table: RowWords, numeric: NumericColumns, scale: Decimal) -> Rows:
    found = _Figures(table, *_as_written(table, numeric, scale))
    found.settle()
    kinds = frozenset(found.amount_only), frozenset(found.mismatch), frozenset(found.computed)
    where = table.grid, table.layout, table.roles, table.words, table.chosen, table.settlements
    figures = found.amounts, found.quantities, found.prices, found.units
    return Rows(*where, *figures, float(abs(scale)), found.without_money, *kinds)


def _as_written(
    table: RowWords, numeric: NumericColumns, scale: Decimal
) -> tuple[Numbers, Numbers, Numbers, list[str]]:
    """The amounts, quantities, prices and units."""
    layout, scales = table.layout, _row_scales(table, scale)

    def figures(column: Column | None, factor: Decimal | int) -> Numbers:
        if column is None:
            return [None] * len(table)
        values = table.pick(column.numbers(numeric.mark(column)))
        own_scales = column is layout.money and scales
        if factor == 1 and not own_scales:
            return list(values)
        return list(map(_scaled, values, table.pick(column.cells), own_scales or repeat(factor)))

    amounts, prices = figures(layout.amount, scale), figures(None, 1)
    quantities, units = _quantities_and_units(table, figures(layout.quantity, 1), numeric)
    if layout.price:
        # A scale on the whole table may or may not reach the unit prices.
        own = Decimal(layout.price.scale)
        shared = scale * own / layout.money.scale
        minor = [shared * layout.price.unit_value / layout.money.unit_value] if layout.amount else []
        ways = [figures(layout.price, each) for each in dict.fromkeys((*minor, shared, own))]
        prices = max(ways, key=lambda way: _agreeing(quantities, way, amounts)) if ways[1:] else ways[0]
    return amounts, quantities, prices, units


class _Figures:
    """Completes the rows whose amount is not just quantity times price, and notes what each lacks."""

    def __init__(
        self, table: RowWords, amounts: Numbers, quantities: Numbers, prices: Numbers, units: list[str]
    ) -> None:
        self._table, layout = table, table.layout
        self.amounts, self.quantities, self.prices, self.units = amounts, quantities, prices, units
        self.amount_only, self.mismatch, self.computed = list[int](), list[int](), list[int]()
        self.without_money: dict[int, RowKind] = {}
        self._cells, self._quantity_cells, self._price_cells = (
            table.pick(each.cells) if each else () for each in (layout.money, layout.quantity, layout.price)
        )

    def settle(self) -> None:
        layout, amounts, quantities, prices = self._table.layout, self.amounts, self.quantities, self.prices
        unsaved = bool(layout.amount) and not any(amounts)
        for at in _not_plain_products(quantities, prices, amounts) if layout.price else range(len(amounts)):
            quantity, price, amount = quantities[at], prices[at], amounts[at]
            if quantity is not None and price is not None:
                if amount is None or unsaved:
                    self._multiply(at, quantity, price)
                else:
                    self._check_product(at, quantity, price, amount)
            elif amount is not None:
                self._take_amount(at, amount)
            elif price and (not layout.amount or is_blank(self._cells[at])):
                self._take_price(at, price)
            else:
                self.without_money[at] = _why_no_amount(
                    self._table, at, self._cells[at], quantity, self.units[at]
                )

    def _multiply(self, at: int, quantity: Decimal, price: Decimal) -> None:
        product, one, other = quantity * price, self._quantity_cells[at], self._price_cells[at]
        if (isinstance(one, str) and "%" in one) or (isinstance(other, str) and "%" in other):
            product, self.quantities[at] = product / 100, quantity / 100
        self.amounts[at] = product
        if self._table.layout.amount and product:
            self.computed.append(at)

    def _check_product(self, at: int, quantity: Decimal, price: Decimal, amount: Decimal) -> None:
        product = quantity * price
        if abs(amount - product) > _HALF_CENT and (
            not agrees(abs(float(quantity)), abs(float(price)), abs(float(amount))) or product < 0 < amount
        ):
            if product and _is_percentage(self._table, at, self.units[at]):
                self.quantities[at] = self.prices[at] = None
            (self.mismatch if product and self.prices[at] else self.amount_only).append(at)

    def _take_amount(self, at: int, amount: Decimal) -> None:
        self.amount_only.append(at)
        if not (amount or self.quantities[at] or self._table.codes[at] or self._table.label(at)):
            self.without_money[at] = RowKind.EMPTY  # A form's spare rows show their formulas' zeros.
        elif isinstance(cell := self._cells[at], str) and cell.endswith("%"):
            self.without_money[at] = RowKind.RATE

    def _take_price(self, at: int, price: Decimal) -> None:
        """Without an amount column, lump sums and totals stand among the prices."""
        self.amounts[at], self.prices[at] = price, None
        self.amount_only.append(at)
        unread = bool(self._quantity_cells) and _is_unread_count(self._table, at, self._quantity_cells[at])
        if (self._table.layout.amount or unread) and normal_unit(self.units[at]) != "lump sum":
            self.without_money[at] = RowKind.NO_QUANTITY


def _row_scales(table: RowWords, scale: Decimal) -> list[Decimal]:
    """Each row's scale, where a currency column says `MNOK` or `kEUR`."""
    texts = table.texts("currency") if abs(scale) == 1 and "currency" in table.roles else ()
    scales = {text: scale * scale_in(text) for text in set(texts)}
    return [scales[text] for text in texts] if set(scales.values()) - {scale} else []


def _scaled(value: Decimal | None, cell: Cell, factor: Decimal | int) -> Decimal | None:
    """`15k` under `in thousands` is scaled once."""
    if value and isinstance(cell, str) and cell.lower().islower() and (own := figure(cell)) and own.scaled:
        return -value if factor < 0 else value
    return value and value * factor


def _quantities_and_units(
    table: RowWords, read: Numbers, numeric: NumericColumns
) -> tuple[Numbers, list[str]]:
    texts, column = table.texts("unit"), table.layout.quantity
    if column and "unit" not in table.roles and "meter" in table.roles:
        texts = [usage_unit(column)] * len(texts)
    units = list(map(dict[str, str]().setdefault, texts, texts))  # Few differ, so lines share them.
    quantities, cells = read.copy(), table.pick(column.cells) if column else ()
    for at in gaps(read) if column or "unit" in table.roles else ():
        if (unit := units[at]) and not is_unit(unit):  # A total's label may stand in any column.
            stray = len(unit) > _LONGEST_UNIT or not table.descriptions[at] or money_word(unit.lower())
            units[at] = "" if stray else unit
        if column and cells[at]:
            quantities[at], own = quantity_and_unit(cells[at], numeric.mark(column))
            units[at] = units[at] or own
    return quantities, units


def _agreeing(quantities: Numbers, prices: Numbers, amounts: Numbers) -> int:
    triples = zip(quantities, prices, amounts, strict=True)
    return sum(abs(q * p - a) <= abs(a) / 20 for q, p, a in triples if q and p and a)


def _not_plain_products(quantities: Numbers, prices: Numbers, amounts: Numbers) -> Sequence[int]:
    holes = {*gaps(quantities), *gaps(prices)}
    factors = [quantities.copy(), prices.copy()]
    for at in holes:
        factors[0][at] = factors[1][at] = _ZERO
    return sorted(holes.union(compress(count(), map(ne, map(mul, *factors), amounts))))


def _is_unread_count(table: RowWords, at: int, cell: Cell) -> bool:
    """`2-3` and `TBD` are, where `LS` and the label of a total are not."""
    text = text_of(cell)
    return bool(table.descriptions[at]) and not (is_blank(cell) or is_unit(text) or is_total(table.label(at)))


def _is_percentage(table: RowWords, at: int, unit: str) -> bool:
    """`10 % of 5,000` is an add-on, not a wrong product."""
    columns = (table.layout.quantity, table.layout.price)
    found = (figure(column.cells[table.chosen[at]]) for column in columns if column)
    return "%" in unit or any(each and each.percent for each in found)


def _why_no_amount(table: RowWords, at: int, cell: Cell, quantity: Decimal | None, unit: str) -> RowKind:
    if isinstance(cell, str) and cell in _NULLS and {*table.grid.rows[table.chosen[at]]} <= {cell, ""}:
        return RowKind.EMPTY
    text = text_of(cell)
    names_money = meaning(text).role in MONEY and not any(map(str.isdigit, text))
    if text and (text == table.layout.money.name or names_money):
        return RowKind.HEADER
    if not is_blank(cell) or text.lower() in word_list("money")["unknown"]:
        return RowKind.UNREADABLE
    if quantity or text or unit:
        return RowKind.NO_PRICE if quantity else RowKind.NO_AMOUNT
    return RowKind.HEADING if table.label(at) or table.codes[at] else RowKind.EMPTY
