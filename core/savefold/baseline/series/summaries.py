"""Tables of monthly totals that stand beside the bills that they sum up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, combinations, islice, pairwise
from typing import NamedTuple

import numpy as np

from savefold.baseline.labels import only_says
from savefold.baseline.payees import one_spelling, payee_named
from savefold.baseline.reading import exact
from savefold.baseline.series.delivery import Delivery, Entry
from savefold.baseline.series.frames import months_in
from savefold.baseline.series.items import Item, differ
from savefold.baseline.series.months import last_day, month_name, month_number
from savefold.baseline.series.names import DeliveryName, mentions_any, supplies_in
from savefold.baseline.series.retelling import (
    CENTS,
    MOST_TAX,
    Counting,
    Retelling,
    differ_by_tax,
    has_cents,
    labels_of,
    sums_by_month,
)
from savefold.bundle.names import folders_of
from savefold.common.coded import Array, numbered
from savefold.common.frame import Frame
from savefold.common.words import listed

_MOST_ROWS, _MOST_ITEMS, _MOST_TABLES = 2000, 24, 40
_MOST_COMBINED = 5
"""Among so few runs of files, a table may sum up any choice."""
_NO_CHANCE = 3
"""So many different amounts do not all agree by chance."""
_SHIFTS = (0, 1, -1)
"""A bill may be noted under the month that it is for, or the one in which it was paid."""
_ROUNDING = 0.01
_MOST_BEHIND = 3
"""Bills that stop so many months before the table does may still be on their way."""


@dataclass(eq=False)
class _Table:
    """Rows with one amount a month for each item."""

    parts: Sequence[Delivery]
    """One file, or one for each month."""
    entries: Frame[Entry]

    @property
    def delivery(self) -> Delivery:
        return self.parts[0]

    @cached_property
    def items(self) -> list[Item]:
        return list(map(Item.with_key, self.entries.coded("item").distinct()))

    @cached_property
    def is_bare(self) -> bool:
        """It has only months and amounts."""
        return not _words("", self.items)

    @cached_property
    def is_named_so(self) -> bool:
        """A bill may be titled `Account summary` too."""
        title = self.delivery.title if len(self.by_month) > 1 else ""
        return mentions_any(f"{self.delivery.name.path.rpartition('/')[2]} {title}", "summary")

    @cached_property
    def states_invoices(self) -> bool:
        return bool(self.entries[0].charge.reference)

    @cached_property
    def may_be_summary(self) -> bool:
        """One that has just begun has a single month, and then more must show it."""
        name = self.delivery.name
        is_plain = self.is_bare and not (name.date or name.month_alone)
        return len(self.by_month) > 1 or ((is_plain or self.is_named_so) and not self.states_invoices)

    @cached_property
    def is_kept_by_month(self) -> bool:
        """It is not named as bills, nor a list of payments on their own days."""
        columns = (use for account in self.delivery.accounts for use in account.columns)
        has_totals = any(use.role == "amount" and only_says(use.header, "total") for use in columns)
        is_billed = not has_totals and mentions_any(self.delivery.name.path.rpartition("/")[2], "billed")
        if self.is_named_so or is_billed:
            return self.is_named_so
        days = self.entries.coded("date").distinct()
        return all(day in (day.replace(day=1), last_day(month_number(day))) for day in days)

    @cached_property
    def by_month(self) -> dict[int, float]:
        return {month: sums.gross for month, sums in sums_by_month(self.delivery, self.entries).items()}

    @cached_property
    def words(self) -> set[str]:
        return _words(self.delivery.name.stem, self.items)

    def is_proved_by(self, agreeing: Iterable[float]) -> bool:
        """An amount that comes back is a list price, which another site or person may pay too."""
        counts = Counter(self.by_month.values())
        telling = [amount for amount in agreeing if counts[amount] == 1]
        return len(telling) >= _NO_CHANCE or sum(map(has_cents, telling)) > 1

    def names_only(self, bills: Sequence[Delivery]) -> bool:
        """Whether it names nothing that they do not."""
        return self.words <= {word for each in bills for word in _words(each.name.stem, each.items)}


class _Match(NamedTuple):
    bills: list[Delivery]
    billed: dict[int, float]
    """By the table's months that they cover."""
    agreeing: list[int]


