"""Knows an idea again after its note was renamed or its lines got other ids, so that it counts once."""

from collections.abc import Collection, Iterator, Sequence

from savefold.baseline.lines import Baseline
from savefold.common.text import plain
from savefold.common.values import digest
from savefold.learn.proposal import PROMOTED, Proposal
from savefold.validate import identity
from savefold.validate.result import Impact, ValidatedProposal


def with_known_ideas(
    offered: Sequence[ValidatedProposal],
    shown_before: Sequence[Proposal],
    decided: Sequence[Proposal],
    baseline: Baseline,
) -> tuple[ValidatedProposal, ...]:
    earlier = (*shown_before, *decided)
    by_id = {p.id: p.idea for p in earlier}
    by_measure = {p.measure: p.idea for p in earlier if p.origin == "person" and not p.kind}
    moved = dict(_moved(decided, shown_before, baseline))
    vacated = set(moved.values())

    def idea_of(offer: ValidatedProposal) -> str:
        if known := moved.get(offer.idea) or by_id.get(offer.id):
            return known
        if offer.idea in vacated:  # Another item has taken the approved line's number.
            return digest(offer.idea, *sorted(plain(impact.description) for impact in offer.impacts))[:24]
        return by_measure.get(offer.measure, offer.idea) if offer.origin == "person" else offer.idea

    return tuple(p if (idea := idea_of(p)) == p.idea else p.but(idea=idea) for p in offered)


def _moved(
    decided: Sequence[Proposal], shown_before: Sequence[Proposal], baseline: Baseline
) -> Iterator[tuple[str, str]]:
    """For each approval whose lines have other ids now: the idea on those ids, and the approved one."""
    for proposal in decided:
        if proposal.state not in PROMOTED or all(_stands(impact, baseline) for impact in proposal.impacts):
            continue
        others = {
            impact.line
            for other in shown_before
            if other.state != "withdrawn" and (other.kind, other.source) == (proposal.kind, proposal.source)
            for impact in other.impacts
            if _stands(impact, baseline)
        }
        now = {impact.line: _id_today(impact, baseline, others) for impact in proposal.impacts}
        if any(old != new for old, new in now.items()):
            effects = tuple(effect.but(line=now[effect.line]) for effect in proposal.measure.effects)
            today = proposal.but(measure=proposal.measure.but(effects=effects))
            yield identity.idea(proposal.project, today), proposal.idea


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
