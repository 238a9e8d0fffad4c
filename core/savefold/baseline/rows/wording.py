"""The rules that label rows by their words and their form, before any rows are added up."""

import re
from collections.abc import Iterator

from savefold.baseline.columns.marks import names_earlier_balance
from savefold.baseline.labels import (
    bounds,
    is_like_income,
    is_payment,
    is_plain_total,
    is_total,
    only_says,
    says,
    starts,
)
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.labelling import Labelling, RowClaim, Weight, claim, is_near
from savefold.baseline.rows.likeness import differences, has_own_code, heads_next
from savefold.baseline.rows.table import Rows

_LEAST_COPY = 3
_AFTER_LEAD = re.compile(r"[-:(\d].*")


def stated_totals(table: Labelling) -> Iterator[RowClaim]:
    """Rows that say that they are totals, and unpriced chapters such as `2` above `2.1`."""
    rows = table.rows
    stated = [at for at in table.free(rows.worded) if at in rows.unpriced and _says_total(rows, at)]
    chapters = [at for at in table.free(rows.bare) if "code" in rows.roles and heads_next(rows, at, ".")]
    yield claim(Weight.LIKELY, RowKind.TOTAL, stated + chapters)


def _says_total(rows: Rows, at: int) -> bool:
    """`Total Gas Ltd` has a date, and `Gravel, 30 in total` a code like its neighbour's."""
    name = rows.name(at)
    if is_plain_total(name) or is_plain_total(label := rows.label(at)):
        return at in rows.amount_only or at in rows.product_mismatch or not rows.codes[at]
    if at not in rows.bare or not (is_total(label) and (bounds(name, "total") or bounds(label, "total"))):
        return False
    return says(label, "partial") or not has_own_code(rows, at, max(at - 1, 0))


def totals_in_name_only(table: Labelling) -> Iterator[RowClaim]:
    """`Total care plan` is a line if it looks like one, and is far from the sums above and below it."""
    rows, edges = table.rows, sorted({-1, len(table.rows), *table.excluded})
    for before, at, after in zip(edges, edges[1:], edges[2:], strict=False):
        if table.kind(at) is not RowKind.TOTAL or at in table.covers or at - before < 2 or after - at < 2:
            continue
        label, spans = rows.label(at), (range(at), range(before + 1, at), range(at + 1, after))
        sure = at in rows.bare and (
            is_plain_total(label) or says(label, "partial") or heads_next(rows, at, ".")
        )
        near = any(
            table.size(span) > 1 and is_near(table.sum(span), rows.values[at] * 1.5, 0.5) for span in spans
        )
        if not (sure or near or (at in rows.bare and differences(rows, at, at - 1) > 1)):
            yield claim(Weight.LIKELY, RowKind.LINE, [at])


def no_costs(table: Labelling) -> Iterator[RowClaim]:
    """Rows whose money is another row's, an earlier bill's, or no money at all."""
    rows = table.rows
    names = {at: rows.name(at) for at in table.free(rows.worded)}
    yield claim(Weight.LIKELY, RowKind.PART, (at for at, name in names.items() if starts(name, "of_which")))
    names = {at: name for at, name in names.items() if at in rows.amount_only and not rows.quantities[at]}
    if balances := {at for at in names if only_says(names[at], "balance")}:
        paid = (
            at for at in names if says(names[at], "payment") and (rows.values[at] < 0 or at - 1 in balances)
        )
        yield claim(Weight.LIKELY, RowKind.PAYMENT, {*paid, *(at for at in names if is_payment(names[at]))})
        yield claim(Weight.LIKELY, RowKind.BALANCE, balances)
    yield claim(Weight.LIKELY, RowKind.RATE, (at for at in names if only_says(names[at], "statistic")))
    zeros = (at for at in names if not rows.values[at] and only_says(names[at], "tax", "credit"))
    yield claim(Weight.LIKELY, RowKind.NO_AMOUNT, zeros)
    rates = (at for at in names if 0 < abs(rows.values[at]) < 1 and bounds(names[at], "rate"))
    yield claim(Weight.DOUBTFUL, RowKind.RATE, rates)
    yield claim(Weight.POSSIBLE, RowKind.OPTION, rows.computed)
    yield claim(Weight.DOUBTFUL, RowKind.LINE, table.of(RowKind.NO_QUANTITY))


