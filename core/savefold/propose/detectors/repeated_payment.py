"""A payment that may repeat an earlier one, also under another reference or spelling of the supplier."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property

import numpy as np

from savefold.baseline.lines import Line
from savefold.baseline.payees import invoice_of, one_spelling_within, payee_named, reference_of
from savefold.baseline.series.frames import as_rows
from savefold.common.coded import Array, Coded, numbered
from savefold.common.frame import Frame, Groups
from savefold.common.words import counted, exact
from savefold.propose.detectors.detection import Detection, Searched, name_of
from savefold.propose.detectors.payment_habits import CLOSE_DAYS, HABIT, Habits, Rhythm
from savefold.propose.detectors.payment_wording import (
    booked_differently,
    for_different_parts,
    names_a_month,
    worded_alike,
    worded_as_fees,
    wording_of,
)
from savefold.tables.words import normalise_words
from savefold.validate.measure import Citation

_WITHIN_A_QUARTER = 75
_LONGEST_GAP = 120
"""Two payments that are further apart may well be for the halves of a year."""
_SAME_YEAR = 180
"""Within so many days, two payments that name one month are for the same one."""
_LOOKED_BACK = 8
"""Each payment is compared with so many like ones before it, so that the time stays linear."""
_NAMING = frozenset(("supplier", "meter", "reference"))
_WITH_TAX = (1, 1.05, 1.1, 1.15, 1.19, 1.2, 1.21, 1.25)


def repeated_payments(searched: Searched) -> Iterator[Detection]:
    rows = as_rows(searched.baseline.as_read)
    habits = Habits(rows)
    for alike in _alike_payments(rows, in_series=bool(searched.baseline.rows)):
        yield from _Payments(alike, habits).repeats()


def _alike_payments(rows: Frame[Line], in_series: bool) -> Iterator[list[Line]]:
    """The rows that pay or credit one amount to one payee, oldest first, wherever there are several."""
    named = rows.coded("attributes").test(lambda own: own if in_series else _NAMING.intersection(own))
    if in_series:  # A row may have nothing but the date of its file.
        named |= rows.coded("date").test(bool)
    if not named.any():
        return
    unscaled = rows.coded("to_year").test(lambda times: times == 1)
    rows = rows[named & unscaled & (rows.numbers("amount") != 0) & ~rows.numbers("has charges")]
    amounts = np.unique(abs(rows.numbers("amount")), return_inverse=True)[1]
    amounts = numbered(amounts, rows.coded("@meter").codes)[1]
    keys = numbered(amounts, _payees(rows, amounts))[1]
    several = np.bincount(keys)[keys] > 1
    groups = Groups.by(rows[several], amounts[several], keys[several])
    paid = list(groups.frame)
    for start, end in groups.spans:
        yield sorted(
            paid[start:end], key=lambda row: (row.date or date.max, len(row.id), _order(row), row.id)
        )


def _payees(rows: Frame[Line], amounts: Array) -> Array:
    """A number for each row's payee among those of its amount. Where it has none, for its description."""
    payees = one_spelling_within(amounts, rows.coded("@supplier").map(payee_named))
    unnamed = ~payees.test(bool) & (np.bincount(amounts)[amounts] > 1)
    described = Coded.of(normalise_words(row.description) for row in rows[unnamed])
    found, own = np.split(Coded.joined((payees, described)).codes, [len(rows)])
    found[unnamed] = own
    return found


def _order(row: Line) -> tuple[int, str]:
    return len(invoice_of(row)), invoice_of(row)


