"""How far a price falls from its estimate, learnt from the history's own estimates.

The starting point weighs the estimate and the reference by their precision. Ridge regressions then correct it
and its band as far as the outcomes bear out, so a short history changes little and one new row changes less.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from savefold.prices.comparables import ComparablePrices
from savefold.prices.history import Flags, Floats, Ints

FEWEST = 3
"""Fewer comparables than this are thin evidence."""
ESTIMATE_ERROR = 0.4
"""The log spread assumed of an estimate until the history shows better."""

_Z90 = 1.2816
_WORST = -2.0
"""Outcomes count up to three times the estimate, so that one wild bid does not steer the fit."""
_CAUTION, _WIDENING = 0.95, 1.08
"""Later lines save less, and stray further, than the fitted ones. Set by replaying a history."""
_HUBER = 0.4
"""Misses up to this share of the estimate count squared, and larger ones by their size."""
_GUESS = 1.3
"""How much of the distrusted part of a gap goes into the starting range."""

_RATIO_CAP = 0.5
"""A reference above the estimate counts up to this log ratio."""
_HALF_BACKED = 2
"""Comparables of this weight give a gap half of its full backing."""
_NARROWEST, _LEAST_SIDE = 0.4, 0.01
"""Outcomes narrow a side of the band to no less than this part of its start, and this share of the price."""
_SEEN = (0.5, 50, 99.5)
_FULL_WEIGHT_FROM = 85
"""The percentile of worth from which a line counts in full towards the band."""
_HUBER_PRECISION = 25
_BEYOND, _WITHIN = 18.0, 2.0
"""The pinball loss: a miss beyond a side weighs nine times one within it, which puts the side at P90."""
_ROUNDS = 40

_GAP, _PAST, _SIZE = range(3)


class _Feature(NamedTuple):
    """How large its coefficient may be expected to be, in each regression that it is part of."""

    centre: float | None = None
    width: float | None = None
    cause: int = _GAP
    """The term of the workings that it counts under."""


_FEATURES = {
    "trusted_gap": _Feature(centre=0.3, width=0.3),
    "gap_above": _Feature(centre=0.3, width=0.3),
    "backed_gap_above": _Feature(centre=0.3, width=0.3),
    "backed_gap_squared": _Feature(centre=0.3, width=0.3),
    "backed_gap_by_size": _Feature(centre=0.05),
    "scatter": _Feature(width=0.2),
    "past_gap": _Feature(centre=0.15, width=0.15, cause=_PAST),
    "past_error": _Feature(centre=0.15, cause=_PAST),
    "error_scatter": _Feature(centre=0.1, width=0.2, cause=_PAST),
    "job_roundness": _Feature(centre=0.05, cause=_PAST),
    "larger_quantity": _Feature(centre=0.02, cause=_SIZE),
    "size": _Feature(centre=0.02, width=0.02, cause=_SIZE),
    "job_size": _Feature(centre=0.02, width=0.02, cause=_SIZE),
    "round_price": _Feature(width=0.04),
    "thin_backing": _Feature(width=0.04),
    "constant": _Feature(centre=0.04, width=0.04, cause=_SIZE),
}
_CENTRE_PRIOR = np.array([feature.centre for feature in _FEATURES.values() if feature.centre])
_WIDTH_PRIOR = np.array([feature.width for feature in _FEATURES.values() if feature.width])
_CAUSES = [feature.cause for feature in _FEATURES.values() if feature.centre]


class Reductions(NamedTuple):
    """Reductions of the price, one for each line."""

    low: Floats
    likely: Floats
    high: Floats
    causes: Floats
    """Three columns that add up to `likely` before it is held at the reference: gap, past estimates, size."""


class ComparedLines(NamedTuple):
    """What is known of lines before their prices are agreed."""

    compared: ComparablePrices
    price: Floats
    size: Floats
    """The log of the line's amount over the history's usual amount."""
    job_size: Floats
    job_roundness: Floats


class _Inputs(NamedTuple):
    start: Floats
    spread: Floats
    unseen: Flags
    centre: Floats
    width: Floats


@dataclass(frozen=True)
class PriceModel:
    outcomes: int = 0
    seen: Floats | None = None
    """The lowest, middle and highest of each measure among the fitted lines. Nothing is extrapolated."""
    centre: Floats | None = None
    sides: Floats | None = None
    thin_outcomes: int = 0
    """How many of the outcomes had fewer than `FEWEST` comparables."""

    def shares(self, lines: ComparedLines) -> Reductions:
        inputs = _inputs(_measures(lines), lines.compared, self.seen)
        causes = _causes(inputs, self.centre)
        likely = _held(causes.sum(axis=1), lines.compared)
        sides = _starting_sides(likely, inputs.spread)
        if self.sides is not None:
            fitted = np.maximum(_WIDENING * (sides + self.sides @ inputs.width.T), _NARROWEST * sides)
            # Outcomes say little of a gap wider than any of theirs, so there the starting range holds too.
            sides[1] += np.maximum(inputs.start - likely, 0)
            sides = np.where(inputs.unseen, np.maximum(sides, fitted), fitted)
        below, above = np.maximum(sides, _LEAST_SIDE)
        return Reductions(likely - below, likely, np.minimum(likely + above, 0.98 + 0.02 * likely), causes)


def fit(lines: ComparedLines, agreed: Floats) -> PriceModel:
    compared, price, size = lines[:3]
    if not price.size:
        return PriceModel()
    measures = _measures(lines)
    seen = np.percentile(measures, _SEEN, axis=1)
    inputs, outcome = _inputs(measures, compared, seen), np.maximum(1 - agreed / price, _WORST)
    # Large lines hold the money, so they count for more.
    weights = np.exp(np.clip(size - size.mean(), -4, 4) / 2)
    # Huber's loss lands between the median and the mean, so that forecasts also add up to their outcomes.
    centre = regress(inputs.centre, outcome - inputs.start, weights / weights.mean(), _CENTRE_PRIOR, _huber)
    likely = _held(_causes(inputs, centre).sum(axis=1), compared)
    # The band is fitted where it is used: on the lines with the most to save.
    worth = np.maximum(likely, 0) * np.exp(size) * (compared.reference < 0)
    weights = np.minimum(worth / (np.percentile(worth, _FULL_WEIGHT_FROM) + 1e-12), 1)
    below, above = _starting_sides(likely, inputs.spread)
    misses = likely - outcome - below, outcome - likely - above
    sides = [regress(inputs.width, miss, weights, _WIDTH_PRIOR, _ninetieth) for miss in misses]
    return PriceModel(price.size, seen, centre, np.stack(sides), int((compared.count < FEWEST).sum()))


def trust_in(compared: ComparablePrices) -> Floats:
    """The reference's weight against the estimate, by their precision."""
    return ESTIMATE_ERROR**2 / (ESTIMATE_ERROR**2 + compared.doubt**2)


