"""A second model's view of a measure, or of facts. It sees nothing of the proposer's conversation."""

from collections.abc import Sequence
from heapq import nlargest
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from savefold.bundle.document import AROUND
from savefold.bundle.read import normal_path
from savefold.catalogue.facts import GroundedFact
from savefold.method import Lens
from savefold.propose.model.conversation import Rounds, read
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.interface import Answer, Json, Request, UserTurn, as_data, prompt
from savefold.propose.model.tools import LINES_A_PAGE, Tools, clip, line_table
from savefold.review.findings import Finding, Severity
from savefold.validate.measure import Citation
from savefold.validate.result import ValidatedProposal

LONGEST_REASON = 1000
_MOST_QUOTES = 6
_MOST_CITED = 5
_UNSTATED_CONFIDENCE = 0.7

_Lower = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)


class _Concern(Answer):
    lens: Annotated[Lens, _Lower]
    severity: Annotated[Severity, _Lower]
    confidence: float | None = Field(None, description="From 0 to 1")
    message: str


class Check(Answer):
    reason: str = ""
    decision: Annotated[Literal["approve", "object", "reject"], _Lower]
    findings: tuple[_Concern, ...] = Field((), max_length=50)

    def findings_about(self, subject: str, evidence: Sequence[Citation]) -> tuple[Finding, ...]:
        return tuple(
            Finding(
                lens=one.lens,
                severity=one.severity,
                confidence=_UNSTATED_CONFIDENCE if one.confidence is None else min(max(one.confidence, 0), 1),
                message=clip(one.message, LONGEST_REASON),
                subject=subject,
                evidence=tuple(evidence[:_MOST_CITED]),
                origin="model",
                check="checker",
            )
            for one in self.findings
        )


def check(
    proposal: ValidatedProposal, disclosure: Disclosure, persona: str, remarks: Json, rounds: Rounds
) -> Check | None:
    """None if the check is missing or cannot be read. `remarks` are added to the case."""
    measure, baseline = proposal.measure, disclosure.baseline
    lines = sorted((baseline.by_id[id] for id in proposal.lines), key=lambda line: -line.cost)
    case = {
        "measure": {
            name: value for name, value in measure.model_dump(mode="json", exclude_none=True).items() if value
        },
        "lines": line_table(lines[:LINES_A_PAGE], disclosure),
        "saving": {"formula": proposal.formula, **proposal.saving.model_dump()},
        "net_value": proposal.net_value.p50,
        "around_the_quotes": [
            {"file": quote.file, "text": around}
            for quote in measure.evidence[:_MOST_QUOTES]
            if (around := _around(quote.file, quote.quote, quote.page, disclosure))
        ],
    }
    return _ask("checker", {**case, **remarks}, disclosure, persona, rounds)


def check_facts(
    kind: str,
    facts: Sequence[GroundedFact],
    disclosure: Disclosure,
    persona: str,
    remarks: Json,
    rounds: Rounds,
) -> Check | None:
    """As `check`, for the model-read facts that one kind is waiting for."""
    rule, baseline = disclosure.catalogue.kinds[kind], disclosure.baseline
    lines = [baseline.by_id[fact.line] for fact in facts if fact.line]
    lines = lines or disclosure.catalogue.matching(disclosure.bundle, baseline.lines).get(kind, [])
    case = {
        "for_the_measure": rule.title,
        "lines": line_table(nlargest(_MOST_CITED, lines, key=lambda line: line.cost), disclosure),
        "facts": [
            {
                "fact": fact.label,
                "means": rule.facts[fact.name].means,
                **({"line": [fact.line, clip(baseline.by_id[fact.line].description)]} if fact.line else {}),
                "file": fact.file,
                "quote": fact.quote,
                "around_the_quote": _around(fact.file, fact.quote, fact.passage.page, disclosure),
            }
            for fact in facts
        ],
    }
    return _ask("fact_checker", {**case, **remarks}, disclosure, persona, rounds)


def _around(file: str, quote: str, page: int | None, disclosure: Disclosure) -> str:
    """Nothing of a cost file, whose rows are sent only as lines."""
    bundle, path = disclosure.bundle, normal_path(disclosure.bundle.todays_name(file))
    passage = (bundle.note(path) or path in bundle.documents) and disclosure.text(path).find(quote, page)
    return passage._replace(text=clip(passage.text, 2 * AROUND)).excerpt() if passage else ""


def _ask(name: str, case: Json, disclosure: Disclosure, persona: str, rounds: Rounds) -> Check | None:
    project = disclosure.bundle.project
    about = Tools(disclosure).open_concept(project.concept_file, size=1000) if project.id else {}
    known = {"project": about.get("text") or clip(project.title), "version": disclosure.version}
    turn = UserTurn(as_data({**known, "stage": project.stage, **case}))
    return read(rounds.reply(Request("checker", f"{prompt(name)}\n\n{persona}", (turn,), Check)), Check)
