"""Approvals and rejections as sums of whole numbers, so that one can be taken out again exactly."""

import math
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import NamedTuple

from savefold.common.values import Per
from savefold.decide.verdict import Verdict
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


def keys(currency: str, kinds: Iterable[str]) -> list[str]:
    """The tallies that bear on these kinds in a project with this currency."""
    return [ALL, money_key(currency), *map(kind_key, kinds)]


def changed(tallies: Tallies, judgement: Judgement, sign: int) -> dict[str, tuple[int, ...]]:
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
