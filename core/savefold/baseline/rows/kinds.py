"""What a row can be."""

from enum import Enum


class RowKind(Enum):
    """Each value is the reason that a person is given for a row that is not a line."""

    LINE = "line"
    CREDIT = "credit without its minus sign"
    REMAINDER = "what a printed total holds beyond its rows"

    TOTAL = "total"
    PART = "part of the row above"
    RESTATED = "restates other rows"
    TAX = "tax on top of the lines"
    MARKUP = "markup on top of the lines"
    CONTINGENCY = "contingency on top of the lines"
    BALANCE = "an earlier balance"
    PAYMENT = "a payment"
    VOID = "void"
    OPTION = "an option"
    BELOW_TOTAL = "stands below the total"
    OTHER_TABLE = "stands under another header"
    RATE = "a rate, not an amount"
    USE = "what was used, not an amount"
    ANSWERED = "left out by an answer"
    OTHER_SECTION = "outside the chosen section"

    INCOME = "income"
    RESULT = "operating result"
    INTERIM_RESULT = "result so far"
    BELOW_RESULT = "stands below the operating result"

    EMPTY = "empty"
    HEADING = "heading or remark"
    HEADER = "repeated header"
    NO_PRICE = "no price"
    NO_QUANTITY = "no quantity"
    NO_AMOUNT = "no amount"
    UNREADABLE = "its amount is not a number"


COUNTED = frozenset((RowKind.LINE, RowKind.CREDIT, RowKind.REMAINDER))
ON_TOP = {"tax": RowKind.TAX, "contingency": RowKind.CONTINGENCY, "markup": RowKind.MARKUP}
"""By the word list that names each."""
BESIDE = frozenset(
    (
        *ON_TOP.values(),
        RowKind.BALANCE,
        RowKind.PAYMENT,
        RowKind.VOID,
        RowKind.OPTION,
        RowKind.BELOW_TOTAL,
        RowKind.RESTATED,
        RowKind.ANSWERED,
    )
)
"""Rows that are not lines, but that a printed total may rightly include."""
