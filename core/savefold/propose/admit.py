"""Puts candidates through the validator, and keeps the ones that are worth an expert's time."""

from collections.abc import Sequence
from typing import NamedTuple

from savefold.baseline.lines import Baseline
from savefold.common.values import Range
from savefold.common.words import percent
from savefold.learn.fold import Fold
from savefold.prices.reference import KIND as PRICE_KIND
from savefold.propose.offers import Offers
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate, Effect
from savefold.validate.result import Rejection, ValidatedProposal
from savefold.validate.validator import validate

DEFAULT_MINIMUM = 0.001
"""Of the project's total."""
TRIVIAL_SHIFT = 0.03
"""A price forecast that moves by less than this share of the line's price keeps its open proposal."""
LEEWAY = 0.6
"""Rules look this far below the minimum, so that a trivial shift does not drop an open proposal."""


class Admitted(NamedTuple):
    proposals: tuple[ValidatedProposal, ...]
    rejections: tuple[Rejection, ...]
    too_small: tuple[ValidatedProposal, ...]


def minimum_saving(setting: float | None, baseline: Baseline) -> float:
    if setting is not None:
        return setting
    return DEFAULT_MINIMUM * max(
        (abs(sum(line.cost for line in baseline.lines if line.per == per)) for per in baseline.totals),
        default=0,
    )


def admit(
    offers: Offers,
    evidence: ProjectEvidence,
    fold: Fold,
    minimum: float,
    previous: Sequence[ValidatedProposal],
) -> Admitted:
    """People's measures are shown whatever their size. Learning changes figures, and never what is shown."""
    priced = {p.lines: p for p in reversed(previous) if p.origin == "rule" and p.kind == PRICE_KIND}
    proposals: dict[str, ValidatedProposal] = {}
    rejections, small = [], []
    for candidate in offers.candidates:
        if candidate.origin == "rule":
            if (trimmed := _within_constraints(candidate, evidence)) is None:
                continue
            candidate = trimmed
        for attempt in (*_as_before(candidate, priced, evidence), candidate):
            result = validate(attempt, evidence, fold.adjustment(attempt))
            if isinstance(result, ValidatedProposal):
                break
        least = 0 if candidate.origin == "rule" and result.kind in offers.own_minimum else minimum
        if isinstance(result, Rejection):
            rejections.append(result)
        elif result.origin == "person" or result.unadjusted_saving.p50 >= max(least, 1e-9):
            proposals.setdefault(result.id, result)
        else:
            small.append(result)
    return Admitted(tuple(proposals.values()), tuple(rejections), tuple(small))


def _as_before(
    candidate: Candidate, priced: dict[tuple[str, ...], ValidatedProposal], evidence: ProjectEvidence
) -> list[Candidate]:
    """The open proposal's own figures, where today's differ trivially. The comparables are today's."""
    measure = candidate.measure
    before = priced.get((measure.effects[0].line,))
    if measure.kind != PRICE_KIND or candidate.origin != "rule" or not before or before.measure == measure:
        return []
    old, new = before.measure.effects[0].reduction, measure.effects[0].reduction
    if not old or not new or evidence.digest_of(before.lines) != before.lines_digest:
        return []
    edges = max(abs(old.low - new.low), abs(old.high - new.high))
    if abs(old.likely - new.likely) > TRIVIAL_SHIFT or edges > 2 * TRIVIAL_SHIFT:
        return []
    return [before.candidate().but(evidence=candidate.evidence)]


def _within_constraints(candidate: Candidate, evidence: ProjectEvidence) -> Candidate | None:
    """A rule asks for no more than the bundle allows, and leaves protected lines alone."""
    effects: list[Effect] = []
    notes = []
    for effect in candidate.measure.effects:
        line = evidence.baseline.by_id.get(effect.line)
        if line and effect.reduction and (bounds := evidence.bounds(line)).files:
            spread = effect.reduction
            limit = evidence.limit(candidate.measure.kind, line, effect.lever, candidate.kind_limit)
            most = min(limit, bounds.most(effect.lever))
            if effect.lever == "quantity" and bounds.units:
                most = int(most * bounds.units + 1e-9) / bounds.units
            if spread.likely > most:
                notes.append(f"{', '.join(bounds.files)} limits line {line.id} to {percent(most)}.")
                if most == 0:
                    continue
                effect = effect.but(reduction=Range(low=min(spread.low, most), likely=most, high=most))
        effects.append(effect)
    if not notes:
        return candidate
    if not any(effect.reduction and effect.reduction.likely > 0 for effect in effects):
        return None
    measure = candidate.measure.but(effects=tuple(effects), claimed_saving=None)
    return candidate.but(measure=measure, workings=" ".join((candidate.workings, *notes)))
