"""The figures and words of each row, once the columns are known."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, partial
from itertools import compress, count, repeat
from operator import mul, ne
from typing import TypeVar

from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.headers import MONEY, meaning
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import agrees
from savefold.common.text import plain
from savefold.tables.currencies import money_word, scale_in
from savefold.tables.numbers import figure, gaps, is_blank, number
from savefold.tables.table import Cell, joined_blocks, text_of
from savefold.tables.units import is_unit, normal_unit

T = TypeVar("T")
_WITH_UNIT = re.compile(r"(.*?\d) ?([^\W\d].*)")
_NUMBER_CODE = re.compile(r"^(\d+),(\d+)$")
_ZERO = Decimal(0)


@dataclass
class Rows:
    """Columns over the chosen rows. A position here is not a position in the grid."""

    grid: Grid
    layout: Layout
    roles: Mapping[str, Column]
    words: Sequence[Column]
    chosen: Sequence[int]
    amounts: list[Decimal | None] = field(default_factory=list)
    quantities: list[Decimal | None] = field(default_factory=list)
    prices: list[Decimal | None] = field(default_factory=list)
    units: list[str] = field(default_factory=list)
    loose: list[int] = field(default_factory=list)
    """Rows with an amount that no quantity and price of their own account for."""
    wrong: list[int] = field(default_factory=list)
    """Rows whose amount is not their quantity x price."""
    computed: list[int] = field(default_factory=list)
    unreadable: list[int] = field(default_factory=list)
    left: dict[int, str] = field(default_factory=dict)
    """Why each row that is not a line is left out."""

    def pick(self, values: Sequence[T]) -> Sequence[T]:
        return values if len(values) == len(self.chosen) else [values[at] for at in self.chosen]

    def texts(self, role: str) -> Sequence[str]:
        return self.pick(self.roles[role].texts) if role in self.roles else [""] * len(self.chosen)

    @cached_property
    def numbers(self) -> Sequence[int]:
        return self.pick(self.grid.numbers)

    @cached_property
    def codes(self) -> Sequence[str]:
        codes = self.texts("code")
        # A spreadsheet that holds the code 1.1 as a number saves it as `1,1` in many locales.
        commas = any(block is None or "," in block for block in joined_blocks(codes))
        return [_NUMBER_CODE.sub(r"\1.\2", code) for code in codes] if commas else codes

    @cached_property
    def descriptions(self) -> Sequence[str]:
        columns = [self.pick(column.texts) for column in self.words]
        if len(columns) < 2:
            return columns[0] if columns else [""] * len(self.chosen)
        return [" - ".join(filter(None, parts)) for parts in zip(*columns, strict=True)]

    def label(self, at: int) -> str:
        return self.grid.label(self.chosen[at])

    def name(self, at: int) -> str:
        return self.descriptions[at] or self.label(at)

    def cite(self, at: int) -> str:
        name = self.name(at)
        return f"row {self.numbers[at]}" + (f" ({name[:60]})" if name else "")

    def cited(self, positions: Sequence[int]) -> str:
        more = f" and {len(positions) - 5:,} more" if len(positions) > 5 else ""
        return ", ".join(map(self.cite, positions[:5])) + more

    def named(self, names: Sequence[str]) -> dict[str, list[int]]:
        """The rows that each name in an answer refers to: a description, a code, or `row 12`."""
        index: dict[str, list[int]] = {}
        for at in range(len(self.chosen)) if names else ():
            for key in {plain(self.name(at)), plain(self.codes[at]), f"row {self.numbers[at]}"}:
                index.setdefault(key, []).append(at)
        return {name: index.get(plain(name)) or index.get(f"row {name}", []) for name in names}

    def call(self, at: int) -> str:
        """A name for an answer to use, which survives sorting where it can."""
        name = self.descriptions[at]
        return name if name and self.descriptions.count(name) == 1 else f"row {self.numbers[at]}"


def read_rows(rows: Rows, money: NumericColumns, scale: Decimal) -> None:
    """Fills in the figures."""
    layout = rows.layout

    def figures(column: Column | None, factor: Decimal | int) -> list[Decimal | None]:
        if column is None:
            return [None] * len(rows.chosen)
        values = rows.pick(column.numbers(money.mark(column)))
        if factor == 1 and (column is not main or not scales):
            return list(values)
        factors = scales if column is main and scales else repeat(factor)
        return list(map(_scaled, values, rows.pick(column.cells), factors))

    main, scales = layout.money, _row_scales(rows, scale)
    own = Decimal(layout.price.scale if layout.price else 1)
    rows.amounts = figures(layout.amount, scale)
    rows.quantities = figures(layout.quantity, 1)
    units = rows.texts("unit")
    rows.units = list(map(dict[str, str]().setdefault, units, units))  # Few differ, so lines share them.
    for at in gaps(rows.quantities) if "unit" in rows.roles else ():
        # A total's label may stand in any column.
        unit = rows.units[at]
        if (
            unit
            and not is_unit(unit)
            and (len(unit) > 5 or not rows.descriptions[at] or money_word(unit.lower()))
        ):
            rows.units[at] = ""
    if layout.quantity:
        _quantities_with_units(rows, layout.quantity, money.mark(layout.quantity))
    if not layout.price:
        rows.prices = figures(None, 1)
        rows.loose = [at for at, amount in enumerate(rows.amounts) if amount is not None]
        odd = gaps(rows.amounts)
    else:
        # A scale on the whole table may or may not reach the unit prices.
        options = [figures(layout.price, each) for each in dict.fromkeys((scale * own / main.scale, own))]
        rows.prices = options[0] if len(options) == 1 else max(options, key=partial(_agreeing, rows))
        odd = _check_products(rows)
    for at in odd:
        _without_amount(rows, at, main)
    cells = rows.pick(main.cells)
    for at in rows.loose:
        if not rows.amounts[at] and not rows.quantities[at] and not rows.label(at) and not rows.codes[at]:
            rows.left[at] = "empty"  # A form's spare rows show their formulas' zeros.
        elif isinstance(cell := cells[at], str) and cell.endswith("%"):
            rows.left[at] = "a rate, not an amount"


def _row_scales(rows: Rows, scale: Decimal) -> list[Decimal]:
    """Each row's scale, where a currency column says `MNOK` or `kEUR`."""
    texts = rows.texts("currency") if abs(scale) == 1 and "currency" in rows.roles else ()
    scales = {text: scale * scale_in(text) for text in set(texts)}
    return [scales[text] for text in texts] if set(scales.values()) - {scale} else []


