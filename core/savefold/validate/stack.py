"""Applies measures to their lines, each to what the ones before it left."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from savefold.common.values import Range
from savefold.validate.draws import Draws, ProjectDraws
from savefold.validate.result import Impact

_TINY = 1e-6


@dataclass(slots=True)
class _Line:
    """What has become of a line so far, as shares of `cost`."""

    cost: float
    left: Draws = 1.0
    quantity_left: Draws = 1.0
    saved: Draws = 0.0
    """Differs from 1 - left, as the cost level moves what a share is worth."""


class Stack:
    """Overlapping measures compound here, and the bundle's constraints bind them jointly."""

    def __init__(self, chance: ProjectDraws, coming: Iterable[Impact] = ()) -> None:
        """Told which impacts are `coming`, it forgets each line's draws after the last one on that line."""
        self._chance = chance
        self._coming = Counter(impact.line_key for impact in coming)
        self._lines: dict[str, _Line] = {}

    def add(self, impacts: Sequence[Impact], uncertainty: float, kind: str | None) -> Draws:
        """What one more measure saves."""
        level = self._chance.level(uncertainty)
        total: Draws = 0.0
        for impact in impacts:
            total += self.take(impact, level, kind)
        return total

    def take(self, impact: Impact, level: Draws = 1.0, kind: str | None = None) -> Draws:
        share = self._chance.reduction(
            impact.reduction, f"{impact.line_key}\0{impact.lever}\0{kind}", impact.may_cost
        )
        first = impact.line_key not in self._lines
        line = self._line(impact)
        room = impact.cap if first else impact.cap - line.saved
        if impact.lever == "quantity" and (impact.quantity_cap < 1 or impact.units):
            spare = _at_least(line.quantity_left - (1 - impact.quantity_cap), 0.0)
            cut = _at_most(line.quantity_left * share, spare)
            if impact.units:
                cut = np.floor(cut * impact.units + _TINY) / impact.units
            share = cut / _at_least(line.quantity_left, _TINY)
            line.quantity_left = line.quantity_left - cut
            room = _at_most(room, spare)
        taken = share if first else share * line.left
        if impact.cap < 1:
            taken = _at_most(taken, _at_least(line.left - (1 - impact.cap), 0.0))
        # A dearer project saves more, but never more than the stated line or its constraint allows.
        saved = _at_most(taken * level, _at_least(room, 0.0))
        self._coming[impact.line_key] -= 1
        if self._coming[impact.line_key] == 0:
            del self._lines[impact.line_key]
        else:
            line.left = line.left - taken
            line.saved = saved if first else line.saved + saved
        return saved * impact.cost

    def _line(self, impact: Impact) -> _Line:
        line = self._lines.setdefault(impact.line_key, _Line(impact.cost))
        if line.cost != impact.cost:
            # The line was edited since an earlier measure was approved, perhaps to carry that one out.
            left = _at_most(line.left * line.cost / impact.cost, 1.0)
            line = self._lines[impact.line_key] = _Line(impact.cost, left, saved=1 - left)
        return line


def unconstrained(
    impacts: Sequence[Impact], share: Callable[[Range], float] = lambda spread: spread.likely
) -> float:
    """What one share of each reduction would save if no constraint held."""
    left = {impact.line_key: impact.cost for impact in impacts}
    total = math.fsum(left.values())
    for impact in impacts:
        left[impact.line_key] *= 1 - share(impact.reduction)
    return total - math.fsum(left.values())


def most_saved(impacts: Iterable[Impact]) -> float:
    """An exact bound on what these impacts can save together."""
    by_line: dict[str, float] = {}
    for impact in impacts:
        by_line[impact.line_key] = max(by_line.get(impact.line_key, 0.0), impact.cap * impact.cost)
    return math.fsum(by_line.values())


def _at_most(value: Draws, bound: Draws) -> Draws:
    return min(value, bound) if type(value) is type(bound) is float else np.minimum(value, bound)


def _at_least(value: Draws, bound: Draws) -> Draws:
    return max(value, bound) if type(value) is type(bound) is float else np.maximum(value, bound)
