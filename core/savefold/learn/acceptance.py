"""The chance that experts accept a proposal, and which verdicts moved it.

The log-odds are a sum: the overall rate, the proposal's economics, its kind, the recent trend, its project,
and its kind within its project. Each term is pulled towards zero while it rests on few verdicts.
Verdicts are tallied as sums of whole numbers, so that one can be taken out again exactly.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from savefold.common.values import Per
from savefold.common.words import counted
from savefold.decide.verdict import Verdict
from savefold.learn.lessons import Lesson, LessonSource
from savefold.learn.scopes import kind_name
from savefold.learn.visibility import is_local
from savefold.validate.result import ValidatedProposal

Tallies = Mapping[str, tuple[int, ...]]

UNIT = 1000
"""Logarithms are kept in thousandths."""
ALL = "all"

_YEARS_OF_A_ONE_OFF = 8.5
"""A one-off saving counts as the yearly one that is worth the same over ten years at 3%."""
_PAYBACK_RANGE = (0.05, 20.0)
"""In years. Beyond these, one payback is as good or as hopeless as another."""
# A weight is the number of verdicts that it takes to count as much as the term's starting belief.
_OVERALL_WEIGHT = 10
_KIND_WEIGHT = 1.5
"""Low, since a kind that experts dislike is soon ranked out of sight, and gets few more verdicts."""
_TREND_WEIGHT, TREND_VERDICTS = 100, 50
_PROJECT_WEIGHT, PROJECT_VERDICTS = 4, 40
_PROJECT_FADING = 0.95
"""Each of a project's verdicts counts this much of the one after it."""
_KIND_IN_PROJECT_WEIGHT = 12
_PAYBACK_SLOPE = -0.1
"""The starting belief that a shorter payback is a little more welcome, in log-odds per log year."""
_SLOPE_DEVIATION = 0.15
"""How far the slopes of payback and size are expected to lie from their starting beliefs."""
_LARGEST_LOG_SIZE = 4.0
"""A saving further than this from the usual one counts as no larger, or smaller."""
_LEAST_CHANCE = 0.01
_VERDICTS_NAMED = 2
_ECONOMICS_NAMED_FROM = 20
"""With fewer verdicts, the starting belief about payback says more than they do."""
_SHOWN_FROM_ALIKE, _SHOWN_FROM_ANY = 5, 20
"""With fewer verdicts a chance is mostly its starting belief. It ranks, but no reader is given it."""


class Traits(NamedTuple):
    """All that the chance of acceptance knows about a proposal."""

    kind: str
    currency: str
    payback: int
    size: int

    @classmethod
    def of(cls, kind: str | None, currency: str | None, saving: float, cost: float, per: Per) -> "Traits":
        years = min(max(payback(saving, cost, per), _PAYBACK_RANGE[0]), _PAYBACK_RANGE[1])
        size = max(_yearly(saving, per), 1)
        return cls(
            kind_name(kind), currency or "", round(UNIT * math.log(years)), round(UNIT * math.log(size))
        )

    @classmethod
    def of_proposal(cls, proposal: ValidatedProposal) -> "Traits":
        saving = proposal.saving
        return cls.of(proposal.kind, proposal.currency, saving.p50, proposal.implementation_cost, saving.per)


class Judgement(NamedTuple):
    """An approval or a rejection."""

    verdict: int
    project: str
    traits: Traits
    approved: bool
    local: bool = False
    """Its reason says nothing about other projects, so it is in no tally."""


def judgement_of(number: int, verdict: Verdict, proposal: ValidatedProposal) -> Judgement | None:
    """A revision or a deferral is no answer yet, and an outcome follows an approval that has counted."""
    if verdict.decision not in ("approved", "rejected"):
        return None
    traits, local = Traits.of_proposal(proposal), is_local(verdict.decision, verdict.reason)
    return Judgement(number, proposal.project, traits, verdict.decision == "approved", local)


def _yearly(saving: float, per: Per) -> float:
    return saving if per == "yearly" else saving / _YEARS_OF_A_ONE_OFF


def payback(saving: float, cost: float, per: Per) -> float:
    return cost / yearly if (yearly := _yearly(saving, per)) > 0 else math.inf


def kind_key(kind: str) -> str:
    return f"kind:{kind}"


