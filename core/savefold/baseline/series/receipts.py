"""An invoice, and the receipt or the row of payments that settles it some days later."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from savefold.baseline.payees import digits_of, one_spelling, payee_named
from savefold.baseline.series.delivery import Delivery, Entry
from savefold.baseline.series.frames import checksum
from savefold.baseline.series.names import mentions_any, title_number
from savefold.baseline.series.retelling import CENTS, MOST_TAX, Counting, Retelling, has_cents, labels_of
from savefold.common.coded import Array
from savefold.common.frame import Frame, Groups
from savefold.common.words import listed

_MOST_ROWS = 50
"""Of a receipt whose rows name their invoice in words."""
_EARLIEST, _LATEST = -7, 120
"""The days from an invoice to its payment."""
_SOON = 21
"""The same number and amount after more days may be a contract's next instalment."""
_MOST_ALIKE = 50
_SHORTEST_NUMBER = 3


@dataclass(eq=False)
class _File:
    delivery: Delivery
    entries: Frame[Entry]

    @cached_property
    def is_of_payments(self) -> bool:
        """By the first of its name, its title, its headers and its folders that says."""
        *folders, name = self.delivery.name.path.split("/")
        columns = (use for account in self.delivery.accounts for use in account.columns)
        headers = " | ".join(use.header for use in columns if use.role in ("date", "amount"))
        for text in (name, *self.delivery.title.splitlines(), headers, *folders[::-1]):
            if mentions_any(text, "receipt") and not mentions_any(text, "not_yet_paid"):
                return True
            if mentions_any(text, "invoice"):
                return False
        return False

    @cached_property
    def numbers(self) -> Array:
        """For each entry, a checksum of its invoice's number, or 0."""
        stated = self.entries.numbers("invoice checksum")
        if stated.any():
            return stated
        if self.is_of_payments and len(self.entries) <= _MOST_ROWS:
            return np.array([checksum(digits_of(_reference(each))) for each in self.entries], np.uint32)
        whole = checksum(digits_of(title_number(self.delivery.title, "invoice_number")))
        return np.full(len(self.entries), whole, np.uint32)

    @cached_property
    def distinct(self) -> Array:
        return np.unique(self.numbers)

    @property
    def is_list(self) -> bool:
        return len(self.distinct) > 1


@dataclass(eq=False)
class _Mention:
    """A file's rows with one number, supplier and date."""

    file: _File
    places: Array
    reference: str
    payee: str
    day: date
    amount: float

    def settles(self, invoice: "_Mention") -> bool:
        """In full, with its tax or in part. Many suppliers have an invoice 12."""
        payees = {self.payee, invoice.payee} - {""}
        if len(set(one_spelling(payees).values())) > 1:
            return False
        if not _EARLIEST <= (self.day - invoice.day).days <= _LATEST or min(self.amount, invoice.amount) <= 0:
            return False
        is_telling = self.reference == invoice.reference and len(self.reference) > _SHORTEST_NUMBER
        if is_telling and self.amount < invoice.amount - CENTS:
            return invoice.is_billed_by(self.payee)
        if is_telling:
            return self.amount <= MOST_TAX * invoice.amount
        is_long = len(digits_of(self.reference)) >= _SHORTEST_NUMBER
        is_known = is_long or bool(self.payee and invoice.payee) or has_cents(self.amount)
        return is_known and abs(self.amount - invoice.amount) <= CENTS

    def is_billed_by(self, payee: str) -> bool:
        """A smaller amount may be another supplier's or a fee, or a share in another ledger."""
        words = f"{self.file.delivery.name.path} {self.file.delivery.title}"
        is_named = bool(payee) and (bool(self.payee) or f" {payee} " in f" {payee_named(words)} ")
        return is_named and (not self.file.is_list or mentions_any(words, "invoice"))


_Pair = tuple[_Mention, _Mention]


def receipts_among(counting: Counting) -> Iterator[Retelling]:
    files = [_File(each, own) for each, own in counting.items() if not each.is_export]
    if len({(each.delivery.name.stem, each.is_of_payments) for each in files}) < 2:
        return
    if not any(each.is_of_payments for each in files):
        files = [each for each in files if len(each.entries) <= _MOST_ROWS and not each.is_list]
    settled: dict[str, list[_Pair]] = defaultdict(list)
    for mentions in _by_number(files):
        for payment, invoice in _settlements(mentions):
            settled[payment.file.delivery.name.stem].append((payment, invoice))
        yield from _sent_again(mentions)
    gone: set[_Mention] = set()
    runs: dict[str, list[_File]] = defaultdict(list)
    for each in files:
        if each.is_of_payments:
            runs[each.delivery.name.stem].append(each)
    for stem, pairs in settled.items():
        repeats = _repeats(pairs, runs[stem], gone)
        gone.update(repeat for repeat, _ in repeats)
        yield from _retellings(repeats)


