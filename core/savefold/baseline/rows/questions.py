"""What to ask about rows: money that cannot be read, a total that does not match, or a row in doubt."""

from collections.abc import Iterator
from decimal import Decimal

from savefold.baseline.columns.settlements import typed_charges
from savefold.baseline.labels import is_final_total, is_plain_total, says
from savefold.baseline.reading import Ambiguous, Option, Reading, Unpriced, Unreconciled, exact
from savefold.baseline.rows.choice import RowChoice, RowReading
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.rows.labelling import Labelling, Labels
from savefold.baseline.rows.printed import Gap
from savefold.baseline.rows.table import Rows
from savefold.common.words import counted, listed
from savefold.tables.currencies import currencies_in, scale_in
from savefold.tables.numbers import figure
from savefold.tables.table import text_of
from savefold.tables.words import word_list

_KEYS = {RowKind.LINE: "keep", RowKind.CREDIT: "credits"}
_VERBS = {"keep": "Count", "credits": "Take off", "leave_out": "Leave out"}
_DOUBTS = {
    RowKind.TOTAL: "could be a line, or the total of the rows beside it",
    RowKind.CREDIT: "could be a cost, or a credit without its minus sign",
    RowKind.INCOME: "could be a cost, or income",
    RowKind.PAYMENT: "could change the costs, or pay off a balance",
    RowKind.VOID: "could change the costs, or be void and never paid",
    RowKind.OPTION: "could be a cost, or an option that is not ordered",
    RowKind.RATE: "could be an amount, or a rate",
    RowKind.MARKUP: "could be a cost, or tax or mark-up on the total",
    RowKind.RESTATED: "could be more costs, or repeat other rows",
    RowKind.BELOW_TOTAL: "could be more costs, or notes, being below the total",
    RowKind.OTHER_TABLE: "could be more costs, or another table, being under another header",
    RowKind.LINE: "could be a lump sum, or not ordered, having a price but no quantity",
}


def ask_about_cells(table: Labelling) -> None:
    """Figures that have shifted, or that are not numbers."""
    rows, grid, column = table.rows, table.rows.grid, table.rows.layout.money
    for at in table.free(rows.computed):
        if figure(rows.units[at]) and len(grid.rows[rows.chosen[at]]) <= column.index:
            raise Ambiguous(
                f"{rows.cite(at)} has fewer cells than the header, so its figures have shifted. Add "
                "the missing one."
            )
    unreadable, width = table.of(RowKind.UNREADABLE), len(grid.header.names)
    if grid.table.separator and column.index < width <= grid.columns[-1].index:
        for at in sorted(rows.amount_only.union(rows.product_mismatch, unreadable).difference(table.fixed)):
            row = grid.rows[rows.chosen[at]]
            if any(map(text_of, row[width:])) and any(
                map(figure, row[column.index + 1 :][: len(row) - width])
            ):
                raise Ambiguous(
                    f"{rows.cite(at)} has more cells than the header, so its figures may have shifted. "
                    f"Put quotes around any text or number that holds `{grid.table.separator}`."
                )
    last = next((at for at in reversed(range(len(rows))) if at not in rows.without_money), -1)
    # Below the total, or after an empty row at the end, text in the amount column is a signature or a remark.
    totalled = table.kind(last) is RowKind.TOTAL
    ended = totalled or table.kind(last + 1) is RowKind.EMPTY
    if broken := [
        at
        for at in unreadable
        if (meant := _stands_for_money(column.texts[rows.chosen[at]]))
        or rows.descriptions[at]
        or rows.codes[at]
        or rows.quantities[at]
        if at < last or not ended or rows.quantities[at] or rows.units[at] or (meant and not totalled)
        if not is_plain_total(rows.name(at))
    ]:
        cells = [
            f"{column.letter}{rows.numbers[at]} is {column.texts[rows.chosen[at]][:40]!r}" for at in broken
        ]
        raise Ambiguous(
            f"the amount in {rows.cite(broken[0])} is not a number: cell {listed(cells, most=5)}. Correct "
            "it, or leave the row out.",
            [(f"Leave out {counted(len(broken), 'row')}", {"leave_out": rows.calls(broken, in_full=True)})],
        )


def _stands_for_money(text: str) -> bool:
    """`TBD`, `#REF!` and `about $20` do, where a name or a page number does not."""
    rough = bool(currencies_in(text)) and any(map(str.isdigit, text)) and scale_in(text) == 1
    words = word_list("money")
    return rough or text.startswith(("#", "=")) or text.lower() in (*words["unknown"], *words["open"])


