"""A payment that may repeat an earlier one, also under another reference or spelling of the supplier."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cache, cached_property, partial
from itertools import pairwise
from statistics import median_high

from savefold.baseline.lines import Baseline, Line
from savefold.baseline.payees import invoice_of, one_spelling, payee_of, reference_of
from savefold.common.words import counted, exact
from savefold.propose.detectors.detection import Detection, Searched, name_of
from savefold.tables.dates import month_of
from savefold.tables.words import normalise_words, word_list
from savefold.validate.measure import Citation

_CLOSE_DAYS = 21
"""Under another reference, payments that are further apart may well be a monthly fee."""
_SAME_YEAR = 180
"""Within so many days, two payments that name one month are for the same one."""
_HABIT = 3
"""This many alike are a practice, not a slip."""
_WITHIN_A_QUARTER = 75
_SLIP = 0.25
_LOOKED_BACK = 8
"""Each payment is compared with so many like ones before it, so that the time stays linear."""
_WITH_TAX = (1, 1.05, 1.1, 1.15, 1.19, 1.2, 1.21, 1.25)
_CENTURY = re.compile(r"^(?:20(?=\d\d$)|0+)")


def repeated_payments(searched: Searched) -> Iterator[Detection]:
    standing = cache(partial(_standing_references, searched.baseline))
    varying = cache(partial(_payees_of_varying_amounts, searched.baseline))
    for rows in _alike_payments(searched.baseline):
        yield from _Payments(rows, standing, varying).repeats()


def _alike_payments(baseline: Baseline) -> Iterator[list[Line]]:
    """The rows that pay or credit one amount to one payee, oldest first, wherever there are several."""
    by_amount: dict[tuple[float, str], list[Line]] = defaultdict(list)
    for row in baseline.as_read:
        known, amount = row.attributes, row.amount
        identified = known and (baseline.rows or row.supplier or "meter" in known or "reference" in known)
        if identified and amount and not row.charges and row.to_year == 1:
            by_amount[abs(float(amount)), known.get("meter", "")].append(row)
    for paid in (paid for paid in by_amount.values() if len(paid) > 1):
        payees = list(map(payee_of, paid))
        spelling = one_spelling(filter(None, payees))
        if len(set(spelling.values())) == len(paid):
            continue
        by_payee = defaultdict(list)
        for payee, row in zip(payees, paid, strict=True):
            by_payee[spelling.get(payee) or normalise_words(row.description)].append(row)
        for alike in (alike for alike in by_payee.values() if alike[1:]):
            yield sorted(alike, key=lambda row: (row.date or date.max, len(row.id), _order(row), row.id))


def _order(row: Line) -> tuple[int, str]:
    return len(invoice_of(row)), invoice_of(row)


def _standing_references(baseline: Baseline) -> set[tuple[str, str]]:
    """Those that name a contract or an account, and not one invoice, as they come back on many dates."""
    paid = {
        (payee_of(row), invoice_of(row), row.date) for row in baseline.as_read if row.date and row.amount > 0
    }
    dates = Counter((payee, invoice) for payee, invoice, _ in paid if invoice)
    again = {key for key, count in dates.items() if count > 1}
    if len(again) >= _HABIT and 2 * len(again) > len(dates):
        return again
    return {key for key in again if dates[key] >= _HABIT}


def _payees_of_varying_amounts(baseline: Baseline) -> set[str]:
    """Those who are paid many amounts, and neither fees nor instalments: hardly any amount comes again."""
    paid: dict[str, Counter[Decimal]] = defaultdict(Counter)
    for row in baseline.as_read:
        if row.amount > 0 and row.supplier:
            paid[payee_of(row)][row.amount] += 1
    return {
        payee
        for payee, amounts in paid.items()
        for once in [list(amounts.values()).count(1)]
        if once >= _HABIT and amounts.total() - once < 2 * _HABIT
    }


class _Payments:
    """One amount to one payee."""

    def __init__(
        self,
        rows: Sequence[Line],
        standing: Callable[[], set[tuple[str, str]]],
        varying: Callable[[], set[str]],
    ) -> None:
        self._paid = [row for row in rows if row.amount > 0]
        self._credits = [row for row in rows if row.amount < 0]
        self._standing, self._varying = standing, varying
        self._worded = Counter(map(_wording, self._paid))
        days = [row.date for row in self._paid if row.date]
        self._gaps = [(later - day).days for day, later in pairwise(days)]
        close = [gap for gap in self._gaps if gap <= _CLOSE_DAYS]
        far = [gap for gap in self._gaps if gap > _CLOSE_DAYS]
        self._is_habit = len(close) >= (max(_HABIT, len(far) / 2) if far else _HABIT - 1)
        self._usual = _steady(self._gaps if self._is_habit else far)

    @cached_property
    def _at_once(self) -> Counter[object]:
        return Counter((row.date, _wording(row)) for row in self._paid)

    @cached_property
    def _copies(self) -> Counter[object]:
        return Counter((row.date, _wording(row), invoice_of(row)) for row in self._paid)

    @cached_property
    def _is_telling(self) -> bool:
        """Two invoices hardly come to one uneven amount by chance, where the supplier's amounts vary."""
        row = self._paid[0]
        # A round sum with tax on it is still round.
        uneven = all(round(float(row.amount) / tax, 2) % 1 for tax in _WITH_TAX)
        pair = len(self._paid) == 2 and "meter" not in row.attributes
        return pair and uneven and any(payee_of(each) in self._varying() for each in self._paid)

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
        return one.date == other.date or (payee_of(one), invoice) not in self._standing()

    def _may_repeat(self, before: int, at: int) -> bool:
        first, row = self._paid[before], self._paid[at]
        if self._same(first, row):
            return True
        if not (first.date and row.date):
            return False
        days, wording = (row.date - first.date).days, _wording(row)
        only_these = wording == _wording(first) and self._worded[wording] == 2
        if days <= (_WITHIN_A_QUARTER if only_these else _CLOSE_DAYS) and self._is_telling:
            return True
        if days > _CLOSE_DAYS:
            return only_these and days < _SAME_YEAR and any(map(month_of, wording))
        if only_these:
            return True
        if not self._usual:
            return not self._is_habit
        # A regular payment is suspect only when it is one too many, and not when it makes up for a late one.
        around = self._gaps[max(before - 1, 0) : at + 1]
        return 2 * days < self._usual and sum(around) < (len(around) - 0.5) * self._usual

    def _innocent(self, first: Line, row: Line) -> str:
        """Why the two are very likely both due, or nothing."""
        words, marks = (_words(first), _words(row)), (_marks(first), _marks(row))
        same, same_day = self._same(first, row), first.date == row.date
        if not _nested(*marks) or first.quantity != row.quantity:
            return "They are for different periods or parts, so they look like equal parts of one invoice."
        booked = {(each.category, *map(each.attributes.get, ("section", "account"))) for each in (first, row)}
        comparable = first.source.file == row.source.file or _is_composed(first) == _is_composed(row)
        if (
            (same_day or not (same or self._is_telling))
            and comparable
            and (len(booked) > 1 or not _nested(*words))
        ):
            return (
                "The rows are described or booked differently, so they look like equal parts of one invoice."
            )
        at_once = (
            self._copies[row.date, _wording(row), invoice_of(row)]
            if same
            else self._at_once[row.date, _wording(row)]
        )
        if same_day and at_once >= _HABIT:
            return f"There are {at_once} of them, so they look like equal parts of one invoice."
        apart = first.date and row.date and (row.date - first.date).days > _CLOSE_DAYS
        named = marks[0] == marks[1] and any(map(month_of, _wording(row)))
        if apart and not named and _regular().search(normalise_words(f"{row.description} {row.category}")):
            return "Its wording is that of rent, a regular fee or instalments."
        return ""