def payments(table: Labelling) -> Iterator[RowClaim]:
    """Rows that pay off the charges. Where amounts have no signs, `Payment received` may be one."""
    rows = table.rows
    sure, doubtful, voided = (
        [at for at, row in enumerate(rows.chosen) if row in found] if found else []
        for found in rows.settlements
    )
    yield claim(Weight.LIKELY, RowKind.PAYMENT, table.free(sure))
    names = {at: rows.name(at) for at in table.free(set(rows.worded).difference(sure))}
    paid = {-rows.values[at] for at in sure}
    carried = (at for at, name in names.items() if paid and _is_carried_over(name, rows.values[at] in paid))
    yield claim(Weight.LIKELY, RowKind.BALANCE, carried)
    thanked = [
        at for at, name in names.items() if says(name, "thanks") and says(name, "paying") and is_payment(name)
    ]
    doubtful += thanked if 2 * len(thanked) < table.lines_above[-1] else []
    yield claim(Weight.DOUBTFUL, RowKind.PAYMENT, table.free(doubtful))
    yield claim(Weight.DOUBTFUL, RowKind.VOID, table.free(voided))


def _is_carried_over(name: str, is_paid_off: bool) -> bool:
    """`Rent in arrears` and `Interest on outstanding balance` are costs, so it takes two signs."""
    if says(name, "charge") or not (says(name, "balance") or names_earlier_balance(name)):
        return False
    leads = starts(name, "balance") or starts(name, "partial")
    return sum((leads, "balance" in name.lower(), is_paid_off)) > 1


def unsigned_credits(table: Labelling) -> Iterator[RowClaim]:
    """`Discount` is one. `Loyalty discount` may be, and `Credit card fees` only if a total says so."""
    rows = table.rows
    names = {at: rows.name(at) for at in table.free(rows.worded) if rows.values[at] > 0}
    names = {at: name for at, name in names.items() if says(name, "credit") or says(name, "refund")}
    sure = {at for at in names if at in rows.unpriced and only_says(names[at], "credit")}
    doubtful = {at for at in names if at in rows.bare and bounds(names[at], "reduction")} - sure
    yield claim(Weight.LIKELY, RowKind.CREDIT, sure)
    yield claim(Weight.DOUBTFUL, RowKind.CREDIT, doubtful)
    yield claim(Weight.POSSIBLE, RowKind.CREDIT, names.keys() - sure)


def income_and_options(table: Labelling) -> Iterator[RowClaim]:
    """Rows that say, or stand under a heading that says, that they may be no part of the costs."""
    rows = table.rows
    names = {at: rows.name(at) for at in table.free(rows.worded) if rows.values[at] > 0}
    options = [at for at, name in names.items() if _is_option(name)]
    income = [at for at, name in names.items() if at in rows.amount_only and is_like_income(name)]
    headings = table.of(RowKind.HEADING)
    for start, end in zip(headings, [*headings[1:], len(rows)], strict=False):
        name = rows.name(start)
        if starts(name, "option") or only_says(name, "inflow"):
            stop = next((at for at in range(start, end) if table.kind(at) is RowKind.TOTAL), end)
            (options if starts(name, "option") else income).extend(table.free(range(start, stop)))
    yield claim(Weight.DOUBTFUL, RowKind.OPTION, options)
    yield claim(Weight.DOUBTFUL, RowKind.INCOME, () if "supplier" in rows.roles else income)


def _is_option(name: str) -> bool:
    """`Alternative 2: oak` is one, and `Alternative mulch` is not."""
    return starts(name, "optional") or only_says(_AFTER_LEAD.sub("", name), "option")


def second_tables(table: Labelling) -> Iterator[RowClaim]:
    """Rows under a header that names the money otherwise, and a table pasted below itself."""
    rows, money = table.rows, table.rows.layout.money
    for at in table.of(RowKind.HEADER):
        if money.texts[rows.chosen[at]].casefold() not in money.title.casefold():
            yield claim(Weight.DOUBTFUL, RowKind.OTHER_TABLE, table.free(range(at, len(rows))))
            break
    filler = set(table.of(RowKind.EMPTY, RowKind.HEADER))
    filled = [at for at in range(len(rows)) if at not in filler] if filler else range(len(rows))
    cells, half = rows.pick(rows.grid.rows), len(filled) // 2
    pairs = zip(filled, filled[half:], strict=False)
    copied = (
        half >= _LEAST_COPY and not len(filled) % 2 and all(cells[one] == cells[two] for one, two in pairs)
    )
    if copied and cells.count(cells[filled[0]]) == 2:  # Twelve equal rents are no copy of six.
        yield claim(Weight.DOUBTFUL, RowKind.RESTATED, table.free(filled[half:]))
