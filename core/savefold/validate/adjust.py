"""Applies what has been learnt about a kind to one measure's reductions."""

import math
from collections.abc import Sequence

from savefold.common.values import Range
from savefold.validate.draws import Z90
from savefold.validate.result import Adjustment, Impact
from savefold.validate.stack import unconstrained

_MARGIN = 0.99
"""A lifted forecast stops short of the ceiling, since a simulated median is not exact."""
_SKEW = math.sqrt(2 / math.pi) / (2 * Z90)
"""How far a lopsided range moves the mean of its draws."""
_CUT_TAIL = 0.04
"""At most how far the mean rises, as a share of the lower half-range, where draws stop at zero."""
_HALVINGS = 20


def adjusted(impacts: Sequence[Impact], by: Adjustment, headroom: float) -> tuple[Impact, ...]:
    """`headroom` is the ceiling over the likely saving: learning never lifts a forecast past it."""
    limit, reach = _MARGIN * headroom * unconstrained(impacts), _reach(impacts)
    # A long upper tail may reach past the ceiling already. Narrowing it must not make room for a lift.
    allowed, wanted = (limit, by.centre) if reach <= limit else (reach, min(by.centre, 1))

    def at(centre: float) -> tuple[Impact, ...]:
        return tuple(impact.but(reduction=_moved(impact, centre, by)) for impact in impacts)

    if _reach(moved := at(wanted)) <= allowed:
        return moved
    fits, too_much = 0.0, wanted
    for _ in range(_HALVINGS):
        middle = (fits + too_much) / 2
        fits, too_much = (middle, too_much) if _reach(at(middle)) <= allowed else (fits, middle)
    return at(fits)


def _moved(impact: Impact, centre: float, by: Adjustment) -> Range:
    spread = impact.reduction
    low, likely, high = spread.low * centre, spread.likely * centre, spread.high * centre
    # An effect that is not likely to save keeps its shape, so that the review still sees what it may cut.
    if likely > 0:
        added = by.least_spread * likely
        low = likely - math.hypot((likely - low) * by.width, added)
        high = likely + math.hypot((high - likely) * by.width, added)
        if spread.low >= 0 and not impact.may_cost:
            low = max(low, 0)
    return Range(low=min(low, 1), likely=min(likely, 1), high=min(high, 1))


def _reach(impacts: Sequence[Impact]) -> float:
    """A bound on the median saving, which lies between the likely saving and the mean one."""
    return unconstrained(impacts, lambda spread: min(max(spread.likely, _mean(spread)), 1))


def _mean(spread: Range) -> float:
    below, above = spread.likely - spread.low, spread.high - spread.likely
    return spread.likely + _SKEW * (above - below) + _CUT_TAIL * below
