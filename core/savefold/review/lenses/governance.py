"""Is anything at stake that money must not buy?"""

from collections.abc import Iterator

from savefold.common.words import listed
from savefold.method import Policy
from savefold.review.case import ProgrammeUnderReview, ProposalUnderReview
from savefold.review.findings import Finding
from savefold.review.subjects import WORD_MATCH, touched

_CONTROLS = (
    ("encrypted", "unencrypted", "is not encrypted"),
    ("audit_log", "no-audit-log", "keeps no audit log"),
)


def on_programme(programme: ProgrammeUnderReview, policy: Policy) -> Iterator[Finding]:
    for service in programme.services:
        for key, check, lack in _CONTROLS:
            if service.sensitive_data and not getattr(service, key):
                stated = key in programme.concepts[service.id].meta
                gap = lack if stated else f"does not state `{key}: true`"
                message = f"{service.title} holds sensitive data and {gap}."
                evidence = programme.cite(service.id, "sensitive_data", key)
                yield programme.finding("governance", check, "critical", service.id, message, evidence)


def on_proposal(case: ProposalUnderReview) -> Iterator[Finding]:
    if touch := touched(case, "governance"):
        message = f"It touches {listed(touch.subjects)}: {touch.because}."
        yield case.finding("governance", "guarded-subject", "high", message, touch.evidence, WORD_MATCH)
