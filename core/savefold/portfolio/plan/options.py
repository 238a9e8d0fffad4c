"""The sets of a cluster's items that are worth their cost, and the funding ladder from one to the next.

The ladder's steps up to any point make the best plan for what they cost, if every cluster is complete.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from savefold.portfolio.overview import Rung
from savefold.portfolio.plan.cluster import Cluster, ClusterOption, Sets, WeightLimit

MOST_TRIED = 16
"""With up to this many items in doubt, every set of them is worked out."""
MOST_CELLS = 1 << 23
MOST_OPTIONS = 400
_GUESSES = 64
_RUNGS = 8


def with_options(cluster: Cluster) -> Cluster:
    sure = _sure(cluster)
    doubtful = [item for item in range(len(cluster.items)) if item not in sure]
    work = sum(len(terms.cuts) + 1 for terms in cluster.terms) + sum(len(r.items) for r in cluster.rules)
    complete = len(doubtful) <= MOST_TRIED and work << len(doubtful) <= max(MOST_CELLS, work)
    if complete:
        sets = np.ones((len(cluster.items), 1 << len(doubtful)), bool)
        numbers = np.arange(sets.shape[1], dtype=np.int32)
        for bit, item in enumerate(doubtful):
            sets[item] = numbers & (1 << bit)
    else:
        order = _by_return(cluster, doubtful)
        sizes = sorted({len(order) * step // _GUESSES for step in range(_GUESSES + 1)})
        sets = cluster.sets([[*sure, *order[:size]] for size in sizes])
    options = _worth_their_cost(cluster, sets)
    if len(options) > MOST_OPTIONS:
        return cluster._replace(options=tuple(best_returns(options)), complete=False)
    return cluster._replace(options=tuple(options), complete=complete)


def best_returns(options: Sequence[ClusterOption]) -> list[ClusterOption]:
    """Those among which each further cent buys less than the one before: the upper convex hull."""
    hull: list[ClusterOption] = []
    for option in options:
        while len(hull) > 1:
            first, middle = hull[-2:]
            gained, spent = middle.value - first.value, middle.cost - first.cost
            if gained * (option.cost - middle.cost) >= (option.value - middle.value) * spent:
                break
            hull.pop()
        hull.append(option)
    return hull


def _sure(cluster: Cluster) -> set[int]:
    """The items that cost nothing, stand in nobody's way and can only add value."""
    ruled = {i for rule in cluster.rules for i, w in zip(rule.items, rule.weights, strict=True) if w > 0}
    return {
        number
        for number, (item, terms) in enumerate(zip(cluster.items, cluster.terms, strict=True))
        if number not in ruled
        and item.cost == 0
        and item.value > 0
        and terms.fixed >= 0
        and all(cut.share >= 0 for cut in terms.cuts)
    }


class _Taken:
    """Items in the order of their taking, and how much of each rule they use."""

    def __init__(self, cluster: Cluster) -> None:
        self._rules: dict[int, list[tuple[int, WeightLimit, float]]] = defaultdict(list)
        for number, rule in enumerate(cluster.rules):
            for item, weight in zip(rule.items, rule.weights, strict=True):
                self._rules[item].append((number, rule, weight))
        self._used, self.order = [0.0] * len(cluster.rules), dict[int, None]()

    def fits(self, item: int) -> bool:
        return all(rule.holds(self._used[number] + weight) for number, rule, weight in self._rules[item])

    def add(self, item: int) -> None:
        self.order[item] = None
        for number, _, weight in self._rules[item]:
            self._used[number] += weight

    def add_prerequisites(self, item: int) -> None:
        for number, rule, weight in self._rules[item]:
            unmet = rule.kind == "prerequisite" and weight > 0 and self._used[number] >= 0
            if unmet and (needed := next(filter(self.fits, rule.items[1:]), None)) is not None:
                self.add(needed)


def _by_return(cluster: Cluster, doubtful: Sequence[int]) -> list[int]:
    """The best return on its cost first, each after its prerequisites. What breaks a rule is skipped."""
    taken, items = _Taken(cluster), cluster.items
    for item in set(range(len(items))).difference(doubtful):
        taken.add(item)
    sure = len(taken.order)
    for item in sorted(doubtful, key=lambda item: -items[item].value / (items[item].cost or 1e-3)):
        if items[item].value > 0 and item not in taken.order:
            taken.add_prerequisites(item)
            if taken.fits(item):
                taken.add(item)
    return list(taken.order)[sure:]


def undominated(costs: NDArray[np.float64], values: NDArray[np.float64]) -> NDArray[np.intp]:
    """The places of those that are worth more than all that cost no more, by rising cost."""
    order = np.lexsort((-values, costs))
    ranked = values[order]
    return np.compress(np.append(True, ranked[1:] > np.maximum.accumulate(ranked)[:-1]), order)


def _worth_their_cost(cluster: Cluster, sets: Sets) -> list[ClusterOption]:
    if cluster.rules:
        sets = sets[:, cluster.allowed(sets)]
    values = cluster.values(sets)
    costs = np.zeros(len(values))
    for row, item in zip(sets, cluster.items, strict=True):
        if item.cost:
            costs += row * float(item.cost)
    options = []
    # A set comes before all that contain it, so of equal ones the smallest is kept.
    for column in undominated(costs, values).tolist():
        items = tuple(np.flatnonzero(sets[:, column]).tolist())
        options.append(
            ClusterOption(sum(cluster.items[item].cost for item in items), int(values[column]), items)
        )
    return options


class FundingStep(NamedTuple):
    cluster: int
    start: ClusterOption
    end: ClusterOption
    cost: int
    value: int


def steps(options: Sequence[Sequence[ClusterOption]]) -> list[FundingStep]:
    found = [
        FundingStep(cluster, start, end, end.cost - start.cost, end.value - start.value)
        for cluster, offered in enumerate(options)
        if len(offered) > 1
        for start, end in pairwise(best_returns(offered) if len(offered) > 2 else offered)
    ]
    return sorted(found, key=lambda step: -step.value / step.cost)


def step_table(clusters: Sequence[Cluster]) -> NDArray[np.float64]:
    """Rows of cost, value and number of proposals. The first is all that costs nothing."""

    def rows() -> Iterator[tuple[int, int, int]]:
        free = [cluster.options[0] for cluster in clusters]
        yield 0, sum(option.value for option in free), sum(len(option.items) for option in free)
        for step in steps([cluster.options for cluster in clusters]):
            yield step.cost, step.value, len(step.end.items) - len(step.start.items)

    return np.array(list(rows()), np.float64)


def ladder(table: NDArray[np.float64]) -> tuple[Rung, ...]:
    """A few rungs, spread evenly over both the cost and the value. `table` joins several step tables."""
    free = table[:, 0] == 0
    paid = table[~free]
    paid = paid[np.argsort(-paid[:, 1] / paid[:, 0], kind="stable")]
    totals = np.vstack((table[free].sum(axis=0), paid)).cumsum(axis=0)
    shown = set(range(len(totals))) if len(totals) <= 2 * _RUNGS else {len(totals) - 1}
    for column in totals.T[:2]:
        shown.update(column.searchsorted(np.linspace(column[0], column[-1], _RUNGS, endpoint=False)).tolist())
    rungs = totals[sorted(shown)].tolist()
    return tuple(
        Rung(cost=cost / 100, net_value=value / 100, proposals=int(count))
        for cost, value, count in rungs
        if count
    )
