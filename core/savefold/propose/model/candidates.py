"""Turns one measure of the model's answer into a candidate for the validator."""

from collections.abc import Sequence

from savefold.common.text import plain
from savefold.propose.model.briefing import Revision
from savefold.propose.model.prompts import schema
from savefold.propose.model.tools import clip
from savefold.validate import identity
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate, Measure
from savefold.validate.result import Rejection
from savefold.validate.validator import shape

_UNTITLED = "An untitled measure"


def candidate_from(
    data: object, evidence: ProjectEvidence, revising: Sequence[Revision]
) -> Candidate | Rejection:
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if value not in (None, "", [], 0)}
        # Other fields of a measure, such as later cash flows, would let the model supply money of its own.
        allowed = schema("proposer")["properties"]["measures"]["items"]["properties"]
        if extra := sorted(data.keys() - {*allowed, "requires"}):
            reason = f"The measure is not well formed: unknown key `{clip(extra[0])}`."
            title = clip(str(data.get("title", _UNTITLED)))
            return Rejection(title=title, reason=reason, step="shape", origin="model")
    candidate = shape(data, "model")
    if isinstance(candidate, Rejection):
        return candidate.but(title=candidate.title or _UNTITLED)
    measure, kind = candidate.measure, plain(candidate.measure.kind or "")
    if kind in evidence.bundle.project.muted:
        reason = f"The kind `{kind}` is muted in this project."
        return Rejection(title=measure.title, reason=reason, step="claim", origin="model", kind=kind)
    candidate = candidate.but(
        measure=measure.but(kind=kind if _fits(kind, measure, evidence) else None),
        basis="project" if any(quote.quote.strip() for quote in measure.evidence) else "generic",
    )
    return _as_alternative(candidate, evidence, revising)


def _fits(kind: str, measure: Measure, evidence: ProjectEvidence) -> bool:
    """A kind that does not fit its lines would make a decided idea look new."""
    return any(
        limit(kind, line, effect.lever) is not None
        for effect in measure.effects
        if (line := evidence.baseline.by_id.get(effect.line))
        for limit in evidence.kind_limits
    )


def _as_alternative(
    candidate: Candidate, evidence: ProjectEvidence, revising: Sequence[Revision]
) -> Candidate:
    """A revision that became another idea must not be counted beside the one that was sent back."""
    measure, idea = candidate.measure, identity.idea(evidence.bundle.name, candidate)
    if any(asked.idea == idea for asked in revising):
        return candidate
    lines = {effect.line for effect in measure.effects}
    rivals = (asked.id for asked in revising if not lines.isdisjoint(asked.lines))
    return candidate.but(measure=measure.but(excludes=(*measure.excludes, *rivals)))
