"""Turns a proposal's findings into `allow`, `human_review` or `block`."""

from collections.abc import Iterable, Sequence

from savefold.bundle.data import Initiative
from savefold.common.words import percent
from savefold.review.findings import Finding, Gate, Policy

_ALLOWED = Gate(reasons=("No finding is high or critical, and confidence is not low.",))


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
