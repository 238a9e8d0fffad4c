"""Which of an invoice and its payment counts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from savefold.baseline.series.frames import months_in
from savefold.baseline.series.mentions import BillFile, Mention, Pair
from savefold.baseline.series.months import month_number
from savefold.baseline.series.retelling import CENTS, Retelling, labels_of
from savefold.common.coded import Array, Coded
from savefold.common.words import listed

_MOST_LACKING = 2
"""Invoices that lack more months than this of their payments may seem to have ended, or to come seldom."""
_FEWEST_MONTHS = 3
"""Of payments, before it matters that half of their invoices are lacking."""
_MOST_LARGER = 2
"""A month that costs more than so many times a fee holds another purchase."""

_Run = tuple[tuple[str, str], str]
"""An item in the files of one name and letterhead."""
_Repeat = tuple[Mention, Mention, bool]
"""The one that does not count, the one that does, and whether the first is the payment."""


def counted_once(pairs: Sequence[Pair], files: Sequence[BillFile]) -> Iterator[Retelling]:
    by_stem: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        by_stem[pair[0].stem].append(pair)
    stems = {each.stem for pair in pairs for each in pair}
    files = [each for each in files if each.delivery.name.stem in stems]
    months = _months_of_runs(files)
    repeats = list(_repeats((pair for own in by_stem.values() for pair in _without_ledgers(own)), months))
    yield from _retellings(repeats)
    yield from _unmatched(repeats, files, months)


def rows_of(mentions: Sequence[Mention]) -> Array:
    """Of one file."""
    rows = np.zeros(len(mentions[0].file.entries), bool)
    rows[np.concatenate([each.places for each in mentions])] = True
    return rows


def _items_by_month(file: BillFile) -> Coded[tuple[str, int]]:
    return Coded.zipped(file.entries.coded("item"), Coded.of(months_in(file.entries).tolist()))


def _months_of_runs(files: Sequence[BillFile]) -> dict[_Run, set[int]]:
    found: dict[_Run, set[int]] = defaultdict(set)
    for file in files:
        for item, month in _items_by_month(file).values:
            found[file.run, item].add(month)
    return found


def _length(mention: Mention, months: Mapping[_Run, set[int]]) -> int:
    return max(len(months[mention.file.run, item]) for item in mention.items)


def _without_ledgers(pairs: Sequence[Pair]) -> Sequence[Pair]:
    """Two lists that share only a few numbers are both of payments, and those were made twice."""
    lists = [invoice.file for payment, invoice in pairs if payment.file.is_list and invoice.file.is_list]
    if 2 * len(lists) < sum(len(each.distinct) for each in set(lists)):
        return [(one, other) for one, other in pairs if not (one.file.is_list and other.file.is_list)]
    return pairs


def _repeats(pairs: Iterable[Pair], months: Mapping[_Run, set[int]]) -> Iterator[_Repeat]:
    """An invoice says more, but a few of them say less of a year than a long list of their payments."""
    gone: set[tuple[BillFile, int]] = set()
    for payment, invoice in pairs:
        key, is_listed = (invoice.file, invoice.places[0]), payment.file.is_list or payment.file.is_statement
        billed, paid = _length(invoice, months), _length(payment, months)
        are_few = is_listed and (paid - billed > _MOST_LACKING or paid >= max(2 * billed, _FEWEST_MONTHS))
        if are_few and payment.amount >= invoice.amount - CENTS and key not in gone:
            gone.add(key)
            yield invoice, payment, False
        else:
            yield payment, invoice, True


def _retellings(repeats: Sequence[_Repeat]) -> Iterator[Retelling]:
    by_file: dict[tuple[BillFile, bool], list[_Repeat]] = defaultdict(list)
    for each in repeats:
        by_file[each[0].file, each[2]].append(each)
    for (file, pays), own in by_file.items():
        originals = list(dict.fromkeys(other.file.delivery for _, other, _ in own))
        numbers = list(dict.fromkeys((other if pays else repeat).reference for repeat, other, _ in own))
        invoices = f"the invoice{'s' if numbers[1:] else ''} {listed(numbers, most=3)}"
        invoices = invoices if all(numbers) else "the charges"
        claim = f"pays {invoices} of" if pays else f"holds {invoices}, paid in"
        rows = rows_of([repeat for repeat, _, _ in own])
        yield Retelling(file.delivery, rows, originals, f"{claim} {labels_of(originals)}")


def _unmatched(
    repeats: Sequence[_Repeat], files: Sequence[BillFile], months: Mapping[_Run, set[int]]
) -> Iterator[Retelling]:
    """A fee's months that only one side has yet. Both sides would be scaled to a whole year."""
    matched: dict[_Run, set[int]] = defaultdict(set)
    counting: dict[_Run, _Repeat] = {}
    for repeat, other, pays in repeats:
        for item in repeat.items if other.comes_back or _length(other, months) > 1 else ():
            matched[repeat.file.run, item].add(month_number(repeat.day))
            counting[repeat.file.run, item] = repeat, other, pays
    covered: dict[str, set[int]] = defaultdict(set)
    for ((stem, _), _), own in months.items():
        covered[stem] |= own

    def largest(run: _Run, month: int) -> float:
        """That can be the same fee. A month that the other side has without it holds other money."""
        if run not in counting or month in matched[run]:
            return 0.0
        repeat, other, pays = counting[run]
        theirs = month + month_number(other.day) - month_number(repeat.day)
        is_unpaid = not pays and month > max(matched[run])
        return _MOST_LARGER * repeat.amount * (is_unpaid or theirs not in covered[other.stem])

    for file in files if matched else ():
        rows = _items_by_month(file)
        most = np.array([largest((file.run, item), month) for item, month in rows.values])
        further = (most > 0) & (np.bincount(rows.codes, file.entries.numbers("amount"), len(most)) <= most)
        if items := sorted({rows.values[at][0] for at in np.flatnonzero(further).tolist()}):
            originals = list(dict.fromkeys(counting[file.run, item][1].file.delivery for item in items))
            further, claim = further[rows.codes], f"has more of the costs in {labels_of(originals)}"
            yield Retelling(file.delivery, np.zeros_like(further), originals, claim, True, further)
