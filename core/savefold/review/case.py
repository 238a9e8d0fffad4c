"""A programme and a proposal, with all that the lenses may look at."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from savefold.bundle.concept import Concept
from savefold.bundle.data import Initiative
from savefold.common.text import plain
from savefold.method import Lens, Policy
from savefold.programme.candidates import STOP
from savefold.programme.programme import MOST_CITED, Programme
from savefold.review.findings import Finding, Severity
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Citation
from savefold.validate.result import Impact, ValidatedProposal
from savefold.validate.validator import shared_reduction

SLACK = 1e-6


class ProgrammeUnderReview(Programme):
    def finding(
        self,
        lens: Lens,
        check: str,
        severity: Severity,
        subject: str,
        message: str,
        evidence: Sequence[Citation],
        initiatives: Iterable[str] | None = None,
    ) -> Finding:
        """It bears on its subject and, for a service, on those that use it, unless `initiatives` says."""
        if initiatives is None:
            initiatives = (subject,) if subject in self.initiatives else self.dependants.get(subject, ())
        return Finding(
            lens=lens,
            check=check,
            severity=severity,
            confidence=1,
            subject=subject,
            message=message,
            evidence=tuple(evidence),
            initiatives=tuple(dict.fromkeys(initiatives)),
        )


@dataclass(frozen=True)
class ProposalUnderReview:
    proposal: ValidatedProposal
    evidence: ProjectEvidence
    programme: Programme
    policy: Policy
    today: date
    prerequisites: Mapping[str, Sequence[ValidatedProposal]]
    """For each name that it requires, the proposals that would satisfy it."""

    @cached_property
    def cuts(self) -> Sequence[Impact]:
        """The effects that may take something away."""
        return [impact for impact in self.proposal.impacts if impact.reduction.high > 0 and impact.cap > 0]

    @cached_property
    def wound_down(self) -> Mapping[str, float]:
        """The share that it ends of each initiative: all of it, or any part under the limit for stopping."""
        known, stopping = self.programme.initiatives, plain(self.proposal.kind or "") == STOP
        shares = {c.line: self.share(c) for c in self.cuts if c.line in known and c.lever == "quantity"}
        return {line: share for line, share in shares.items() if stopping or share >= 1 - SLACK}

    @cached_property
    def stopped(self) -> Mapping[str, Initiative]:
        """The initiatives whose whole quantity it removes."""
        known = self.programme.initiatives
        return {line: known[line] for line, share in self.wound_down.items() if share >= 1 - SLACK}

    @cached_property
    def continued(self) -> Sequence[Initiative]:
        """The initiatives that it touches and does not stop."""
        known = self.programme.initiatives
        return [known[line] for line in self.proposal.lines if line in known and line not in self.stopped]

    @property
    def note(self) -> Concept | None:
        """The file that a person wrote it in."""
        return self.programme.concepts.get(self.proposal.source) if self.proposal.origin == "person" else None

    def share(self, impact: Impact) -> float:
        """The likely share as proposed, within the constraints. Learning moves forecasts, not intent."""
        stated = self._stated.get((impact.line, impact.lever), impact.reduction.likely)
        return min(stated, impact.most)

    def cite_lines(self, lines: Collection[str] = ()) -> list[Citation]:
        """The rows behind these lines, or behind all of the proposal's."""
        wanted = set(lines or self.proposal.lines)
        return [c for c in self.proposal.evidence if c.kind == "line" and c.line in wanted][:MOST_CITED]

    def finding(
        self,
        lens: Lens,
        check: str,
        severity: Severity,
        message: str,
        evidence: Sequence[Citation] = (),
        confidence: float = 1,
    ) -> Finding:
        return Finding(
            lens=lens,
            check=check,
            severity=severity,
            confidence=confidence,
            subject=self.proposal.id,
            message=message,
            evidence=tuple(evidence[:MOST_CITED] or self.cite_lines()),
        )

    @cached_property
    def _stated(self) -> Mapping[tuple[str, str], float]:
        measure = self.proposal.measure
        shared = shared_reduction(measure, self.evidence.baseline.by_id)
        return {(e.line, e.lever): (e.reduction or shared).likely for e in measure.effects}
