"""What a line's later months would have cost without a measure, and how far off that may be."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Literal, NamedTuple

from savefold.baseline.series.months import month_name

YEAR = 12
RECENT = 3
_STEP = 1.2
"""Where each recent month stands so far from its like a year before, the year before is scaled to them."""
_ERRORS = 2
"""A saving must be so many standard errors to be told from chance."""
_ERRORS_OF_FEW = {1: 6.3, 2: 2.9, 3: 2.4}
"""Student's t at 95%, by degrees of freedom."""
_LASTING = 0.5
"""The part of the variance that more months do not average out, as with a mild year or a new tenant."""
_FIXED = 0.01
"""A cost that scatters less than this share has no season."""
_STEADY = 0.1
"""Nor has one that scatters less than this both before and after the approval."""
_BEYOND_FORECAST = 2
"""Unless it falls by so many times the forecast, as from a level winter to a level summer."""
_NARROWEST = 0.1
"""Later bills narrow the scatter of a single year to this share of it at most."""

Pairs = Sequence[tuple[float, float]]
"""Bills, each with what was expected of it."""


class Expected(NamedTuple):
    by_month: Mapping[int, float]
    yearly: float
    heading: str
    how: str
    scatter: float | None
    """The share by which one bill may miss by chance. None where the earlier bills cannot show it."""
    season: Literal["allowed for", "in the scatter", "unseen"] = "allowed for"
    """Unless it is allowed for, the earlier bills alone cannot part it from chance."""
    year_before: Mapping[int, float] = {}
    """Where `by_month` is scaled: what those months really cost."""

    def chance(self, later: Pairs, waited: int, step: int, forecast: float) -> float | None:
        """The share by which the months after the `waited` ones together may miss.

        Each is as billed and as expected. `forecast` is the share that was to be saved.
        """
        scatter, counted = self.scatter, later[waited:]
        # The months of waiting count here, or level ones would have been picked.
        since = _scatter_at_levels(later) if step == 1 else None
        if scatter and self.season == "unseen":
            billed, expected = map(math.fsum, zip(*counted, strict=True))
            if since is None or billed < expected * (1 - _BEYOND_FORECAST * forecast):
                return None
            # These bills only have to confirm the earlier scatter, so that being few is no fault in them.
            scatter = max(scatter, since * _ERRORS / _errors(len(later) - 1))
            scatter = scatter if scatter < _STEADY else None
        elif scatter and self.season == "in the scatter" and since is not None and len(later) >= RECENT:
            # What lasts does not show from one later month to the next.
            scatter = min(scatter, max(since / math.sqrt(1 - _LASTING), scatter * _NARROWEST))
        return scatter and scatter * math.sqrt(_LASTING + (1 - _LASTING) / (len(counted) // step))


def expected_of(
    before: Mapping[int, float], later: Sequence[int], step: int, risen: int, metered: bool
) -> Expected | None:
    """With `risen`, only so many of the last months show what is being paid."""
    months = list(before)[-YEAR:]
    months = months[next((at for at, month in enumerate(months) if before[month]), len(months)) :]
    if not months:
        return None
    recent = months[-(risen or RECENT) :]
    season = {month: month - YEAR * math.ceil((month - months[-1]) / YEAR) for month in later}
    now, then = ([before.get(month - back, 0) for month in recent] for back in (0, YEAR))
    scatter = _scatter_of_bills([before[month] for month in months], step, risen)
    if step == 1 and set(season.values()) <= set(months) and (not risen or all(then)):
        ratios = [new / old for new, old in zip(now, then, strict=True)] if min(then) > 0 else [1.0]
        stepped = bool(risen) or min(ratios) > _STEP or max(ratios) < 1 / _STEP
        pairs = [(before[month], before[month - YEAR]) for month in months if before.get(month - YEAR)]
        if compared := len(pairs) >= RECENT:
            scatter = _scatter_around_rise(pairs, risen) if risen else _scatter(pairs, len(pairs))
        factor = sum(now) / sum(then) if stepped and any(now) else None
        levelled = _at_new_level(before, months, factor) if factor else before
        by_month = {month: levelled[season[month]] for month in later}
        yearly = fmean(levelled[month] for month in months) * YEAR
        how, billed = "the same months before the approval", {at: before[season[at]] for at in later}
        found = Expected(
            by_month,
            yearly,
            "Same month before",
            how,
            scatter,
            "allowed for" if compared else "in the scatter",
        )
        if by_month == billed:
            return found
        how += f", with those from before the cost moved taken {factor:.4f} times"
        return found._replace(heading="Before, scaled", how=how, year_before=billed)
    # A few months say nothing of how far a meter falls in another season, and a rise may be its winter.
    seen = set(recent) <= set(season.values()) if risen else len(months) + step > YEAR
    unseen = metered and (scatter or 0) > _FIXED and not seen
    months = recent if risen else months
    # The months that the first bill paid for came before it.
    mean = math.fsum(before[month] for month in months) / (math.ceil(len(months) / step) * step)
    span = " to ".join(dict.fromkeys(map(month_name, (months[0], months[-1]))))
    how = f"the usual month of {span}, with no regard to the season"
    heading = "After the rise" if risen else "Usual before"
    by_month = dict.fromkeys(later, mean)
    return Expected(by_month, mean * YEAR, heading, how, scatter, "unseen" if unseen else "allowed for")


def at_risen_price(
    before: Mapping[int, float], later: Sequence[int], used: Mapping[int, float]
) -> Expected | None:
    """What was used, at the price that had been reached. Using less does not undo a rise in price."""
    prices = {month: amount / used[month] for month, amount in before.items() if used[month]}
    if not (price := expected_of(prices, later, step=1, risen=1, metered=False)):
        return None
    by_month = {month: price.by_month[month] * used[month] for month in later}
    yearly = price.yearly * fmean(used[month] for month in list(before)[-YEAR:])
    how = "what was used in them, at the price that had been reached"
    return Expected(by_month, yearly, "At the risen price", how, price.scatter)


def _at_new_level(before: Mapping[int, float], months: Sequence[int], factor: float) -> dict[int, float]:
    """The months since the step stand at the new level already."""
    levelled, since_step = {}, True
    for month in reversed(months):
        old = before.get(month - YEAR) or before[months[-1]] / factor
        since_step = since_step and abs(before[month] - old * factor) <= abs(before[month] - old)
        levelled[month] = before[month] * (1 if since_step else factor)
    return levelled


def _scatter_of_bills(amounts: Sequence[float], step: int, risen: int) -> float | None:
    bills = [math.fsum(amounts[at : at + step]) for at in range(0, len(amounts), step)]
    pairs = [(bill, fmean(bills)) for bill in bills]
    return _scatter_around_rise(pairs, math.ceil(risen / step)) if risen else _scatter_at_levels(pairs)


def _scatter_around_rise(pairs: Pairs, risen: int) -> float | None:
    """The rise is no scatter. It began where two levels fit best, at least `risen` bills ago."""
    starts = range(1, len(pairs) - risen + 1)
    fits = [_scatter_at_levels(pairs), *(_scatter_at_levels(pairs[:at], pairs[at:]) for at in starts)]
    return min((fit for fit in fits if fit is not None), default=None)


def _scatter_at_levels(*stretches: Pairs) -> float | None:
    """How far bills miss once what was expected is scaled to the level of their own stretch."""
    pairs = []
    for stretch in stretches:
        billed, expected = map(math.fsum, zip(*stretch, strict=True))
        pairs += [(new, old * billed / (expected or 1)) for new, old in stretch]
    return _scatter(pairs, len(pairs) - len(stretches))


def _scatter(pairs: Pairs, freedom: int) -> float | None:
    size = math.fsum(((billed + expected) / 2) ** 2 for billed, expected in pairs) / len(pairs)
    if not freedom or not size:
        return None
    deviation = math.sqrt(math.fsum((billed - expected) ** 2 for billed, expected in pairs) / freedom)
    return _errors(freedom) * deviation / math.sqrt(size)


def _errors(freedom: int) -> float:
    return _ERRORS_OF_FEW.get(freedom, _ERRORS)
