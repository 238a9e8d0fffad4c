"""The ways forward for each initiative, side by side."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from savefold.bundle.data import Initiative
from savefold.common.values import Per, Value
from savefold.common.words import counted, listed, money, percent
from savefold.method import OptionPolicy
from savefold.programme.programme import Programme, Slot, quarter_name
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Lever

Way = Literal["continue", "mitigate", "redirect", "buy", "stop"]

_WEIGHTS = {"low": 1, "medium": 2, "high": 4, "critical": 8}
_MITIGATED_LENSES = ("architecture", "dependency", "governance", "pre-mortem")
"""More money gives the work no purpose, and does not make it pay."""
_CLEARED_BY_MOVING = ("no-owner", "over-capacity", "late-dependency")
_CLEARED_BY_BUYING = ("over-capacity",)


class SpareCapacity:
    """Each move is judged alone, against the programme as it stands."""

    def __init__(self, programme: Programme, most_quarters: int) -> None:
        self._programme, self._most_quarters = programme, most_quarters
        self._roomiest: dict[int | None, str | None] = {}

    def find(self, item: Initiative) -> Slot | None:
        """Its own team's first quarter with room, else the first quarter in which another team has room."""
        quarters, now = list(self._quarters(item)), (item.owner, self._programme.quarters.get(item.id))
        slots = [(item.owner, quarter) for quarter in quarters]
        slots += [(self._most_room(quarter), quarter) for quarter in quarters]
        for team, quarter in slots:
            if team and (team, quarter) != now and self._fits(item, (team, quarter)):
                return team, quarter
        return None

    def room(self, slot: Slot) -> float | None:
        """None where no capacity is stated."""
        team, load = self._programme.teams.get(slot[0]), self._programme.loads.get(slot)
        if team is None or team.capacity is None:
            return None
        return round(team.capacity - (load.effort if load else 0), 9)

    def _fits(self, item: Initiative, slot: Slot) -> bool:
        room = self.room(slot)
        return slot[0] == item.owner if room is None else room >= item.effort

    def _quarters(self, item: Initiative) -> Iterator[int | None]:
        """Never earlier than planned, after all that it needs, and no later for those that need it."""
        due = self._programme.quarters
        if item.id not in due:
            yield None
            return
        now = due[item.id]
        first = max([now, *(due[name] + 1 for name in item.depends_on if name in due)])
        waiting = (due[name] for name in self._programme.dependants.get(item.id, ()) if name in due)
        last = min([now + self._most_quarters, *(max(quarter - 1, now) for quarter in waiting)])
        yield from range(first, last + 1)

    def _most_room(self, quarter: int | None) -> str | None:
        if quarter not in self._roomiest:
            rooms = {t: room for t in self._programme.teams if (room := self.room((t, quarter))) is not None}
            self._roomiest[quarter] = max(rooms, key=rooms.__getitem__, default=None)
        return self._roomiest[quarter]


class Risk(NamedTuple):
    """What the review has found against an initiative."""

    lens: str
    check: str
    severity: str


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


def options(
    programme: Programme,
    evidence: ProjectEvidence,
    findings: Mapping[str, Sequence[Risk]],
    policy: OptionPolicy,
) -> list[Option]:
    """`findings` holds those that bear on each initiative."""
    spare = SpareCapacity(programme, policy.redirect_quarters)
    return [
        option
        for item in programme.initiatives.values()
        for option in _InitiativeOptions(
            item, _risks(findings.get(item.id, ())), programme, evidence, policy, spare
        ).all()
    ]


def loses_money(item: Initiative) -> bool:
    return item.annual_value is not None and item.annual_value < item.annual_cost


def vendor_cut(item: Initiative) -> float | None:
    """The share of the cost that buying saves, if it saves any."""
    if item.vendor_cost is None or item.vendor_cost >= item.annual_cost:
        return None
    return (item.annual_cost - item.vendor_cost) / item.annual_cost


def forbidden_by(evidence: ProjectEvidence, item: Initiative, lever: Lever, share: float) -> tuple[str, ...]:
    """The constraints' files, where they allow less than this share. Half a stop or a quote is no option."""
    line = evidence.baseline.by_id.get(item.id)
    return evidence.bounds(line).files if line and evidence.bounds(line).most(lever) < share else ()


