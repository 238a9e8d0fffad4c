"""What breaks when one part fails or changes?"""

from collections.abc import Iterator

from savefold.common.words import counted
from savefold.method import Policy
from savefold.review.case import ProgrammeUnderReview, ProposalUnderReview
from savefold.review.findings import Finding, Severity
from savefold.review.subjects import WORD_MATCH, touched


def on_programme(programme: ProgrammeUnderReview, policy: Policy) -> Iterator[Finding]:
    for service in programme.services:
        if service.replicas is not None and service.replicas < policy.min_replicas:
            severity: Severity = "high" if service.replicas else "critical"
            message = (
                f"{service.title} has {counted(service.replicas, 'replica')}; "
                f"it needs {policy.min_replicas} to outlast a failure."
            )
            evidence = programme.cite(service.id, "replicas")
            yield programme.finding("architecture", "few-replicas", severity, service.id, message, evidence)
    for change in programme.api_changes:
        if not change.compatible:
            breaks = f"breaks {programme.titles(change.consumers)}" if change.consumers else ""
            yield programme.finding(
                "architecture",
                "incompatible-api",
                "high" if change.consumers else "medium",
                change.id,
                f"{change.title} is an incompatible API change that {breaks or 'names no consumer'}.",
                programme.cite(change.id, "compatible", "consumers"),
                (
                    *programme.dependants.get(change.service or "", ()),
                    *(name for name in change.consumers if name in programme.initiatives),
                ),
            )


def on_proposal(case: ProposalUnderReview) -> Iterator[Finding]:
    if touch := touched(case, "architecture"):
        message = f"It removes redundancy: {touch.because}."
        yield case.finding("architecture", "removes-redundancy", "high", message, touch.evidence, WORD_MATCH)
