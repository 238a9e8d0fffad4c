"""A second model's view of one validated measure. It sees nothing of the proposer's conversation."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from savefold.propose.model.conversation import Rounds, read
from savefold.propose.model.disclosure import Disclosure
from savefold.propose.model.interface import Answer, Request, UserTurn, as_data, prompt
from savefold.propose.model.tools import LINES_A_PAGE, Tools, clip, excerpt, line_table
from savefold.review.findings import Finding, Lens, Severity
from savefold.validate.result import ValidatedProposal

LONGEST_REASON = 1000
_MOST_QUOTES = 6
_MOST_CITED = 5
_AROUND = 400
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

    def findings_on(self, proposal: ValidatedProposal) -> tuple[Finding, ...]:
        return tuple(
            Finding(
                lens=one.lens,
                severity=one.severity,
                confidence=_UNSTATED_CONFIDENCE if one.confidence is None else min(max(one.confidence, 0), 1),
                message=clip(one.message, LONGEST_REASON),
                subject=proposal.id,
                evidence=proposal.evidence[:_MOST_CITED],
                origin="model",
                check="checker",
            )
            for one in self.findings
        )


def check(
    proposal: ValidatedProposal, disclosure: Disclosure, persona: str, objection: str, rounds: Rounds
) -> Check | None:
    """None if the check is missing or cannot be read."""
    project, measure = disclosure.bundle.project, proposal.measure
    lines = sorted((disclosure.baseline.by_id[id] for id in proposal.lines), key=lambda line: -line.cost)
    about = Tools(disclosure).open_concept(project.concept_file, size=1000) if project.id else {}
    case = {
        "project": about.get("text") or clip(project.title),
        "version": disclosure.version,
        "stage": project.stage,
        "measure": {name: value for name, value in measure.model_dump(mode="json").items() if value},
        "lines": line_table(lines[:LINES_A_PAGE], disclosure),
        "saving": {"formula": proposal.formula, **proposal.saving.model_dump()},
        "net_value": proposal.net_value.p50,
        "around_the_quotes": [
            {"file": quote.file, "text": excerpt(disclosure.scrub(note.text), quote.quote, _AROUND)}
            for quote in measure.evidence[:_MOST_QUOTES]
            if (note := disclosure.bundle.concepts.get(quote.file.lstrip("./").removesuffix(".md")))
        ],
        **({"earlier_objection": objection} if objection else {}),
    }
    system = f"{prompt('checker')}\n\n{persona}"
    return read(rounds.reply(Request("checker", system, (UserTurn(as_data(case)),), Check)), Check)
