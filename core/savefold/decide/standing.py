"""Sets today's offers beside earlier decisions, so that nothing returns or vanishes unexplained."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from savefold.decide.cover import Cover
from savefold.decide.flags import flagged
from savefold.decide.proposal import PROMOTED, UNDECIDED, Proposal, State
from savefold.validate.combine import Relations
from savefold.validate.evidence import ProjectEvidence

WITHDRAWN_KEPT = 20
RUN_FAILED = "The run failed. The proposal comes back once a run succeeds."
UNANSWERED = "The bundle has open questions. The proposal comes back once they are answered."
PASSING_REASONS = (RUN_FAILED, UNANSWERED)
"""They hold for one run. A proposal that has not come back by the next may be gone for another reason."""

_ORDER: tuple[State, ...] = ("open", "held", "revise", "approved", "realised", "deferred", "rejected")


def beside_decisions(
    offered: Sequence[Proposal], decided: Sequence[Proposal], cover: Cover, evidence: ProjectEvidence
) -> tuple[list[Proposal], tuple[Proposal, ...]]:
    """What stands, and the offers that are hidden because an earlier decision speaks for them."""
    shown = {proposal.id: proposal for proposal in decided if proposal.state in PROMOTED}
    # A revision has other words or figures, so sending a proposal back covers no other.
    by_id = {proposal.id: proposal for proposal in decided if proposal.state == "revise"} | shown
    hidden, covered = [], defaultdict[str, list[Proposal]](list)
    for offer in offered:
        if decision := cover.decision_on(offer) or by_id.get(offer.id):
            shown[decision.id] = decision
            hidden.append(offer)
            covered[decision.id].append(offer)
        else:
            shown[offer.id] = offer
    shown |= {id: _with_today(shown[id], offers) for id, offers in covered.items()}
    return _with_alternatives(list(flagged(list(shown.values()), cover, evidence))), tuple(hidden)


def _with_today(decision: Proposal, offers: Sequence[Proposal]) -> Proposal:
    """An approval of the version that was judged would be stale, so a change of mind needs today's."""
    if decision.state not in ("rejected", "deferred") or any(offer.id == decision.id for offer in offers):
        return decision
    return decision.but(today=max(offers, key=lambda p: (p.source == decision.source, p.saving.p50)))


def still_standing(
    decided: Sequence[Proposal], shown_before: Sequence[Proposal], active: bool
) -> list[Proposal]:
    """While the files cannot be read, nothing shows that a decision has lapsed or that a flag is outdated."""
    before = {(proposal.id, proposal.state): proposal for proposal in shown_before}
    standing = [
        proposal.but(flags=before.get((proposal.id, proposal.state), proposal).flags)
        for proposal in decided
        if proposal.state in PROMOTED
        or (proposal.state == "held" and active)
        or (proposal.state in ("rejected", "deferred") and (proposal.id, proposal.state) in before)
    ]
    return _with_alternatives(standing)


def ranked(proposals: Sequence[Proposal]) -> list[Proposal]:
    """By state, and then by chance of acceptance x net value. Headroom and suspicions follow the savings."""
    return sorted(
        proposals,
        key=lambda p: (
            p.state not in UNDECIDED,
            p.suspicion,
            p.headroom,
            _ORDER.index(p.state),
            -p.expected_value,
            p.id,
        ),
    )


def withdrawn(
    previous: Sequence[Proposal],
    standing: Sequence[Proposal],
    why_gone: Callable[[Proposal], str],
    trim: bool,
) -> list[Proposal]:
    """What the last packet showed and no longer stands. `trim` drops the oldest withdrawals."""
    ids = {proposal.id for proposal in standing}
    gone = [proposal for proposal in previous if proposal.id not in ids]
    earlier = {p.id for p in gone if p.state == "withdrawn" and p.state_reason not in PASSING_REASONS}
    just = [
        p.but(state="withdrawn", state_reason=why_gone(p), flags=(), today=None)
        for p in gone
        if p.id not in earlier
    ]
    ideas = {proposal.idea for proposal in just}
    older = [proposal for proposal in gone if proposal.id in earlier and proposal.idea not in ideas]
    return [*just, *(older[:WITHDRAWN_KEPT] if trim else older)]


def _with_alternatives(proposals: Sequence[Proposal]) -> list[Proposal]:
    rivals: list[list[str]] = [[] for _ in proposals]
    for one, other in sorted(Relations(proposals).alternatives()):
        rivals[one].append(proposals[other].id)
        rivals[other].append(proposals[one].id)
    return [
        p.but(alternatives=tuple(sorted(ids))) if ids or p.alternatives else p
        for p, ids in zip(proposals, rivals, strict=True)
    ]