def money_key(currency: str) -> str:
    return f"money:{currency}"


def tally_keys(currency: str, kinds: Iterable[str]) -> list[str]:
    """The tallies that bear on these kinds in a project with this currency."""
    return [ALL, money_key(currency), *map(kind_key, kinds)]


def changed_tallies(tallies: Tallies, judgement: Judgement, sign: int) -> dict[str, tuple[int, ...]]:
    """The tallies that change when a judgement is added (`sign` 1) or taken out (-1)."""
    if judgement.local:
        return {}
    (kind, currency, x, z), y = judgement.traits, int(judgement.approved)
    added = {ALL: (1, y, x), money_key(currency): (1, y, x, z, x * x, x * z, z * z, x * y, z * y)}
    if kind:
        added[kind_key(kind)] = (1, y, x)
    return {
        key: tuple([old + sign * term for old, term in zip_longest(tallies.get(key, ()), terms, fillvalue=0)])
        for key, terms in added.items()
    }


class Experience(NamedTuple):
    """What one project's chances rest on."""

    tallies: Tallies
    own: Sequence[Judgement]
    """The project's latest judgements, the newest first."""
    recent: Sequence[bool]
    """Of the latest judgements in the portfolio, whether each one from another project was an approval."""

    def supports(self, kind: str) -> bool:
        """Whether a chance for this kind, named as in `Traits`, rests on enough verdicts to be shown."""
        of_kind, in_all = ((self.tallies.get(key) or (0,))[0] for key in (kind_key(kind), ALL))
        return max(of_kind, len(self.own)) >= _SHOWN_FROM_ALIKE or in_all >= _SHOWN_FROM_ANY


class LogOdds(NamedTuple):
    overall: float
    economics: float
    kind: float
    project: float

    @property
    def chance(self) -> float:
        return _chance(sum(self))


def _chance(log_odds: float) -> float:
    return min(max(0.5 + 0.5 * math.tanh(log_odds / 2), _LEAST_CHANCE), 1 - _LEAST_CHANCE)


def _logit(chance: float) -> float:
    return math.log(chance / (1 - chance))


def _surprise(count: float, approved: float, expected: float, weight: float) -> float:
    """How far verdicts move the log-odds from the chance that was `expected` of them."""
    return _logit((approved + weight * expected) / (count + weight)) - _logit(expected)


def _slopes(sums: tuple[int, ...]) -> tuple[float, float, float]:
    """Log-odds per log year of payback and per log amount, by ridge regression; and the usual size."""
    if not sums:
        return _PAYBACK_SLOPE, 0.0, 0.0
    n, y, x, z, xx, xz, zz, xy, zy = sums
    xx_, xz_, zz_ = (
        (n * both - a * b) / (n * UNIT**2) for both, a, b in ((xx, x, x), (xz, x, z), (zz, z, z))
    )
    xy_, zy_ = (n * xy - x * y) / (n * UNIT), (n * zy - z * y) / (n * UNIT)
    rate = (y + _OVERALL_WEIGHT / 2) / (n + _OVERALL_WEIGHT)
    variance = rate * (1 - rate)
    ridge = 1 / (variance * _SLOPE_DEVIATION**2)
    xx_, zz_, pulled = xx_ + ridge, zz_ + ridge, xy_ + ridge * variance * _PAYBACK_SLOPE
    determinant = xx_ * zz_ - xz_ * xz_
    by_payback, by_size = (pulled * zz_ - zy_ * xz_) / determinant, (zy_ * xx_ - pulled * xz_) / determinant
    # As in discriminant analysis, the variance that is left turns slopes of the rate into slopes of log-odds.
    left = max(variance - (by_payback * xy_ + by_size * zy_) / (n + _OVERALL_WEIGHT), variance / 5)
    return by_payback / left, by_size / left, z / (n * UNIT)


