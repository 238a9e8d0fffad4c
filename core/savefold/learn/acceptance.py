"""The chance that experts accept a proposal.

The log-odds are a sum: the overall rate, the proposal's economics, its kind, the recent trend, its project,
and its kind within its project. Each term is pulled towards zero while it rests on few verdicts.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from savefold.learn.tallies import (
    ALL,
    KINDS,
    PROJECTS,
    UNIT,
    Judgement,
    Tallies,
    Traits,
    Variety,
    kind_key,
    money_key,
)

OWN_KEPT = 40
"""How many of a project's latest judgements count."""
RECENT_KEPT = 50

_EVEN_ODDS_WEIGHT = 10
"""Like the other weights, in verdicts: how many it takes to count as much as the starting belief."""
_TREND_WEIGHT = 100
_PAYBACK_SLOPE = -0.1
"""The starting belief that a shorter payback is a little more welcome, in log-odds per log year."""
_SLOPE_DOUBT = 0.15
_AGREEMENT, _AGREEMENT_GROUPS = 0.15, 5
_SKEW_GROUPS = 30
_KIND_IN_PROJECT = 3
"""A kind within a project needs this many times the verdicts that the project needs."""
_FADING = 0.95
_SIZE_RANGE = 4.0
_SUREST = 0.01


class Experience(NamedTuple):
    """What one project's chances rest on."""

    tallies: Tallies
    own: Sequence[Judgement]
    """The project's latest judgements, the newest first."""
    recent: Sequence[bool]
    """Of the latest judgements in the portfolio, whether each one from another project was an approval."""


class LogOdds(NamedTuple):
    """In log-odds."""

    overall: float
    economics: float
    kind: float
    project: float

    @property
    def chance(self) -> float:
        return _chance(sum(self))


def _chance(log_odds: float) -> float:
    return min(max(0.5 + 0.5 * math.tanh(log_odds / 2), _SUREST), 1 - _SUREST)


def _logit(chance: float) -> float:
    return math.log(chance / (1 - chance))


def _surprise(count: float, approved: float, expected: float, weight: float) -> float:
    """How far verdicts move the log-odds from the chance that was `expected` of them."""
    return _logit((approved + weight * expected) / (count + weight)) - _logit(expected)


def _weight(variety: Variety) -> float:
    """The more that groups have been seen to differ, the fewer verdicts it takes to judge one."""
    seen = variety.groups * variety.agreement
    return 1 / min((seen + _AGREEMENT_GROUPS * _AGREEMENT) / (variety.groups + _AGREEMENT_GROUPS), 0.7) - 1


def _slopes(sums: tuple[int, ...]) -> tuple[float, float, float]:
    """Log-odds per log year of payback and per log amount, by ridge regression; and the usual size."""
    if not sums:
        return _PAYBACK_SLOPE, 0.0, 0.0
    n, y, x, z, xx, xz, zz, xy, zy = sums
    xx_, xz_, zz_ = (
        (n * both - a * b) / (n * UNIT**2) for both, a, b in ((xx, x, x), (xz, x, z), (zz, z, z))
    )
    xy_, zy_ = (n * xy - x * y) / (n * UNIT), (n * zy - z * y) / (n * UNIT)
    rate = (y + _EVEN_ODDS_WEIGHT / 2) / (n + _EVEN_ODDS_WEIGHT)
    variance = rate * (1 - rate)
    ridge = 1 / (variance * _SLOPE_DOUBT**2)
    xx_, zz_, pulled = xx_ + ridge, zz_ + ridge, xy_ + ridge * variance * _PAYBACK_SLOPE
    determinant = xx_ * zz_ - xz_ * xz_
    by_payback, by_size = (pulled * zz_ - zy_ * xz_) / determinant, (zy_ * xx_ - pulled * xz_) / determinant
    # As in discriminant analysis, the variance that is left turns slopes of the rate into slopes of log-odds.
    left = max(variance - (by_payback * xy_ + by_size * zy_) / (n + _EVEN_ODDS_WEIGHT), variance / 5)
    return by_payback / left, by_size / left, z / (n * UNIT)


class Predictor:
    """The daemon and `evaluate verdicts` both predict with this. It never knows who will judge."""

    def __init__(self, experience: Experience, currency: str) -> None:
        self._tallies = tallies = experience.tallies
        count, approved, paybacks = tallies.get(ALL) or (0, 0, 0)
        self._base = _surprise(count, approved, 0.5, _EVEN_ODDS_WEIGHT)
        self._usual_payback = paybacks / (UNIT * (count + _EVEN_ODDS_WEIGHT))
        self._by_payback, self._by_size, self._usual_size = _slopes(tallies.get(money_key(currency), ()))
        kinds, projects = Variety.of(tallies.get(KINDS, ())), Variety.of(tallies.get(PROJECTS, ()))
        self._kind_weight, self._project_weight = _weight(kinds), _weight(projects)
        self._kinds = {"": 0.0}
        self._overall, recent = self._base, experience.recent
        if count > RECENT_KEPT:
            self._overall += _surprise(len(recent), sum(recent), _chance(self._base), _TREND_WEIGHT)
        self._own = [
            (j, _FADING**age, self._overall + self._economics(j.traits) + self._kind(j.traits.kind))
            for age, j in enumerate(experience.own)
        ]
        self._project = self._skewed(self._among(self._own, 0, self._project_weight), projects)

    def terms(self, traits: Traits) -> LogOdds:
        alike = [row for row in self._own if traits.kind and row[0].traits.kind == traits.kind]
        project = self._project + self._among(alike, self._project, self._project_weight * _KIND_IN_PROJECT)
        return LogOdds(self._overall, self._economics(traits), self._kind(traits.kind), project)

    def _economics(self, traits: Traits) -> float:
        size = min(max(traits.size / UNIT - self._usual_size, -_SIZE_RANGE), _SIZE_RANGE)
        return self._by_payback * (traits.payback / UNIT - self._usual_payback) + self._by_size * size

    def _kind(self, kind: str) -> float:
        if kind not in self._kinds:
            count, approved, paybacks = self._tallies.get(kind_key(kind)) or (0, 0, 0)
            usual = paybacks / (UNIT * (count or 1)) - self._usual_payback
            expected = _chance(self._base + self._by_payback * usual)
            self._kinds[kind] = _surprise(count, approved, expected, self._kind_weight) if count else 0.0
        return self._kinds[kind]

    def _skewed(self, term: float, projects: Variety) -> float:
        """The first-order (Edgeworth) correction to a project's term for a lopsided spread of projects."""
        if not self._own or not projects.skew:
            return term
        usual, chance, weight = _chance(self._overall), _chance(self._overall + term), self._project_weight
        deviation = math.sqrt(usual * (1 - usual) / (weight + 1))
        distance = min(abs(chance - usual) / deviation, 2)
        doubt = weight / (weight + sum(share for _, share, _ in self._own))
        skew = projects.skew * projects.groups / (projects.groups + _SKEW_GROUPS)
        return term + deviation * skew * (distance**2 + doubt - 1) * doubt / (2 * usual * (1 - usual))

    @staticmethod
    def _among(rows: Sequence[tuple[Judgement, float, float]], shift: float, weight: float) -> float:
        """Each row holds a judgement, how much it still counts, and the log-odds without its project."""
        count = approved = expected = 0.0
        for judgement, share, log_odds in rows:
            count += share
            approved += share * judgement.approved
            expected += share * _chance(log_odds + shift)
        return _surprise(count, approved, expected / count, weight) if rows else 0.0
