"""How far a price falls from its estimate, learnt from the history's own estimates.

The starting point weighs the estimate and the reference by their precision. Ridge regressions then correct it
and its band as far as the outcomes bear out, so a short history changes little and one new row changes less.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from savefold.catalogue.prices.comparables import Comparison
from savefold.catalogue.prices.history import Floats

ESTIMATE_ERROR = 0.3
"""The log spread assumed of an estimate until the history shows better."""

_Z90 = 1.2816
_WORST = -2.0
"""Outcomes count up to three times the estimate, so that one wild bid does not steer the fit."""
_LATER = 1.06
"""Later prices stray further than those that were fitted. Set by replaying a history in date order."""

# What each correction is made of, and how large it may be expected to be. The order is that of `_Inputs`.
_CAUSES = np.array([0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2])
_CENTRE_PRIOR = np.array([0.3, 0.3, 0.3, 0.3, 0.05, 0.15, 0.15, 0.1, 0.02, 0.02, 0.04])
_WIDTH_PRIOR = np.array([0.3, 0.3, 0.3, 0.3, 0.2, 0.2, 0.15, 0.02, 0.04, 0.04, 0.04])


class Shares(NamedTuple):
    """Reductions of the price, one for each line."""

    low: Floats
    likely: Floats
    high: Floats
    causes: Floats
    """Three columns that add up to `likely` before it is held at the reference: gap, past estimates, size."""


class _Inputs(NamedTuple):
    start: Floats
    spread: Floats
    centre: Floats
    width: Floats


@dataclass(frozen=True)
class Model:
    outcomes: int = 0
    seen: Floats | None = None
    """The lowest, middle and highest of each measure among the fitted lines. Nothing is extrapolated."""
    centre: Floats | None = None
    sides: Floats | None = None

    def shares(self, compared: Comparison, size: Floats, price: Floats) -> Shares:
        inputs = _inputs(_measures(compared, size, price), compared, self.seen)
        causes = np.zeros((price.size, 3))
        if self.centre is not None:
            causes = (inputs.centre * self.centre) @ np.eye(3)[_CAUSES]
        causes[:, 0] += inputs.start
        likely = _held(causes.sum(axis=1), compared)
        sides = _starting_sides(likely, inputs.spread)
        if self.sides is not None:
            sides = np.maximum(_LATER * (sides + self.sides @ inputs.width.T), 0.4 * sides)
        below, above = np.maximum(sides, 0.01)
        return Shares(likely - below, likely, np.minimum(likely + above, 0.98 + 0.02 * likely), causes)


def fit(compared: Comparison, size: Floats, price: Floats, agreed: Floats) -> Model:
    """`price` is what was estimated, and `size` the log of the line's amount over the usual amount."""
    if not price.size:
        return Model()
    measures = _measures(compared, size, price)
    seen = np.percentile(measures, (0.5, 50, 99.5), axis=1)
    inputs, outcome = _inputs(measures, compared, seen), np.maximum(1 - agreed / price, _WORST)
    # Large lines hold the money, so they count for more.
    weights = np.exp(np.clip(size - size.mean(), -4, 4) / 2)
    # Huber's loss lands between the median and the mean, so that forecasts also add up to their outcomes.
    centre = _regress(inputs.centre, outcome - inputs.start, weights / weights.mean(), _CENTRE_PRIOR, _huber)
    likely = _held(inputs.start + inputs.centre @ centre, compared)
    # The band is fitted where it is used: on the lines with the most to save.
    worth = np.maximum(likely, 0) * np.exp(size) * (compared.reference < 0)
    weights = np.minimum(worth / (np.percentile(worth, 85) + 1e-12), 1)
    below, above = _starting_sides(likely, inputs.spread)
    misses = likely - outcome - below, outcome - likely - above
    sides = [_regress(inputs.width, miss, weights, _WIDTH_PRIOR, _ninetieth) for miss in misses]
    return Model(price.size, seen, centre, np.stack(sides))


def _measures(compared: Comparison, size: Floats, price: Floats) -> Floats:
    digits = price / 10 ** np.floor(np.log10(price) - 1 + 1e-9)
    is_round = (np.abs(digits - np.round(digits)) < 1e-6) | (price % 5 == 0)
    gap, past_gap = (1 - np.exp(np.minimum(x, 0.5)) for x in (compared.reference, compared.past_estimate))
    rest = -compared.past_error, compared.error_scatter, compared.scatter, compared.larger, size, is_round
    return np.stack((gap, past_gap, *rest))


def _inputs(measures: Floats, compared: Comparison, seen: Floats | None) -> _Inputs:
    trust = ESTIMATE_ERROR**2 / (ESTIMATE_ERROR**2 + compared.doubt**2)
    start = 1 - np.exp(np.minimum(compared.reference, 0.5) * trust)
    if seen is not None:
        measures = np.clip(measures, seen[0][:, None], seen[2][:, None])
        measures[3:] -= seen[1][3:, None]
    gap, past_gap, error, error_scatter, scatter, larger, size, is_round = measures
    backing, over, one = compared.weight / (compared.weight + 2), np.maximum(gap, 0), np.ones(gap.size)
    gaps = [1 - (1 - gap) ** trust, over, over * backing, gap * np.abs(gap) * backing]
    centre = [*gaps, gap * backing * size, past_gap, error, error_scatter, larger, size, one]
    width = [*gaps, scatter, error_scatter, past_gap, size, is_round, 1 - backing, one]
    return _Inputs(start, np.sqrt(trust) * compared.doubt, np.stack(centre, 1), np.stack(width, 1))


def _held(likely: Floats, compared: Comparison) -> Floats:
    """No forecast goes below the reference, nor below every price that was ever agreed."""
    return np.minimum(likely, 1 - np.exp(np.minimum(np.maximum(compared.reference, compared.cheapest), 0.5)))


def _starting_sides(likely: Floats, spread: Floats) -> Floats:
    return (1 - likely) * np.stack((np.expm1(_Z90 * spread), -np.expm1(-_Z90 * spread)))


def _huber(miss: Floats) -> Floats:
    return 4 / np.maximum(np.abs(miss), 0.15)


def _ninetieth(miss: Floats) -> Floats:
    return np.where(miss > 0, 18.0, 2.0) / np.maximum(np.abs(miss), 0.01)


def _regress(
    inputs: Floats, target: Floats, weights: Floats, prior: Floats, loss: Callable[[Floats], Floats]
) -> Floats:
    """Iteratively reweighted ridge regression. `loss` gives each miss its precision."""
    found, ridge = np.zeros(prior.size), np.diag(prior**-2.0)
    for _ in range(40):
        weighted = inputs.T * (weights * loss(target - inputs @ found))
        found = np.asarray(np.linalg.solve(weighted @ inputs + ridge, weighted @ target), np.float64)
    return found
