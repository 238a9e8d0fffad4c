"""Knapsack instances, put to the plan as proposals."""

import time
from pathlib import Path

from savefold.portfolio.plan.choose import Plan, choose
from savefold.portfolio.plan.cluster import PlanItem
from savefold.portfolio.plan.menu import Menu, alone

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
