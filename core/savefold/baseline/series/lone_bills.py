"""A bill that is like no other: the price of one job, or the first of a new account."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from savefold.baseline.payees import one_spelling, payee_named
from savefold.baseline.series.delivery import Delivery, Entry, days_of
from savefold.baseline.series.items import is_worded_as_regular
from savefold.baseline.series.months import month_number
from savefold.baseline.series.names import mentions_any, supplies_in, without_dates
from savefold.baseline.series.periods import Period, When
from savefold.baseline.sources.files import Files
from savefold.common.frame import Frame
from savefold.tables.words import normalise_words

_ROUGHLY = 0.5
"""The smaller of two bills as a share of the larger, where one may be the other's successor."""
_PARTS_OF_A_JOB = 2
"""A deposit and the balance."""


@dataclass(frozen=True, eq=False)
class _Bill:
    delivery: Delivery
    entries: Frame[Entry]

    @cached_property
    def months(self) -> set[int]:
        return set(map(month_number, days_of(self.entries)))

    @cached_property
    def payees(self) -> set[str]:
        return set() if self.delivery.is_export else set(map(payee_named, self._distinct("@supplier")))

    @cached_property
    def amount(self) -> float:
        return float(self.entries.numbers("amount").sum())

    @property
    def is_one_invoice(self) -> bool:
        """With nothing that only a running account has, such as a meter or a billing period."""
        if self.delivery.is_export or len(self.payees) > 1 or len(self.months) > 1:
            return False
        if self._distinct("@meter") or "regular" not in self._distinct("kind"):
            return False
        if any(x.since and x.end and Period(x.since, x.end).length for x in self._distinct_dates):
            return False
        return (len(self._distinct("@reference")) or len(self._distinct_dates)) == 1

    @property
    def is_for_a_job(self) -> bool:
        return mentions_any(self._wording, "jobs")

    def comes_back(self, last: int) -> bool:
        """By its wording. A faint sign counts only while its next bill is not overdue in the `last` month."""
        rows, text = self._distinct("description"), self._wording
        if self.is_for_a_job or mentions_any(text, "annual"):
            return False
        if is_worded_as_regular(text) or self.delivery.supplies or supplies_in(text):
            return True
        names_its_month = any(without_dates(row) != normalise_words(row) for row in rows)
        return last - max(self.months) <= 1 and (names_its_month or mentions_any(text, "services"))

    @cached_property
    def _wording(self) -> str:
        name = self.delivery.name.path.rpartition("/")[2]
        return " | ".join((name, self.delivery.title, *self._distinct("description")))

    @property
    def _distinct_dates(self) -> set[When]:
        return self.entries.coded("when").distinct()

    def _distinct(self, column: str) -> set[str]:
        return self.entries.coded(column).distinct() - {""}


def one_off_bills(entries: Mapping[Delivery, Frame[Entry]], files: Files) -> set[Delivery]:
    """Those that count once. Says in `files` how each bill that stands alone was taken."""
    found, bills = set(), [_Bill(each, own) for each, own in entries.items() if own]
    last = max((max(bill.months) for bill in bills), default=0)
    for bill in _lone(bills):
        file = bill.delivery.files[0]
        if any(costs.recurs == "yearly" for costs in files.answers.get(file, ())):
            continue
        if bill.comes_back(last):
            how = "By its wording it comes back, and is scaled to a year. If it does not, say `recurs: once`"
        else:
            how = "It counts once in the yearly cost. If it comes back, say `recurs: yearly`"
            found.add(bill.delivery)
        files.notice(file, f"{bill.delivery.label} is no part of a run of bills. {how} in a `costs` concept.")
    return found


def _lone(bills: Sequence[_Bill]) -> Iterator[_Bill]:
    """Single invoices that are no part of a run of files, beside other bills of several months."""
    strange = _strangers(bills)
    covered = _by_month([bill for bill in bills if bill not in strange]) if strange else {}
    if len(covered) < 2:
        return
    by_stem: dict[str, list[_Bill]] = defaultdict(list)
    for bill in bills:
        by_stem[bill.delivery.name.stem].append(bill)
    runs = {stem: _by_month([x for x in own if x not in strange]) for stem, own in by_stem.items()}
    runs = {stem: run for stem, run in runs.items() if run}
    lacking = _lacking(runs.values())
    for stem, own in by_stem.items():
        alone = [bill for bill in own if bill in strange]
        # Files of one name are a run whatever they bill, unless they are a few bills from named suppliers.
        most = max(len(covered) // 2, 1) if all(bill.payees for bill in alone) else 1
        if stem not in runs and len(_by_month(alone)) > most:
            continue
        for bill in alone:
            if not (_belongs_by_name(runs.get(stem, {}), bill) or _fills_a_gap(bill, lacking)):
                yield bill


def _strangers(bills: Sequence[_Bill]) -> set[_Bill]:
    """Single invoices whose supplier and items stand in no other month, but for the rest of their job."""
    single = {bill for bill in bills if bill.is_one_invoice}
    tables = [bill for bill in bills if not bill.delivery.is_export] if single else []
    spelling = one_spelling({payee for bill in tables for payee in bill.payees})
    marks = {
        bill: {spelling[payee] for payee in bill.payees} | {item.words for item in bill.delivery.items} - {""}
        for bill in tables
    }
    months: dict[str, set[int]] = defaultdict(set)
    for bill, own in marks.items():
        for mark in own:
            months[mark] |= bill.months
    running = {x for bill, own in marks.items() if not (bill in single and bill.is_for_a_job) for x in own}
    return {
        bill
        for bill in single
        if all(len(months[mark]) <= (1 if mark in running else _PARTS_OF_A_JOB) for mark in marks[bill])
    }


def _by_month(bills: Sequence[_Bill]) -> dict[int, _Bill]:
    return {month: bill for bill in bills for month in bill.months}


def _belongs_by_name(run: Mapping[int, _Bill], bill: _Bill) -> bool:
    """Whether it is part of the run under its name, whatever its amount."""
    if any(len(each.payees) > 1 for each in run.values()):
        return True  # A ledger may have a single payment in a month.
    is_lacked = bill.months.isdisjoint(run)
    return is_lacked and not bill.payees and len({each.delivery.items for each in run.values()}) > 1


def _lacking(runs: Iterable[Mapping[int, _Bill]]) -> dict[int, list[float]]:
    """For each month, what the runs that lack it bill in the months beside it, in rising order."""
    amounts = defaultdict(list)
    for run in runs:
        for month, bill in run.items():
            for beside in {month - 1, month + 1}.difference(run):
                amounts[beside].append(bill.amount / len(bill.months))
    return {month: sorted(own) for month, own in amounts.items()}


def _fills_a_gap(bill: _Bill, lacking: Mapping[int, Sequence[float]]) -> bool:
    """Whether it is the one that a run of files lacks for its month."""
    (month,) = bill.months
    amounts = lacking.get(month, ())
    at = bisect_left(amounts, bill.amount)
    nearest = (sorted((bill.amount, each)) for each in amounts[max(at - 1, 0) : at + 1])
    return any(less >= _ROUGHLY * more for less, more in nearest)
