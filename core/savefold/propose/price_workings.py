"""A price forecast in words and citations, so that an estimator can follow it and check it."""

import math
from datetime import date
from statistics import median

import numpy as np
from numpy.typing import NDArray

from savefold.common.words import counted, percent
from savefold.prices.model import FEWEST
from savefold.prices.reference import Forecast
from savefold.validate.measure import Citation

_FEW_OUTCOMES = 100


def workings(forecast: Forecast, currency: str | None) -> str:
    query, unit = forecast.query, forecast.query.line.unit or "unit"
    compared, at = forecast.batch.compared, forecast.at
    rows = forecast.forecaster.history.rows[compared.rows[compared.starts[at] :][: compared.count[at]]]
    dearest, likely, cheapest = (_price(query.price * (1 - share)) for share in forecast.reductions)
    steps = [
        f"The estimate is {_price(query.price)}{f' {currency}' if currency else ''} per {unit}, "
        f"for a quantity of {_quantity(query.quantity)}.",
        _comparables(forecast, rows),
        _reference(forecast, median(rows["price"].tolist())),
        _reduction(forecast),
        f"The forecast is {_price(query.price)} x (1 - {percent(forecast.reductions[1])}) = {likely} "
        f"per {unit}, and four times in five it should be {cheapest} to {dearest}.",
    ]
    return "\n".join(steps)


def _comparables(forecast: Forecast, rows: NDArray[np.void]) -> str:
    prices, quantities, days = (sorted(rows[name].tolist()) for name in ("price", "quantity", "day"))
    first, last = date.fromordinal(days[0]), date.fromordinal(days[-1])
    same = f"item code ({forecast.query.line.code})" if forecast.query.by_code else "description"
    opening = (
        f"The same {same} and unit has {counted(len(prices), 'agreed price')} from "
        f"{counted(len(set(rows['project'].tolist())), 'other project')}, "
        f"dated {first}{f' to {last}' if last != first else ''}"
    )
    if len(prices) < FEWEST:
        pairs = rows[["price", "quantity"]].tolist()
        each = " and ".join(f"{_price(price)} for a quantity of {_quantity(many)}" for price, many in pairs)
        return f"{opening}: {each}. That is thin evidence, so the range is wide."
    return (
        f"{opening}: median {_price(median(prices))}, lowest {_price(prices[0])}, "
        f"highest {_price(prices[-1])}, for a median quantity of {_quantity(median(quantities))}."
    )


def _reference(forecast: Forecast, middle: float) -> str:
    compared, comparables, at = forecast.batch.compared, forecast.forecaster.comparables, forecast.at
    ratio, quantity, age = (
        math.exp(logs[at]) for logs in (compared.reference, compared.for_quantity, compared.for_age)
    )
    reference = forecast.query.price * ratio
    doubling = percent(1 - 2 ** comparables.elasticity[forecast.query.item])
    trend = f"{math.expm1(comparables.trend):+.1%} a year up to {date.fromordinal(comparables.today)}"
    factors = [
        (reference / middle / quantity / age, "recent and like-sized jobs weigh most"),
        (quantity, f"quantity: doubling it takes {doubling} off"),
        (age, f"age: {trend}"),
    ]
    product = "".join(f" x {factor:.3f} ({why})" for factor, why in factors if round(factor, 3) != 1)
    sum_up = f"{_price(middle)}{product} = " if product else ""
    return f"The reference is {sum_up}{_price(reference)}, a gap of {percent(1 - ratio)} below the estimate."


def _reduction(forecast: Forecast) -> str:
    batch, at, likely = forecast.batch, forecast.at, forecast.reductions[1]
    if not batch.calibrated[at]:
        return (
            "This forecast is uncalibrated: the history has no `estimate` beside these prices, so it cannot "
            f"show how much of such a gap closes. The reduction of {percent(likely)} weighs the reference "
            "against the estimate by how well the agreed prices agree with each other."
        )
    outcomes = forecast.forecaster.model.outcomes
    gap, past, size = batch.shares.causes[at].tolist()
    total = gap + past + size
    # The first term takes up the rounding, so that the printed terms add up.
    total, held = (round(total, 3), True) if total > likely + 0.001 else (likely, False)
    return (
        f"From how {counted(outcomes, 'earlier estimate')} turned out"
        f"{', which is few, and from starting values' if outcomes < _FEW_OUTCOMES else ''}, "
        f"the likely reduction is {percent(total - round(past, 3) - round(size, 3))} for the gap "
        f"{_signed(past)} for past estimate error {_signed(size)} for the size of line and project "
        f"= {percent(total)}{f', held to {percent(likely)} to stay within the comparables' if held else ''}."
    )


def citations(forecast: Forecast) -> tuple[Citation, ...]:
    history, cited = forecast.forecaster.history, forecast.batch.cited[forecast.at]
    names = ["file", "row", "project_name", "day", "quantity", "price", "description", "unit"]
    rows = history.rows[names][cited[cited >= 0]].tolist()
    found = []
    for file, row, project, ordinal, quantity, price, text, unit in rows:
        day = date.fromordinal(ordinal).isoformat()
        quote = f"{text}: {_quantity(quantity)} {unit or 'units'} at {_price(price)}, {project}, {day}"
        found.append(
            Citation(
                kind="price",
                file=history.files[file],
                row=row,
                project=project,
                date=day,
                quantity=quantity,
                price=price,
                quote=quote,
            )
        )
    return tuple(found)


def _signed(share: float) -> str:
    return f"{'-' if round(share, 3) < 0 else '+'} {percent(abs(round(share, 3)))}"


def _price(price: float) -> str:
    """Unit prices can be far below a cent."""
    return f"{price:,.{max(2, 2 - math.floor(math.log10(price))) if price > 0 else 2}f}"


def _quantity(quantity: float) -> str:
    return f"{quantity:,.3f}".rstrip("0").rstrip(".") if quantity >= 1 else f"{quantity:.3g}"
