"""Finds the best option of each cluster within a budget.

Put a price on money, and each cluster has a best option of its own. Those bests add up to a bound on any
plan. An option that falls short of its cluster's best by more than the bound exceeds the plan in hand
cannot be part of a better plan. That settles most clusters, and the solver gets the rest.
"""

import math
from collections.abc import Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from savefold.portfolio.plan.cluster import Cluster, ClusterOption
from savefold.portfolio.plan.ladder import steps
from savefold.portfolio.plan.model import Clock, best_choice, keeps_by_line

_FIRST_CORE, _GROWTH = 24, 5
_EXCHANGES = 1000


class Found(NamedTuple):
    picks: list[ClusterOption]
    bound: int
    """No plan is worth more. The picks are proved best if they are worth as much."""


def search(clusters: Sequence[Cluster], budget: int, clock: Clock) -> Found:
    state = _Search(clusters, budget)
    size = _FIRST_CORE
    if state.bound > state.value and clock() > 0:
        state.exchange()
    while state.bound > state.value and clock() > 0:
        doubtful = state.doubtful()
        if len(doubtful) <= 2 * size:
            state.finish(doubtful, clock)
            break
        # The closest calls come first: a better plan among them leaves fewer in doubt.
        state.improve(dict(islice(doubtful.items(), size)), clock)
        size *= _GROWTH
    return Found(state.picks, max(state.bound, state.value))


class _Swaps(NamedTuple):
    """Other options in some clusters: what they add, and how far they fall short."""

    cost: int
    value: int
    short: int
    picks: dict[int, ClusterOption]


def _undominated(tried: list[_Swaps]) -> list[_Swaps]:
    kept: list[_Swaps] = []
    for swaps in sorted(tried, key=lambda swaps: (swaps.cost, -swaps.value)):
        if not kept or swaps.value > kept[-1].value:
            kept.append(swaps)
    return kept


class _Search:
    def __init__(self, clusters: Sequence[Cluster], budget: int) -> None:
        self._budget = budget
        self._options = [[o for o in cluster.options if o.cost <= budget] for cluster in clusters]
        self._tangles = {number: c for number, c in enumerate(clusters) if not c.complete}
        # The price of money is `_gain` per `_outlay`. Both stay whole, so that the bound is exact.
        self._gain, self._outlay = 0, 1
        self.picks = self._climb()
        self.value = sum(option.value for option in self.picks)
        self._best = [max(map(self._surplus, options)) for options in self._options]
        self._calls = sorted(
            (best - max(self._surplus(option) for option in options if option is not settled), cluster)
            for cluster, (options, best, settled) in enumerate(
                zip(self._options, self._best, self._settled, strict=True)
            )
            if len(options) > 1
        )
        self._ceiling = self._gain * budget + sum(self._best)
        for number, tangle in self._tangles.items():
            self._ceiling += max(self._hope(tangle) - self._best[number], 0)
        values = (option.value for options in self._options for option in options)
        self._unit = 1 if self._tangles else math.gcd(*values) or 1
        self.bound = self._rounded(self._ceiling // self._outlay)

    def _rounded(self, bound: int) -> int:
        return bound - bound % self._unit

    def _surplus(self, option: ClusterOption) -> int:
        return option.value * self._outlay - option.cost * self._gain

    def _climb(self) -> list[ClusterOption]:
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

    def _hope(self, tangle: Cluster) -> int:
        """More than any set of its items can have as a surplus."""
        price = self._gain / self._outlay
        own = [t.fixed - price * item.cost for t, item in zip(tangle.terms, tangle.items, strict=True)]
        apart, whole = own.copy(), 0.0
        for cost, keeps in keeps_by_line(tangle):
            factor = max(tangle.terms[item].factor for item in keeps)
            whole += cost * factor * (1 - math.prod(min(keep, 1) for keep in keeps.values()))
            for item, keep in keeps.items():
                apart[item] += cost * tangle.terms[item].factor * max(1 - keep, 0)
        most = min(sum(max(each, 0) for each in apart), whole + sum(max(each, 0) for each in own))
        return math.ceil(most + 1) * self._outlay

    @property
    def _slack(self) -> int:
        """The most by which a better plan's options can fall short, all together."""
        return self._ceiling - (self.value + self._unit) * self._outlay

    def exchange(self) -> None:
        """Tries the closest calls in every combination. If any are left, the solver has a plan to beat."""
        room, slack = self._budget - sum(option.cost for option in self._settled), self._slack
        tried, exhaustive = [_Swaps(0, 0, 0, {})], not self._tangles
        for count, (cluster, options) in enumerate(self.doubtful().items()):
            if len(tried) * len(options) > _EXCHANGES or count > 2 * _FIRST_CORE:
                exhaustive = False
                break
            now = self._settled[cluster]
            tried += [
                _Swaps(cost + o.cost - now.cost, value + o.value - now.value, short, {**picks, cluster: o})
                for o in options
                if o is not now
                for cost, value, before, picks in tried
                if (short := before + self._best[cluster] - self._surplus(o)) <= slack
            ]
            tried = _undominated(tried)
        self._keep_if_better(next(swaps for swaps in reversed(tried) if swaps.cost <= room).picks)
        if exhaustive:
            self.bound = self.value

    def _keep_if_better(self, swaps: dict[int, ClusterOption]) -> None:
        picks = [swaps.get(cluster, option) for cluster, option in enumerate(self._settled)]
        if (value := sum(option.value for option in picks)) > self.value:
            self.picks, self.value = picks, value

    def doubtful(self) -> dict[int, list[ClusterOption]]:
        """The options that a better plan might hold, where there are several. The closest call is first."""
        slack = self._slack
        return {
            cluster: [o for o in self._options[cluster] if self._best[cluster] - self._surplus(o) <= slack]
            for _, cluster in takewhile(lambda call: call[0] <= slack, self._calls)
        }

    def improve(self, core: dict[int, list[ClusterOption]], clock: Clock) -> None:
        """Leaves half of the time for what follows."""
        kept = clock() / 2
        self._solve(core, {}, lambda: clock() - kept)

    def finish(self, doubtful: dict[int, list[ClusterOption]], clock: Clock) -> None:
        if self._tangles and doubtful:
            self.improve(doubtful, clock)
            doubtful = {c: options for c, options in self.doubtful().items() if c not in self._tangles}
        bound = self._solve(doubtful, self._tangles, clock)
        if bound < self.bound:
            self.bound = self._rounded(math.floor(max(bound, self.value) + 0.5))

    def _solve(
        self, core: dict[int, list[ClusterOption]], tangles: dict[int, Cluster], clock: Clock
    ) -> float:
        """Keeps the answer if it is better. Returns a bound on the plans that leave the rest as settled."""
        rest = [o for c, o in enumerate(self._settled) if c not in core and c not in tangles]
        room, worth = self._budget - sum(o.cost for o in rest), sum(o.value for o in rest)
        if not core and not tangles:
            return worth
        picks, bound = best_choice(core, tangles, room, clock)
        if picks is not None:
            self._keep_if_better(picks)
        return worth + bound
