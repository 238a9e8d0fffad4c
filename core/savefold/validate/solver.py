"""The one place that calls the solver, for PuLP 3 and 4 alike."""

from typing import Any, Literal


class SolverError(RuntimeError):
    """Without a working solver nothing is validated."""


def new_problem() -> Any:
    """An empty PuLP model that maximises."""
    import pulp

    return pulp.LpProblem("savefold", pulp.LpMaximize)


def weighted(terms: Any) -> Any:
    """The sum over (variable, coefficient) pairs, each variable once."""
    import pulp

    return (
        pulp.LpAffineExpression(terms) if hasattr(pulp, "LpStatus") else pulp.lpSum(v * c for v, c in terms)
    )


def solve(problem: Any, seconds: float | None = None) -> Literal["optimal", "feasible", "none"]:
    """Asks HiGHS itself how the solve ended, because PuLP 3 calls a solve that ran out of time optimal."""
    import pulp

    solver = pulp.HiGHS(msg=False, gapRel=0, timeLimit=seconds)
    try:
        if not solver.available():
            raise pulp.PulpSolverError("HiGHS is not installed")
        problem.solve(solver)
    except pulp.PulpSolverError as error:
        raise SolverError(f"The solver is missing or broken ({error}). Install `highspy`.") from error
    import highspy

    if problem.solverModel.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        return "optimal"
    found = problem.solverModel.getInfo().primal_solution_status
    return "feasible" if found == highspy.SolutionStatus.kSolutionStatusFeasible else "none"
