"""Who proposes savings. To add a proposer, write its module and enter it in `PROPOSERS`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from savefold.baseline.lines import Line
from savefold.programme.candidates import option_candidates, option_limit
from savefold.propose.detectors.registry import detector_limit, propose_by_detectors
from savefold.propose.divide import divided
from savefold.propose.model.facts import regrounded
from savefold.propose.offers import Offers, ProposerInputs
from savefold.propose.people import propose_by_people
from savefold.propose.price_rule import propose_by_price
from savefold.propose.rules import propose_by_catalogue
from savefold.validate.evidence import KindLimit
from savefold.validate.measure import Lever
from savefold.validate.result import Rejection


class Proposer(NamedTuple):
    propose: Callable[[ProposerInputs], Offers]
    limit: Callable[[ProposerInputs, str, Line, Lever], float | None] | None = None
    """The share of a line that one of its kinds may take, whoever proposes it. None leaves the default."""


def _from_consultation(given: ProposerInputs) -> Offers:
    """The model is paid for apart from runs, so a run takes what it said as data."""
    stored = given.consultation
    return Offers(stored.candidates_on(given.evidence), rejections=stored.rejections) if stored else Offers()


def _by_catalogue(given: ProposerInputs) -> Offers:
    supplied = given.consultation.facts if given.consultation else ()
    found = list(regrounded(supplied, given.evidence, given.catalogue))
    read = [each for each in found if not isinstance(each, Rejection)]
    lapsed = Offers(rejections=tuple(each for each in found if isinstance(each, Rejection)))
    return propose_by_catalogue(given.evidence, given.catalogue, given.minimum, given.cover, read) + lapsed


def _by_price(given: ProposerInputs) -> Offers:
    matches = given.consultation.matches if given.consultation else ()
    return propose_by_price(given.evidence, given.prices, given.minimum, matches)


PROPOSERS: dict[str, Proposer] = {
    "people": Proposer(
        lambda given: propose_by_people(given.evidence.bundle, given.evidence.lineage.note_keys)
    ),
    "prices": Proposer(
        _by_price,
        lambda given, *use: given.prices.limit(given.evidence.bundle, given.evidence.baseline, *use),
    ),
    "catalogue": Proposer(
        _by_catalogue,
        lambda given, *use: given.catalogue.limit(given.evidence.bundle, *use),
    ),
    "detectors": Proposer(propose_by_detectors, detector_limit),
    "initiatives": Proposer(
        lambda given: Offers(tuple(option_candidates(given.evidence, given.policy))),
        lambda given, *use: option_limit(given.evidence.bundle, *use),
    ),
    "model": Proposer(_from_consultation),
}
"""Where two offer the same measure, or have a limit for the same kind and line, the earlier counts."""


def all_offers(given: ProposerInputs) -> Offers:
    offers = sum((proposer.propose(given) for proposer in PROPOSERS.values()), Offers())
    if given.cover is None:
        return offers
    return replace(offers, candidates=tuple(divided(offers.candidates, given.cover, given.evidence)))


def all_limits(given: ProposerInputs) -> tuple[KindLimit, ...]:
    return tuple(partial(proposer.limit, given) for proposer in PROPOSERS.values() if proposer.limit)
