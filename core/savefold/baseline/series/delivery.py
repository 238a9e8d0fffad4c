"""One dated file, sheet or packed file, with its charges."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from savefold.baseline.lines import Account, Charge, ChargeKind, Line
from savefold.baseline.reading import Reading
from savefold.baseline.rows.kinds import RowKind
from savefold.baseline.series.frames import as_rows, charge_column
from savefold.baseline.series.items import Item
from savefold.baseline.series.months import month_number
from savefold.baseline.series.names import (
    DeliveryName,
    WrittenDate,
    is_credit_note,
    mentions_any,
    supplies_in,
    title_date,
    title_number,
    when_billed,
)
from savefold.baseline.series.periods import When, stated_period
from savefold.common.coded import Coded
from savefold.common.frame import Column, Frame, Groups
from savefold.common.values import DateOrder
from savefold.tables.dates import date_orders, readings
from savefold.tables.frequency import times_a_year

_DATED_ROWS = 0.6
"""With fewer of its rows dated, a table's dates are remarks."""
_LETTERHEAD = 15
ORDERS: tuple[DateOrder, ...] = ("day_first", "month_first")
_OF_EXPORTS = (None,) * (Charge._fields.index("since") - Charge._fields.index("row") - 1)


class Entry(NamedTuple):
    """A charge, with the row or the export's line that it belongs to."""

    line: Line
    charge: Charge


def days_of(entries: Frame[Entry]) -> dict[date, int]:
    """How many charges start on each day."""
    return entries.coded("date").counts()


def as_entries(entries: Sequence[Entry]) -> Frame[Entry]:
    return Frame.of(entries, _of_exports)


def _of_exports(entries: Sequence[Entry], name: str) -> Column:
    if name == "item":
        return Coded.of(map(attrgetter("line.id"), entries))
    return charge_column(list(map(attrgetter("charge"), entries)), name)


