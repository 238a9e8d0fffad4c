"""Plans for every budget, prepared so that a page has only to look one up or walk up the ladder.

Amounts are in cents. Clusters' options are numbered in one series, and a plan holds one of each cluster.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from savefold.portfolio.plan.cluster import Cluster, ClusterOption
from savefold.portfolio.plan.menu import Menu
from savefold.portfolio.plan.options import steps, undominated
from savefold.portfolio.plan.search import most_surplus

MOST_PLANS = 2000
MOST_CLUSTERS = 200
"""With more that cost anything, each is so small a part of a plan that the ladder comes close."""


class OfferedItem(NamedTuple):
    project: int
    """Its place among the menus."""
    id: str
    title: str
    approved: bool
    cost: int
    value: int
    years: int
    displaces: str
    """The title of an approved alternative, which an expert would have to reject first."""


class NumberedOption(NamedTuple):
    cluster: int
    cost: int
    value: int
    items: list[int]


class NumberedStep(NamedTuple):
    start: int
    end: int
    least: int
    """No budget below this buys anything better of its cluster than `start`."""


class PreparedPlans(NamedTuple):
    items: list[OfferedItem]
    options: list[NumberedOption]
    free: list[int]
    """The plan for a budget of nothing."""
    best: list[list[int]]
    """Each better plan, by rising cost: that cost, and then the options that it changes."""
    best_below: int
    """`best` is the whole answer for a budget below this."""
    steps: list[NumberedStep]
    """The ladder, the best return first."""
    unlisted: int
    """The most that sets which are not among the options could add to any plan."""
    most: int
    """No plan at any budget is worth more."""


def prepared_plans(menus: Sequence[Menu]) -> PreparedPlans:
    clusters = [cluster for menu in menus for cluster in menu.clusters]
    offered = [cluster.options for cluster in clusters]
    first_items = accumulate((len(cluster.items) for cluster in clusters), initial=0)
    *free, _ = accumulate(map(len, offered), initial=0)
    ladder = []
    for step in steps(offered):
        own, first = offered[step.cluster], free[step.cluster]
        start = own.index(step.start)
        ladder.append(NumberedStep(first + start, first + own.index(step.end), own[start + 1].cost))
    ceilings = [c.options[-1].value if c.complete else most_surplus(c, price=0) for c in clusters]
    best, best_below = _best_plans(offered, free)
    return PreparedPlans(
        items=[item for n, menu in enumerate(menus) for c in menu.clusters for item in _items(n, c)],
        options=[
            NumberedOption(number, option.cost, option.value, [first + item for item in option.items])
            for number, (own, first) in enumerate(zip(offered, first_items, strict=False))
            for option in own
        ],
        free=free,
        best=best,
        best_below=best_below,
        steps=ladder,
        unlisted=sum(
            top - c.options[0].value for c, top in zip(clusters, ceilings, strict=True) if not c.complete
        ),
        most=sum(ceilings),
    )


def _items(project: int, cluster: Cluster) -> Iterator[OfferedItem]:
    displaced = {
        one: cluster.items[other].title
        for rule in cluster.rules
        if rule.kind == "alternative"
        for one, other in (rule.items, rule.items[::-1])
        if cluster.items[other].state == "approved"
    }
    for number, (id, title, state, cost, value, years) in enumerate(cluster.items):
        rival = displaced.get(number, "")
        yield OfferedItem(project, id, title, state == "approved", cost, value, years, rival)


def _best_plans(
    offered: Sequence[Sequence[ClusterOption]], free: Sequence[int]
) -> tuple[list[list[int]], int]:
    """Takes in one cluster after another, keeping each plan that no cheaper one equals.

    A plan's parts are no dearer than it is, so dropping the dearest leaves the others the best.
    """
    paid = [number for number, options in enumerate(offered) if options[1:]]
    if not 0 < len(paid) <= MOST_CLUSTERS:
        return [], 0
    below = sum(offered[number][-1].cost for number in paid) + 1
    costs, values, origins = np.zeros(1), np.zeros(1), []
    for number in paid:
        count = len(costs)
        costs = np.add.outer([float(option.cost) for option in offered[number]], costs).ravel()
        values = np.add.outer([float(option.value) for option in offered[number]], values).ravel()
        kept = undominated(costs, values)
        if len(kept) > MOST_PLANS:
            below = min(below, int(costs[kept[MOST_PLANS]]))
        kept = kept[costs[kept] < below]
        costs, values = costs[kept], values[kept]
        origins.append(np.divmod(kept, count))
    plans, chosen = np.arange(len(costs)), np.empty((len(costs), len(paid)), np.int64)
    for column in reversed(range(len(paid))):
        options, earlier = origins[column]
        chosen[:, column], plans = free[paid[column]] + options[plans], earlier[plans]
    changed = chosen[1:] != chosen[:-1]
    rows = zip(costs[1:].tolist(), chosen[1:], changed, strict=True)
    return [[int(cost), *plan[changes].tolist()] for cost, plan, changes in rows], below