class _Bills:
    """The monthly sums of each set of deliveries that a table might sum up."""

    def __init__(self, counting: Counting) -> None:
        self._counting = counting
        self._sums = {each: sums_by_month(each, own) for each, own in counting.items()}
        self._sets = _sets_of(list(counting))
        months = sorted({month for sums in self._sums.values() for month in sums})
        self._columns = {month: at for at, month in enumerate(months)}
        self._totals = np.zeros((2, len(self._sets), len(months) + 1))
        self._rows: dict[Delivery, list[int]] = defaultdict(list)
        for at, members in enumerate(self._sets):
            for each in members:
                self._rows[each].append(at)
        self._absent = set(counting)
        self.include(counting, True)

    def include(self, deliveries: Iterable[Delivery], counts: bool) -> None:
        for delivery in deliveries:
            sums = self._sums[delivery]
            cells = np.ix_((0, 1), self._rows[delivery], [self._columns[month] for month in sums])
            self._totals[cells] += np.array(list(sums.values())).T[:, np.newaxis] * (1 if counts else -1)
            self._absent ^= {delivery}

    def equal_to(self, table: _Table) -> Iterator[_Match]:
        """Those that agree in most of the months that they share with it, the best first."""
        amounts = np.array(list(table.by_month.values()))
        cents = CENTS + len(table.items) / 200
        slack = np.where(amounts % 1, cents, np.clip(_ROUNDING * abs(amounts), cents, 0.999))
        found = []
        for shift in _SHIFTS:
            billed = self._billed(table, shift)
            shared = (abs(billed) > CENTS) & (amounts != 0)
            agree = shared & (abs(billed - amounts) <= slack)
            for at in np.flatnonzero(2 * agree.sum(axis=1) > shared.sum(axis=1)).tolist():
                if not shift or table.is_proved_by(amounts[agree[at]].tolist()):
                    found.append((-agree[at].sum(), shared[at].sum(), at, shift, billed[at], agree[at]))
        for _, _, at, shift, billed, agree in sorted(found, key=lambda each: each[:2]):
            yield self._match(table, at, shift, billed, agree)

    def within(self, table: _Table) -> Iterator[_Match]:
        """Those that it could hold, with tax or with other bills, the largest first."""
        amounts, billed = np.array(list(table.by_month.values())), self._billed(table, 0)
        shared = (billed > CENTS) & (amounts > 0)
        fits = shared & (billed <= MOST_TAX * amounts)
        for at in np.argsort(-(billed * shared).sum(axis=1), kind="stable").tolist():
            if 2 * fits[at].sum() > shared[at].sum():
                yield self._match(table, at, 0, billed[at], np.zeros(len(amounts), bool))

    def may_be_in(self, table: _Table, match: _Match) -> bool:
        return (
            (table.is_named_so or not self._are_its_peers(match.bills, table))
            and self._say_more(match.bills, table)
            and not self._differ(match.bills, table.delivery)
        )

    def _are_its_peers(self, bills: Sequence[Delivery], table: _Table) -> bool:
        """Each of a run of statements may reach into the months of the others."""
        own = table.delivery.name
        alike = (each for each in bills if each.name.stem == own.stem)
        return any(own.date or own.month_alone or len(self._sums[each]) > 1 for each in alike)

    def _differ(self, bills: Sequence[Delivery], table: Delivery) -> bool:
        """Whether both state their supplier, meter, account or supply, and share none."""
        mine, *others = (_marks(each, self._counting[each]) for each in (table, *bills))
        theirs = [set().union(*each) for each in zip(*others, strict=True)]
        spelling = one_spelling(mine[0] | theirs[0])
        mine[0], theirs[0] = ({spelling[name] for name in each[0]} for each in (mine, theirs))
        return any(map(differ, mine, theirs))

    def _say_more(self, bills: Sequence[Delivery], table: _Table) -> bool:
        """Of two tables with as much detail, neither sums up the other."""
        return (
            len(bills) > 1
            or len(self._counting[bills[0]]) / len(self._sums[bills[0]])
            > len(table.entries) / len(table.by_month)
            or table.is_named_so
            or (table.is_bare and bool(_words("", bills[0].items)))
        )

    def _billed(self, table: _Table, shift: int) -> Array:
        """A row for each set without tax, and then one for each with it."""
        columns = [self._columns.get(month + shift, -1) for month in table.by_month]
        return self._totals[:, :, columns].reshape(-1, len(columns))

    def _match(self, table: _Table, at: int, shift: int, billed: Array, agree: Array) -> _Match:
        months = np.array(list(table.by_month))
        wanted, covered = set((months + shift).tolist()), abs(billed) > CENTS
        members = (each for each in self._sets[at % len(self._sets)] if each not in self._absent)
        return _Match(
            [each for each in members if not wanted.isdisjoint(self._sums[each])],
            dict(zip(months[covered].tolist(), billed[covered].tolist(), strict=True)),
            months[agree].tolist(),
        )