@dataclass(frozen=True, eq=False)
class Delivery:
    label: str
    """As messages call it."""
    files: tuple[str, ...]
    name: DeliveryName
    lines: Frame[Line]
    accounts: Sequence[Account]

    @cached_property
    def title(self) -> str:
        return "\n".join(dict.fromkeys(account.title or _letterhead(account) for account in self.accounts))

    @cached_property
    def is_export(self) -> bool:
        """Its reader has given it charges."""
        return bool(self.lines[0].charges)

    @cached_property
    def spellings(self) -> Counter[str]:
        """The dates of its rows, or none if too few have one."""
        if all(use.role != "date" for account in self.accounts for use in account.columns) and (
            "date" not in self.lines[0].attributes
        ):
            return Counter()
        texts = self.lines.coded("@date").counts()
        dated = Counter({text: count for text, count in texts.items() if any(readings(text))})
        return dated if dated.total() >= _DATED_ROWS * len(self.lines) else Counter()

    @cached_property
    def written(self) -> WrittenDate | None:
        """The date of a file whose rows have none."""
        written = self.name.date or title_date(self.title) or self.name.in_year_of(self.title)
        # Other bills are scaled by the steps between them, which must not hang on the day of each.
        return when_billed(written, self.title) if written and self._states_periods else written

    @property
    def _states_periods(self) -> bool:
        return any(use.role in ("period_end", "days") for each in self.accounts for use in each.columns)

    @property
    def is_dated(self) -> bool:
        return self.is_export or bool(self.spellings or self.written)

    @cached_property
    def _headers(self) -> str:
        return " | ".join(use.header for account in self.accounts for use in account.columns)

    @cached_property
    def has_versions(self) -> bool:
        """It is an estimate or a running total, so that another like it is no further bill.

        A column such as `Invoice no` is believed before the name, and the name before the title.
        """
        if self.is_export:
            return False
        amounts = [use.header for each in self.accounts for use in each.columns if use.role == "amount"]
        if any(times_a_year(header) == 1 for header in amounts):
            return True  # Twelve lists of yearly costs are not twelve years' worth.
        if not self.spellings and any(
            mentions_any(text, "cumulative") for text in (self.name.path, self.title, *amounts)
        ):
            return True
        if mentions_any(self._headers, "billed"):
            return False
        for text in (*self.name.path.split("/")[::-1], *self.title.splitlines(), *amounts):
            estimated, billed = mentions_any(text, "estimated"), mentions_any(text, "billed")
            if mentions_any(text, "still_to_bill"):
                return True
            if estimated or billed:
                return not billed
        return False

    @cached_property
    def is_billed(self) -> bool:
        """Something shows that it records what was billed or paid."""
        roles = {use.role for account in self.accounts for use in account.columns}
        texts = (self.name.path, self.title, self._headers)
        return (
            self.is_export
            or not roles.isdisjoint(("meter", "account"))
            or roles >= {"reference", "supplier"}
            or any(mentions_any(text, "billed") for text in texts)
        )

    @cached_property
    def supplies(self) -> frozenset[str]:
        """What it is a bill for, such as gas or water, by its name or else its title."""
        return (
            supplies_in(self.name.path.rpartition("/")[2])
            or supplies_in(self.name.path)
            or supplies_in(self.title)
        )

    @cached_property
    def items(self) -> frozenset[Item]:
        return frozenset(map(Item.with_key, self.lines.coded("item").distinct()))

    def days(self, order: DateOrder) -> dict[str, date]:
        """By spelling. A file that is dated as a whole has the empty one."""
        if not self.spellings:
            return {"": self.written.taken(order)} if self.written else {}
        both = {text: readings(text)[:: 1 if order == "day_first" else -1] for text in self.spellings}
        return {text: day for text, (one, other) in both.items() if (day := one or other)}

    def months(self, order: DateOrder) -> set[int]:
        return set(map(month_number, self.days(order).values()))

    @cached_property
    def order_is_open(self) -> bool:
        return self.days("day_first") != self.days("month_first")

    @cached_property
    def proven_orders(self) -> set[DateOrder]:
        proven = {account.date_order for account in self.accounts if account.date_order}
        if not self.spellings and self.written:
            return date_orders(self.title.split())
        return proven

    def entries(self, order: DateOrder | None, once: bool) -> Frame[Entry]:
        """`once` says that none of its costs recur."""
        rows = self.lines
        if self.is_export:
            return as_entries([Entry(line, charge) for line in rows for charge in line.charges])
        reference, account = (title_number(self.title, kind) for kind in ("invoice_number", "accounts"))
        when, accounts = self._when(order), rows.coded("@account").map(lambda own: own or account)
        entries = rows.changed(
            partial(_entry, reference), when=when, account=accounts, kind=self._kinds(once)
        )
        columns: dict[str, Column] = {
            "date": when.map(attrgetter("start")),
            "has detail": np.zeros(len(rows), bool),
        }
        return entries.beside(**columns)

    def _when(self, order: DateOrder | None) -> Coded[When]:
        days, rows = self.days(order or "day_first"), self.lines
        first, written = next(iter(days.values())), rows.coded("@date").map(days.get)
        # A row without a date goes with the one above it.
        above = np.maximum.accumulate(np.arange(len(rows)) * written.test(bool))
        dated = written[above].map(lambda day: day or first)
        if not self._states_periods:
            return dated.map(When)
        by_month = all(each.day == 1 for each in days.values())

        def stated(cells: tuple[Any, ...]) -> When:
            start, end, count, day = cells
            period = stated_period(start, end, count, day, by_month, order)
            return When(day, period.end, period.start) if period else When(day)

        return Coded.zipped(*map(rows.coded, ("@period_start", "@period_end", "@days")), dated).map(stated)

    def _kinds(self, once: bool) -> Coded[ChargeKind]:
        rows = self.lines
        kinds, per = rows.coded("kind"), rows.coded("per")
        if is_credit_note(self.name.path, self.title) and sum(line.amount for line in rows) < 0:
            kinds = Coded.same("correction", len(rows))
        some_recur = "yearly" in per.distinct()
        return kinds.where(per.test(lambda own: once or (some_recur and own == "once")), "purchase")


