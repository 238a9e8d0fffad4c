"""The plan as a person reads it: what is in, what is out and why, and what more money would buy."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from savefold.common.words import money
from savefold.portfolio.plan.cluster import Cluster, ClusterOption, PlanItem, WeightLimit
from savefold.portfolio.plan.menu import Menu
from savefold.portfolio.plan.model import SecondsLeft
from savefold.portfolio.plan.options import steps
from savefold.portfolio.plan.search import search

Cause = Literal[
    "budget", "alternative", "prerequisite", "constraint", "overlap", "loss", "time", "blocked", "undecided"
]

_LARGER = (1, 1.25, 1.5, 2)
_NAMED = 20
_COLUMNS = 256
_BARRED = {
    "blocked": "The policy gate blocks it.",
    "held": "It is held: see its verdict's receipt.",
    "revise": "It waits for a revision.",
    "deferred": "An expert has deferred it.",
}


class Funded(NamedTuple):
    id: str
    project: str
    title: str
    state: str
    cost: float
    net_value: float
    """Its part of the plan's net value, after the chosen measures before it have taken their shares."""


class Unfunded(NamedTuple):
    id: str
    project: str
    title: str
    state: str
    cost: float
    net_value: float
    """Alone."""
    cause: Cause
    reason: str


class LargerBudget(NamedTuple):
    budget: float
    net_value: float
    gain: float
    proposals: int
    adds: tuple[str, ...]
    drops: tuple[str, ...]
    """The ids of the largest few that come in and go out, against the plan."""


class Plan(NamedTuple):
    selected: tuple[str, ...]
    cost: float
    net_value: float
    optimal: bool
    gap: float
    """How much more the best plan could be worth."""
    budget: float
    currency: str | None
    chosen: tuple[Funded, ...]
    left_out: tuple[Unfunded, ...]
    larger_budgets: tuple[LargerBudget, ...]


def choose(menus: Sequence[Menu], budget: int, currency: str | None, seconds_left: SecondsLeft) -> Plan:
    """`budget` is in cents, and the plan's amounts are not."""
    projects = [menu.project for menu in menus for _ in menu.clusters]
    clusters = [cluster for menu in menus for cluster in menu.clusters]
    picks, bound = search(clusters, budget, seconds_left)
    cost, value = sum(pick.cost for pick in picks), sum(pick.value for pick in picks)
    why = _Reasons(budget, budget - cost, currency)
    chosen, left_out = list[Funded](), list[Unfunded]()
    for project, cluster, pick in zip(projects, clusters, picks, strict=True):
        chosen += _chosen(project, cluster, pick)
        left_out += (Unfunded(*_about(project, item), *cause) for item, cause in why.left_out(cluster, pick))
    for menu in menus:
        for item in menu.barred:
            cause: Cause = "blocked" if item.state == "blocked" else "undecided"
            left_out.append(Unfunded(*_about(menu.project, item), cause, _BARRED[item.state]))
    chosen.sort(key=lambda each: (-each.net_value, each.id))
    left_out.sort(key=lambda each: (-each.net_value, each.id))
    return Plan(
        selected=tuple(each.id for each in chosen),
        cost=cost / 100,
        net_value=value / 100,
        optimal=bound == value,
        gap=(bound - value) / 100,
        budget=budget / 100,
        currency=currency,
        chosen=tuple(chosen),
        left_out=tuple(left_out),
        larger_budgets=tuple(_larger_budgets(clusters, picks, budget)),
    )


def _about(project: str, item: PlanItem) -> tuple[str, str, str, str, float, float]:
    return item.id, project, item.title, item.state, item.cost / 100, item.value / 100


def _chosen(project: str, cluster: Cluster, pick: ClusterOption) -> Iterator[Funded]:
    values = dict.fromkeys(pick.items, pick.value)
    if len(pick.items) > 1:
        total = 0.0
        for item, share in enumerate(cluster.shares_of_value(cluster.sets([pick.items]))):
            # Rounding the running total makes the parts add up to the whole.
            before, total = total, total + float(share[0])
            values[item] = round(total) - round(before)
    for item in pick.items:
        yield Funded(*_about(project, cluster.items[item]._replace(value=values[item])))


