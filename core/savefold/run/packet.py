"""What experts get for one project."""

from collections.abc import Iterable, Mapping
from typing import Literal

from savefold.baseline.lines import SeriesPeriod, Spend
from savefold.common.problems import Notice, Question
from savefold.common.values import Per, Value
from savefold.decide.numbering import by_number
from savefold.decide.proposal import Proposal, TurnedAway
from savefold.decide.turned_away import unsettled
from savefold.learn.fold import Lesson
from savefold.portfolio.project import Bands, Life, Totals
from savefold.prices.award import Award
from savefold.prices.outlook import Outlook
from savefold.prices.suggest import UncheckedLine
from savefold.programme.options import Option
from savefold.programme.programme import ProgrammeSummary
from savefold.propose.model.budget import Stop
from savefold.propose.offers import NearMiss
from savefold.review.findings import Finding
from savefold.validate.result import Rejection

Status = Literal["complete", "needs_input", "stopped", "failed"]
_SAME_CONTRACT = 0.1


class BaselineSummary(Value):
    total: float | None = None
    totals: Mapping[Per, float] = {}
    yearly_cost: float | None = None
    """What savings work on, wherever lines recur or form a series."""
    by_month: Mapping[str, float] = {}
    """The dated lines' amounts, by month as `2026-09`."""
    series: SeriesPeriod | None = None
    breakdowns: Mapping[str, tuple[Spend, ...]] = {}
    """For dated lines: the largest suppliers, services, meters and categories, and then the rest as one."""
    line_count: int = 0
    files: tuple[str, ...] = ()
    questions: tuple[Question, ...] = ()
    notices: tuple[Notice, ...] = ()

    @property
    def costs(self) -> Mapping[Per, float]:
        """The totals to set beside the savings: a yearly one is for a full year."""
        return {**self.totals, **({} if self.yearly_cost is None else {"yearly": self.yearly_cost})}


class Note(Value):
    """A concept that the bundle's index leads to."""

    file: str
    title: str
    stale: bool = False


def overtaken_by(award: Award | None, proposals: Iterable[Proposal]) -> frozenset[str]:
    """The ids of the price checks that the award has come before. They wait for nobody."""
    awarded = award is not None and award.total is not None
    checks = (p for p in proposals if awarded and p.price_check and p.saving.per == "once")
    return frozenset(p.id for p in checks if p.state in ("open", "revise"))


class Packet(Value):
    format: Literal[1] = 1
    project: str
    """Its folder in bundles/."""
    life: Life = "active"
    title: str
    run: str
    at: str
    status: Status
    stop: Stop | None = None
    """Why the status is `stopped` or `failed`."""
    currency: str | None = None
    locale: str | None = None
    confidential: bool = False
    baseline: BaselineSummary = BaselineSummary()
    outlook: Outlook | None = None
    """What the whole estimate will be awarded at. None where the baseline is no estimate."""
    award: Award | None = None
    unchecked: tuple[UncheckedLine, ...] = ()
    """The largest lines without comparables for which the history has something near."""
    proposals: tuple[Proposal, ...] = ()
    """The open ones first, by chance of acceptance x net value, savings before headroom and suspicions."""
    combined_saving: Bands = {}
    totals: Totals = Totals()
    rejections: tuple[Rejection, ...] = ()
    near_misses: tuple[NearMiss, ...] = ()
    findings: tuple[Finding, ...] = ()
    options: tuple[Option, ...] = ()
    programme: ProgrammeSummary | None = None
    receipts: tuple[TurnedAway, ...] = ()
    """The latest, newest first."""
    lessons: tuple[Lesson, ...] = ()
    changes: tuple[str, ...] = ()
    """Since the run before."""
    context: tuple[Note, ...] = ()
    two_experts_above: float | None = None
    experts_listed: bool = False

    @property
    def by_number(self) -> dict[int, Proposal]:
        """The proposals that are not withdrawn, in the order of their numbers."""
        return by_number(self.proposals)

    @property
    def unsettled(self) -> dict[int, list[TurnedAway]]:
        """The verdicts that had no effect and have not been made good, by their proposal's number."""
        return unsettled(self.receipts, self.proposals)

    @property
    def overtaken(self) -> frozenset[str]:
        return overtaken_by(self.award, self.proposals)

    @property
    def rescoped(self) -> bool:
        """Whether the award is for so much more or less work that its total does not test the outlook."""
        if not (self.award and self.outlook):
            return False
        changes = self.award.scope_changes
        # An award that only gives a sum has no line of the estimate, and says nothing of scope.
        itemised = self.award.same_scope_lines or any(each.change == "quantity" for each in changes)
        moved = sum(
            each.estimated * (each.awarded_quantity / each.estimated_quantity - 1)
            if each.awarded_quantity and each.estimated_quantity
            else each.awarded - each.estimated
            for each in changes
        )
        return bool(itemised) and abs(moved) > _SAME_CONTRACT * self.outlook.estimate
