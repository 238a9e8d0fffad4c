"""Proposes a lower price where the history says that one is likely, with workings that can be checked."""

import heapq
import math
from collections.abc import Iterator, Sequence
from datetime import date
from statistics import median

import numpy as np
from numpy.typing import NDArray

from savefold.baseline.lines import Line
from savefold.common.problems import Notice
from savefold.common.values import Range
from savefold.common.words import counted, money, percent
from savefold.prices import suggest
from savefold.prices.forecaster import UNLIKE
from savefold.prices.items import wording
from savefold.prices.model import FEWEST
from savefold.prices.reference import KIND, Forecast, PricedLine, PriceReference, is_contracted
from savefold.propose.model.consultation import SuggestedMatch
from savefold.propose.offers import NearMiss, Offers
from savefold.tables.units import normal_unit
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import MAX_GROWTH, Candidate, Citation, Effect, Measure

MAX_NEAR_MISSES = 4
_UNKNOWN_NAMED = 3
_NOTABLE = 10
"""A line without comparables is worth a word where it costs this many times the minimum saving."""
_FEW_OUTCOMES = 100


def propose_by_price(
    evidence: ProjectEvidence, prices: PriceReference, minimum: float, matches: Sequence[SuggestedMatch] = ()
) -> Offers:
    bundle, currency = evidence.bundle, evidence.baseline.currency
    left_out = _files_left_out(prices)
    if not prices.size or KIND in bundle.project.muted:
        return Offers(notices=() if prices.size else (*left_out, *prices.history.notices))
    paid = (line for line in evidence.baseline.lines if line.cost >= minimum and not line.has_stopped)
    asked = (prices.query(line, currency) for line in paid)
    queries = {query.line.id: query for query in asked if query}
    candidates, misses, used = [], [], []
    for forecast in prices.forecasts(bundle, evidence.baseline, list(queries.values())):
        line = queries.pop(forecast.query.line.id).line
        saving, batch = forecast.reductions[1] * line.cost, forecast.batch
        if saving < minimum or not (batch.clear[forecast.at] or batch.unlike[forecast.at]):
            continue
        if obstacle := _obstacle(forecast, evidence, minimum):
            misses.append((saving, _miss(line, obstacle)))
        else:
            candidates.append(_candidate(forecast, evidence))
            used.append(forecast.query)
    largest = [miss for _, miss in heapq.nlargest(MAX_NEAR_MISSES, misses, key=lambda x: (x[0], x[1].lines))]
    unchecked = [
        query
        for query in queries.values()
        if query.line.cost >= _NOTABLE * minimum and not is_contracted(bundle, query.line)
    ]
    by_model = {(match.description, match.unit): match.item for match in matches}
    return Offers(
        unchecked=suggest.suggestions(
            unchecked, prices, currency, prices.place(bundle, evidence.baseline), by_model
        ),
        without_comparables=tuple(query.line.id for query in suggest.largest(unchecked)),
        candidates=tuple(candidates),
        near_misses=(*largest, *_without_history([query.line for query in unchecked], evidence)),
        notices=(
            *left_out,
            *_currency_notices(used, prices, currency),
            *(prices.history.notices if used else ()),
        ),
    )


def _files_left_out(prices: PriceReference) -> tuple[Notice, ...]:
    """Without their names, which may tell of another project."""
    if not (count := len(prices.history.questions)):
        return ()
    message = f"The price history has {counted(count, 'open question')}, and goes without the files in doubt."
    return (Notice(message=f"{message} Answer on the overview, or with `savefold answer shared/prices`."),)


def _title(line: Line) -> str:
    return f"Check the price of {_name(line)}"


def _name(line: Line) -> str:
    return " ".join(line.description.strip("_ ").split())[:200] or line.id[:200]


def _miss(line: Line, reason: str) -> NearMiss:
    return NearMiss(kind=KIND, title=_title(line), reason=reason, lines=(line.id,), per=line.per)