class _Reasons(NamedTuple):
    budget: int
    unspent: int
    currency: str | None

    def _money(self, cents: float) -> str:
        return money(cents / 100, self.currency)

    def left_out(self, cluster: Cluster, pick: ClusterOption) -> Iterator[tuple[PlanItem, tuple[Cause, str]]]:
        if not cluster.terms:
            if not pick.items:
                yield cluster.items[0], self._by_money(cluster.items[0], cluster.items[0].value)
            return
        chosen = set(pick.items)
        out = [item for item in range(len(cluster.items)) if item not in chosen]
        broken = _broken_by_adding(cluster, chosen) if out else {}
        asked = [item for item in out if item not in broken]
        added: dict[int, float] = {}
        for start in range(0, len(asked), _COLUMNS):
            some = asked[start : start + _COLUMNS]
            sets = cluster.sets([[item] for item in some]) | cluster.sets([chosen])
            added.update(zip(some, (cluster.values(sets) - pick.value).tolist(), strict=True))
        for number in out:
            item = cluster.items[number]
            if item.value > 0 and (rule := broken.get(number)):
                yield item, _by_rule(rule, number, cluster)
            else:
                yield item, self._by_money(item, added.get(number, item.value))

    def _by_money(self, item: PlanItem, adds: float) -> tuple[Cause, str]:
        if item.value <= 0:
            return "loss", "It saves no more than it costs."
        if adds <= 0:
            return "overlap", "On what other measures leave of its lines, it saves no more than it costs."
        if item.cost > self.budget:
            return "budget", f"It costs {self._money(item.cost - self.budget)} more than the whole budget."
        if item.cost > self.unspent:
            more = self._money(item.cost - self.unspent)
            return "budget", f"The money earns more elsewhere. With {more} more, it adds {self._money(adds)}."
        return "time", f"It would add {self._money(adds)}, but the search ran out of time."


def _broken_by_adding(cluster: Cluster, chosen: set[int]) -> dict[int, WeightLimit]:
    broken: dict[int, WeightLimit] = {}
    for rule in cluster.rules:
        used = sum(weight for item, weight in zip(rule.items, rule.weights, strict=True) if item in chosen)
        for item, weight in zip(rule.items, rule.weights, strict=True):
            if item not in chosen and not rule.holds(used + weight):
                broken.setdefault(item, rule)
    return broken


def _by_rule(rule: WeightLimit, item: int, cluster: Cluster) -> tuple[Cause, str]:
    others = [cluster.items[other] for other in rule.items if other != item]
    match rule.kind:
        case "alternative":
            return "alternative", f'Its alternative "{others[0].title}" is in the plan.'
        case "realised":
            return "alternative", f'Its alternative "{rule.about}" has been carried out.'
        case "prerequisite" if others:
            return "prerequisite", f'It needs "{others[0].title}", which is not in the plan.'
        case "prerequisite":
            return "prerequisite", f"It needs `{rule.about}`, which is not open, approved or realised."
        case "constraint":
            return "constraint", f"With the other measures on line {rule.about}, it would break a constraint."


def _larger_budgets(
    clusters: Sequence[Cluster], picks: Sequence[ClusterOption], budget: int
) -> Iterator[LargerBudget]:
    """The next rung of the ladder, a few beyond it, and the top."""
    at, ladder = [cluster.options[0] for cluster in clusters], steps([c.options for c in clusters])
    cost, value, planned = 0, sum(option.value for option in at), sum(pick.value for pick in picks)
    marks = [budget * times for times in _LARGER]
    for step in ladder:
        at[step.cluster], cost, value = step.end, cost + step.cost, value + step.value
        if cost > budget and value > planned and (step is ladder[-1] or (marks and cost > marks[0])):
            marks = [mark for mark in marks if mark >= cost]
            adds, drops = _only_in(clusters, at, picks), _only_in(clusters, picks, at)
            count = sum(len(option.items) for option in at)
            yield LargerBudget(cost / 100, value / 100, (value - planned) / 100, count, adds, drops)


def _only_in(
    clusters: Sequence[Cluster], these: Sequence[ClusterOption], those: Sequence[ClusterOption]
) -> tuple[str, ...]:
    items = [
        cluster.items[item]
        for cluster, this, that in zip(clusters, these, those, strict=True)
        if this is not that
        for item in set(this.items).difference(that.items)
    ]
    return tuple(item.id for item in sorted(items, key=lambda item: (-item.value, item.id))[:_NAMED])
