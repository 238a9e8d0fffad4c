"""The funding ladder: every step from one option to the next, the best return on its cost first.

The steps up to any point make the best plan for what they cost, as long as every cluster is complete.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from savefold.portfolio.overview import Rung
from savefold.portfolio.plan.cluster import Cluster, ClusterOption
from savefold.portfolio.plan.options import best_returns

_RUNGS = 8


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