class Predictor:
    """The daemon and `evaluate verdicts` both predict with this. It never knows who will judge."""

    def __init__(self, experience: Experience, currency: str) -> None:
        self._tallies = tallies = experience.tallies
        count, approved, paybacks = tallies.get(ALL) or (0, 0, 0)
        self._base = _surprise(count, approved, 0.5, _OVERALL_WEIGHT)
        self._usual_payback = paybacks / (UNIT * (count + _OVERALL_WEIGHT))
        self._by_payback, self._by_size, self._usual_size = _slopes(tallies.get(money_key(currency), ()))
        self._kinds = {"": 0.0}
        self._overall, recent = self._base, experience.recent
        if count > TREND_VERDICTS:
            self._overall += _surprise(len(recent), sum(recent), _chance(self._base), _TREND_WEIGHT)
        self._own = [
            (j, _PROJECT_FADING**age, self._overall + self._economics(j.traits) + self._kind(j.traits.kind))
            for age, j in enumerate(experience.own)
        ]
        self._project = self._among(self._own, 0, _PROJECT_WEIGHT)

    def terms(self, traits: Traits) -> LogOdds:
        alike = [row for row in self._own if traits.kind and row[0].traits.kind == traits.kind]
        project = self._project + self._among(alike, self._project, _KIND_IN_PROJECT_WEIGHT)
        return LogOdds(self._overall, self._economics(traits), self._kind(traits.kind), project)

    def _economics(self, traits: Traits) -> float:
        size = min(max(traits.size / UNIT - self._usual_size, -_LARGEST_LOG_SIZE), _LARGEST_LOG_SIZE)
        return self._by_payback * (traits.payback / UNIT - self._usual_payback) + self._by_size * size

    def _kind(self, kind: str) -> float:
        if kind not in self._kinds:
            count, approved, paybacks = self._tallies.get(kind_key(kind)) or (0, 0, 0)
            usual = paybacks / (UNIT * (count or 1)) - self._usual_payback
            expected = _chance(self._base + self._by_payback * usual)
            self._kinds[kind] = _surprise(count, approved, expected, _KIND_WEIGHT) if count else 0.0
        return self._kinds[kind]

    @staticmethod
    def _among(rows: Sequence[tuple[Judgement, float, float]], shift: float, weight: float) -> float:
        """Each row holds a judgement, how much it still counts, and the log-odds without its project."""
        count = approved = expected = 0.0
        for judgement, share, log_odds in rows:
            count += share
            approved += share * judgement.approved
            expected += share * _chance(log_odds + shift)
        return _surprise(count, approved, expected / count, weight) if rows else 0.0


def moved_by(
    terms: LogOdds, proposal: ValidatedProposal, experience: Experience, lessons: Sequence[Lesson]
) -> Iterator[str]:
    """Each sentence compares the chance with what it would be without that one term."""
    key, home = kind_key(kind_name(proposal.kind)), proposal.project
    if change := _change(terms, terms._replace(kind=0)):
        sources = (source for lesson in lessons if lesson.key == key for source in lesson.sources)
        verdicts = _verdicts(*experience.tallies[key][:2])
        yield f"{change} by {verdicts} of this kind{_latest(sources, terms.kind > 0, home)}."
    if change := _change(terms, terms._replace(project=0)):
        sources = (source for lesson in lessons if lesson.level == "project" for source in lesson.sources)
        verdicts = _verdicts(len(experience.own), sum(judgement.approved for judgement in experience.own))
        yield f"{change} by {verdicts} in this project{_latest(sources, terms.project > 0, home)}."
    count = experience.tallies.get(ALL, (0,))[0]
    if count >= _ECONOMICS_NAMED_FROM and (change := _change(terms, terms._replace(economics=0))):
        yield f"{change} by its payback and size, after {counted(count, 'verdict')} in all projects."


def _change(terms: LogOdds, without: LogOdds) -> str:
    points = round(100 * (terms.chance - without.chance))
    return f"Chance {'raised' if points > 0 else 'lowered'} {counted(abs(points), 'point')}" if points else ""


def _verdicts(count: int, approved: int) -> str:
    parts = ((approved, "approval"), (count - approved, "rejection"))
    return " and ".join(counted(*part) for part in parts if part[0])


def _latest(sources: Iterable[LessonSource], raised: bool, home: str) -> str:
    pulling = {s.verdict: s for s in sources if s.decision == ("approved" if raised else "rejected")}
    named = [f"verdict {n}, {pulling[n].act(home)}" for n in sorted(pulling, reverse=True)[:_VERDICTS_NAMED]]
    return f". Latest: {'; '.join(named)}" if named else ""
