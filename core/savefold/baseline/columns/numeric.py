"""The numeric columns of a table, and the decimal mark of each."""

from itertools import combinations

from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.products import Figures, find_products, sample_figures, tally
from savefold.baseline.labels import own_words, says
from savefold.tables.numbers import figure
from savefold.tables.words import fold

_ENGLISH = frozenset(("amount", "cost", "price", "description", "quantity", "item", "value", "expenses"))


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
        """The mark where every number reads either way. Money rarely has three decimals."""
        grouped_by = next(
            "," if "," in cell else "."
            for cell in column.cells
            if isinstance(cell, str) and (found := figure(cell)) and found.mark == "?"
        )
        separator = self.grid.table.separator
        english = any(_ENGLISH & set(fold(other.name).split()) for other in self.grid.columns)
        if grouped_by == ",":
            return "." if separator != ";" and (english or column.scale == 1) else None
        return "," if separator == ";" and column.scale == 1 else None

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
        return self.marks.get(column.parts[0] if column.parts else column, ".")

    def named(self, *roles: str) -> list[Column]:
        """The columns with such a header that hold some number other than zero."""
        return [
            column
            for column in self.marks
            if column.role in roles
            and not column.percent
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
