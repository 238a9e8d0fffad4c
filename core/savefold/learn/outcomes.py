"""What outcomes and experts' own figures say about the forecasts of one kind."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from savefold.common.values import Value
from savefold.common.words import counted, percent
from savefold.decide.verdict import Verdict
from savefold.validate.draws import Z90
from savefold.validate.result import Adjustment, ValidatedProposal

FIGURES_KEPT = 300
"""How many of a kind's latest outcomes count, and as many experts' figures."""

_CENTRE_WEIGHT, _NARROWING_WEIGHT, _WIDENING_WEIGHT = 1.5, 3.0, 0.5
"""In outcomes: how many it takes to count as much as the forecast as it was proposed. A band that is too
narrow misleads more than one that is too wide, so it widens on less evidence than it narrows."""
_USUAL_BIAS = 0.3
"""How far a kind's forecasts are expected to be off, before any outcome is known."""
_SCATTER_WEIGHT = 1.5
_EXPERT_WEIGHT, _EXPERTS_AT_MOST = 0.4, 6.0
"""An expert's figure is an opinion. However many there are, enough outcomes outweigh them."""
_RATIO_RANGE = (-1.0, 3.0)
"""Bounds what one slip of the keyboard can do to the centre."""
_LEAST_CENTRE = 0.05
_FEW_FIGURES = 3
"""A band that holds 80% of n figures holds fewer of the next: its centre was fitted to them, and they show
little of the tails. For normal scatter, it takes about 1 + 3 / (n + 1) times the width to make that up."""
_WIDTH_RANGE = (0.4, 10.0)
_LEAST_SPREAD = 0.1
"""A forecast without a range is measured as if its P10 and P90 lay this share away."""


class ObservedRatio(NamedTuple):
    """Against the unadjusted forecast, so that learning does not feed on itself."""

    realised: bool
    ratio: float
    spread: float
    """Half of the forecast's P10 to P90, as a share of its P50."""


class Correction(Value):
    centre: float
    width: float
    outcomes: int
    expert_figures: int

    @property
    def note(self) -> str:
        counts = (
            (self.outcomes, "outcome", ""),
            (self.expert_figures, "expert's figure", "experts' figures"),
        )
        basis = " and ".join(counted(*count) for count in counts if count[0])
        band = "" if self.width == 1 else f", with a range {self.width:g} times as wide"
        return f"After {basis}, this kind is forecast at {percent(self.centre)} of what is proposed{band}."

    def adjustment(self, uncertainty: float) -> Adjustment:
        """`uncertainty` is that of the cost level. It stays, so the reductions carry its widening too."""
        level = max(Z90 * uncertainty, _LEAST_SPREAD)
        added = round(level * math.sqrt(max(self.width**2 - 1, 0)), 3)
        return Adjustment(centre=self.centre, width=self.width, least_spread=added, note=self.note)


def figure_of(verdict: Verdict, proposal: ValidatedProposal) -> ObservedRatio | None:
    """A plain approval shows an expert's taste, and says nothing about accuracy."""
    # Learning scales the reductions, which come before any value that is lost.
    band, lost = proposal.unadjusted_saving, proposal.measure.value_lost
    if verdict.saving is None or verdict.decision not in ("approved", "realised") or band.p50 + lost <= 0:
        return None
    gross = band.p50 + lost
    ratio = (verdict.saving + lost) / gross
    return ObservedRatio(verdict.decision == "realised", ratio, (band.p90 - band.p10) / (2 * gross))


def correction(figures: Sequence[ObservedRatio]) -> Correction | None:
    """The centre follows medians, as a forecast is a P50. Thin data is pulled towards no change."""
    if not figures:
        return None
    outcomes, opinions = [f for f in figures if f.realised], [f for f in figures if not f.realised]
    groups = ((outcomes, len(outcomes)), (opinions, min(_EXPERT_WEIGHT * len(opinions), _EXPERTS_AT_MOST)))
    seen, proposed = sum(weight for _, weight in groups), _proposed_weight(outcomes)
    pulled = sum(weight * float(np.median(_bounded(group))) for group, weight in groups if group)
    centre = max((pulled + proposed) / (seen + proposed), _LEAST_CENTRE)
    # Experts who agree prove nothing about the truth, so their figures can widen a band and never narrow it.
    needed = (_width_needed(outcomes, centre), max(_width_needed(opinions, centre), 1))
    squares = sum(weight * width**2 for (_, weight), width in zip(groups, needed, strict=True))
    as_proposed = _WIDENING_WEIGHT if squares > seen else _NARROWING_WEIGHT
    width = math.sqrt((squares + as_proposed) / (seen + as_proposed))
    width = min(max(width, _WIDTH_RANGE[0]), _WIDTH_RANGE[1])
    return Correction(
        centre=round(centre, 3), width=round(width, 2), outcomes=len(outcomes), expert_figures=len(opinions)
    )


def _bounded(figures: Sequence[ObservedRatio]) -> list[float]:
    return [min(max(figure.ratio, _RATIO_RANGE[0]), _RATIO_RANGE[1]) for figure in figures]


def _proposed_weight(outcomes: Sequence[ObservedRatio]) -> float:
    """The weight of the forecast as proposed: less where outcomes agree, and more where they scatter."""
    if len(outcomes) < 2:
        return _CENTRE_WEIGHT
    scatter = float(np.var(_bounded(outcomes))) * len(outcomes) / _USUAL_BIAS**2
    return (_SCATTER_WEIGHT * _CENTRE_WEIGHT + scatter) / (_SCATTER_WEIGHT + len(outcomes) - 1)


def _width_needed(figures: Sequence[ObservedRatio], centre: float) -> float:
    """How many times as wide the bands must be to hold 80% of further figures like these."""
    if not figures:
        return 1.0
    misses = [abs(f.ratio - centre) / (centre * max(f.spread, _LEAST_SPREAD)) for f in figures]
    held = float(np.quantile(np.minimum(misses, _WIDTH_RANGE[1]), 0.8))
    return held * (1 + _FEW_FIGURES / (len(figures) + 1))