def summaries_among(counting: Counting) -> Iterator[Retelling]:
    """The one with the least detail goes first, so that a summary of summaries is found too."""
    tables = [each for each in _tables(counting) if _has_monthly_amounts(each) and each.may_be_summary]
    if not tables:
        return
    bills = _Bills(counting)
    tables.sort(key=lambda each: (not each.is_named_so, not each.is_bare, len(each.items)))
    for table in tables[:_MOST_TABLES]:
        bills.include(table.parts, False)
        found = _retellings(table, bills)
        if not found:
            bills.include(table.parts, True)
        for each in found:
            yield from _by_part(each, table, counting)


def _tables(counting: Counting) -> Iterator[_Table]:
    """A summary may be a file for each month, if it is named as one."""
    runs: dict[str, list[Delivery]] = defaultdict(list)
    for each, own in counting.items():
        if each.is_export:
            continue
        table = _Table([each], own)
        if each.spellings:
            yield table
        elif table.is_named_so and not table.states_invoices:
            runs[each.name.stem].append(each)
    for run in runs.values():
        yield _Table(run, Frame.joined(counting[each] for each in run))


def _has_monthly_amounts(table: _Table) -> bool:
    if len(entries := table.entries) > _MOST_ROWS:
        return False
    items = entries.coded("item")
    return len(items.distinct()) <= _MOST_ITEMS and (
        len(numbered(items.codes, months_in(entries))[0]) == len(entries)
    )


def _by_part(found: Retelling, table: _Table, counting: Counting) -> Iterator[Retelling]:
    bounds = accumulate((len(counting[each]) for each in table.parts), initial=0)
    for part, (start, end) in zip(table.parts, pairwise(bounds), strict=True):
        further = None if found.further is None else found.further[start:end]
        yield found._replace(
            delivery=part, repeated=found.repeated[start:end], further=further, run=table.parts
        )


def _retellings(table: _Table, bills: _Bills) -> list[Retelling]:
    """Of the whole table, or else of each item, as some may have no bills here."""
    items = table.entries.coded("item").compact()
    everything = np.ones(len(table.entries), bool)
    parts = [items.codes == at for at in range(len(items.values)) if len(items.values) > 1]
    for choices in ([everything], [rows for rows in parts if rows.sum() > 1]):
        if found := [each for rows in choices if (each := _summed(table, rows, bills))]:
            is_sure = any(each.is_sure for each in found)
            return [each._replace(is_sure=is_sure) for each in found]
    return list(islice(_unexplained(table, bills), 1))


def _unexplained(table: _Table, bills: _Bills) -> Iterator[Retelling]:
    """A table that says nothing of its own may hold tax, or bills that are not here."""
    everything = np.ones(len(table.entries), bool)
    likely = (table.is_bare and table.is_kept_by_month) or (table.is_named_so and len(table.by_month) > 1)
    matches = list(bills.within(table)) if likely and not table.states_invoices else []
    for match in matches:
        pairs = {(table.by_month[month], billed) for month, billed in match.billed.items()}
        if len(pairs) >= _NO_CHANCE and differ_by_tax(pairs) and bills.may_be_in(table, match):
            yield _retelling(table, everything, match, table.is_named_so)
    for match in matches:
        are_worded = any(_words("", each.items) for each in match.bills)
        is_alike = (are_worded or table.is_named_so) and table.names_only(match.bills)
        if (is_alike or _is_by_category(table, match)) and bills.may_be_in(table, match):
            yield _retelling(table, everything, match, False)


