"""A proposal as experts meet it: validated, reviewed, and in some state of decision."""

from datetime import date
from typing import Literal

from savefold.common.text import plain
from savefold.common.values import Value
from savefold.decide.resources import ResourceShare
from savefold.decide.verdict import Decision, Reason
from savefold.prices.reference import KIND as PRICE_KIND
from savefold.review.findings import Finding, GateDecision
from savefold.validate.combine import at_figure
from savefold.validate.result import ValidatedProposal

State = Literal["open", "approved", "rejected", "revise", "deferred", "held", "realised", "withdrawn"]

PROMOTED: tuple[State, ...] = ("approved", "realised")
UNDECIDED: tuple[State, ...] = ("open", "held", "revise")


class StandingVerdict(Value):
    """A verdict that stands."""

    expert: str
    decision: Decision
    rationale: str = ""
    reason: Reason | None = None
    saving: float | None = None
    at: str


class TurnedAway(Value):
    """A verdict that was stale or refused, and so had no effect."""

    proposal: str
    expert: str
    at: str
    word: str
    message: str
    idea: str = ""
    """By which it finds a later version of its proposal."""


class Flag(Value):
    """Something that earlier decisions, or changes to its lines, mean for a proposal."""

    kind: Literal[
        "part", "lapsed", "shrunk", "edited", "overlap", "absent", "unproven", "unquoted", "stopped"
    ]
    message: str


class Compared(Value):
    """One line or one period, before and after."""

    subject: str
    before: float
    after: float


class Comparison(Value):
    """What later bills or an award show of a forecast."""

    saving: float
    """For the same period as the forecast. It is negative if the cost came in higher."""
    margin: float | None = 0
    """How far chance alone could move the saving. None where the bills are too few to show that."""
    before: str
    after: str
    """The headings of the rows' two amounts."""
    rows: tuple[Compared, ...]
    workings: str
    """How the rows give the saving, with the numbers filled in."""


class Proposal(ValidatedProposal):
    number: int = 0
    """What a packet shows it under, for the project's life. A later version has the same."""
    gate: GateDecision
    gate_reasons: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    """Who must sign, where experts are listed."""
    findings: tuple[Finding, ...] = ()
    acceptance: float = 0.5
    chance_supported: bool = False
    """Whether `acceptance` rests on enough verdicts to be shown. It ranks either way."""
    moved_by: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()
    """The ids of the proposals that cannot be carried out together with this one."""
    state: State = "open"
    state_reason: str = ""
    waits_for: tuple[str, ...] = ()
    """Where it is held and not just any expert can settle that: the roles or experts who can."""
    verdicts: tuple[StandingVerdict, ...] = ()
    until: date | None = None
    approved_saving: float | None = None
    """The expert's own figure, where one was given."""
    realised_saving: float | None = None
    flags: tuple[Flag, ...] = ()
    measured: float | None = None
    """The saving that later bills or an award show. It counts once an expert confirms it as realised."""
    comparison: Comparison | None = None
    resources: tuple[ResourceShare, ...] = ()
    """What its lines of a cloud bill were billed for, when it was offered."""
    negotiable: bool = False
    """A price check on a price that a supplier asks or is paid, and not on an estimate."""
    today: "Proposal | None" = None
    """Where it is rejected or deferred and has changed since: the version that an expert can approve."""

    @property
    def approvable(self) -> "Proposal | None":
        """The version that a packet issues for a verdict."""
        return self if self.state == "open" else self.today

    def as_today(self) -> "Proposal":
        """Its standing, on the figures that an approval would promote."""
        standing = ("state", "state_reason", "verdicts", "until", "flags", "alternatives")
        return self.today.but(**{name: getattr(self, name) for name in standing}) if self.today else self

    @property
    def price_check(self) -> bool:
        return plain(self.kind or "") == PRICE_KIND

    @property
    def headroom(self) -> bool:
        """An estimate stands above what will probably be agreed. Nobody saves that, so it counts apart."""
        return self.saving.per == "once" and not self.negotiable and self.price_check

    @property
    def noun(self) -> str:
        """What its amount is called."""
        return "headroom" if self.headroom else "saving"

    @property
    def suspicion(self) -> bool:
        """Until it is approved, its `saving` is only an amount at stake, which no total or plan counts."""
        return self.basis == "suspected" and self.state not in PROMOTED

    @property
    def to_confirm(self) -> float | None:
        """The outcome that waits for an expert's word."""
        return self.measured if self.state == "approved" else None

    @property
    def expected_value(self) -> float:
        """What proposals are ranked by."""
        return self.acceptance * self.net_value.p50

    def needs_two_experts(self, above: float | None) -> bool:
        """Neither learning nor a low figure of the expert's own spares it the second one."""
        amount = max(self.saving.p50, self.unadjusted_saving.p50, self.approved_saving or 0)
        return above is not None and amount > above

    def as_approved(self) -> "Proposal":
        """With the figures that count in a total."""
        return self if self.approved_saving is None else at_figure(self, self.approved_saving)
