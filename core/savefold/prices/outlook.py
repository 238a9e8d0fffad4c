"""The outlook: what a whole estimate will be awarded at, with workings that can be followed."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

import numpy as np

from savefold.baseline.lines import Baseline, Line
from savefold.bundle.read import Bundle
from savefold.common.values import Band, Value
from savefold.common.words import counted, money, percent
from savefold.prices.contracts import (
    FEWEST_CONTRACTS,
    HALF_LIFE,
    LEAD,
    LEAST_CHECKED,
    AwardForecasts,
    Cause,
    ContractModel,
    gaps,
    profiles_of,
)
from savefold.prices.reference import Forecast, PriceReference, is_marked_contracted

_AT_RISK_SHOWN, _UNCHECKED_SHOWN = 5, 3


class AwardOutlook(Value):
    """The figures that a project and the portfolio both have."""

    estimate: float
    award: Band | None = None
    chance_over: float | None = None
    """That the award exceeds the estimate. It and `award` are None where the history cannot support them."""
    checked_share: float = 0
    """The share of the estimate in lines that have comparables."""
    awarded: float | None = None
    """The total in `award/`."""
    market_share: float = 0
    """The part of the award's variance that is the market's, and so is shared with other projects."""
    market_date: date | None = None
    """The day up to which the history shows the market. No later movement is in `award`."""


class LineAtRisk(Value):
    line: str
    description: str
    cost: float
    why: str
    could_add: float | None = None
    """What it costs more at its own P90. None for a line that could not be checked."""


class Outlook(AwardOutlook):
    at_risk: tuple[LineAtRisk, ...] = ()
    """The largest lines that look too low, and then the largest that could not be checked."""
    workings: tuple[str, ...] = ()
    """The steps from the estimate to the award, or why there is no forecast."""


class _Estimate:
    """The lines that are still to be agreed, by what the history can say of them."""

    def __init__(
        self, lines: Sequence[Line], bundle: Bundle, baseline: Baseline, prices: PriceReference
    ) -> None:
        self.total = math.fsum(line.cost for line in lines)
        self.fixed = math.fsum(line.cost for line in lines if line.cost < 0 or is_marked_contracted(line))
        costly = [line for line in lines if line.cost > 0 and not is_marked_contracted(line)]
        queries = [query for line in costly if (query := prices.query(line, baseline.currency))]
        self.checked: list[Forecast] = []
        self.gaps: dict[str, float] = {}
        of_batch = np.empty(0)
        for forecast in prices.forecasts(bundle, baseline, queries):
            of_batch = of_batch if forecast.at else gaps(forecast.batch.compared)
            if not math.isnan(gap := float(of_batch[forecast.at])):
                self.checked.append(forecast)
                self.gaps[forecast.query.line.id] = gap
        self.priced = {query.line.id: query for query in queries}
        self.lump_sums = [line for line in costly if line.id not in self.priced]
        self.unchecked = [query.line for query in queries if query.line.id not in self.gaps]
        self.gross = _cost([line for line in lines if line.cost > 0])

    def share(self, lines: Sequence[Line]) -> float:
        """Credits are left out of the whole, so that the shares add up to no more than one."""
        return _cost(lines) / self.gross if lines else 0.0

    def forecast(self, model: ContractModel) -> AwardForecasts:
        cost = np.array([query.line.cost for query in self.priced.values()])
        item = np.array([query.item for query in self.priced.values()])
        gap = np.array([self.gaps.get(id, np.nan) for id in self.priced])
        lump_sums = np.array([_cost(self.lump_sums)])
        return model.forecast(profiles_of(np.zeros(cost.size, np.intp), item, cost, gap, lump_sums))


def project_outlook(bundle: Bundle, baseline: Baseline, prices: PriceReference) -> Outlook | None:
    """For the one-off lines that are not paid yet. None where there are none."""
    lines = [line for line in baseline.lines if line.per == "once" and not line.charges]
    if (total := round(_cost(lines), 2)) <= 0:
        return None
    if bundle.project.stage == "quoted":
        return Outlook(estimate=total, workings=("The baseline is a quote, so no award is forecast.",))
    if not prices.size:
        return Outlook(
            estimate=total, workings=("There is no history of agreed prices in `shared/prices/`.",)
        )
    estimate = _Estimate(lines, bundle, baseline, prices)
    checked = estimate.share([forecast.query.line for forecast in estimate.checked])
    outlook = Outlook(estimate=total, checked_share=round(checked, 4), at_risk=tuple(_at_risk(estimate)))
    if checked < LEAST_CHECKED:
        lack = f"The history has prices for {percent(checked)} of the estimate, and a forecast needs"
        return outlook.but(workings=(f"{lack} {percent(LEAST_CHECKED)}.",))
    items = prices.history.items
    currency = Counter(items[forecast.query.item].currency for forecast in estimate.checked).most_common(1)[
        0
    ][0]
    forecaster = prices.forecaster(bundle, baseline)
    count, model = forecaster.contract_model(currency, without=prices.place(bundle, baseline))
    if model is None:
        lack = f"The history has {counted(count, 'other contract')} with both an estimate and an award"
        return outlook.but(workings=(f"{lack}, and a forecast needs {FEWEST_CONTRACTS}.",))
    found = estimate.forecast(model)
    p10, p50, p90 = (estimate.fixed + (total - estimate.fixed) * math.exp(ratio[0]) for ratio in found[:3])
    award = Band(p10=round(p10, 2), p50=round(p50, 2), p90=round(p90, 2))
    return outlook.but(
        award=award,
        chance_over=round(float(found.chance_over[0]), 3),
        market_share=round(float(found.market_share[0]), 3),
        market_date=date.fromordinal(model.last),
        workings=tuple(_workings(estimate, model, found, award, baseline.currency)),
    )


def _cost(lines: Sequence[Line]) -> float:
    return math.fsum(line.cost for line in lines)


def _over_reference(forecast: Forecast) -> float:
    """The reference as a multiple of the estimated price."""
    return math.exp(forecast.batch.compared.reference[forecast.at])


def _at_risk(estimate: _Estimate) -> Iterator[LineAtRisk]:
    def entry(line: Line, why: str, could_add: float | None = None) -> LineAtRisk:
        name = " ".join(line.description.strip("_ ").split())[:200]
        return LineAtRisk(line=line.id, description=name, cost=line.cost, why=why, could_add=could_add)

    def overrun(forecast: Forecast) -> float:
        return round(-forecast.reductions[0] * forecast.query.line.cost, 2)

    low = (each for each in estimate.checked if _over_reference(each) > 1.02 and overrun(each) > 0)
    for each in heapq.nlargest(_AT_RISK_SHOWN, low, key=lambda each: (overrun(each), each.query.line.id)):
        prices = counted(int(each.batch.compared.count[each.at]), "agreed price")
        why = f"The reference from {prices} is {percent(round(_over_reference(each) - 1, 2))} higher"
        yield entry(each.query.line, why, overrun(each))
    others = (*estimate.unchecked, *estimate.lump_sums)
    for line in heapq.nlargest(_UNCHECKED_SHOWN, others, key=lambda line: (line.cost, line.id)):
        yield entry(line, "No comparable prices" if line.id in estimate.priced else "A lump sum")


def _workings(
    estimate: _Estimate, model: ContractModel, found: AwardForecasts, award: Band, currency: str | None
) -> Iterator[str]:
    moves = [each.query.line.cost * (_over_reference(each) - 1) for each in estimate.checked]
    high, low = [-move for move in moves if move < 0], [move for move in moves if move > 0]
    first, last = date.fromordinal(model.contracts.day.min()), date.fromordinal(model.last)
    letting = date.fromordinal(min(model.last + LEAD, date.max.toordinal()))
    reasons: dict[Cause, str] = {
        "usual": "the usual award over the estimate, in "
        f"{counted(model.contracts.day.size, 'other contract')} of {first} to {last}",
        "prices": f"its prices, against the usual estimate's: {counted(len(high), 'line')} above the "
        f"reference by {money(math.fsum(high))} in all, and {len(low):,} below it by {money(math.fsum(low))}",
        "size": f"its size, and its {counted(len(estimate.priced), 'line')} with a unit price",
        "lump_sums": f"its lump sums, {percent(estimate.share(estimate.lump_sums))} of it",
        "unchecked": f"its lines without comparables, {percent(estimate.share(estimate.unchecked))} of it",
        "like_work": "how contracts with the same main items have lately come in, beyond all that",
        "season": f"the time of year, for a letting around {letting}",
        "market": f"the market up to {last}: the trend of awards against estimates, and how the newest "
        f"contracts departed from it, with their weight halving every {HALF_LIFE} days",
    }
    running = estimate.total - estimate.fixed
    agreed = f" Of that, {money(estimate.fixed)} is contracted or credited, and is added back unchanged."
    yield f"The estimate is {money(estimate.total, currency)}.{agreed if estimate.fixed else ''}"
    for cause, reason in reasons.items():
        factor = math.exp(found.causes[cause][0])
        running *= factor
        if round(factor, 4) != 1:
            yield f"Times {factor:.4f} for {reason}. That gives {money(running)}."
    down, up = (math.exp(side[0] - found.likely[0]) for side in (found.low, found.high))
    yield (
        f"The likely award is {money(award.p50, currency)}. On earlier contracts like it, "
        f"four awards in five fell between {down:.3f} and {up:.3f} times such a forecast, which gives "
        f"{money(award.p10)} to {money(award.p90)}."
    )
    yield "This is for a letting within three months of the newest contract. No later inflation is added."
