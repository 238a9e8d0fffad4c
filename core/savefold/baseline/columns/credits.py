"""Money that comes back without a minus: a column of credits, or a mark on the row."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from savefold.baseline.answers import one_column
from savefold.baseline.columns.grid import Column, Grid, combined
from savefold.baseline.columns.layouts import Layout
from savefold.baseline.columns.marks import CHARGES, kind_of_document, kind_of_mark, with_like_marks
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.columns.settlements import Amounts, document_types, settlements, voids
from savefold.baseline.labels import is_plain_total, says
from savefold.baseline.reading import Ambiguous, Provable
from savefold.baseline.series.names import mentions_any
from savefold.bundle.data import ReadingInstructions
from savefold.common.text import plain
from savefold.common.words import listed
from savefold.tables.words import normalise_words, word_list


def with_refunds(numeric: NumericColumns, layout: Layout) -> Layout:
    """Credits lower the costs where they are plainly refunds. In a bank statement they may be income."""
    grid, debit = numeric.grid, layout.amount
    credit = next((column for column in numeric.credits if column is not debit), None)
    if not debit or not credit or layout.price:
        return layout
    net = combined((debit, credit), "-")
    out, back = (column.numbers(numeric.mark(column)) for column in (debit, credit))
    if _is_a_suppliers_account(grid, out, back):
        return replace(layout, amount=combined((credit, debit), "-"))
    credited = [at for at, value in enumerate(back) if value and not is_plain_total(grid.label(at))]
    paying = settlements(grid, net.numbers(numeric.mark(net)), range(len(grid.rows))).sure
    credited = [at for at in credited if at not in paying]
    # In double entry, the two sides cancel.
    spent = sum(filter(None, out))
    returned = sum(value for at, value in enumerate(back) if value and at not in paying)
    if abs(float(returned)) < spent and _are_refunds(grid, credited, out, credit.name):
        return replace(layout, amount=net)
    raise Ambiguous(
        f"`{credit.title}` may hold refunds, which lower the costs, or income and transfers. Which is it?",
        [
            (f"Refunds: {debit.title} less {credit.title}", {"columns": {"amount": net.letter}}),
            (f"Not refunds: {debit.title} alone", {"columns": {"amount": grid.call(debit)}}),
        ],
    )


def _is_a_suppliers_account(grid: Grid, debits: Amounts, credits: Amounts) -> bool:
    """It is credited with invoices, and debited with nothing but credit notes and their payment."""
    for column, kinds in document_types(grid):
        texts = column.texts
        debited, credited = ({kinds.get(x) for x in compress(texts, side) if x} for side in (debits, credits))
        if credited == {"bill"} and debited <= {"credit note", "bill payment"}:
            return True
    return False


def _are_refunds(grid: Grid, rows: Sequence[int], out: Amounts, header: str = "") -> bool:
    """Each says so, or repeats a supplier or a description that was paid."""
    names = [column for column in grid.columns if column.role in ("supplier", "description")]
    paid = {column: set(map(normalise_words, compress(column.texts, out))) - {""} for column in names}

    def is_refund(at: int) -> bool:
        known = any(normalise_words(column.texts[at]) in texts for column, texts in paid.items())
        return not out[at] and (known or says(f"{header} {grid.label(at)}", "refund"))

    return all(map(is_refund, rows))


def with_signs(grid: Grid, layout: Layout, costs: ReadingInstructions) -> Layout:
    """Makes negative the rows that an answer's `negative` names."""
    credited: set[int] = set()
    for name, values in costs.negative.items():
        texts = one_column(grid, name, costs).texts
        marks = set(map(plain, with_like_marks(values, set(texts))))
        credited.update(at for at, text in enumerate(texts) if plain(text) in marks)
    if not credited:
        return layout
    signed = replace(combined((layout.money,), "+"), credited=frozenset(credited))
    return replace(layout, amount=signed) if layout.amount else replace(layout, price=signed)


