"""What a review says, and the thresholds that it goes by."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from savefold.common.values import Many, Share, Value
from savefold.programme.options import Option, OptionPolicy
from savefold.programme.programme import ProgrammeSummary
from savefold.validate.measure import Citation, Name

Lens = Literal["strategy", "architecture", "dependency", "governance", "economics", "pre-mortem"]
Severity = Literal["low", "medium", "high", "critical"]
GateDecision = Literal["allow", "human_review", "block"]


class Finding(Value):
    lens: Lens
    severity: Severity
    confidence: float = Field(ge=0, le=1)
    """That the finding is right: 1 where it follows from stated figures."""
    message: str
    subject: str
    """The id of the concept or proposal that it is about."""
    evidence: tuple[Citation, ...] = Field(min_length=1)
    role: str | None = None
    """Who must sign for it, where experts are listed."""
    origin: Literal["rule", "model"] = "rule"
    check: str = ""
    """Which of the lens's checks found it, such as `over-capacity`."""
    initiatives: tuple[str, ...] = ()
    """Those that a finding on the programme bears on. Proposals on them inherit it."""

    @property
    def serious(self) -> bool:
        return self.severity in ("high", "critical")


class Gate(Value):
    decision: GateDecision = "allow"
    reasons: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()


_ROLES: Mapping[Lens, str] = {
    "governance": "security",
    "architecture": "architecture",
    "economics": "finance",
}


class _ReviewPolicy(Value):
    two_experts_above: float | None = Field(None, ge=0)
    """A saving above this needs the approval of two different experts."""
    roles: Annotated[Mapping[Lens, Name], AfterValidator(lambda given: {**_ROLES, **given})] = dict(_ROLES)
    """Who signs for a lens's high and critical findings. `none` names nobody."""

    min_strategic_value: float = Field(40, ge=0)
    min_replicas: int = Field(2, ge=1)
    critical_load: float = Field(1.5, ge=1)
    large_loss: float = Field(250_000, ge=0)
    vendor_share: Share = 0.70
    low_confidence: Share = 0.65
    very_low_confidence: Share = 0.50
    long_payback_years: float = Field(5, ge=0)
    chance_of_loss: Share = 0.10
    guarded_words: Many[Name] = ()
    """Added to the governance lens's word lists."""
    harmless_phrases: Many[Name] = ()
    """Phrases in which a listed word means something else."""
    same_thing_kinds: Many[Name] = ()
    """Kinds in the workspace's own catalogue that only pay less for the same thing."""


class Policy(OptionPolicy, _ReviewPolicy):
    """The thresholds of the lenses and the gate."""

    def role(self, finding: Finding) -> str | None:
        role = self.roles.get(finding.lens, "none")
        return role if finding.serious and role.lower() != "none" else None


@dataclass(frozen=True)
class Review:
    findings: tuple[Finding, ...] = ()
    """All of them, each once: on the programme, then on the proposals."""
    by_proposal: Mapping[str, tuple[Finding, ...]] = field(default_factory=dict)
    """A proposal's own findings, those that it inherits, and the model's."""
    gates: Mapping[str, Gate] = field(default_factory=dict)
    options: tuple[Option, ...] = ()
    programme: ProgrammeSummary | None = None
    """None where there are no initiatives."""
