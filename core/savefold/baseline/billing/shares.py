"""Divides a charge, so that its parts add up to it exactly."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import TypeVar

from savefold.baseline.lines import Charge

_To = TypeVar("_To")


def divided(charge: Charge, weights: Mapping[_To, float]) -> Iterator[tuple[_To, Charge]]:
    """The heaviest gets what rounding leaves over, and any rows that repeat."""
    *others, heaviest = sorted(weights, key=weights.__getitem__)
    whole, amount, quantity = sum(weights.values()), charge.amount, charge.quantity
    amortised = charge.amortised
    for each in others:
        if weights[each] > 0:
            share = weights[each] / whole
            part = charge._replace(
                amount=_part(charge.amount, share),
                quantity=charge.quantity and _part(charge.quantity, share),
                amortised=charge.amortised and _part(charge.amortised, share),
                repeated=None,
            )
            amount, quantity = amount - part.amount, quantity and quantity - (part.quantity or 0)
            amortised = amortised and amortised - (part.amortised or 0)
            yield each, part
    yield heaviest, charge._replace(amount=amount, quantity=quantity, amortised=amortised)


def _part(whole: Decimal, share: float) -> Decimal:
    return Decimal(f"{float(whole) * share:.10g}")