def with_expenses(grid: Grid, layout: Layout, amounts: Amounts) -> Layout:
    """Beside each `Bill`, QuickBooks shows what was paid straight from the bank as negative."""
    for column, kinds in document_types(grid) if layout.amount else ():
        if "expense" not in kinds.values():
            continue
        rows = [(kinds.get(text), value or 0) for text, value in zip(column.texts, amounts, strict=True)]
        alone, cancelled = voids(grid, amounts, column)
        void = alone | cancelled
        signs = {(kind, value > 0) for at, (kind, value) in enumerate(rows) if value and at not in void}
        by_bank = ("bill payment", False) in signs or ("Bill" in kinds and ("expense", True) not in signs)
        negative = (at for at, (kind, value) in enumerate(rows) if kind == "expense" and value < 0)
        spent = frozenset(at for at in negative if not says(grid.label(at), "refund")) - cancelled
        if spent and by_bank and sum(value for kind, value in rows if kind == "bill") > 0:
            return replace(layout, amount=replace(combined((layout.money,), "+"), debited=spent))
    return layout


def credit_notes(grid: Grid, amounts: Amounts, candidates: Sequence[Column]) -> dict[str, tuple[str, ...]]:
    """The marks of credit notes among invoices. Other credits that have no minus are a question."""
    for column, kinds in document_types(grid):
        notes = tuple(text for text, kind in kinds.items() if kind == "credit note")
        if notes and column in candidates and _lack_a_minus(column, notes, amounts):
            return {grid.call(column): notes}
    words = word_list("headers")
    for column in candidates:
        marks = {text: normalise_words(text) or text for text in column.few_values}
        credits = tuple(text for text in marks if kind_of_mark(text) == "credit")
        others = tuple(text for text in marks if text not in credits)
        # A letter or two is a credit only against a debit.
        paired = all(marks[text] in words["debit_marks"] for text in others if text)
        if not credits or not others or not (paired or all(len(text) > 2 for text in credits)):
            continue
        if _lack_a_minus(column, credits, amounts):
            name, marked = grid.call(column), listed([f"`{text}`" for text in credits])
            if all(
                mentions_any(text, "credit_note" if text in credits else "billed") for text in marks if text
            ) or _is_a_cards_statement(grid, column, credits, amounts):
                return {name: credits}
            raise Provable(
                f"`{column.formula}` marks some rows as {marked}, but their amounts have no "
                "minus. What are they?",
                [
                    ("Refunds, which lower the costs", {"negative": {name: credits}}),
                    (
                        "Income or transfers, which do not count",
                        {"where": {name: tuple(f"not {text}" for text in credits)}},
                    ),
                    ("Costs like the others", {"negative": {name: ()}}),
                ],
            )
    return {}


def _lack_a_minus(column: Column, marks: Sequence[str], amounts: Amounts) -> bool:
    """Where the charges are negative, a credit is rightly positive."""
    rows = [(text, value) for text, value in zip(column.texts, amounts, strict=True) if value]
    signs = {(text in marks, value > 0) for text, value in rows}
    charges = {text for text in set(column.texts) if kind_of_document(text, column.name) in CHARGES}
    unsigned = {(True, True), (False, True)} <= signs and (True, False) not in signs
    return unsigned and sum(value for text, value in rows if text in charges) >= 0


def _is_a_cards_statement(grid: Grid, column: Column, marks: Sequence[str], amounts: Amounts) -> bool:
    """Its credits pay off the balance, or else are refunds."""
    marked = [text in marks for text in column.texts]
    signed = [value and -value if back else value for back, value in zip(marked, amounts, strict=True)]
    paying = settlements(grid, signed, range(len(signed))).sure
    others = [at for at, back in enumerate(marked) if back and at not in paying]
    out = [None if back else value for back, value in zip(marked, amounts, strict=True)]
    return bool(paying) and _are_refunds(grid, others, out)
