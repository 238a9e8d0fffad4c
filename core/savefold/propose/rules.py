"""Proposes what the catalogue's kinds find."""

from savefold.catalogue.kinds import Catalogue
from savefold.propose.offers import Offers
from savefold.validate.ground import Ground


def propose_by_catalogue(ground: Ground, catalogue: Catalogue, minimum: float) -> Offers:
    return Offers()