def _is_by_category(table: _Table, match: _Match) -> bool:
    """A bookkeeper words a summary in other terms than the several senders of its bills do.

    A `Payroll summary` says what it sums up.
    """
    return (
        table.is_named_so
        and not _words(DeliveryName(table.delivery.name.path.rpartition("/")[2]).stem, ())
        and len(table.items) > 1
        and len({each.name.stem for each in match.bills}) > 1
        and 2 * sum(match.billed.values()) > sum(table.by_month[month] for month in match.billed)
        and not any(_marks(table.delivery, table.entries))
    )


def _summed(whole: _Table, rows: Array, bills: _Bills) -> Retelling | None:
    table = whole if rows.all() else _Table(whole.parts, whole.entries[rows])
    for match in bills.equal_to(table):
        proved = table.is_proved_by(table.by_month[month] for month in match.agreeing)
        # The amount of a single bill may be a list price, but the sum of several is none.
        is_sum = table.is_named_so and len(match.bills) > len(match.billed)
        proved |= is_sum and any(has_cents(table.by_month[month]) for month in match.agreeing)
        fits = proved or (table.is_kept_by_month and table.names_only(match.bills))
        if fits and bills.may_be_in(table, match):
            # A month with far more than its bills holds other money too.
            holds_more = any(table.by_month[x] > MOST_TAX * billed > 0 for x, billed in match.billed.items())
            return _retelling(whole, rows, match, (proved or table.is_named_so) and not holds_more)
    return None


def _retelling(table: _Table, rows: Array, match: _Match, is_sure: bool) -> Retelling:
    months, amounts = months_in(table.entries), table.entries.numbers("amount")
    covered = np.isin(months, list(match.billed))
    differences = [
        f"{exact(amounts[rows & (months == month)].sum())} against {exact(billed)} for {month_name(month)}"
        for month, billed in match.billed.items()
        if month not in match.agreeing
    ]
    remark = f"It differs from the bills, with {listed(differences, most=3)}." if differences else ""
    claim = f"sums up {labels_of(match.bills)}"
    # A few bills, or old ones, say less of a year than a table of all its months does.
    filled = set(months[rows & (amounts != 0)].tolist())
    is_sure &= 2 * len(match.billed) >= len(filled) and max(filled) - max(match.billed) <= _MOST_BEHIND
    return Retelling(table.delivery, rows & covered, match.bills, claim, is_sure, rows & ~covered, remark)


def _sets_of(deliveries: Sequence[Delivery]) -> list[tuple[Delivery, ...]]:
    """The files of one name, of one folder, or of a few names."""
    by_name: dict[str, list[Delivery]] = defaultdict(list)
    by_folder: dict[str, list[Delivery]] = defaultdict(list)
    for each in deliveries:
        by_name[each.name.stem].append(each)
        for folder in ("", *folders_of(each.name.path)):
            by_folder[folder].append(each)
    sizes = range(2, len(by_name)) if len(by_name) <= _MOST_COMBINED else ()
    joined = (
        [each for run in runs for each in run] for n in sizes for runs in combinations(by_name.values(), n)
    )
    return list(dict.fromkeys(map(tuple, (*by_name.values(), *by_folder.values(), *joined))))


def _words(name: str, items: Iterable[Item]) -> set[str]:
    """Those that say what is paid for. A supply has one, whichever of its names is used."""
    words = {word for text in (name, *(" ".join(item[:3]) for item in items)) for word in text.split()}
    return set(map(_subject, words)) - {""}


@lru_cache(maxsize=1 << 16)
def _subject(word: str) -> str:
    is_general = any(mentions_any(word, kind) for kind in ("summary", "any_costs", "billed"))
    return "" if is_general else min(supplies_in(word), default=word)


def _marks(delivery: Delivery, entries: Frame[Entry]) -> list[set[str]]:
    if delivery.is_export:
        return [set(), set(), set(), set()]
    suppliers, meters, accounts = (
        entries.coded(x).distinct() - {""} for x in ("@supplier", "@meter", "account")
    )
    return [set(map(payee_named, suppliers)), meters, accounts, set(delivery.supplies)]
