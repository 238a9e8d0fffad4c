"""Proposals whose worth depends on each other, and what each set of them is worth."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from savefold.common.values import Range
from savefold.validate.draws import Draws, Likely
from savefold.validate.measure import Lever
from savefold.validate.result import Impact
from savefold.validate.stack import Stack

SLACK = 1e-9

Sets = NDArray[np.bool_]
"""A row for each item, and a column for each set of items."""


class PlanItem(NamedTuple):
    id: str
    title: str
    state: str
    cost: int
    value: int
    """Its net value alone."""
    years: int = 0


class SharedLine(NamedTuple):
    cost: float
    units: float | None


class Cut(NamedTuple):
    """A share of what earlier measures left of a line."""

    line: int
    lever: Lever
    share: float


class ValueTerms(NamedTuple):
    """An item's net value is `fixed`, plus `factor` times what its cuts take."""

    fixed: float
    factor: float
    cuts: tuple[Cut, ...] = ()


class WeightLimit(NamedTuple):
    """The weights of the chosen items must not add up to more than `most`."""

    kind: Literal["alternative", "realised", "prerequisite", "constraint"]
    about: str
    items: tuple[int, ...]
    weights: tuple[float, ...]
    most: float

    def holds(self, total: Draws) -> Draws:
        return total <= self.most + SLACK


class ClusterOption(NamedTuple):
    cost: int
    value: int
    items: tuple[int, ...]


class Cluster(NamedTuple):
    items: tuple[PlanItem, ...]
    """In the order in which they take their shares."""
    options: tuple[ClusterOption, ...] = ()
    """Sets that keep the rules, by rising cost and value. The first costs nothing."""
    complete: bool = True
    """No other set is better than these for its cost. If not, the solver must look at the items."""
    terms: tuple[ValueTerms, ...] = ()
    """Empty for an item that depends on nothing."""
    lines: tuple[SharedLine, ...] = ()
    done: tuple[Cut, ...] = ()
    """What realised measures have taken already."""
    rules: tuple[WeightLimit, ...] = ()

    def sets(self, chosen: Sequence[Iterable[int]]) -> Sets:
        sets = np.zeros((len(self.items), len(chosen)), bool)
        for column, items in enumerate(chosen):
            sets[list(items), column] = True
        return sets

    def shares_of_value(self, sets: Sets) -> Iterable[Draws]:
        """What each item adds to those before it, in each set."""
        chance = _Chosen()
        stack = Stack(chance)
        for cut in self.done:
            stack.take(self._impact(cut))
        for terms, chance.taken in zip(self.terms, sets, strict=True):
            saved = sum(stack.take(self._impact(cut)) for cut in terms.cuts)
            yield terms.fixed * chance.taken + terms.factor * saved

    def values(self, sets: Sets) -> NDArray[np.float64]:
        return np.asarray(sum(self.shares_of_value(sets)), dtype=np.float64).round()

    def allowed(self, sets: Sets) -> NDArray[np.bool_]:
        allowed = np.ones(sets.shape[1], bool)
        for rule in self.rules:
            allowed &= rule.holds(sum(sets[i] * w for i, w in zip(rule.items, rule.weights, strict=True)))
        return allowed

    def option(self, items: Iterable[int]) -> ClusterOption | None:
        """None if the set breaks a rule."""
        chosen = tuple(sorted(items))
        sets = self.sets([chosen])
        cost = sum(self.items[item].cost for item in chosen)
        return ClusterOption(cost, int(self.values(sets)[0]), chosen) if self.allowed(sets)[0] else None

    def _impact(self, cut: Cut) -> Impact:
        """Without its constraint, which is among the rules: a set that would break it is never chosen."""
        line = self.lines[cut.line]
        return Impact(
            line=str(cut.line),
            description="",
            code="",
            category="",
            cost=line.cost,
            lever=cut.lever,
            reduction=Range.exactly(cut.share),
            limit=1,
            units=line.units,
        )


class _Chosen(Likely):
    """Has the stack work out many sets at once: a measure takes nothing in a set that lacks it."""

    taken: Draws = 1.0

    def reduction(self, spread: Range, name: str, may_cost: bool) -> Draws:
        return spread.likely * self.taken


def cents(amount: float) -> int:
    return round(amount * 100)
