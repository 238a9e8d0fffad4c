"""Rows that pay off a card or a supplier's bills. Their money is in the charges already."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.marks import ANY_VALUE, CHARGES, kind_of_document
from savefold.baseline.labels import own_words, says
from savefold.baseline.reading import Ambiguous
from savefold.common.words import listed

Amounts = Sequence[Decimal | None]

_LARGE_SHARE = Decimal("0.25")
"""Of the charges. A refund is seldom as large."""
_MOST_EXTRA = 3
"""A quiet month on a card may have so many more payments than charges."""
_CREDIT = re.compile(r"(?i)\bcredit\b(?! \w)")


class Settlements(NamedTuple):
    sure: frozenset[int] = frozenset()
    doubtful: frozenset[int] = frozenset()


def document_types(grid: Grid) -> Iterator[tuple[Column, dict[str, str]]]:
    """The columns that mark some rows as bills or purchases, with the kind that each of their values is."""
    for column in grid.columns:
        # Under `Payment method`, an `Invoice` is one of the ways in which costs were paid.
        marks = () if column.numeric or says(column.name, "paying") else column.few_values
        # Only a ledger has codes, and a ledger has dates.
        dated = marks and any(each.role == "date" or each.holds_dates for each in grid.columns)
        kinds = {text: kind_of_document(text, column.name if dated else "") for text in marks}
        if not CHARGES.isdisjoint(kinds.values()):
            yield column, kinds


def settlements(
    grid: Grid, amounts: Amounts, rows: Sequence[int], costs_are_negative: bool = False
) -> Settlements:
    """Among these rows. Where nothing else was charged, the payments are the costs."""
    worded = _by_wording(grid, amounts, rows)
    types = [each for each in document_types(grid) if {"payment", "bill payment"} & {*each[1].values()}]
    sure = worded.sure.union(*(_by_type(amounts, rows, *each) for each in types))
    found = sure | worded.doubtful
    # An answer has said that the negative amounts are the costs, so those that are left would be income.
    if costs_are_negative and _sum(amounts, found) < 0 < _sum(amounts, {*rows} - found):
        return Settlements()
    return Settlements(sure, worded.doubtful - sure)


def _sum(amounts: Amounts, rows: Iterable[int]) -> Decimal:
    return sum(filter(None, map(amounts.__getitem__, rows)), Decimal(0))


def _by_type(
    amounts: Amounts, rows: Sequence[int], column: Column, kinds: Mapping[str, str]
) -> Iterator[int]:
    """A payment with the sign of the charges may be more spending, as it is on a bank's statement."""
    of_kind = defaultdict(list)
    for at in rows:
        of_kind[kinds.get(column.texts[at], "")].append(at)
    charged = _sum(amounts, of_kind["bill"] or of_kind["purchase"])
    for kind in ("payment", "bill payment"):
        against = _sum(amounts, of_kind[kind]) * charged < 0
        # In a cash book, a `Sale` is income and the many payments are the costs.
        is_fewer = len(of_kind[kind]) <= len(of_kind["purchase"])
        if (against or kind == "bill payment") if of_kind["bill"] else against and is_fewer:
            yield from of_kind[kind]


def _by_wording(grid: Grid, amounts: Amounts, rows: Sequence[int]) -> Settlements:
    """Payments are the fewer rows, against the sign of the others."""
    if min(filter(None, amounts), default=0) >= 0:
        return Settlements()
    negative = [at for at in rows if (value := amounts[at]) and value < 0]
    positive = [at for at in rows if (value := amounts[at]) and value > 0]
    columns = [each for each in grid.columns if not (each.numeric or each.holds_dates)]
    suppliers = [each for each in columns if each.role == "supplier"]
    names = [each for each in columns if each.role == "description"] or suppliers or columns
    for back, out in ((negative, positive), (positive, negative)):
        if out and len(back) <= len(out) + _MOST_EXTRA:
            found = [_payments(each.texts, back, out, amounts) for each in names]
            sure, doubtful = (frozenset[int]().union(*(each[side] for each in found)) for side in (0, 1))
            if sure or doubtful:
                return Settlements(sure, frozenset() if suppliers else doubtful)
    return Settlements()


def _payments(texts: Sequence[str], back: Sequence[int], out: Sequence[int], amounts: Amounts) -> Settlements:
    """A refund says so, or is worded as its charge was."""
    worded = {x for x in {texts[at] for at in back} if says(x, "paying") and not _is_credit(x)}
    charges = {texts[at] for at in out}
    if not worded or all(says(text, "refund") for text in charges):
        return Settlements()
    paying = {text for text in charges if says(text, "paying")}
    worded -= charges
    is_fewer = sum(texts[at] not in charges for at in back) <= len(out)
    # A payment that bounced is no charge either.
    bounced = {text for text in paying if says(text, "refund") and _only_pays(text, "refund")}
    sure = {text for text in worded if says(text, "thanks")}
    if is_fewer and not any(map(_only_pays, paying - bounced)):
        sure |= set(filter(_only_pays, worded))
    large = abs(_sum(amounts, out)) * _LARGE_SHARE
    # A small `Autopay` or `Direct debit` is a discount for paying so.
    bare = {
        text for text in sure if not any(says(text, kind) for kind in ("payment", "paying_off", "thanks"))
    }
    sure -= bare - {texts[at] for at in back if abs(_sum(amounts, [at])) >= 2 * large}
    unsure = worded - sure if is_fewer and not paying else set()
    return Settlements(
        frozenset(at for at in (*back, *out) if sure and (texts[at] in sure or texts[at] in bounced)),
        frozenset(at for at in back if texts[at] in unsure and abs(_sum(amounts, [at])) >= large),
    )


def _is_credit(text: str) -> bool:
    """`Autopay credit` is one, and `Credit card payment` is not."""
    rewards = (says(text, "inducement") or bool(_CREDIT.search(text))) and not says(text, "thanks")
    return rewards or says(text, "refund") or says(text.rpartition(" ")[2], "credit")


def _only_pays(text: str, *also: str) -> bool:
    named = says(text, "paying_off") and not says(text, "charge")
    return named or not own_words(text, "paying", "ways_to_pay", *also)


def typed_charges(grid: Grid, amounts: Amounts, rows: Sequence[int]) -> Decimal:
    """The sum of those that a column marks as bills or purchases. `amounts` are of these rows alone."""
    for column, kinds in document_types(grid):
        marks = (kinds.get(column.texts[at]) for at in rows)
        return _sum(amounts, (at for at, kind in enumerate(marks) if kind in CHARGES))
    return Decimal(0)


def check_unsigned_payments(grid: Grid, rows: Sequence[int], answered: Collection[Column]) -> None:
    """Beside invoices, a plain `Payment` with their sign may settle one, or be for something without one."""
    for column, kinds in document_types(grid):
        if column in answered or "payment" not in kinds.values():
            continue
        present = set(map(column.texts.__getitem__, rows))
        paid = [text for text, kind in kinds.items() if kind == "payment" and text in present]
        if paid and any(kinds.get(text) == "bill" for text in present):
            name, marked = grid.call(column), listed([f"`{text}`" for text in paid])
            raise Ambiguous(
                f"`{column.formula}` marks some rows as invoices, and some as {marked}. What are those?",
                [
                    ("Payments of the invoices", {"where": {name: tuple(f"not {text}" for text in paid)}}),
                    ("Costs like the others", {"where": {name: (ANY_VALUE,)}}),
                ],
            )
