"""Sets today's offers beside earlier decisions, so that nothing returns or vanishes unexplained."""

from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date

from savefold.baseline.lines import Baseline
from savefold.common.text import plain
from savefold.common.values import digest
from savefold.decide.proposal import PROMOTED, Proposal, State
from savefold.validate.combine import Relations
from savefold.validate.result import Impact, ValidatedProposal, idea_of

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


def with_known_ideas(
    offered: Sequence[ValidatedProposal],
    shown_before: Sequence[Proposal],
    decided: Sequence[Proposal],
    baseline: Baseline,
) -> tuple[ValidatedProposal, ...]:
    earlier = (*shown_before, *decided)
    by_id = {p.id: p.idea for p in earlier}
    by_measure = {p.measure: p.idea for p in earlier if p.origin == "person" and not p.kind}
    moved = {
        idea_of(p.project, today, str): p.idea
        for p in decided
        if (today := on_todays_lines(p, baseline, shown_before)) is not p
    }
    vacated = set(moved.values())

    def known_idea(offer: ValidatedProposal) -> str:
        if known := moved.get(offer.idea) or by_id.get(offer.id):
            return known
        if offer.idea in vacated:  # Another item has taken the approved line's number.
            return digest(offer.idea, *sorted(plain(impact.description) for impact in offer.impacts))[:24]
        return by_measure.get(offer.measure, offer.idea) if offer.origin == "person" else offer.idea

    return tuple(p if (idea := known_idea(p)) == p.idea else p.but(idea=idea) for p in offered)


def on_todays_lines(
    proposal: Proposal, baseline: Baseline, shown_before: Sequence[Proposal] = ()
) -> Proposal:
    """An approved proposal under the ids that its lines have now. The very same one if none has changed."""
    if proposal.state not in PROMOTED or all(_stands(impact, baseline) for impact in proposal.impacts):
        return proposal
    others = {
        impact.line
        for other in shown_before
        if other.id != proposal.id and other.state != "withdrawn"
        if (other.kind, other.source) == (proposal.kind, proposal.source)
        for impact in other.impacts
        if _stands(impact, baseline)
    }
    now = {impact.line: _id_today(impact, baseline, others) for impact in proposal.impacts}
    if all(old == new for old, new in now.items()):
        return proposal
    effects = tuple(effect.but(line=now[effect.line]) for effect in proposal.measure.effects)
    return proposal.but(
        measure=proposal.measure.but(effects=effects),
        lines=tuple(now[line] for line in proposal.lines),
        impacts=tuple(impact.but(line=now[impact.line]) for impact in proposal.impacts),
        evidence=tuple(c.but(line=now[c.line]) if c.line in now else c for c in proposal.evidence),
    )


def following_lines(
    decided: Sequence[Proposal],
    offered: Sequence[Proposal],
    shown_before: Sequence[Proposal],
    baseline: Baseline,
) -> Iterator[Proposal]:
    """A line's id names its draws, so an approval takes new ids only where another idea shares a line."""
    moved = [on_todays_lines(proposal, baseline, shown_before) for proposal in decided]
    for old, new in zip(decided, moved, strict=True):
        others = (p for p in (*offered, *moved) if p.idea != old.idea)
        shared = new is not old and any(line in old.lines + new.lines for p in others for line in p.lines)
        yield new if shared else old


def _stands(impact: Impact, baseline: Baseline) -> bool:
    line = baseline.by_id.get(impact.line)
    return line is not None and plain(line.description) == plain(impact.description)


def _id_today(impact: Impact, baseline: Baseline, others: Collection[str]) -> str:
    """Of the lines with its description, the nearest in cost. `others` are known to be different lines."""
    if _stands(impact, baseline):
        return impact.line
    words = plain(impact.description)
    alike = (line for line in baseline.lines if line.id not in others and plain(line.description) == words)
    nearest = min(alike, key=lambda line: (abs(line.cost - impact.cost), line.id), default=None)
    return nearest.id if nearest and words else impact.line