def _letterhead(account: Account) -> str:
    """An invoice without a header has no title, so its number and its dates stand in its first rows."""
    first = (row for row in account.left_out[:_LETTERHEAD] if row.row <= _LETTERHEAD)
    lines = [row.text for row in first if row.reason == RowKind.HEADING.value]
    return "\n".join(lines) if title_number("\n".join(lines), "invoice_number") else ""


def _entry(reference: str, line: Line, when: When, account: str, kind: ChargeKind) -> Entry:
    known, (day, end, since) = line.attributes, when
    charge = (
        day,
        line.amount,
        line.source,
        end,
        line.quantity,
        line.unit,
        known.get("supplier", ""),
        known.get("reference", reference),
        account,
        known.get("meter", ""),
        kind,
        line.id,
        *_OF_EXPORTS,
        since,
    )
    if line.date != day:
        line = line._replace(date=day, attributes={**known, "date": day.isoformat()})
    # Building the tuples directly takes a third of the time that calling their classes does.
    return tuple.__new__(Entry, (line, tuple.__new__(Charge, charge)))


def deliveries_in(by_file: Mapping[str, Reading]) -> Iterator[Delivery]:
    """Those files that are dated throughout. The parts of one export are one delivery."""
    parts: dict[str, list[str]] = defaultdict(list)
    for file, reading in by_file.items():
        parts[reading.delivery or file].append(file)
    for files in parts.values():
        lines = Frame.joined(as_rows(by_file[file].lines) for file in files)
        accounts = [account for file in files for account in by_file[file].accounts]
        label = files[0] + (" and its other parts" if files[1:] else "")
        whole = Delivery(label, tuple(files), DeliveryName(files[0]), lines, accounts)
        if not lines or any(by_file[file].statement for file in files):
            continue
        if sheets := () if files[1:] else _dated_sheets(whole):
            yield from sheets
        elif whole.is_dated:
            yield whole


def _dated_sheets(whole: Delivery) -> list[Delivery]:
    """Each sheet or packed file, where there are several and each is dated by itself."""
    names = {account.sheet: account.member or account.sheet or "" for account in whole.accounts}
    if len(set(names.values())) < 2:
        return []
    members = whole.lines.coded("sheet").map(lambda sheet: names.get(sheet, "")).compact()
    accounts: dict[str, list[Account]] = defaultdict(list)
    for account in whole.accounts:
        accounts[names[account.sheet]].append(account)
    sheets = [
        Delivery(
            f"{name} in {whole.label}",
            whole.files,
            DeliveryName(f"{whole.label}/{name}"),
            own,
            accounts[name],
        )
        for name, own in zip(members.values, Groups.by(whole.lines, members.codes), strict=True)
    ]
    return sheets if all(each.is_dated for each in sheets) else []


def date_order_of(deliveries: Sequence[Delivery]) -> dict[Delivery, DateOrder | None]:
    """Whether the day or the month comes first in each. It is None where nothing shows it."""
    orders: dict[Delivery, DateOrder | None] = {}
    for each in deliveries:
        orders[each] = min(each.proven_orders) if len(each.proven_orders) == 1 else None
    open_ = [each for each in deliveries if each.order_is_open and not orders[each]]
    known = set(filter(None, orders.values()))
    # Monthly files each hold one month, and not all the same one.
    monthly = {
        order
        for order in ORDERS
        if all(len(each.months(order)) == 1 for each in open_)
        and len({min(each.months(order)) for each in open_}) > len(open_) / 2
    }
    by_name: dict[str, set[DateOrder]] = defaultdict(set)
    for each, proven in orders.items():
        if proven:
            by_name[each.name.stem].add(proven)

    def likely(each: Delivery) -> DateOrder | None:
        # A file whose dates are plain may still state its periods in figures, as its sender's others do.
        signs = [by_name[each.name.stem]]
        if each.order_is_open:
            signs += [known, monthly, {order for order in ORDERS if len(each.months(order)) == 1}]
        return next((min(some) for some in signs if len(some) == 1), None)

    return {each: proven or likely(each) for each, proven in orders.items()}
