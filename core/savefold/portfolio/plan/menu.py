"""What one project offers to a plan. It is worked out once, when the project is run."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from savefold.decide.proposal import PROMOTED, Proposal
from savefold.portfolio.plan.cluster import (
    Cluster,
    ClusterOption,
    Cut,
    PlanItem,
    SharedLine,
    ValueTerms,
    WeightLimit,
    cents,
)
from savefold.portfolio.plan.options import with_options
from savefold.portfolio.project import counted_once, years_counted
from savefold.validate.combine import Relations
from savefold.validate.draws import LIKELY
from savefold.validate.result import Impact
from savefold.validate.stack import Stack


class Menu(NamedTuple):
    project: str
    clusters: tuple[Cluster, ...] = ()
    barred: tuple[PlanItem, ...] = ()
    """Those that are blocked, held, deferred or up for revision. The state says which."""


def project_menu(project: str, proposals: Sequence[Proposal]) -> Menu:
    """`proposals` are in one currency."""
    proposals = [proposal for proposal in proposals if not proposal.headroom]
    offered, barred, promoted = [], [], list(counted_once(proposals))
    for proposal in (*promoted, *(p for p in proposals if p.state not in PROMOTED and not p.suspicion)):
        if proposal.state in ("open", "approved") and proposal.gate != "block":
            offered.append(proposal)
        elif proposal.state not in ("realised", "rejected", "withdrawn"):
            barred.append(_item(proposal.but(state="blocked") if proposal.gate == "block" else proposal))
    # The measure that lasts longer takes its share first, as it keeps that share once the other has ended.
    offered.sort(key=lambda p: (-p.economics.saving_factor, p.state != "approved", p.id))
    realised = sorted((p for p in promoted if p.state == "realised"), key=lambda p: p.id)
    return Menu(project, tuple(_Interactions(offered, realised).clusters()), tuple(barred))


def _takes(proposal: Proposal) -> list[float]:
    stack = Stack(LIKELY)
    return [float(stack.take(impact)) for impact in proposal.impacts]


def _net_value(proposal: Proposal, saved: float) -> float:
    sums, lost = proposal.economics, proposal.measure.value_lost
    worth = (saved - lost) * sums.saving_factor - sums.other_costs
    return worth * 100 - cents(proposal.implementation_cost)


def _item(proposal: Proposal) -> PlanItem:
    value = round(_net_value(proposal, math.fsum(_takes(proposal))))
    cost = cents(proposal.implementation_cost)
    return PlanItem(proposal.id, proposal.title, proposal.state, cost, value, years_counted(proposal))


class _Interactions:
    """How a project's proposals bear on each other. They go by position, with the realised ones last."""

    def __init__(self, offered: Sequence[Proposal], realised: Sequence[Proposal]) -> None:
        self._all, self._count = [*offered, *realised], len(offered)
        users: dict[str, dict[int, Impact]] = defaultdict(dict)
        for position, proposal in enumerate(self._all):
            for impact in proposal.impacts:
                users[impact.line_key][position] = impact
        self._users = {line: on for line, on in users.items() if len(on) > 1 and min(on) < self._count}
        self._today = {line: self._as_it_is_today(on) for line, on in self._users.items()}
        self._rules = list(self._relations())

    def _as_it_is_today(self, on: Mapping[int, Impact]) -> Impact:
        """An approved measure keeps the line as its expert saw it. An open one has the current line."""
        return on[min(on, key=lambda position: (self._all[position].state != "open", on[position].cost))]

    def _relations(self) -> Iterator[WeightLimit]:
        relations, count = Relations(self._all), self._count
        for one, other in sorted(relations.alternatives()):
            if other < count:
                yield WeightLimit("alternative", "", (one, other), (1, 1), 1)
            elif one < count:
                yield WeightLimit("realised", self._all[other].title, (one,), (1,), 0)
        for one in range(count):
            for name, others in relations.prerequisites(one).items():
                if all(other < count for other in others):
                    yield WeightLimit("prerequisite", name, (one, *others), (1, *[-1] * len(others)), 0)

    def clusters(self) -> Iterator[Cluster]:
        links = [
            *(rule.items for rule in self._rules),
            *([position for position in on if position < self._count] for on in self._users.values()),
        ]
        groups = _connected(links)
        rules: dict[int, list[WeightLimit]] = defaultdict(list)
        for rule in self._rules:
            rules[groups[rule.items[0]][0]].append(rule)
        for position in range(self._count):
            if position not in groups:
                yield alone(_item(self._all[position]))
            elif position == groups[position][0]:
                yield with_options(self._cluster(sorted(groups[position]), rules[position]))

    def _cluster(self, positions: Sequence[int], rules: Iterable[WeightLimit]) -> Cluster:
        members = [self._all[position] for position in positions]
        names = sorted({line for member in members for line in member.line_keys if line in self._users})
        lines = {name: number for number, name in enumerate(names)}
        own = {position: number for number, position in enumerate(positions)}
        realised = sorted({position for name in names for position in self._users[name]} - own.keys())
        done = tuple(cut for position in realised for cut in self._terms(self._all[position], lines).cuts)
        terms = tuple(self._terms(member, lines) for member in members)
        return Cluster(
            items=tuple(map(_item, members)),
            terms=terms,
            lines=tuple(SharedLine(self._today[name].cost * 100, self._today[name].units) for name in names),
            done=done,
            rules=(
                *(rule._replace(items=tuple(own[position] for position in rule.items)) for rule in rules),
                *_constraints([self._today[name] for name in names], terms, done),
            ),
        )

    def _terms(self, proposal: Proposal, lines: Mapping[str, int]) -> ValueTerms:
        cuts, unshared = [], 0.0
        seen = {impact.line_key: impact.cost for impact in proposal.impacts}
        left = {line: self._today[line].cost for line in proposal.line_keys if line in lines}
        for impact, take in zip(proposal.impacts, _takes(proposal), strict=True):
            line, shared = impact.line_key, 0.0
            seen[line] -= take
            if line in lines:
                # Where the line has been edited to carry the measure out, that much no longer overlaps.
                edited = impact.cost != self._today[line].cost
                shared = max(0.0, min(take, left[line] - seen[line])) if edited else take
                cuts.append(Cut(lines[line], impact.lever, min(shared / (left[line] or 1), 1.0)))
                left[line] -= shared
            unshared += take - shared
        return ValueTerms(_net_value(proposal, unshared), proposal.economics.saving_factor, tuple(cuts))


