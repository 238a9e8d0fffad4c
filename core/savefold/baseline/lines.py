"""Cost lines and the baseline that they add up to. Money is exact here."""

import datetime
import math
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from savefold.common.problems import Notice, Question
from savefold.common.values import DateOrder, Per, Value, digest

if TYPE_CHECKING:
    from savefold.baseline.series.kept_rows import KeptRows
    from savefold.baseline.series.yearly import YearlyCost

HeaderMemory = Mapping[str, Mapping[str, str]]
"""Column meanings that a person has given, by the signature of the header that they were given for."""


NO_ATTRIBUTES: Mapping[str, str] = MappingProxyType({})
STOPPED = "stopped_after"
"""The attribute that gives the last month of a series' line that is no longer billed."""


class Source(NamedTuple):
    file: str
    row: int | None = None
    """As an editor or a spreadsheet numbers it, from 1."""
    sheet: str | None = None

    def __str__(self) -> str:
        sheet = f", sheet {self.sheet}" if self.sheet else ""
        return f"{self.file}{sheet}{f', row {self.row}' if self.row else ''}"


ChargeKind = Literal["regular", "correction", "purchase", "prepaid", "outline"]
"""Only a regular charge shows what period is covered, and is scaled to a year.

A prepaid one is in no yearly cost, since the use that it pays for is. Nor is an outline: a summary's
or a statement's amount for a month that lacks its bills, unless it fills a gap in a sum of twelve months."""


class ItemDetail(NamedTuple):
    """What a cloud export shows behind the charges of one item. `billing.usage` reads it."""

    resources: str
    hours: str
    account: str
    """The billing account's number, if the export states it."""


class RepeatedRows(NamedTuple):
    """Rows of a cloud export that equal an earlier one in every column."""

    amount: Decimal
    rows: int
    row: int | None


class Charge(NamedTuple):
    """One dated amount, as it was billed or paid."""

    start: datetime.date
    amount: Decimal
    source: Source
    end: datetime.date | None = None
    """The last day that it pays for, itself included. A payment has only its date."""
    quantity: Decimal | None = None
    unit: str = ""
    supplier: str = ""
    reference: str = ""
    account: str = ""
    """Whose bills cover a period together, such as a billing account. Each has its own run rate."""
    resource: str = ""
    """Its meter, or its resource in a cloud."""
    kind: ChargeKind = "regular"
    row: str = ""
    """The id of its row among the baseline's `rows`. A cloud export's rows are not kept."""
    detail: ItemDetail | None = None
    repeated: RepeatedRows | None = None
    amortised: Decimal | None = None
    """For a commitment, or use that one pays for: the effective cost, if the export gives another."""
    since: datetime.date | None = None
    """The first day that it pays for, where a table gives its `end`. Its `start` is then the row's date."""

    @property
    def month(self) -> str:
        return f"{self.start.year:04}-{self.start.month:02}"


class Line(NamedTuple):
    id: str
    description: str
    amount: Decimal
    """As the file states it, before any scaling to a year."""
    source: Source
    quantity: Decimal | None = None
    unit: str = ""
    unit_price: Decimal | None = None
    code: str = ""
    category: str = ""
    per: Per = "once"
    to_year: float = 1.0
    """What turns the amount into a yearly cost. In a series longer than a year it is below 1."""
    attributes: Mapping[str, str] = NO_ATTRIBUTES
    """The text of other columns, such as `supplier`, `reference` and `service`."""
    date: datetime.date | None = None
    """When the cost arose. It is None where the file does not say, or leaves day and month in doubt."""
    charges: Sequence[Charge] = ()
    """In a series, what the amount is the sum of, oldest first."""

    @property
    def supplier(self) -> str:
        return self.attributes.get("supplier", "")

    @property
    def has_stopped(self) -> bool:
        """It is no longer billed, so nothing more can be saved on it."""
        return STOPPED in self.attributes

    @property
    def has_rows(self) -> bool:
        """Whether its charges are rows of tables. Those of a cloud export are not kept."""
        return bool(self.charges and self.charges[-1].row)

    @property
    def cost(self) -> float:
        """What a saving is a share of: the amount, scaled to a year where the line is yearly."""
        return float(self.amount) * self.to_year

    @property
    def digest(self) -> str:
        """Changes with the line's content, and not with its place or with how its numbers are spelt."""
        numbers = (self.quantity, self.unit_price, self.amount)
        spelt = ("" if number is None else f"{number.normalize():f}" for number in numbers)
        return digest(self.id, self.description, self.unit, *spelt, self.per, f"{self.to_year:.6g}")


class StatedAmount(Value):
    """An amount stated in prose. It can be cited, and is never added to the total."""

    text: str
    amount: float
    currency: str | None = None
    file: str
    line: int


class ColumnUse(NamedTuple):
    role: str
    column: str
    """Its letter."""
    header: str
    basis: str
    """What settled it: `answer`, `arithmetic`, `format`, `memory`, `header` or `content`."""
    confidence: float
    cells: Sequence[Any] = ()
    """For a column of figures, the raw value in each of the account's `rows`."""


