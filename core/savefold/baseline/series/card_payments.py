"""A statement's row gives no invoice's number. It is known by its amount, its date and the payee's name."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from savefold.baseline.payees import payee_named
from savefold.baseline.series.items import is_worded_as_regular
from savefold.baseline.series.mentions import EARLIEST, BillFile, Mention, Pair, reference_in
from savefold.baseline.series.months import last_day, month_number
from savefold.baseline.series.names import DeliveryName, mentions_any, supplies_in, title_date, without_dates
from savefold.baseline.series.retelling import sums_by_month

_LATEST, _WITHIN_ITS_MONTH = 62, 25
"""The days from a bill to its payment: for any amount, and for one that comes back."""
_SHORTEST_NAME = 3
_OF_ANY_BILL = ("any_costs", "billed", "invoice", "jobs", "receipt", "services", "summary")


def paid_by_name(
    single: Sequence[BillFile], files: Sequence[BillFile], known: Sequence[Pair]
) -> Iterator[Pair]:
    """Each of the `single` bills with the first row that pays it. `known` are paired by their numbers."""
    receipts = {payment.file for payment, _ in known}
    bills = [_whole(x) for x in single if x not in receipts and len(x.entries.coded("date").distinct()) == 1]
    amounts = {bill: _amounts(bill) for bill in bills}
    rows = _rows_at([cents for own in amounts.values() for cents in own], files, known)
    if not rows:
        return
    settled = {(invoice.file, payment.stem) for payment, invoice in known}
    senders = {bill: _sender(bill) for bill in bills}
    billed = Counter((cents, name) for bill in bills for cents in amounts[bill] for name in senders[bill])
    fees = {key for key, own in rows.items() if len(own) > 1 or billed[key] > 1}
    for bill in sorted(bills, key=lambda each: each.day):
        for cents in amounts[bill]:
            keys = [(cents, name) for name in senders[bill]]
            like = (x for key in keys for x in rows.get(key, ()) if _may_pay(x, bill, key in fees))
            fitting = [x for x in like if (bill.file, x.stem) not in settled]
            if row := min(fitting, key=lambda x: (x.day, x.file.delivery.label, x.places[0]), default=None):
                for name in _payee(row):
                    rows[cents, name].remove(row)
                yield row, bill
                break


def _whole(file: BillFile) -> Mention:
    first, amounts = file.entries[0], file.entries.numbers("amount")
    payee, start = payee_named(first.charge.supplier), first.charge.start
    # Its name may give only its month.
    written = (title_date(file.delivery.title) or ())[:2]
    day = next((each for each in written if each.replace(day=1) == start), start)
    return Mention(file, np.arange(len(amounts)), reference_in(first), payee, day, amounts.sum())


def _amounts(bill: Mention) -> list[int]:
    """In cents, with its tax and without."""
    (sums,) = sums_by_month(bill.file.delivery, bill.file.entries).values()
    return list(dict.fromkeys(round(100 * each) for each in (sums.gross, sums.net) if each > 0))


def _rows_at(
    cents: Sequence[int], files: Sequence[BillFile], known: Sequence[Pair]
) -> dict[tuple[int, str], list[Mention]]:
    """The statements' rows with one of these amounts, by it and by each word of their payee."""
    taken = {(each.file, at) for pair in known for each in pair for at in each.places.tolist()}
    found: dict[tuple[int, str], list[Mention]] = defaultdict(list)
    wanted = np.unique(cents)
    for file in (each for each in files if cents and each.is_statement):
        amounts = file.entries.numbers("amount")
        for at in np.flatnonzero(np.isin(np.rint(100 * amounts), wanted)).tolist():
            charge = file.entries[at].charge
            payee = payee_named(charge.supplier)
            row = Mention(file, np.array([at]), charge.reference, payee, charge.start, amounts[at])
            for name in () if (file, at) in taken else _payee(row):
                found[round(100 * row.amount), name].append(row)
    return found


def _may_pay(row: Mention, bill: Mention, is_fee: bool) -> bool:
    """A later row of a fee is the next month's. Two numbers are two invoices, or they would be paired."""
    latest = max(_WITHIN_ITS_MONTH, (last_day(month_number(bill.day)) - bill.day).days) if is_fee else _LATEST
    in_time = EARLIEST <= (row.day - bill.day).days <= latest
    return in_time and row.stem != bill.stem and not (row.reference and bill.reference)


def _sender(bill: Mention) -> set[str]:
    """A letterhead begins with its sender. Many firms share a later word, such as `Office` or `Group`."""
    delivery = bill.file.delivery
    head = list(filter(None, delivery.title.splitlines()))[:2]
    parts = (DeliveryName(part).stem for part in delivery.name.path.split("/")[::-1])
    texts = [bill.payee] if bill.payee else [next(filter(_names, parts), ""), *head]
    return {name for text in texts for name in _names(text)[:1]}


def _payee(row: Mention) -> tuple[str, ...]:
    return _names(row.payee or row.file.entries[int(row.places[0])].line.description)


@lru_cache(maxsize=1 << 14)
def _names(text: str) -> tuple[str, ...]:
    """Its words, but for those that say what is bought. Two firms may charge 500 for cleaning."""
    return tuple(
        word
        for word in dict.fromkeys(without_dates(payee_named(text)).split())
        if word.isalpha() and len(word) >= _SHORTEST_NAME
        if not (supplies_in(word) or is_worded_as_regular(word))
        if not any(mentions_any(word, kind) for kind in _OF_ANY_BILL)
    )