def alone(item: PlanItem) -> Cluster:
    taken, nothing = ClusterOption(item.cost, item.value, (0,)), ClusterOption(0, 0, ())
    return Cluster((item,), (nothing,) if item.value <= 0 else (nothing, taken) if item.cost else (taken,))


def _constraints(
    lines: Sequence[Impact], terms: Sequence[ValueTerms], done: Iterable[Cut]
) -> Iterator[WeightLimit]:
    """What is left of a line is a product, so a floor under it is a sum of logarithms."""
    cuts: dict[int, list[tuple[int | None, Cut]]] = defaultdict(list)
    for item, cut in [*((None, c) for c in done), *((i, c) for i, t in enumerate(terms) for c in t.cuts)]:
        cuts[cut.line].append((item, cut))
    for number, line in enumerate(lines):
        for cap, levers in ((line.cap, ("quantity", "price")), (line.quantity_cap, ("quantity",))):
            if cap < 1:
                weights: dict[int | None, float] = defaultdict(float)
                for item, cut in cuts[number]:
                    weights[item] += _depth(cut.share) * (cut.lever in levers)
                room = max(_depth(cap) - weights.pop(None, 0.0), 0.0)
                if sum(weight for weight in weights.values() if weight > 0) > room:
                    items = tuple(item for item in weights if item is not None)
                    yield WeightLimit("constraint", line.line, items, tuple(weights.values()), room)


def _depth(share: float) -> float:
    return -math.log(max(1 - share, 1e-12))


def _connected(links: Iterable[Sequence[int]]) -> dict[int, list[int]]:
    """For each position that has a link, the one list of all that it reaches."""
    groups: dict[int, list[int]] = {}
    for link in links:
        for position in link:
            one, other = groups.setdefault(link[0], [link[0]]), groups.setdefault(position, [position])
            if one is not other:
                smaller, larger = sorted((one, other), key=len)
                larger += smaller
                groups.update(dict.fromkeys(smaller, larger))
    return groups
