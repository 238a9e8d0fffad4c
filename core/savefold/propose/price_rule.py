"""Proposes a lower price where the history says that one is likely."""

from savefold.catalogue.prices.reference import KIND, PriceReference
from savefold.common.values import Range
from savefold.propose.offers import Offers
from savefold.validate.ground import Ground
from savefold.validate.measure import Candidate, Citation, Effect, Measure


def propose_by_price(ground: Ground, prices: PriceReference, minimum: float) -> Offers:
    if ground.bundle.project.stage == "contracted":
        return Offers()
    candidates = []
    for line in ground.baseline.lines:
        shares = prices.reductions(ground.bundle.name, line)
        if shares and shares[1] > 0 and shares[1] * line.cost >= minimum:
            reduction = Range(low=shares[0], likely=shares[1], high=shares[2])
            found = prices.comparables(ground.bundle.name, line)
            effect = Effect(line=line.id, lever="price", reduction=reduction)
            candidates.append(
                Candidate(
                    measure=Measure(
                        title=f"Check the price of {line.description}", kind=KIND, effects=(effect,)
                    ),
                    origin="rule",
                    fitted=True,
                    workings=f"Down to the median of {len(found)} agreed prices (uncalibrated).",
                    evidence=tuple(
                        Citation(kind="price", file=file, row=row, project=project, price=price)
                        for price, file, row, project in found[-8:]
                    ),
                )
            )
    return Offers(tuple(candidates))