def jobs(project: Ints, quantity: Floats, price: Floats) -> Floats:
    """Each project's log cost and its share of round prices, which is a sign of rough estimating.

    Both are coarse, so that editing one line seldom moves the forecast for another.
    """
    cost = np.bincount(project, quantity * price) + 1e-300
    rough = (np.bincount(project, _is_round(price)) + 2.5) / (np.bincount(project) + 5)
    return np.stack((np.round(np.log2(cost)) * np.log(2), np.round(rough * 5) / 5), axis=1)


def _is_round(price: Floats) -> Flags:
    digits = price / 10 ** np.floor(np.log10(price) - 1 + 1e-9)
    return np.asarray((np.abs(digits - np.round(digits)) < 1e-6) | (price % 5 == 0))


def _measures(lines: ComparedLines) -> Floats:
    compared = lines.compared
    gap, past_gap = (
        1 - np.exp(np.minimum(x, _RATIO_CAP)) for x in (compared.reference, compared.past_estimate)
    )
    item = -compared.past_error, compared.error_scatter, compared.scatter, compared.larger
    return np.stack((gap, past_gap, *item, _is_round(lines.price), *lines[2:]))


def _causes(inputs: _Inputs, centre: Floats | None) -> Floats:
    start: Floats = inputs.start[:, None] * np.eye(3)[0]
    return start if centre is None else _CAUTION * (start + (inputs.centre * centre) @ np.eye(3)[_CAUSES])