class LeftOut(NamedTuple):
    row: int
    reason: str
    text: str
    amount: Decimal | None = None


class Account(NamedTuple):
    """How one table was read, and why any of its rows is not a line."""

    file: str
    sheet: str | None
    columns: tuple[ColumnUse, ...]
    left_out: tuple[LeftOut, ...] = ()
    rows: Sequence[int] = ()
    scale: Decimal = Decimal(1)
    unselected: int = 0
    """How many rows an answer's `where` passed over."""
    unsure: frozenset[int] = frozenset()
    """Rows whose amount is missing, or is not their quantity x price."""
    total_confirmed: bool = False
    title: str = ""
    """The text above the table, which may date it."""
    member: str = ""
    """The file inside a zip that holds it."""
    date_order: DateOrder | None = None


class Succession(Value):
    """A line of a cloud export holds charges that were billed under another wording or tag."""

    former: str
    """The id that goes with that wording or tag. A line that has kept some of its resources still has it."""
    line: str
    day: datetime.date
    """When the bills changed."""


class SeriesPeriod(Value):
    """The time that a series covers."""

    first: datetime.date
    last: datetime.date
    method: str
    """How the yearly cost was found, in words."""
    missing: Mapping[str, Sequence[str]] = {}
    """By account, the months between its first and its last that nothing covers."""
    successions: tuple[Succession, ...] = ()


class Spend(Value):
    name: str
    total: float
    yearly_cost: float | None = None


@dataclass(frozen=True)
class Baseline:
    lines: tuple[Line, ...] = ()
    currency: str | None = None
    questions: tuple[Question, ...] = ()
    notices: tuple[Notice, ...] = ()
    learnt_headers: HeaderMemory = field(default_factory=dict)
    """Answers about column meanings in this bundle, to remember for other files."""
    facts: tuple[StatedAmount, ...] = ()
    accounts: tuple[Account, ...] = field(default=(), compare=False, repr=False)
    rows: Sequence[Line] = field(default=(), repr=False)
    """The rows that a series' lines are made of. A measure may name one, as for a charge paid twice."""
    series: SeriesPeriod | None = None
    year: "YearlyCost | None" = field(default=None, compare=False, repr=False)
    """What the series' lines were scaled by."""

    @cached_property
    def by_id(self) -> Mapping[str, Line]:
        own = {line.id: line for line in (*self.repeats, *self.lines)}
        return ChainMap(own, self.kept.by_id) if self.rows else own  # type: ignore[arg-type]

    @cached_property
    def kept(self) -> "KeptRows":
        from savefold.baseline.series.kept_rows import KeptRows  # The daemon starts without numpy.

        return KeptRows(self.rows, self.lines)

    @cached_property
    def repeats(self) -> tuple[Line, ...]:
        """Like `rows`, parts of lines that a measure may name: a line's repeated rows in one month."""
        found: dict[str, Line] = {}
        for line in self.lines if self.series else ():
            for charge in () if line.has_rows else line.charges:
                if repeated := charge.repeated:
                    id, words = f"{line.id}-{charge.month}", f"{line.description}, repeated in {charge.month}"
                    source, known = charge.source._replace(row=repeated.row), {"month": charge.month}
                    part = found.get(id) or Line(id, words, Decimal(0), source, unit="rows", attributes=known)
                    rows = (part.quantity or Decimal(0)) + repeated.rows
                    found[id] = part._replace(amount=part.amount + repeated.amount, quantity=rows)
        return tuple(found.values())

    def heirs(self, id: str, since: datetime.date | None = None) -> list[Line]:
        """The other lines that have taken over its charges since that day, the largest first."""
        month = since.replace(day=1) if since and id in self.by_id else datetime.date.min
        lines = (self.by_id.get(each.line) for each in self._successions.get(id, ()) if each.day >= month)
        return sorted(filter(None, lines), key=lambda line: -line.cost)

    @cached_property
    def _successions(self) -> Mapping[str, Sequence[Succession]]:
        found: dict[str, list[Succession]] = {}
        for each in self.series.successions if self.series else ():
            found.setdefault(each.former, []).append(each)
        return found

    @cached_property
    def line_of_row(self) -> Mapping[str, Line]:
        """By the id of one of the `rows`, the line that it is part of."""
        return self.kept.line_of_row if self.rows else {}

    @cached_property
    def as_read(self) -> Sequence[Line]:
        """The same money as `lines`, row by row wherever the rows are kept."""
        return self.kept.as_read if self.rows else self.lines

    @cached_property
    def totals(self) -> Mapping[Per, Decimal]:
        totals: dict[Per, Decimal] = {}
        for line in self.lines:
            totals[line.per] = totals.get(line.per, 0) + line.amount
        return totals

    @property
    def total(self) -> Decimal | None:
        """None if some lines recur and others do not."""
        return None if len(self.totals) > 1 else sum(self.totals.values(), Decimal(0))

    @property
    def yearly_cost(self) -> float | None:
        """None if no line recurs, or while there are questions."""
        if self.questions or "yearly" not in self.totals:
            return None
        return round(math.fsum(line.cost for line in self.lines if line.per == "yearly"), 2)
