"""Proposes a lower price where the history says that one is likely."""

import heapq
import math
from collections.abc import Iterator, Sequence

from savefold.baseline.lines import Line
from savefold.common.problems import Notice
from savefold.common.values import Range
from savefold.common.words import counted, money, percent
from savefold.prices.forecaster import UNLIKE
from savefold.prices.reference import KIND, Forecast, PricedLine, PriceReference, is_contracted
from savefold.propose.offers import NearMiss, Offers
from savefold.propose.price_workings import citations, workings
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import MAX_GROWTH, Candidate, Effect, Measure

MAX_NEAR_MISSES = 4
_UNKNOWN_NAMED = 3
_NOTABLE = 10
"""A line without comparables is worth a word where it costs this many times the minimum saving."""


def propose_by_price(evidence: ProjectEvidence, prices: PriceReference, minimum: float) -> Offers:
    bundle, currency = evidence.bundle, evidence.baseline.currency
    if not prices.size or KIND in bundle.project.muted:
        return Offers(notices=() if prices.size else prices.history.notices)
    asked = (prices.query(line, currency) for line in evidence.baseline.lines if line.cost >= minimum)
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
    return Offers(
        candidates=tuple(candidates),
        near_misses=(*largest, *_without_history(list(queries.values()), evidence, minimum)),
        notices=(*_currency_notices(used, prices, currency), *(prices.history.notices if used else ())),
    )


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
    measure = Measure(
        title=_title(query.line),
        kind=KIND,
        description="Prices agreed elsewhere point to a lower price for this item, at this quantity. Unless "
        "this job is different, lower the estimate and use those prices when buying.",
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


def _without_history(
    queries: Sequence[PricedLine], evidence: ProjectEvidence, minimum: float
) -> Iterator[NearMiss]:
    lines = [x.line for x in queries if x.line.cost >= _NOTABLE * minimum]
    lines = [line for line in lines if not is_contracted(evidence.bundle, line)]
    for per in sorted({line.per for line in lines}):
        some, currency = [line for line in lines if line.per == per], evidence.baseline.currency
        named = heapq.nlargest(_UNKNOWN_NAMED, some, key=lambda line: (line.cost, line.id))
        listed = "; ".join(f"{_name(line)} ({money(line.cost, currency)})" for line in named)
        yield NearMiss(
            kind=KIND,
            title="Prices that could not be checked",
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
