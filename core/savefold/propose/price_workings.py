"""A price forecast in words and citations, so that an estimator can follow it and check it."""

import math
from datetime import date
from statistics import median

import numpy as np

from savefold.catalogue.prices.reference import Forecast
from savefold.common.words import counted, percent
from savefold.validate.measure import Citation

MAX_CITED = 8
_FEW_OUTCOMES = 100


def workings(forecast: Forecast, currency: str | None) -> str:
    query, compared, at = forecast.query, forecast.batch.compared, forecast.at
    rows = forecast.forecaster.history.rows[compared.rows[_span(forecast)]]
    unit, prices, quantities = query.line.unit or "unit", rows["price"].tolist(), rows["quantity"].tolist()
    per = f"{f' {currency}' if currency else ''} per {unit}"
    first, last = (date.fromordinal(day) for day in (rows["day"].min(), rows["day"].max()))
    reference = query.price * math.exp(compared.reference[at])
    low, likely, high = (_price(query.price * (1 - share)) for share in forecast.reductions)
    steps = [
        f"Estimate: {_price(query.price)}{per}, for {_quantity(query.quantity)} {unit}.",
        f"Comparables: {counted(len(prices), 'price')} agreed for the same "
        f"{f'item code ({query.line.code})' if query.by_code else 'description'} and unit in "
        f"{counted(len(set(rows['project'].tolist())), 'other project')}, {_between(str(first), str(last))}. "
        f"Median {_price(median(prices))} ({_between(_price(min(prices)), _price(max(prices)))}), "
        f"for a median quantity of {_quantity(median(quantities))}.",
        f"Reference: {_price(reference)}, which is {percent(1 - reference / query.price)} below the estimate. "
        f"{_adjustment(forecast, median(prices), reference)}",
        _calibration(forecast),
        f"Forecast: {_price(query.price)} x (1 - {percent(forecast.reductions[1])}) = {likely}{per}. "
        f"Eight times in ten the agreed price should lie between {high} and {low}.",
    ]
    return "\n".join(steps)


def _adjustment(forecast: Forecast, middle: float, reference: float) -> str:
    compared, comparables, at = forecast.batch.compared, forecast.forecaster.comparables, forecast.at
    quantity, age = math.exp(compared.for_quantity[at]), math.exp(compared.for_age[at])
    factors = [f"{reference / middle / quantity / age:.3f} for weighting towards recent and like-sized jobs"]
    if round(quantity, 3) != 1:
        doubling = percent(1 - 2 ** comparables.elasticity[forecast.query.item])
        factors.append(f"{quantity:.3f} for quantity (twice as much costs {doubling} less a unit)")
    if round(age, 3) != 1:
        trend = f"{math.expm1(comparables.trend):+.1%} a year, up to {date.fromordinal(comparables.today)}"
        factors.append(f"{age:.3f} for age ({trend})")
    return f"It is the median x {' x '.join(factors)}."


def _calibration(forecast: Forecast) -> str:
    batch, at, likely = forecast.batch, forecast.at, forecast.reductions[1]
    if not batch.calibrated[at]:
        return (
            "This forecast is uncalibrated: the history has no `estimate` beside these prices, so how much "
            f"of such a gap closes is not known. The reduction of {percent(likely)} weighs the reference "
            "against the estimate by how well the comparables agree."
        )
    outcomes = forecast.forecaster.model.outcomes
    gap, past, size = batch.shares.causes[at].tolist()
    terms = f"{percent(gap)} for the gap {_signed(past)} for this item's past estimates {_signed(size)} for line size"
    held = (
        f", held to {percent(likely)} to stay within the comparables"
        if gap + past + size > likely + 6e-4
        else ""
    )
    few = " That is few, so starting values still weigh in." if outcomes < _FEW_OUTCOMES else ""
    return (
        f"Reduction: {terms} = {percent(gap + past + size if held else likely)}{held}. "
        f"Fitted to how {counted(outcomes, 'earlier estimate')} turned out.{few}"
    )


def citations(forecast: Forecast) -> tuple[Citation, ...]:
    """The comparables that weigh most, chosen without a look at their prices."""
    history, compared, span = forecast.forecaster.history, forecast.batch.compared, _span(forecast)
    chosen = compared.rows[span][np.argsort(-compared.weights[span], kind="stable")[:MAX_CITED]]
    names = ["file", "row", "project_name", "day", "quantity", "price", "description"]
    return tuple(
        Citation(
            kind="price",
            file=history.files[file],
            row=row,
            project=project,
            date=date.fromordinal(day).isoformat(),
            quantity=quantity,
            price=price,
            quote=description,
        )
        for file, row, project, day, quantity, price, description in history.rows[chosen][names].tolist()
    )


def _span(forecast: Forecast) -> slice:
    start = int(forecast.batch.compared.starts[forecast.at])
    return slice(start, start + int(forecast.batch.compared.count[forecast.at]))


def _between(low: str, high: str) -> str:
    return f"all {low}" if low == high else f"{low} to {high}"


def _signed(share: float) -> str:
    return f"{'-' if round(share, 3) < 0 else '+'} {percent(abs(share))}"


def _price(price: float) -> str:
    """Unit prices can be far below a cent."""
    return f"{price:,.{max(2, 2 - math.floor(math.log10(price))) if price > 0 else 2}f}"


def _quantity(quantity: float) -> str:
    return f"{quantity:,.3f}".rstrip("0").rstrip(".") if quantity >= 1 else f"{quantity:.3g}"
