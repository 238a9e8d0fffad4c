"""Rows that pay off a card or a supplier's bills. Their money is in the charges already."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from savefold.baseline.columns.grid import Column, Grid
from savefold.baseline.columns.marks import ANY_VALUE, CHARGES, kind_of_document
from savefold.baseline.labels import own_words, says
from savefold.baseline.reading import Ambiguous
from savefold.baseline.series.names import mentions_any, without_dates
from savefold.common.words import listed
from savefold.tables.words import normalise_words, word_list

Amounts = Sequence[Decimal | None]

_LARGE_SHARE = Decimal("0.25")
"""Of the charges. A refund is seldom as large."""
_MOST_EXTRA = 3
"""A quiet month on a card may have so many more payments than charges."""
_CREDIT = re.compile(r"(?i)\bcredit\b(?! \w)")
_RECEIVED = re.compile(r"payments? received")
_VOID = re.compile(r"(?i)void(?:ed\b| che(?:ck|que)\b| ?:|$)")


class Settlements(NamedTuple):
    sure: frozenset[int] = frozenset()
    doubtful: frozenset[int] = frozenset()
    voided: frozenset[int] = frozenset()
    """Rows that say that they are void, and that no other row cancels."""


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
    worded = _by_wording(grid, amounts, rows, costs_are_negative)
    ledger = list(document_types(grid))
    types = [each for each in ledger if {"payment", "bill payment"} & {*each[1].values()}]
    typed = [_by_type(grid, amounts, rows, *each) for each in types]
    sure = worded.sure.union(*(each.sure for each in typed))
    doubtful = worded.doubtful.union(*(each.doubtful for each in typed)) - sure
    found = sure | doubtful
    # An answer has said that the negative amounts are the costs, so those that are left would be income.
    if costs_are_negative and _sum(amounts, found) < 0 < _sum(amounts, {*rows} - found):
        return Settlements()
    voided = voids(grid, amounts, ledger[0][0])[0] if ledger else frozenset()
    return Settlements(sure, doubtful, voided)


def voids(grid: Grid, amounts: Amounts, types: Column) -> tuple[frozenset[int], frozenset[int]]:
    """The void rows that stand alone. And the others, each with the row that it cancels."""
    marked = set[int]()
    for column in (types, *(each for each in grid.columns if each.role in ("description", "supplier"))):
        void = set(filter(_is_void, set(column.texts)))
        marked.update(at for at, text in enumerate(column.texts if void else ()) if text in void)
    if not (marked := {at for at in marked if amounts[at]}):
        return frozenset(), frozenset()
    checks = {text for text in set(types.texts) if kind_of_document(text) == "expense" or _is_void(text)}
    left, paired = defaultdict[tuple[str, Decimal, bool], deque[int]](deque), set[int]()
    for at, (text, value) in enumerate(zip(types.texts, amounts, strict=True)):
        if value:
            kind = "check" if text in checks else text
            if others := (at in marked and left[kind, -value, False]) or left[kind, -value, True]:
                paired |= {at, others.popleft()}
            else:
                left[kind, value, at in marked].append(at)
    return frozenset(marked - paired), frozenset(paired)


def _is_void(text: str) -> bool:
    """`Void repairs` are to an empty home."""
    return bool(_VOID.match(text))


def _sum(amounts: Amounts, rows: Iterable[int]) -> Decimal:
    return sum(filter(None, map(amounts.__getitem__, rows)), Decimal(0))


def _by_type(
    grid: Grid, amounts: Amounts, rows: Sequence[int], column: Column, kinds: Mapping[str, str]
) -> Settlements:
    """A payment with the sign of the charges may be more spending, as it is on a bank's statement."""
    of_kind = defaultdict(list)
    for at in rows:
        of_kind[kinds.get(column.texts[at], "")].append(at)
    charged = _sum(amounts, of_kind["bill"] or of_kind["purchase"])
    paying = set[int]()
    for kind in ("payment", "bill payment"):
        against = _sum(amounts, of_kind[kind]) * charged < 0
        # In a cash book, a `Sale` is income and the many payments are the costs.
        is_fewer = len(of_kind[kind]) <= len(of_kind["purchase"])
        if (against or kind == "bill payment") if of_kind["bill"] else against and is_fewer:
            paying.update(of_kind[kind])
        if not against:
            loose = [at for at in of_kind[kind] if _is_to_any_supplier(column.texts[at])]
            paying -= _without_a_bill(grid, amounts, loose, of_kind["bill"])
    refunds = frozenset(
        at
        for each in grid.columns
        if each.role == "description" and each is not column
        for at in paying
        if (amounts[at] or 0) * charged < 0 and says(text := each.texts[at], "refund")
        if not says(text, "paying")
    )
    return Settlements(frozenset(paying - refunds), refunds)