def _scaled(value: Decimal | None, cell: Cell, factor: Decimal | int) -> Decimal | None:
    """`15k` under `in thousands` is scaled once."""
    if value and isinstance(cell, str) and cell.lower().islower() and (own := figure(cell)) and own.scaled:
        return -value if factor < 0 else value
    return value and value * factor


def _quantities_with_units(rows: Rows, column: Column, mark: str) -> None:
    cells = rows.pick(column.cells)
    for at in gaps(rows.quantities):
        parts = cells[at] and _WITH_UNIT.fullmatch(text_of(cells[at]))
        if parts and (is_unit(parts[2]) or parts[2].isalpha()):
            rows.quantities[at] = number(parts[1], mark)
            rows.units[at] = rows.units[at] or parts[2]


def _agreeing(rows: Rows, prices: Sequence[Decimal | None]) -> int:
    triples = zip(rows.quantities[:500], prices, rows.amounts, strict=False)
    return sum(abs(q * p - a) <= abs(a) / 20 for q, p, a in triples if q and p and a)


def _check_products(rows: Rows) -> list[int]:
    """Sorts out the rows that are not plainly quantity x price = amount. Returns those with no amount."""
    quantities, prices, amounts = rows.quantities, rows.prices, rows.amounts
    holes = {*gaps(quantities), *gaps(prices)}
    factors = [quantities.copy(), prices.copy()] if holes else [quantities, prices]
    for at in holes:
        factors[0][at] = factors[1][at] = _ZERO
    empty: list[int] = []
    cent = Decimal("0.005")
    unsaved = bool(rows.layout.amount) and not any(amounts)

    def is_lump(at: int) -> bool:
        """Without an amount column, lump sums and totals stand among the prices."""
        return not rows.layout.amount or normal_unit(rows.units[at]) == "lump sum"

    for at in sorted(holes.union(compress(count(), map(ne, map(mul, *factors), amounts)))):
        amount, product = amounts[at], (quantities[at] or _ZERO) * (prices[at] or _ZERO)
        if at in holes:
            if amount is None and quantities[at] is None and prices[at] and is_lump(at):
                amount = amounts[at] = prices[at]
                prices[at] = None
            (empty if amount is None else rows.loose).append(at)
        elif amount is None or unsaved:
            amounts[at] = product
            if rows.layout.amount and product:
                rows.computed.append(at)
        elif abs(amount - product) > cent:
            quantity, price = float(factors[0][at] or 0), float(factors[1][at] or 0)
            if not agrees(abs(quantity), abs(price), abs(float(amount))) or product < 0 < amount:
                (rows.wrong if product and not _is_percentage(rows, at) else rows.loose).append(at)
    return empty


def _is_percentage(rows: Rows, at: int) -> bool:
    """`10 % of 5,000` is an add-on, not a wrong product."""
    cells = [column.cells[rows.chosen[at]] for column in (rows.layout.quantity, rows.layout.price) if column]
    if "%" in rows.units[at] or any((found := figure(cell)) and found.percent for cell in cells):
        rows.quantities[at] = rows.prices[at] = None
        return True
    return False


def _without_amount(rows: Rows, at: int, money: Column) -> None:
    cell = money.cells[rows.chosen[at]]
    text = text_of(cell)
    if text and (text == money.name or (meaning(text).role in MONEY and not any(map(str.isdigit, text)))):
        rows.left[at] = "repeated header"
    elif not is_blank(cell):
        rows.left[at] = f"its amount, {text[:40]!r}, is not a number"
        rows.unreadable.append(at)
    elif rows.quantities[at] or rows.prices[at]:
        rows.left[at] = "no price" if rows.quantities[at] else "no quantity"
    elif text or rows.units[at]:
        rows.left[at] = "no amount"
    else:
        rows.left[at] = "heading or remark" if rows.label(at) or rows.codes[at] else "empty"
