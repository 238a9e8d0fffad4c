"""Approvals and rejections as sums of whole numbers, so that one can be taken out again exactly."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from savefold.common.values import Per
from savefold.decide.verdict import Verdict
from savefold.learn.lessons import is_local
from savefold.learn.scopes import kind_name
from savefold.validate.result import ValidatedProposal

Tallies = Mapping[str, tuple[int, ...]]

UNIT = 1000
"""Logarithms are kept in thousandths."""
ALL, KINDS, PROJECTS = "all", "kinds", "projects"

_YEARS_OF_A_ONE_OFF = 8.5
"""A one-off saving counts as the yearly one that is worth the same over ten years at 3%."""
_PAYBACK_RANGE = (0.05, 20.0)
"""In years. Beyond these, one payback is as good or as hopeless as another."""
_FINE = 10**6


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


def keys(project: str, currency: str, kinds: Iterable[str]) -> list[str]:
    """The tallies that bear on these kinds in one project."""
    return [ALL, KINDS, PROJECTS, f"project:{project}", money_key(currency), *map(kind_key, kinds)]


def changed(tallies: Tallies, judgement: Judgement, sign: int) -> dict[str, tuple[int, ...]]:
    """The tallies that change when a judgement is added (`sign` 1) or taken out (-1)."""
    if judgement.local:
        return {}
    (kind, currency, x, z), y = judgement.traits, int(judgement.approved)
    new: dict[str, tuple[int, ...]] = {}

    def add(key: str, terms: Iterable[int], sign: int) -> tuple[int, ...]:
        old = iter(new.get(key) or tallies.get(key, ()))
        new[key] = tuple([next(old, 0) + sign * term for term in terms])
        return new[key]

    add(ALL, (1, y, x), sign)
    add(money_key(currency), (1, y, x, z, x * x, x * z, z * z, x * y, z * y), sign)
    groups = {PROJECTS: f"project:{judgement.project}"} | ({KINDS: kind_key(kind)} if kind else {})
    for family, key in groups.items():
        add(family, _likeness(*tallies.get(key, (0, 0))[:2]), -1)
        add(family, _likeness(*add(key, (1, y, x), sign)[:2]), 1)
    return new


def _likeness(count: int, approved: int) -> tuple[int, ...]:
    """A group's weight, times 1 and the shares of its verdicts, pairs and triples that are all approvals."""
    if count < 3:
        return 0, 0, 0, 0
    weight = _FINE * (count - 2) // (count + 8)
    return tuple([weight * math.perm(approved, size) // math.perm(count, size) for size in range(4)])


class Variety(NamedTuple):
    """How the approval rates of kinds, or of projects, differ once luck is taken out."""

    groups: float = 0
    agreement: float = 0
    """The correlation between two verdicts of one group."""
    skew: float = 0
    """Beyond that of a beta distribution. Below zero where more groups refuse all than accept all."""

    @classmethod
    def of(cls, family: tuple[int, ...]) -> "Variety":
        weight, ones, pairs, triples = family or (0, 0, 0, 0)
        if not 0 < ones < weight:
            return cls()
        rate, square, cube = ones / weight, pairs / weight, triples / weight
        if (variance := square - rate**2) <= 0:
            return cls(weight / _FINE)
        agreement = variance / (rate * (1 - rate))
        usual = 2 * (1 - 2 * rate) * variance * agreement / (1 + agreement)
        skew = (cube - 3 * rate * square + 2 * rate**3 - usual) / variance**1.5
        return cls(weight / _FINE, agreement, min(max(skew, -1), 1))