def ask_about_prices(reading: RowReading, answered: bool) -> None:
    rows, priced = reading.rows, reading.table.lines_above[-1]
    if not priced and all(is_plain_total(rows.label(gap.at)) for gap in reading.gaps):
        raise Unpriced(
            "it has no prices or amounts, so it is an unpriced form. Fill them in, or add the priced file.",
            weak=not answered,
        )
    unpriced = len(reading.table.of(RowKind.NO_PRICE))
    # On a bill for what was used, a zero is within the allowance.
    if priced < len(rows) / 2 and (rows.layout.price or "date" not in rows.roles):
        unpriced += sum(
            amount == 0 and bool(count) for amount, count in zip(rows.amounts, rows.quantities, strict=True)
        )
    if unpriced > priced and not answered and not reading.confirmed:
        columns = {role: rows.grid.call(column) for role, column in rows.layout.roles.items()}
        raise Ambiguous(
            f"only {priced:,} of its {priced + unpriced:,} items have a price, so it looks like an "
            "unpriced form. Fill in the rest, or confirm that these are all the costs.",
            [("The priced rows alone", {"columns": columns})],
        )


def ask_about_signs(table: Labelling) -> None:
    """A ledger prints its costs as negative, and so does a list of refunds that does not say what it is."""
    if min(table.counted, default=0) >= 0:
        return
    rows, marked = table.rows, table.rows.layout.money.credited
    negative = [at for at, value in enumerate(table.counted) if value < 0 and rows.chosen[at] not in marked]
    turned = table.above[-1] < 0 and typed_charges(rows.grid, rows.amounts, rows.chosen) < 0
    if (turned or len(negative) > table.lines_above[-1] / 2) and not all(
        says(table.rows.label(at), "refund") for at in negative
    ):
        scale = f"{rows.scale:.15g}"
        as_costs = {"scale": f"-{scale}"}
        options: list[Option] = [("Costs", as_costs), ("Credits", {"scale": scale})]
        if others := table.rows.calls(at for at, value in enumerate(table.counted) if value > 0):
            options.insert(1, ("Costs, and the other rows are income", {**as_costs, "leave_out": others}))
        raise Ambiguous("most of its amounts are negative. Are they costs or credits?", options)


def ask_about_new_income(table: Labelling) -> None:
    """Once an answer has turned the signs and left out some income, more such rows may be income too."""
    rows = table.rows
    credits = table.free(at for at, value in enumerate(table.counted) if value < 0)
    if credits and any(rows.values[at] < 0 for at in table.of(RowKind.ANSWERED)):
        options = [_option(rows, dict.fromkeys(credits, kind)) for kind in (RowKind.INCOME, RowKind.CREDIT)]
        raise Ambiguous(f"{rows.cited(credits)} could be a refund, or more income. Which is it?", options)


def _option(rows: Rows, labels: Labels) -> Option:
    key = _KEYS.get(next(iter(labels.values())), "leave_out")
    return f"{_VERBS[key]} {rows.cited(labels)}", {key: rows.calls(labels)}


def ask_about_choice(choice: RowChoice, reading: Reading) -> None:
    rows = choice.reading.rows
    if gaps := choice.gaps:
        gap = max(gaps, key=lambda gap: (len(gap.span), abs(gap.printed)))
        others = f" {counted(len(gaps) - 1, 'more total')} did not match." if gaps[1:] else ""
        message = f"{mismatch(choice.reading, gap)}{others} Correct the file, or say which is right."
        raise Unreconciled(message, list(_ways_out(choice, gap)), Decimal(f"{gap.printed:.15g}"), reading)
    if labels := choice.doubt:
        kind = next(iter(labels.values()))
        as_read = dict.fromkeys(labels, RowKind.ANSWERED if kind is RowKind.LINE else RowKind.LINE)
        options = [_option(rows, labels), _option(rows, as_read)]
        raise Ambiguous(f"{rows.cited(labels)} {_DOUBTS[kind]}. Which is it?", options, reading.vague)


def _ways_out(choice: RowChoice, gap: Gap) -> Iterator[Option]:
    rows, table = choice.reading.rows, choice.reading.table
    totals = [each.at for each in choice.reading.gaps]
    if table.lines_above[-1]:
        yield "The rows are right", {"leave_out": rows.calls(totals)}
    if choice.ways_out:
        yield from (_option(rows, labels) for labels in choice.ways_out)
        return
    # A sum that is brought forward from a page which is not here is money of its own.
    if named := [
        at
        for at in totals
        if table.kind(at) is RowKind.TOTAL
        and not (is_plain_total(label := rows.label(at)) and (table.lines_above[at] or is_final_total(label)))
    ]:
        yield _option(rows, dict.fromkeys(named, RowKind.LINE))
    if (
        table.size(gap.span) == table.lines_above[-1]
        and gap.at in table.totals
        and abs(gap.printed) >= abs(gap.added) / 2
        and not table.beside_above[gap.at]
    ):
        answer = {"trust_total": rows.calls([gap.at])[0], "leave_out": rows.calls(set(totals) - {gap.at})}
        yield "The printed total is right, and the difference is a line", answer


def mismatch(reading: RowReading, gap: Gap) -> str:
    cited, printed, added = reading.rows.cite(gap.at), exact(gap.printed), exact(gap.added)
    if reading.table.kind(gap.at) is RowKind.RESULT:
        return f"its income less {cited} leaves {printed} for costs, but they add up to {added}."
    return (
        f"{cited} prints a total of {printed}, but its rows add up to {added}. "
        f"The printed total is {exact(abs(gap.excess))} too {'low' if gap.excess > 0 else 'high'}."
    )
