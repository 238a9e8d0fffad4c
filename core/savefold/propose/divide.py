"""Divides an offer where decisions cover only some of its lines, so that just the rest is offered."""

import math
from collections.abc import Collection, Iterator, Sequence

from savefold.common.values import Range
from savefold.common.words import counted, money, percent
from savefold.decide.cover import Cover, Share
from savefold.decide.proposal import PROMOTED
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate, Measure
from savefold.validate.validator import shared_reduction


def divided(candidates: Sequence[Candidate], cover: Cover, evidence: ProjectEvidence) -> Iterator[Candidate]:
    """The decided parts are kept too: a verdict on one of them is checked against it."""
    known = evidence.baseline.by_id
    for whole in candidates:
        shares = cover.shares(whole)
        grounded = all(e.line in known and known[e.line].cost > 0 for e in whole.measure.effects)
        if len(shares) == 1 or not grounded:
            yield whole
        else:
            yield from (_part(whole, share, shares, evidence) for share in shares)


def as_part(part: Candidate, share: Share, shares: Sequence[Share]) -> Candidate:
    """Says that it is one."""
    others = tuple(other.decision.id for other in shares if other.decision and other is not share)
    lines = counted(sum(len(each.lines) for each in shares), "line")
    opening = f"The measure has {lines}. These figures are for {len(share.lines)} of them."
    return part.but(beside=others, workings=f"{opening} {part.workings}".strip())


def in_proportion(cost: Range, weight: float) -> Range:
    low, likely, high = (round(end * weight, 2) for end in (cost.low, cost.likely, cost.high))
    return Range(low=low, likely=likely, high=high)


def _part(whole: Candidate, share: Share, shares: Sequence[Share], evidence: ProjectEvidence) -> Candidate:
    """Each line keeps its reduction. What is stated for the whole measure goes by the part's saving."""
    measure, lines = whole.measure, evidence.baseline.by_id
    shared = shared_reduction(measure, lines)
    effects = [effect.but(reduction=effect.reduction or shared) for effect in measure.effects]

    def saving(ids: Collection[str]) -> float:
        left = {id: lines[id].cost for id in ids}
        for effect in effects:
            if effect.line in left:
                left[effect.line] *= 1 - (effect.reduction or shared).likely
        return math.fsum(lines[id].cost - rest for id, rest in left.items())

    total = saving({effect.line for effect in effects})
    weight = max(0.0, min(saving(share.lines) / total, 1.0)) if total > 0 else 1.0
    cost, costing = _cost(measure, weight, share, shares)
    part = measure.but(
        effects=tuple(effect for effect in effects if effect.line in share.lines),
        implementation_cost=cost,
        claimed_saving=None,
        upkeep=round(measure.upkeep * weight, 2),
        value_lost=round(measure.value_lost * weight, 2),
        flows=tuple(flow.but(amount=round(flow.amount * weight, 2)) for flow in measure.flows),
    )
    words = [whole.workings, costing]
    if measure.upkeep or measure.value_lost or measure.flows:
        words.append(f"It bears {percent(weight)} of the measure's later costs and of the value lost.")
    return as_part(whole.but(measure=part, workings=" ".join(filter(None, words))), share, shares)


def _cost(measure: Measure, weight: float, share: Share, shares: Sequence[Share]) -> tuple[Range, str]:
    cost, others = measure.implementation_cost, [other.decision for other in shares if other is not share]
    approved = [other for other in others if other and other.state in PROMOTED]
    borne = math.fsum(other.implementation_cost for other in approved)
    if not cost.high:
        return cost, ""
    if len(approved) == len(others) and borne < cost.likely:
        part = in_proportion(cost, 1 - borne / cost.likely)
        sum_ = f"{money(cost.likely)} - {money(borne)} approved already"
    else:
        part = in_proportion(cost, weight)
        sum_ = f"{money(cost.likely)} x its {percent(weight)} of the saving"
    return part, f"Implementation cost = {sum_} = {money(part.likely)}."
