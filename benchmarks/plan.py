"""The plan on Pisinger's knapsack instances beside a plain PuLP model, and on a large portfolio."""

import random
import time
from collections.abc import Iterator
from functools import partial

from benchmarks import Figure, best_of
from harness import DATA
from harness.knapsack import Items, instance, planned
from savefold.validate.solver import new_problem, solve, weighted


def plainly(items: Items, budget: int) -> None:
    problem = new_problem()
    chosen = [problem.add_variable(f"x{n}", 0, 1, "Integer") for n in range(len(items))]
    problem.setObjective(weighted([(x, value) for x, (value, _) in zip(chosen, items, strict=True)]))
    problem += weighted([(x, cost) for x, (_, cost) in zip(chosen, items, strict=True)]) <= budget
    solve(problem, 120)


def run() -> Iterator[Figure]:
    for path in sorted((DATA / "selection").glob("knapPI_*"), key=lambda path: (len(path.name), path.name)):
        items, budget, optimum = instance(path)
        plan, times = planned(items, budget), 3 if len(items) < 10_000 else 1
        ours, plain = (best_of(times, partial(way, items, budget)) for way in (planned, plainly))
        name = f"type {path.name.split('_')[1]}, {len(items):,} items"
        right = plan.optimal and plan.net_value == optimum
        yield Figure(f"{name}, net value", f"{plan.net_value:,.0f}", f"{optimum:,}, proved", right)
        timed = f"{ours:.3f} s, against {plain:.3f} s for a plain model ({plain / ours:.1f}x)"
        yield Figure(f"{name}, time", timed, "2x", plain >= 2 * ours)
    chance = random.Random(1)
    costs = [round(chance.lognormvariate(10, 1.5)) + 1 for _ in range(100_000)]
    items = [(round(cost * chance.lognormvariate(0.5, 1)), cost) for cost in costs]
    start = time.perf_counter()
    plan = planned(items, sum(costs) // 5)
    yield Figure("100,000 random proposals", f"{time.perf_counter() - start:.1f} s", "proved", plan.optimal)
