"""The PuLP model of the choices that are still in doubt."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from savefold.portfolio.plan.cluster import SLACK, Cluster, ClusterOption
from savefold.validate.solver import new_problem, solve, weighted

SecondsLeft = Callable[[], float]

_LARGEST = 1 << 20
"""The solver's tolerances are absolute, so larger coefficients are scaled down."""
_TANGENTS = 12


class Solved(NamedTuple):
    picks: dict[int, ClusterOption] | None
    bound: float
    """No choice that is allowed is worth more."""


def best_choice(
    options: Mapping[int, Sequence[ClusterOption]],
    large_clusters: Mapping[int, Cluster],
    budget: int,
    seconds_left: SecondsLeft,
) -> Solved:
    """One of `options` for each cluster, and any set of items for each of the `large_clusters`."""
    model = _Model()
    for cluster, offered in options.items():
        model.add_options(cluster, offered)
    for cluster, large_cluster in large_clusters.items():
        if seconds_left() <= 0:
            return Solved(None, math.inf)
        model.add_large_cluster(cluster, large_cluster)
    if model.least_cost > budget:
        return Solved(None, -math.inf)
    model.close(budget)
    best, value, bound = None, -math.inf, math.inf
    # The solver's answer is a hint. It counts once it has been rounded, checked and priced outside it.
    while bound > value + 0.5 + len(large_clusters) and (seconds := seconds_left()) > 0:
        ending = solve(model.problem, seconds)
        if ending == "none":
            return Solved(best, value if model.infeasible() else bound)
        bound = min(bound, max(value, model.bound(ending == "optimal")))
        picks = model.picks()
        affordable = picks is None or sum(option.cost for option in picks.values()) <= budget
        if picks is not None and affordable and (worth := sum(o.value for o in picks.values())) > value:
            best, value = picks, worth
        if ending != "optimal":
            break
        model.exclude(with_supersets=not affordable)
    return Solved(best, value if bound <= value + 0.5 + len(large_clusters) else bound)


