"""The obvious validator: one CBC solve, then 10,000 independent draws per line with `random`."""

import random

import pulp


def plain_validate(lines: list[tuple[float, float, float, float]]) -> tuple[float, float, float, float]:
    """Each line is its cost and its low, likely and high reduction. Returns the ceiling, P10, P50 and P90."""
    problem = pulp.LpProblem("ceiling", pulp.LpMaximize)
    shares = [problem.add_variable(f"x{n}", 0, 0.3) for n in range(len(lines))]
    problem += pulp.lpSum(share * line[0] for share, line in zip(shares, lines, strict=True))
    problem.solve(pulp.PULP_CBC_CMD(msg=False) if hasattr(pulp, "PULP_CBC_CMD") else pulp.COIN_CMD(msg=False))
    draw = random.Random(1).triangular
    totals = sorted(
        sum(cost * draw(low, high, likely) for cost, low, likely, high in lines) for _ in range(10_000)
    )
    return pulp.value(problem.objective), totals[1000], totals[5000], totals[9000]
