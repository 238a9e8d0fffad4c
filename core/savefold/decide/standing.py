"""Sets today's offers beside earlier decisions, so that nothing returns or vanishes unexplained."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import NamedTuple

from savefold.decide.proposal import PROMOTED, Proposal, State
from savefold.validate.relations import Relations

WITHDRAWN_KEPT = 20

_ORDER: tuple[State, ...] = ("open", "held", "revise", "approved", "realised", "deferred", "rejected")


class Listing(NamedTuple):
    shown: tuple[Proposal, ...]
    hidden: tuple[Proposal, ...]
    """Offers for which an earlier decision speaks."""


def listing(
    offered: Sequence[Proposal],
    decided: Sequence[Proposal],
    previous: Sequence[Proposal],
    why_gone: Callable[[Proposal], str],
    today: date,
) -> Listing:
    """`previous` is what the last packet showed."""
    approved = {proposal.idea: proposal for proposal in decided if proposal.state in PROMOTED}
    judged = {(proposal.idea, proposal.lines_digest): proposal for proposal in decided}
    shown, hidden = {proposal.id: proposal for proposal in approved.values()}, []
    for offer in offered:
        decision = approved.get(offer.idea) or judged.get((offer.idea, offer.lines_digest))
        if decision and _binds(decision, offer, today):
            shown[decision.id] = decision
            hidden.append(offer)
        else:
            shown[offer.id] = offer
    ranked = sorted(_with_alternatives(list(shown.values())), key=_rank)
    gone = [proposal for proposal in previous if proposal.id not in shown]
    just = [p.but(state="withdrawn", state_reason=why_gone(p)) for p in gone if p.state != "withdrawn"]
    ideas = {proposal.idea for proposal in just}
    older = [proposal for proposal in gone if proposal.state == "withdrawn" and proposal.idea not in ideas]
    return Listing((*ranked, *just, *(older[:WITHDRAWN_KEPT] if offered else older)), tuple(hidden))


def _binds(decision: Proposal, offer: Proposal, today: date) -> bool:
    if decision.state == "deferred":
        return decision.until is None or today < decision.until
    return decision.state != "revise" or decision.id == offer.id


def _with_alternatives(proposals: Sequence[Proposal]) -> list[Proposal]:
    rivals: list[list[str]] = [[] for _ in proposals]
    for one, other in sorted(Relations(proposals).alternatives()):
        rivals[one].append(proposals[other].id)
        rivals[other].append(proposals[one].id)
    return [
        p.but(alternatives=tuple(sorted(ids))) if ids or p.alternatives else p
        for p, ids in zip(proposals, rivals, strict=True)
    ]


def _rank(proposal: Proposal) -> tuple[int, float, str]:
    return _ORDER.index(proposal.state), -proposal.expected_value, proposal.id
