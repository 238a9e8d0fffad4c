"""The plan on Pisinger's knapsack instances beside a plain PuLP model, and on a large portfolio."""

import random
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks import Figure, best_of
from harness import DATA
from savefold.portfolio.plan.choose import Plan, choose
from savefold.portfolio.plan.cluster import PlanItem
from savefold.portfolio.plan.menu import Menu, alone
from savefold.validate.solver import new_problem, solve, weighted

Items = list[tuple[int, int]]
"""Value and cost."""


def instance(path: Path) -> tuple[Items, int, int]:
    """The items, the budget and the value of the published solution."""
    (count, budget), *rows = [list(map(int, line.split())) for line in path.read_text().splitlines() if line]
    items = [(value, cost) for value, cost in rows[:count]]
    return items, budget, sum(value for (value, _), taken in zip(items, rows[count], strict=True) if taken)


def planned(items: Items, budget: int, seconds: float = 60) -> Plan:
    clusters = (
        alone(PlanItem(str(n), "", "open", cost * 100, value * 100)) for n, (value, cost) in enumerate(items)
    )
    deadline = time.monotonic() + seconds
    return choose([Menu("", tuple(clusters))], budget * 100, None, lambda: deadline - time.monotonic())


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
