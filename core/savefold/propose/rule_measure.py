"""Turns a kind's formulas into a measure, with workings that can be redone by hand."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from savefold.baseline.billing.patterns import Shown
from savefold.baseline.lines import Line
from savefold.catalogue.case import WorkedKind
from savefold.catalogue.facts import GroundedFact, as_written
from savefold.catalogue.formula import Formula, FormulaError, shown
from savefold.catalogue.schema import SAVING, Rule
from savefold.catalogue.survey import OWN_COSTS, Survey, TriggerMatch
from savefold.common.values import Range
from savefold.common.words import counted, money, percent
from savefold.propose.divide import in_proportion
from savefold.validate.measure import MAX_AMOUNT, MAX_GROWTH, Candidate, Citation, Effect, Measure

_LINES_SHOWN = 5

_Costs = tuple[Range, float, list[str]]
"""The implementation cost, the yearly upkeep, and the workings of both."""


class Unworkable(Exception):
    """The project's own figures rule the measure out. The message says how."""


@dataclass(frozen=True)
class Draft:
    rule: Rule
    candidate: Candidate
    saving: float
    """At the likely values."""


def measure_of(rule: Rule, effects: Sequence[Effect], **particulars: Any) -> Measure:
    """Its words hold no figure, so that its id changes only with its own lines and shares."""
    kind = rule.kind
    general = {
        name: getattr(kind, name)
        for name in ("title", "description", "excludes", "life_years", "one_off", "irreversible")
    }
    return Measure(
        kind=rule.name, effects=tuple(sorted(effects, key=lambda e: e.line)), **general | particulars
    )


def cite_source(rule: Rule) -> Citation:
    return Citation(kind="source", file=rule.file, quote=rule.kind.sources)


def failed_test(case: WorkedKind) -> str:
    if (unmet := case.unmet()) is None:
        return ""
    test, reason = unmet
    values = ", ".join(f"{name} is {_said(case, name)}" for name in sorted(test.names))
    return f"{reason.rstrip('.')} ({values})."


def draft(match: TriggerMatch, survey: Survey, only: Collection[str] | None = None) -> Draft:
    """With `only`, the measure on just those of its lines. Their shares are the same as in the whole."""
    effects: dict[str, tuple[Line, Range]] = {}
    rule, sums, reasons = match.whole.rule, [], []
    generic = match.whole.generic(rule.kind.reduces.values())
    for case in match.cases():
        label = f"Line {case.lines[0].id}: " if match.by_line else ""
        for name, by_line in match.shown.items():
            label += f"{name} is {_said(case, name)} by the bill, as {by_line[case.lines[0].id].how}. "
        try:
            shares = _shares(case, generic)
        except Unworkable as why:
            reasons.append(f"{label}{why}")
            continue
        for group, share in shares.items():
            effects |= {line.id: (line, share) for line in case.groups[group] if share.low or share.high}
        if only is None or any(line.id in only for line in case.lines):
            sums.append(label + " ".join(_arithmetic(case, shares)))
    if not effects:
        raise Unworkable(" ".join(_first(reasons)))
    whole = match.whole
    if match.by_line:
        chosen = {rule.groups[0]: [line for line, _ in effects.values()]}
        whole = WorkedKind(rule, {**whole.groups, **chosen}, whole.stated, whole.currency)
    saving = math.fsum(line.cost * share.likely for line, share in effects.values())
    cost, upkeep, costings = _costs(whole, saving, survey.own_cost(rule))
    if only is not None:
        effects = {name: effect for name, effect in effects.items() if name in only}
        total, saving = saving, math.fsum(line.cost * share.likely for line, share in effects.values())
        weight = max(0.0, min(saving / total, 1.0))
        cost, upkeep, costings = _costs_of_part(whole, only, saving, weight, survey, (cost, upkeep, costings))
    measure = measure_of(
        rule,
        [Effect(line=name, lever=rule.kind.lever, reduction=share) for name, (_, share) in effects.items()],
        implementation_cost=cost,
        upkeep=upkeep,
    )
    stated = [name for name in rule.facts if name in survey.stated]
    facts = {name: f"{name}: {as_written(survey.stated[name])}"[:500] for name in stated}
    if (own := survey.own_cost(rule)) is not None:
        facts[OWN_COSTS] = f"{OWN_COSTS}: {rule.name}: {shown(own)}"
    read = [fact for fact in match.read if not fact.line or fact.line in effects]
    candidate = Candidate(
        measure=measure,
        origin="rule",
        source=rule.file,
        basis="generic" if generic else "project",
        workings=" ".join(
            [*model_read(read), *_first(sums), *costings, *_starting_values(whole, survey.file)]
        ),
        evidence=(
            *(Citation(kind="fact", file=survey.files[name], quote=fact) for name, fact in facts.items()),
            *map(cite_reading, read),
            *(_cite_bill(name, found, effects.keys(), whole.lines) for name, found in match.shown.items()),
            cite_source(rule),
        ),
        kind_limit=rule.kind.limit if any(fact.line for fact in read) else None,
    )
    return Draft(rule, candidate, saving)


def cite_reading(fact: GroundedFact) -> Citation:
    cited = Citation(kind="fact", file=fact.file, quote=fact.quote, fact=fact.label, line=fact.line or None)
    return cited.but(page=fact.passage.page, where=fact.passage.where)


def model_read(facts: Sequence[GroundedFact]) -> list[str]:
    """A sentence for each. The checker may be unable to look again, as when the file turns confidential."""
    unchecked = ", where the words around it have changed since the checker saw them"
    return _first(
        [
            f"The fact {fact.label} is model-read, from {cite_reading(fact).place}"
            f"{unchecked if fact.in_new_context else ''}."
            for fact in facts
        ]
    )


