"""A series' lines: one for each meter, resource, or supplier and item, whichever file holds its charges."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from operator import attrgetter

import numpy as np

from savefold.baseline.columns.roles import OF_PERIODS
from savefold.baseline.identity import LASTING, METER
from savefold.baseline.lines import Charge, Line
from savefold.baseline.series.delivery import Delivery, Entry
from savefold.baseline.series.frames import days_in, months_in
from savefold.baseline.series.items import Item, item_of, own_words
from savefold.baseline.series.names import undated_text
from savefold.baseline.series.periods import MONTH, When
from savefold.baseline.series.rewording import first_wordings
from savefold.common.coded import Array, Coded, numbered
from savefold.common.frame import Frame, Groups
from savefold.common.values import digest

_OF_ONE_ROW = ("date", "reference", *OF_PERIODS)


def lasting_lines(entries: Mapping[Delivery, Frame[Entry]], confidential: Collection[str]) -> list[Line]:
    """A confidential file's amounts join no other's."""
    apart: dict[tuple[bool, bool], list[Frame[Entry]]] = defaultdict(list)
    for delivery, own in entries.items():
        secrecy = own.coded("file").map(confidential.__contains__).compact()
        for at, secret in enumerate(secrecy.values):
            apart[delivery.is_export, secret].append(own[secrecy.codes == at] if secrecy.values[1:] else own)
    lines = [
        line
        for (exported, _), own in apart.items()
        for line in (_of_exports if exported else _of_tables)(Frame.joined(own))
    ]
    # Of an item that both kinds of file bill, the earlier line keeps the id, and so its decisions.
    taken: set[str] = set()
    for at in sorted(range(len(lines)), key=lambda at: lines[at].charges[0].start) if confidential else ():
        if lines[at].id in taken:
            lines[at] = lines[at]._replace(id=f"{lines[at].id}-2")
        taken.add(lines[at].id)
    return lines


def _of_exports(entries: Frame[Entry]) -> Iterator[Line]:
    """Each has the description of its latest charge."""
    groups = Groups.by(entries, entries.coded("item").compact().codes, then=days_in(entries))
    ordered = list(groups.frame)
    for start, end in groups.spans:
        latest, charges = ordered[end - 1].line, tuple(map(attrgetter("charge"), ordered[start:end]))
        whole = len(charges) == len(latest.charges) and ordered[start].line is latest
        yield latest._replace(charges=charges) if whole else with_charges(latest, charges)


def _of_tables(entries: Frame[Entry]) -> Iterator[Line]:
    """Each has its id from its first wording, and its description from its latest charge."""
    items = entries.coded("item").compact().map(Item.with_key)
    owners = first_wordings(entries, items)[items.codes]
    groups = Groups.by(entries, owners, then=days_in(entries))
    charges = groups.of(_without_terms(groups.frame.changed(attrgetter("charge")), groups.owners))
    codes = groups.frame.numbers("code checksum")
    coded = groups.counts(codes == codes[groups.starts][groups.owners]) == groups.sizes
    measured = groups.counts(np.isnan(groups.frame.numbers("quantity"))) == 0
    amounts, quantities = charges.exact_sums("amount"), charges.exact_sums("quantity")
    list(charges.lasts)  # Much asks for a line's last charge, and they are made quicker together.
    firsts = owners[groups.origins[groups.starts]].tolist()
    for at, (latest, _) in enumerate(groups.lasts):
        line = _with_sums(latest, charges[at], amounts[at], quantities[at] if measured[at] else None)
        yield line._replace(
            id=f"{LASTING}{digest(*items.values[firsts[at]])[:10]}",
            description=_described(latest),
            code=latest.code if coded[at] else "",
            attributes={name: value for name, value in latest.attributes.items() if name not in _OF_ONE_ROW},
            date=None,
        )


def _described(latest: Line) -> str:
    words = undated_text(own_words(latest)) if item_of(latest).words else ""
    if "meter" in latest.attributes:
        meter = METER + latest.attributes["meter"]
        return meter if words.casefold() in ("", "meter") else f"{meter}, {words}"
    return words or latest.supplier or "Charges"


def _without_terms(charges: Frame[Charge], lines: Array) -> Frame[Charge]:
    """A long period that a line's bills repeat month after month is their contract's term."""
    when: Coded[When] = charges.coded("when")
    long = when.test(lambda x: x.since and x.end and (x.end - x.since).days > 2 * MONTH)
    if not long.any():
        return charges
    periods = numbered(lines, when.map(lambda each: each[1:]).codes)[1]
    billed = long & (charges.numbers("amount") > 0)
    monthly = periods[billed][numbered(periods[billed], months_in(charges)[billed])[0]]
    terms = Coded((False, True), (np.bincount(monthly, minlength=len(charges)) > 1)[periods].astype(np.uint8))
    when = Coded.zipped(when, terms).map(lambda pair: When(pair[0].start) if pair[1] else pair[0])
    return charges.changed(lambda charge, own: charge._replace(end=own.end, since=own.since), when=when)


def with_charges(line: Line, charges: Sequence[Charge]) -> Line:
    """Of a cloud export."""
    amount = sum(map(attrgetter("amount"), charges), Decimal(0))
    quantity = sum(filter(None, map(attrgetter("quantity"), charges)), Decimal(0))
    return _with_sums(line, tuple(charges), amount, quantity)


def _with_sums(line: Line, charges: Sequence[Charge], amount: Decimal, quantity: Decimal | None) -> Line:
    if quantity is None or abs(quantity) <= 1e-18:
        return line._replace(amount=amount, quantity=None, unit_price=None, charges=charges)
    price = Decimal(f"{amount / quantity:.10g}")
    return line._replace(amount=amount, quantity=quantity, unit_price=price, charges=charges)
