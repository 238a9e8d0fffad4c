"""If it has failed a year from now, why?"""

from collections.abc import Iterator

from savefold.bundle.read import normal_path
from savefold.common.words import listed, percent
from savefold.method import Policy
from savefold.programme.programme import cite
from savefold.review.case import ProgrammeUnderReview, ProposalUnderReview
from savefold.review.findings import Finding, Severity


def on_programme(programme: ProgrammeUnderReview, policy: Policy) -> Iterator[Finding]:
    for item in programme.initiatives.values():
        if item.depends_on and item.confidence is not None and item.confidence < policy.low_confidence:
            severity: Severity = "high" if item.confidence < policy.very_low_confidence else "medium"
            message = (
                f"{item.title} has a confidence of {percent(item.confidence)}, "
                f"and slips whenever {programme.titles(item.depends_on, 'or')} does."
            )
            evidence = programme.cite(item.id, "confidence", "depends_on")
            yield programme.finding("pre-mortem", "fragile-chain", severity, item.id, message, evidence)


def on_proposal(case: ProposalUnderReview) -> Iterator[Finding]:
    # A proposer cannot make a stop reversible by leaving the key out.
    if case.wound_down:
        message = f"Stopping {case.programme.titles(case.wound_down)} is irreversible."
        yield case.finding("pre-mortem", "irreversible", "high", message, case.cite_lines(case.wound_down))
    elif case.proposal.measure.irreversible:
        evidence = cite(case.note, "irreversible") if case.note else []
        yield case.finding("pre-mortem", "irreversible", "high", "It is irreversible.", evidence)
    if message := _unsourced(case):
        yield case.finding("pre-mortem", "unsourced", "medium", message)
    if read := [cited for cited in case.proposal.evidence if cited.fact]:
        facts = listed([f"{cited.fact} ({cited.place})" for cited in read])
        what = "facts that are" if read[1:] else "a fact that is"
        message = f"It rests on {what} model-read, so it needs human review: {facts}."
        yield case.finding("pre-mortem", "model-read", "high", message, read)
    yield from _stale(case)


def _unsourced(case: ProposalUnderReview) -> str:
    """A person's range is that person's judgement, and says how sure it is. One bare number does not."""
    proposal = case.proposal
    if proposal.basis == "generic":
        return "Its range is a generic starting value, which no figure of this project confirms."
    if proposal.origin == "rule" or any(cited.kind != "line" for cited in proposal.evidence):
        return ""
    if proposal.origin == "model":
        return "It rests on the model's own estimate, and quotes none of the project's files."
    if all(e.reduction is None or e.reduction.low == e.reduction.high for e in proposal.measure.effects):
        return "It rests on one figure, with no range and no evidence."
    return ""


def _stale(case: ProposalUnderReview) -> Iterator[Finding]:
    files = {cited.file for cited in case.proposal.evidence} | ({case.note.file} if case.note else set())
    paths = set(map(normal_path, files))
    notes = (case.programme.concepts.get(path.removesuffix(".md")) for path in sorted(paths))
    if old := [note for note in notes if note and (note.deprecated or note.stale(case.today))]:
        states = [f"{note.file} ({'deprecated' if note.deprecated else 'stale'})" for note in old]
        evidence = [c for note in old for c in cite(note, "status" if note.deprecated else "stale_after")]
        yield case.finding(
            "pre-mortem", "stale-evidence", "medium", f"It rests on {listed(states)}.", evidence
        )
