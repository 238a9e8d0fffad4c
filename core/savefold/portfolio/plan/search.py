"""Finds the best option of each cluster within a budget.

Put a price on money, and each cluster has a best option of its own. Those bests add up to a bound on any
plan. An option that falls short of its cluster's best by more than the bound exceeds the plan in hand
cannot be part of a better plan. That settles most clusters, and the solver gets the rest.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from savefold.portfolio.plan.cluster import Cluster, ClusterOption
from savefold.portfolio.plan.model import SecondsLeft, best_choice, keeps_by_line
from savefold.portfolio.plan.options import steps


class BestPlan(NamedTuple):
    picks: list[ClusterOption]
    bound: int
    """No plan is worth more. The picks are proved best if they are worth as much."""


def search(clusters: Sequence[Cluster], budget: int, seconds_left: SecondsLeft) -> BestPlan:
    state = _Search(clusters, budget)
    if state.bound > state.value and seconds_left() > 0:
        state.solve(seconds_left)
    return BestPlan(state.picks, max(state.bound, state.value))


def most_surplus(cluster: Cluster, price: float) -> int:
    """More than any set of its items is worth, less `price` for each cent of its cost."""
    own = [t.fixed - price * item.cost for t, item in zip(cluster.terms, cluster.items, strict=True)]
    apart, whole = own.copy(), 0.0
    for cost, keeps in keeps_by_line(cluster):
        factor = max(cluster.terms[item].factor for item in keeps)
        whole += cost * factor * (1 - math.prod(min(keep, 1) for keep in keeps.values()))
        for item, keep in keeps.items():
            apart[item] += cost * cluster.terms[item].factor * max(1 - keep, 0)
    most = min(sum(max(each, 0) for each in apart), whole + sum(max(each, 0) for each in own))
    return math.ceil(most + 1)


class _Search:
    def __init__(self, clusters: Sequence[Cluster], budget: int) -> None:
        self._budget = budget
        self._options = [[o for o in cluster.options if o.cost <= budget] for cluster in clusters]
        self._large_clusters = {number: c for number, c in enumerate(clusters) if not c.complete}
        # The price of money is `_gain` per `_outlay`. Both stay whole, so that the bound is exact.
        self._gain, self._outlay = 0, 1
        self.picks = self._greedy_plan()
        self.value = sum(option.value for option in self.picks)
        self._best = [max(map(self._surplus, options)) for options in self._options]
        self._ceiling = self._gain * budget + sum(self._best)
        for number, large_cluster in self._large_clusters.items():
            most = most_surplus(large_cluster, self._gain / self._outlay) * self._outlay
            self._ceiling += max(most - self._best[number], 0)
        values = (option.value for options in self._options for option in options)
        self._unit = 1 if self._large_clusters else math.gcd(*values) or 1
        self.bound = self._rounded(self._ceiling // self._outlay)

    def _rounded(self, bound: int) -> int:
        return bound - bound % self._unit

    def _surplus(self, option: ClusterOption) -> int:
        return option.value * self._outlay - option.cost * self._gain

    def _greedy_plan(self) -> list[ClusterOption]:
        """A plan without the solver. The first step that does not fit sets the price of money."""
        picks, room = [options[0] for options in self._options], self._budget
        self._settled = picks
        for step in steps(self._options):
            if step.cost <= room and picks[step.cluster] is step.start:
                picks[step.cluster], room = step.end, room - step.cost
            elif self._settled is picks:
                self._settled, self._gain, self._outlay = picks.copy(), step.value, step.cost
        for cluster, options in enumerate(self._options):
            if picks[cluster] is not options[-1]:
                room += picks[cluster].cost
                picks[cluster] = next(option for option in reversed(options) if option.cost <= room)
                room -= picks[cluster].cost
        return picks

    def solve(self, seconds_left: SecondsLeft) -> None:
        if self._large_clusters and (doubtful := self._doubtful()):
            # The listed options are quick to solve, so they get half of the time, and give a plan to beat.
            kept = seconds_left() / 2
            self._solve(doubtful, {}, lambda: seconds_left() - kept)
        doubtful = {c: options for c, options in self._doubtful().items() if c not in self._large_clusters}
        bound = self._solve(doubtful, self._large_clusters, seconds_left)
        if bound < self.bound:
            self.bound = self._rounded(math.floor(max(bound, self.value) + 0.5))

    def _doubtful(self) -> dict[int, list[ClusterOption]]:
        """The options that a better plan might hold, for each cluster that has several."""
        slack = self._ceiling - (self.value + self._unit) * self._outlay
        close = (
            [option for option in options if best - self._surplus(option) <= slack]
            for options, best in zip(self._options, self._best, strict=True)
        )
        return {c: options for c, options in enumerate(close) if options and options != [self._settled[c]]}

    def _solve(
        self,
        doubtful: dict[int, list[ClusterOption]],
        large_clusters: dict[int, Cluster],
        seconds_left: SecondsLeft,
    ) -> float:
        """Keeps the answer if it is better. Returns a bound on the plans that leave the rest as settled."""
        rest = [o for c, o in enumerate(self._settled) if c not in doubtful and c not in large_clusters]
        room, worth = self._budget - sum(o.cost for o in rest), sum(o.value for o in rest)
        if not doubtful and not large_clusters:
            return worth
        chosen, bound = best_choice(doubtful, large_clusters, room, seconds_left)
        if chosen is not None and (value := worth + sum(o.value for o in chosen.values())) > self.value:
            self.picks = [chosen.get(cluster, option) for cluster, option in enumerate(self._settled)]
            self.value = value
        return worth + bound
