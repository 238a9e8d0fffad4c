"""Refunds that stand in a column of their own, beside the debits."""

from dataclasses import replace
from itertools import compress

from savefold.baseline.columns.grid import combined
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.labels import is_plain_total, says
from savefold.baseline.reading import Ambiguous
from savefold.tables.words import fold


def with_refunds(money: NumericColumns, layout: Layout) -> Layout:
    """Credits lower the costs where they are plainly refunds. In a bank statement they may be income."""
    grid, debit = money.grid, layout.amount
    credit = next((column for column in money.credits if column is not debit), None)
    if not debit or not credit or layout.price:
        return layout
    net = combined((debit, credit), net=True)
    out, back = (column.numbers(money.mark(column)) for column in (debit, credit))
    credited = [at for at, value in enumerate(back) if value and not is_plain_total(grid.label(at))]
    names = [column for column in grid.columns if column.role in ("supplier", "description")]
    paid = {column: set(map(fold, compress(column.texts, out))) - {""} for column in names}

    def is_refund(at: int) -> bool:
        known = any(fold(column.texts[at]) in texts for column, texts in paid.items())
        return not out[at] and (known or says(f"{credit.name} {grid.label(at)}", "refund"))

    # In double entry, the two sides cancel.
    spent, returned = sum(filter(None, out)), sum(filter(None, back))
    if abs(float(returned)) < spent and all(map(is_refund, credited)):
        return replace(layout, amount=net)
    raise Ambiguous(
        f"`{credit.title}` may hold refunds, which lower the costs, or income and transfers. Which is it?",
        [
            (f"Refunds: {debit.title} less {credit.title}", {"columns": {"amount": net.letter}}),
            (f"Not refunds: {debit.title} alone", {"columns": {"amount": grid.call(debit)}}),
        ],
    )