def _inputs(measures: Floats, compared: ComparablePrices, seen: Floats | None) -> _Inputs:
    trust = trust_in(compared)
    start = 1 - np.exp(np.minimum(compared.reference, _RATIO_CAP) * trust)
    unseen = measures[0] > (-np.inf if seen is None else seen[2, 0])
    if seen is not None:
        measures = np.clip(measures, seen[0][:, None], seen[2][:, None])
        measures[3:] -= seen[1][3:, None]
    gap, past_gap, error, error_scatter, scatter, larger, is_round, size, job_size, rough = measures
    backing, above = compared.weight / (compared.weight + _HALF_BACKED), np.maximum(gap, 0)
    values = {
        "trusted_gap": 1 - (1 - gap) ** trust,
        "gap_above": above,
        "backed_gap_above": above * backing,
        "backed_gap_squared": gap * np.abs(gap) * backing,
        "backed_gap_by_size": gap * backing * size,
        "scatter": scatter,
        "past_gap": past_gap,
        "past_error": error,
        "error_scatter": error_scatter,
        "job_roundness": rough,
        "larger_quantity": larger,
        "size": size,
        "job_size": job_size,
        "round_price": is_round,
        "thin_backing": 1 - backing,
        "constant": np.ones(gap.size),
    }
    centre = [values[name] for name, feature in _FEATURES.items() if feature.centre]
    width = [values[name] for name, feature in _FEATURES.items() if feature.width]
    # The wider the gap, the more it matters that the trust in the reference is itself a guess.
    spread = np.hypot(
        np.sqrt(trust) * compared.doubt, _GUESS * np.clip(compared.reference, -1, 0) * (1 - trust)
    )
    return _Inputs(start, spread, unseen, np.stack(centre, 1), np.stack(width, 1))


def _held(likely: Floats, compared: ComparablePrices) -> Floats:
    """No forecast goes below the reference, nor below every price that was ever agreed."""
    floor = np.minimum(np.maximum(compared.reference, compared.cheapest), _RATIO_CAP)
    held: Floats = np.minimum(likely, 1 - np.exp(floor))
    return held


def _starting_sides(likely: Floats, spread: Floats) -> Floats:
    sides: Floats = (1 - likely) * np.stack((np.expm1(_Z90 * spread), -np.expm1(-_Z90 * spread)))
    return sides


def _huber(miss: Floats) -> Floats:
    precision: Floats = _HUBER_PRECISION * _HUBER / np.maximum(np.abs(miss), _HUBER)
    return precision


def _ninetieth(miss: Floats) -> Floats:
    precision: Floats = np.where(miss > 0, _BEYOND, _WITHIN) / np.maximum(np.abs(miss), 0.01)
    return precision


def regress(
    inputs: Floats, target: Floats, weights: Floats, prior: Floats, loss: Callable[[Floats], Floats]
) -> Floats:
    """Iteratively reweighted ridge regression. `loss` gives each miss its precision."""
    found, ridge = np.zeros(prior.size), np.diag(prior**-2.0)
    for _ in range(_ROUNDS):
        weighted = inputs.T * (weights * loss(target - inputs @ found))
        found = np.asarray(np.linalg.solve(weighted @ inputs + ridge, weighted @ target), np.float64)
    return found
