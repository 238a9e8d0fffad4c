"""Sets today's offers beside earlier decisions, so that nothing returns or vanishes unexplained."""

from collections.abc import Callable, Sequence
from datetime import date

from savefold.decide.proposal import PROMOTED, Proposal, State
from savefold.validate.relations import Relations

WITHDRAWN_KEPT = 20

_ORDER: tuple[State, ...] = ("open", "held", "revise", "approved", "realised", "deferred", "rejected")


def beside_decisions(
    offered: Sequence[Proposal], decided: Sequence[Proposal], today: date
) -> tuple[list[Proposal], tuple[Proposal, ...]]:
    """What stands, and the offers that are hidden because an earlier decision speaks for them."""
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
    return _with_alternatives(list(shown.values())), tuple(hidden)


def ranked(proposals: Sequence[Proposal]) -> list[Proposal]:
    """By state, and then by chance of acceptance x net value."""
    return sorted(proposals, key=lambda p: (_ORDER.index(p.state), -p.expected_value, p.id))


def withdrawn(
    previous: Sequence[Proposal],
    standing: Sequence[Proposal],
    why_gone: Callable[[Proposal], str],
    trim: bool,
) -> list[Proposal]:
    """What the last packet showed and no longer stands. `trim` drops the oldest withdrawals."""
    ids = {proposal.id for proposal in standing}
    gone = [proposal for proposal in previous if proposal.id not in ids]
    just = [p.but(state="withdrawn", state_reason=why_gone(p)) for p in gone if p.state != "withdrawn"]
    ideas = {proposal.idea for proposal in just}
    older = [proposal for proposal in gone if proposal.state == "withdrawn" and proposal.idea not in ideas]
    return [*just, *(older[:WITHDRAWN_KEPT] if trim else older)]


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
