"""The checks that stand between an approval and its promotion. Any doubt promotes nothing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from savefold.common.text import plain
from savefold.common.words import money
from savefold.decide.proposal import Proposal
from savefold.decide.verdict import Verdict
from savefold.review.findings import Policy
from savefold.validate.combine import Relations, breaks_constraint
from savefold.validate.evidence import ProjectEvidence
from savefold.validate.result import Rejection
from savefold.validate.validator import CLAIM_TOLERANCE, validate

ReceiptStatus = Literal["promoted", "recorded", "held", "stale", "refused"]


class Receipt(NamedTuple):
    word: ReceiptStatus
    message: str


class Signature(NamedTuple):
    verdict: Verdict
    roles: tuple[str, ...] | None
    """None where no experts are listed."""


@dataclass(frozen=True)
class CurrentProject:
    """The project as it is now."""

    evidence: ProjectEvidence | None
    """None while the bundle has open questions, or its run has failed."""
    offered: Mapping[str, Proposal]
    """What the proposers offer on today's files, by id, whether or not a decision hides it."""
    policy: Policy
    folder: str = ""


_JUDGE_AGAIN = "Nothing was promoted. Open the current packet and judge what it proposes."


def recheck(seen: Proposal, today: CurrentProject) -> Proposal | Receipt:
    """The figures that the expert saw, under today's constraints and gate; or why they do not hold."""
    if today.evidence is None:
        return Receipt(
            "held", "The project cannot be read now: see its packet. This is judged again once it can."
        )
    if (
        today.evidence.digest_of(seen.lines) != seen.lines_digest
        or today.evidence.baseline.currency != seen.currency
    ):
        return Receipt("stale", f"Its cost lines have changed since it was proposed. {_JUDGE_AGAIN}")
    again = validate(seen.candidate(), today.evidence, seen.adjustment)
    if isinstance(again, Rejection):
        return Receipt("refused", f"The validator no longer passes it. {again.reason} Nothing was promoted.")
    if again.likely_saving < seen.likely_saving - abs(seen.likely_saving) * CLAIM_TOLERANCE:
        return Receipt("stale", f"A constraint now cuts its saving. {_JUDGE_AGAIN}")
    if (now := today.offered.get(seen.id)) is None:
        return Receipt("stale", f"It has been withdrawn or replaced. {_JUDGE_AGAIN}")
    if now.gate == "block":
        reasons = " ".join(now.gate_reasons)
        return Receipt(
            "refused", f"The policy gate blocks it. {reasons} Resolve that, then approve it again."
        )
    gate = {name: getattr(now, name) for name in ("gate", "gate_reasons", "roles", "findings")}
    return seen.but(impacts=again.impacts, ceiling=again.ceiling, **gate)


def check_figure(verdict: Verdict, proposal: Proposal) -> Receipt | None:
    if verdict.saving is None or 0 <= verdict.saving <= proposal.ceiling:
        return None
    figure, most = money(verdict.saving, proposal.currency), money(proposal.ceiling, proposal.currency)
    return Receipt(
        "refused", f"Your saving of {figure} is not between 0 and the ceiling of {most}. Correct it."
    )


def check_against(proposal: Proposal, promoted: Sequence[Proposal]) -> Receipt | None:
    """`promoted` holds the project's other approved proposals."""
    for one, other in sorted(Relations([proposal, *promoted]).alternatives()):
        if one == 0:
            rival = promoted[other - 1]
            what = "The same idea" if rival.idea == proposal.idea else "An alternative to it"
            cure = "To choose this one, reject that one first and then approve this one again."
            return Receipt("refused", f'{what} is approved already: "{rival.title}" ({rival.id}). {cure}')
    if line := breaks_constraint(proposal.as_approved(), [other.as_approved() for other in promoted]):
        cause = f"Together with what is approved already, it would break the constraint on line {line}."
        return Receipt(
            "refused", f"{cause} Approve it with a lower `saving`, or have the constraint changed."
        )
    return None


def check_signatures(proposal: Proposal, signatures: Sequence[Signature], policy: Policy) -> Receipt | None:
    reviewed = proposal.gate == "human_review"
    valid = [signature for signature in signatures if signature.verdict.rationale or not reviewed]
    if not valid:
        why = " ".join(proposal.gate_reasons)
        return Receipt("held", f"It needs human review, so add a `rationale` and save the file again. {why}")
    if reviewed and all(signature.roles is not None for signature in valid):
        signed = {plain(role) for signature in valid for role in signature.roles or ()}
        if missing := [role for role in proposal.roles if plain(role) not in signed]:
            return Receipt("held", f"It waits for an approval, with a rationale, from: {', '.join(missing)}.")
    above = policy.two_experts_above
    if proposal.needs_two_experts(above) and len({signature.verdict.who for signature in valid}) < 2:
        return Receipt(
            "held", f"It saves more than {money(above or 0)}, so it waits for a second expert's approval."
        )
    return None
