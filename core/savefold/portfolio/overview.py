"""The whole portfolio, as `portfolio.json` has it. Only `projects` grows with the number of projects."""

from collections.abc import Mapping
from typing import Literal

from savefold.common.values import Band, Per, Value
from savefold.decide.proposal import State
from savefold.portfolio.attention import Blocked, LeftOut, Wait
from savefold.portfolio.project import Bands, Life, Savings
from savefold.prices.outlook import AwardOutlook
from savefold.review.findings import GateDecision
from savefold.validate.result import Saving

LISTED = 100
"""The most entries in a list of opportunities, outcomes or project names."""
COUNTED = ("complete", "stopped")
"""The statuses of a run whose baseline and proposals are in the totals."""


class Opportunity(Value):
    """An open proposal that is not blocked, with the figures that it has alone."""

    project: str
    id: str
    title: str
    kind: str | None
    basis: Literal["project", "generic"]
    gate: GateDecision
    roles: tuple[str, ...]
    saving: Saving
    net_value: Band
    years: int = 0
    """Those that the net value covers. 0 if all of it falls at once."""
    implementation_cost: float
    acceptance: float
    """From all the verdicts so far. The packet has the chance as of its own run."""
    chance_supported: bool = False
    counted: bool
    """False if the totals count an alternative to it instead, or if it lacks a prerequisite."""


class Realised(Value):
    """A realised measure beside its forecast."""

    project: str
    id: str
    title: str
    kind: str | None
    forecast: Saving
    approved_saving: float | None
    """The expert's own figure, where one was given."""
    realised_saving: float
    headroom: bool = False
    """It is a price check on an estimate, so its outcome is no saving."""


class TrackRecord(Value):
    """Forecast against outcome, measure by measure."""

    measures: int
    within_band: int
    """How many outcomes fell between their forecast's P10 and P90."""
    forecast: float
    """The sum of their likely savings."""
    realised: float


class PortfolioOutlook(AwardOutlook):
    projects: int
    left_out: int
    """How many more estimates wait for an award, but have no forecast."""
    headroom: Bands = {}
    """In the estimates that are added up here."""


class AwardRecord(Value):
    """Outlooks against the awards that followed. An error is the mean miss, as a share of the award."""

    contracts: int
    within_band: int
    estimate: float
    forecast: float
    awarded: float
    error: float
    estimate_error: float


class Rung(Value):
    """A set of open and approved proposals: what it costs to implement, and what it is worth."""

    cost: float
    net_value: float
    proposals: int


class ProjectRow(Savings):
    """One project's last run. A project with approvals in an earlier currency has a row for that too."""

    project: str
    life: Life = "active"
    title: str
    status: str
    run: str
    at: str
    confidential: bool = False
    baseline: Mapping[Per, float] = {}
    outlook: AwardOutlook | None = None
    rescoped: bool = False
    """Its award is for another scope than its estimate, and is left out of the outlooks' record."""
    proposals: Mapping[State, int] = {}
    waiting_for: Mapping[str, int] = {}
    """How many proposals wait for each role, or for `any expert`."""
    to_decide: int = 0
    """How many proposals wait for a verdict. Those that an award or an alternative has overtaken do not."""
    waits: tuple[Wait, ...] = ()
    blocked: tuple[Blocked, ...] = ()
    left_out: LeftOut | None = None
    former_currency: str | None = None
    """The one that it was counted in before this run, or before it ceased to state any."""
    questions: int = 0
    attention: str | None = None
    """Why the run failed or stopped, or its first question."""
    track_record: Mapping[Per, TrackRecord] = {}

    def following(self, before: "ProjectRow | None") -> "ProjectRow":
        """Says how it counts otherwise than `before`, so that no money leaves a total in silence."""
        last = before or self
        proposed = {per: band.p50 for per, band in last.proposed.items()}
        counted = last.left_out or LeftOut(
            cause="", since=self.at, currency=last.currency, baseline=last.baseline, proposed=proposed
        )
        former = counted.currency or last.former_currency
        # A closed project asks no questions.
        unread = self.life == "closed" and bool(counted.baseline) and not self.baseline
        if self.status in COUNTED and not unread:
            return self.but(former_currency=former if self.baseline and former != self.currency else None)
        # Files that are in doubt say nothing sure of the currency or the title either.
        known = {"currency": former or self.currency, "title": last.title}
        left_out = counted.but(cause=self.attention or "It is closed, and its costs can no longer be read.")
        return self.but(left_out=left_out, baseline={}, outlook=None, **known)


class CurrencyTotals(Savings):
    """All the projects in one currency. The bands come from joint draws."""

    projects: int
    left_out: int = 0
    """How many of them count with their approvals and outcomes alone."""
    baseline: Mapping[Per, float] = {}
    outlook: PortfolioOutlook | None = None
    awards: AwardRecord | None = None
    proposals: Mapping[State, int] = {}
    opportunities: tuple[Opportunity, ...] = ()
    """The largest, by chance of approval x net value."""
    outcomes: tuple[Realised, ...] = ()
    """The largest, by forecast or outcome."""
    track_record: Mapping[Per, TrackRecord] = {}
    ladder: tuple[Rung, ...] = ()
    """What more implementation money buys, from none to all that is worth spending. Each rung is a total."""


class Waiting(Value):
    who: str
    """A role, `any expert`, or `authors` for the bundles with open questions."""
    count: int
    """Proposals, or questions for `authors`."""
    project_count: int
    projects: tuple[str, ...]
    """Those where most is waiting."""


class Portfolio(Value):
    format: Literal[1] = 1
    as_of: str | None = None
    """When the newest run was made."""
    currencies: tuple[CurrencyTotals, ...] = ()
    """The one with the most projects first. Projects that state no currency are a group of their own."""
    waiting: tuple[Waiting, ...] = ()
    projects: tuple[ProjectRow, ...] = ()
    """By name."""
