"""The numeric columns of a table, and the decimal mark of each."""

from collections.abc import Sequence
from itertools import combinations

from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.products import Figures, find_products, sample_figures, tally
from savefold.baseline.labels import own_words, says
from savefold.baseline.reading import Ambiguous
from savefold.tables.currencies import currencies_in, money_custom
from savefold.tables.numbers import figure
from savefold.tables.table import Cell
from savefold.tables.words import normalise_words

_ENGLISH = frozenset(("amount", "cost", "price", "description", "quantity", "item", "value", "expenses"))


def _reads_either_way(cell: Cell) -> bool:
    return (found := figure(cell)) is not None and found.mark == "?"


class NumericColumns:
    """The numeric columns of a grid, each with its decimal mark, and the products among them."""

    def __init__(self, grid: Grid, decimal: str | None) -> None:
        self.grid = grid
        numeric = [column for column in grid.columns if column.numeric and not grid.is_spill(column)]
        proven = [column.marks - {"?"} for column in numeric if column.role not in ("code", "label", "date")]
        shared = set().union(*proven)
        self.marks: dict[Column, str] = {}
        self.unsettled: set[Column] = set()
        for column in numeric:
            own = {decimal} if decimal else column.marks - {"?"} or shared
            custom = self._by_custom(column) if "?" in column.marks and not own else None
            self.marks[column] = min(own) if len(own) == 1 else custom or "."
            if "?" in column.marks and len(own) != 1 and not custom:
                self.unsettled.add(column)
        self.figures: Figures = sample_figures(grid, self.marks)
        self.products = find_products(self.figures)
        if not decimal and not any(
            product.hits > 0.8 * tally(self.figures, *product[:3])[0] for product in self.products
        ):
            self._try_other_marks()
        for product in self.products:
            # Both readings of `1.200 x 5 = 6.000` agree, so arithmetic settles only the other cases.
            if product.amount not in self.unsettled or {product.quantity, product.price} <= self.unsettled:
                self.unsettled -= set(product[:3])

    def _by_custom(self, column: Column) -> str | None:
        """The mark where no number proves it, if the currency or the file's own habits leave no doubt."""
        figures = list(filter(None, map(figure, column.sample)))
        used = next("," if "," in str(cell) else "." for cell in column.cells if _reads_either_way(cell))
        other = "." if used == "," else ","
        separator = self.grid.table.separator
        english = any(_ENGLISH & set(normalise_words(each.name).split()) for each in self.grid.columns)
        named = {found.currency for found in figures if found.currency} | currencies_in(column.title)
        named |= {
            str(cell).upper() for each in self.grid.columns if each.role == "currency" for cell in each.sample
        }
        custom = money_custom(min(named)) if len(named) == 1 else None
        if custom and custom.decimals == 3:
            return used if used == custom.mark == "." else None
        # Whole hundreds beside `1.200` suggest thousands, since a column of decimals has them throughout.
        hundreds = any(not found.mark and abs(found.value) >= 100 for found in figures)
        if used == ",":
            foreign = bool(custom and custom.mark == used and not hundreds)
            return other if separator != ";" and (english or (column.scale == 1 and not foreign)) else None
        usual = custom.mark == other if custom else hundreds
        texts = [str(cell).strip() for cell in column.sample if _reads_either_way(cell)]
        # `2.800 €` and `Rp 2.800` are written as at home. English writes `€2.800`, and means decimals.
        at_home = custom and column.has_currency and not any(text.startswith(("€", "EUR")) for text in texts)
        # What pads `1.400` to three decimals would not leave `534` without any.
        padded = hundreds and column.role == "amount" and any(text.endswith("0") for text in texts)
        return other if column.scale == 1 and usual and (separator == ";" or at_home or padded) else None

    def check_marks(self, columns: Sequence[Column]) -> None:
        for column in reversed(columns):
            self.check_marks(column.parts)
            if column in self.unsettled:
                at = next(at for at, cell in enumerate(column.cells) if _reads_either_way(cell))
                raise Ambiguous(
                    f"{column.texts[at]!r} in cell {column.letter}{self.grid.numbers[at]} could have either "
                    "a decimal mark or a thousands separator. Which is the decimal mark?",
                    [
                        ("The decimal mark is a comma", {"decimal": ","}),
                        ("The decimal mark is a point", {"decimal": "."}),
                    ],
                )

    def _try_other_marks(self) -> None:
        either = [column for column in self.marks if column.marks == {"?"}][:4]
        most = max((product.hits for product in self.products), default=0)
        start = self.marks
        for flipped in (group for size in range(len(either), 0, -1) for group in combinations(either, size)):
            marks = start | {column: "," if start[column] == "." else "." for column in flipped}
            figures = sample_figures(self.grid, marks)
            products = find_products(figures)
            if (hits := max((product.hits for product in products), default=0)) > most:
                self.marks, self.figures, self.products, most = marks, figures, products, hits

    def mark(self, column: Column) -> str:
        return self.mark(column.parts[0]) if column.parts else self.marks.get(column, ".")

    def named(self, *roles: str, percents: bool = False) -> list[Column]:
        """The columns with such a header that hold some number other than zero."""
        return [
            column
            for column in self.marks
            if column.role in roles
            and (percents or not column.percent)
            and (any(self.figures[column]) or any(column.numbers(self.mark(column))))
        ]

    @property
    def credits(self) -> list[Column]:
        return [
            column
            for column in self.marks
            if says(column.name, "credit_side")
            and not own_words(column.name, "credit_side")
            and any(column.numbers(self.mark(column)))
        ]

    @property
    def quantity(self) -> Column | None:
        found = self.named("quantity") or self.named("unit")
        found = found or [
            column for column in self.grid.columns if column.role == "quantity" and column.sample
        ]
        return max(found, key=lambda column: column.exact, default=None)