def _obstacle(forecast: Forecast, evidence: ProjectEvidence, minimum: float) -> str:
    line = forecast.query.line
    bounds = evidence.bounds(line)
    if forecast.batch.unlike[forecast.at]:
        return (
            f"Its price is over {UNLIKE} times the highest that was agreed for the item, so it is probably "
            "for other work or in another unit. Check its unit and its decimal mark."
        )
    above = "Its price is above the reference, but"
    if is_contracted(evidence.bundle, line):
        return f"{above} it is contracted already. Keep it in mind for the next tender."
    if bounds.cap == 0 or bounds.cap * line.cost < minimum:
        allowed = f"a reduction of only {percent(bounds.cap)}" if bounds.cap else "no reduction"
        return f"{above} the constraints in {', '.join(bounds.files)} allow {allowed}."
    return ""


def _candidate(forecast: Forecast, evidence: ProjectEvidence) -> Candidate:
    query = forecast.query
    low, likely, high = (max(share, -MAX_GROWTH) for share in forecast.reductions)
    # What an amount has above quantity x price is no part of the price.
    part = min(1.0, round(query.quantity * query.price / float(query.line.amount), 3))
    reduction = Range(low=low, likely=likely, high=high)
    advice = "lower the estimate and use those prices when buying"
    if evidence.bundle.project.stage == "quoted":
        advice = "ask the supplier to meet those prices"
    measure = Measure(
        title=_title(query.line),
        kind=KIND,
        description="Prices agreed elsewhere point to a lower price for this item, at this quantity. Unless "
        f"this job is different, {advice}.",
        effects=(Effect(line=query.line.id, lever="price", reduction=reduction.times(part)),),
    )
    cited = citations(forecast)
    return Candidate(
        measure=measure,
        origin="rule",
        source=cited[0].file,
        basis="project" if forecast.batch.calibrated[forecast.at] else "generic",
        fitted=True,
        workings=workings(forecast, evidence.baseline.currency),
        evidence=cited,
    )


def _without_history(lines: Sequence[Line], evidence: ProjectEvidence) -> Iterator[NearMiss]:
    for per in sorted({line.per for line in lines}):
        some, currency = [line for line in lines if line.per == per], evidence.baseline.currency
        named = heapq.nlargest(_UNKNOWN_NAMED, some, key=lambda line: (line.cost, line.id))
        listed = "; ".join(f"{_name(line)} ({money(line.cost, currency)})" for line in named)
        yield NearMiss(
            kind=KIND,
            title="Prices that could not be checked",
            names=tuple(map(_name, named)),
            reason=f"For {counted(len(some), 'large line')}, costing "
            f"{money(math.fsum(line.cost for line in some), currency)}, the history has too few "
            "prices from other projects with the same item, unit and currency. "
            f"{'The largest: ' if len(some) > len(named) else 'That is: '}{listed}.",
            lines=tuple(line.id for line in named),
            per=per,
        )


def _currency_notices(
    used: Sequence[PricedLine], prices: PriceReference, currency: str | None
) -> Iterator[Notice]:
    for theirs in sorted({prices.history.items[query.item].currency for query in used} - {currency or ""}):
        if theirs:
            message = f"This project states no currency, and was compared with agreed prices in {theirs}."
            yield Notice(message=f"{message} State its `currency` to be sure.")
        else:
            message = f"The price history states no currency, so its prices were taken to be in {currency}."
            yield Notice(message=f"{message} Give it a `currency` column to be sure.")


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
    key = wording(forecast.query.line.description), normal_unit(forecast.query.line.unit)
    if matched := forecast.forecaster.history.matches.get(key):
        same = f"item (as matched in {matched.file})"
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
    names = ["file", "row", "project_name", "day", "quantity", "price", "spelling"]
    rows = history.rows[names][cited[cited >= 0]].tolist()
    found = []
    for file, row, name, ordinal, quantity, price, spelling in rows:
        day, project = date.fromordinal(ordinal).isoformat(), history.project_names[name]
        text, unit, _, _, sheet = history.spellings[spelling]
        quote = f"{text}: {_quantity(quantity)} {unit or 'units'} at {_price(price)}, {project}, {day}"
        quote += f" (sheet {sheet})" if sheet else ""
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
