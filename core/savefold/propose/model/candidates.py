"""Turns one measure of the model's answer into a candidate for the validator."""

from collections.abc import Sequence

from pydantic import Field

from savefold.common.text import plain
from savefold.common.values import Range
from savefold.propose.model.briefing import Revision
from savefold.propose.model.instructions import tainted
from savefold.propose.model.interface import Answer
from savefold.propose.model.tools import clip
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.measure import Candidate, Lever, Measure
from savefold.validate.result import Rejection, idea_of
from savefold.validate.validator import shape

_UNTITLED = "An untitled measure"


class _Effect(Answer):
    line: str = Field(description="A cost line's id")
    lever: Lever
    reduction: Range = Field(description="Share of the line")


class _Quote(Answer):
    quote: str
    file: str
    page: int | None = None


# The part of a measure that the model may give. Later cash flows, say, would be money of its own.
class ModelMeasure(Answer):
    title: str
    description: str = Field(description="What to do, and how the shares follow from the evidence")
    effects: tuple[_Effect, ...]
    implementation_cost: Range = Field(description="One-off, in the project's currency")
    evidence: tuple[_Quote, ...]
    kind: str = Field("", description="One of the briefing's kinds, or empty")
    claimed_saving: float | None = Field(None, description="Best left out")
    excludes: tuple[str, ...] | None = Field(None, description="Titles of alternatives")
    irreversible: bool | None = None


class ModelFact(Answer):
    name: str = Field(description="One of the briefing's wanted facts")
    value: str = Field(description="As in 1200, 0.85, 25% or yes, with no unit")
    quote: str = Field(description="The sentence or row that gives it")
    file: str
    page: int | None = None
    line: str | None = Field(None, description="For a fact by line: the cost line's id")


class ModelMatch(Answer):
    line: str = Field(description="The id of one of the briefing's unchecked lines")
    item: str = Field(description="The price history's wording for the same item")


def candidate_from(
    data: object, evidence: ProjectEvidence, revising: Sequence[Revision], has_met_instruction: bool = False
) -> Candidate | Rejection:
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if value not in (None, "", [], 0)}
        if extra := sorted(data.keys() - {*ModelMeasure.model_fields, "requires"}):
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
    if reason := _obeys(measure, evidence, has_met_instruction):
        return Rejection(title=measure.title, reason=reason, step="grounding", origin="model")
    candidate = candidate.but(
        measure=measure.but(kind=kind if _fits(kind, measure, evidence) else None),
        basis="project" if any(quote.quote.strip() for quote in measure.evidence) else "generic",
    )
    return _as_alternative(candidate, evidence, revising)


def _obeys(measure: Measure, evidence: ProjectEvidence, has_met_instruction: bool) -> str:
    """Why it may come from an instruction in a file. Quotes that stand nowhere are left to the validator."""
    quotes = [quote for quote in measure.evidence if quote.quote.strip()]
    for quote in quotes:
        text = evidence.bundle.text(quote.file)
        if text and (passage := text.find(quote.quote, quote.page)) and (why := tainted(passage, quote.file)):
            return why
    if has_met_instruction and not quotes:
        return "One of the files that were read has an instruction to a model, so a measure needs a quote."
    return ""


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
    measure, idea = candidate.measure, idea_of(evidence.bundle.name, candidate, evidence.lineage.lines.key_of)
    if any(asked.idea == idea for asked in revising):
        return candidate
    lines = {effect.line for effect in measure.effects}
    rivals = (asked.id for asked in revising if not lines.isdisjoint(asked.lines))
    return candidate.but(measure=measure.but(excludes=(*measure.excludes, *rivals)))
