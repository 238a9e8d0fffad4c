"""What a review says."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from savefold.common.values import Value
from savefold.validate.measure import Citation

Lens = Literal["strategy", "architecture", "dependency", "governance", "economics", "pre-mortem"]
Severity = Literal["low", "medium", "high", "critical"]
GateDecision = Literal["allow", "human_review", "block"]


class Finding(Value):
    lens: Lens
    severity: Severity
    confidence: float = Field(ge=0, le=1)
    message: str
    subject: str
    """The id of the concept or proposal that it is about."""
    evidence: tuple[Citation, ...] = Field(min_length=1)
    role: str | None = None
    """Who must sign for it, where experts are listed."""
    origin: Literal["rule", "model"] = "rule"


class Gate(Value):
    decision: GateDecision = "allow"
    reasons: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()


class Option(Value):
    """One way forward for an initiative."""

    initiative: str
    option: Literal["continue", "mitigate", "redirect", "buy", "stop"]
    cost: float
    value: float
    confidence: float
    risk_reduction: float
    trade_offs: tuple[str, ...]


class Policy(Value):
    """The thresholds of the lenses and the gate."""

    two_experts_above: float | None = Field(None, ge=0)
    """A saving above this needs the approval of two different experts."""


@dataclass(frozen=True)
class Review:
    findings: tuple[Finding, ...] = ()
    """All of them: on the programme and on the proposals."""
    by_proposal: Mapping[str, tuple[Finding, ...]] = field(default_factory=dict)
    gates: Mapping[str, Gate] = field(default_factory=dict)
    options: tuple[Option, ...] = ()
