"""A unit price that stands above what like meters, or other suppliers of the same item, are paid."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median_high
from typing import NamedTuple

from savefold.baseline.lines import Charge, Line
from savefold.baseline.payees import payee_of
from savefold.baseline.series.monthly import Monthly, charges_in
from savefold.baseline.series.names import supplies_in, without_dates
from savefold.common.words import counted, exact
from savefold.propose.detectors.detection import Detection, Searched, cite_charges, name_of
from savefold.validate.measure import Citation

_YEAR = 12
_NEAREST = 5
"""A line is compared with so many that use more, and so many that use less."""
_LIKE_SIZE = 2
_FEWEST_METERS = 3
_ABOVE_METERS, _ABOVE_SUPPLIERS = 1.3, 1.15

_OF_METERS = (
    "It may draw its use in short peaks, or need a larger connection, which a tariff charges for.",
    "It may be on another tariff for a good reason, or its bills may hold other charges too.",
)
_OF_SUPPLIERS = (
    "The same words may stand for another quality, or the price may include delivery or service.",
    "It may be bought at short notice or in small lots, or under a contract that still binds.",
)


class _Bought(NamedTuple):
    """In the latest twelve months."""

    line: Line
    amount: float
    quantity: float
    months: int
    charges: Sequence[Charge]

    @property
    def price(self) -> float:
        return self.amount / self.quantity

    @property
    def size(self) -> float:
        return self.quantity / self.months


def prices_above_peers(searched: Searched) -> Iterator[Detection]:
    groups = defaultdict(list)
    for line, item in _items(searched.lasting):
        if bought := _bought(line, searched.monthly):
            groups[bool(line.charges[-1].resource), item, line.unit].append(bought)
    for (metered, *_), alike in groups.items():
        alike.sort(key=lambda each: (each.size, each.line.id))
        for at, one in enumerate(alike):
            near = (*alike[max(0, at - _NEAREST) : at], *alike[at + 1 : at + 1 + _NEAREST])
            if metered:  # A standing charge weighs more on a small meter.
                peers = [each for each in near if 1 / _LIKE_SIZE <= each.size / one.size <= _LIKE_SIZE]
            else:
                peers = [each for each in near if payee_of(each.line) != payee_of(one.line)]
            if len(peers) >= (_FEWEST_METERS if metered else 1) and (found := _above(one, peers, metered)):
                yield found


def _items(lines: Sequence[Line]) -> Iterator[tuple[Line, frozenset[str]]]:
    """Each line with what it is for. A meter's wording may name its site, which makes it no other item."""
    meters: dict[str, list[tuple[Line, frozenset[str]]]] = defaultdict(list)
    for line in lines:
        meter = line.charges[-1].resource
        if meter or line.supplier:
            words = frozenset(without_dates(line.description.replace(meter or line.supplier, "")).split())
            if meter:
                meters[meter].append((line, words))
            elif words:
                yield line, words
    shared = Counter(words for own in meters.values() for _, words in own)
    for own in meters.values():
        site = frozenset.intersection(*(words for _, words in own))
        for line, words in own:
            supply = supplies_in(line.source.file) or supplies_in(line.description)
            yield line, supply | (words if shared[words] > _FEWEST_METERS else words - site)


def _bought(line: Line, monthly: Monthly) -> _Bought | None:
    """None for what is no longer bought, and for lump sums, whose quantity is always one."""
    months = monthly.of(line)
    latest = max(months, default=0)
    billed = {month: each for month, each in months.items() if each.is_billed and month > latest - _YEAR}
    if not billed or any(each.quantity is None for each in billed.values()):
        return None
    charges = charges_in(list(billed.values()))
    quantities = charges.numbers("quantity").tolist()
    amount, quantity = math.fsum(charges.numbers("amount").tolist()), math.fsum(quantities)
    if math.isnan(quantity) or quantities.count(1) == len(quantities):
        return None
    current = max(billed) > latest - _YEAR / 2 and amount > 0 < quantity
    return _Bought(line, amount, quantity, len(billed), charges) if current else None


def _above(one: _Bought, peers: Sequence[_Bought], metered: bool) -> Detection | None:
    usual, dearest = median_high(each.price for each in peers), max(each.price for each in peers)
    if one.price < usual * (_ABOVE_METERS if metered else _ABOVE_SUPPLIERS) or one.price <= dearest:
        return None
    share = 1 - usual / one.price
    whom = counted(len(peers), "meter") + " of like use" if metered else counted(len(peers), "other supplier")
    steps = (
        f"In its latest {counted(one.months, 'month')}, {_price(one)} a unit.",
        f"The middle price of {whom} is {exact(usual)}, and the highest is {exact(dearest)}.",
        f"At stake: {one.line.cost:,.2f} a year x (1 - {exact(usual)} / {exact(one.price)}) = "
        f"{one.line.cost * share:,.2f}.",
    )
    evidence = [*cite_charges(one.charges[-_YEAR:]), *map(_cite, peers)]
    readings = _OF_METERS if metered else _OF_SUPPLIERS
    return Detection(name_of(one.line), [(one.line, share)], "\n".join(steps), evidence, readings)


def _price(bought: _Bought) -> str:
    return f"{bought.amount:,.2f} / {exact(bought.quantity)} = {exact(bought.price)}"


def _cite(peer: _Bought) -> Citation:
    file, row, sheet = peer.charges[-1].source
    quote = f"{name_of(peer.line)}, {peer.charges[0].month} to {peer.charges[-1].month}: {_price(peer)}"
    return Citation(kind="row", file=file, row=row, sheet=sheet, quote=quote)