def _is_to_any_supplier(mark: str) -> bool:
    return normalise_words(mark.partition("(")[0]) in word_list("headers")["to_any_supplier"]


def _without_a_bill(grid: Grid, amounts: Amounts, rows: Sequence[int], bills: Sequence[int]) -> set[int]:
    """No bill is from their supplier or, where none is named, for their amount."""
    suppliers = [each.texts for each in grid.columns if each.role == "supplier"]
    keys: Sequence[object] = suppliers[0] if suppliers else amounts
    billed = {keys[at] for at in bills}
    return {at for at in rows if keys[at] not in billed}


def _by_wording(grid: Grid, amounts: Amounts, rows: Sequence[int], costs_are_negative: bool) -> Settlements:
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
            found = [
                _payments(each.texts, back, out, amounts, bool(suppliers), costs_are_negative)
                for each in names
            ]
            sure, doubtful = (frozenset[int]().union(*(each[side] for each in found)) for side in (0, 1))
            if sure or doubtful:
                return Settlements(sure, doubtful)
    return Settlements()


def _payments(
    texts: Sequence[str],
    back: Sequence[int],
    out: Sequence[int],
    amounts: Amounts,
    has_suppliers: bool,
    costs_are_negative: bool,
) -> Settlements:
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
    received = set(filter(_may_be_income, worded))
    sure = {text for text in worded - received if says(text, "thanks")}
    plain = set() if any(map(_only_pays, paying - bounced)) else set(filter(_only_pays, worded)) - sure
    sure |= plain if is_fewer else set()
    large = abs(_sum(amounts, out)) * _LARGE_SHARE
    # A small `Autopay` or `Direct debit` is a discount for paying so.
    bare = {
        text for text in sure if not any(says(text, kind) for kind in ("payment", "paying_off", "thanks"))
    }
    sure -= bare - {texts[at] for at in back if abs(_sum(amounts, [at])) >= 2 * large}
    unsure = worded if is_fewer and not (paying or has_suppliers) else set()
    asked = received
    # Until the sign of the costs is known, a `Direct debit` may be a cost beside its refunds, or the reverse.
    if not costs_are_negative:
        if _sum(amounts, back) > 0:
            asked, sure = asked | (sure & plain), sure - plain
        elif not is_fewer:
            unsure = plain
    doubtful = {at for at in back if texts[at] in unsure - sure and abs(_sum(amounts, [at])) >= large}
    return Settlements(
        frozenset(at for at in (*back, *out) if sure and (texts[at] in sure or texts[at] in bounced)),
        frozenset(doubtful.union(at for at in back if texts[at] in asked)),
    )


def _may_be_income(text: str) -> bool:
    """What stands before `payment received` may be the card, or a grant."""
    before, *rest = _RECEIVED.split(normalise_words(text), maxsplit=1)
    words = [word for word in without_dates(before).split() if not mentions_any(word, "settled_by")]
    named = bool(rest) and bool(own_words(" ".join(words), "paying", "ways_to_pay", "credit"))
    return named and not (says(rest[0], "thanks") or _only_pays(text))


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
        paid = [text for text, kind in kinds.items() if kind == "payment" or _is_to_any_supplier(text)]
        if column in answered or not paid:
            continue
        present = set(map(column.texts.__getitem__, rows))
        paid = [text for text in paid if text in present]
        if paid and any(kinds.get(text) == "bill" for text in present):
            name, marked = grid.call(column), listed([f"`{text}`" for text in paid])
            raise Ambiguous(
                f"`{column.formula}` marks some rows as invoices, and some as {marked}. What are those?",
                [
                    ("Payments of the invoices", {"where": {name: tuple(f"not {text}" for text in paid)}}),
                    ("Costs like the others", {"where": {name: (ANY_VALUE,)}}),
                ],
            )
