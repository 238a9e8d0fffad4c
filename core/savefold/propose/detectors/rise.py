"""Finds where a figure has stepped up and stayed there, against the same season where there is one."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from statistics import median, median_high
from typing import NamedTuple

from savefold.baseline.series.monthly import MonthBilled
from savefold.baseline.series.months import month_name

YEAR = 12
_FEWEST_BEFORE = 3
_FEWEST_METERS = 5


class Rise(NamedTuple):
    """Its months, each with the earlier month that it is compared with."""

    pairs: Sequence[tuple[int, int]]

    @property
    def since(self) -> str:
        return month_name(self.pairs[0][0])

    @property
    def seasonal(self) -> bool:
        return all((month - earlier) % YEAR == 0 for month, earlier in self.pairs)

    @property
    def against(self) -> str:
        return "the same month of an earlier year" if self.seasonal else "a usual month before"

    @property
    def months(self) -> list[int]:
        return sorted({month for pair in self.pairs for month in pair})


def billed_steadily(
    months: Mapping[int, MonthBilled], figure: Callable[[MonthBilled], float | None]
) -> dict[int, float]:
    """The figure of each month that has one. It is empty unless the latest has, and most since the first."""
    found = {month: value for month, each in months.items() if (value := figure(each)) and value > 0}
    if not found or max(found) < max(months) - 1:
        return {}
    return found if 4 * len(found) >= 3 * sum(month >= min(found) for month in months) else {}


def common_level(meters: Sequence[Mapping[int, float]]) -> dict[int, float]:
    """By month, how far the middle meter's figure stands from its usual one. Empty for a few meters."""
    if len(meters) < _FEWEST_METERS:
        return {}
    relative = defaultdict(list)
    for figures in meters:
        usual = median(figures.values())
        for month, figure in figures.items():
            relative[month].append(figure / usual)
    return {month: median(relative[month]) for month in sorted(relative)}


def lasting_rise(figures: Mapping[int, float], factor: float, fewest: int) -> Rise | None:
    """The longest run of the latest months in which each is `factor` times what it is compared with."""
    months = list(figures)

    def rises(month: int, earlier: int) -> bool:
        return figures[month] >= figures[earlier] * factor - 1e-12

    # Every run ends with the latest month, and most lines are ruled out by that alone.
    lowest = min(figures, key=figures.__getitem__, default=0)
    if not months or not rises(months[-1], _season(figures, months[-1]) or lowest):
        return None
    for length in range(min(YEAR, len(months) - _FEWEST_BEFORE), fewest - 1, -1):
        run, before = months[-length:], months[-length - YEAR : -length]
        usual = median_high((figures[month], month) for month in before)[1]
        highest, pairs = max(figures[month] for month in before), []
        for month in run:
            season = _season(figures, month)
            if not rises(month, season or usual) or not (season or figures[month] > highest):
                break
            pairs.append((month, season or usual))
        else:
            return Rise(pairs)
    return None


def _season(figures: Mapping[int, float], month: int) -> int | None:
    """The same month of the dearer of two years before, as last year alone may have been unusually low."""
    earlier = (each for each in (month - YEAR, month - 2 * YEAR) if each in figures)
    return max(earlier, key=figures.__getitem__, default=None)


def yearly_excess(excess: float, months: int, cost: float) -> tuple[float, str]:
    """The share of a line's yearly cost that so much too much in so many months comes to, with the sum."""
    yearly = excess * YEAR / months
    sum_ = f"{excess:,.2f} / {months} x 12 = {yearly:,.2f} a year"
    if yearly > cost:
        return 1.0, f"{sum_}, which is held to the line's yearly cost"
    return yearly / cost, sum_
