"""What a review says."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from savefold.common.values import Value
from savefold.method import Lens
from savefold.programme.options import Option
from savefold.programme.programme import ProgrammeSummary
from savefold.validate.measure import Citation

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
