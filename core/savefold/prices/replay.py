"""Replays a history in date order, and scores each forecast against the price that was then agreed."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from savefold.common.values import Value
from savefold.prices.comparables import medians
from savefold.prices.contracts import LEAST_CHECKED, Contracts
from savefold.prices.forecaster import BATCH, Forecaster, before_agreement
from savefold.prices.history import Floats, History

MAX_STEPS = 24
MEDIAN_FEWEST = 5


class PriceScore(Value):
    """Proposed savings against their outcomes. A share is None where there is nothing to take it of."""

    proposals: int
    hit_rate: float | None
    """The share that came in cheaper than the estimate."""
    forecast: float
    came_true: float
    forecast_to_outcome: float | None
    coverage: float | None
    """The share of outcomes inside P10 to P90."""


class AwardScore(Value):
    mean_error: float
    """The mean miss, as a share of the award."""
    within_tenth: float
    coverage: float | None = None
    """The share of awards inside P10 to P90."""
    brier: float
    """The mean squared miss of the chance of exceeding the estimate. Always saying half gives 0.25."""


class ContractScores(Value):
    """Whole awards against the outlook, and against the estimate with the past rate of overruns."""

    contracts: int
    outlook: AwardScore
    engineer: AwardScore


class Awards(NamedTuple):
    """One value for each contract."""

    awarded: Floats
    estimate: Floats
    low: Floats
    likely: Floats
    high: Floats
    chance_over: Floats
    past_rate: Floats


class CurrencyScores(Value):
    currency: str | None
    reference: PriceScore
    median_rule: PriceScore
    whole_contracts: ContractScores | None = None
    """None where no contract had enough earlier ones."""


class Replay(Value):
    rows: int
    estimates: int
    first: date | None
    last: date | None
    steps: int
    results: tuple[CurrencyScores, ...]
    """One for each currency, the one with the most rows first."""


def score(outcome: Floats, likely: Floats, band: tuple[Floats, Floats] | None = None) -> PriceScore:
    """Each argument is a saving in money, one for each proposal."""
    forecast, came_true = float(likely.sum()), float(outcome.sum())
    inside = None if band is None else (band[0] <= outcome) & (outcome <= band[1])
    return PriceScore(
        proposals=outcome.size,
        hit_rate=round(float((outcome > 0).mean()), 4) if outcome.size else None,
        forecast=round(forecast, 2),
        came_true=round(came_true, 2),
        forecast_to_outcome=round(forecast / came_true, 4) if came_true > 0 else None,
        coverage=round(float(inside.mean()), 4) if inside is not None and inside.size else None,
    )


def score_awards(awards: Awards) -> ContractScores:
    awarded, over = awards.awarded, awards.awarded > awards.estimate

    def scored(forecast: Floats, chance: Floats) -> AwardScore:
        miss, brier = np.abs(forecast / awarded - 1), ((chance - over) ** 2).mean()
        return AwardScore(
            mean_error=round(miss.mean(), 4),
            within_tenth=round((miss <= 0.1).mean(), 4),
            brier=round(brier, 4),
        )

    inside = round(float(((awards.low <= awarded) & (awarded <= awards.high)).mean()), 4)
    return ContractScores(
        contracts=awarded.size,
        outlook=scored(awards.likely, awards.chance_over).but(coverage=inside),
        engineer=scored(awards.estimate, awards.past_rate),
    )


def median_savings(history: History, item: NDArray[np.intp], quantity: Floats, price: Floats) -> Floats:
    """The plain rule to beat: down to the median of five or more earlier prices."""
    earlier, items = history.rows, len(history.items)
    enough = np.bincount(earlier["item"], minlength=items) >= MEDIAN_FEWEST
    return np.where(
        enough[item], quantity * (price - medians(earlier["item"], earlier["price"], items)[item]), 0
    )


class _Savings(NamedTuple):
    low: Floats
    likely: Floats
    high: Floats
    by_median: Floats


def replay(history: History, minimum: float | None = None) -> Replay:
    """`minimum` is the smallest saving to propose. By default it is 0.1% of each project's rows."""
    rows = history.rows
    estimated = ~np.isnan(rows["estimate"])
    cost = rows["quantity"] * np.where(estimated, rows["estimate"], rows["price"])
    outcome = cost - rows["quantity"] * rows["price"]
    least = 0.001 * np.bincount(rows["project"], cost)[rows["project"]] if minimum is None else minimum
    savings, periods = _Savings(*np.zeros((4, len(rows)))), list(_periods(rows["day"][estimated]))
    awards = defaultdict[str, list[Awards]](list)
    for start, end in periods:
        within = (rows["day"] >= start) & (rows["day"] < end)
        forecaster = Forecaster(history.where(rows["day"] < start))
        _forecast(history, forecaster, np.flatnonzero(estimated & within), savings)
        for name, found in _awards(forecaster, forecaster.compare_contracts(history, np.flatnonzero(within))):
            awards[name].append(found)
    currency = np.array([item.currency for item in history.items], object)[rows["item"]]
    results = []
    for name in sorted({item.currency for item in history.items}, key=lambda x: (-(currency == x).sum(), x)):
        ours, plain = (
            (currency == name) & (x > 0) & (x >= least) for x in (savings.likely, savings.by_median)
        )
        results.append(
            CurrencyScores(
                currency=name or None,
                reference=score(outcome[ours], savings.likely[ours], (savings.low[ours], savings.high[ours])),
                median_rule=score(outcome[plain], savings.by_median[plain]),
                whole_contracts=score_awards(Awards(*np.hstack(awards[name]))) if name in awards else None,
            )
        )
    first, last = (date.fromordinal(pick(rows["day"])) if len(rows) else None for pick in (np.min, np.max))
    return Replay(
        rows=len(rows),
        estimates=estimated.sum(),
        first=first,
        last=last,
        steps=len(periods),
        results=tuple(results),
    )


