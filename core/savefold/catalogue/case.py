"""One kind worked out on one project's lines and facts."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from savefold.baseline.lines import Line
from savefold.catalogue.formula import Formula, FormulaError
from savefold.catalogue.schema import SAVING, Rule
from savefold.common.text import plain
from savefold.common.values import Range

Numbers = Mapping[str, float]

_FACTOR = " factor"
"""The implementation cost's own range, under a name that no fact can have."""


@dataclass(frozen=True)
class WorkedKind:
    rule: Rule
    groups: Mapping[str, Sequence[Line]]
    stated: Mapping[str, Range]
    """The project's own facts."""
    currency: str | None

    @cached_property
    def lines(self) -> list[Line]:
        """Those that it reduces."""
        return list({x.id: x for group in self.rule.kind.reduces for x in self.groups[group]}.values())

    @cached_property
    def sums(self) -> Numbers:
        return {name: _sum(self.groups[name.partition(".")[0]], name) for name in self.rule.sums}

    @cached_property
    def starts(self) -> Mapping[str, Range]:
        """Starting values for what the project has not stated. One in another currency is never used."""
        return {
            name: start.at(self.sums)
            for name, fact in self.rule.facts.items()
            if name not in self.stated and (start := fact.start) and start.currency in (None, self.currency)
        }

    @cached_property
    def inputs(self) -> Mapping[str, Range]:
        return {**self.starts, **self.stated}

    @cached_property
    def likely(self) -> Numbers:
        """Every input at its likely value, and the steps that these are enough for."""
        return self._with_steps({**self.sums, **{name: value.likely for name, value in self.inputs.items()}})

    def unmet(self) -> tuple[Formula, str] | None:
        """The first of the kind's tests that is known to fail, and what to say about it."""
        for test, reason in self.rule.kind.when.items():
            if test.names <= self.likely.keys() and not test.value(self.likely):
                return test, reason
        return None

    def share(self, formula: Formula) -> Range:
        uncertain = {name: self.inputs[name] for name in self.rule.inputs(formula.names) & self.inputs.keys()}
        return _spread(lambda numbers: formula.value(self._with_steps(numbers)), self.likely, uncertain)

    def likely_saving(self) -> float | None:
        """None while a fact that the saving rests on is missing."""
        kind = self.rule.kind
        if any(not formula.names <= self.likely.keys() for formula in (*kind.reduces.values(), *kind.when)):
            return None
        return math.fsum(
            min(formula.value(self.likely), kind.limit) * _sum(self.groups[group], f"{group}.cost")
            for group, formula in kind.reduces.items()
        )

    def implementation_cost(self, saving: float) -> Range:
        cost = self.rule.kind.implementation_cost
        if cost is None or (formula := cost.of) is None:
            return Range.exactly(0)
        uncertain = {name: self.inputs[name] for name in formula.names & self.inputs.keys()} | {_FACTOR: cost}
        likely = {**self.likely, SAVING: saving, _FACTOR: cost.likely}
        return _spread(lambda numbers: numbers[_FACTOR] * formula.value(numbers), likely, uncertain)

    def generic(self, formulas: Collection[Formula]) -> bool:
        return not self.rule.inputs(name for f in formulas for name in f.names).isdisjoint(self.starts)

    def _with_steps(self, given: Numbers) -> Numbers:
        numbers = dict(given)
        for step, formula in self.rule.kind.steps.items():
            if formula.names <= numbers.keys():
                numbers[step] = formula.value(numbers)
        return numbers


def _sum(lines: Sequence[Line], name: str) -> float:
    total = name.partition(".")[2]
    if total == "count":
        return float(len(lines))
    if total == "suppliers":
        return float(len({plain(line.supplier) for line in lines} - {""}))
    cost = math.fsum(line.cost for line in lines)
    if total == "cost":
        return cost
    quantity = math.fsum(float(line.quantity or 0) * line.to_year for line in lines)
    if not quantity:
        raise FormulaError(f"`{name}` needs a quantity, and the lines have none")
    return quantity if total == "quantity" else cost / quantity


def _spread(result: Callable[[Numbers], float], likely: Numbers, uncertain: Mapping[str, Range]) -> Range:
    """Moves one input at a time and adds the swings in quadrature: all of them are seldom low together."""
    centre = result(likely)
    swings = [
        (0.0, *(result({**likely, name: end}) - centre for end in (value.low, value.high)))
        for name, value in sorted(uncertain.items())
        if value.low < value.high
    ]
    down, up = math.hypot(*map(min, swings)), math.hypot(*map(max, swings))
    can_be_negative = centre + min(map(min, swings), default=0.0) < 0
    return Range(
        low=centre - down if can_be_negative else max(centre - down, 0), likely=centre, high=centre + up
    )
