"""Applies what has been learnt about a kind to one measure's reductions."""

from collections.abc import Sequence

from savefold.common.values import Range
from savefold.validate.result import Adjustment, Impact


def adjusted(impacts: Sequence[Impact], by: Adjustment, headroom: float) -> tuple[Impact, ...]:
    """`headroom` is the ceiling over the likely saving: learning never lifts a forecast past it."""
    centre = min(by.centre, max(headroom, 1.0))

    def moved(spread: Range) -> Range:
        likely, least = spread.likely * centre, by.least_spread * abs(spread.likely) * centre
        below = max((spread.likely - spread.low) * centre * by.width, least)
        above = max((spread.high - spread.likely) * centre * by.width, least)
        return Range(low=min(likely - below, 1), likely=min(likely, 1), high=min(likely + above, 1))

    return tuple(impact.but(reduction=moved(impact.reduction)) for impact in impacts)