class _Payments:
    """One amount to one payee."""

    def __init__(self, rows: Sequence[Line], habits: Habits) -> None:
        self._paid = [row for row in rows if row.amount > 0]
        self._credits = [row for row in rows if row.amount < 0]
        self._habits = habits
        self._worded = Counter(map(wording_of, self._paid))
        self._rhythm = Rhythm.of(row.date for row in self._paid if row.date)

    @cached_property
    def _at_once(self) -> Counter[object]:
        return Counter((row.date, wording_of(row)) for row in self._paid)

    @cached_property
    def _copies(self) -> Counter[object]:
        return Counter((row.date, wording_of(row), invoice_of(row)) for row in self._paid)

    @cached_property
    def _is_remarkable(self) -> bool:
        """Whether they go to a supplier that is seldom paid an amount again."""
        named = all(row.supplier and "meter" not in row.attributes for row in self._paid)
        return named and not any(map(self._habits.has_usual_amounts, self._paid))

    @cached_property
    def _is_telling(self) -> bool:
        """Two invoices hardly come to one uneven amount by chance, where the supplier's amounts vary."""
        # A round sum with tax on it is still round.
        uneven = all(round(float(self._paid[0].amount) / tax, 2) % 1 for tax in _WITH_TAX)
        pair = len(self._paid) == 2 and self._is_remarkable
        return pair and uneven and any(map(self._habits.has_varying_amounts, self._paid))

    def repeats(self) -> Iterator[Detection]:
        credits, mentioned = self._credits[::-1], set()
        for at, row in enumerate(self._paid):
            earlier = range(at - 1, max(at - _LOOKED_BACK, 0) - 1, -1)
            pairs = [self._paid[before] for before in earlier if self._may_repeat(before, at)]
            if not pairs:
                continue
            first = min(pairs, key=lambda each: (bool(self._innocent(each, row)), not self._same(each, row)))
            dismissed = self._innocent(first, row)
            while credits and first.date and (credits[-1].date or date.max) < first.date:
                credits.pop()
            if credits and not dismissed:
                credits.pop()
                dismissed = "A credit of that amount from the same supplier seems to have put it right."
            if not dismissed or (self._same(first, row) and dismissed not in mentioned):
                mentioned.add(dismissed)
                yield _detection(first, row, self._same(first, row), dismissed)

    def _same(self, one: Line, other: Line) -> bool:
        """Whether they bear one invoice's number."""
        invoice = invoice_of(one)
        if not invoice or invoice != invoice_of(other):
            return False
        return one.date == other.date or not self._habits.has_standing_reference(one)

    def _may_repeat(self, before: int, at: int) -> bool:
        first, row = self._paid[before], self._paid[at]
        if self._same(first, row):
            return True
        if not (first.date and row.date):
            return False
        days, wording = (row.date - first.date).days, wording_of(row)
        only_these = wording == wording_of(first) and self._worded[wording] == 2
        # An amount that comes back each spring and autumn keeps a rhythm too, but is no fee.
        is_fee = days <= CLOSE_DAYS or (self._rhythm.usual <= _LONGEST_GAP and self._is_remarkable)
        if is_fee and self._rhythm.is_broken(first.date, row.date):
            return True
        if days > CLOSE_DAYS:
            one_month = only_these and days < _SAME_YEAR and names_a_month(row)
            return one_month or self._is_no_fee(first, row, days, only_these)
        return only_these or self._is_telling or not (self._rhythm.usual or self._rhythm.is_habit)

    def _is_no_fee(self, first: Line, row: Line, days: int, only_these: bool) -> bool:
        """Whether they are a pair that the supplier's other payments do not explain."""
        pair = worded_alike(first, row) if len(self._paid) == 2 else only_these and not self._rhythm.usual
        if days > _LONGEST_GAP or not pair or not self._is_remarkable:
            return False
        if days <= _WITHIN_A_QUARTER and self._is_telling:
            return True
        # A fee that has just begun is also paid twice. Only the later bills tell, as it comes a third time.
        overdue = self._habits.days_since(row) > days + CLOSE_DAYS
        return overdue and (self._is_telling or not self._habits.are_regular_bills(first, row))

    def _innocent(self, first: Line, row: Line) -> str:
        """Why the two are very likely both due, or nothing."""
        same, same_day = self._same(first, row), first.date == row.date
        if for_different_parts(first, row):
            return "They are for different periods or parts, so they look like equal parts of one invoice."
        if (same_day or not (same or self._is_telling)) and booked_differently(first, row):
            return (
                "The rows are described or booked differently, so they look like equal parts of one invoice."
            )
        if same_day and (at_once := self._on_its_day(row, same)) >= HABIT:
            return f"There are {at_once} of them, so they look like equal parts of one invoice."
        if self._worded[wording_of(row)] >= HABIT and self._habits.are_in_unlike_invoices(first, row):
            return "It is a usual charge on this supplier's invoices, and the two invoices differ otherwise."
        apart = first.date and row.date and (row.date - first.date).days > CLOSE_DAYS
        if apart and worded_as_fees(first, row):
            return "Its wording is that of rent, a regular fee or instalments."
        return ""

    def _on_its_day(self, row: Line, same_invoice: bool) -> int:
        alike = row.date, wording_of(row)
        return self._copies[*alike, invoice_of(row)] if same_invoice else self._at_once[alike]


def _detection(first: Line, row: Line, same: bool, dismissed: str) -> Detection:
    payee = first.supplier or name_of(first)
    days = (row.date - first.date).days if first.date and row.date else None
    when = "" if days is None else f", {counted(days, 'day')} later" if days else ", on the same day"
    how = "under the same reference" if same else "under another reference" * bool(invoice_of(row))
    if reference_of(first) == reference_of(row) and not same:
        how = ""
    spelt = f" The second time its name is spelt {row.supplier}." if row.supplier != first.supplier else ""
    workings = (
        f"{payee} was paid {exact(float(row.amount), 2)}, and as much again{f' {how}'.rstrip()}{when}.{spelt}"
    )
    readings = [
        "The invoice may be paid in two equal parts, or booked to two budgets."
        if same
        else "There may be two orders or two periods at the same price. Compare the two invoices.",
        "The first payment may have been stopped or refunded, with no row to show it.",
        *(["The export may list one payment twice. The bank statement shows that."] if not days else []),
    ]
    if not same and (days or 0) > CLOSE_DAYS:
        readings.insert(0, "They may be two instalments of one order, or a fee that was due only twice.")
    evidence = [cite_payment(first, "First paid"), cite_payment(row, "Paid again")]
    subject = f"{payee[:120]}, {exact(float(row.amount), 2)}" + (f" on {row.date}" if row.date else "")
    return Detection(subject, [(row, 1.0)], workings, evidence, readings, dismissed)


def cite_payment(row: Line, what: str) -> Citation:
    reference = reference_of(row) and f"reference {reference_of(row)}"
    supplier = "" if row.supplier in row.description else row.supplier
    about = ", ".join(filter(None, (str(row.date or ""), supplier, reference, row.description)))
    file, number, sheet = row.source
    quote = f"{what}: {about}: {exact(float(row.amount), 2)}"
    return Citation(kind="row", file=file, row=number, sheet=sheet, line=row.id, quote=quote)
