"""Does the work serve an objective, and does a cut undermine one?"""

from collections.abc import Iterator

from savefold.common.text import plain
from savefold.method import Policy
from savefold.review.case import ProgrammeUnderReview, ProposalUnderReview
from savefold.review.findings import Finding
from savefold.validate.measure import Citation
from savefold.validate.result import Impact


def on_programme(programme: ProgrammeUnderReview, policy: Policy) -> Iterator[Finding]:
    for item in programme.initiatives.values():
        low = item.strategic_value is not None and item.strategic_value < policy.min_strategic_value
        score = f"a strategic value of {item.strategic_value or 0:g}, under {policy.min_strategic_value:g}"
        # Work with no objective is expected to score low, so that is one finding and not two.
        if not item.objectives:
            message = f"{item.title} serves no objective{f', and has {score}' if low else ''}."
            evidence = programme.cite(item.id, "objectives", *["strategic_value"] * low)
            yield programme.finding("strategy", "no-objective", "high", item.id, message, evidence)
        elif low:
            message, evidence = f"{item.title} has {score}.", programme.cite(item.id, "strategic_value")
            yield programme.finding("strategy", "low-strategic-value", "medium", item.id, message, evidence)


def on_proposal(case: ProposalUnderReview) -> Iterator[Finding]:
    programme = case.programme
    if not programme.objectives:
        return
    resting: dict[str, None] = {}
    evidence: list[Citation] = []
    texts = {objective.id: plain(programme.concepts[objective.id].text) for objective in programme.objectives}
    for cut in (cut for cut in case.cuts if cut.lever == "quantity"):
        if item := programme.initiatives.get(cut.line):
            served = item.objectives
            evidence += programme.cite(item.id, "objectives") if served else ()
        else:
            served = tuple(name for name, text in texts.items() if _names(text, cut))
            evidence += [c for name in served for c in (*programme.cite(name), *case.cite_lines([cut.line]))]
        resting.update(dict.fromkeys(served))
    if resting:
        message = f"It cuts work that an objective rests on: {programme.titles(resting)}."
        yield case.finding("strategy", "cuts-objective", "medium", message, evidence)


def _names(text: str, cut: Impact) -> bool:
    """By the line's id in backticks, or by its whole description where that is more than a word."""
    description = plain(cut.description)
    return f"`{plain(cut.line)}`" in text or (" " in description and description in text)
