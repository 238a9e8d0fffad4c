"""What a person should know about how the rows were read. Nothing here leaves the total in doubt."""

from collections.abc import Iterator

from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import is_adjusted
from savefold.baseline.labels import is_total
from savefold.baseline.reading import exact
from savefold.baseline.rows.choice import RowReading
from savefold.baseline.rows.kinds import BESIDE, RowKind
from savefold.baseline.rows.labelling import Labelling
from savefold.baseline.rows.questions import mismatch
from savefold.common.words import counted, listed
from savefold.tables.numbers import figure, number

_MOST_CITED = 10
_MOSTLY, _LEAST_ADJUSTED = 0.7, 4
_LONGEST_CODE = 11


def on_totals(reading: RowReading) -> Iterator[str]:
    rows, table, gaps = reading.rows, reading.table, reading.mismatches
    for gap in sorted(gaps, key=lambda gap: -abs(gap.printed))[:_MOST_CITED]:
        yield f"{mismatch(reading, gap)} The rows are used."
    if len(gaps) > _MOST_CITED:
        yield f"{len(gaps) - _MOST_CITED:,} more printed totals do not match their rows."
    unproved = () if reading.confirmed else table.covers
    if guessed := [at for at in unproved if rows.label(at) and not is_total(rows.label(at))]:
        yield f"read as a subtotal, since it equals the sum of its neighbours: {rows.cited(guessed)}."


def on_rows_aside(table: Labelling) -> Iterator[str]:
    rows = table.rows
    if aside := table.of(*BESIDE - {RowKind.ANSWERED}, RowKind.PART, RowKind.RATE, RowKind.USE):
        cited = listed(
            [f"{rows.cite(at)} at {exact(rows.values[at])} ({table.kind(at).value})" for at in aside]
        )
        yield f"not counted: {cited}. To count a row, name it under `keep` in a `costs` concept."


def on_rows(reading: RowReading) -> Iterator[str]:
    rows, table, statement = reading.rows, reading.table, reading.statement
    if statement:
        below = (
            "" if statement.result is None else f", as is everything from {rows.cite(statement.result)} down"
        )
        yield f"only its costs are lines. Income is left out{below}."
        if further := [at for at in statement.labels if at not in table.excluded]:
            yield f"counted as costs, although they stand apart from the others: {rows.cited(further)}."
    for text, positions in (
        ("read as a credit, although it has no minus sign", table.of(RowKind.CREDIT)),
        ("left out by an answer", [at for at in table.of(RowKind.ANSWERED) if rows.values[at]]),
        ("no amount is stated, so quantity x price is used", rows.computed - table.excluded),
        ("not counted, having no price and no amount", table.of(RowKind.NO_PRICE)),
        ("not counted, since the amount is not a number", table.of(RowKind.UNREADABLE)),
        (
            f"not counted, since column {rows.layout.money.letter} is empty",
            [] if reading.confirmed else _without_amounts(table),
        ),
    ):
        if positions:
            yield f"{text}: {rows.cited(positions)}."
    last, code = len(rows) - 1, rows.codes[-1]
    if (
        table.kind(last) in (RowKind.HEADING, RowKind.NO_AMOUNT)
        and any(map(str.isdigit, code))
        and len(code) <= _LONGEST_CODE
    ):
        yield f"the last row, {rows.cite(last)}, has no amount. Is the file cut short?"
    column = rows.layout.money.index
    above = [row for row in rows.grid.above if column < len(row) and figure(row[column])]
    if len(above) > 1 and not reading.confirmed:
        yield f"{counted(len(above), 'row')} with figures above the header are not counted."


def _without_amounts(table: Labelling) -> list[int]:
    """Rows that look like more than headings: they have a date or a supplier, or figures elsewhere."""
    rows = table.rows
    marks = [rows.roles[role] for role in ("date", "supplier", "reference") if role in rows.roles]
    others = [
        each
        for each in rows.grid.columns
        if each.index and each.role not in ("code", "label") and each not in rows.roles.values()
    ]
    return [
        at
        for at in table.of(RowKind.HEADING, RowKind.NO_AMOUNT, RowKind.EMPTY)
        if any(column.cells[rows.chosen[at]] != "" for column in marks)
        or any(number(column.cells[rows.chosen[at]]) for column in others)
    ]


def why_repriced(table: Labelling, numeric: NumericColumns) -> str:
    """Why amounts that are not quantity x price are no slips, as beside a discount or a duration."""
    layout, wrong = table.rows.layout, len(table.rows.product_mismatch - table.excluded)
    if not (wrong and layout.quantity and layout.price and layout.amount):
        return ""
    columns = layout.quantity, layout.price, layout.amount
    if all(column in numeric.figures for column in columns) and (
        other := is_adjusted(numeric.figures, *columns)
    ):
        return f"they also reflect `{other.title or other.letter}`"
    return (
        "most are not quantity x price"
        if wrong >= _LEAST_ADJUSTED and wrong > _MOSTLY * table.lines_above[-1]
        else ""
    )


def on_products(table: Labelling, repriced: str) -> Iterator[str]:
    rows, wrong = table.rows, sorted(table.rows.product_mismatch - table.excluded)
    if repriced:
        yield f"the stated amounts are used, and unit prices are worked out from them, because {repriced}."
        return
    for at in wrong[:_MOST_CITED]:
        count, each = rows.quantities[at] or 0, rows.prices[at] or 0
        yield (
            f"{rows.cite(at)} states {exact(rows.values[at])}, but its quantity x price is "
            f"{count:,f} x {each:,f} = {exact(count * each)}. The stated amount is used."
        )
    if len(wrong) > _MOST_CITED:
        yield f"in {len(wrong) - _MOST_CITED:,} more rows the amount is not quantity x price."
