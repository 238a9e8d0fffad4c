"""The five steps: shape, grounding, ceiling, claim and simulation."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, Literal

import numpy as np

from savefold.baseline.lines import Line
from savefold.bundle.read import normal_path
from savefold.common.errors import InputError, nearest
from savefold.common.problems import typed
from savefold.common.values import Band, Range
from savefold.common.words import money, percent
from savefold.validate import explain
from savefold.validate.adjust import adjusted
from savefold.validate.combine import band
from savefold.validate.draws import LIKELY, chance, percentiles, rounded
from savefold.validate.economics import economics
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate, Citation, Measure, Origin, Quote
from savefold.validate.result import (
    Adjustment,
    Impact,
    Rejection,
    Saving,
    ValidatedProposal,
    idea_of,
    lines_digest,
    proposal_id,
)
from savefold.validate.solver import SolverError, new_problem, solve, weighted
from savefold.validate.stack import Stack, most_saved, unconstrained

CLAIM_TOLERANCE = 0.01
_SUGGEST_AMONG = 5000
_SLACK = 1e-9


class _Refusal(Exception):
    def __init__(
        self, step: Literal["shape", "grounding", "claim"], reason: str, ceiling: float | None = None
    ):
        self.step, self.reason, self.ceiling = step, reason, ceiling


def shape(data: object, origin: Origin, source: str = "") -> Candidate | Rejection:
    """The first step, for a measure that is still loaded YAML or JSON."""
    try:
        return Candidate(measure=typed(Measure, data), origin=origin, source=source)
    except InputError as error:
        title = data.get("title") if isinstance(data, Mapping) else None
        reason = f"The measure is not well formed: {error.cause}."
        return Rejection(
            title=str(title or source)[:500], reason=reason, step="shape", origin=origin, source=source
        )


def validate(
    candidate: Candidate, evidence: ProjectEvidence, adjustment: Adjustment | None = None
) -> ValidatedProposal | Rejection:
    """Raises `SolverError` rather than pass a measure whose ceiling is unknown."""
    measure = candidate.measure
    try:
        lines = _grounded_lines(measure, evidence)
        quotes = [_grounded_quote(quote, evidence) for quote in measure.evidence]
        impacts = _impacts(candidate, lines, evidence)
        most = ceiling(impacts)
        likely = unconstrained(impacts)
        _check_claim(measure, likely, most, lines, evidence)
    except _Refusal as refusal:
        return Rejection(
            title=measure.title,
            kind=measure.kind,
            origin=candidate.origin,
            source=candidate.source,
            step=refusal.step,
            reason=refusal.reason,
            ceiling=refusal.ceiling,
        )
    cited = candidate.but(evidence=(*map(explain.cite, lines.values()), *quotes, *candidate.evidence))
    proposal = _simulate(cited, impacts, lines, most, evidence)
    if adjustment is None or likely <= 0:
        return proposal
    learnt = _simulate(cited, adjusted(impacts, adjustment, most / likely), lines, most, evidence)
    return learnt.but(adjustment=adjustment, unadjusted=Band(**proposal.saving.model_dump(exclude={"per"})))


def _grounded_lines(measure: Measure, evidence: ProjectEvidence) -> dict[str, Line]:
    known, lines = evidence.baseline.by_id, {}
    for name in sorted({effect.line for effect in measure.effects}):
        if name not in known:
            meant = nearest(name, known, 0.6) if len(known) <= _SUGGEST_AMONG else None
            hint = f" The nearest id is `{meant}`." if meant else ""
            raise _Refusal("grounding", f"Line `{name}` is not in the baseline.{hint}")
        lines[name] = known[name]
        if lines[name].cost <= 0:
            amount = money(lines[name].cost)
            raise _Refusal(
                "grounding", f"Line `{name}` has an amount of {amount}, so there is no cost to reduce."
            )
    if len({line.per for line in lines.values()}) > 1:
        raise _Refusal("grounding", "It mixes one-off and yearly lines. Make one measure for each.")
    if measure.one_off and any(line.to_year != 1 for line in lines.values()):
        raise _Refusal(
            "grounding", "Its lines are scaled up to a year, so a one-off share would be overstated."
        )
    return lines


def _grounded_quote(quote: Quote, evidence: ProjectEvidence) -> Citation:
    bundle = evidence.bundle
    cited = Citation(kind="quote", file=bundle.todays_name(quote.file), quote=quote.quote)
    if not quote.quote.strip() and (bundle.note(path := normal_path(cited.file)) or path in bundle.assets):
        return cited
    try:
        passage = bundle.quoted(quote.file, quote.quote, quote.page)
    except InputError as error:
        raise _Refusal("grounding", str(error)) from None
    return cited.but(page=passage.page, where=passage.where)


def _impacts(
    candidate: Candidate, lines: Mapping[str, Line], evidence: ProjectEvidence
) -> tuple[Impact, ...]:
    measure = candidate.measure
    total, currency = math.fsum(line.cost for line in lines.values()), evidence.baseline.currency
    if measure.claimed_saving and measure.claimed_saving > total:
        claim = money(measure.claimed_saving, currency)
        raise _Refusal("shape", f"It claims {claim}, but its lines cost {money(total, currency)} in all.")
    shared = shared_reduction(measure, lines)
    impacts = []
    # Quantity comes before price on each line, whatever order the measure lists them in.
    for effect in sorted(measure.effects, key=lambda effect: (effect.line, effect.lever == "price")):
        line = lines[effect.line]
        bounds = evidence.bounds(line)
        impacts.append(
            Impact(
                line=line.id,
                description=line.description,
                code=line.code,
                category=line.category,
                cost=line.cost,
                lever=effect.lever,
                reduction=effect.reduction or shared,
                limit=evidence.limit(measure.kind, line, effect.lever, candidate.kind_limit),
                cap=bounds.cap,
                quantity_cap=bounds.quantity_cap,
                units=bounds.units,
                may_cost=candidate.fitted,
                key=evidence.lineage.lines.keys.get(line.id, ""),
            )
        )
    return tuple(impacts)


def shared_reduction(measure: Measure, lines: Mapping[str, Line]) -> Range:
    """The one share at which the effects without a reduction make up the rest of the claim."""
    open_cost = math.fsum(lines[effect.line].cost for effect in measure.effects if effect.reduction is None)
    stated = math.fsum(lines[e.line].cost * e.reduction.likely for e in measure.effects if e.reduction)
    rest = (measure.claimed_saving or 0) + measure.value_lost - stated
    return Range.exactly(max(0.0, min(rest / open_cost, 1.0)) if open_cost else 0)


def _check_claim(
    measure: Measure, likely: float, most: float, lines: Mapping[str, Line], evidence: ProjectEvidence
) -> None:
    currency, total = evidence.baseline.currency, math.fsum(line.cost for line in lines.values())
    slack = total * 1e-12
    if likely > most + slack:
        files = sorted({file for line in lines.values() for file in evidence.bounds(line).files})
        why = f"under the constraints in {', '.join(files)}" if files else "at most, for one such measure"
        raise _Refusal(
            "claim",
            f"The likely saving of {money(likely, currency)} exceeds the ceiling of {money(most, currency)}: "
            f"{percent(most / total)} of the lines' {money(total, currency)} {why}.",
            rounded(most),
        )
    net = likely - measure.value_lost
    if measure.claimed_saving and measure.claimed_saving > net * (1 + CLAIM_TOLERANCE) + slack:
        raise _Refusal(
            "claim",
            f"It claims {money(measure.claimed_saving, currency)}, but its reductions give a likely saving "
            f"of {money(net, currency)}. The claim may exceed that by {percent(CLAIM_TOLERANCE)} at most.",
            rounded(most),
        )


def _simulate(
    candidate: Candidate,
    impacts: tuple[Impact, ...],
    lines: Mapping[str, Line],
    most: float,
    evidence: ProjectEvidence,
) -> ValidatedProposal:
    measure, project, currency = candidate.measure, evidence.bundle.name, evidence.baseline.currency
    per = "once" if measure.one_off else lines[impacts[0].line].per
    idea, digest = idea_of(project, candidate, evidence.lineage.lines.key_of), lines_digest(lines.values())
    uncertainty = 0.0 if candidate.fitted else evidence.bundle.project.uncertainty
    point = Stack(LIKELY)
    takes = [float(point.take(impact)) for impact in impacts]
    likely = math.fsum(takes) - measure.value_lost
    sums = economics(measure, likely, per, evidence.bundle.project)

    draws = chance(evidence.simulation, project)
    saving = Stack(draws, impacts).add(impacts, uncertainty, measure.kind) - measure.value_lost
    cost = draws.cost(measure.implementation_cost, measure.kind or "")
    net = saving * sums.saving_factor - sums.other_costs - cost
    curve = percentiles(saving, most_saved(impacts) - measure.value_lost)
    return ValidatedProposal(
        **dict(candidate),
        id=proposal_id(project, candidate, digest, currency),
        idea=idea,
        lines_digest=digest,
        project=project,
        title=measure.title,
        kind=measure.kind,
        lines=tuple(lines),
        currency=currency,
        saving=Saving(p10=curve[1], p50=curve[9], p90=curve[17], per=per),
        net_value=band(net),
        likely_saving=rounded(likely),
        ceiling=rounded(most),
        implementation_cost=measure.implementation_cost.likely,
        formula=explain.formula(impacts, takes, measure, likely, currency),
        notes=explain.notes(impacts, takes),
        economics=sums.but(chance_of_loss=round(np.count_nonzero(net < 0) / np.size(net), 4)),
        drivers=explain.drivers(impacts, takes, measure, uncertainty, sums),
        curve=tuple(curve),
        uncertainty=uncertainty,
        impacts=impacts,
        billed_to=year.billed_to(lines.values()) if (year := evidence.baseline.year) else None,
    )


def ceiling(impacts: Sequence[Impact]) -> float:
    """`impacts` are sorted by line. A line that the measure never reduces does not raise the ceiling."""
    problem = new_problem()
    worth: list[tuple[Any, float, bool]] = []
    for _, group in groupby((i for i in impacts if i.reduction.high > 0), key=lambda i: i.line):
        levers, shares = list(group), []
        for impact in levers:
            name, most = f"x{len(worth)}", impact.limit
            if impact.lever == "quantity":
                most = min(most, impact.quantity_cap)
            if impact.lever == "quantity" and impact.units:
                step = 1 / impact.units
                variable = problem.add_variable(name, 0, most * impact.units + _SLACK, "Integer")
            else:
                step, variable = 1.0, problem.add_variable(name, 0, most)
            shares.append((variable, step))
            worth.append((variable, step * impact.cost, impact.lever == "quantity" and bool(impact.units)))
        if len(levers) > 1:
            problem += weighted(shares) <= max(impact.limit for impact in levers)
    if not worth:
        return 0.0
    problem.setObjective(weighted([(variable, cost) for variable, cost, _ in worth]))
    if solve(problem) != "optimal":
        raise SolverError("The solver did not find the ceiling.")
    return math.fsum(cost * (round(v.value()) if whole else v.value()) for v, cost, whole in worth)
