"""Columns that are headed as money, but that the table shows to be no row's own cost."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress, permutations, product

from savefold.baseline.columns.grid import Column
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.products import adds_up, tally
from savefold.baseline.series.names import mentions_any
from savefold.tables.words import normalise_words

_FIRST_ROWS = 2000
_HALF_CENT = 0.00501
_NEARLY_ALL = 0.8
_MOST_ALIKE = 3


def bystanders(numeric: NumericColumns) -> set[Column]:
    """They are all the amounts only where quantities and prices give the costs."""
    amounts = numeric.named("amount", "cost", "period")
    idle = {*_uses(numeric, amounts), *_paid_and_owed(numeric, amounts), *_unrounded(numeric, amounts)}
    totals = {column for column in amounts if column not in idle and _is_invoice_total(numeric, column)}
    return totals if idle.issuperset(amounts) else idle | totals


def _uses(numeric: NumericColumns, amounts: Sequence[Column]) -> Iterator[Column]:
    """`Usage amount` beside `Usage unit`."""
    names = {normalise_words(column.name) for column in numeric.grid.columns if not column.numeric}
    for column in amounts:
        subject, _, last = normalise_words(column.name).rpartition(" ")
        if (
            last == "amount"
            and subject.endswith("usage")
            and f"{subject} unit" in names
            and not column.has_currency
        ):
            yield column


def _paid_and_owed(numeric: NumericColumns, amounts: Sequence[Column]) -> Iterator[Column]:
    """Together they are the total."""
    paid, owed = ([x for x in numeric.marks if mentions_any(x.name, kind)] for kind in ("paid", "owed"))
    for parts in product(paid[:_MOST_ALIKE], owed[:_MOST_ALIKE]):
        if any(adds_up(total, parts, numeric.figures) for total in amounts if total not in parts):
            yield from parts


def _unrounded(numeric: NumericColumns, amounts: Sequence[Column]) -> Iterator[Column]:
    """What is billed is in whole cents. One row may hold the rounding of all the others."""
    finer = {each for each in amounts if any(round(value, 2) != value for value in numeric.figures[each])}
    for column, billed in permutations(amounts, 2) if finer else ():
        if column in finer and billed not in finer:
            pairs = zip(numeric.figures[column], numeric.figures[billed], strict=True)
            gaps = [abs(one - other) for one, other in pairs]
            if max(gaps) < 1 and sum(gap > _HALF_CENT for gap in gaps) <= min(len(gaps) - 1, 2):
                yield column


def _is_invoice_total(numeric: NumericColumns, column: Column) -> bool:
    """Whether it repeats on each line of an invoice what they come to together, with or without their tax."""
    quantity, prices = numeric.quantity, numeric.named("unit_price")
    references = [each for each in numeric.grid.columns if each.role == "reference" and each.sample]
    if not (quantity and prices and references):
        return False
    tested, hits, _ = tally(numeric.figures, quantity, prices[0], column)
    if hits == tested:
        return False

    def figures(of: Column) -> list[float]:
        return [float(value or 0) for value in of.numbers(numeric.mark(of))[:_FIRST_ROWS]]

    totals, lines = (
        figures(column),
        [x * y for x, y in zip(figures(quantity), figures(prices[0]), strict=True)],
    )
    taxes = [[0.0] * len(lines), *map(figures, numeric.named("tax"))]
    for reference, tax in product(references, taxes):
        invoices = defaultdict(list)
        for number, total, line, own_tax in zip(reference.texts, totals, lines, tax, strict=False):
            if total and line:
                invoices[number, total].append((line, own_tax))
        whole = [
            abs(sum(map(sum, rows)) - total) <= 2 * _HALF_CENT * len(rows)
            for (_, total), rows in invoices.items()
            if abs(rows[0][0] - total) > _HALF_CENT or rows[1:]
        ]
        # Where no total repeats, one that its line does not explain is still that row's own cost.
        repeats = any(rows[1:] for rows in invoices.values())
        if whole and (sum(whole) > _NEARLY_ALL * len(whole) if repeats else all(whole)):
            return _has_no_lump_sums(numeric, column, reference, prices[0])
    return False


def _has_no_lump_sums(numeric: NumericColumns, total: Column, reference: Column, price: Column) -> bool:
    """An amount that stands in no other column would be lost."""
    totals, prices = (each.numbers(numeric.mark(each)) for each in (total, price))
    rows = list(zip(reference.texts, totals, strict=True))
    return set(compress(rows, totals)) <= set(compress(rows, prices))