def _by_number(files: Sequence[_File]) -> Iterator[list[_Mention]]:
    """For each number that stands in several files, the earliest first."""
    if len(files) < 2:
        return
    numbers, counts = np.unique(np.concatenate([each.distinct for each in files]), return_counts=True)
    shared = numbers[(counts > 1) & (counts <= _MOST_ALIKE) & (numbers > 0)]
    if any(each.is_of_payments for each in files):
        for paid in (True, False):
            side = [each.distinct for each in files if each.is_of_payments == paid]
            shared = shared[np.isin(shared, np.concatenate([shared[:0], *side]))]
    found: dict[int, list[_Mention]] = defaultdict(list)
    for file in files if len(shared) else ():
        places = np.flatnonzero(np.isin(file.numbers, shared))
        if not len(places):
            continue
        rows = file.entries[places]
        keys = (file.numbers[places], rows.coded("@supplier").codes, rows.coded("date").codes)
        groups = Groups.by(rows, *keys)
        amounts = groups.sums(groups.frame.numbers("amount"))
        for entry, (start, end), amount in zip(groups.firsts, groups.spans, amounts, strict=True):
            own, payee = places[groups.origins[start:end]], payee_named(entry.charge.supplier)
            mention = _Mention(file, own, _reference(entry), payee, entry.charge.start, amount)
            found[file.numbers[own[0]]].append(mention)
    ordered = [sorted(mentions, key=lambda each: each.day)[:_MOST_ALIKE] for mentions in found.values()]
    yield from sorted(ordered, key=lambda each: each[0].day)


def _settlements(mentions: Sequence[_Mention]) -> Iterator[_Pair]:
    """A second payment in files of the same name stays, as the invoice may have been paid twice."""
    paid: dict[tuple[_Mention, str], float] = defaultdict(float)
    invoices = [each for each in mentions if not each.file.is_of_payments]
    for payment in (each for each in mentions if each.file.is_of_payments):
        for invoice in filter(payment.settles, invoices):
            key = invoice, payment.file.delivery.name.stem
            if paid[key] + payment.amount <= MOST_TAX * invoice.amount:
                paid[key] += payment.amount
                yield payment, invoice
                break


def _sent_again(mentions: Sequence[_Mention]) -> Iterator[Retelling]:
    """Two files with just one invoice, of which neither says that it is a receipt."""
    if len(mentions) != 2 or any(each.file.is_of_payments or each.file.is_list for each in mentions):
        return
    first, second = mentions
    if (
        first.file.delivery.name.stem != second.file.delivery.name.stem
        and 0 < (second.day - first.day).days <= _SOON
        and first.reference == second.reference
        and abs(first.amount - second.amount) <= CENTS
        and second.settles(first)
    ):
        claim = f"repeats the invoice {first.reference} of {first.file.delivery.label}"
        yield Retelling(second.file.delivery, _rows([second]), [first.file.delivery], claim, False)


def _repeats(pairs: Sequence[_Pair], run: Sequence[_File], gone: set[_Mention]) -> list[_Pair]:
    """The one that does not count, and the one that does. `run` are the payments' files, of one name."""
    lists = [(payment, invoice) for payment, invoice in pairs if payment.file.is_list]
    invoice_lists = {invoice.file for _, invoice in lists if invoice.file.is_list}
    if 2 * sum(invoice.file.is_list for _, invoice in lists) < sum(len(x.distinct) for x in invoice_lists):
        # Two lists that share only a few numbers are both of payments, and those were made twice.
        pairs = [(one, other) for one, other in pairs if not (one.file.is_list and other.file.is_list)]
    suppliers = (each.entries.coded("@supplier").counts() for each in run)
    rows: Counter[str] = Counter()
    for name, count in (each for counts in suppliers for each in counts.items()):
        rows[payee_named(name)] += count
    matched = Counter(payment.payee for payment, _ in pairs for _ in payment.places)

    def in_order(payment: _Mention, invoice: _Mention) -> _Pair:
        # A few invoices beside a list of payments would be scaled to a year by themselves.
        are_few = matched[payment.payee] < 2 or 2 * matched[payment.payee] <= rows[payment.payee]
        stays = payment.file.is_list and are_few and payment.amount >= invoice.amount - CENTS
        return (invoice, payment) if stays and invoice not in gone else (payment, invoice)

    return [in_order(*pair) for pair in pairs]


def _retellings(repeats: Sequence[_Pair]) -> Iterator[Retelling]:
    by_file: dict[_File, list[_Pair]] = defaultdict(list)
    for pair in repeats:
        by_file[pair[0].file].append(pair)
    for file, pairs in by_file.items():
        originals = list(dict.fromkeys(other.file.delivery for _, other in pairs))
        numbers = list(dict.fromkeys(other.reference for _, other in pairs))
        invoices = f"the invoice{'s' if numbers[1:] else ''} {listed(numbers, most=3)}"
        claim = f"pays {invoices} of" if file.is_of_payments else f"holds {invoices}, paid in"
        rows = _rows([repeat for repeat, _ in pairs])
        yield Retelling(file.delivery, rows, originals, f"{claim} {labels_of(originals)}")


def _rows(mentions: Sequence[_Mention]) -> Array:
    """Of one file."""
    rows = np.zeros(len(mentions[0].file.entries), bool)
    rows[np.concatenate([each.places for each in mentions])] = True
    return rows


def _reference(entry: Entry) -> str:
    return entry.charge.reference or title_number(entry.line.description, "invoice_number")
