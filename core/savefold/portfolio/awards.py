"""The projects' outlooks together, and how they have held against awards."""

import math
from collections.abc import Sequence

import numpy as np

from savefold.common.values import Band
from savefold.portfolio.overview import AwardRecord, PortfolioOutlook, ProjectRow
from savefold.portfolio.project import Bands
from savefold.prices.outlook import AwardOutlook
from savefold.validate.draws import Z90, rounded

_DRAWS = 4000
_POOL = 1 << 18


def awaited(row: ProjectRow) -> AwardOutlook | None:
    """The outlook of an active estimate that waits for its award."""
    return row.outlook if row.outlook and row.life == "active" and row.outlook.awarded is None else None


def portfolio_outlook(rows: Sequence[ProjectRow], headroom: Bands) -> PortfolioOutlook | None:
    """Of the active estimates that wait for their award. Where any has a forecast, of those alone."""
    waiting = list(filter(None, map(awaited, rows)))
    forecast = [each for each in waiting if each.award]
    if not (counted := forecast or waiting):
        return None
    estimate = math.fsum(each.estimate for each in counted)
    outlook = PortfolioOutlook(
        estimate=rounded(estimate),
        checked_share=round(math.fsum(each.estimate * each.checked_share for each in counted) / estimate, 4),
        projects=len(counted),
        left_out=len(waiting) - len(counted),
        headroom=headroom,
    )
    if len(forecast) < 2:
        return outlook.but(**dict(forecast[0])) if forecast else outlook
    market, total = _simulated(forecast)
    p10, p50, p90 = map(rounded, np.percentile(total, (10, 50, 90)))
    return outlook.but(
        award=Band(p10=p10, p50=p50, p90=p90),
        chance_over=round(float(np.clip((total > estimate).mean(), 0.01, 0.99)), 3),
        market_share=round(float(np.corrcoef(market, total)[0, 1]) ** 2, 3) if np.ptp(total) else 0,
        market_date=min((each.market_date for each in forecast if each.market_date), default=None),
    )


def _simulated(outlooks: Sequence[AwardOutlook]) -> tuple[np.ndarray, np.ndarray]:
    """The market's draws and the total's. Each project has the market's, and its own window of one pool."""
    random = np.random.default_rng(0)
    pool, half = random.standard_normal(_POOL + _DRAWS, np.float32), random.standard_normal(_DRAWS // 2)
    market, total = np.append(half, -half).astype(np.float32), np.zeros(_DRAWS)
    for each, start in zip(outlooks, random.integers(_POOL, size=len(outlooks)), strict=True):
        if award := each.award:
            shared = each.market_share
            normal = math.sqrt(shared) * market + math.sqrt(1 - shared) * pool[start : start + _DRAWS]
            # Large credits can take a band below zero, where it has no logarithm.
            credit = 0 if award.p10 > 0 else award.p90 - 2 * award.p10
            low, likely, high = award.p10 + credit, award.p50 + credit, award.p90 + credit
            below, above = math.log(likely / low) / Z90, math.log(high / likely) / Z90
            total += likely * np.exp(normal * np.where(normal < 0, below, above)) - credit
    return market, total


def award_record(rows: Sequence[ProjectRow]) -> AwardRecord | None:
    scored = [
        (each.estimate, each.award, each.awarded)
        for row in rows
        if (each := row.outlook) and each.award and each.awarded and not row.rescoped
    ]
    if not scored:
        return None
    return AwardRecord(
        contracts=len(scored),
        within_band=sum(award.p10 <= awarded <= award.p90 for _, award, awarded in scored),
        estimate=rounded(math.fsum(estimate for estimate, _, _ in scored)),
        forecast=rounded(math.fsum(award.p50 for _, award, _ in scored)),
        awarded=rounded(math.fsum(awarded for _, _, awarded in scored)),
        error=round(float(np.mean([abs(award.p50 / awarded - 1) for _, award, awarded in scored])), 4),
        estimate_error=round(
            float(np.mean([abs(estimate / awarded - 1) for estimate, _, awarded in scored])), 4
        ),
    )
