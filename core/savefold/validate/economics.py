"""Life-cycle arithmetic. Implementation is paid now, and yearly amounts fall at each year's end."""

from savefold.bundle.data import Project
from savefold.common.values import Per
from savefold.validate.draws import rounded
from savefold.validate.measure import Measure
from savefold.validate.result import Economics


def economics(measure: Measure, saving: float, per: Per, project: Project) -> Economics:
    """Replacements and residual values count as investment, and upkeep against the savings."""
    years = min(project.horizon_years, measure.life_years or project.horizon_years)
    rate = project.discount_rate
    factor = 1.0 if per == "once" else _annuity(years, rate, measure.escalation)
    present = {"upkeep": measure.upkeep * _annuity(years, rate), "replacement": 0.0, "residual": 0.0}
    for flow in measure.flows:
        if flow.year <= project.horizon_years:
            present[flow.kind] += flow.amount / (1 + rate) ** flow.year
    now = measure.implementation_cost.likely
    investment = now + present["replacement"] - present["residual"]
    returns = saving * factor - present["upkeep"]
    sir = returns / investment if investment > 1e-6 else None
    return Economics(
        years=years,
        discount_rate=rate,
        saving_factor=factor,
        other_costs=present["upkeep"] + investment - now,
        net_present_value=rounded(returns - investment),
        payback_years=_payback(now, saving - measure.upkeep, per),
        sir=None if sir is None else round(sir, 4),
        airr=round((1 + rate) * sir ** (1 / years) - 1, 6) if sir and sir > 0 and per == "yearly" else None,
    )


def _annuity(years: int, rate: float, growth: float = 0.0) -> float:
    return sum((1 + growth) ** (year - 1) / (1 + rate) ** year for year in range(1, years + 1))


def _payback(cost: float, first_year: float, per: Per) -> float | None:
    """Simple payback. None means never."""
    if per == "once":
        return 0.0 if first_year >= cost else None
    return round(cost / first_year, 2) if first_year > 1e-6 else None
