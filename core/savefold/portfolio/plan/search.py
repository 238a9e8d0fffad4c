"""Finds the best option of each cluster within a budget.

Put a price on money, and each cluster has a best option of its own. Those bests add up to a bound on any
plan. An option that falls short of its cluster's best by more than the bound exceeds the plan in hand
cannot be part of a better plan. That settles most clusters, and the solver gets the rest.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from savefold.portfolio.plan.cluster import Cluster, Option
from savefold.portfolio.plan.ladder import steps
from savefold.portfolio.plan.model import Clock, best_choice, keeps_by_line

_FIRST_CORE, _GROWTH = 24, 5


class Found(NamedTuple):
    picks: list[Option]
    bound: int
    """No plan is worth more. The picks are proved best if they are worth as much."""


def search(clusters: Sequence[Cluster], budget: int, clock: Clock) -> Found:
    state = _Search(clusters, budget)
    size = _FIRST_CORE
    while state.bound > state.value and clock() > 0:
        doubtful = state.doubtful()
        if len(doubtful) <= 2 * size:
            state.finish(doubtful, clock)
            break
        # The closest calls come first: a better plan among them leaves fewer in doubt.
        kept = clock() / 2
        state.improve(dict(list(doubtful.items())[:size]), lambda: clock() - kept)  # noqa: B023
        size *= _GROWTH
    return Found(state.picks, max(state.bound, state.value))


class _Search:
    def __init__(self, clusters: Sequence[Cluster], budget: int) -> None:
        self._budget = budget
        self._options = [[o for o in cluster.options if o.cost <= budget] for cluster in clusters]
        self._tangles = {number: c for number, c in enumerate(clusters) if not c.complete}
        # The price of money is `_gain` per `_outlay`. Both stay whole, so that the bound is exact.
        self._gain, self._outlay = 0, 1
        self.picks = self._climb()
        self._best = [max(map(self._surplus, options)) for options in self._options]
        self._ceiling = self._gain * budget + sum(self._best)
        for number, tangle in self._tangles.items():
            self._ceiling += max(self._hope(tangle) - self._best[number], 0)
        values = (option.value for options in self._options for option in options)
        self._unit = 1 if self._tangles else math.gcd(*values) or 1
        self.bound = self._rounded(self._ceiling // self._outlay)

    @property
    def value(self) -> int:
        return sum(option.value for option in self.picks)

    def _rounded(self, bound: int) -> int:
        return bound - bound % self._unit

    def _surplus(self, option: Option) -> int:
        return option.value * self._outlay - option.cost * self._gain

    def _climb(self) -> list[Option]:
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

    def doubtful(self) -> dict[int, list[Option]]:
        """The options that a better plan might hold, where there are several. The closest call is first."""
        slack, found = self._ceiling - (self.value + self._unit) * self._outlay, []
        for cluster, (options, best) in enumerate(zip(self._options, self._best, strict=True)):
            if len(options) > 1:
                kept = [option for option in options if best - self._surplus(option) <= slack]
                if others := [option for option in kept if option is not self._settled[cluster]]:
                    found.append((best - max(map(self._surplus, others)), cluster, kept))
        return {cluster: kept for _, cluster, kept in sorted(found)}

    def improve(self, core: dict[int, list[Option]], clock: Clock) -> None:
        self._solve(core, {}, clock)

    def finish(self, doubtful: dict[int, list[Option]], clock: Clock) -> None:
        if self._tangles and doubtful:
            kept = clock() / 2
            self.improve(doubtful, lambda: clock() - kept)
            doubtful = {c: options for c, options in self.doubtful().items() if c not in self._tangles}
        bound = self._solve(doubtful, self._tangles, clock)
        if bound < self.bound:
            self.bound = self._rounded(math.floor(max(bound, self.value) + 0.5))

    def _solve(self, core: dict[int, list[Option]], tangles: dict[int, Cluster], clock: Clock) -> float:
        """Keeps the answer if it is better. Returns a bound on the plans that leave the rest as settled."""
        rest = [o for c, o in enumerate(self._settled) if c not in core and c not in tangles]
        room, worth = self._budget - sum(o.cost for o in rest), sum(o.value for o in rest)
        if not core and not tangles:
            return worth
        picks, bound = best_choice(core, tangles, room, clock)
        if picks is not None and worth + sum(option.value for option in picks.values()) > self.value:
            self.picks = [picks.get(cluster, option) for cluster, option in enumerate(self._settled)]
        return worth + bound
