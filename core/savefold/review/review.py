"""Puts a programme and its proposals before the six lenses and the gate."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from savefold.bundle.data import Initiative
from savefold.common.words import percent
from savefold.method import Policy
from savefold.programme.options import Risk, options
from savefold.review.case import ProgrammeUnderReview, ProposalUnderReview
from savefold.review.findings import Finding, Gate, Review
from savefold.review.lenses import LENSES
from savefold.validate.combine import Relations
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.result import ValidatedProposal

_ALLOWED = Gate(reasons=("No finding is high or critical, and confidence is not low.",))


def review(
    evidence: ProjectEvidence,
    proposals: Sequence[ValidatedProposal],
    added: Mapping[str, Sequence[Finding]],
    policy: Policy,
    today: date,
) -> Review:
    """`added` holds the model checker's findings by proposal id."""
    programme = ProgrammeUnderReview(evidence.bundle, evidence.baseline.currency)
    findings = _signed((f for lens in LENSES for f in lens.on_programme(programme, policy)), policy)
    by_initiative: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        for name in finding.initiatives:
            by_initiative[name].append(finding)

    relations = Relations(proposals if any(p.measure.requires for p in proposals) else ())
    by_proposal, gates = {}, {}
    for position, proposal in enumerate(proposals):
        needs = relations.prerequisites(position) if proposal.measure.requires else {}
        offers = {name: [proposals[other] for other in others] for name, others in needs.items()}
        case = ProposalUnderReview(proposal, evidence, programme, policy, today, offers)
        own = _signed((f for lens in LENSES for f in lens.on_proposal(case)), policy)
        inherited = {id(f): f for item in case.continued for f in by_initiative[item.id]}
        models = _signed(added.get(proposal.id, ()), policy)
        by_proposal[proposal.id] = (*own, *inherited.values(), *models)
        gates[proposal.id] = gate(by_proposal[proposal.id], case.continued, policy)
        findings += own + models
    risks = {name: [Risk(f.lens, f.check, f.severity) for f in some] for name, some in by_initiative.items()}
    ways = tuple(options(programme, evidence, risks, policy))
    return Review(tuple(findings), by_proposal, gates, ways, programme.summary())


def _signed(findings: Iterable[Finding], policy: Policy) -> list[Finding]:
    """Only the policy names roles: one that a model made up could be held by nobody."""
    roles = ((finding, policy.role(finding.lens) if finding.serious else None) for finding in findings)
    return [finding if finding.role == role else finding.but(role=role) for finding, role in roles]


def gate(findings: Sequence[Finding], initiatives: Iterable[Initiative], policy: Policy) -> Gate:
    """`initiatives` are those that the proposal touches and does not stop. More findings never lower it."""
    if blocking := [f for f in findings if f.lens == "governance" and f.severity == "critical"]:
        return Gate(decision="block", reasons=tuple(map(_reason, blocking)), roles=_roles(blocking))
    reasons = [_reason(finding) for finding in findings if finding.serious]
    reasons += [
        f"Low confidence ({percent(finding.confidence)}) in a finding, so a person must judge it: "
        f"{finding.message}"
        for finding in findings
        if not finding.serious and finding.confidence < policy.low_confidence
    ]
    reasons += [
        f"Low confidence: {item.title} states {percent(item.confidence)}, "
        f"under {percent(policy.low_confidence)}."
        for item in initiatives
        if item.confidence is not None and item.confidence < policy.low_confidence
    ]
    if not reasons:
        return _ALLOWED
    return Gate(decision="human_review", reasons=tuple(reasons), roles=_roles(findings))


def _reason(finding: Finding) -> str:
    return f"{finding.lens.capitalize()}, {finding.severity}: {finding.message}"


def _roles(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(sorted({finding.role for finding in findings if finding.role}))