@dataclass(frozen=True)
class _InitiativeOptions:
    item: Initiative
    risks: Sequence[Risk]
    programme: Programme
    evidence: ProjectEvidence
    policy: OptionPolicy
    spare: SpareCapacity

    def all(self) -> Iterator[Option]:
        yield self._option("continue", self.item.annual_cost, (), "Changes nothing.")
        yield from self._mitigate()
        yield from self._redirect()
        yield from self._buy()
        yield from self._stop()

    def _mitigate(self) -> Iterator[Option]:
        if checks := {f.check for f in self.risks if f.lens in _MITIGATED_LENSES}:
            cost = self.item.annual_cost * self.policy.mitigation_cost
            extra = f"{self._money(cost - self.item.annual_cost)} a year more"
            note = f"Costs {extra}, at an illustrative {percent(self.policy.mitigation_cost)}."
            yield self._option("mitigate", cost, checks, note)

    def _redirect(self) -> Iterator[Option]:
        item = self.item
        if not any(f.check in _CLEARED_BY_MOVING for f in self.risks) or not (to := self.spare.find(item)):
            return
        (team, quarter), room = to, self.spare.room(to)
        when = "" if quarter is None else f" in {quarter_name(quarter)}"
        space = "no capacity is stated" if room is None else f"there is room for {room:g}"
        notes = [
            f"Moves its effort of {item.effort:g} to {self.programme.titles([team])}{when}, where {space}."
        ]
        if quarter is not None and (delay := quarter - self.programme.quarters[item.id]):
            worth = (
                f", which forgoes {self._money(item.annual_value * delay / 4)}" if item.annual_value else ""
            )
            notes.append(f"Its value starts {counted(delay, 'quarter')} later{worth}.")
        if item.owner and team != item.owner:
            notes.append("Assumes that the other team has the skills.")
        yield self._option("redirect", item.annual_cost, _CLEARED_BY_MOVING, *notes)

    def _buy(self) -> Iterator[Option]:
        item = self.item
        if item.vendor_cost is not None:
            pays = not loses_money(item.but(annual_cost=item.vendor_cost))
            switching = self._money(item.vendor_cost * self.policy.switching_cost.likely)
            yield self._option(
                "buy",
                item.vendor_cost,
                (*_CLEARED_BY_BUYING, *["cost-above-value"] * pays),
                f"Switching costs an illustrative {switching}, once.",
                "Assumes that the vendor gives the same value, and makes the work depend on that vendor.",
                *self._forbidden("price", vendor_cut(item) or 0),
            )

    def _stop(self) -> Iterator[Option]:
        item = self.item
        if item.objectives and not loses_money(item):
            return
        notes = [
            "Its value is lost, and no `annual_value` says how much that is."
            if item.annual_value is None
            else f"Its value of {self._money(item.annual_value)} a year is lost.",
            f"The cost is an illustrative {percent(self.policy.exit_cost)} of a year, paid once to exit.",
            "Cannot be undone.",
            *self._forbidden("quantity", 1),
        ]
        if item.objectives:
            notes.append(f"No longer serves {self.programme.titles(item.objectives)}.")
        if waiting := self.programme.dependants.get(item.id):
            notes.append(f"Strands {self.programme.titles(waiting)}.")
        stop = self._option("stop", item.annual_cost * self.policy.exit_cost, {f.check for f in self.risks})
        saving = None if item.annual_value is None else round(item.annual_cost - item.annual_value, 2)
        yield stop.but(value=0.0, confidence=1.0, per="once", saving=saving, trade_offs=tuple(notes))

    def _option(self, way: Way, cost: float, clears: Collection[str], *notes: str) -> Option:
        item = self.item
        cleared = [finding for finding in self.risks if finding.check in clears]
        left = [finding for finding in self.risks if finding.check not in clears]
        reduction = _weight(cleared) / (_weight(self.risks) or 1)
        gain = reduction * self.policy.confidence_gain
        sure = None if item.confidence is None else round(item.confidence + (1 - item.confidence) * gain, 4)
        outcome = (
            f"{verb}: {_checks(some)}." for verb, some in (("Clears", cleared), ("Leaves", left)) if some
        )
        return Option(
            initiative=item.id,
            title=item.title,
            option=way,
            cost=round(cost, 2),
            value=item.annual_value,
            saving=round(item.annual_cost - cost, 2),
            confidence=sure,
            risk_reduction=round(reduction, 2),
            trade_offs=(*notes, *outcome),
        )

    def _forbidden(self, lever: Lever, share: float) -> Iterator[str]:
        if files := forbidden_by(self.evidence, self.item, lever, share):
            yield f"Not proposed, since the constraints in {listed(files)} forbid it."

    def _money(self, amount: float) -> str:
        return money(amount, self.programme.currency)


def _risks(findings: Sequence[Risk]) -> list[Risk]:
    """A cheaper vendor is a chance to save, and no risk."""
    return [finding for finding in findings if finding.check != "cheaper-vendor"]


def _weight(findings: Sequence[Risk]) -> int:
    return sum(_WEIGHTS[finding.severity] for finding in findings)


def _checks(findings: Sequence[Risk]) -> str:
    return listed(list(dict.fromkeys(f.check.replace("-", " ").replace(" api", " API") for f in findings)))
