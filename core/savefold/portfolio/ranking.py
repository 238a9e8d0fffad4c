"""One ranking of all projects' proposals, with every chance of approval from the same verdicts."""

import heapq
from collections.abc import Iterable

from savefold.learn.acceptance import Experience, Predictor, Traits
from savefold.portfolio.overview import LISTED, Opportunity


def ranked(
    offers: Iterable[tuple[Opportunity, Experience | None]], currency: str | None
) -> list[Opportunity]:
    """The best by chance x net value. `offers` come by falling net value, each with its project's experience.

    Without one, as with learning switched off, the chance is even.
    """
    predictors: dict[str, Predictor] = {}
    best: list[tuple[float, int, float, bool, Opportunity]] = []
    for place, (offer, experience) in enumerate(offers):
        if len(best) == LISTED and offer.net_value.p50 <= best[0][0]:
            break  # Even a sure approval would not bring this one in, nor any after it.
        chance, supported = 0.5, False
        if experience:
            judged = offer.project if experience.own else ""  # Projects without verdicts all learn the same.
            if judged not in predictors:
                predictors[judged] = Predictor(experience, currency or "")
            saving = offer.saving
            traits = Traits.of(offer.kind, currency, saving.p50, offer.implementation_cost, saving.per)
            chance = round(predictors[judged].terms(traits).chance, 4)
            supported = experience.supports(traits.kind)
        add = heapq.heappushpop if len(best) == LISTED else heapq.heappush
        add(best, (chance * offer.net_value.p50, -place, chance, supported, offer))
    return [
        offer.but(acceptance=chance, chance_supported=supported)
        for _, _, chance, supported, offer in sorted(best, reverse=True)
    ]