class _Model:
    def __init__(self) -> None:
        self.problem = new_problem()
        self.least_cost = self._least_value = 0
        self._costs: list[tuple[Any, int]] = []
        self._values: list[tuple[Any, float]] = []
        self._options: dict[int, tuple[Sequence[ClusterOption], list[Any]]] = {}
        self._large_clusters: dict[int, tuple[Cluster, list[Any]]] = {}
        self._scale, self._count = 1.0, 0

    def _variable(self, most: float = 1, category: str = "Integer") -> Any:
        self._count += 1
        return self.problem.add_variable(f"x{self._count}", 0, most, category)

    def _at_most(self, terms: Sequence[tuple[Any, float]], most: float) -> None:
        self.problem += weighted(terms) <= most

    def add_options(self, cluster: int, options: Sequence[ClusterOption]) -> None:
        """The cheapest is taken unless another is."""
        cheapest, *dearer = options
        chosen = [self._variable() for _ in dearer]
        self.least_cost += cheapest.cost
        self._least_value += cheapest.value
        for variable, option in zip(chosen, dearer, strict=True):
            self._costs.append((variable, option.cost - cheapest.cost))
            self._values.append((variable, option.value - cheapest.value))
        if len(chosen) > 1:
            self._at_most([(variable, 1) for variable in chosen], 1)
        self._options[cluster] = options, chosen

    def add_large_cluster(self, cluster: int, large_cluster: Cluster) -> None:
        chosen = [self._variable() for _ in large_cluster.items]
        self._large_clusters[cluster] = large_cluster, chosen
        for rule in large_cluster.rules:
            terms = [(chosen[item], weight) for item, weight in zip(rule.items, rule.weights, strict=True)]
            self._at_most(terms, rule.most + SLACK)
        for variable, item, own in zip(chosen, large_cluster.items, large_cluster.terms, strict=True):
            self._costs.append((variable, item.cost))
            self._values.append((variable, own.fixed))
        for cost, keeps in keeps_by_line(large_cluster):
            links = [
                (chosen[item], keep, large_cluster.terms[item].factor * cost) for item, keep in keeps.items()
            ]
            self._add_line(links)

    def _add_line(self, links: Sequence[tuple[Any, float, float]]) -> None:
        """Compounding, exactly: what is left flows through each measure that is chosen, and past the others.

        A link is a measure's variable, the share of the line that it keeps, and the line's worth to it.
        """
        least = most = 1.0
        left: list[tuple[Any, float]] = []
        for chosen, keep, worth in links:
            through, past = self._variable(most, "Continuous"), self._variable(most, "Continuous")
            before = [(variable, -share) for variable, share in left]
            self.problem += weighted([(through, 1), (past, 1), *before]) == (0 if left else 1)
            self._at_most([(through, 1), (chosen, -most)], 0)
            self._at_most([(past, 1), (chosen, most)], most)
            self._at_most([(past, -1), (chosen, -least)], -least)
            self._values.append((through, worth * (1 - keep)))
            left, least, most = [(through, keep), (past, 1)], least * min(keep, 1), most * max(keep, 1)
        if len(links) > 2 and all(keep > 0 for _, keep, _ in links):
            # What is left is the exponential of a sum, so it lies above each tangent. That speeds the proof.
            for point in np.geomspace(max(least, 1e-3), most, _TANGENTS).tolist():
                terms = [(chosen, point * math.log(keep)) for chosen, keep, _ in links]
                terms += [(variable, -share) for variable, share in left]
                self._at_most(terms, point * (math.log(point) - 1) + SLACK)

    def close(self, budget: int) -> None:
        unit = math.gcd(*(cost for _, cost in self._costs)) or 1
        room = min(budget - self.least_cost, sum(cost for _, cost in self._costs)) // unit
        scale = _scale([cost / unit for _, cost in self._costs])
        self._at_most([(variable, cost // unit / scale) for variable, cost in self._costs], room / scale)
        unit = 1 if self._large_clusters else math.gcd(*(int(value) for _, value in self._values)) or 1
        self._scale = unit * _scale([abs(value) / unit for _, value in self._values])
        self.problem.setObjective(weighted([(variable, v / self._scale) for variable, v in self._values]))

    def bound(self, proved: bool) -> float:
        info = self.problem.solverModel.getInfo()
        gap = 0.0 if proved else abs(info.mip_dual_bound - info.objective_function_value) * self._scale
        reached = math.fsum(value * (variable.value() or 0) for variable, value in self._values)
        return self._least_value + reached + gap

    def infeasible(self) -> bool:
        import highspy

        return bool(self.problem.solverModel.getModelStatus() == highspy.HighsModelStatus.kInfeasible)

    def picks(self) -> dict[int, ClusterOption] | None:
        """None if the rounded answer breaks a rule."""
        picks = {}
        for cluster, (options, chosen) in self._options.items():
            picks[cluster] = options[next((n + 1 for n in _taken(chosen)), 0)]
        for cluster, (large_cluster, chosen) in self._large_clusters.items():
            if (option := large_cluster.option(_taken(chosen))) is None:
                return None
            picks[cluster] = option
        return picks

    def exclude(self, with_supersets: bool) -> None:
        variables = [variable for variable, cost in self._costs if cost or not with_supersets]
        taken = set(_taken(variables))
        terms = [
            (v, 1 if n in taken else -1) for n, v in enumerate(variables) if n in taken or not with_supersets
        ]
        self._at_most(terms, len(taken) - 1)


def keeps_by_line(cluster: Cluster) -> list[tuple[float, dict[int, float]]]:
    """For each line, what the realised measures have left of it, and the share of that each item keeps."""
    costs = [line.cost for line in cluster.lines]
    keeps: list[dict[int, float]] = [{} for _ in costs]
    for cut in cluster.done:
        costs[cut.line] *= 1 - cut.share
    for item, terms in enumerate(cluster.terms):
        for cut in terms.cuts:
            keeps[cut.line][item] = keeps[cut.line].get(item, 1.0) * (1 - cut.share)
    return list(zip(costs, keeps, strict=True))


def _taken(variables: Sequence[Any]) -> list[int]:
    return [number for number, variable in enumerate(variables) if round(variable.value() or 0)]


def _scale(sizes: Sequence[float]) -> float:
    """A power of two, so that scaling rounds nothing."""
    return 2.0 ** math.ceil(math.log2(max([*sizes, _LARGEST]) / _LARGEST))
