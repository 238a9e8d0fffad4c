"""What comes of reading a table: its lines with an account of the rest, or a choice for a person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

from savefold.baseline.lines import Account, Line


class Topic(Enum):
    COLUMNS = auto()
    ROWS = auto()
    ROWS_ASIDE = auto()
    TOTALS = auto()
    PERIODS = auto()
    DATES = auto()
    SHEETS = auto()
    GROUPING = auto()


class Remark(NamedTuple):
    """Something to know about a reading. What may make its total wrong is `Ambiguous` instead."""

    topic: Topic
    text: str


@dataclass
class Reading:
    lines: Sequence[Line]
    accounts: list[Account]
    currencies: set[str] = field(default_factory=set)
    notices: list[Remark] = field(default_factory=list)
    printed: list[Decimal] = field(default_factory=list)
    """The totals and subtotals that the table prints."""
    vague: bool = False
    """Nothing but a header such as `Value` suggests that the figures are costs."""
    statement: bool = False
    """It is an income statement."""
    sections: Sequence[str] = ()
    """The parts of a financial statement that could be a baseline by themselves."""
    learnt: dict[str, Mapping[str, str]] = field(default_factory=dict)
    choices: frozenset[str] = frozenset()
    """The headers in `learnt` whose answer chose between offers. That says nothing of another project."""
    delivery: str = ""
    """The same for the files that are parts of one export."""

    @cached_property
    def total(self) -> Decimal:
        return sum((line.amount for line in self.lines), Decimal(0))


Option = tuple[str, Mapping[str, Any]]
"""A label, and the keys of a `costs` concept that choose it."""


class Ambiguous(Exception):
    """A person must choose. `weak` says that the table may hold no costs at all."""

    def __init__(self, message: str, options: Sequence[Option] = (), weak: bool = False) -> None:
        super().__init__(message)
        self.message, self.options, self.weak = message, options, weak


class Provable(Ambiguous):
    """A choice that a printed total makes, if it agrees with just one of the options."""


class Unpriced(Ambiguous):
    """The table is a form that nobody has filled in."""


class Unreconciled(Ambiguous):
    """No reading of the rows gives a printed total. It may yet be the total of several tables."""

    def __init__(self, message: str, options: Sequence[Option], printed: Decimal, reading: Reading) -> None:
        super().__init__(message, options, reading.vague)
        self.printed, self.reading = printed, reading


def exact(amount: Decimal | float) -> str:
    """An amount in a message that a person will check against the file."""
    return f"{amount:,.2f}".removesuffix(".00")