def _cite_bill(
    name: str, found: Mapping[str, Shown], chosen: Collection[str], lines: Sequence[Line]
) -> Citation:
    largest = max((line for line in lines if line.id in chosen), key=lambda line: line.cost)
    quote = f"{name}, for {largest.id}: {found[largest.id].how}"
    return Citation(kind="fact", file=largest.source.file, quote=quote)


def _shares(case: WorkedKind, generic: bool) -> dict[str, Range]:
    """By group. A generic share gets few digits; one from the project's own figures is right to the cent."""
    if reason := failed_test(case):
        raise Unworkable(reason)
    kind, shares, saving = case.rule.kind, {}, 0.0
    for group, formula in kind.reduces.items():
        share = case.share(formula)
        if share.likely > 1 + 1e-9:
            raise Unworkable(
                f"The facts give a saving of {percent(share.likely)} of what the lines cost, so one of them "
                f"must be wrong: {_sum(formula, case)}."
            )
        low, likely, high = (
            max(min(round(end, 4 if generic else 9), kind.limit), -MAX_GROWTH)
            for end in (share.low, share.likely, share.high)
        )
        shares[group] = Range(low=low, likely=likely, high=high)
        saving += likely * math.fsum(line.cost for line in case.groups[group])
    if saving <= 0:
        outcome = f"cost {money(-saving, case.currency)} more" if saving else "save nothing"
        raise Unworkable(f"At the likely values it would {outcome}. {' '.join(_arithmetic(case, shares))}")
    return shares


def _costs(case: WorkedKind, saving: float, own: float | None) -> _Costs:
    kind, numbers, words = case.rule.kind, {**case.likely, SAVING: saving}, []
    cost = case.implementation_cost(saving) if own is None else Range.exactly(own)
    upkeep = kind.upkeep.value(numbers) if kind.upkeep else 0.0
    if cost.low < 0 or max(cost.high, abs(upkeep)) > MAX_AMOUNT:
        raise FormulaError("its implementation cost or upkeep is below zero or too large")
    if own is not None:
        words.append(f"The implementation cost of {shown(own)} is the project's own, from {OWN_COSTS}.")
    elif (start := kind.implementation_cost) and start.of:
        factor = "" if start.low == start.high == 1 else f"starting value {_range(start)} x "
        text, filled = (
            f"({t})" if factor and " " in t else t for t in (start.of.printed, start.of.filled(numbers))
        )
        sides = [factor + text, f"{shown(start.likely)} x {filled}" if factor else filled, shown(cost.likely)]
        words.append(f"Implementation cost = {' = '.join(dict.fromkeys(sides))}.")
    if kind.upkeep:
        words.append(f"Yearly upkeep = {kind.upkeep.printed} = {shown(upkeep)}.")
    low, likely, high = (round(end, 2) for end in (cost.low, cost.likely, cost.high))
    return Range(low=low, likely=likely, high=high), round(upkeep, 2), words


def _costs_of_part(
    whole: WorkedKind, only: Collection[str], saving: float, weight: float, survey: Survey, of_whole: _Costs
) -> _Costs:
    """By the kind's formulas on the part's own lines. What does not depend on lines is shared out."""
    rule = whole.rule
    reduced = {
        group: [line for line in whole.groups[group] if line.id in only] for group in rule.kind.reduces
    }
    part = WorkedKind(rule, {**whole.groups, **reduced}, whole.stated, whole.currency)
    try:
        cost, upkeep, words = _costs(part, saving, survey.own_cost(rule))
    except FormulaError:  # The part lacks a group or a quantity that a formula needs.
        cost, upkeep, words = of_whole
    bears = f"This part has {percent(weight)} of the saving, and so of the"
    if cost.high and cost == of_whole[0]:
        cost = in_proportion(cost, weight)
        words = [*words, f"{bears} implementation cost: {shown(cost.likely)}."]
    if upkeep and upkeep == of_whole[1]:
        upkeep = round(upkeep * weight, 2)
        words = [*words, f"{bears} upkeep: {shown(upkeep)}."]
    return cost, upkeep, words


def _arithmetic(case: WorkedKind, shares: dict[str, Range]) -> Iterator[str]:
    kind = case.rule.kind
    for step, formula in kind.steps.items():
        yield f"{step} = {_sum(formula, case)}."
    for group, formula in kind.reduces.items():
        held = formula.value(case.likely) > kind.limit
        limit = f", held to the kind's limit of {percent(kind.limit)}" if held else ""
        which = f" on {group}" if len(shares) > 1 else ""
        yield f"Share saved{which} = {_sum(formula, case)}{limit}."


def _sum(formula: Formula, case: WorkedKind) -> str:
    sides = (formula.printed, formula.filled(case.likely), shown(formula.value(case.likely)))
    return " = ".join(dict.fromkeys(sides))


def _starting_values(case: WorkedKind, file: str) -> Iterator[str]:
    if case.starts:
        values = "; ".join(f"{name} = {_range(value)}" for name, value in case.starts.items())
        yield f"Generic starting values, which facts in {file} can replace: {values}."


def _range(value: Range) -> str:
    spread = f" ({shown(value.low)} to {shown(value.high)})" if value.low < value.high else ""
    return shown(value.likely) + spread


def _said(case: WorkedKind, name: str) -> str:
    number, fact = case.likely[name], case.rule.facts.get(name)
    if fact and fact.type == "yes_no":
        return "yes" if number else "no"
    return percent(number) if fact and fact.type == "share" else shown(number)


def _first(sentences: Sequence[str]) -> list[str]:
    rest = len(sentences) - _LINES_SHOWN
    return [*sentences[:_LINES_SHOWN], *([f"Likewise on {counted(rest, 'more line')}."] if rest > 0 else [])]
