"""What a review says, and the thresholds that it goes by."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from savefold.common.values import Estimate, Many, Per, Range, Value
from savefold.validate.measure import Citation, Name

Lens = Literal["strategy", "architecture", "dependency", "governance", "economics", "pre-mortem"]
Severity = Literal["low", "medium", "high", "critical"]
GateDecision = Literal["allow", "human_review", "block"]
Way = Literal["continue", "mitigate", "redirect", "buy", "stop"]
Share = Annotated[float, Field(ge=0, le=1)]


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


class Option(Value):
    """One way forward for an initiative."""

    initiative: str
    option: Way
    cost: float
    value: float | None
    """A year. None where the initiative states none."""
    confidence: float | None
    """That it goes as planned. None where the initiative states none."""
    risk_reduction: float
    """The share of the initiative's findings, weighted by severity, that it clears."""
    trade_offs: tuple[str, ...]
    title: str = ""
    """The initiative's."""
    per: Per = "yearly"
    """The period of `cost`: an exit cost is paid once."""
    saving: float | None = None
    """A year, against continuing, and net of value lost. None where that value is not stated."""


class Load(Value):
    """What one team is asked to do in one quarter."""

    team: str
    title: str
    quarter: str | None
    effort: float
    capacity: float | None
    utilisation: float | None
    """Effort over capacity. None where the capacity is 0 or not stated."""
    initiatives: tuple[str, ...]


class ProgrammeSummary(Value):
    initiative_count: int
    annual_cost: float
    annual_value: float
    """Of the initiatives that state one."""
    loads: tuple[Load, ...]


_ROLES: Mapping[Lens, str] = {
    "governance": "security",
    "architecture": "architecture",
    "economics": "finance",
}


class Policy(Value):
    """The thresholds of the lenses and the gate."""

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

    mitigation_cost: float = Field(1.15, ge=1, le=10)
    exit_cost: Share = 0.08
    switching_cost: Estimate = Range(low=0.10, likely=0.20, high=0.30)
    confidence_gain: Share = 0.5
    redirect_quarters: int = Field(4, ge=0, le=40)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not 0 <= self.switching_cost.low <= self.switching_cost.high <= 1:
            raise ValueError("`switching_cost` is a share of a year's price, so it lies between 0 and 1")
        return self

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
