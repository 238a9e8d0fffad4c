"""Each bid against the estimate and the history, and whether the low bid is unbalanced."""

import math
from collections.abc import Hashable, Mapping
from statistics import median

from savefold.baseline.lines import Line
from savefold.common.values import Value
from savefold.prices.bids.tender import Standing, Tender
from savefold.prices.price_file import price_of

_FAR_OFF = 2
"""A price is out of line at this multiple, or fraction, of what the others ask."""
_NOTABLE = 0.01
_SHIFTED = 0.05
"""A bid is unbalanced where this share of its total is loaded onto some lines, and taken off others."""
_MOST_SHOWN = 8


class Bidder(Value):
    name: str
    total: float
    standing: Standing
    over_estimate: float | None = None
    """Its total over the estimate's, less one."""
    over_history: float | None = None
    """The same for the lines that have comparables, against their reference prices."""


class UnbalancedLine(Value):
    description: str
    unit: str
    price: float
    others: float
    """The median of the other bids and the estimate."""
    excess: float
    """Quantity x the difference. It is negative where the price is low."""


def bidders_of(tender: Tender, estimate: float, references: Mapping[Hashable, float]) -> tuple[Bidder, ...]:
    """`references` holds what each line would cost at its reference price."""
    found = []
    for bid in tender.bids:
        known = [
            (float(bid.lines[key].amount), usual) for key, usual in references.items() if key in bid.lines
        ]
        over_history = math.fsum(x for x, _ in known) / math.fsum(x for _, x in known) - 1 if known else None
        found.append(
            Bidder(
                name=bid.name,
                total=round(float(bid.total), 2),
                standing=tender.standing(bid),
                over_estimate=round(float(bid.total) / estimate - 1, 4) if estimate > 0 else None,
                over_history=over_history and round(over_history, 4),
            )
        )
    return tuple(found)


def unbalanced_lines(tender: Tender, estimates: Mapping[Hashable, Line]) -> tuple[UnbalancedLine, ...]:
    """Empty for a balanced bid. Such a bid costs more than it seems if the dear lines' quantities grow."""
    total, lines = float(tender.winner.total), []
    rivals = [bid.lines for bid in tender.bids if bid is not tender.winner]
    witnesses = [*rivals, {**estimates, **(tender.estimate.lines if tender.estimate else {})}]
    for key, line in tender.winner.lines.items() if rivals else ():
        price, others = price_of(line), [price_of(each[key]) for each in witnesses if key in each]
        if not others or (usual := median(others)) <= 0:
            continue
        excess = (price - usual) * float(line.quantity or 1)
        high, low = price > max(*others, _FAR_OFF * usual), price < min(*others, usual / _FAR_OFF)
        if (high or low) and abs(excess) >= _NOTABLE * total:
            about = {"description": line.description, "unit": line.unit}
            lines.append(UnbalancedLine(**about, price=price, others=usual, excess=round(excess, 2)))
    loaded = math.fsum(line.excess for line in lines if line.excess > 0)
    relieved = loaded - math.fsum(line.excess for line in lines)
    if max(loaded, relieved) < _SHIFTED * total or min(loaded, relieved) < _SHIFTED * total / 2:
        return ()
    return tuple(sorted(lines, key=lambda line: -abs(line.excess))[:_MOST_SHOWN])
