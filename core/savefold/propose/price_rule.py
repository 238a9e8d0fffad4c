"""Proposes a lower price where the history says that one is likely."""

from savefold.catalogue.prices.reference import PriceReference
from savefold.propose.offers import Offers
from savefold.validate.ground import Ground


def propose_by_price(ground: Ground, prices: PriceReference, minimum: float) -> Offers:
    return Offers()
