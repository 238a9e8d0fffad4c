"""Checks each row's months against the total that stands beside them."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import pairwise

from savefold.baseline.by_month.columns import YEAR, MonthColumn, names_of, years_in
from savefold.baseline.by_month.measures import ALL, is_use
from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.headers import is_part_of_a_year, versions_in
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.labels import is_total
from savefold.baseline.reading import Ambiguous, Option, exact
from savefold.baseline.series.names import mentions_any
from savefold.tables.numbers import figure, is_blank

Cells = Mapping[MonthColumn, Sequence[Decimal | None]]
"""The figures of each month, by row."""


def check_cells(grid: Grid, months: Sequence[MonthColumn], rows: Sequence[int]) -> None:
    """A sum passes over a cell that it cannot read."""
    for column in (each.column for each in months):
        for at in rows:
            if not is_blank(cell := column.cells[at]) and not figure(cell):
                raise Ambiguous(
                    f"{column.texts[at][:40]!r} in cell {column.letter}{grid.numbers[at]} is not an amount. "
                    "Correct it, or leave the cell empty."
                )


def check_running_totals(grid: Grid, cells: Cells, rows: Sequence[int]) -> None:
    """`YTD` is as often the name of a table whose months each stand by themselves."""
    by_row = ([amount for own in cells.values() if (amount := own[at])] for at in rows)
    rising = all(one < other for amounts in by_row for one, other in pairwise(amounts))
    if rising and len(cells) > 1 and any(mentions_any(text, "cumulative") for text in names_of(grid)):
        last = [*cells][-1]
        options: list[Option] = [
            (f"They do: only {last.column.title} counts", {"columns": {"amount": grid.call(last.column)}}),
            ("Each month stands by itself", {"months": ALL}),
        ]
        raise Ambiguous("its months may be running totals. Does each hold the earlier ones too?", options)


def totals_agree(numeric: NumericColumns, cells: Cells, rows: Sequence[int]) -> bool:
    """False if the table has no column of totals. One that fits is enough, as others may be of a part."""
    grid = numeric.grid
    totals = [column for column in numeric.marks if _may_be_total(column, cells)]
    # A yearly fee may stand under the total alone, and would be lost.
    bare = [at for at, row in enumerate(zip(*cells.values(), strict=True)) if not any(row)]
    rows = [*rows, *(at for at in bare if not is_total(grid.label(at)))]
    gaps = [_first_gap(numeric, total, cells, rows) for total in totals]
    if totals and all(gaps):
        options: list[Option] = [
            (f"{totals[-1].title}, without its months", {"columns": {"amount": grid.call(totals[-1])}}),
        ]
        if not versions_in(next(iter(cells)).measure):  # Then `all` would take the budget too.
            options.insert(0, ("The months", {"months": ALL}))
        raise Ambiguous(f"{gaps[-1]} Correct the file, or say which holds.", options)
    return bool(totals)


def _may_be_total(column: Column, cells: Cells) -> bool:
    """Not the budget's, the use's or another year's."""
    title, first = column.title, next(iter(cells))
    years = years_in(title) - {each.month // YEAR for each in cells}
    other = is_use(title) or versions_in(title) - versions_in(first.measure) or (years and first.has_year)
    named = is_total(title) or mentions_any(title, "cumulative")
    return named and not other and not is_part_of_a_year(title)


def _first_gap(numeric: NumericColumns, total: Column, cells: Cells, rows: Sequence[int]) -> str:
    printed, years = total.numbers(numeric.mark(total)), years_in(total.title)
    months = [
        own for each, own in cells.items() if not (years and each.has_year) or each.month // YEAR in years
    ]
    for at in rows:
        amounts = [amount for own in months if (amount := own[at])]
        # Each figure may have been rounded by itself.
        step = Decimal("0.01") if any(each % 1 for each in amounts) and (printed[at] or 0) % 1 else Decimal(1)
        if (stated := printed[at]) is not None and abs(sum(amounts) - stated) > step * (len(amounts) + 1) / 2:
            return (
                f"the months of row {numeric.grid.numbers[at]} add up to {exact(sum(amounts))}, "
                f"but `{total.title}` says {exact(stated)}."
            )
    return ""