def _periods(days: NDArray[np.intp]) -> Iterator[tuple[int, int]]:
    """Each date by itself or, where there are many, periods with about equally many rows."""
    starts = np.unique(days)
    if starts.size > MAX_STEPS:
        starts = np.unique(np.quantile(days, np.arange(MAX_STEPS) / MAX_STEPS, method="lower"))
    return zip(starts.tolist(), [*starts[1:].tolist(), date.max.toordinal() + 1], strict=False)


def _awards(forecaster: Forecaster, later: Contracts) -> Iterator[tuple[str, Awards]]:
    """By currency, for the contracts that a packet would give an outlook."""
    later = later.part(later.profiles.checked_share >= LEAST_CHECKED)
    for currency in np.unique(later.currency).tolist():
        if model := forecaster.contract_model(currency)[1]:
            some = later.part(later.currency == currency)
            found, earlier = model.forecast(some.profiles), model.contracts
            low, likely, high = some.estimate * np.exp(found[:3])
            rate = np.full(likely.size, (earlier.award > earlier.estimate).mean())
            yield currency, Awards(some.award, some.estimate, low, likely, high, found.chance_over, rate)


def _forecast(history: History, forecaster: Forecaster, places: NDArray[np.intp], savings: _Savings) -> None:
    """Fills in the savings at `places`, knowing only the forecaster's part of the history."""
    known, asked = forecaster.history, before_agreement(history, places)
    savings.by_median[places] = median_savings(known, asked.item, asked.quantity, asked.price)
    for first in range(0, places.size, BATCH):
        batch, part = places[first : first + BATCH], asked.part(slice(first, first + BATCH))
        found = forecaster.forecast(part)
        cost = (part.quantity * part.price)[found.enough] * found.clear
        for column, share in zip(savings[:3], found.shares[:3], strict=True):
            column[batch[found.enough]] = cost * share