def _steady(gaps: Sequence[int]) -> int:
    """The days from one payment to the next, or 0 if they keep to no rhythm."""
    usual = median_high(gaps) if gaps else 0
    kept = sum(abs(gap - usual) <= usual * _SLIP for gap in gaps)
    return usual if kept >= max(2, 0.6 * len(gaps)) else 0


@cache
def _regular() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(word_list('payments')['regular'])})\b")


def _is_composed(row: Line) -> bool:
    """A file with no description has one made of its other columns."""
    return bool(row.category) and row.category in row.description


def _text(row: Line) -> str:
    text = row.description.replace(row.supplier, "")
    if len(reference := reference_of(row)) > 2:
        text = text.replace(reference, "")
    return normalise_words(text)


def _words(row: Line) -> Counter[str]:
    return Counter(_text(row).split())


def _wording(row: Line) -> frozenset[str]:
    return frozenset(_text(row).split())


def _marks(row: Line) -> Counter[str]:
    """Numbers and months tell parts and periods apart, where an added `reminder` or `copy` does not."""
    ordinals = word_list("payments")["ordinals"]
    words = list(_words(row).elements())
    numbers = (_CENTURY.sub("", word) for word in words if word.isdecimal() or word in ordinals)
    return Counter([*numbers, *(str(month) for month in map(month_of, words) if month)])


def _nested(one: Counter[str], other: Counter[str]) -> bool:
    return one <= other or other <= one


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
