"""A unit price that has risen, by more than those of like meters have."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from savefold.baseline.lines import Line
from savefold.baseline.series.monthly import MonthBilled
from savefold.baseline.series.months import month_name
from savefold.common.words import counted, exact, percent
from savefold.propose.detectors.detection import Detection, Searched, cite_charges, name_of
from savefold.propose.detectors.rise import Rise, billed_steadily, common_level, lasting_rise, yearly_excess

_RISE, _LASTS = 1.1, 3
_RISE_OF_A_FIXED_PRICE = 1.05
"""Where a price had been the same in each month, one bill shows that it has changed."""
_SAME = 1.005

_INNOCENT = (
    "The contract may allow the rise, or a discount may have ended as agreed.",
    "What is delivered may have changed, or the bills may now hold a charge that is not for use.",
)


def price_rises(searched: Searched) -> Iterator[Detection]:
    priced = [
        (line, prices)
        for line in searched.lasting
        if (prices := billed_steadily(searched.monthly.of(line), _unit_price))
    ]
    tariffs = defaultdict(list)
    for line, prices in priced:
        charge = line.charges[-1]
        tariffs[(charge.supplier, line.unit) if charge.resource else line.id].append((line, prices))
    for alike in tariffs.values():
        level = common_level([prices for _, prices in alike])
        for line, prices in alike:
            if found := _risen(line, searched.monthly.of(line), prices, level):
                yield found
        if level and (rise := lasting_rise(level, _RISE_OF_A_FIXED_PRICE, _LASTS)):
            yield _tariff([line for line, _ in alike], level, rise)


def _unit_price(month: MonthBilled) -> float | None:
    return month.amount / month.quantity if month.quantity else None


def _risen(
    line: Line, months: Mapping[int, MonthBilled], prices: Mapping[int, float], level: Mapping[int, float]
) -> Detection | None:
    own = {month: price / level.get(month, 1) for month, price in prices.items()}
    rise = lasting_rise(own, _RISE_OF_A_FIXED_PRICE, 1)
    before = [price for month, price in prices.items() if rise and month < rise.pairs[0][0]][-_LASTS:]
    fixed = bool(before) and max(before) <= min(before) * _SAME
    if not (rise := rise if fixed else lasting_rise(own, _RISE, _LASTS)):
        return None
    # A standing charge raises the price of a unit whenever use falls, which is no rise.
    tiered = bool(line.charges[-1].resource) or not line.has_rows or not fixed
    steps, excess = [], 0.0
    for now, then in rise.pairs:
        used = max(months[now].quantity or 0, (months[then].quantity or 0) * tiered)
        general = level[now] / level[then] if level else 1
        fair = used * prices[then] * general
        if months[now].amount < fair * (_RISE_OF_A_FIXED_PRICE if fixed else _RISE) - 1e-9:
            return None
        excess += months[now].amount - fair
        steps.append(
            f"{month_name(now)}: {months[now].amount:,.2f} - {exact(used)} x {exact(prices[then])} "
            f"({month_name(then)}){f' x {general:.4f}' if level else ''} = {months[now].amount - fair:,.2f}."
        )
    (now, then), (share, sum_) = rise.pairs[-1], yearly_excess(excess, len(steps), line.cost)
    opening = (
        f"Since {rise.since} a unit has cost more than in {rise.against}: now {exact(prices[now])} against "
        f"{exact(prices[then])}. Each month's cost is set against its use at the earlier price"
        f"{', moved as the price of like meters has moved' if level else ''}."
    )
    if any((months[now].quantity or 0) < (months[then].quantity or 0) for now, then in rise.pairs) and tiered:
        opening += " Where use has fallen, the earlier use is taken, as part of a bill may be fixed."
    evidence = cite_charges(charge for month in rise.months for charge in months[month].charges)
    workings = "\n".join((opening, *steps, f"If it stays so, that is {sum_}."))
    return Detection(name_of(line), [(line, share)], workings, evidence, _INNOCENT)


def _tariff(lines: Sequence[Line], level: Mapping[int, float], rise: Rise) -> Detection:
    factor = math.fsum(level[now] / level[then] for now, then in rise.pairs) / len(rise.pairs)
    workings = (
        f"Since {rise.since}, the middle of {counted(len(lines), 'meter')} has paid {percent(factor - 1)} "
        f"more for a unit than in {rise.against}."
    )
    dismissed = "They have risen together, which looks like a new tariff and not like an error."
    return Detection("", [(line, 1 - 1 / factor) for line in lines], workings, dismissed=dismissed)
