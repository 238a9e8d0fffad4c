"""What one paid consultation of the model came to. Runs take it in as data, and carry it over."""

from collections.abc import Mapping, Sequence

from savefold.common.problems import Notice
from savefold.common.values import Value
from savefold.propose.model.budget import Stop, Usage
from savefold.review.findings import Finding
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate
from savefold.validate.result import Rejection, ValidatedProposal


class SuggestedMatch(Value):
    """The model's word that a line is an item of the price history. It is only ever shown to a person."""

    description: str
    unit: str
    item: str


class Passed(Value):
    """A measure that passed the validator and the checker."""

    id: str
    idea: str
    lines_digest: str
    currency: str | None = None
    candidate: Candidate
    findings: tuple[Finding, ...] = ()
    read: tuple[str, ...] = ()
    """The notes that the model had seen. Its wording is not sent again once one of them is confidential."""

    def holds(self, evidence: ProjectEvidence) -> bool:
        """Whether its lines are as the checker saw them."""
        lines = evidence.digest_of(effect.line for effect in self.candidate.measure.effects)
        return (lines, evidence.baseline.currency) == (self.lines_digest, self.currency)

    def has_part(self, proposal: ValidatedProposal) -> bool:
        """Whether that is what decisions on its other lines have left of it."""
        title = self.candidate.measure.title
        return proposal.origin == "model" and bool(proposal.beside) and proposal.title == title


class ReadFact(Value):
    """A wanted fact that the model supplied. It counts while its quote stands and nobody states it."""

    kind: str
    """The one that was waiting for it."""
    name: str
    value: str
    line_key: str = ""
    """For a fact that names lines. It follows its line through revisions."""
    file: str
    quote: str
    page: int | None = None
    context: str = ""
    """The digest of the words around its quote, as the checker saw them."""
    findings: tuple[Finding, ...] = ()

    @property
    def subject(self) -> tuple[str, str]:
        return self.name, self.line_key

    @property
    def label(self) -> str:
        return f"{self.name}: {self.value}"

    @property
    def title(self) -> str:
        return f"The fact {self.label}"

    def rejection(self, step: str, reason: str) -> Rejection:
        about = {"title": self.title, "kind": self.kind or None, "origin": "model", "fact": self.label}
        return Rejection.model_validate({**about, "step": step, "reason": reason})


class Consultation(Value):
    at: str = ""
    passed: tuple[Passed, ...] = ()
    """In this consultation or an earlier one."""
    facts: tuple[ReadFact, ...] = ()
    matches: tuple[SuggestedMatch, ...] = ()
    rejections: tuple[Rejection, ...] = ()
    notices: tuple[Notice, ...] = ()
    stop: Stop | None = None
    usage: Usage = Usage()
    trace: tuple[str, ...] = ()
    sent: tuple[str, ...] = ()
    """The body of each request, exactly as it was sent."""

    def candidates_on(self, evidence: ProjectEvidence) -> tuple[Candidate, ...]:
        """Without those whose lines have changed since the check."""
        return tuple(one.candidate for one in self.passed if one.holds(evidence))

    def findings_on(self, proposals: Sequence[ValidatedProposal]) -> Mapping[str, tuple[Finding, ...]]:
        """The checker's, by proposal id. Those on a measure hold for each part of it."""
        found = {one.id: one.findings for one in self.passed}
        for part in (p for p in proposals if p.beside):
            wholes = (one for one in self.passed if one.has_part(part))
            found[part.id] = tuple(f.but(subject=part.id) for one in wholes for f in one.findings)
        for proposal in proposals if self.facts else ():
            labels = {cited.fact for cited in proposal.evidence}
            # One check covers several facts, and each keeps its findings.
            if own := {f.message: f for one in self.facts if one.label in labels for f in one.findings}:
                read = tuple(cited for cited in proposal.evidence if cited.fact)
                found[proposal.id] = tuple(f.but(subject=proposal.id, evidence=read) for f in own.values())
        return found

    def carried(self) -> "Consultation":
        """What outlasts it."""
        return Consultation().after(self)

    def after(self, earlier: "Consultation") -> "Consultation":
        return self.but(passed=earlier.passed, facts=earlier.facts, matches=earlier.matches)
