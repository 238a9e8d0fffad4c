"""The largest saving that the limits and the bundle's constraints allow."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from savefold.validate.result import Impact
from savefold.validate.solver import SolverError, new_problem, solve, weighted

_SLACK = 1e-9


def ceiling(impacts: Sequence[Impact]) -> float:
    """`impacts` are sorted by line. A line that the measure never reduces does not raise the ceiling."""
    problem = new_problem()
    worth: list[tuple[Any, float, bool]] = []
    for _, group in groupby((i for i in impacts if i.reduction.high > 0), key=lambda i: i.line):
        levers, shares = list(group), []
        for impact in levers:
            name, most = f"x{len(worth)}", impact.limit
            if impact.lever == "quantity":
                most = min(most, impact.quantity_cap)
            if impact.lever == "quantity" and impact.units:
                step = 1 / impact.units
                variable = problem.add_variable(name, 0, most * impact.units + _SLACK, "Integer")
            else:
                step, variable = 1.0, problem.add_variable(name, 0, most)
            shares.append((variable, step))
            worth.append((variable, step * impact.cost, impact.lever == "quantity" and bool(impact.units)))
        if len(levers) > 1:
            problem += weighted(shares) <= max(impact.limit for impact in levers)
    if not worth:
        return 0.0
    problem.setObjective(weighted([(variable, cost) for variable, cost, _ in worth]))
    if solve(problem) != "optimal":
        raise SolverError("The solver did not find the ceiling.")
    return math.fsum(cost * (round(v.value()) if whole else v.value()) for v, cost, whole in worth)
