"""An invoice, and the receipt or the row of payments that settles it some days later."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from savefold.baseline.payees import digits_of, one_spelling, payee_named
from savefold.baseline.series.card_payments import paid_by_name
from savefold.baseline.series.mentions import EARLIEST, MOST_ROWS, BillFile, Mention, Pair, reference_in
from savefold.baseline.series.names import mentions_any
from savefold.baseline.series.retelling import CENTS, MOST_TAX, Counting, Retelling, has_cents
from savefold.baseline.series.settling import counted_once, rows_of
from savefold.common.frame import Groups

_LATEST = 120
"""The days from an invoice to its payment."""
_SOON = 21
"""The same number and amount after more days may be a contract's next instalment."""
_MOST_ALIKE = 50
_SHORTEST_NUMBER = 3


def receipts_among(counting: Counting) -> Iterator[Retelling]:
    files = [BillFile(each, own) for each, own in counting.items() if not each.is_export]
    if len({(each.delivery.name.stem, each.is_of_payments) for each in files}) < 2:
        return
    single = [each for each in files if len(each.entries) <= MOST_ROWS and not each.is_list]
    pairs: list[Pair] = []
    for mentions in _by_number(files if any(each.is_of_payments for each in files) else single):
        pairs += _settlements(mentions)
        yield from _sent_again(mentions)
    yield from counted_once([*pairs, *paid_by_name(single, files, pairs)], files)


def _by_number(files: Sequence[BillFile]) -> Iterator[list[Mention]]:
    """For each number that stands in several files, the earliest first."""
    if len(files) < 2:
        return
    numbers, counts = np.unique(np.concatenate([each.distinct for each in files]), return_counts=True)
    shared = numbers[(counts > 1) & (counts <= _MOST_ALIKE) & (numbers > 0)]
    if any(each.is_of_payments for each in files):
        for paid in (True, False):
            side = [each.distinct for each in files if each.is_of_payments == paid]
            shared = shared[np.isin(shared, np.concatenate([shared[:0], *side]))]
    found: dict[int, list[Mention]] = defaultdict(list)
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
            mention = Mention(file, own, reference_in(entry), payee, entry.charge.start, amount)
            found[file.numbers[own[0]]].append(mention)
    ordered = [sorted(mentions, key=lambda each: each.day)[:_MOST_ALIKE] for mentions in found.values()]
    yield from sorted(ordered, key=lambda each: each[0].day)


def _settlements(mentions: Sequence[Mention]) -> Iterator[Pair]:
    """A second payment in files of the same name stays, as the invoice may have been paid twice."""
    paid: dict[tuple[Mention, str], float] = defaultdict(float)
    invoices = [each for each in mentions if not each.file.is_of_payments]
    for payment in (each for each in mentions if each.file.is_of_payments):
        for invoice in (each for each in invoices if _settles(payment, each)):
            key = invoice, payment.stem
            if paid[key] + payment.amount <= MOST_TAX * invoice.amount:
                paid[key] += payment.amount
                yield payment, invoice
                break


def _sent_again(mentions: Sequence[Mention]) -> Iterator[Retelling]:
    """Two files with just one invoice, of which neither says that it is a receipt."""
    if len(mentions) != 2 or any(each.file.is_of_payments or each.file.is_list for each in mentions):
        return
    first, second = mentions
    if (
        first.stem != second.stem
        and 0 < (second.day - first.day).days <= _SOON
        and first.reference == second.reference
        and abs(first.amount - second.amount) <= CENTS
        and _settles(second, first)
    ):
        claim = f"repeats the invoice {first.reference} of {first.file.delivery.label}"
        yield Retelling(second.file.delivery, rows_of([second]), [first.file.delivery], claim, False)


def _settles(payment: Mention, invoice: Mention) -> bool:
    """In full, with its tax or in part. Many suppliers have an invoice 12."""
    payees = {payment.payee, invoice.payee} - {""}
    if len(set(one_spelling(payees).values())) > 1:
        return False
    if (
        not EARLIEST <= (payment.day - invoice.day).days <= _LATEST
        or min(payment.amount, invoice.amount) <= 0
    ):
        return False
    is_telling = payment.reference == invoice.reference and len(payment.reference) > _SHORTEST_NUMBER
    if is_telling and payment.amount < invoice.amount - CENTS:
        return _is_billed_by(invoice, payment.payee)
    if is_telling:
        return payment.amount <= MOST_TAX * invoice.amount
    is_long = len(digits_of(payment.reference)) >= _SHORTEST_NUMBER
    is_known = is_long or bool(payment.payee and invoice.payee) or has_cents(payment.amount)
    return is_known and abs(payment.amount - invoice.amount) <= CENTS


def _is_billed_by(invoice: Mention, payee: str) -> bool:
    """A smaller amount may be another supplier's or a fee, or a share in another ledger."""
    words = f"{invoice.file.delivery.name.path} {invoice.file.delivery.title}"
    is_named = bool(payee) and (bool(invoice.payee) or f" {payee} " in f" {payee_named(words)} ")
    return is_named and (not invoice.file.is_list or mentions_any(words, "invoice"))
